#include "output/terminal.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/shell.h"
#include "base/utf8.h"

enum {
    WIDEST_LABEL = 30,
    WIDEST_CELL = 26,
    GAP = 2
};

bool page_colour_wanted(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");

    return (!refusal || !*refusal) && (!terminal || !same(terminal, "dumb"));
}

void page_put(struct page page, enum style style, const char *text)
{
    static const char *const codes[] = {"", "1", "2", "32", "33", "31"};

    if (page.colour && style != STYLE_PLAIN && *text)
        fprintf(page.out, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, page.out);
}

static void page_pad(struct page page, size_t columns)
{
    fprintf(page.out, "%*s", (int)columns, "");
}

void page_paragraph(struct page page, enum style style, const char *lead, const char *text)
{
    SCOPED_ARENA(scratch);
    const size_t indent = MIN(utf8_width(lead), PAGE_WIDTH / 2);
    const char *rest = utf8_printable(&scratch, text);

    page_put(page, style, lead);
    do {
        size_t length = utf8_fit(rest, PAGE_WIDTH - indent);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;

        if (space && space != rest)
            length = (size_t)(space - rest);
        fprintf(page.out, "%.*s\n", (int)length, rest);
        rest += length + (rest[length] == ' ');
        if (*rest)
            page_pad(page, indent);
    } while (*rest);
}

void page_warnings(struct page page, struct warnings warnings)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};

    document_add_warnings(&document, warnings, PAGE_MOST_WARNINGS);
    page_document(page, &document);
}

static const char *shown(struct arena *arena, struct cell cell, size_t width)
{
    const char *text = cell_text(arena, cell);

    return utf8_shorten(arena, text ? text : "", MAX(width, 3));
}

/* Right-aligned in `width` columns, with the mark in one more. */
static void print_cell(struct page page, struct cell cell, size_t width, bool last)
{
    SCOPED_ARENA(scratch);
    const char *text = shown(&scratch, cell, MAX(width, WIDEST_CELL));

    page_pad(page, width - MIN(utf8_width(text), width));
    page_put(page, cell.style, text);
    if (cell.mark)
        page_put(page, STYLE_WARNING, (const char[]){cell.mark, '\0'});
    else if (!last)
        page_pad(page, 1);
}

static size_t column_width(const struct table *table, size_t column)
{
    SCOPED_ARENA(scratch);
    size_t width = 0;

    for (size_t r = 0; r < table->row_count; r++) {
        const size_t own = utf8_width(
            shown(&scratch, table->rows[r].cells[column], column ? WIDEST_CELL : SIZE_MAX));

        width = column || own <= WIDEST_LABEL ? MAX(width, own) : width;
    }
    return column ? width + GAP : width;
}

static void print_row(struct page page, const struct row *row, const size_t *widths, size_t first,
                      size_t end)
{
    SCOPED_ARENA(scratch);
    const struct cell *cells = row->cells;
    const char *label = shown(&scratch, cells[0], SIZE_MAX);

    while (end > first && !cell_text(&scratch, cells[end - 1]))
        end--;
    if (cells[0].text && end == first && !row->leads)
        return;
    if (utf8_width(label) > widths[0]) {
        page_paragraph(page, STYLE_PLAIN, "", label);
        label = "";
    }
    fputs(label, page.out);
    page_pad(page, end > first ? widths[0] - utf8_width(label) : 0);
    for (size_t c = first; c < end; c++)
        print_cell(page, cells[c], widths[c], c + 1 == end);
    fputc('\n', page.out);
}

/* The end of the columns from `first` on that fit on the page beside the labels. */
static size_t end_of_panel(const struct table *table, const size_t *widths, size_t first)
{
    size_t used = widths[0];
    size_t end = first;

    while (end <= table->columns && used + widths[end] < PAGE_WIDTH)
        used += widths[end++] + 1;
    return MAX(end, first + 1);
}

/* The later rows of a stream are not there yet, so each row goes on in further lines by itself. */
static void print_stream(struct page page, const struct table *table)
{
    SCOPED_ARENA(scratch);

    for (size_t r = 0; r < table->row_count; r++) {
        struct row row = table->rows[r];

        row.cells = arena_copy(&scratch, row.cells, table->columns + 1, sizeof *row.cells);
        row.cells[0].text = shown(&scratch, row.cells[0], table->widths[0]);
        for (size_t first = 1, end; first <= table->columns; first = end) {
            end = end_of_panel(table, table->widths, first);
            print_row(page, &row, table->widths, first, end);
            row.cells[0].text = "";
        }
    }
}

static const size_t *fitting_widths(const struct table *table)
{
    size_t *widths = NEW_ARRAY(table->arena, size_t, table->columns + 1);
    size_t room = PAGE_WIDTH;

    for (size_t c = 0; c <= table->columns; c++)
        widths[c] = column_width(table, c);
    for (size_t c = 1; c <= table->columns; c++)
        room -= MIN(room, widths[c] + 1);
    if (table->unbroken)
        widths[0] = MIN(widths[0], room);
    return widths;
}

void page_table(struct page page, const struct table *table)
{
    if (table->widths) {
        print_stream(page, table);
        return;
    }

    const size_t *widths = fitting_widths(table);
    for (size_t first = 1, end; first <= table->columns; first = end) {
        end = end_of_panel(table, widths, first);
        if (first > 1)
            fputc('\n', page.out);
        for (size_t r = 0; r < table->row_count; r++)
            print_row(page, &table->rows[r], widths, first, end);
    }
}

/* Takes as much of the word as fits in `room` once it is quoted. */
static const char *take_quoted(struct arena *arena, const char **word, size_t room)
{
    for (size_t columns = room;; columns--) {
        const size_t length = utf8_fit(*word, columns);
        const char *quoted = shell_quoted(arena, arena_strndup(arena, *word, length));

        if (utf8_width(quoted) <= room) {
            *word += length;
            return quoted;
        }
    }
}

/* Lines break where a shell joins them again: at a backslash outside quotes. */
static void print_command(struct page page, const char *command)
{
    enum {
        INDENT = 4,
        END = PAGE_WIDTH - 2
    };
    SCOPED_ARENA(scratch);
    struct strings words = {0};
    size_t used = 1;

    shell_split(&scratch, command, &words);
    page_pad(page, used);
    for (size_t i = 0; i < words.count; i++) {
        const char *rest = words.at[i];
        const char *part = take_quoted(&scratch, &rest, END - INDENT);
        const bool breaks = used + 1 + utf8_width(part) > END;

        fprintf(page.out, "%s%*s%s", breaks ? " \\\n" : "", breaks ? INDENT : 1, "", part);
        used = (breaks ? INDENT : used + 1) + utf8_width(part);
        for (; *rest; used = utf8_width(part))
            fprintf(page.out, "\\\n%s", part = take_quoted(&scratch, &rest, END));
    }
    fputc('\n', page.out);
}

static void print_verbatim(struct page page, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings lines = strings_split(&scratch, text, '\n');

    for (size_t i = 0; i < lines.count; i++)
        page_paragraph(page, STYLE_DIM, "        | ", lines.at[i]);
}

static void print_block(struct page page, const struct block *block)
{
    switch (block->type) {
    case BLOCK_HEADING:
    case BLOCK_PARAGRAPH:
        page_paragraph(page, block->style, block->lead ? block->lead : "", block->text);
        break;
    case BLOCK_VERBATIM:
        print_verbatim(page, block->text);
        break;
    case BLOCK_COMMAND:
        print_command(page, block->text);
        break;
    case BLOCK_TABLE:
        if (block->text)
            page_paragraph(page, block->style, "", block->text);
        page_table(page, &block->table);
        if (!block->table.widths)
            fputc('\n', page.out);
        break;
    case BLOCK_FIGURE:
        break;
    }
}

void page_document(struct page page, const struct document *document)
{
    for (size_t i = 0; i < document->count; i++)
        print_block(page, &document->blocks[i]);
}
