#include "report/run/jobs.h"

enum {
    MOST_NAMED = 10
};

static void note_failure(struct job_troubles *troubles, const struct workload_record *job)
{
    const size_t named = troubles->failed.count;

    if (job_failed(job) && named <= MOST_NAMED)
        strings_add(troubles->arena, &troubles->failed,
                    named < MOST_NAMED ? arena_strdup(troubles->arena, job->workload->name)
                                       : "...");
}

void job_troubles_add(struct job_troubles *troubles, const struct record *job)
{
    struct doubts counted = {0};

    note_failure(troubles, job->workloads);
    for (const struct warning *w = job->warnings.at; w < job->warnings.at + job->warnings.count;
         w++) {
        if (!doubts_have(counted, w->code) && !troubles->warnings[w->code].jobs++)
            troubles->warnings[w->code].first = arena_strdup(troubles->arena, w->text);
        doubts_add(&counted, doubt(w->code));
    }
}

void job_troubles_print_failed(struct page page, const struct job_troubles *troubles)
{
    SCOPED_ARENA(scratch);

    if (troubles->failed.count)
        page_paragraph(page, STYLE_BAD, "failed: ", strings_join(&scratch, troubles->failed, ", "));
}

void job_troubles_print_warnings(struct page page, const struct job_troubles *troubles)
{
    SCOPED_ARENA(scratch);
    struct warnings warnings = {0};

    for (enum warning_code code = 0; code < WARNING_CODES; code++) {
        const uint64_t jobs = troubles->warnings[code].jobs;
        const char *text = troubles->warnings[code].first;

        if (jobs == 1)
            warnings_add(&scratch, &warnings, code, "%s", text);
        else if (jobs)
            warnings_add(&scratch, &warnings, code, "in %ju jobs, for example: %s", (uintmax_t)jobs,
                         text);
    }
    page_warnings(page, warnings);
}

void jobs_print(struct page page, const struct record *record, const struct job_troubles *seen)
{
    SCOPED_ARENA(scratch);
    struct job_totals totals =
        record->jobs ? *record->jobs : (struct job_totals){.all = record->count};
    struct job_troubles own = {.arena = &scratch};
    struct strings running = {0};

    for (size_t i = 0; !record->jobs && i < record->count; i++) {
        note_failure(&own, &record->workloads[i]);
        totals.failed += job_failed(&record->workloads[i]);
        totals.succeeded += job_succeeded(&record->workloads[i]);
    }
    page_paragraph(page, STYLE_PLAIN, "",
                   arena_printf(&scratch, "%ju job%s: %ju succeeded%s, %ju failed, %ju unfinished.",
                                (uintmax_t)totals.all, plural((size_t)totals.all),
                                (uintmax_t)totals.succeeded,
                                totals.earlier ? arena_printf(&scratch, " (%ju of them earlier)",
                                                              (uintmax_t)totals.earlier)
                                               : "",
                                (uintmax_t)totals.failed,
                                (uintmax_t)(totals.all - totals.succeeded - totals.failed)));
    job_troubles_print_failed(page, record->jobs ? seen : &own);
    for (size_t i = 0; i < record->count; i++)
        if (record->workloads[i].outcome == OUTCOME_RUNNING)
            strings_add(&scratch, &running, record->workloads[i].workload->name);
    if (running.count)
        page_paragraph(page, STYLE_PLAIN, "running: ", strings_join(&scratch, running, ", "));
}
