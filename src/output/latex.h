/* LaTeX with booktabs. It compiles by itself, and can be \input. Figures are left out. */
#pragma once

#include <stdio.h>

#include "output/document.h"

void latex_print(FILE *out, const struct document *document);
