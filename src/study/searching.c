#include "study/searching.h"

#include "base/utf8.h"
#include "metrics/value.h"

static bool check_parameter(const struct design *design, const char *name, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings known = design->points->params.names;

    if (!known.count)
        return FAIL(err, STATUS_USAGE,
                    "it searches the values of a sweep, and there is none. Add --sweep %s=A,B,C",
                    name);
    return strings_have(known, name) ||
           FAIL(err, STATUS_USAGE, "the sweep has no parameter '%s'.%s Give one of: %s", name,
                strings_suggest(&scratch, known, name), strings_join(&scratch, known, ", "));
}

static bool check_limits(const struct design *design, struct error *err)
{
    if (!design->limited.count)
        return FAIL(err, STATUS_USAGE,
                    "it needs a limit to keep. Add one, like --require 'xz<1.1' or 'wrk.p99<2ms'");
    for (size_t i = 0; i < design->limited.count; i++)
        if (design->limited.at[i].variant)
            return FAIL(
                err, STATUS_USAGE,
                "it searches each variant by itself, and '%s' sets one against the default. "
                "Leave out '%s:'",
                design->limit_texts.at[i], design->limited.at[i].variant);
    return true;
}

static bool check_mixes(const struct design *design, struct error *err)
{
    if (design->mix_count != design->point_count)
        return FAIL(
            err, STATUS_USAGE,
            "it needs one mix at each value, and this study has %zu. Make a study for each, "
            "as with --mixes a+b",
            design->mix_count / design->point_count);
    for (size_t i = 0; i < design->limited.count; i++)
        if (!plan_find(&design->mixes->plan, design->limited.at[i].workload, err))
            return FAIL(err, STATUS_USAGE,
                        "the mix lacks '%s', which has a limit. Add it to --mixes",
                        design->limited.at[i].workload);
    return true;
}

/* Values that are no numbers are in whatever order the user knows to be right. */
static void warn_of_order(struct arena *arena, struct design *design)
{
    const struct strings values = design->search.values;
    struct printed_value before, after;

    for (size_t i = 1; i < values.count; i++) {
        if (value_parse(values.at[i - 1], NULL, &before) &&
            value_parse(values.at[i], NULL, &after) && values_have_same_unit(&before, &after) &&
            after.number < before.number) {
            warnings_add(arena, &design->notes, WARN_OUT_OF_ORDER,
                         "the search takes the values of '%s' in the order given, and so %s for "
                         "larger than %s. List them from the smallest up",
                         design->search.parameter, values.at[i], values.at[i - 1]);
            return;
        }
    }
}

bool design_settle_search(struct arena *arena, struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *name = options_search(&design->options);
    struct map seen = {0};

    if (!name)
        return true;
    if (!check_parameter(design, name, err) || !check_limits(design, err) ||
        !check_mixes(design, err))
        return FAIL_WITHIN(err, design->options.smallest ? "--smallest" : "--largest");
    design->search = (struct search_outline){name, design->options.smallest != NULL,
                                             .limits = design->limit_texts,
                                             .most_rounds = design->options.most_rounds};
    FOR_EACH_POINT (point, design) {
        const char *value = params_find(params_masked(&scratch, point->params), name);

        if (!utf8_valid(value))
            return FAIL(err, STATUS_USAGE,
                        "a value of '%s' is not UTF-8, and cannot be searched. "
                        "Give it another name",
                        name);
        if (map_add(&scratch, &seen, text_key(value)))
            strings_add(arena, &design->search.values, arena_strdup(arena, value));
    }
    warn_of_order(arena, design);
    return true;
}
