#include "study/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder ? folder : "/tmp";
}

static int open_unnamed(void)
{
    const char *folder = temporary_folder();
    const int fd =
        file_system_is_full(folder) ? -1 : open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);

    return fd >= 0 ? fd : memfd_create("stderr", MFD_CLOEXEC);
}

bool witness_prepare(struct arena *arena, struct witness *witness, struct plan *plan,
                     struct error *err)
{
    plan->workloads = arena_copy(arena, plan->workloads, plan->count, sizeof *plan->workloads);
    for (size_t i = 0; i < plan->count; i++) {
        struct stat info;

        if (i == witness->count) {
            witness->fds = memory_checked(reallocarray(witness->fds, i + 1, sizeof(int)));
            witness->fds[witness->count++] = open_unnamed();
        }
        if (fstat(witness->fds[i], &info) != 0 ||
            (info.st_size && ftruncate(witness->fds[i], 0) != 0))
            return FAIL(err, STATUS_FAILED,
                        "cannot keep the workloads' standard error: %s. Use --log-base",
                        strerror(errno));
        if (!plan->workloads[i].errors && !(plan->merge_logs && plan->log_base))
            plan->workloads[i].errors = arena_printf(arena, "/proc/self/fd/%d", witness->fds[i]);
    }
    return true;
}

void witness_close(struct witness *witness)
{
    while (witness->count)
        fd_close(&witness->fds[--witness->count]);
    free(witness->fds);
}

bool witness_check_room(const struct record *record, struct error *err)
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

const char *witness_last_words(struct arena *arena, const struct workload *workload)
{
    return file_tail(arena, workload->errors ? workload->errors : workload->output);
}

static const char *fault_of(struct arena *arena, const struct workload_record *w)
{
    if (w->outcome == OUTCOME_SIGNALED)
        return arena_printf(arena, "died of %s", signal_name(arena, w->signal));
    return workload_record_failed(w) ? arena_printf(arena, "exited with status %d", w->exit_code)
                                     : w->error;
}

const char *witness_testify(struct arena *arena, const struct record *record,
                            const char **last_words)
{
    const struct workload_record *end = record->workloads + record->count;

    for (const struct workload_record *w = record->workloads; w < end; w++) {
        const char *fault = fault_of(arena, w);

        if (fault) {
            *last_words = witness_last_words(arena, w->workload);
            return arena_printf(arena, "'%s' %s", w->workload->name, fault);
        }
    }
    if (record->ended_by == ENDING_TIMEOUT)
        return "it timed out";
    if (record->ended_by == ENDING_FAILURE)
        return "perfgroup could not finish it";
    if (record->paused_ns)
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
