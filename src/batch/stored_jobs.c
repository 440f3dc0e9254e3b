#include "batch/stored_jobs.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/hash.h"
#include "base/sorted.h"
#include "record/json.h"

/* The lowest bit of a success, until a line of the list has been matched with it. */
#define UNCLAIMED UINT64_C(1)

/* The times that one command failed, or was stopped. Each later try redoes the oldest of them. */
struct failed_tries {
    uint64_t count, redone;
    uint64_t attempt, before_attempt; /* the latest attempt at it, and `count` at its start */
    uint64_t replayed;
};

static void numbers_add(struct numbers *numbers, uint64_t number)
{
    if (numbers->count == numbers->room)
        numbers->at = memory_checked(
            reallocarray(numbers->at, numbers->room = 2 * numbers->room + 64, sizeof number));
    numbers->at[numbers->count++] = number;
}

static int in_order(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void numbers_sort(struct numbers numbers)
{
    if (numbers.count)
        qsort(numbers.at, numbers.count, sizeof *numbers.at, in_order);
}

/* The first that equals it, or NULL. */
static uint64_t *numbers_find(struct numbers numbers, uint64_t number)
{
    const size_t below =
        number ? sorted_count_up_to(numbers.at, numbers.count, sizeof number, 0, number - 1) : 0;

    return below < numbers.count && numbers.at[below] == number ? &numbers.at[below] : NULL;
}

static uint64_t hash_of(const char *command)
{
    return hash_text(HASH_START, command) | UNCLAIMED;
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

static void note_job(struct stored_jobs *jobs, const struct workload_record *job, uint64_t attempt)
{
    const uint64_t hash = hash_of_job(job);
    const char *dir = job->workload->dir;
    struct failed_tries *failed_tries = map_find_pointer(&jobs->failed_tries, NUMBER_KEY(hash));

    if (failed_tries && failed_tries->attempt != attempt) {
        failed_tries->attempt = attempt;
        failed_tries->before_attempt = failed_tries->count;
    }
    if (failed_tries && failed_tries->redone < failed_tries->before_attempt)
        failed_tries->redone++;
    if (job_succeeded(job)) {
        numbers_add(&jobs->successes, hash);
        numbers_add(&jobs->indexes, job->index);
        if (dir && !(jobs->dir && same(dir, jobs->dir)))
            jobs->dir = arena_strdup(jobs->arena, dir);
    } else if (failed_tries) {
        failed_tries->count++;
    } else {
        *map_pointer(jobs->arena, &jobs->failed_tries, NUMBER_KEY(hash)) = arena_copy(
            jobs->arena, &(struct failed_tries){1, .attempt = attempt}, 1, sizeof *failed_tries);
    }
}

static bool note(void *context, const struct stored_record *stored, IGNORED struct error *err)
{
    struct stored_jobs *jobs = context;
    const struct record *record = &stored->record;
    const struct job_totals *totals = record->jobs;

    jobs->attempts = record->run + 1;
    jobs->has_final = record->type == RECORD_FINAL;
    if (totals && totals->succeeded + totals->failed == totals->all)
        jobs->last_whole = record->run;
    if (job_of(record))
        note_job(jobs, job_of(record), record->run);
    return true;
}

bool stored_jobs_read(const char *path, struct stored_jobs *jobs, struct error *err)
{
    struct warnings notes = {0};

    if (!stored_read(path, &(struct stored_reader){jobs->arena, &notes, jobs, note}, err))
        return false;
    numbers_sort(jobs->successes);
    numbers_sort(jobs->indexes);
    return true;
}

void stored_jobs_free(struct stored_jobs *jobs)
{
    free(jobs->successes.at);
    free(jobs->indexes.at);
}

bool stored_jobs_take_success(struct stored_jobs *jobs, const char *command)
{
    uint64_t *success = numbers_find(jobs->successes, hash_of(command));

    if (success)
        *success -= UNCLAIMED;
    return success != NULL;
}

void stored_jobs_return_successes(struct stored_jobs *jobs)
{
    for (size_t i = 0; i < jobs->successes.count; i++)
        jobs->successes.at[i] |= UNCLAIMED;
}

bool stored_jobs_have_index(const struct stored_jobs *jobs, uint64_t index)
{
    return numbers_find(jobs->indexes, index) != NULL;
}

struct replayer {
    struct stored_jobs jobs;
    const struct stored_reader *reader;
    struct job_totals totals; /* of those that were passed on */
    uint64_t attempt_shown;   /* 1 more than that of the latest of them */
    struct warnings earlier;  /* of the earlier attempts that they came from */
};

/* A job that a whole later attempt did not try again had been taken off the list. */
static bool is_outdated(const struct stored_jobs *jobs, const struct workload_record *job,
                        uint64_t attempt)
{
    struct failed_tries *failed_tries =
        job_succeeded(job) ? NULL
                           : map_find_pointer(&jobs->failed_tries, NUMBER_KEY(hash_of_job(job)));

    return failed_tries &&
           (failed_tries->replayed++ < failed_tries->redone || attempt < jobs->last_whole);
}

static void keep_warnings(struct replayer *r, const struct record *final)
{
    for (const struct warning *w = final->warnings.at;
         r->attempt_shown == final->run + 1 && w < final->warnings.at + final->warnings.count; w++)
        if (w->code != WARN_IDLE_OPTION)
            warnings_add(r->reader->arena, &r->earlier, w->code, "in an earlier attempt: %s",
                         w->text);
}

static bool pass_on_final(struct replayer *r, struct stored_record final, struct error *err)
{
    SCOPED_EMITTER(json);
    const struct job_totals *last = final.record.jobs;

    r->totals.all = r->totals.succeeded + MAX(last->all - last->succeeded, r->totals.failed);
    final.record.jobs = &r->totals;
    warnings_merge(r->reader->arena, &r->earlier, final.record.warnings);
    final.record.warnings = r->earlier;
    json_of_record(&json, &final.record, &final.setting);
    json.bytes[json.size - 1] = '\0';
    final.text = json.bytes;
    final.record.run = 0;
    return r->reader->take(r->reader->context, &final, err);
}

static bool pass_on(void *context, const struct stored_record *stored, struct error *err)
{
    struct replayer *r = context;
    const struct workload_record *job = job_of(&stored->record);
    const bool is_earlier = stored->record.run + 1 < r->jobs.attempts;
    struct stored_record single = *stored;

    if (is_earlier && stored->record.jobs)
        keep_warnings(r, &stored->record);
    if (job ? is_outdated(&r->jobs, job, stored->record.run) : is_earlier)
        return true;
    if (stored->record.jobs)
        return pass_on_final(r, single, err);
    if (job) {
        r->attempt_shown = stored->record.run + 1;
        r->totals.succeeded += job_succeeded(job);
        r->totals.earlier += job_succeeded(job) && is_earlier;
        r->totals.failed += job_failed(job);
    }
    single.record.run = 0;
    return r->reader->take(r->reader->context, &single, err);
}

bool stored_jobs_replay(const char *path, const struct stored_reader *reader, struct error *err)
{
    struct replayer r = {{.arena = reader->arena}, .reader = reader};
    const bool ok =
        stored_jobs_read(path, &r.jobs, err) &&
        stored_read(path, &(struct stored_reader){reader->arena, reader->notes, &r, pass_on}, err);

    if (ok && !r.jobs.has_final) {
        warnings_merge(reader->arena, reader->notes, r.earlier);
        warnings_add(reader->arena, reader->notes, WARN_MISSING,
                     "the batch has not ended, or was killed. --resume runs what is missing");
    }
    stored_jobs_free(&r.jobs);
    return ok;
}
