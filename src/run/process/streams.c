#include "run/process/streams.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files were emptied at the start. Appending lets restarts, and both streams, share one. */
int streams_append_to(const char *path)
{
    return open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
}

int streams_input(const struct workload *workload)
{
    const int fd =
        workload->input ? open(workload->input, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO;

    return fd >= 0 && workload->input_offset && lseek(fd, workload->input_offset, SEEK_SET) < 0
               ? -1
               : fd;
}

int streams_output(const struct plan *plan, const struct workload *workload)
{
    if (workload->output)
        return streams_append_to(workload->output);
    return plan->outputs.stdout_taken ? STDERR_FILENO : STDOUT_FILENO;
}

int streams_errors(const struct plan *plan, const struct workload *workload, int output)
{
    if (workload->errors)
        return streams_append_to(workload->errors);
    return plan->outputs.merge_logs ? output : STDERR_FILENO;
}

static bool is_fifo(const char *path)
{
    struct stat info;

    return path && !same(path, NULL_DEVICE) && stat(path, &info) == 0 && S_ISFIFO(info.st_mode);
}

bool streams_may_block(const struct workload *workload)
{
    return is_fifo(workload->input) || is_fifo(workload->output) || is_fifo(workload->errors);
}
