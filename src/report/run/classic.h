/* The format of the 2011 tool, to the letter. */
#pragma once

#include <stdio.h>

#include "record/record.h"

/* Final and snapshot records; others print nothing. */
void classic_print(FILE *out, const struct record *record);

/* The format has no null and no marks, so these must follow it: what is wrong with a count, and
 * what biases them all. */
struct strings classic_warnings(struct arena *arena, const struct record *record);
