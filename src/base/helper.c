#include "base/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define LAST_CHANCE (5 * SECOND)

int helper_start(pid_t *pid, struct strings argv, struct strings environment, int output,
                 int errors)
{
    SCOPED_ARENA(scratch);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);

    const int cause =
        posix_spawnp(pid, argv.at[0], &actions, &attributes, strings_for_exec(&scratch, argv),
                     strings_for_exec(&scratch, environment));
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static bool await(pid_t pid, int *status, bool (*impatient)(void))
{
    for (int64_t deadline_ns = NEVER;; clock_sleep(5 * MILLISECOND)) {
        const pid_t found = waitpid(pid, status, WNOHANG);

        if (found)
            return found == pid;
        if (deadline_ns == NEVER && (!impatient || impatient()))
            deadline_ns = clock_now() + LAST_CHANCE;
        if (clock_now() > deadline_ns)
            kill(-pid, SIGKILL);
    }
}

static const char *contents(struct arena *arena, int fd)
{
    return file_text(arena, "/proc/self/fd/%d", fd);
}

const char *helper_ask(struct arena *arena, struct strings argv, struct strings environment,
                       bool (*impatient)(void), struct error *err)
{
    SCOPED_FD output = memfd_create("output", MFD_CLOEXEC);
    SCOPED_FD errors = memfd_create("errors", MFD_CLOEXEC);
    const char *answer = NULL;
    int status = 0;
    pid_t pid = 0;

    if (output >= 0 && errors >= 0 &&
        !(errno = helper_start(&pid, argv, environment, output, errors)) &&
        await(pid, &status, impatient))
        answer = contents(arena, status ? errors : output);
    if (!answer)
        error_set(err, errno == ENOENT ? STATUS_NOT_FOUND : STATUS_FAILED, "cannot run '%s': %s",
                  argv.at[0], strerror(errno));
    else if (status && *answer)
        error_set(err, STATUS_FAILED, "%s",
                  strings_join(arena, strings_split(arena, answer, '\n'), "; "));
    else if (status)
        error_set(err, STATUS_FAILED, "%s %s, and did not say why", argv.at[0],
                  WIFSIGNALED(status) ? "was killed" : "failed");
    return status ? NULL : answer;
}
