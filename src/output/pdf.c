#include "output/pdf.h"

#include <cairo/cairo-pdf.h>
#include <math.h>

#include "base/library.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(cairo_pdf_surface_create_for_stream) X(cairo_surface_finish) X(cairo_surface_status) \
    X(cairo_surface_destroy) X(cairo_create) X(cairo_destroy) X(cairo_status) \
    X(cairo_status_to_string) X(cairo_save) X(cairo_restore) X(cairo_scale) X(cairo_translate) \
    X(cairo_rotate) X(cairo_set_source_rgb) X(cairo_set_line_width) X(cairo_set_dash) \
    X(cairo_new_path) X(cairo_move_to) X(cairo_line_to) X(cairo_rectangle) X(cairo_arc) \
    X(cairo_fill_preserve) X(cairo_stroke) X(cairo_select_font_face) X(cairo_set_font_size) \
    X(cairo_text_extents) X(cairo_show_text)
/* clang-format on */

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} lib;

bool pdf_available(struct error *err)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};

    return lib.cairo_show_text ||
           library_load("libcairo.so.2", "libcairo2", symbols, COUNT_OF(symbols), err);
}

static cairo_status_t write_bytes(void *out, const unsigned char *bytes, unsigned size)
{
    return fwrite(bytes, 1, size, out) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static void set_colour(cairo_t *cairo, uint32_t colour)
{
    lib.cairo_set_source_rgb(cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                             (colour & 0xff) / 255.0);
}

static void print_text(cairo_t *cairo, const struct shape *shape)
{
    const struct font font = shape->font;
    cairo_text_extents_t extents;

    lib.cairo_save(cairo);
    lib.cairo_translate(cairo, shape->at.x, shape->at.y);
    lib.cairo_rotate(cairo, font.turned ? -M_PI_2 : 0);
    lib.cairo_select_font_face(cairo, "Helvetica", CAIRO_FONT_SLANT_NORMAL,
                               font.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    lib.cairo_set_font_size(cairo, font.size);
    lib.cairo_text_extents(cairo, shape->text, &extents);
    lib.cairo_move_to(cairo, -extents.x_advance * (int)font.anchor / (int)ANCHOR_END, 0);
    set_colour(cairo, font.colour);
    lib.cairo_show_text(cairo, shape->text);
    lib.cairo_restore(cairo);
}

static void print_shape(cairo_t *cairo, const struct shape *shape)
{
    const double *dashes = pen_dashes(shape->pen);
    int count = 0;

    lib.cairo_new_path(cairo);
    if (shape->kind == SHAPE_BOX)
        lib.cairo_rectangle(cairo, shape->at.x, shape->at.y, shape->size.x, shape->size.y);
    else if (shape->kind == SHAPE_DOT)
        lib.cairo_arc(cairo, shape->at.x, shape->at.y, shape->size.x, 0, 2 * M_PI);
    for (size_t i = 0; i < shape->count; i++)
        lib.cairo_line_to(cairo, shape->points[i].x, shape->points[i].y);
    set_colour(cairo, shape->fill);
    if (shape->kind != SHAPE_PATH)
        lib.cairo_fill_preserve(cairo);
    while (dashes[count] > 0)
        count++;
    set_colour(cairo, shape->pen.colour);
    lib.cairo_set_line_width(cairo, shape->pen.width);
    lib.cairo_set_dash(cairo, dashes, count, 0);
    if (shape->pen.width > 0)
        lib.cairo_stroke(cairo);
}

bool pdf_print(FILE *out, const struct drawing *drawing, struct error *err)
{
    const struct xy size = drawing_size(drawing);
    const double scale = drawing_print_scale(drawing);

    if (!pdf_available(err))
        return false;

    cairo_surface_t *surface =
        lib.cairo_pdf_surface_create_for_stream(write_bytes, out, scale * size.x, scale * size.y);
    cairo_t *cairo = lib.cairo_create(surface);
    lib.cairo_scale(cairo, scale, scale);
    lib.cairo_translate(cairo, -drawing->least.x, -drawing->least.y);
    for (const struct shape *s = drawing->shapes; s < drawing->shapes + drawing->count; s++)
        if (s->kind != SHAPE_TEXT)
            print_shape(cairo, s);
    for (const struct shape *s = drawing->shapes; s < drawing->shapes + drawing->count; s++)
        if (s->kind == SHAPE_TEXT)
            print_text(cairo, s);

    cairo_status_t status = lib.cairo_status(cairo);
    lib.cairo_destroy(cairo);
    lib.cairo_surface_finish(surface);
    status = status ? status : lib.cairo_surface_status(surface);
    lib.cairo_surface_destroy(surface);
    return !status || FAIL(err, STATUS_FAILED,
                           "cannot draw the PDF: %s. Check that a font is installed, or write SVG",
                           lib.cairo_status_to_string(status));
}
