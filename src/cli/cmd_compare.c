/* `perfgroup compare`. */
#include <math.h>
#include <strings.h>

#include "analysis/summarize.h"
#include "base/quantity.h"
#include "cli/commands.h"
#include "cli/stored_options.h"
#include "output/destination.h"
#include "report/study/comparison.h"

enum {
    KEY_FAIL_ABOVE = KEY_FIRST_OWN,
    KEY_FIGURE,
    KEY_MARGIN,
    KEY_SLOWDOWNS_ONLY
};

struct request {
    struct stored_request stored;
    struct comparison_rules rules;
    const char *figure;
};

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct request *request = state->input;
    struct error err;

    if (key == KEY_SLOWDOWNS_ONLY) {
        request->rules.slowdowns_only = true;
        return 0;
    }
    if (key == KEY_FAIL_ABOVE)
        return option_checked(parse_percent(value, &request->rules.limit, &err), state,
                              "fail-above", &err);
    if (key == KEY_MARGIN)
        return option_checked(margin_parse(value, &request->rules.margin, &err), state, "margin",
                              &err);
    if (key == KEY_FIGURE)
        return option_checked(
            strcasecmp(request->figure = value, "intervals") == 0 ||
                FAIL(&err, STATUS_USAGE, "a comparison has no '%s'. Give intervals", value),
            state, "figure", &err);
    if (key == ARGP_KEY_END && request->stored.paths.count != 2)
        argp_failure(state, STATUS_USAGE, 0,
                     "it compares two studies. Give the old folder, and then the new");
    return stored_option(key, value, state, &request->stored);
}

static bool compare(const struct request *request, enum answer *answer, struct error *err)
{
    SCOPED_BUFFER(buffer);
    const struct stored_request *stored = &request->stored;
    struct results results[] = {{.arena = stored->arena}, {.arena = stored->arena}};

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
    static const struct argp_option options[] = {
        {"fail-above", KEY_FAIL_ABOVE, "PERCENT", 0,
         "Exit 3 if anything has got worse by more than this, and 4 if the data cannot tell", 0},
        {"slowdowns-only", KEY_SLOWDOWNS_ONLY, NULL, 0,
         "Do not judge the times and metrics themselves, even on the same hardware", 0},
        {"margin", KEY_MARGIN, "PERCENT", 0, "The smallest change that matters (default: 5%)", 0},
        OUTPUT_OPTIONS("table, csv, json, html, markdown, latex, svg, pdf or benchstat"),
        {"figure", KEY_FIGURE, "NAME", 0, "For svg and pdf: intervals", 0},
        {0},
    };
    static const struct argp argp = {
        options, parse_option, "OLD NEW",
        .doc = "Say whether slowdowns, times and metrics have changed from one study to another.\v"
               "OLD and NEW are results folders. Mixes are matched by their workloads' names, the "
               "sweep's values and the variant."};
    struct request request = {
        {command->arena, .offered = COMPARISON_FORMATS}, {DEFAULT_MARGIN, NAN, false}, NULL};
    enum answer answer;
    struct error err;

    argp_parse(&argp, command->argc, command->argv, 0, NULL, &request);
    return stored_request_check(&request.stored, request.figure, &err) &&
                   compare(&request, &answer, &err)
               ? (struct conclusion){.status = answer_status(answer)}
               : conclusion_of(&err);
}
