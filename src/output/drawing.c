#include "output/drawing.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "base/utf8.h"

#define BORDER 2.0

static void take_in(struct drawing *drawing, struct xy least, struct xy most)
{
    drawing->least.x = fmin(drawing->least.x, least.x - BORDER);
    drawing->least.y = fmin(drawing->least.y, least.y - BORDER);
    drawing->most.x = fmax(drawing->most.x, most.x + BORDER);
    drawing->most.y = fmax(drawing->most.y, most.y + BORDER);
}

void draw_box(struct drawing *drawing, struct xy corner, struct xy size, uint32_t fill,
              struct pen pen, const char *hint)
{
    APPEND(
        drawing->arena, drawing->shapes, drawing->count,
        {SHAPE_BOX, corner, size, fill, pen,
         .text = hint ? arena_strdup(drawing->arena, utf8_printable(drawing->arena, hint)) : NULL});
    take_in(drawing, corner, (struct xy){corner.x + size.x, corner.y + size.y});
}

void draw_dot(struct drawing *drawing, struct xy middle, double radius, uint32_t fill,
              struct pen pen)
{
    APPEND(drawing->arena, drawing->shapes, drawing->count,
           {SHAPE_DOT, middle, {radius, radius}, fill, .pen = pen});
    take_in(drawing, (struct xy){middle.x - radius, middle.y - radius},
            (struct xy){middle.x + radius, middle.y + radius});
}

void draw_path(struct drawing *drawing, const struct xy *points, size_t count, struct pen pen)
{
    APPEND(drawing->arena, drawing->shapes, drawing->count,
           {SHAPE_PATH, .pen = pen,
            .points = arena_copy(drawing->arena, points, count, sizeof *points), .count = count});
    for (size_t i = 0; i < count; i++)
        take_in(drawing, points[i], points[i]);
}

void draw_line(struct drawing *drawing, struct xy from, struct xy to, struct pen pen)
{
    draw_path(drawing, (struct xy[]){from, to}, 2, pen);
}

double text_width(const char *text, double size)
{
    SCOPED_ARENA(scratch);
    const char *printable = utf8_printable(&scratch, text);
    double others = (double)utf8_width(printable); /* columns, until those of ASCII are taken off */
    double ems = 0;

    for (const unsigned char *c = (const unsigned char *)printable; *c; c++) {
        if (*c > '~')
            continue;
        others--;
        ems += strchr("ijlftrI .,:;!|'()/-", *c) ? 0.38
               : strchr("mwMW@%", *c)            ? 1
               : isupper(*c) || ispunct(*c)      ? 0.78
                                                 : 0.63;
    }
    return size * (ems + 0.78 * others);
}

void draw_text(struct drawing *drawing, struct xy at, struct font font, const char *text)
{
    font.size = font.size > 0 ? font.size : DRAWING_FONT;

    const double width = text_width(text, font.size) * (font.bold ? 1.12 : 1);
    const double before = width * (int)font.anchor / (int)ANCHOR_END;
    const double half = 0.65 * font.size;
    const double drop = 0.35 * font.size;

    APPEND(
        drawing->arena, drawing->shapes, drawing->count,
        {SHAPE_TEXT, font.turned ? (struct xy){at.x + drop, at.y} : (struct xy){at.x, at.y + drop},
         .text = arena_strdup(drawing->arena, utf8_printable(drawing->arena, text)), .font = font});
    if (font.turned)
        take_in(drawing, (struct xy){at.x - half, at.y + before - width},
                (struct xy){at.x + half, at.y + before});
    else
        take_in(drawing, (struct xy){at.x - before, at.y - half},
                (struct xy){at.x - before + width, at.y + half});
}

void draw_note(struct drawing *drawing, double width, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct font font = {.size = DRAWING_FONT - 2, .colour = COLOUR_GREY};
    const struct strings words = strings_split(&scratch, text, ' ');

    for (size_t next = 0; next < words.count;) {
        const char *line = words.at[next++];

        for (; next < words.count; next++) {
            const char *longer = arena_printf(&scratch, "%s %s", line, words.at[next]);

            if (text_width(longer, font.size) > width)
                break;
            line = longer;
        }
        draw_text(drawing, (struct xy){drawing->least.x + BORDER, drawing->most.y + font.size / 2},
                  font, line);
    }
}

const double *pen_dashes(struct pen pen)
{
    static const double patterns[][5] = {{0}, {5, 2.5}, {1.5, 1.5}, {7, 2, 1.5, 2}};

    return patterns[pen.dash % COUNT_OF(patterns)];
}

struct xy drawing_size(const struct drawing *drawing)
{
    return (struct xy){drawing->most.x - drawing->least.x, drawing->most.y - drawing->least.y};
}

double drawing_print_scale(const struct drawing *drawing)
{
    const double usual = 2.0 / 3;
    const double width = drawing_size(drawing).x;

    /* Down to three quarters of its size, text can still be read. */
    return usual * fmin((0.75 * width <= DRAWING_COLUMN ? 1 : 2.1) * DRAWING_COLUMN / width, 1);
}
