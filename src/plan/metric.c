#include "plan/metric.h"

#include <regex.h>

#include "base/utf8.h"
#include "plan/params.h"

static bool choose(const char *value, const char *words, size_t *choice, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings list = strings_split(&scratch, words, ' ');

    *choice = strings_find_any_case(list, value);
    return *choice < list.count || FAIL(err, STATUS_USAGE, "'%s' is unknown. Give one of: %s",
                                        value, strings_join(&scratch, list, ", "));
}

static bool set_field(struct arena *arena, struct metric *metric, const char *field,
                      const char *value, struct error *err)
{
    const struct {
        const char *name, **place;
    } texts[] = {{"match", &metric->match},   {"json", &metric->json},
                 {"file", &metric->file},     {"unit", &metric->unit},
                 {"unless", &metric->unless}, {"unit_match", &metric->unit_match}};
    struct strings known = strings_split(arena, "better combine exact optional", ' ');
    size_t choice = 0;
    bool ok = true;

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        strings_add(arena, &known, texts[i].name);
        if (same(field, texts[i].name))
            *texts[i].place = value;
    }
    if (!strings_have(known, field))
        return FAIL(err, STATUS_USAGE, "unknown key '%s'.%s Give one of: %s", field,
                    strings_suggest(arena, known, field), strings_join(arena, known, ", "));
    if (same(field, "better") && (ok = choose(value, "lower higher", &choice, err)))
        metric->higher_is_better = choice;
    if (same(field, "combine") && (ok = choose(value, "last sum max geomean", &choice, err)))
        metric->combine = (enum combination)choice;
    if (same(field, "exact") && (ok = choose(value, "false true", &choice, err)))
        metric->is_exact = choice;
    if (same(field, "match") || same(field, "json"))
        metric->from_preset = false;
    if (same(field, "optional") && (ok = choose(value, "false true", &choice, err)))
        metric->optional = choice;
    if (!*value && !same(field, "unit"))
        return FAIL(err, STATUS_USAGE, "'%s' is empty. Fill it in, or leave it out", field);
    return ok || FAIL_WITHIN(err, "%s", field);
}

bool metrics_set(struct arena *arena, struct metrics *metrics, const char *text, struct error *err)
{
    const size_t length = strspn(text, PARAMETER_LETTERS);
    const char *name = arena_strndup(arena, text, length);
    const char *equals = strchr(text, '=');
    size_t i = 0;

    if (!length || !equals || text[length] != '.')
        return FAIL(err, STATUS_USAGE,
                    "'%s' is no metric. Write metrics = { NAME = { match = \"REGEX\"; }; }, with "
                    "letters, digits, _ and - in NAME",
                    text);
    if (strings_have(strings_split(arena, "wall cpu cpu_wait blocked user system max_rss", ' '),
                     name))
        return FAIL(err, STATUS_USAGE,
                    "perfgroup has a measure named '%s' itself. Give the metric another name",
                    name);
    while (i < metrics->count && !same(metrics->at[i].name, name))
        i++;
    if (i == metrics->count)
        APPEND(arena, metrics->at, metrics->count, {.name = name});
    return set_field(arena, &metrics->at[i],
                     arena_strndup(arena, text + length + 1, (size_t)(equals - text) - length - 1),
                     equals + 1, err) ||
           FAIL_WITHIN(err, "metric '%s'", name);
}

static bool check_pattern(const char *pattern, bool needs_group, struct error *err)
{
    SCOPED_UTF8_LOCALE;
    regex_t regex;
    char cause[128];

    if (!pattern)
        return true;

    const int problem = regcomp(&regex, pattern, REG_EXTENDED);
    if (problem) {
        regerror(problem, &regex, cause, sizeof cause);
        return FAIL(err, STATUS_USAGE, "'%s': %s. Write a POSIX extended regular expression",
                    pattern, cause);
    }

    const size_t groups = regex.re_nsub;
    regfree(&regex);
    for (const char *c = pattern; *c; c += 1 + (c[0] == '\\' && c[1])) {
        if (after_prefix(c, "\\d"))
            return FAIL(err, STATUS_USAGE, "'%s': POSIX expressions have no \\d. Write [0-9]",
                        pattern);
        if (c[0] == '\\' && c[1] >= '1' && c[1] <= '9')
            return FAIL(err, STATUS_USAGE,
                        "'%s': extended expressions have no back-references. Repeat the group",
                        pattern);
    }
    return groups || !needs_group ||
           FAIL(err, STATUS_USAGE,
                "'%s' has no group. Put brackets around the value, as in '([0-9.]+) fps'", pattern);
}

static bool check(const struct metric *metric, struct error *err)
{
    return (metric->match || metric->json || metric->from_preset ||
            FAIL(err, STATUS_USAGE, "nothing says where to find it. Give it 'match' or 'json'")) &&
           check_pattern(metric->match, true, err) &&
           check_pattern(metric->unit_match, true, err) &&
           check_pattern(metric->unless, false, err);
}

bool metrics_check(struct metrics metrics, struct error *err)
{
    if (metrics.count && metrics.at[0].optional)
        return FAIL(err, STATUS_USAGE,
                    "the first metric, '%s', gives the slowdown, and cannot be optional. Put "
                    "another first",
                    metrics.at[0].name);
    for (size_t i = 0; i < metrics.count; i++)
        if (!check(&metrics.at[i], err))
            return FAIL_WITHIN(err, "metric '%s'", metrics.at[i].name);
    return true;
}
