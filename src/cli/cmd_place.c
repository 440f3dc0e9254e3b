/* `perfgroup place`. */
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "analysis/summarize.h"
#include "base/file.h"
#include "cli/stored_options.h"
#include "config/matrix_file.h"
#include "output/destination.h"
#include "output/print.h"
#include "report/study/matrix.h"
#include "report/study/placement.h"

struct place_request {
    struct stored_request stored;
    enum objective objective;
};

static const struct option_def options[] = {
    OUTPUT_OPTIONS(PLACEMENT_FORMATS),
    {"minimize", 0, "WHAT", OPTION_CHOICE, offsetof(struct place_request, objective),
     "Minimize antt, the mean slowdown (the default), or max, the worst", .choices = "antt,max"},
    {0},
};

static const struct syntax syntax = {
    {options},
    "FOLDER|MATRIX.csv",
    "Say which workloads should share, two by two.\v"
    "It reads a study of pairs, or a CSV with the columns victim, aggressor and slowdown. Missing "
    "cells are predicted, if enough are there. - is standard input.",
    .formats = PLACEMENT_FORMATS,
};

/* Its variants are left out. */
static bool read_study(struct arena *arena, const char *path, struct placement_report *report,
                       struct error *err)
{
    struct results results = results_new(arena);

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
    report->has_secrets = results.has_secrets;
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
    return matrix_parse(arena, path, bytes, size, &report->matrix, err);
}

static bool place(const struct place_request *request, enum status *status, struct error *err)
{
    SCOPED_BUFFER(buffer);
    const struct stored_request *stored = &request->stored;
    struct arena *arena = stored->arena;
    struct placement_report report = {.objective = request->objective};
    struct document troubles = {.arena = arena};

    if (stored->paths.count != 1)
        return FAIL(err, STATUS_USAGE, "it reads one matrix. Give a study's folder, or a CSV");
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
    struct place_request request = {.objective = LEAST_ANTT};
    enum status status = STATUS_OK;
    struct error err;

    return stored_request_read(command, &syntax, &request.stored, &err) &&
                   place(&request, &status, &err)
               ? (struct conclusion){.status = status}
               : conclusion_of(&err);
}
