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
