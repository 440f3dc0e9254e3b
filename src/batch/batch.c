#include "batch/batch.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"
#include "plan/files.h"
#include "record/json.h"
#include "study/design_file.h"

static bool open_folder(struct arena *arena, struct batch *batch, struct error *err)
{
    const struct job_list_rules rules = batch->plan->jobs;
    const char *path = path_join(arena, rules.folder, JOBS_FILE);

    if (stored_design_exists(rules.folder))
        return FAIL(err, STATUS_USAGE, "'%s' holds a study. Choose a new folder", rules.folder);
    if (batch->dry_run)
        return folder_check_writable(rules.folder, err) && journal_check(path, rules.resume, err) &&
               (access(path, F_OK) != 0 || stored_jobs_read(path, &batch->stored, err));
    if (mkdir(rules.folder, 0777) != 0 && errno != EEXIST)
        return folder_unwritable(rules.folder, err);
    return journal_open(path, rules.resume, &batch->journal, err) &&
           stored_jobs_read(path, &batch->stored, err);
}

/* Before the first job, since the batch may be stopped before it gets to them. */
static void count_earlier(struct batch *batch)
{
    for (const char *command; (command = job_list_next(&batch->list));)
        batch->totals.earlier += stored_jobs_take_success(&batch->stored, command);
    batch->totals.succeeded = batch->totals.earlier;
    job_list_rewind(&batch->list);
    stored_jobs_return_successes(&batch->stored);
}

/* The same command does other work in another directory. */
static bool check_directory(const struct batch *batch, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *before = batch->stored.dir;
    struct stat here, there;

    if (!before || !batch->dir || same(utf8_repair(&scratch, batch->dir), before) ||
        (stat(".", &here) == 0 && stat(before, &there) == 0 && same_file(&here, &there)))
        return true;
    return FAIL(err, STATUS_USAGE,
                "the jobs in '%s' ran in '%s', and would count as done here too. Go on from there, "
                "link that path to this directory if it has moved, or choose a new folder",
                batch->plan->jobs.folder, before);
}

bool batch_open(struct arena *arena, struct plan *plan, bool dry_run, struct batch *batch,
                struct error *err)
{
    *batch = (struct batch){plan,
                            *plan->workloads,
                            NEW_ARRAY(arena, struct arena, plan->cpus.lane_count),
                            .dry_run = dry_run,
                            .stored.arena = arena,
                            .journal.fd = -1};
    plan->count = plan->cpus.lane_count;
    plan->workloads = NEW_ARRAY(arena, struct workload, plan->count);
    for (size_t lane = 0; lane < plan->count; lane++)
        plan->workloads[lane] = batch->model;
    if (!job_list_open(plan->jobs.path, &batch->list, err))
        return false;
    batch->totals.all = batch->spare_index = batch->list.count;
    batch->dir = getcwd(NEW_ARRAY(arena, char, PATH_MAX), PATH_MAX);
    if (plan->jobs.folder && !open_folder(arena, batch, err))
        return false;
    if (batch->stored.attempts)
        count_earlier(batch);
    else if (plan->jobs.resume)
        warnings_add(arena, &plan->notes, WARN_IDLE_OPTION,
                     "'%s' has no jobs to go on from, so all are run", plan->jobs.folder);
    return job_list_check(&batch->list, err) && check_directory(batch, err);
}

void batch_close(struct batch *batch)
{
    for (size_t lane = 0; lane < batch->plan->cpus.lane_count; lane++)
        arena_free(&batch->lanes[lane]);
    job_list_close(&batch->list);
    stored_jobs_free(&batch->stored);
    fd_close(&batch->journal.fd);
}

/* Its place in the list; unless that was edited, and the logs of that place are another job's. */
static size_t index_of_next(struct batch *batch)
{
    uint64_t index = batch->listed++;

    while (stored_jobs_have_index(&batch->stored, index))
        index = batch->spare_index++;
    return (size_t)index;
}

bool batch_next(struct batch *batch, size_t lane)
{
    struct workload *job = &batch->plan->workloads[lane];
    struct arena *arena = &batch->lanes[lane];
    const char *command;

    while ((command = job_list_next(&batch->list)) &&
           stored_jobs_take_success(&batch->stored, command))
        batch->listed++;
    if (!command) {
        job_list_check(&batch->list, &batch->error);
        return false;
    }
    arena_free(arena);
    *job = batch->model;
    job->job = index_of_next(batch);
    job->name = arena_printf(arena, "line-%ju", (uintmax_t)batch->list.line);
    job->argv.at = arena_copy(arena, job->argv.at, job->argv.count, sizeof *job->argv.at);
    job->argv.at[job->argv.count - 1] = arena_strdup(arena, command);
    files_route_logs(arena, batch->plan, job, job->job);
    if (batch->plan->outputs.log_base && !batch->dry_run) {
        for (int i = 0; i < 2; i++) {
            const char *log = i ? job->errors : job->output;

            /* One that cannot be emptied fails when the job opens it. */
            if (log && !same(log, NULL_DEVICE))
                (void)!truncate(log, 0);
        }
    }
    return true;
}

/* A stored job says where it ran. */
static void store(struct batch *batch, struct record record, const struct setting *setting)
{
    SCOPED_EMITTER(line);
    struct workload_record job;
    struct workload placed;

    if (record.type == RECORD_JOB) {
        job = *record.workloads;
        placed = *job.workload;
        placed.dir = batch->dir;
        job.workload = &placed;
        record.workloads = &job;
    }
    record.run = batch->stored.attempts;
    json_of_record(&line, &record, setting);
    if (journal_append(&batch->journal, line.bytes, line.size, &batch->error) &&
        (record.type == RECORD_FINAL || clock_now() > batch->synced_ns + 5 * SECOND)) {
        journal_sync(&batch->journal, &batch->error);
        batch->synced_ns = clock_now();
    }
}

void batch_take(struct batch *batch, struct record *record, const struct setting *setting)
{
    if (record->type == RECORD_JOB) {
        batch->totals.succeeded += job_succeeded(record->workloads);
        batch->totals.failed += job_failed(record->workloads);
    } else {
        record->jobs = &batch->totals;
    }
    if (batch->journal.fd >= 0 && !batch->error.status && record->type != RECORD_SNAPSHOT)
        store(batch, *record, setting);
}
