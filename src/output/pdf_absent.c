/* In place of pdf.c, after configure --without-cairo. */
#include "output/pdf.h"

#include "base/library.h"

bool pdf_available(struct error *err)
{
    return library_left_out("cairo", "write PDF", err);
}

bool pdf_print(IGNORED FILE *out, IGNORED const struct drawing *drawing, struct error *err)
{
    return pdf_available(err);
}
