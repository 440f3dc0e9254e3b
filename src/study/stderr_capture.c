#include "study/stderr_capture.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

bool stderr_capture_prepare(struct arena *arena, struct stderr_capture *stderr_capture,
                            struct plan *plan, struct error *err)
{
    plan->workloads = arena_copy(arena, plan->workloads, plan->count, sizeof *plan->workloads);
    for (size_t i = 0; i < plan->count; i++) {
        struct stat info;

        if (i == stderr_capture->count) {
            stderr_capture->fds =
                memory_checked(reallocarray(stderr_capture->fds, i + 1, sizeof(int)));
            stderr_capture->fds[stderr_capture->count++] = file_unnamed();
        }
        if (fstat(stderr_capture->fds[i], &info) != 0 ||
            (info.st_size && ftruncate(stderr_capture->fds[i], 0) != 0))
            return FAIL(err, STATUS_FAILED,
                        "cannot keep the workloads' standard error: %s. Use --log-base",
                        strerror(errno));
        if (!plan->workloads[i].errors && !(plan->outputs.merge_logs && plan->outputs.log_base))
            plan->workloads[i].errors =
                arena_printf(arena, "/proc/self/fd/%d", stderr_capture->fds[i]);
    }
    return true;
}

void stderr_capture_close(struct stderr_capture *stderr_capture)
{
    while (stderr_capture->count)
        fd_close(&stderr_capture->fds[--stderr_capture->count]);
    free(stderr_capture->fds);
}

const char *stderr_capture_last_words(struct arena *arena, const struct workload *workload)
{
    return file_tail(arena, workload->errors ? workload->errors : workload->output);
}
