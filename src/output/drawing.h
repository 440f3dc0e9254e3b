/* A picture in no format: shapes and text. It is as large as what is drawn into it. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* Colours are 0xRRGGBB. */
enum {
    COLOUR_INK = 0x111111,
    COLOUR_GREY = 0x666666,
    COLOUR_GRID = 0xdddddd,
    COLOUR_PALE = 0xebebeb,
    COLOUR_PAPER = 0xffffff
};

/* In print, a unit is two thirds of a point. A paper's column is then this wide. */
enum {
    DRAWING_COLUMN = 360,
    DRAWING_FONT = 11
};

struct xy {
    double x, y; /* y grows downwards */
};

struct pen {
    uint32_t colour;
    double width;  /* 0 draws nothing */
    uint32_t dash; /* 0 is solid; any other number gives one of the patterns */
};

enum anchor {
    ANCHOR_START,
    ANCHOR_MIDDLE,
    ANCHOR_END
};

/* Zeroed, it is black, upright and of the usual size. */
struct font {
    enum anchor anchor;
    double size;
    uint32_t colour;
    bool bold, turned; /* to be read upwards */
};

enum shape_kind {
    SHAPE_BOX,
    SHAPE_DOT,
    SHAPE_PATH,
    SHAPE_TEXT
};

struct shape {
    enum shape_kind kind;
    struct xy at, size; /* a box's corner and sides; a dot's middle and radius; text's baseline */
    uint32_t fill;
    struct pen pen;
    const char *text; /* printable. Of a box, what a pointer on it shows, or NULL */
    struct font font;
    const struct xy *points;
    size_t count;
};

/* Set the first two. */
struct drawing {
    struct arena *arena;
    const char *title;
    struct shape *shapes;
    size_t count;
    struct xy least, most; /* the corners, with a little room around it all */
};

/* Texts are any bytes, and are copied. */
void draw_box(struct drawing *drawing, struct xy corner, struct xy size, uint32_t fill,
              struct pen pen, const char *hint);
void draw_dot(struct drawing *drawing, struct xy middle, double radius, uint32_t fill,
              struct pen pen);
void draw_path(struct drawing *drawing, const struct xy *points, size_t count, struct pen pen);
void draw_line(struct drawing *drawing, struct xy from, struct xy to, struct pen pen);

/* `at.y` is the middle of the letters' height. */
void draw_text(struct drawing *drawing, struct xy at, struct font font, const char *text);

/* In lines of at most `width`, at the left edge below all that has been drawn. */
void draw_note(struct drawing *drawing, double width, const char *text);

/* No less than it takes in the common sans-serif fonts. */
double text_width(const char *text, double size);

/* The lengths of a pen's dashes and gaps, which end with 0. */
const double *pen_dashes(struct pen pen);

struct xy drawing_size(const struct drawing *drawing);

/* Points for each unit, so that it fits one column of a paper, or else two. */
double drawing_print_scale(const struct drawing *drawing);
