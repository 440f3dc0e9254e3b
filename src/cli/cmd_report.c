/* `perfgroup report`. */
#include <unistd.h>

#include "analysis/assessment.h"
#include "analysis/summarize.h"
#include "base/file.h"
#include "batch/stored_jobs.h"
#include "cli/commands.h"
#include "cli/stored_options.h"
#include "output/destination.h"
#include "report/run/replay.h"
#include "report/study/report.h"
#include "study/reading.h"

enum {
    KEY_FIGURE = KEY_FIRST_OWN,
    KEY_MARGIN,
    KEY_PROTECT,
    KEY_REQUIRE
};

struct request {
    struct stored_request stored;
    bool format_given;
    const char *protect, *figure;
    double margin;
    struct requirements requirements;
};

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct request *request = state->input;
    struct error err;

    if (key == KEY_MARGIN)
        return option_checked(margin_parse(value, &request->margin, &err), state, "margin", &err);
    if (key == KEY_REQUIRE)
        return option_checked(
            requirements_add(request->stored.arena, &request->requirements, value, &err), state,
            "require", &err);
    if ((key == KEY_PROTECT && request->protect) || (key == KEY_FIGURE && request->figure))
        argp_failure(state, STATUS_USAGE, 0,
                     "--%s is given twice, and takes one value. Make a report for each",
                     key == KEY_PROTECT ? "protect" : "figure");
    if (key == KEY_PROTECT)
        request->protect = value;
    else if (key == KEY_FIGURE)
        request->figure = value;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_failure(state, STATUS_USAGE, 0,
                     "nothing to read. Give a study's folder, or JSON that a run wrote");
    else
        return stored_option(key, value, state, &request->stored);
    return 0;
}

struct stored_contents {
    struct results results;
    struct replay replay;
};

static bool take(void *context, const struct stored_record *stored, struct error *err)
{
    struct stored_contents *room = context;

    if (stored->record.study ? room->replay.records : room->results.trials.count)
        return FAIL(err, STATUS_BAD_DATA,
                    "a study's runs are mixed with others here. Report each by itself");
    if (stored->record.study)
        return results_take(&room->results, stored, err);
    replay_add(&room->replay, stored);
    return true;
}

static bool print_study(const struct request *request, struct results *results, struct page page,
                        enum answer *answer, struct error *err)
{
    const struct stored_request *stored = &request->stored;

    results->requirements = request->requirements;
    if (request->margin > 0)
        results->study.margin = request->margin;
    if (request->protect)
        results->study.protect = request->protect;

    const struct summary summary = summary_of(stored->arena, results);
    if (!assessments_check_directions(&summary, err))
        return false;
    *answer = summary.answer;
    study_echo_troubles(&summary, stored->format, stored->output);
    return study_print(page, &summary, stored->format, request->figure, err);
}

/* A suffix that only a study can honour leaves a run its table. */
static bool print_runs(const struct request *request, struct stored_contents *room,
                       struct error *err)
{
    const bool lacks_format = !(FORMAT_BIT(request->stored.format) & RUN_FORMATS);

    if (request->requirements.count)
        return FAIL(err, STATUS_USAGE,
                    "--require is for a study, and these are plain runs. Give a results folder");
    if (lacks_format && request->format_given)
        return FAIL(
            err, STATUS_USAGE,
            "that format is for a study. For a run, csv has a row for each workload and event");
    if (lacks_format)
        destination_check_suffix(request->stored.output, NULL);
    page_warnings((struct page){stderr, false}, room->results.notes);
    replay_finish(&room->replay);
    return true;
}

static bool read_stored(const struct stored_request *stored, struct stored_contents *room,
                        struct error *err)
{
    const struct stored_reader reader = {stored->arena, &room->results.notes, room, take};
    struct strings others = {0};

    for (size_t i = 0; i < stored->paths.count; i++) {
        const char *jobs = path_join(stored->arena, stored->paths.at[i], JOBS_FILE);

        if (access(jobs, F_OK) != 0)
            strings_add(stored->arena, &others, stored->paths.at[i]);
        else if (!stored_jobs_replay(jobs, &reader, err))
            return false;
    }
    return !others.count || results_read(others, &room->results, &reader, err);
}

static bool report(const struct request *request, enum answer *answer, struct error *err)
{
    SCOPED_BUFFER(buffer);
    const struct stored_request *stored = &request->stored;
    const struct page page = destination_page(&buffer, stored->output);
    struct stored_contents room = {
        {.arena = stored->arena},
        replay_start(stored->arena, page,
                     FORMAT_BIT(stored->format) & RUN_FORMATS ? stored->format : FORMAT_TABLE)};
    const bool ok =
        read_stored(stored, &room, err) &&
        (room.results.study.plan ? print_study(request, &room.results, page, answer, err)
         : room.replay.records
             ? print_runs(request, &room, err)
             : FAIL(err, STATUS_BAD_DATA,
                    "'%s' holds no runs. Give a study's folder, or JSON that a run wrote",
                    *stored->paths.at)) &&
        destination_write(&buffer, stored->output, err);

    replay_free(&room.replay);
    return ok;
}

struct conclusion command_report(const struct command *command)
{
    static const struct argp_option options[] = {
        OUTPUT_OPTIONS("table, csv, json, html; for a study also markdown, latex, svg, pdf, runs "
                       "or benchstat"),
        {"figure", KEY_FIGURE, "NAME", 0,
         "For svg and pdf: matrix, intervals, sweep, variants or rounds", 0},
        {"margin", KEY_MARGIN, "PERCENT", 0,
         "The smallest slowdown that matters (default: the study's, or 5%)", 0},
        {"protect", KEY_PROTECT, "NAME", 0,
         "Rank the variants by this workload's slowdown, or by that of NAME.METRIC", 0},
        {"require", KEY_REQUIRE, "LIMIT", 0,
         "Like 'xz<1.1' or 'wrk.p99<2ms'. Exit 3 if it is broken, and 4 if the data cannot tell",
         0},
        {0},
    };
    static const struct argp argp = {
        options, parse_option, "FOLDER|FILE...",
        .doc = "Print stored results: a study's folders, or the JSON of a run.\v"
               "html is one page with charts, which needs no network. - is standard input."};
    struct request request = {.stored = {command->arena, .offered = STUDY_FORMATS}};
    enum answer answer = ANSWER_HOLDS;
    struct error err;

    argp_parse(&argp, command->argc, command->argv, 0, NULL, &request);
    request.format_given = request.stored.format != FORMAT_DEFAULT;
    return stored_request_check(&request.stored, request.figure, &err) &&
                   report(&request, &answer, &err)
               ? (struct conclusion){.status = answer_status(answer)}
               : conclusion_of(&err);
}
