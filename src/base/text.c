#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    LONGEST_SUGGESTION = 96
};

void strings_add(struct arena *arena, struct strings *list, const char *text)
{
    list->at = arena_grow(arena, list->at, list->count, sizeof *list->at);
    list->at[list->count++] = text;
}

void strings_include(struct arena *arena, struct strings *list, const char *text)
{
    if (!strings_have(*list, text))
        strings_add(arena, list, arena_strdup(arena, text));
}

void strings_add_once(struct arena *arena, struct strings *list, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    strings_include(arena, list, arena_vprintf(&scratch, format, args));
    va_end(args);
}

bool strings_have(struct strings list, const char *text)
{
    for (size_t i = 0; i < list.count; i++)
        if (same(list.at[i], text))
            return true;
    return false;
}

size_t strings_find_any_case(struct strings list, const char *word)
{
    for (size_t i = 0; i < list.count; i++)
        if (strcasecmp(word, list.at[i]) == 0)
            return i;
    return list.count;
}

static int in_natural_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings list)
{
    if (list.count)
        qsort(list.at, list.count, sizeof *list.at, in_natural_order);
}

struct strings strings_split(struct arena *arena, const char *text, char separator)
{
    struct strings fields = {0};

    for (;;) {
        const char *end = strchrnul(text, separator);

        strings_add(arena, &fields, arena_strndup(arena, text, (size_t)(end - text)));
        if (!*end)
            return fields;
        text = end + 1;
    }
}

char *strings_join(struct arena *arena, struct strings list, const char *separator)
{
    size_t size = 1;

    for (size_t i = 0; i < list.count; i++)
        size += strlen(list.at[i]) + strlen(separator);

    char *text = NEW_ARRAY(arena, char, size);
    char *end = text;
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list.at[i]);
    return text;
}

char *const *strings_for_exec(struct arena *arena, struct strings list)
{
    char **copy = NEW_ARRAY(arena, char *, list.count + 1);

    for (size_t i = 0; i < list.count; i++)
        copy[i] = arena_strdup(arena, list.at[i]);
    return copy;
}

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) ||
           (strchr("-_", a) && strchr("-_", b));
}

/* How many insertions, deletions, replacements and swaps turn `a` into `b`; or `enough`. */
static size_t edit_distance(const char *a, const char *b, size_t enough)
{
    const size_t a_length = strlen(a);
    const size_t b_length = strlen(b);
    size_t rows[3][LONGEST_SUGGESTION + 1] = {{0}};

    if (a_length > LONGEST_SUGGESTION || b_length > LONGEST_SUGGESTION ||
        MAX(a_length, b_length) - MIN(a_length, b_length) >= enough)
        return enough;
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];

        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(row[j], above[j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *strings_suggest(struct arena *arena, struct strings candidates, const char *word)
{
    size_t nearest = strlen(word) / 3 + 2;
    const char *best = NULL;

    for (size_t i = 0; i < candidates.count; i++) {
        const size_t distance = edit_distance(word, candidates.at[i], nearest);

        if (distance < nearest) {
            nearest = distance;
            best = candidates.at[i];
        }
    }
    return best ? arena_printf(arena, " Did you mean '%s'?", best) : "";
}

char *text_trimmed(struct arena *arena, const char *text)
{
    const char *start = text + strspn(text, " ");
    size_t length = strlen(start);

    while (length && start[length - 1] == ' ')
        length--;
    return arena_strndup(arena, start, length);
}
