#include "study/failure.h"

#include "base/file.h"
#include "base/secrets.h"
#include "study/stderr_capture.h"

static const char *fault_of(struct arena *arena, const struct workload_record *w)
{
    if (w->outcome == OUTCOME_SIGNALED)
        return arena_printf(arena, "died of %s", signal_name(arena, w->signal));
    if (workload_record_failed(w) && w->exit_code <= 0)
        return "ended before the run did";
    return workload_record_failed(w) ? arena_printf(arena, "exited with status %d", w->exit_code)
                                     : w->error;
}

/* The one that gives the slowdown. */
static const char *metric_fault_of(struct arena *arena, const struct workload_record *w)
{
    const struct measure *first =
        w->measures.count ? &w->measures.at[measures_primary(w->measures)] : NULL;

    if (!first || first->kind != MEASURE_METRIC || !workload_is_measured(w->workload) ||
        first->value > 0)
        return NULL;
    return arena_printf(arena, "'%s' has no valid '%s': %s", w->workload->name, first->name,
                        first->reason ? first->reason : "it is not above 0, and so has no ratio");
}

/* A service's death explains what then befalls its clients. */
static const struct workload_record *first_at_fault(struct arena *arena,
                                                    const struct record *record)
{
    const struct workload_record *found = NULL;

    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (fault_of(arena, w) && (!found || w->workload->role == ROLE_SERVICE))
            found = w;
    return found;
}

/* Why a whole run does not show all the work of its workloads, or NULL. */
static const char *incompleteness_of(struct arena *arena, const struct record *record)
{
    const struct workload_record *end = record->workloads + record->count;

    if (record->window.paused_ns)
        return "it was suspended";
    for (const struct workload_record *w = record->workloads; w < end; w++) {
        if (w->budget.event && w->budget.overshoot == UNKNOWN)
            return arena_printf(arena, "'%s' did not reach its budget", w->workload->name);
        if (workload_is_measured(w->workload) &&
            (w->wall_ns == UNKNOWN || (!w->budget.event && !w->counted_to_exit)))
            return arena_printf(arena, "'%s' did not finish within the window", w->workload->name);
        if (metric_fault_of(arena, w))
            return metric_fault_of(arena, w);
    }
    return NULL;
}

const char *run_failure(struct arena *arena, const struct record *record, const char **last_words)
{
    const struct workload_record *culprit = first_at_fault(arena, record);

    for (size_t i = 0; i < record->warnings.count; i++) {
        if (record->warnings.at[i].code == WARN_OUT_OF_MEMORY)
            return arena_strdup(arena, record->warnings.at[i].text);
        if (record->warnings.at[i].code == WARN_WRONG_OUTPUT)
            return warning_line(arena, record->warnings.at[i]);
    }
    if (culprit) {
        *last_words = culprit->last_words ? arena_strdup(arena, culprit->last_words)
                                          : stderr_capture_last_words(arena, culprit->workload);
        return arena_printf(arena, "'%s' %s", culprit->workload->name, fault_of(arena, culprit));
    }
    for (size_t i = 0; i < record->warnings.count; i++)
        if (record->warnings.at[i].code == WARN_HOOK_FAILED)
            return arena_strdup(arena, record->warnings.at[i].text);
    if (record->window.ended_by == ENDING_TIMEOUT)
        return "it timed out";
    if (record->window.ended_by == ENDING_FAILURE)
        return "perfgroup could not finish it";
    /* The figures of a switchback come from its blocks, however the workloads stood at the end. */
    return record->switchback ? NULL : incompleteness_of(arena, record);
}

const char *run_any_last_words(struct arena *arena, const struct plan *plan)
{
    FOR_EACH_WORKLOAD (workload, plan) {
        const char *words = stderr_capture_last_words(arena, workload);

        if (words)
            return words;
    }
    return NULL;
}

const char *run_failure_on_one_line(struct arena *arena, const struct study_tag *tag,
                                    struct strings secrets)
{
    if (!tag->last_words)
        return tag->failure;

    /* Once they are joined, a secret of several lines would not be known. */
    const char *masked = secrets_mask_output(arena, tag->last_words, secrets);
    const struct strings lines = strings_split(arena, masked, '\n');
    return arena_printf(arena, "%s, after: %s", tag->failure, strings_join(arena, lines, "; "));
}

bool run_loses_services(const struct record *record)
{
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (w->workload->role == ROLE_SERVICE && workload_record_failed(w))
            return true;
    for (size_t i = 0; i < record->warnings.count; i++)
        if (record->warnings.at[i].code == WARN_OUT_OF_MEMORY)
            return true;
    return record->window.ended_by == ENDING_TIMEOUT;
}

bool run_check_room(const struct record *record, struct error *err)
{
    for (size_t i = 0; i < record->count; i++) {
        const struct workload *workload = record->workloads[i].workload;
        const char *const paths[] = {workload->output, workload->errors, temporary_folder()};

        if (workload_record_failed(&record->workloads[i]))
            for (size_t p = 0; p < COUNT_OF(paths); p++)
                if (paths[p] && !after_prefix(paths[p], "/proc/self/") &&
                    file_system_is_full(paths[p]))
                    return FAIL(
                        err, STATUS_FAILED,
                        "the disk of '%s' is full, which may be why '%s' failed. Make room%s, "
                        "and go on with --resume",
                        paths[p], workload->name, p + 1 == COUNT_OF(paths) ? " or set TMPDIR" : "");
    }
    return true;
}
