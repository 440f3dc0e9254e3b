/* One page of PDF with real text and its fonts, through cairo, which is loaded at first use. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "output/drawing.h"

bool pdf_available(struct error *err);
bool pdf_print(FILE *out, const struct drawing *drawing, struct error *err);
