/* `perfgroup report`. */
#include <argp.h>

#include "analysis/summarize.h"
#include "base/file.h"
#include "cli/commands.h"
#include "output/destination.h"
#include "record/stored.h"
#include "report/run/replay.h"
#include "report/study/report.h"
#include "study/folder.h"
#include "study/plan_file.h"
#include "study/reading.h"

enum {
    KEY_FORMAT = 256,
    KEY_MARGIN,
    KEY_PROTECT
};

struct request {
    struct arena *arena;
    struct strings paths;
    const char *output, *protect;
    double margin;
    enum format format;
};

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct request *request = state->input;
    struct error err;

    if (key == ARGP_KEY_ARG)
        strings_add(request->arena, &request->paths, value);
    else if (key == 'o')
        request->output = value;
    else if (key == KEY_PROTECT)
        request->protect = value;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_failure(state, STATUS_USAGE, 0,
                     "nothing to read. Give a study's folder, or JSON that a run wrote");
    else if (key == KEY_MARGIN && !margin_parse(value, &request->margin, &err))
        argp_failure(state, STATUS_USAGE, 0, "--margin: %s", err.message);
    else if (key == KEY_MARGIN)
        return 0;
    else if (key != KEY_FORMAT)
        return ARGP_ERR_UNKNOWN;
    else if (!format_parse(value, ~FORMAT_BIT(FORMAT_CLASSIC), &request->format, &err))
        argp_failure(state, STATUS_USAGE, 0, "--format: %s", err.message);
    return 0;
}

static bool check_output(const struct request *request, struct error *err)
{
    struct stat output;
    struct stat input;

    if (destination_is_stdout(request->output))
        return true;
    for (size_t i = 0; i < request->paths.count; i++)
        if (folder_owns(request->paths.at[i], request->output) ||
            (stat(request->paths.at[i], &input) == 0 && stat(request->output, &output) == 0 &&
             same_file(&input, &output)))
            return FAIL(err, STATUS_USAGE,
                        "'%s' is among the results that are read. Choose another path",
                        request->output);
    return true;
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
        return results_add(&room->results, &stored->record, &stored->setting.host, err);
    replay_add(&room->replay, stored);
    return true;
}

static bool compose(const struct request *request, struct stored_contents *room, struct error *err)
{
    const struct stored_reader reader = {request->arena, &room->results.notes, room, take};

    struct plan_file plan;

    if (!results_read(request->paths, &room->results, &reader, err))
        return false;
    if (plan_file_read(request->arena, *request->paths.at, &plan)) {
        room->results.command = plan.command;
        room->results.folder = *request->paths.at;
    }
    if (request->margin > 0)
        room->results.study.margin = request->margin;

    if (request->protect)
        room->results.study.protect = request->protect;
    if (room->results.trials.count || room->results.set_aside.count) {
        const struct summary summary = summary_of(request->arena, &room->results);

        study_print(room->replay.page, &summary, request->format);
        study_echo_troubles(&summary, request->format, request->output);
    } else if (room->replay.records && !(FORMAT_BIT(request->format) & RUN_FORMATS)) {
        return FAIL(
            err, STATUS_USAGE,
            "that format is for a study. For a run, csv has a row for each workload and event");
    } else if (room->replay.records) {
        page_warnings((struct page){stderr, false}, room->results.notes);
        replay_finish(&room->replay);
    } else {
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s' holds no runs. Give a study's folder, or JSON that a run wrote",
                    request->paths.at[0]);
    }
    return true;
}

static bool report(const struct request *request, struct error *err)
{
    SCOPED_BUFFER(buffer);
    struct stored_contents room = {
        {.arena = request->arena},
        replay_start(request->arena, destination_page(&buffer, request->output), request->format)};
    const bool ok =
        compose(request, &room, err) && destination_write(&buffer, request->output, err);

    replay_free(&room.replay);
    return ok;
}

struct verdict command_report(const struct command *command)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0, "Write it here, and not to standard output", 0},
        {"format", KEY_FORMAT, "FORMAT", 0,
         "table, csv, json, html or runs (default: by FILE's suffix)", 0},
        {"margin", KEY_MARGIN, "PERCENT", 0,
         "The smallest slowdown that matters (default: the study's, or 5%)", 0},
        {"protect", KEY_PROTECT, "NAME", 0,
         "Rank the variants by this workload's slowdown, or by that of NAME.METRIC", 0},
        {0},
    };
    static const struct argp argp = {
        options, parse_option, "FOLDER|FILE...",
        .doc = "Print stored results: a study's folders, or the JSON of a run.\v"
               "html is one page with charts, which needs no network. - is standard input."};
    struct request request = {.arena = command->arena};
    struct error err;

    argp_parse(&argp, command->argc, command->argv, 0, NULL, &request);
    if (request.format == FORMAT_DEFAULT)
        request.format = format_of_path(request.output);
    if (request.format == FORMAT_DEFAULT)
        destination_check_suffix(request.output, NULL);
    return check_output(&request, &err) && report(&request, &err) ? (struct verdict){0}
                                                                  : verdict_of(&err);
}
