/* The record of `perfgroup why`. */
#pragma once

#include <stdio.h>

#include "why/explanation.h"

void why_print_json(FILE *out, const struct why *why);
