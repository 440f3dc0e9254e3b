/* `perfgroup place`. */
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "analysis/summarize.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/stored_options.h"
#include "config/matrix_file.h"
#include "output/destination.h"
#include "output/print.h"
#include "report/study/matrix.h"
#include "report/study/placement.h"

enum {
    KEY_MINIMIZE = KEY_FIRST_OWN
};

struct request {
    struct stored_request stored;
    enum objective objective;
};

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct request *request = state->input;
    struct error err;

    if (key == KEY_MINIMIZE) {
        request->objective = strcasecmp(value, "max") == 0 ? LEAST_MAX : LEAST_ANTT;
        return option_checked(
            request->objective == LEAST_MAX || strcasecmp(value, "antt") == 0 ||
                FAIL(&err, STATUS_USAGE, "'%s' is no objective. Give antt or max", value),
            state, "minimize", &err);
    }
    if (key == ARGP_KEY_END && request->stored.paths.count != 1)
        argp_failure(state, STATUS_USAGE, 0,
                     "it reads one matrix. Give a study's folder, or a CSV");
    return stored_option(key, value, state, &request->stored);
}

/* Its variants are left out. */
static bool read_study(struct arena *arena, const char *path, struct placement_report *report,
                       struct error *err)
{
    struct results results = {.arena = arena};

    if (!study_load(&results, path, err))
        return false;

    const struct summary summary = summary_of(arena, &results);
    struct mixes plain = {0};
    FOR_EACH_GROUP (group, &summary, summary, true) {
        if (group.mixes->condition->variant)
            continue;
        if (plain.count)
            return FAIL(
                err, STATUS_USAGE,
                "'%s' has a matrix for each point of its sweep, or kind of machine. Study one "
                "point on one kind, or give a CSV of victim, aggressor and slowdown",
                path);
        plain = group;
    }
    report->command = results.command;
    report->folder = results.folder;
    for (size_t i = 0; i < summary.failure_count; i++)
        warnings_add(arena, &report->warnings, WARN_MISSING, "%s failed: %s",
                     summary.failures[i].what, summary.failures[i].why);
    warnings_merge(arena, &report->warnings, summary.warnings);
    return matrix_of_study(arena, &report->matrix, &results, plain.mixes, plain.count) ||
           FAIL(err, STATUS_BAD_DATA, "there are over %d workloads. Place them in smaller groups",
                MATRIX_MOST_NAMES);
}

static bool read_matrix(struct arena *arena, const char *path, struct placement_report *report,
                        struct error *err)
{
    struct stat info;
    size_t size;

    if (has_suffix(path, ".jsonl") || (stat(path, &info) == 0 && S_ISDIR(info.st_mode)))
        return read_study(arena, path, report, err);

    const char *bytes =
        file_read(arena, same(path, "-") ? "/dev/stdin" : path, MATRIX_MOST_BYTES, &size);
    if (!bytes && errno == EFBIG)
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s' is over %zu MiB. Give a CSV with one row for each cell", path,
                    MATRIX_MOST_BYTES >> 20);
    if (!bytes)
        return FAIL(err, STATUS_FAILED, "cannot read '%s': %s. %s", path, strerror(errno),
                    errno_remedy(errno, "Check the path"));
    return matrix_parse(arena, path, bytes, size, &report->matrix, &report->warnings, err);
}

static bool place(const struct request *request, enum status *status, struct error *err)
{
    SCOPED_BUFFER(buffer);
    const struct stored_request *stored = &request->stored;
    struct arena *arena = stored->arena;
    struct placement_report report = {.objective = request->objective};
    struct document troubles = {.arena = arena};

    if (!read_matrix(arena, *stored->paths.at, &report, err))
        return false;
    if (!report.matrix.names.count)
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s' has no workloads to place. Give a study of pairs, or a CSV with a row "
                    "for each cell",
                    *stored->paths.at);
    report.prediction = matrix_predict(arena, &report.matrix);
    prediction_warn(arena, &report.prediction, &report.warnings);
    report.choice = pairing_choose(arena, &report.matrix, report.objective);
    if (isnan(report.choice.antt) && report.choice.barred.count)
        *status = STATUS_LIMIT_UNSETTLED;
    document_add_warnings(&troubles, report.warnings, PAGE_MOST_WARNINGS);
    print_troubles(&troubles, stored->format, stored->output);
    placement_print(destination_page(&buffer, stored->output), &report, stored->format);
    return destination_write(&buffer, stored->output, err);
}

struct conclusion command_place(const struct command *command)
{
    static const struct argp_option options[] = {
        {"minimize", KEY_MINIMIZE, "WHAT", 0,
         "antt, the mean slowdown (the default); or max, the worst", 0},
        OUTPUT_OPTIONS("table, csv, json, html, markdown or latex"),
        {0},
    };
    static const struct argp argp = {
        options, parse_option, "FOLDER|MATRIX.csv",
        .doc = "Say which workloads should share, two by two.\v"
               "It reads a study of pairs, or a CSV with the columns victim, aggressor and "
               "slowdown. Missing cells are predicted, if enough are there. - is standard input."};
    struct request request = {{command->arena, .offered = PLACEMENT_FORMATS}, LEAST_ANTT};
    enum status status = STATUS_OK;
    struct error err;

    argp_parse(&argp, command->argc, command->argv, 0, NULL, &request);
    return stored_request_check(&request.stored, NULL, &err) && place(&request, &status, &err)
               ? (struct conclusion){.status = status}
               : conclusion_of(&err);
}
