/* `perfgroup compare`. */
#include <math.h>
#include <strings.h>

#include "analysis/summarize.h"
#include "cli/stored_options.h"
#include "output/destination.h"
#include "report/study/comparison.h"

struct compare_request {
    struct stored_request stored;
    struct comparison_rules rules;
};

#define AT(field) offsetof(struct compare_request, field)

static const struct option_def options[] = {
    OUTPUT_OPTIONS(COMPARISON_FORMATS),
    {"fail-above", 0, "PERCENT", OPTION_PERCENT, AT(rules.limit),
     .doc = "Exit 3 if anything has got worse by more than PERCENT, and 4 if the data cannot tell"},
    {"slowdowns-only", 0, NULL, OPTION_FLAG, AT(rules.slowdowns_only),
     .doc = "Do not judge the times and metrics themselves, even on the same hardware"},
    {"margin", 0, "PERCENT", OPTION_OTHER, AT(rules.margin),
     "Call a change below PERCENT negligible (default: 5%)", .set = option_set_margin},
    {"figure", 0, "NAME", OPTION_TEXT, AT(stored.excerpt.figure),
     .doc = "Draw this figure as svg or pdf: intervals"},
    {0},
};

static const struct syntax syntax = {
    {options},
    "OLD NEW",
    "Say whether slowdowns, times and metrics have changed from one study to another.\v"
    "OLD and NEW are results folders. Mixes are matched by their workloads' names, the sweep's "
    "values and the variant.",
    .formats = COMPARISON_FORMATS,
};

static bool compare(const struct compare_request *request, enum answer *answer, struct error *err)
{
    SCOPED_BUFFER(buffer);
    const struct stored_request *stored = &request->stored;
    struct results results[] = {results_new(stored->arena), results_new(stored->arena)};

    if (stored->paths.count != 2)
        return FAIL(err, STATUS_USAGE,
                    "it compares two studies. Give the old folder, and then the new");
    if (stored->excerpt.figure && strcasecmp(stored->excerpt.figure, "intervals") != 0)
        return FAIL(err, STATUS_USAGE, "--figure: a comparison has no '%s'. Give intervals",
                    stored->excerpt.figure);
    if (!study_load(&results[0], stored->paths.at[0], err) ||
        !study_load(&results[1], stored->paths.at[1], err))
        return false;

    const struct summary old = summary_of(stored->arena, &results[0]);
    const struct summary new = summary_of(stored->arena, &results[1]);
    const struct comparison comparison = comparison_of(stored->arena, &old, &new, request->rules);
    *answer = comparison.answer;
    comparison_echo_troubles(&comparison, stored->format, stored->output);
    return comparison_print(destination_page(&buffer, stored->output), &comparison, stored->format,
                            err) &&
           destination_write(&buffer, stored->output, err);
}

struct conclusion command_compare(const struct command *command)
{
    struct compare_request request = {.rules = {DEFAULT_MARGIN, NAN, false}};
    enum answer answer;
    struct error err;

    return stored_request_read(command, &syntax, &request.stored, &err) &&
                   compare(&request, &answer, &err)
               ? (struct conclusion){.status = answer_status(answer)}
               : conclusion_of(&err);
}
