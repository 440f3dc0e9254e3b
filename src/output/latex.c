#include "output/latex.h"

#include <sys/param.h>

#include "base/utf8.h"

/* A tabular cannot break, so a large table is cut into parts that fit a page. */
enum {
    MOST_ROWS = 40,
    MOST_COLUMNS = 8,
    MOST_FLOATS = 12
};

static const char preamble[] =
    "% Compile this by itself, or \\input it after \\usepackage{booktabs}.\n"
    "\\expandafter\\ifx\\csname @nodocument\\endcsname\\relax\\def\\perfgroupend{}\\else\n"
    "\\documentclass{article}\\usepackage{booktabs}\\textwidth=17cm\\oddsidemargin=-5mm\n"
    "\\def\\perfgroupend{\\end{document}}\\begin{document}\\fi\n"
    "% pdflatex lacks most of Unicode, and gives such a character's number.\n"
    "\\providecommand{\\perfgroupchar}[2]{\\ifdefined\\Umathchar#2\\else[U+#1]\\fi}\n\n";

static const char *command_for(char c)
{
    static const char *const commands[128] = {['\\'] = "\\textbackslash{}",
                                              ['~'] = "\\textasciitilde{}",
                                              ['^'] = "\\textasciicircum{}",
                                              ['<'] = "\\textless{}",
                                              ['>'] = "\\textgreater{}",
                                              ['|'] = "\\textbar{}",
                                              ['"'] = "\\texttt{\\char34}",
                                              ['`'] = "\\textasciigrave{}",
                                              ['['] = "{[}",
                                              ['*'] = "{*}",
                                              ['_'] = "\\_",
                                              ['&'] = "\\&",
                                              ['%'] = "\\%",
                                              ['$'] = "\\$",
                                              ['#'] = "\\#",
                                              ['{'] = "\\{",
                                              ['}'] = "\\}"};

    return commands[(unsigned char)c];
}

/* The accented letters that TeX's first fonts can make. */
static bool is_common_letter(uint32_t code)
{
    return code >= 0xc0 && code <= 0xff && !strchr("\xd0\xd7\xde\xf0\xf7\xfe", (int)code);
}

static void print_text(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);

    for (const char *c = utf8_printable(&scratch, text ? text : ""); *c;) {
        uint32_t code;
        const int length = (int)utf8_decode(c, &code);

        if (length > 1 && !is_common_letter(code))
            fprintf(out, "\\perfgroupchar{%04X}{%.*s}", code, length, c);
        else if (length == 1 && command_for(*c))
            fputs(command_for(*c), out);
        else /* with a group between those that would join into one sign */
            fprintf(out, "%.*s%s", length, c, *c == c[1] && strchr("-',", *c) ? "{}" : "");
        c += length;
    }
}

static void print_row(FILE *out, const struct row *row, size_t first, size_t end)
{
    SCOPED_ARENA(scratch);

    print_text(out, cell_marked_text(&scratch, *row->cells));
    for (size_t c = first; c < end; c++) {
        fputs(row->cells[c].style == STYLE_BAD ? " & \\textbf{" : " & ", out);
        print_text(out, cell_marked_text(&scratch, row->cells[c]));
        fputs(row->cells[c].style == STYLE_BAD ? "}" : "", out);
    }
    fputs(" \\\\\n", out);
}

static void print_part(FILE *out, const struct block *block, size_t first_row, size_t first)
{
    const struct table *table = &block->table;
    const size_t end = MIN(first + MOST_COLUMNS, table->columns + 1);

    fputs("\\begin{table}[htbp]\n\\centering\\small\n", out);
    if (block->text) {
        fputs("\\caption{", out);
        print_text(out, block->text);
        fputs(first_row > 1 || first > 1 ? " (continued)}\n" : "}\n", out);
    }
    if (block->text && block->lead && first_row == 1 && first == 1)
        fprintf(out, "\\label{%s}\n", block->lead);
    fputs("\\begin{tabular}{l", out);
    for (size_t c = first; c < end; c++)
        fputc(table_column_is_text(table, c) ? 'l' : 'r', out);
    fputs("}\n\\toprule\n", out);
    print_row(out, table->rows, first, end);
    fputs("\\midrule\n", out);
    for (size_t r = first_row; r < MIN(first_row + MOST_ROWS, table->row_count); r++)
        print_row(out, &table->rows[r], first, end);
    fputs("\\bottomrule\n\\end{tabular}\n\\end{table}\n\n", out);
}

static void print_table(FILE *out, const struct block *block, size_t *floats)
{
    for (size_t column = 1; column <= block->table.columns; column += MOST_COLUMNS) {
        for (size_t row = 1; row < block->table.row_count; row += MOST_ROWS) {
            print_part(out, block, row, column);
            fputs(++*floats % MOST_FLOATS ? "" : "\\clearpage\n", out);
        }
    }
}

void latex_print(FILE *out, const struct document *document)
{
    size_t floats = 0;

    fputs(preamble, out);
    for (const struct block *block = document->blocks; block < document->blocks + document->count;
         block++) {
        if (block->type == BLOCK_TABLE)
            print_table(out, block, &floats);
        if (block->type != BLOCK_PARAGRAPH && block->type != BLOCK_HEADING &&
            block->type != BLOCK_COMMAND)
            continue;
        fputs(block->type == BLOCK_COMMAND ? "{\\small\\raggedright\\ttfamily "
                                           : "{\\small\\noindent ",
              out);
        print_text(out, block->lead);
        print_text(out, block->text);
        fputs("\\par}\n\n", out);
    }
    fputs("\\perfgroupend\n", out);
}
