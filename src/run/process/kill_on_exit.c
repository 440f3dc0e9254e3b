#include "run/process/kill_on_exit.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

bool kill_on_exit_arm(struct kill_on_exit *kill_on_exit, pid_t target, int signal)
{
    if (pipe2(kill_on_exit->ends, O_CLOEXEC) != 0)
        return false;
    /* Unused room would count against the user's quota, and shrink the workloads' own pipes. */
    fcntl(kill_on_exit->ends[0], F_SETPIPE_SZ, 1);
    for (size_t i = 0; i < COUNT_OF(kill_on_exit->ends); i++) {
        const int fd = kill_on_exit->ends[i];

        if (fcntl(fd, F_SETOWN, target) != 0 || fcntl(fd, F_SETSIG, signal) != 0 ||
            fcntl(fd, F_SETFL, O_ASYNC) != 0)
            return false;
    }
    return true;
}

void kill_on_exit_disarm(struct kill_on_exit *kill_on_exit)
{
    for (size_t i = 0; i < COUNT_OF(kill_on_exit->ends); i++)
        if (kill_on_exit->ends[i] >= 0)
            fcntl(kill_on_exit->ends[i], F_SETFL, 0);
    kill_on_exit_fire(kill_on_exit);
}

void kill_on_exit_fire(struct kill_on_exit *kill_on_exit)
{
    fd_close(&kill_on_exit->ends[0]);
    fd_close(&kill_on_exit->ends[1]);
}
