#include "metrics/quantity.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "metrics/outline.h"
#include "metrics/output.h"
#include "metrics/unit.h"

/* What an expression says about where a number ends. */
struct guide {
    struct hit hit;
    const char *outline;
};

bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool starts_numeral(const char *at)
{
    return digits_length(at) || (*at == '.' && digits_length(at + 1));
}

/* Whether the expression itself matches this mark beside its group, as a separator of columns. */
static bool is_spelled_out(const struct guide *guide, const char *mark)
{
    if (!guide)
        return false;

    const struct hit hit = guide->hit;
    const bool is_loose = outline_has_wildcard(guide->outline);
    const bool is_before = mark == hit.group.start - 1;
    if ((!is_before && mark != hit.group.end) || mark < hit.match.start || mark >= hit.match.end)
        return false;
    /* A blank stands beside most numbers. It parts columns if the next one is matched too. */
    if (*mark == ' ')
        return mark > hit.match.start && mark + 1 < hit.match.end && !is_loose;
    /* The expression was meant for the commas of a sentence, or for the colon of a label. */
    const bool is_sentence =
        strstr(hit.line, ", ") || (hit.group.start > hit.line && hit.group.start[-1] == ' ');
    if ((*mark == ',' && digits_length(mark + 1) == 3 && is_sentence) ||
        (*mark == ':' && digits_length(mark + 1) == 2 && (is_loose || mark == hit.match.start)))
        return false;
    return is_before ? outline_has_before_group(guide->outline, *mark)
                     : outline_has_after_group(guide->outline, *mark);
}

/* As in 1,234 and 1 234, 1:23.4 and 0x10. */
static bool may_join(const char *numeral, const char *mark)
{
    if (*mark != ' ')
        return *mark && strchr(",:x_'", *mark) && digits_length(mark + 1);

    const char *group = mark;
    while (group > numeral && isdigit((unsigned char)group[-1]) && mark - group < 4)
        group--;
    return digits_length(mark + 1) == 3 && mark - group <= 3 &&
           (group == numeral || group[-1] == ' ');
}

static void add_doubt(struct quantity *quantity, const char *mark)
{
    quantity->first_doubt = quantity->first_doubt ? quantity->first_doubt : mark;
    quantity->last_doubt = mark;
}

/* `in_name` is for the digits of a word like p99, which join no others. */
static const char *scan_numeral(const char *at, bool in_name, const struct guide *guide,
                                struct quantity *quantity)
{
    const char *numeral = at;

    for (;;) {
        at += digits_length(at);
        if (*at == '.' && (digits_length(at + 1) || exponent_length(at + 1))) {
            at++;
            continue;
        }
        if (in_name || is_spelled_out(guide, at))
            return at;
        if (exponent_length(at) || thousands_mark_length(at)) {
            at += exponent_length(at) + thousands_mark_length(at);
        } else if (may_join(numeral, at)) {
            add_doubt(quantity, at++);
        } else {
            return at;
        }
    }
}

const char *numeral_end(const char *numeral)
{
    struct quantity unused = {0};

    return scan_numeral(numeral, false, NULL, &unused);
}

static bool is_label(const char *word_end)
{
    const char *next = word_end + blanks_length(word_end);

    return *word_end == '_' || *next == '=' ||
           (*next == ':' && starts_numeral(next + 1 + blanks_length(next + 1)));
}

/* Any other word after a number only says what it counts, or is the label of the next. */
static void scan_unit(const char *after_numeral, struct quantity *quantity)
{
    SCOPED_ARENA(scratch);
    const char *gap = after_numeral + (*after_numeral == '.');
    const char *bracket = gap + blanks_length(gap);
    const char *closer = *bracket == '(' ? ")" : *bracket == '[' ? "]" : "";
    const char *start = bracket + strlen(closer);
    const char *letters = start + (*start == SUBSTITUTE);
    const struct span word = {start, letters + unit_word_length(letters)};
    const char *text = span_text(&scratch, word);
    const bool adjoins = start == after_numeral;
    struct unit unit;
    const bool is_unit = unit_parse(text, &unit) || unit_may_have_scale(text) ||
                         *text == SUBSTITUTE || (adjoins && same(text, "m"));
    const bool names_next = (!adjoins && is_label(word.end)) || (*closer && same(text, "min"));

    quantity->unit = (struct span){after_numeral, after_numeral};
    quantity->end = after_numeral;
    if (is_unit && after_prefix(word.end, closer) && !names_next) {
        quantity->unit = word;
        quantity->end = word.end + strlen(closer);
    }
}

/* Takes in the next part of 1m30s or of "2 min 5 s". `numeral` is that of the present part. */
static bool scan_next_part(const char **numeral, const struct guide *guide,
                           struct quantity *quantity)
{
    const char *next = quantity->end + duration_gap_length(quantity->end);
    const bool is_whole = (*numeral)[digits_length(*numeral)] != '.';
    struct quantity longer = *quantity;

    if (quantity->unit.start == quantity->unit.end || !digits_length(next))
        return false;
    scan_unit(scan_numeral(next, false, guide, &longer), &longer);
    if (next > quantity->end) {
        SCOPED_ARENA(scratch);
        const double larger = unit_of_duration(span_text(&scratch, quantity->unit));
        const double smaller = unit_of_duration(span_text(&scratch, longer.unit));

        if (!is_whole || smaller == 0 || smaller >= larger || larger < SECOND ||
            smaller < fmin(larger / 1000, SECOND))
            return false;
        /* "3s 200ms" may be two columns. */
        if (larger == SECOND)
            add_doubt(&longer, quantity->end);
    }
    *quantity = longer;
    *numeral = next;
    return true;
}

/* Where more words follow it, "min" may be minutes or the least value. */
static bool has_unclear_min(struct quantity quantity, const struct guide *guide)
{
    const char *next = quantity.end + blanks_length(quantity.end);

    return after_prefix(quantity.unit.start, "min") == quantity.end &&
           !isdigit((unsigned char)quantity.unit.start[-1]) && *next && !strchr(",;.)]|", *next) &&
           !(guide && guide->hit.match.end >= quantity.end);
}

static struct quantity scan_quantity(const char *line, const char *at, const struct guide *guide)
{
    const bool in_name = at > line && isalpha((unsigned char)at[-1]);
    struct quantity quantity = {.start = at};

    for (const char *sign = MAX(at - 3, line); sign < at; sign++)
        if (sign + sign_length(sign) == at && !(sign > line && is_word_byte(sign[-1])) &&
            !(sign > line && sign[-1] == '-') && !is_spelled_out(guide, sign))
            quantity.start = sign;
    scan_unit(scan_numeral(at, in_name, guide, &quantity), &quantity);
    while (scan_next_part(&at, guide, &quantity))
        continue;
    if (has_unclear_min(quantity, guide))
        add_doubt(&quantity, quantity.unit.start);
    return quantity;
}

static struct quantity next_quantity(const char *line, const char *at, const struct guide *guide)
{
    while (*at && !(starts_numeral(at) && (*at != '.' || at == line || at[-1] != '.')))
        at++;
    return *at ? scan_quantity(line, at, guide) : (struct quantity){0};
}

struct quantity quantity_from(const char *line, const char *at)
{
    return next_quantity(line, at, NULL);
}

/*
 * An expression that spells out a unit, or as much of it as fixes its scale, counts in that unit.
 * But a known unit that is `wanted` has the say.
 */
static bool counts_in_own_unit(struct hit hit, const char *outline, struct span printed,
                               const char *wanted)
{
    SCOPED_ARENA(scratch);
    struct unit whole, part, other;

    if (printed.start < hit.group.end || printed.start >= MIN(printed.end, hit.match.end))
        return false;

    const char *matched =
        span_text(&scratch, (struct span){printed.start, MIN(printed.end, hit.match.end)});
    const bool is_known = unit_parse(span_text(&scratch, printed), &whole);
    const bool fixes_scale =
        printed.end <= hit.match.end ||
        (is_known && unit_parse(matched, &part) && part.factor == whole.factor);
    return fixes_scale && outline_names_unit(outline, matched) &&
           !(unit_parse(wanted, &other) && (is_known || other.dimension == DIMENSION_TIME));
}

/* Without the blanks around it, or the stop that ends its sentence. */
static struct span trimmed(struct span span)
{
    while (span.start < span.end && isblank((unsigned char)*span.start))
        span.start++;
    while (span.start < span.end && isblank((unsigned char)span.end[-1]))
        span.end--;
    if (span.end - span.start > 1 && strchr(".,", span.end[-1]) && !digits_length(span.end))
        span.end--;
    return span;
}

struct quantity quantity_of_hit(struct hit hit, const char *outline)
{
    hit.group = trimmed(hit.group);

    const struct guide guide = {hit, outline};
    struct quantity whole = next_quantity(hit.line, hit.line, &guide);
    while (whole.start && whole.end <= hit.group.start)
        whole = next_quantity(hit.line, whole.end, &guide);
    return whole.start && whole.start < hit.group.end ? whole : (struct quantity){0};
}

const char *quantity_read(struct hit hit, const char *outline, const char *unit,
                          struct printed_value *value)
{
    static const char unclear[] = "there is no clear number of its unit in";
    SCOPED_ARENA(scratch);
    const struct span group = hit.group = trimmed(hit.group);
    const struct quantity whole = quantity_of_hit(hit, outline);

    if (!whole.start)
        return unclear;
    if (whole.first_doubt && (whole.first_doubt < group.start || whole.last_doubt >= group.end))
        return "the expression may take only part of a number. Have it match what adjoins that, in";

    const char *text = span_text(
        &scratch, (struct span){MIN(whole.start, group.start), MAX(whole.end, group.end)});
    if (!counts_in_own_unit(hit, outline, whole.unit, unit))
        return value_parse(text, unit, value) ? NULL : unclear;

    const char *name = span_text(&scratch, whole.unit);
    struct unit own;
    if (!value_parse(text, name, value))
        return unclear;
    if (unit_parse(name, &own) && value->is_time)
        *value = (struct printed_value){value->number / own.factor,
                                        .resolution = value->resolution / own.factor};
    return NULL;
}
