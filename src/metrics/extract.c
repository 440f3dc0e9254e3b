#include "metrics/extract.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 256 * 1024,
    MOST_JSON_BYTES = 16 * 1024 * 1024,
    MOST_GROUPS = 32,
    MOST_QUOTED = 100
};

struct search {
    struct arena *arena;
    const struct metric *metric;
    struct extraction found;
    bool (*interrupted)(void);
    size_t count; /* of the values that went into it */
};

static void refuse(struct search *s, enum extraction_result result, const char *complaint,
                   const char *text, size_t length)
{
    s->found =
        (struct extraction){result, .reason = arena_printf(s->arena, "%s '%.*s'", complaint,
                                                           (int)MIN(length, MOST_QUOTED), text)};
}

static void take(struct search *s, const char *text, const char *unit)
{
    const enum combination combine = s->metric->combine;
    const double before = s->found.value.number;
    struct printed_value value;

    if (s->found.result == METRIC_UNREADABLE && combine != COMBINE_LAST)
        return;
    if (!value_parse(text, unit, &value) ||
        (value.is_time && unit && *unit && !unit_is_time(unit)) ||
        (s->count && combine != COMBINE_LAST && value.is_time != s->found.value.is_time)) {
        refuse(s, METRIC_UNREADABLE, "there is no clear number of its unit in", text, strlen(text));
        return;
    }
    if (s->count++ && combine != COMBINE_LAST)
        value.number = combine == COMBINE_SUM   ? before + value.number
                       : combine == COMBINE_MAX ? fmax(before, value.number)
                                                : pow(before, 1 - 1 / (double)s->count) *
                                                      pow(value.number, 1 / (double)s->count);
    s->found = (struct extraction){METRIC_FOUND, value, NULL};
}

/* A key may have dots in it, and * stands for any. */
static void follow(struct search *s, json_t *json, const char *path)
{
    SCOPED_ARENA(scratch);
    const char *key;
    json_t *child;

    if (!path && json_is_number(json))
        take(s, arena_printf(&scratch, "%.17g", json_number_value(json)), s->metric->unit);
    else if (!path)
        take(s, json_is_string(json) ? json_string_value(json) : s->metric->json, s->metric->unit);
    if (!path)
        return;

    const bool any = same(path, "*") || after_prefix(path, "*.");
    for (size_t i = 0; i < json_array_size(json); i++) {
        const char *rest = any ? path + 1 : after_prefix(path, arena_printf(&scratch, "%zu", i));

        if (rest && (!*rest || *rest == '.'))
            follow(s, json_array_get(json, i), *rest ? rest + 1 : NULL);
    }
    json_object_foreach (json, key, child) {
        const char *rest = any ? path + 1 : after_prefix(path, key);

        if (rest && (!*rest || *rest == '.'))
            follow(s, child, *rest ? rest + 1 : NULL);
    }
}

/* Up to `most` bytes from its end, with each kind of line end as a newline. */
static char *read_end(struct arena *arena, struct extent extent, size_t most, size_t *size)
{
    *size = MIN((size_t)(extent.end - extent.start), most);

    char *text = NEW_ARRAY(arena, char, *size + 1);
    if (pread(extent.fd, text, *size, extent.end - (int64_t)*size) != (ssize_t)*size)
        return NULL;
    for (size_t i = 0; i < *size; i++)
        text[i] = (char)(text[i] == '\r' || !text[i] ? '\n' : text[i]);
    return text;
}

/* Other text may stand around it. The last document that has the path counts. */
static void search_json(struct search *s, struct extent extent)
{
    SCOPED_ARENA(scratch);
    size_t size;
    const char *text = read_end(&scratch, extent, MOST_JSON_BYTES, &size);

    for (size_t at = size; text && at-- && s->found.result == METRIC_ABSENT;) {
        if ((text[at] != '{' && text[at] != '[') || (at && text[at - 1] != '\n'))
            continue;

        json_t *json = json_loadb(text + at, size - at,
                                  JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, NULL);
        if (json)
            follow(s, json, s->metric->json);
        else if (after_prefix(text + at, "{\"") || after_prefix(text + at, "{\n"))
            refuse(s, METRIC_UNREADABLE, "its JSON is broken, from", text + at,
                   strcspn(text + at, "\n"));
        json_decref(json);
    }
}

/* One line that an expression matches, and the first of its groups that took part. */
struct hit {
    const char *line, *line_end;
    const char *start, *end; /* of the whole match */
    const char *group, *group_end;
};

static bool next_hit(const regex_t *regex, const char *from, const char *end, struct hit *hit)
{
    regmatch_t found[MOST_GROUPS] = {{0, (regoff_t)(end - from)}};
    size_t g = 1;

    if (from >= end || regexec(regex, from, MOST_GROUPS, found, REG_STARTEND) != 0)
        return false;
    while (g < MOST_GROUPS && found[g].rm_so < 0)
        g++;
    g %= MOST_GROUPS;

    const char *start = from + found[0].rm_so;
    const char *before = memrchr(from, '\n', (size_t)found[0].rm_so);
    *hit = (struct hit){before ? before + 1 : from, strchrnul(start, '\n'), start,
                        from + found[0].rm_eo,      from + found[g].rm_so,  from + found[g].rm_eo};
    return true;
}

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

/* What may stand inside a number: 1,234.5, 1_000, 1:23.4, 1e3, 1m30, 0x10. */
static bool joins_digits(char c)
{
    return c && strchr(",._':emx", c);
}

/* As "([0-9.]+) fps" would find 234.5 in "1,234.5 fps", or 3 in "-3 fps". */
static bool cuts_start(struct hit hit)
{
    const size_t room = (size_t)(hit.group - hit.line);
    const char before = (char)(room >= 1 ? hit.group[-1] : ' ');
    const char further = (char)(room >= 2 ? hit.group[-2] : ' ');

    if (!is_digit(*hit.group) || is_digit(before))
        return is_digit(*hit.group);
    return hit.group == hit.start &&
           ((joins_digits(before) && is_digit(further)) ||
            (before == '-' && (further == 'e' || !isalnum((unsigned char)further))));
}

static bool cuts_end(struct hit hit)
{
    const char *after = hit.group_end;

    return after == hit.end && after > hit.group && is_digit(after[-1]) &&
           (is_digit(*after) || (joins_digits(*after) && is_digit(after[1])) ||
            after_prefix(after, "e+") || after_prefix(after, "e-"));
}

/* The longest text that every match must contain; or "". Looking for that is far quicker. */
static const char *required_text(struct arena *arena, const char *pattern)
{
    const char *best = "";
    int depth = 0;

    for (const char *c = pattern; *c && !strpbrk(pattern, "|\\");) {
        const size_t plain = strcspn(c, "[](){}.*+?^$");
        const size_t sure = plain - (plain && c[plain] && strchr("*?{", c[plain]));

        if (!depth && sure > strlen(best))
            best = arena_strndup(arena, c, sure);
        c += plain;
        if (*c == '[' &&
            (!strchr(c + 1, ']') || c[1 + (c[1] == '^')] == ']' || strpbrk(c + 1, "[]")[0] == '['))
            break;
        depth += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
        c = *c == '[' ? strchr(c, ']') + 1 : c + (*c != '\0');
    }
    return best;
}

struct expressions {
    regex_t match, unit, unless;
    const char *required; /* by `match` */
};

static void search_lines(struct search *s, const struct expressions *e, const char *text,
                         const char *end)
{
    SCOPED_ARENA(scratch);
    const char *unit = s->metric->unit_match ? NULL : s->metric->unit;
    const char *units_from = text;
    struct hit hit;

    for (const char *from = text; next_hit(&e->match, from, end, &hit); from = hit.line_end + 1) {
        for (struct hit u;
             s->metric->unit_match && next_hit(&e->unit, units_from, hit.line_end, &u);
             units_from = u.line_end + 1)
            unit = arena_strndup(&scratch, u.group, (size_t)(u.group_end - u.group));
        if (cuts_start(hit) || cuts_end(hit))
            refuse(s, METRIC_UNREADABLE, "the expression takes only part of a number in", hit.line,
                   (size_t)(hit.line_end - hit.line));
        else if (s->metric->unit_match && !unit)
            refuse(s, METRIC_UNREADABLE, "no unit comes before", hit.line,
                   (size_t)(hit.line_end - hit.line));
        else
            take(s, arena_strndup(&scratch, hit.group, (size_t)(hit.group_end - hit.group)), unit);
    }
}

/* From the end, where results usually are, and only as far as is needed. */
static void search_text(struct search *s, const struct expressions *e, struct extent extent,
                        bool by_json)
{
    const struct metric *metric = s->metric;

    while (extent.end > extent.start && s->found.result != METRIC_WORTHLESS) {
        SCOPED_ARENA(scratch);
        const bool wants_values =
            metric->match && !by_json &&
            (s->found.result == METRIC_ABSENT || metric->combine != COMBINE_LAST);
        size_t size;
        struct hit hit;

        if (!wants_values && !metric->unless)
            return;

        const bool interrupted = extent.end - extent.start > CHUNK_BYTES && s->interrupted();
        const char *text = interrupted ? NULL : read_end(&scratch, extent, CHUNK_BYTES, &size);
        if (!text) {
            s->found = (struct extraction){
                METRIC_UNREADABLE,
                .reason = interrupted ? "reading its output was interrupted"
                                      : "some output could not be kept. Make room in TMPDIR"};
            return;
        }

        /* A line that the chunk cuts is left to the next. */
        const char *cut =
            extent.end - (int64_t)size > extent.start ? memchr(text, '\n', size - 1) : NULL;
        const char *from = cut ? cut + 1 : text;
        extent.end -= text + size - from;
        if (metric->unless && next_hit(&e->unless, from, text + size, &hit)) {
            hit.line += strspn(hit.line, " \t");
            refuse(s, METRIC_WORTHLESS, "it printed", hit.line, (size_t)(hit.line_end - hit.line));
        } else if (wants_values && strstr(from, e->required)) {
            search_lines(s, e, from, text + size);
        }
    }
}

/* The plan has checked it. */
static void compile(regex_t *regex, const char *pattern)
{
    if (regcomp(regex, pattern ? pattern : "", REG_EXTENDED | REG_NEWLINE) != 0)
        memory_checked(NULL);
}

struct extraction metric_extract(struct arena *arena, const struct metric *metric,
                                 const struct extent *extents, size_t count,
                                 bool (*interrupted)(void))
{
    struct search s = {arena, metric, .interrupted = interrupted};
    struct expressions e = {.required = required_text(arena, metric->match ? metric->match : "")};

    for (size_t i = 0; metric->json && i < count; i++)
        search_json(&s, extents[i]);

    const bool by_json = s.found.result != METRIC_ABSENT;
    compile(&e.match, metric->match);
    compile(&e.unit, metric->unit_match);
    compile(&e.unless, metric->unless);
    for (size_t i = 0; i < count; i++)
        search_text(&s, &e, extents[i], by_json);
    regfree(&e.match);
    regfree(&e.unit);
    regfree(&e.unless);
    if (s.found.result == METRIC_ABSENT)
        s.found.reason =
            metric->match
                ? arena_printf(arena, "no line matches '%.*s'", MOST_QUOTED, metric->match)
                : arena_printf(arena, "no JSON has the path '%s'", metric->json);
    return s.found;
}
