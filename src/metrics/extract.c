#include "metrics/extract.h"

#include "base/clock.h"
#include "metrics/documents.h"
#include "metrics/other_forms.h"
#include "metrics/unit.h"

#define CHUNK_BYTES ((size_t)256 * 1024)

/* A search that is over this soon is finished, even if perfgroup has been told to end. */
#define PATIENCE_NS (200 * MILLISECOND)

struct search {
    struct arena *arena;
    const struct metric *metric;
    struct sources sources;
    int64_t began_ns;
    struct expression expression, unit;
    struct extraction found;
    bool is_over;
};

static struct extraction refusal(struct search *s, const char *complaint, const char *text)
{
    return (struct extraction){
        METRIC_UNREADABLE,
        .reason = arena_printf(s->arena, "%s %s", complaint, output_quote(s->arena, text))};
}

static struct extraction value_in_json(struct search *s, const json_t *json)
{
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    struct extraction one = {.result = METRIC_FOUND};

    return value_parse(text, s->metric->unit, &one.value)
               ? one
               : refusal(s, "there is no clear number of its unit in",
                         *text ? text : s->metric->json);
}

/* The last document that has the path counts, unless a broken one follows it. */
static void search_json(struct search *s, struct extent extent)
{
    SCOPED_ARENA(scratch);
    const char *text = output_take_end(&scratch, &extent, OUTPUT_TAIL_BYTES).text;
    struct documents documents = documents_in(&scratch, text ? text : "");
    struct documents broken = {0};

    if (!text)
        s->found = (struct extraction){METRIC_UNREADABLE, .reason = OUTPUT_LOST};
    while (documents_next(&documents)) {
        SCOPED_ARENA(paths);
        const struct json_values values = json_follow(&paths, documents.json, s->metric->json);

        if (!documents.json)
            broken = documents;
        if (!values.count)
            continue;
        broken.source = NULL;
        s->found = (struct extraction){.result = METRIC_ABSENT};
        for (size_t i = s->metric->combine == COMBINE_LAST ? values.count - 1 : 0;
             i < values.count && s->found.result <= METRIC_FOUND; i++)
            extraction_combine(&s->found, value_in_json(s, values.at[i]), s->metric->combine);
    }
    if (broken.source)
        s->found = (struct extraction){METRIC_UNREADABLE,
                                       .reason = documents_complaint(s->arena, &broken)};
}

/* Some lines of the output, which are looked at from the last to the first. */
struct lines {
    struct strings all;
    size_t at;
    bool is_whole;    /* false for a piece of a line that is longer than a chunk */
    size_t unit_line; /* with `unit_match`: where `unit` was found */
    const char *unit;
};

typedef void line_visitor(struct search *s, struct arena *scratch, struct lines *lines);

static void give_up(struct search *s, const char *reason)
{
    s->found = (struct extraction){METRIC_UNREADABLE, .reason = reason};
    s->is_over = true;
}

static void mind_signals(struct search *s)
{
    if (clock_now() - s->began_ns > PATIENCE_NS && s->sources.interrupted())
        give_up(s, "reading its output was interrupted");
}

/* From the end, where results usually are, and only as far as is needed. */
static void visit_lines(struct search *s, struct extent extent, line_visitor *visit)
{
    for (bool goes_on = false; extent.end > extent.start && !s->is_over; mind_signals(s)) {
        SCOPED_ARENA(scratch);
        const struct passage passage = output_take_end(&scratch, &extent, CHUNK_BYTES);
        struct lines lines = {0};

        if (!passage.text)
            give_up(s, OUTPUT_LOST);
        else if (strstr(passage.text, s->expression.required))
            lines.all = strings_split(&scratch, passage.text, '\n');
        for (lines.at = lines.all.count; lines.at-- && !s->is_over; mind_signals(s)) {
            const bool is_last = lines.at + 1 == lines.all.count;

            lines.is_whole = !passage.is_rest && !(goes_on && is_last);
            if (*lines.all.at[lines.at])
                visit(s, &scratch, &lines);
        }
        goes_on = passage.is_rest;
    }
}

/* That of the nearest line which gives one, from the present line upwards; or NULL. */
static const char *unit_before(struct search *s, struct arena *scratch, struct lines *lines)
{
    if (lines->unit && lines->unit_line <= lines->at)
        return lines->unit;
    for (size_t i = lines->at + 1; i--;) {
        const char *line = lines->all.at[i];

        if (strlen(line) <= MOST_LINE_BYTES && expression_matches(&s->unit, line)) {
            const struct span name = expression_locate(&s->unit, line).group;

            lines->unit_line = i;
            return lines->unit = span_text(scratch, name);
        }
    }
    return NULL;
}

static struct span moved(struct span span, const char *from, const char *to)
{
    return (struct span){to + (span.start - from), to + (span.end - from)};
}

/* Among the lines after the present one; or NULL. */
static const char *find_restatement(struct search *s, const struct lines *lines, struct hit hit)
{
    const struct statement statement = statement_of(&s->expression, hit);

    for (size_t i = lines->at + 1; i < lines->all.count && !s->is_over; i++, mind_signals(s))
        if (is_restated(&s->expression, statement, lines->all.at[i]))
            return lines->all.at[i];
    return NULL;
}

static struct extraction value_in_line(struct search *s, struct arena *scratch, struct lines *lines,
                                       const char *form)
{
    const char *line = lines->all.at[lines->at];
    struct extraction one = {.result = METRIC_FOUND};
    struct unit own;

    if (!lines->is_whole || strlen(line) > MOST_LINE_BYTES)
        return refusal(s,
                       "a line of over 16 KiB is too long for an expression. If it is JSON, give "
                       "a path with 'json':",
                       line);

    const char *unit = s->metric->unit_match ? unit_before(s, scratch, lines) : s->metric->unit;
    if (s->metric->unit_match && !unit)
        return refusal(s, "no unit comes before", line);

    const struct hit found = expression_locate(&s->expression, form);
    const struct hit hit = {line, moved(found.match, form, line), moved(found.group, form, line)};
    const char *complaint = quantity_read(hit, s->expression.outline, unit, &one.value);
    if (complaint)
        return refusal(s, complaint, line);
    if (s->metric->unit_match && !one.value.is_time && unit_parse(unit, &own) &&
        !value_convert(&one.value, unit, s->metric->unit))
        return refusal(s, "its unit does not fit the one before", line);

    const char *later = s->metric->combine == COMBINE_LAST ? find_restatement(s, lines, hit) : NULL;
    if (later)
        return refusal(s, "the expression does not match its last value, in", later);
    return s->is_over ? s->found : one;
}

static void take_value(struct search *s, struct arena *scratch, struct lines *lines)
{
    const char *form = matching_form(scratch, &s->expression, lines->all.at[lines->at]);

    if (!form)
        return;
    extraction_combine(&s->found, value_in_line(s, scratch, lines, form), s->metric->combine);
    s->is_over = s->metric->combine == COMBINE_LAST || s->found.result != METRIC_FOUND;
}

static void take_objection(struct search *s, IGNORED struct arena *scratch, struct lines *lines)
{
    const char *line = lines->all.at[lines->at];

    if (!expression_matches(&s->expression, line))
        return;
    s->found = refusal(s, "it printed", line);
    s->found.result = METRIC_WORTHLESS;
    s->is_over = true;
}

static void search_lines(struct search *s, const char *pattern, line_visitor *visit)
{
    SCOPED_ARENA(scratch);

    expression_compile(&scratch, pattern, &s->expression);
    expression_compile(&scratch, s->metric->unit_match ? s->metric->unit_match : "", &s->unit);
    for (size_t i = 0; i < s->sources.count; i++)
        visit_lines(s, s->sources.at[i], visit);
    expression_free(&s->expression);
    expression_free(&s->unit);
}

struct extraction metric_extract(struct arena *arena, const struct metric *metric,
                                 struct sources sources)
{
    struct search s = {arena, metric, sources, .began_ns = clock_now()};

    if (metric->json && s.found.result == METRIC_ABSENT)
        for (size_t i = 0; i < sources.count; i++)
            search_json(&s, sources.at[i]);
    if (metric->match && s.found.result == METRIC_ABSENT)
        search_lines(&s, metric->match, take_value);
    if (s.found.result == METRIC_ABSENT)
        s.found.reason =
            metric->match
                ? arena_concat(arena, "no line matches ", output_quote(arena, metric->match))
                : arena_printf(arena, "no JSON has the path '%s'", metric->json);
    return s.found;
}

struct extraction metric_check_worth(struct arena *arena, const struct metric *metric,
                                     struct sources sources, struct extraction found)
{
    struct search s = {arena, metric, sources, .began_ns = clock_now(), .found = found};

    if (metric->unless)
        search_lines(&s, metric->unless, take_objection);
    return s.found;
}
