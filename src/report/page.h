/* Text for people: styles, wrapped paragraphs and aligned grids, all within 80 columns. */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "base/warning.h"

enum {
    PAGE_WIDTH = 80
};

#define DRY_RUN_NOTICE "This is a dry run: nothing was opened or started.\n"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD
};

struct page {
    FILE *out;
    bool colour;
};

/* Whether a terminal's user wants colour. */
bool page_colour_wanted(void);

/* `text` is printable. */
void page_put(struct page page, enum style style, const char *text);

void page_pad(struct page page, size_t columns);

/* Any bytes, wrapped. The lines after the first are indented as far as `lead` is wide. */
void page_paragraph(struct page page, enum style style, const char *lead, const char *text);

void page_warnings(struct page page, struct warnings warnings);

struct cell {
    const char *text; /* any bytes; NULL for none */
    enum style style;
    char mark; /* stands to the right of the column, or 0 */
};

/* Right-aligned in `width` columns, with the mark in one more. */
void page_cell(struct page page, struct cell cell, size_t width, bool last);

struct grid_row {
    const char *label; /* NULL for an empty line */
    struct cell *cells;
};

/* Labels on the left, and columns that break into further panels where the page ends. */
struct grid {
    struct arena *arena;
    size_t columns;
    struct grid_row *rows;
    size_t row_count;
};

/* Returns the new row's cells. */
struct cell *grid_add(struct grid *grid, const char *label);
void grid_print(struct page page, const struct grid *grid);
