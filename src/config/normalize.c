#include "config/normalize.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"

enum token {
    TOKEN_NONE,
    TOKEN_KEY,
    TOKEN_EQUALS,
    TOKEN_VALUE,
    TOKEN_STRING,
    TOKEN_OPEN,
    TOKEN_END
};

struct bracket {
    char closer;
    size_t line;
    size_t keys;
    size_t tight_line; /* of a comma between two digits, or 0 */
    bool has_string;
    bool spaced; /* a comma has a blank between it and the next value */
};

struct lexer {
    const char *path;
    const char *next;
    size_t line;
    FILE *out;
    struct arena *arena;
    struct warnings *notes;
    struct error *err;
    struct bracket open[TIDY_DEEPEST + 1]; /* the first is the file itself */
    size_t depth;
    enum token last;
    bool comma_held;    /* until it is known not to be a trailing one */
    bool in_shell;      /* the latest key is `shell`, whose text may be long */
    size_t long_string; /* the line of a string that spans lines, or 0 */
};

static bool PRINTF_LIKE(3, 4) refuse(struct lexer *l, size_t line, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    error_set(l->err, STATUS_USAGE, "%s:%zu: %s%s", l->path, line,
              arena_vprintf(&scratch, format, args),
              l->long_string && l->long_string != line
                  ? arena_printf(&scratch, ". Or does the string on line %zu lack its '\"'?",
                                 l->long_string)
                  : "");
    va_end(args);
    return false;
}

static bool in_group(const struct lexer *l)
{
    return l->open[l->depth].closer != ']' && l->open[l->depth].closer != ')';
}

static void advance(struct lexer *l, const char *to)
{
    for (; l->next < to; l->next++) {
        if (*l->next == '\n') {
            l->line++;
            fputc('\n', l->out);
        }
    }
}

static bool is_curly_quote(uint32_t code)
{
    return (code >= 0x2018 && code <= 0x201f) || code == 0xab || code == 0xbb;
}

static bool has_curly_quote(const char *from, const char *to)
{
    for (uint32_t code = 0; from < to; from++)
        if (utf8_decode(from, &code) && is_curly_quote(code))
            return true;
    return false;
}

static size_t blank_length(const char *text)
{
    uint32_t code = 0;
    const size_t length = *text ? utf8_decode(text, &code) : 0;

    return (code < 0x80 && isspace((int)code)) || code == 0xa0 || code == 0xfeff ||
                   code == 0x202f || code == 0x3000 || (code >= 0x2000 && code <= 0x200b)
               ? length
               : 0;
}

static bool skip_blanks(struct lexer *l)
{
    for (;;) {
        if (blank_length(l->next)) {
            advance(l, l->next + blank_length(l->next));
        } else if (*l->next == '#' || after_prefix(l->next, "//")) {
            advance(l, strchrnul(l->next, '\n'));
        } else if (after_prefix(l->next, "/*")) {
            const char *end = strstr(l->next + 2, "*/");

            if (!end)
                return refuse(l, l->line, "this comment is never closed. End it with */");
            advance(l, end + 2);
        } else {
            return true;
        }
    }
}

static bool follows_value(const struct lexer *l)
{
    return l->last == TOKEN_VALUE || l->last == TOKEN_STRING;
}

static bool start_value(struct lexer *l, bool is_string)
{
    const bool continues_shell = is_string && l->last == TOKEN_STRING && l->in_shell && in_group(l);

    if (follows_value(l) && !continues_shell)
        return refuse(l, l->line,
                      in_group(l)
                          ? "two values in a row. Write a list like [ \"a\", \"b\" ], and a quote "
                            "within a string as \\\""
                          : "a comma is missing between two entries");
    if (l->last == TOKEN_KEY)
        return refuse(l, l->line, "an '=' is missing before this value");
    if (in_group(l) && l->last != TOKEN_EQUALS && !continues_shell)
        return refuse(l, l->line,
                      "this value has no key. Write KEY = VALUE; and a list like [ \"a\", \"b\" ]");
    fputs(l->comma_held ? "," : " ", l->out);
    l->comma_held = false;
    return true;
}

static bool take_string(struct lexer *l)
{
    const char *end = l->next + 1;
    const size_t line = l->line;

    if (!start_value(l, true))
        return false;
    for (; *end && *end != '"' && (*end != '\n' || l->in_shell); end++) {
        if (strncasecmp(end, "\\x00", 4) == 0)
            return refuse(l, line, "\\x00 would cut the string short. Leave it out");
        if (*end == '\\' && end[1] && end[1] != '\n')
            end++;
        if (*end == '\n') {
            l->line++;
            l->long_string = line;
        }
    }
    if (*end != '"')
        return refuse(l, line, "this string is not closed. End it with a straight '\"'%s",
                      has_curly_quote(l->next, end) ? ", not a curly quote" : "");
    fwrite(l->next, 1, (size_t)(end + 1 - l->next), l->out);
    l->next = end + 1;
    l->last = TOKEN_STRING;
    l->open[l->depth].has_string = true;
    return true;
}

/* The length of a number without libconfig's suffix L, or 0 if the word is no number. */
static size_t number_length(const char *word, size_t length)
{
    char *end;

    if (!strchr("+-.0123456789", *word))
        return 0;
    (void)strtod(word, &end);
    return end > word && end + strspn(end, "L") == word + length ? (size_t)(end - word) : 0;
}

static bool is_key(const char *word, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalpha((unsigned char)word[i]) &&
            !(i && (isdigit((unsigned char)word[i]) || strchr("_-", word[i]))))
            return false;
    return true;
}

static bool take_key(struct lexer *l, size_t length)
{
    const int shown = length > 60 ? 60 : (int)length;

    if (!is_key(l->next, length) || l->last == TOKEN_KEY)
        return refuse(
            l, l->line,
            "'%.*s' cannot stand here. Write KEY = \"VALUE\"; with a plain word as the key%s",
            shown, l->next, *l->next == '_' ? ", or env = [ \"NAME=value\" ]" : "");
    if (++l->open[l->depth].keys > TIDY_MOST_KEYS)
        return refuse(l, l->line, "more than %d keys in one group. Use fewer", TIDY_MOST_KEYS);
    fprintf(l->out, " %.*s", (int)length, l->next);
    l->in_shell = length == strlen("shell") && after_prefix(l->next, "shell");
    l->last = TOKEN_KEY;
    l->next += length;
    return true;
}

static bool take_word(struct lexer *l)
{
    const char *word = l->next;
    size_t length = 0;

    while (word[length] && !strchr("\"#=:;,{}[]()", word[length]) && !blank_length(word + length) &&
           !after_prefix(word + length, "/*") && !after_prefix(word + length, "//"))
        length++;
    if (has_curly_quote(word, word + length) || *word == '\'')
        return refuse(l, l->line, "%s. Write straight double ones: \"text\"",
                      *word == '\'' ? "single quotes" : "curly quotes");
    if (after_prefix(word, "@include"))
        return refuse(l, l->line, "@include is not supported. Put all into one file");
    if (in_group(l) && l->last != TOKEN_EQUALS && !number_length(word, length))
        return take_key(l, length);

    const bool truth = (length == 4 && strncasecmp(word, "true", 4) == 0) ||
                       (length == 5 && strncasecmp(word, "false", 5) == 0);
    const size_t kept = truth ? length : number_length(word, length);
    if (!kept)
        return refuse(l, l->line, "text needs quotes. Write \"%.*s\"",
                      length > 60 ? 60 : (int)length, word);
    if (in_group(l) && word[length] == ',' && isdigit((unsigned char)word[length + 1]))
        return refuse(l, l->line,
                      "a comma within a number. Write a decimal point and no thousands separators, "
                      "or put a list of CPUs in quotes");
    if (!start_value(l, false))
        return false;
    fprintf(l->out, "\"%.*s\"", (int)kept, word);
    l->last = TOKEN_VALUE;
    l->next += length;
    return true;
}

/* Both kinds of list become the kind that may hold anything. */
static bool take_opener(struct lexer *l, char opener)
{
    if (!start_value(l, false))
        return false;
    if (l->depth == TIDY_DEEPEST)
        return refuse(l, l->line, "brackets are nested more than %d deep. Flatten them",
                      TIDY_DEEPEST);
    l->open[++l->depth] = (struct bracket){(char)(opener == '{'   ? '}'
                                                  : opener == '[' ? ']'
                                                                  : ')'),
                                           .line = l->line};
    fputc(opener == '{' ? '{' : '(', l->out);
    l->last = TOKEN_OPEN;
    return true;
}

static bool check_complete(struct lexer *l)
{
    return (l->last != TOKEN_KEY && l->last != TOKEN_EQUALS) ||
           refuse(l, l->line, "a key has no value. Write KEY = VALUE;");
}

static bool take_closer(struct lexer *l, char closer)
{
    const struct bracket open = l->open[l->depth];

    if (!l->depth)
        return refuse(l, l->line, "this '%c' closes nothing. Remove it", closer);
    if (open.closer != closer)
        return refuse(l, l->line, "found '%c', but the bracket on line %zu needs a '%c'", closer,
                      open.line, open.closer);
    if (!check_complete(l))
        return false;
    if (open.tight_line && open.spaced)
        return refuse(l, open.tight_line,
                      "is that a decimal comma? Write a decimal point, or a blank after each comma "
                      "of this list");
    if (open.tight_line && open.has_string)
        warnings_add(l->arena, l->notes, WARN_DECIMAL_COMMA,
                     "%s:%zu: a comma between digits parts two values. If it is a decimal "
                     "comma, write a point; if not, a blank after each comma",
                     l->path, open.tight_line);
    fputc(closer == '}' ? '}' : ')', l->out);
    l->depth--;
    l->comma_held = false;
    l->last = TOKEN_VALUE;
    return true;
}

/* [1,2,4] is three numbers, but [0,5, 1,5] may well be two, and ["sleep",0,5] may hold one. */
static void hold_comma(struct lexer *l)
{
    struct bracket *list = &l->open[l->depth];
    const size_t blanks = strspn(l->next, " \t");

    if (isdigit((unsigned char)l->next[-2]) && isdigit((unsigned char)l->next[0]))
        list->tight_line = l->line;
    list->spaced |= blanks && !strchr("\n#/])", l->next[blanks]);
    l->comma_held = true;
}

static bool take_separator(struct lexer *l, char separator)
{
    if (!check_complete(l))
        return false;
    if (!in_group(l) && (separator == ';' || !follows_value(l)))
        return separator == ';'
                   ? refuse(l, l->line,
                            "a ';' within the list from line %zu. Write a comma, or close it",
                            l->open[l->depth].line)
                   : refuse(l, l->line, "a comma too many. Remove it");
    if (!in_group(l))
        hold_comma(l);
    else if (follows_value(l))
        fputc(';', l->out);
    l->last = TOKEN_END;
    return true;
}

static bool take_token(struct lexer *l)
{
    const char c = *l->next;

    if (c == '"')
        return take_string(l);
    if (!strchr("=:;,{}[]()", c))
        return take_word(l);
    l->next++;
    if (strchr("{[(", c))
        return take_opener(l, c);
    if (strchr("}])", c))
        return take_closer(l, c);
    if (strchr(";,", c))
        return take_separator(l, c);
    if (l->last != TOKEN_KEY)
        return refuse(l, l->line,
                      "this '%c' has no key before it. Put text in quotes, and keys within { }", c);
    fputc('=', l->out);
    l->last = TOKEN_EQUALS;
    return true;
}

const char *normalize(struct arena *arena, const char *path, const char *text,
                      struct warnings *notes, struct error *err)
{
    SCOPED_BUFFER(buffer);
    struct lexer l = {.path = path,
                      .next = text,
                      .line = 1,
                      .out = buffer.stream,
                      .arena = arena,
                      .notes = notes,
                      .err = err};
    bool ok = skip_blanks(&l);

    while (ok && *l.next)
        ok = take_token(&l) && skip_blanks(&l);
    if (ok && l.depth)
        ok = refuse(&l, l.open[l.depth].line, "this bracket is never closed. Add its '%c'",
                    l.open[l.depth].closer);
    if (!ok || !check_complete(&l))
        return NULL;
    fputc('\n', buffer.stream);
    buffer_end(&buffer);
    return arena_strndup(arena, buffer.bytes, buffer.size);
}
