#include "output/print.h"

#include <unistd.h>

#include "output/destination.h"
#include "output/html.h"
#include "output/latex.h"
#include "output/markdown.h"
#include "output/pdf.h"
#include "output/svg.h"

void print_document(struct page page, const struct document *document, enum format format)
{
    if (format == FORMAT_HTML)
        html_print(page.out, document);
    else if (format == FORMAT_MARKDOWN)
        markdown_print(page.out, document);
    else if (format == FORMAT_LATEX)
        latex_print(page.out, document);
    else
        page_document(page, document);
}

bool print_drawing(FILE *out, const struct drawing *drawing, enum format format, struct error *err)
{
    if (format == FORMAT_PDF)
        return pdf_print(out, drawing, err);
    svg_print(out, drawing, drawing_print_scale(drawing), "pt");
    return true;
}

bool print_settle_format(enum format *format, unsigned offered, const char *path,
                         const char *figure, struct error *err)
{
    if (*format == FORMAT_DEFAULT)
        *format = format_of_path(path, offered);
    if (figure && !(FORMAT_BIT(*format) & PICTURE_FORMATS))
        return FAIL(
            err, STATUS_USAGE,
            "--figure chooses the picture for svg or pdf. Add -o figure.pdf, or leave it out");
    if (*format == FORMAT_DEFAULT)
        destination_check_suffix(path, NULL);
    if (*format == FORMAT_PDF && destination_is_stdout(path) && isatty(STDOUT_FILENO))
        return FAIL(err, STATUS_USAGE, "a terminal cannot show PDF. Add -o figure.pdf");
    return *format != FORMAT_PDF || pdf_available(err);
}

void print_troubles(const struct document *troubles, enum format format, const char *path)
{
    if (!(FORMAT_BIT(format) & (DOCUMENT_FORMATS | FORMAT_BIT(FORMAT_JSON))) ||
        !destination_is_stdout(path))
        page_document((struct page){stderr, false}, troubles);
}
