/* Lists of strings, and small questions about strings. */
#pragma once

#include <string.h>

#include "base/arena.h"
#include "base/error.h"

struct strings {
    const char **at;
    size_t count;
};

/* The list refers to `text`; it does not copy it. */
void strings_add(struct arena *arena, struct strings *list, const char *text);

/* Adds a copy of `text` unless the list has it already. */
void strings_include(struct arena *arena, struct strings *list, const char *text);

/* The same for formatted text. */
void strings_add_once(struct arena *arena, struct strings *list, const char *format, ...)
    PRINTF_LIKE(3, 4);

bool strings_have(struct strings list, const char *text);

/* The position of the first that is `word` in any letter case; or the list's count. */
size_t strings_find_any_case(struct strings list, const char *word);
void strings_sort(struct strings list);

/* Empty fields are kept, so there is always at least one. */
struct strings strings_split(struct arena *arena, const char *text, char separator);
char *strings_join(struct arena *arena, struct strings list, const char *separator);

/* A copy of the list and of its strings, which ends with NULL. */
char *const *strings_for_exec(struct arena *arena, struct strings list);

/* " Did you mean 'X'?" for the candidate that `word` is a likely slip of, or "". */
const char *strings_suggest(struct arena *arena, struct strings candidates, const char *word);

static inline bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* The same, where either may be NULL. */
static inline bool same_optional(const char *a, const char *b)
{
    return a && b ? same(a, b) : a == b;
}

/* What follows `prefix` in `text`, or NULL if it does not start so. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static inline bool has_suffix(const char *text, const char *suffix)
{
    const size_t length = strlen(text);

    return length >= strlen(suffix) && same(text + length - strlen(suffix), suffix);
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Without the blanks at its ends. */
char *text_trimmed(struct arena *arena, const char *text);
