#include "run/tether.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"

bool tether_tie(struct tether *tether, pid_t group)
{
    if (pipe2(tether->ends, O_CLOEXEC) != 0)
        return false;
    /* Unused room would count against the user's quota, and shrink the workloads' own pipes. */
    fcntl(tether->ends[0], F_SETPIPE_SZ, 1);
    for (size_t i = 0; i < COUNT_OF(tether->ends); i++) {
        const int fd = tether->ends[i];

        if (fcntl(fd, F_SETOWN, -group) != 0 || fcntl(fd, F_SETSIG, SIGKILL) != 0 ||
            fcntl(fd, F_SETFL, O_ASYNC) != 0)
            return false;
    }
    return true;
}

void tether_cut(struct tether *tether)
{
    fd_close(&tether->ends[0]);
    fd_close(&tether->ends[1]);
}
