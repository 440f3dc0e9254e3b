/* A flame graph, as SVG that stands alone. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

void flame_print(FILE *out, const struct profile *profile);
