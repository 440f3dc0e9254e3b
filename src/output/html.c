#include "output/html.h"

#include "base/buffer.h"
#include "output/markup.h"
#include "output/svg.h"

static void print_head(FILE *out, const char *title)
{
    fputs(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
        "'unsafe-inline'\">\n"
        "<style>\n"
        "body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: "
        "62rem;\n"
        "       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }\n"
        "h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }\n"
        "figure { margin: 1.5rem 0 } svg { max-width: 100%; height: auto }\n"
        "figcaption { color: #555; font-size: 14px; max-width: 46rem }\n"
        "table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1rem 0 }\n"
        "th, td { padding: .15rem .7rem; text-align: left; border-bottom: 1px solid #eee; "
        "vertical-align: top }\n"
        "td.number { white-space: nowrap }\n"
        ".numbers :is(th, td):not(:first-child) { text-align: right; white-space: nowrap }\n"
        "details { overflow-x: auto }\n"
        "summary { cursor: pointer } pre { background: #f6f6f6; padding: .7rem; overflow-x: auto "
        "}\n"
        ".warning { border-left: 4px solid #e69f00; background: #fff8e8; padding: .3rem .8rem }\n"
        "</style>\n",
        out);
    html_element(out, "title", title);
    html_element(out, "h1", title);
}

static void print_table(FILE *out, const struct block *block)
{
    const struct table *table = &block->table;

    if (block->text) {
        fprintf(out, "<details%s>", block->folded ? "" : " open");
        html_element(out, "summary", block->text);
    }
    fputs(table->holds_numbers ? "<table class=\"numbers\">\n" : "<table>\n", out);
    for (const struct row *row = table->rows; row < table->rows + table->row_count; row++) {
        SCOPED_ARENA(scratch);

        if (table_row_is_empty(table, row))
            continue;
        fputs("<tr>", out);
        for (const struct cell *cell = row->cells; cell <= row->cells + table->columns; cell++) {
            html_element(out,
                         row->is_heading           ? "th"
                         : cell->type == CELL_TEXT ? "td"
                                                   : "td class=\"number\"",
                         cell_marked_text(&scratch, *cell));
        }
        fputs("</tr>\n", out);
    }
    fputs(block->text ? "</table></details>\n" : "</table>\n", out);
}

/* With a link that saves it as a file of its own. */
static void print_figure(FILE *out, const struct block *block)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(file);

    svg_print(file.stream, block->drawing, drawing_print_scale(block->drawing), "pt");
    buffer_end(&file);
    fputs("<figure>\n", out);
    svg_print(out, block->drawing, 1.25, "");
    fprintf(out, "<figcaption>%s <a download=\"%s.svg\" href=\"data:image/svg+xml;charset=utf-8,",
            html_escaped(&scratch, block->text), block->lead);
    for (const unsigned char *c = (const unsigned char *)file.bytes; *c; c++) {
        if (*c < ' ' || *c > '~' || strchr("\"#%&<>", *c))
            fprintf(out, "%%%02X", *c);
        else
            fputc(*c, out);
    }
    fputs("\">Save as SVG</a></figcaption>\n</figure>\n", out);
}

static void print_verbatim(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings lines = strings_split(&scratch, text, '\n');

    fputs("<pre>", out);
    for (size_t i = 0; i < lines.count; i++)
        fprintf(out, "%s%s", i ? "\n" : "", html_escaped(&scratch, lines.at[i]));
    fputs("</pre>\n", out);
}

void html_print(FILE *out, const struct document *document)
{
    print_head(out, document->title);
    for (const struct block *block = document->blocks; block < document->blocks + document->count;
         block++) {
        if (block->type == BLOCK_TABLE)
            print_table(out, block);
        else if (block->type == BLOCK_FIGURE)
            print_figure(out, block);
        else if (block->type == BLOCK_VERBATIM || block->type == BLOCK_COMMAND)
            print_verbatim(out, block->text);
        else
            html_element(out,
                         block->type == BLOCK_HEADING    ? "h2"
                         : block->style >= STYLE_WARNING ? "p class=\"warning\""
                                                         : "p",
                         block->lead && !same(block->lead, "warning: ")
                             ? arena_concat(document->arena, block->lead, block->text)
                             : block->text);
    }
    fputs("</html>\n", out);
}
