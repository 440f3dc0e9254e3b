#include "output/document.h"

#include <stdarg.h>

void document_say(struct document *document, enum style style, const char *lead, const char *format,
                  ...)
{
    va_list args;

    va_start(args, format);
    DOCUMENT_ADD(document, BLOCK_PARAGRAPH, arena_vprintf(document->arena, format, args), style,
                 .lead = lead);
    va_end(args);
}

void document_add_table(struct document *document, const char *caption, struct table table,
                        bool folded)
{
    if (table.row_count > 1 || (table.row_count && !table.rows->is_heading))
        DOCUMENT_ADD(document, BLOCK_TABLE, caption, .table = table, .folded = folded);
}

void document_add_figure(struct document *document, const char *name, const char *caption,
                         const struct drawing *drawing)
{
    if (drawing->count)
        DOCUMENT_ADD(document, BLOCK_FIGURE, caption, .lead = name,
                     .drawing = arena_copy(document->arena, drawing, 1, sizeof *drawing));
}

void document_add_warnings(struct document *document, struct warnings warnings, size_t most)
{
    for (size_t i = 0; i < warnings.count && i < most; i++)
        document_say(document, STYLE_WARNING, "warning: ", "%s",
                     warning_line(document->arena, warnings.at[i]));
    if (warnings.count > most)
        document_say(document, STYLE_PLAIN, "", "and %zu more warnings, which --format json lists",
                     warnings.count - most);
}

static const char *copy_of(struct arena *arena, const char *text)
{
    return text ? arena_strdup(arena, text) : NULL;
}

static void append_rows(struct table *table, const struct table *more)
{
    for (size_t r = 0; r < more->row_count; r++) {
        struct row row = more->rows[r];

        row.cells = arena_copy(table->arena, row.cells, more->columns + 1, sizeof *row.cells);
        for (size_t c = 0; c <= more->columns; c++)
            row.cells[c].text = copy_of(table->arena, row.cells[c].text);
        APPEND(table->arena, table->rows, table->row_count, row);
    }
}

void document_append(struct document *document, const struct document *part)
{
    for (size_t i = 0; i < part->count; i++) {
        const struct block *original = &part->blocks[i];
        struct block block = *original;

        block.text = copy_of(document->arena, block.text);
        block.lead = copy_of(document->arena, block.lead);
        block.table = (struct table){document->arena, block.table.columns,
                                     .holds_numbers = block.table.holds_numbers};
        if (!original->table.continues)
            APPEND(document->arena, document->blocks, document->count, block);
        append_rows(&document->blocks[document->count - 1].table, &original->table);
    }
}
