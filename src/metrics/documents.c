#include "metrics/documents.h"

#include <ctype.h>
#include <strings.h>

#include "metrics/output.h"

#define SPACE " \t\n"

static size_t string_length(const char *text)
{
    size_t length = 1;

    while (text[length] && text[length] != '"' && text[length] != '\n')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("+-.", text[length])))
        length++;
    return length;
}

static bool is_number(const char *word)
{
    return !isalpha((unsigned char)*word) || strncasecmp(word, "nan", 3) == 0 ||
           strncasecmp(word, "inf", 3) == 0;
}

struct documents documents_in(struct arena *arena, const char *text)
{
    /* At worst every other byte is a number, and gains two quotes. */
    char *quoted = NEW_ARRAY(arena, char, 2 * strlen(text) + 3);
    char *end = quoted;

    while (*text) {
        const size_t word = word_length(text);
        const size_t length = *text == '"' ? string_length(text) : word ? word : 1;
        const bool gains_quotes = word && is_number(text);

        if (gains_quotes)
            *end++ = '"';
        for (const char *next = text + length; text < next; text++)
            *end++ = (char)(*text == SUBSTITUTE ? '?' : *text);
        if (gains_quotes)
            *end++ = '"';
    }
    return (struct documents){quoted, .end = end};
}

/*
 * "[INFO]" and "{1, 2}" are other text. This is the start of an object, in any depth of arrays, or
 * an array of values that the end of the output has cut off.
 */
static bool was_meant_as_json(const char *start, const char *failed_at)
{
    while (start < failed_at && strchr("[" SPACE, *start))
        start++;
    if (*start != '{')
        return *start == '"' && !*failed_at && !strchr(start, ']');
    start += 1 + strspn(start + 1, SPACE);
    if (*start != '"')
        return !*start || start[-1] == '\n';
    return isalpha((unsigned char)start[1]) || start[-1] == '\n' ||
           strchr(":\n", start[string_length(start)]);
}

static const char *next_line(const char *text)
{
    text = strchrnul(text, '\n');
    return text + (*text != '\0');
}

bool documents_next(struct documents *d)
{
    json_decref(d->json);
    d->json = NULL;
    while (*d->rest) {
        json_error_t error;

        d->source = d->rest;
        if (*d->source != '{' && *d->source != '[') {
            d->rest = next_line(d->rest);
            continue;
        }
        d->json = json_loadb(d->source, (size_t)(d->end - d->source),
                             JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);

        /* Nothing is read twice, except the last byte of a failure, which may begin another. */
        const char *stop = d->source + error.position;
        if (!d->json) {
            d->rest = stop - d->source > 2 && stop[-2] == '\n' ? stop - 1 : next_line(stop - 1);
            if (was_meant_as_json(d->source, stop))
                return true;
            continue;
        }

        const char *after = stop + strspn(stop, " \t");
        const char next = stop[strspn(stop, SPACE)];
        const bool is_inner = next == ',' || next == ']' || next == '}';
        const bool is_label = *d->source == '[' && *after && *after != '\n' && *after != '[';
        d->rest = *after == '{' ? after : next_line(stop);
        if (!is_inner && !is_label)
            return true;
        json_decref(d->json);
        d->json = NULL;
        if (is_inner && was_meant_as_json(d->source, stop))
            return true;
    }
    return false;
}

const char *documents_complaint(struct arena *arena, const struct documents *documents)
{
    return arena_printf(arena, "its JSON is broken, from %s",
                        output_quote(arena, documents->source));
}

static void follow(struct arena *arena, const json_t *json, const char *path,
                   struct json_values *found);

/* `rest` is what is left of the path after the child's key, or NULL if that is not its start. */
static void enter(struct arena *arena, const json_t *child, const char *rest,
                  struct json_values *found)
{
    if (rest && !*rest)
        APPEND(arena, found->at, found->count, child);
    else if (rest && *rest == '.')
        follow(arena, child, rest + 1, found);
}

static void follow(struct arena *arena, const json_t *json, const char *path,
                   struct json_values *found)
{
    const bool any = same(path, "*") || after_prefix(path, "*.");
    const char *key;
    json_t *child;

    for (size_t i = 0; i < json_array_size(json); i++) {
        char index[24];

        snprintf(index, sizeof index, "%zu", i);
        enter(arena, json_array_get(json, i), any ? path + 1 : after_prefix(path, index), found);
    }
    json_object_foreach ((json_t *)json, key, child)
        enter(arena, child, any ? path + 1 : after_prefix(path, key), found);
}

struct json_values json_follow(struct arena *arena, const json_t *json, const char *path)
{
    struct json_values found = {0};

    follow(arena, json, path, &found);
    return found;
}
