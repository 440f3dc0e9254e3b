/* `perfgroup report`. */
#include <unistd.h>

#include "analysis/assessment.h"
#include "analysis/summarize.h"
#include "base/file.h"
#include "batch/stored_jobs.h"
#include "cli/stored_options.h"
#include "output/destination.h"
#include "report/run/replay.h"
#include "report/study/report.h"
#include "study/reading.h"

struct report_request {
    struct stored_request stored;
    const char *protect;
    double margin;
    struct requirements requirements;
};

#define AT(field) offsetof(struct report_request, field)

static const struct option_def options[] = {
    OUTPUT_OPTIONS(STUDY_FORMATS),
    {"figure", 0, "NAME", OPTION_TEXT, AT(stored.excerpt.figure), FIGURE_HELP,
     .once = "Make a report for each"},
    {"table", 0, "NAME", OPTION_TEXT, AT(stored.excerpt.table), TABLE_HELP,
     .once = "Make a report for each"},
    {"label", 0, "LABEL", OPTION_TEXT, AT(stored.excerpt.label), .doc = LABEL_HELP},
    {"margin", 0, "PERCENT", OPTION_OTHER, AT(margin),
     "Call a slowdown below PERCENT negligible (default: as the study did, or 5%)",
     .set = option_set_margin},
    {"protect", 0, "NAME", OPTION_TEXT, AT(protect),
     "Rank the variants by the slowdown of a workload or of NAME.MEASURE, and draw that one",
     .once = "Make a report for each"},
    {"require", 0, "LIMIT", OPTION_LIST, AT(requirements),
     "Check a limit like 'xz<1.1', 'wrk.p99<2ms', or for a variant 'new:xz<1.03'. Exit 3 if it "
     "is broken, and 4 if the data cannot tell",
     .set = option_add_requirement},
    {0},
};

static const struct syntax syntax = {
    {options},
    "FOLDER|FILE...",
    "Print stored results: a study's folders, or the JSON of a run.\v"
    "It runs nothing. html is one page with charts, which needs no network. The formats runs, "
    "latex, svg, pdf and benchstat are for studies. systemd, docker and kubernetes print the "
    "settings that a search or a ranking has chosen. - is standard input.",
    .formats = STUDY_FORMATS,
};

struct stored_contents {
    struct results results;
    struct replay replay;
};

static bool refuse_mixture(struct error *err)
{
    return FAIL(err, STATUS_BAD_DATA,
                "a study's runs are mixed with others here. Report each by itself");
}

static bool take_plain_run(void *context, const struct stored_record *stored, struct error *err)
{
    struct stored_contents *room = context;

    if (room->results.stored.count)
        return refuse_mixture(err);
    replay_add(&room->replay, stored);
    return true;
}

static bool print_study(const struct report_request *request, struct results *results,
                        struct page page, enum answer *answer, struct error *err)
{
    const struct stored_request *stored = &request->stored;

    /* A gate or a search is about its own limits. Only those that are given set the status. */
    results->requirements = request->requirements.count
                                ? request->requirements
                                : results_own_limits(stored->arena, results);
    if (request->margin > 0)
        results->study.margin = request->margin;
    if (request->protect)
        results->study.protect = request->protect;

    const struct summary summary = summary_of(stored->arena, results);
    if (!assessments_check_directions(&summary, err))
        return false;
    *answer = request->requirements.count ? summary.answer : ANSWER_HOLDS;
    study_echo_troubles(&summary, stored->format, stored->excerpt, stored->output);
    return study_print(page, &summary, stored->format, stored->excerpt, err);
}

/* A suffix that only a study can honour leaves a run its table. */
static bool print_runs(const struct report_request *request, struct stored_contents *room,
                       struct error *err)
{
    const bool lacks_format = !(FORMAT_BIT(request->stored.format) & RUN_FORMATS);

    if (request->requirements.count || request->stored.excerpt.table)
        return FAIL(err, STATUS_USAGE,
                    "--%s is for a study, and these are plain runs. Give a results folder",
                    request->requirements.count ? "require" : "table");
    if (lacks_format && request->stored.format_given)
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
    const struct stored_reader reader = {stored->arena, &room->results.notes, room, take_plain_run};
    struct strings others = {0};

    for (size_t i = 0; i < stored->paths.count; i++) {
        const char *jobs = path_join(stored->arena, stored->paths.at[i], JOBS_FILE);

        if (access(jobs, F_OK) != 0)
            strings_add(stored->arena, &others, stored->paths.at[i]);
        else if (!stored_jobs_replay(jobs, &reader, err))
            return false;
    }
    return results_read(others, &(struct study_reader){&room->results, .others = &reader}, err);
}

static bool print_contents(const struct report_request *request, struct stored_contents *room,
                           struct page page, enum answer *answer, struct error *err)
{
    const char *path = *request->stored.paths.at;

    if (room->results.stored.count && room->replay.records)
        return refuse_mixture(err) || FAIL_WITHIN(err, "%s", path);
    if (room->results.stored.count)
        return print_study(request, &room->results, page, answer, err);
    if (room->replay.records)
        return print_runs(request, room, err);
    return FAIL(err, STATUS_BAD_DATA,
                "'%s' holds no runs. Give a study's folder, or JSON that a run wrote", path);
}

static bool report(const struct report_request *request, enum answer *answer, struct error *err)
{
    const struct stored_request *stored = &request->stored;

    if (!stored->paths.count)
        return FAIL(err, STATUS_USAGE,
                    "nothing to read. Give a study's folder, or JSON that a run wrote");

    SCOPED_BUFFER(buffer);
    const struct page page = destination_page(&buffer, stored->output);
    const enum format of_runs =
        FORMAT_BIT(stored->format) & RUN_FORMATS ? stored->format : FORMAT_TABLE;
    struct stored_contents room = {results_new(stored->arena),
                                   replay_start(stored->arena, page, of_runs)};
    const bool ok = read_stored(stored, &room, err) &&
                    print_contents(request, &room, page, answer, err) &&
                    destination_write(&buffer, stored->output, err);

    replay_free(&room.replay);
    return ok;
}

struct conclusion command_report(const struct command *command)
{
    struct report_request request = {0};
    enum answer answer = ANSWER_HOLDS;
    struct error err;

    return stored_request_read(command, &syntax, &request.stored, &err) &&
                   study_check_table(request.stored.format, request.stored.excerpt, &err) &&
                   report(&request, &answer, &err)
               ? (struct conclusion){.status = answer_status(answer)}
               : conclusion_of(&err);
}
