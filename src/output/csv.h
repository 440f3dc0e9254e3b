/* RFC 4180. Numbers keep their digits, and what has no value is an empty field. */
#pragma once

#include <stdio.h>

#include "output/table.h"

void csv_print(FILE *out, const struct table *table);
