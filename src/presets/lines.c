#include "presets/lines.h"

#include <math.h>
#include <regex.h>

#include "base/map.h"
#include "metrics/expression.h"

enum {
    MOST_GROUPS = 8
};

void lines_add(struct arena *arena, struct strings *lines, const char *text)
{
    char *rest = arena_strdup(arena, text);

    for (char *tab = rest; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (strlen(line) > 1 && strlen(line) <= MOST_LINE_BYTES)
            strings_add(arena, lines, line);
}

/* The patterns are few, and a long report asks for each of them many times. So they are kept. */
static const regex_t *compiled(const char *pattern)
{
    static struct arena arena;
    static struct map known;
    void **regex = map_pointer(&arena, &known, text_key(pattern));

    if (!*regex) {
        *regex = NEW(&arena, regex_t);
        if (regcomp(*regex, pattern, REG_EXTENDED) != 0)
            memory_checked(NULL);
    }
    return *regex;
}

struct place {
    size_t line; /* the number of lines if none matches */
    regmatch_t group;
};

static struct place search(struct strings lines, const char *pattern, bool from_end)
{
    struct place place = {.line = lines.count};
    regmatch_t found[MOST_GROUPS];
    const regex_t *regex = compiled(pattern);

    for (size_t n = 0; n < lines.count && place.line == lines.count; n++) {
        const size_t i = from_end ? lines.count - 1 - n : n;

        /* Without the groups, it is far quicker. */
        if (regexec(regex, lines.at[i], 0, NULL, 0) != 0 ||
            regexec(regex, lines.at[i], MOST_GROUPS, found, 0) != 0)
            continue;
        place = (struct place){i, regex->re_nsub ? found[regex->re_nsub]
                                                 : (regmatch_t){0, (regoff_t)strlen(lines.at[i])}};
    }
    return place;
}

const char *lines_find(struct arena *arena, struct strings lines, const char *pattern)
{
    const struct place place = search(lines, pattern, true);

    return place.line < lines.count && place.group.rm_so >= 0
               ? arena_strndup(arena, lines.at[place.line] + place.group.rm_so,
                               (size_t)(place.group.rm_eo - place.group.rm_so))
               : NULL;
}

bool lines_have(struct strings lines, const char *pattern)
{
    return search(lines, pattern, true).line < lines.count;
}

struct strings lines_from_last(struct strings lines, const char *pattern)
{
    const size_t line = search(lines, pattern, true).line;

    return line < lines.count ? strings_after(lines, line) : lines;
}

struct strings lines_before_first(struct strings lines, const char *pattern)
{
    return (struct strings){lines.at, search(lines, pattern, false).line};
}

struct strings lines_after_last(struct strings lines, const char *pattern)
{
    return strings_after(lines, search(lines, pattern, true).line + 1);
}

struct strings words_of(struct arena *arena, const char *text, const char *separators)
{
    struct strings words = {0};
    char *rest = text ? arena_strdup(arena, text) : NULL;

    for (const char *word; (word = strsep(&rest, separators));)
        if (*word)
            strings_add(arena, &words, word);
    return words;
}

const char *word_under(struct strings headings, struct strings values, const char *heading)
{
    for (size_t i = 0; i < headings.count && i < values.count; i++)
        if (same(headings.at[i], heading))
            return values.at[i];
    return NULL;
}

double number_in(const char *text)
{
    struct printed_value value;

    return text && value_parse(text, NULL, &value) ? value.number : NAN;
}
