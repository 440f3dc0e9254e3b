#include "metrics/other_forms.h"

#include <ctype.h>
#include <strings.h>
#include <sys/param.h>

#include "metrics/unit.h"

/* With its sign; 0 if `at` has none. It may be the start of a longer word. */
static size_t non_number_length(const char *at)
{
    static const char *const words[] = {"nan(ind)", "nan", "infinity", "inf", "n/a", "\u221e"};
    const size_t sign = sign_length(at);

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncasecmp(at + sign, words[i], strlen(words[i])) == 0)
            return sign + strlen(words[i]);
    return 0;
}

static struct unit unit_of(struct span name)
{
    SCOPED_ARENA(scratch);
    struct unit unit;

    return unit_parse(span_text(&scratch, name), &unit) ? unit : (struct unit){0};
}

/* Of what stands for a number at `at`, if [0-9.]+ would not match it. `plain` is a step past it. */
static size_t unusual_length(const char *at, size_t *plain)
{
    const char *numeral = at + sign_length(at);
    const size_t word = non_number_length(at);

    *plain = 1;
    if (word) {
        const struct span after = {at + word, at + word + unit_word_length(at + word)};

        return !isalnum((unsigned char)at[word]) || unit_of(after).factor > 0 ? word : 0;
    }
    if (!starts_numeral(numeral))
        return 0;
    *plain = (size_t)(numeral_end(numeral) - at);

    /* A time of day, or two columns, are no value that the expression was meant for. */
    const bool is_other = memchr(at, ':', *plain) || memchr(at, 'x', *plain);
    return !is_other && strspn(at, "0123456789.") < *plain ? *plain : 0;
}

/* Writes digits over signs, exponents, separators and nan. False if the line has none. */
static bool make_plain(char *line, bool with_point)
{
    bool any = false;

    for (char *at = line; *at;) {
        size_t step = 1;
        const size_t length = at > line && is_word_byte(at[-1]) ? 0 : unusual_length(at, &step);

        memset(at, '1', length);
        if (with_point && length > 2)
            at[length - 2] = '.';
        any |= length > 0;
        at += MAX(length, step);
    }
    return any;
}

const char *matching_form(struct arena *arena, const struct expression *expression,
                          const char *line)
{
    if (expression_matches(expression, line))
        return line;
    if (!strstr(line, expression->required))
        return NULL;
    for (int with_point = 0; with_point < 2; with_point++) {
        char *plain = arena_strdup(arena, line);

        if (!make_plain(plain, with_point))
            break;
        if (expression_matches(expression, plain))
            return plain;
    }
    return NULL;
}

/* What follows `label` in `line`, where quantities and blanks may differ; or NULL. */
static const char *after_label(const char *line, struct span label)
{
    for (const char *at = label.start; at < label.end;) {
        at += blanks_length(at);
        line += blanks_length(line);
        if (at >= label.end)
            break;
        if (digits_length(at) && digits_length(line)) {
            at = quantity_from(at, at).end;
            line = quantity_from(line, line).end;
        } else if (*at++ != *line++) {
            return NULL;
        }
    }
    return line;
}

/* Times are of one kind, and so are sizes. Other units are so only with a prefix added. */
static bool are_of_one_kind(struct span earlier_name, struct span later_name)
{
    const struct unit earlier = unit_of(earlier_name), later = unit_of(later_name);

    if (later.dimension == DIMENSION_NONE)
        return earlier.dimension == DIMENSION_NONE || later.factor > 1;
    return earlier.dimension == later.dimension && earlier.per_second == later.per_second &&
           (later.dimension != DIMENSION_EVENTS || earlier.factor != later.factor);
}

/* Only after a label do these stand for a value. */
static size_t placeholder_length(const char *at)
{
    static const char *const words[] = {"null", "none", "-", "<", ">"};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncasecmp(at, words[i], strlen(words[i])) == 0)
            return strcspn(at, " \t,;");
    return 0;
}

/* What follows the value at `at`, if that could stand in the place of `earlier`; or NULL. */
static const char *after_value(const char *at, struct quantity earlier, bool has_label)
{
    const size_t word = non_number_length(at);

    /* "nanfps" has one, and "info" has not. */
    if (word)
        return !isalpha((unsigned char)at[word]) || at[word] == *numeral_end(earlier.start)
                   ? at + word
                   : NULL;
    if (!starts_numeral(at + sign_length(at)))
        return has_label && placeholder_length(at) ? at + placeholder_length(at) : NULL;

    const struct quantity later = quantity_from(at, at);
    return are_of_one_kind(earlier.unit, later.unit) ? later.end : NULL;
}

struct statement statement_of(const struct expression *expression, struct hit hit)
{
    const struct quantity value = quantity_of_hit(hit, expression->outline);
    struct span label = {hit.line, value.start};

    while (label.end > label.start && isblank((unsigned char)label.end[-1]))
        label.end--;
    label.start = MIN(label.start + blanks_length(label.start), label.end);
    return (struct statement){label, value, MAX(value.end, hit.match.end)};
}

bool is_restated(const struct expression *expression, struct statement earlier, const char *later)
{
    SCOPED_ARENA(scratch);
    const bool has_label = earlier.label.end > earlier.label.start;
    const char *gap = after_label(later, earlier.label);
    const char *at = gap ? gap + blanks_length(gap) : NULL;
    const char *rest = at ? after_value(at, earlier.value, has_label) : NULL;

    if (!rest)
        return false;

    /* What is no number may lack the unit too. */
    const struct span value = {earlier.label.end,
                               starts_numeral(at) ? earlier.value.end : earlier.end};
    return expression_matches(expression, arena_printf(&scratch, "%.*s%s%s", (int)(gap - later),
                                                       later, span_text(&scratch, value), rest));
}
