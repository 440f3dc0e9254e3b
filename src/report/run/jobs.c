#include "report/run/jobs.h"

enum {
    MOST_NAMED = 10
};

static void note_failure(struct arena *arena, struct job_troubles *troubles,
                         const struct workload_record *job)
{
    const size_t named = troubles->failed.count;

    if (job_failed(job) && named <= MOST_NAMED)
        strings_add(arena, &troubles->failed,
                    named < MOST_NAMED ? arena_strdup(arena, job->workload->name) : "...");
}

void job_troubles_add(struct arena *arena, struct job_troubles *troubles, const struct record *job)
{
    note_failure(arena, troubles, job->workloads);
    troubles->warnings.by_code = true;
    tally_add(arena, &troubles->warnings, job->warnings);
}

void job_troubles_describe_failed(struct document *document, const struct job_troubles *troubles)
{
    if (troubles->failed.count)
        document_say(document, STYLE_BAD, "failed: ", "%s",
                     strings_join(document->arena, troubles->failed, ", "));
}

struct warnings job_troubles_warnings(struct arena *arena, const struct job_troubles *troubles)
{
    struct warnings warnings = {0};

    tally_report(arena, &troubles->warnings, "job", &warnings);
    return warnings;
}

static void describe_totals(struct document *document, struct job_totals totals)
{
    const char *earlier = totals.earlier ? arena_printf(document->arena, " (%ju of them earlier)",
                                                        (uintmax_t)totals.earlier)
                                         : "";

    document_say(
        document, STYLE_PLAIN, "", "%ju job%s: %ju succeeded%s, %ju failed, %ju unfinished.",
        (uintmax_t)totals.all, plural((size_t)totals.all), (uintmax_t)totals.succeeded, earlier,
        (uintmax_t)totals.failed, (uintmax_t)(totals.all - totals.succeeded - totals.failed));
}

void jobs_describe(struct document *document, const struct record *record,
                   const struct job_troubles *seen)
{
    struct arena *arena = document->arena;
    struct job_totals totals = {.all = record->count};
    struct job_troubles own = {0};
    struct strings running = {0};

    for (const struct workload_record *job = record->workloads;
         job < record->workloads + record->count; job++) {
        note_failure(arena, &own, job);
        totals.failed += job_failed(job);
        totals.succeeded += job_succeeded(job);
        if (job->outcome == OUTCOME_RUNNING)
            strings_add(arena, &running, job->workload->name);
    }
    describe_totals(document, record->jobs ? *record->jobs : totals);
    job_troubles_describe_failed(document, record->jobs ? seen : &own);
    if (running.count)
        document_say(document, STYLE_PLAIN, "running: ", "%s", strings_join(arena, running, ", "));
}
