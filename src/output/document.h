/* What a report says, in no format: headings, paragraphs, tables and figures. */
#pragma once

#include "base/warning.h"
#include "output/drawing.h"
#include "output/table.h"

enum block_type {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_VERBATIM, /* lines, as a program printed them */
    BLOCK_COMMAND,  /* printable, for the reader to copy into a shell */
    BLOCK_TABLE,
    BLOCK_FIGURE,
};

struct block {
    enum block_type type;
    const char *text; /* any bytes. For a table or figure, its caption or NULL */
    enum style style;
    const char *lead; /* of a paragraph, like "warning: "; of a figure, the name of its file; of a
                         table, its label in LaTeX or NULL */
    struct table table;
    bool folded;                   /* a table that a page shows only when asked */
    const struct drawing *drawing; /* of a figure */
};

/* Set `arena`. It refers to the texts that it is given. */
struct document {
    struct arena *arena;
    const char *title;
    struct block *blocks;
    size_t count;
};

#define DOCUMENT_ADD(document, ...) \
    APPEND((document)->arena, (document)->blocks, (document)->count, {__VA_ARGS__})

void document_say(struct document *document, enum style style, const char *lead, const char *format,
                  ...) PRINTF_LIKE(4, 5);

/* Unless it has only its heading. */
void document_add_table(struct document *document, const char *caption, struct table table,
                        bool folded);

/* The width to draw a page's figures at. */
enum {
    DOCUMENT_FIGURE_WIDTH = 560
};

/* `name` is for a file of its own. An empty drawing is left out. */
void document_add_figure(struct document *document, const char *name, const char *caption,
                         const struct drawing *drawing);

/* Copies the blocks of `part` and all their texts. Rows that continue a table join it. */
void document_append(struct document *document, const struct document *part);

/* At most `most` of them, and a word on the rest. */
void document_add_warnings(struct document *document, struct warnings warnings, size_t most);
