/* A document or a drawing, in whichever of its formats. */
#pragma once

#include "output/format.h"
#include "output/terminal.h"

/* One of DOCUMENT_FORMATS. */
void print_document(struct page page, const struct document *document, enum format format);

/* One of PICTURE_FORMATS, at the size for a paper. */
bool print_drawing(FILE *out, const struct drawing *drawing, enum format format, struct error *err);

/*
 * Chooses by the path's suffix if no format was given, and checks that it can be written there.
 * `figure` is what --figure names, or NULL.
 */
bool print_settle_format(enum format *format, unsigned offered, const char *path,
                         const char *figure, struct error *err);

/* Failures and warnings go to standard error too, unless the reader has them before their eyes. */
void print_troubles(const struct document *troubles, enum format format, const char *path);
