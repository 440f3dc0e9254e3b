#include "report/page.h"

#include <stdlib.h>
#include <sys/param.h>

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

void page_pad(struct page page, size_t columns)
{
    while (columns--)
        putc_unlocked(' ', page.out);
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
    enum {
        MOST_SHOWN = 20
    };
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < MIN(warnings.count, MOST_SHOWN); i++)
        page_paragraph(page, STYLE_WARNING, "warning: ", warning_line(&scratch, warnings.at[i]));
    if (warnings.count > MOST_SHOWN)
        fprintf(page.out, "and %zu more warnings, which --format json lists\n",
                warnings.count - MOST_SHOWN);
}

static const char *shown(struct arena *arena, struct cell cell, size_t width)
{
    return utf8_shorten(arena, cell.text ? cell.text : "", MAX(width, 3));
}

void page_cell(struct page page, struct cell cell, size_t width, bool last)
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

struct cell *grid_add(struct grid *grid, const char *label)
{
    APPEND(grid->arena, grid->rows, grid->row_count,
           {label ? arena_strdup(grid->arena, utf8_printable(grid->arena, label)) : NULL,
            NEW_ARRAY(grid->arena, struct cell, grid->columns)});
    return grid->rows[grid->row_count - 1].cells;
}

static size_t column_width(const struct grid *grid, size_t column)
{
    SCOPED_ARENA(scratch);
    size_t width = 0;

    for (size_t r = 0; r < grid->row_count; r++) {
        const size_t own = utf8_width(shown(&scratch, grid->rows[r].cells[column], WIDEST_CELL));

        width = MAX(width, own);
    }
    return width + GAP;
}

static void print_row(struct page page, struct grid_row row, size_t label_width,
                      const size_t *widths, size_t first, size_t end)
{
    while (end > first && !row.cells[end - 1].text)
        end--;
    if (row.label && end == first)
        return;
    if (row.label && utf8_width(row.label) > label_width) {
        page_paragraph(page, STYLE_PLAIN, "", row.label);
        page_pad(page, label_width);
    } else if (row.label) {
        fputs(row.label, page.out);
        page_pad(page, label_width - utf8_width(row.label));
    }
    for (size_t c = first; c < end; c++)
        page_cell(page, row.cells[c], widths[c], c + 1 == end);
    fputc('\n', page.out);
}

void grid_print(struct page page, const struct grid *grid)
{
    size_t *widths = NEW_ARRAY(grid->arena, size_t, grid->columns);
    size_t label_width = 0;

    for (size_t r = 0; r < grid->row_count; r++)
        if (grid->rows[r].label && utf8_width(grid->rows[r].label) <= WIDEST_LABEL)
            label_width = MAX(label_width, utf8_width(grid->rows[r].label));
    for (size_t c = 0; c < grid->columns; c++)
        widths[c] = column_width(grid, c);

    for (size_t first = 0, end = 0; first < grid->columns; first = end) {
        for (size_t used = label_width; end < grid->columns && used + widths[end] < PAGE_WIDTH;
             end++)
            used += widths[end] + 1;
        if (first)
            fputc('\n', page.out);
        for (size_t r = 0; r < grid->row_count; r++)
            print_row(page, grid->rows[r], label_width, widths, first, end);
    }
}
