/* Markdown with tables, as GitHub reads it. Figures are left out. */
#pragma once

#include <stdio.h>

#include "output/document.h"

void markdown_print(FILE *out, const struct document *document);
