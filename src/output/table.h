/* Rows of typed cells, which any format can print. */
#pragma once

#include <stdint.h>

#include "analysis/inference.h"
#include "base/arena.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD
};

enum cell_type {
    CELL_TEXT, /* any bytes; NULL for an empty cell */
    CELL_WHOLE,
    CELL_REAL,
    CELL_DURATION,
    CELL_RATIO,
    CELL_INTERVAL, /* of a ratio */
    CELL_ESTIMATE, /* a ratio with its interval */
};

struct cell {
    const char *text;
    enum style style;
    char mark; /* stands to the right of it, or 0 */
    enum cell_type type;
    uint64_t whole;
    struct estimate number; /* for the other types; NaN if there is none */
};

#define TEXT_CELL(value) ((struct cell){.text = (value)})
#define WHOLE_CELL(value) ((struct cell){.type = CELL_WHOLE, .whole = (value)})
#define NUMBER_CELL(kind, ...) ((struct cell){.type = (kind), .number.value = __VA_ARGS__})
#define ESTIMATE_CELL(kind, estimate) ((struct cell){.type = (kind), .number = (estimate)})

/* Empty for UNKNOWN. */
struct cell cell_known(int64_t value);

/* A bound that is many times its estimate says nothing, and would only draw the eye. */
bool interval_is_readable(struct estimate interval);

/* As people read it; NULL if it is empty. */
const char *cell_text(struct arena *arena, struct cell cell);

/* The same with its mark; "" if it is empty. */
const char *cell_marked_text(struct arena *arena, struct cell cell);

struct row {
    struct cell *cells; /* the first is its label. Without that, the row is a gap */
    bool is_heading;
    bool leads; /* the rows below belong to it, so each part of a split table has it */
};

/* Set the first two. */
struct table {
    struct arena *arena;
    size_t columns; /* after the label */
    struct row *rows;
    size_t row_count;
    bool holds_numbers; /* all cells after the labels do, even those of text */
    /* For rows that come in a stream: the width of each column on a terminal, the labels' first. */
    const size_t *widths;
    bool continues; /* it has only more rows for the last table of a stream, and no heading */
    bool unbroken; /* on a narrow page, long labels get lines of their own so that it stays whole */
};

/* Returns the new row's cells after its label, which is copied. */
struct cell *table_add(struct table *table, const char *label);

/* A row of titles, with '|' between them. The first row of a table without `columns` sets those. */
void table_add_heading(struct table *table, const char *label, const char *titles);

/* The same with empty titles, for the caller to fill in. */
struct cell *table_add_titles(struct table *table, const char *label);

void table_add_cells(struct table *table, const struct cell *cells, size_t count);

/* It has only a label, or nothing at all. Pages leave such a row out. */
bool table_row_is_empty(const struct table *table, const struct row *row);

bool table_column_is_text(const struct table *table, size_t column);

/* A row of all these cells, the label first. */
#define TABLE_ADD(table, ...)                                  \
    table_add_cells(table, (const struct cell[]){__VA_ARGS__}, \
                    COUNT_OF(((const struct cell[]){__VA_ARGS__})))
