#include "output/svg.h"

#include "output/markup.h"

static void print_pen(FILE *out, struct pen pen)
{
    const double *dashes = pen_dashes(pen);

    if (pen.width > 0)
        fprintf(out, " stroke='#%06x' stroke-width='%g'", pen.colour, pen.width);
    for (const double *dash = dashes; *dash > 0; dash++)
        fprintf(out, "%s%g%s", dash == dashes ? " stroke-dasharray='" : " ", *dash,
                dash[1] > 0 ? "" : "'");
}

static void print_text(FILE *out, const struct shape *shape)
{
    static const char *const anchors[] = {"", " text-anchor='middle'", " text-anchor='end'"};
    SCOPED_ARENA(scratch);
    const struct font font = shape->font;

    html_element(out,
                 arena_printf(&scratch,
                              "text x='%.1f' y='%.1f' font-size='%.3g' fill='#%06x'%s%s%s",
                              font.turned ? -shape->at.y : shape->at.x,
                              font.turned ? shape->at.x : shape->at.y, font.size, font.colour,
                              anchors[font.anchor], font.bold ? " font-weight='bold'" : "",
                              font.turned ? " transform='rotate(-90)'" : ""),
                 shape->text);
}

static void print_shape(FILE *out, const struct shape *shape)
{
    if (shape->kind == SHAPE_BOX)
        fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='#%06x'", shape->at.x,
                shape->at.y, shape->size.x, shape->size.y, shape->fill);
    else if (shape->kind == SHAPE_DOT)
        fprintf(out, "<circle cx='%.1f' cy='%.1f' r='%g' fill='#%06x'", shape->at.x, shape->at.y,
                shape->size.x, shape->fill);
    else
        fputs("<polyline fill='none' points='", out);
    for (size_t i = 0; i < shape->count; i++)
        fprintf(out, "%.1f,%.1f ", shape->points[i].x, shape->points[i].y);
    fputs(shape->kind == SHAPE_PATH ? "'" : "", out);
    print_pen(out, shape->pen);
    fputs(shape->text ? ">" : "/>\n", out);
    if (shape->text) {
        html_element(out, "title", shape->text);
        fputs("</rect>\n", out);
    }
}

void svg_print(FILE *out, const struct drawing *drawing, double scale, const char *unit)
{
    const struct xy size = drawing_size(drawing);

    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%.0f%s' height='%.0f%s' "
            "viewBox='%.1f %.1f %.1f %.1f' font-family='Helvetica, Arial, sans-serif'>\n",
            scale * size.x, unit, scale * size.y, unit, drawing->least.x, drawing->least.y, size.x,
            size.y);
    html_element(out, "title", drawing->title);
    print_shape(out, &(struct shape){SHAPE_BOX, drawing->least, size, .fill = COLOUR_PAPER});
    for (const struct shape *s = drawing->shapes; s < drawing->shapes + drawing->count; s++)
        if (s->kind != SHAPE_TEXT)
            print_shape(out, s);
    /* A pointer on a box's text still shows the box's hint. */
    fputs("<g pointer-events='none'>\n", out);
    for (const struct shape *s = drawing->shapes; s < drawing->shapes + drawing->count; s++)
        if (s->kind == SHAPE_TEXT)
            print_text(out, s);
    fputs("</g>\n</svg>\n", out);
}
