#include "output/csv.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "base/utf8.h"

static void print_text(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);

    text = utf8_for_field(&scratch, text);

    /* A spreadsheet would run these as formulas. */
    const char *guard = strchr("=+-@\t\r", *text) ? "'" : "";
    if (strpbrk(text, ",\"\r\n"))
        fprintf(out, "\"%s%s\"", guard,
                strings_join(&scratch, strings_split(&scratch, text, '"'), "\"\""));
    else
        fprintf(out, "%s%s", guard, text);
}

static void print_cell(FILE *out, struct cell cell)
{
    const double value = cell.number.value;

    if (cell.type == CELL_TEXT && cell.text && *cell.text)
        print_text(out, cell.text);
    else if (cell.type == CELL_WHOLE)
        fprintf(out, "%" PRIu64, cell.whole);
    else if (cell.type != CELL_TEXT && isfinite(value))
        fprintf(out, fabs(value) < 1e15 && value == trunc(value) ? "%.0f" : "%.9g", value);
}

void csv_print(FILE *out, const struct table *table)
{
    for (const struct row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (size_t c = 0; c <= table->columns; c++) {
            print_cell(out, row->cells[c]);
            fputs(c < table->columns ? "," : "\r\n", out);
        }
    }
}
