#include "batch/stored_jobs.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/sorted.h"
#include "base/utf8.h"

/* The lowest bit of a success, until a line of the list has been matched with it. */
#define UNCLAIMED UINT64_C(1)

static uint64_t hash_of(const char *command)
{
    SCOPED_ARENA(scratch);

    return hash_text(HASH_START, utf8_repair(&scratch, command)) | UNCLAIMED;
}

static const struct workload_record *job_of(const struct record *record)
{
    return record->type == RECORD_JOB && record->count && record->workloads->workload->argv.count
               ? record->workloads
               : NULL;
}

static uint64_t hash_of_job(const struct workload_record *job)
{
    return hash_of(job->workload->argv.at[job->workload->argv.count - 1]);
}

static bool note(void *context, const struct stored_record *stored, IGNORED struct error *err)
{
    struct stored_jobs *jobs = context;
    const struct workload_record *job = job_of(&stored->record);

    jobs->attempts = stored->record.run + 1;
    jobs->has_final = stored->record.type == RECORD_FINAL;
    if (!job)
        return true;

    /* The latest attempt at it. */
    uint64_t *retry = pairs_find(&jobs->retries, hash_of_job(job), 0);
    if (!retry && !job_succeeded(job))
        retry = *pairs_thing(jobs->arena, &jobs->retries, hash_of_job(job), 0) =
            NEW(jobs->arena, uint64_t);
    if (retry)
        *retry = stored->record.run;
    if (job_succeeded(job) && jobs->count == jobs->room)
        jobs->successes = memory_checked(reallocarray(
            jobs->successes, jobs->room = 2 * jobs->room + 64, sizeof *jobs->successes));
    if (job_succeeded(job))
        jobs->successes[jobs->count++] = hash_of_job(job);
    return true;
}

static int in_order(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

bool stored_jobs_read(const char *path, struct stored_jobs *jobs, struct error *err)
{
    struct warnings notes = {0};

    if (!stored_read(path, &(struct stored_reader){jobs->arena, &notes, jobs, note}, err))
        return false;
    if (jobs->count)
        qsort(jobs->successes, jobs->count, sizeof *jobs->successes, in_order);
    return true;
}

bool stored_jobs_take_success(struct stored_jobs *jobs, const char *command)
{
    const uint64_t hash = hash_of(command);
    const size_t first =
        sorted_count_up_to(jobs->successes, jobs->count, sizeof hash, 0, hash - UNCLAIMED);

    if (first == jobs->count || jobs->successes[first] != hash)
        return false;
    jobs->successes[first] -= UNCLAIMED;
    return true;
}

struct replayer {
    struct stored_jobs jobs;
    const struct stored_reader *reader;
};

static bool pass_on(void *context, const struct stored_record *stored, struct error *err)
{
    const struct replayer *r = context;
    const struct workload_record *job = job_of(&stored->record);
    const uint64_t *retry = job ? pairs_find(&r->jobs.retries, hash_of_job(job), 0) : NULL;
    struct stored_record single = *stored;

    if (job ? !job_succeeded(job) && retry && *retry > stored->record.run
            : stored->record.run + 1 < r->jobs.attempts)
        return true;
    single.record.run = 0;
    return r->reader->take(r->reader->context, &single, err);
}

bool stored_jobs_replay(const char *path, const struct stored_reader *reader, struct error *err)
{
    struct replayer r = {{.arena = reader->arena}, reader};
    const bool ok =
        stored_jobs_read(path, &r.jobs, err) &&
        stored_read(path, &(struct stored_reader){reader->arena, reader->notes, &r, pass_on}, err);

    if (ok && !r.jobs.has_final)
        warnings_add(reader->arena, reader->notes, WARN_MISSING,
                     "the batch has not ended, or was killed. --resume runs what is missing");
    free(r.jobs.successes);
    return ok;
}
