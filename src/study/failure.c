#include "study/failure.h"

#include "base/file.h"
#include "study/stderr_capture.h"

static const char *fault_of(struct arena *arena, const struct workload_record *w)
{
    if (w->outcome == OUTCOME_SIGNALED)
        return arena_printf(arena, "died of %s", signal_name(arena, w->signal));
    return workload_record_failed(w) ? arena_printf(arena, "exited with status %d", w->exit_code)
                                     : w->error;
}

const char *run_failure(struct arena *arena, const struct record *record, const char **last_words)
{
    const struct workload_record *end = record->workloads + record->count;

    for (const struct workload_record *w = record->workloads; w < end; w++) {
        const char *fault = fault_of(arena, w);

        if (fault) {
            *last_words = stderr_capture_last_words(arena, w->workload);
            return arena_printf(arena, "'%s' %s", w->workload->name, fault);
        }
    }
    if (record->window.ended_by == ENDING_TIMEOUT)
        return "it timed out";
    if (record->window.ended_by == ENDING_FAILURE)
        return "perfgroup could not finish it";
    if (record->window.paused_ns)
        return "it was suspended";
    for (const struct workload_record *w = record->workloads; w < end; w++) {
        if (w->budget.event && w->budget.overshoot == UNKNOWN)
            return arena_printf(arena, "'%s' did not reach its budget", w->workload->name);
        if (!w->workload->background &&
            (w->wall_ns == UNKNOWN || (!w->budget.event && !w->counted_to_exit)))
            return arena_printf(arena, "'%s' did not finish within the window", w->workload->name);
    }
    return NULL;
}

bool run_check_room(const struct record *record, struct error *err)
{
    for (size_t i = 0; i < record->count; i++) {
        const struct workload *workload = record->workloads[i].workload;
        const char *const paths[] = {workload->output, workload->errors, temporary_folder()};

        for (size_t p = 0; workload_record_failed(&record->workloads[i]) && p < COUNT_OF(paths);
             p++)
            if (paths[p] && !after_prefix(paths[p], "/proc/self/") && file_system_is_full(paths[p]))
                return FAIL(err, STATUS_FAILED,
                            "the disk of '%s' is full, which may be why '%s' failed. Make room%s, "
                            "and go on with --resume",
                            paths[p], workload->name,
                            p + 1 == COUNT_OF(paths) ? " or set TMPDIR" : "");
    }
    return true;
}
