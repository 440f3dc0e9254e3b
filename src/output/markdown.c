#include "output/markdown.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/utf8.h"

#define WORD_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.:/@#+=%?"

/* GitHub makes mentions, references, links and emoji of these, whatever is escaped in them. */
static bool is_live(const char *word)
{
    const char *colon = strchr(word, ':');

    for (const char *c = word; *c; c++)
        if ((c[0] == '@' && isalnum((unsigned char)c[1])) ||
            (c[0] == '#' && isdigit((unsigned char)c[1])))
            return true;
    return strstr(word, "://") || strstr(word, "www.") || after_prefix(word, "GH-") ||
           (colon == word && strchr(colon + 1, ':'));
}

static void print_text(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);

    for (const char *rest = utf8_printable(&scratch, text ? text : ""); *rest;) {
        const char *word = arena_strndup(&scratch, rest, MAX(strspn(rest, WORD_LETTERS), 1));

        if (is_live(word))
            fprintf(out, "`%s`", word);
        else
            for (const char *c = word; *c; c++)
                fprintf(out, strchr("\\`*_[]<>|&~$#", *c) ? "\\%c" : "%c", *c);
        rest += strlen(word);
    }
}

static void print_rule(FILE *out, const struct table *table)
{
    for (size_t c = 0; c <= table->columns; c++)
        fputs(table_column_is_text(table, c) ? "|---" : "|--:", out);
    fputs("|\n", out);
}

static void print_table(FILE *out, const struct table *table)
{
    for (const struct row *row = table->rows; row < table->rows + table->row_count; row++) {
        SCOPED_ARENA(scratch);

        if (table_row_is_empty(table, row))
            continue;
        for (const struct cell *cell = row->cells; cell <= row->cells + table->columns; cell++) {
            const char *strong = cell->style == STYLE_BAD ? "**" : "";

            fprintf(out, "| %s", strong);
            print_text(out, cell_marked_text(&scratch, *cell));
            fprintf(out, "%s ", strong);
        }
        fputs("|\n", out);
        if (row == table->rows)
            print_rule(out, table);
    }
    fputc('\n', out);
}

/* Indented, since a fence could be closed by the text itself. */
static void print_verbatim(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings lines = strings_split(&scratch, text, '\n');

    for (size_t i = 0; i < lines.count; i++)
        fprintf(out, "    %s\n", utf8_printable(&scratch, lines.at[i]));
    fputc('\n', out);
}

static void print_paragraph(FILE *out, const char *prefix, const char *lead, const char *text)
{
    fputs(prefix, out);
    print_text(out, lead);
    print_text(out, text);
    fputs("\n\n", out);
}

void markdown_print(FILE *out, const struct document *document)
{
    print_paragraph(out, "## ", NULL, document->title);
    for (const struct block *block = document->blocks; block < document->blocks + document->count;
         block++) {
        if (block->type == BLOCK_VERBATIM || block->type == BLOCK_COMMAND)
            print_verbatim(out, block->text);
        else if (block->type != BLOCK_FIGURE && block->text)
            print_paragraph(out,
                            block->type != BLOCK_PARAGRAPH  ? "### "
                            : block->style >= STYLE_WARNING ? "> "
                                                            : "",
                            block->type == BLOCK_PARAGRAPH ? block->lead : NULL, block->text);
        if (block->type == BLOCK_TABLE)
            print_table(out, &block->table);
    }
}
