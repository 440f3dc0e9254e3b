/* A page that needs nothing else: no script, no font, no network. */
#pragma once

#include <stdio.h>

#include "output/document.h"

void html_print(FILE *out, const struct document *document);
