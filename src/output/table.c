#include "output/table.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"

struct cell cell_known(int64_t value)
{
    return value < 0 ? TEXT_CELL(NULL) : WHOLE_CELL((uint64_t)value);
}

bool interval_is_readable(struct estimate interval)
{
    enum {
        FURTHEST = 20
    };

    return interval.high <= FURTHEST * interval.value && interval.low >= interval.value / FURTHEST;
}

static const char *ratio_text(struct arena *arena, double ratio)
{
    if (ratio < 0.001 || ratio >= 1e15)
        return ratio < 1 ? "<0.001" : "huge";
    if (ratio >= 999.5)
        return format_grouped(arena, (uint64_t)llround(ratio));
    return arena_printf(arena, "%.*f", ratio < 100 ? 3 : 1, ratio);
}

/* Of a very wide one, it gives only the end that shows a difference. */
static const char *interval_text(struct arena *arena, struct estimate interval)
{
    if (interval_is_readable(interval))
        return arena_printf(arena, "%s .. %s", ratio_text(arena, interval.low),
                            ratio_text(arena, interval.high));
    if (interval.low > 1)
        return arena_concat(arena, "above ", ratio_text(arena, interval.low));
    return interval.high < 1 ? arena_concat(arena, "below ", ratio_text(arena, interval.high))
                             : "too wide";
}

const char *cell_text(struct arena *arena, struct cell cell)
{
    const struct estimate number = cell.number;

    if (cell.type == CELL_TEXT || cell.type == CELL_WHOLE)
        return cell.type == CELL_TEXT ? cell.text : format_grouped(arena, cell.whole);
    if (isnan(cell.type == CELL_INTERVAL ? number.low : number.value))
        return "-";
    if (cell.type == CELL_REAL || cell.type == CELL_DURATION)
        return (cell.type == CELL_REAL ? format_brief : format_duration)(arena, number.value);
    if (cell.type == CELL_RATIO || isnan(number.low))
        return ratio_text(arena, number.value);

    const char *interval = interval_text(arena, number);
    return cell.type == CELL_INTERVAL
               ? interval
               : arena_printf(arena, "%s (%s)", ratio_text(arena, number.value), interval);
}

const char *cell_marked_text(struct arena *arena, struct cell cell)
{
    const char *text = cell_text(arena, cell);
    size_t length = text ? strlen(text) : 0;

    /* Blanks at the end only align a terminal's columns. */
    while (length && text[length - 1] == ' ')
        length--;
    return arena_printf(arena, "%.*s%.1s", (int)length, text ? text : "", &cell.mark);
}

bool table_row_is_empty(const struct table *table, const struct row *row)
{
    for (size_t c = 1; c <= table->columns; c++)
        if (row->cells[c].type != CELL_TEXT || row->cells[c].text)
            return false;
    return !row->is_heading && !row->leads;
}

bool table_column_is_text(const struct table *table, size_t column)
{
    if (column && table->holds_numbers)
        return false;
    for (size_t r = 0; r < table->row_count; r++)
        if (table->rows[r].cells[column].type != CELL_TEXT)
            return false;
    return true;
}

struct cell *table_add(struct table *table, const char *label)
{
    struct cell *cells = NEW_ARRAY(table->arena, struct cell, table->columns + 1);

    cells->text = label ? arena_strdup(table->arena, label) : NULL;
    APPEND(table->arena, table->rows, table->row_count, {.cells = cells});
    return cells + 1;
}

struct cell *table_add_titles(struct table *table, const char *label)
{
    struct cell *cells = table_add(table, label);

    table->rows[table->row_count - 1].is_heading = true;
    for (size_t i = 0; i < table->columns; i++)
        cells[i].style = STYLE_BOLD;
    return cells;
}

void table_add_heading(struct table *table, const char *label, const char *titles)
{
    const struct strings words = strings_split(table->arena, titles, '|');

    table->columns = table->columns ? table->columns : words.count;

    struct cell *cells = table_add_titles(table, label);
    for (size_t i = 0; i < words.count; i++)
        cells[i].text = words.at[i];
}

void table_add_cells(struct table *table, const struct cell *cells, size_t count)
{
    table->columns = table->columns ? table->columns : count - 1;
    memcpy(table_add(table, NULL) - 1, cells, count * sizeof *cells);
}
