/* The options of another program. */
#pragma once

#include "base/text.h"

/*
 * The value of the last use of an option; or NULL. `name` is its long name, after one dash or two,
 * and may be NULL. `letter` is its short one, or 0. `flags` are the letters that take no value, and
 * so may stand before it in one word.
 */
const char *option_value(struct strings arguments, const char *name, char letter,
                         const char *flags);

/* That as a number: NaN if it is none, and `otherwise` if the option is not given. */
double option_number(struct strings arguments, const char *name, char letter, double otherwise);
