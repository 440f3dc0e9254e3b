#include "run/hooks/hook.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "record/record.h"
#include "run/process/signals.h"

#define LAST_CHANCE (5 * SECOND)
#define TERM_TO_KILL SECOND

static _Noreturn void become(const struct caller *caller, char *const *argv, const char *dir,
                             char *const *environment, int output)
{
    const int input = open(NULL_DEVICE, O_RDONLY | O_CLOEXEC);

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    signals_discard_pending();
    caller_restore_priority(caller);
    caller_restore_signals(caller);
    caller_restore_limits(caller);
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(output, STDERR_FILENO) >= 0 && chdir(dir) == 0)
        execve(argv[0], argv, environment);
    _exit(STATUS_NOT_FOUND);
}

/* Gives its status, and says whether it had to be stopped. */
static int await(pid_t pid, const struct hook *hook, bool *stopped)
{
    const struct timespec turn = timespec_of(20 * MILLISECOND);
    int64_t deadline_ns = hook->limit_ns ? clock_now() + hook->limit_ns : NEVER;
    sigset_t children;
    int status = 0;

    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    for (*stopped = false; waitpid(pid, &status, WNOHANG) == 0;
         sigtimedwait(&children, NULL, &turn)) {
        if (!*stopped && signals_ending_pending())
            deadline_ns = MIN(deadline_ns, clock_now() + (hook->cleans_up ? LAST_CHANCE : 0));
        if (clock_now() >= deadline_ns) {
            kill(-pid, *stopped ? SIGKILL : SIGTERM);
            deadline_ns = clock_now() + TERM_TO_KILL;
            *stopped = true;
        }
    }
    if (*stopped || !hook->outlives)
        kill(-pid, SIGKILL);
    raise(SIGCHLD); /* one that was taken above may have been another child's */
    return status;
}

static const char *how_it_failed(struct arena *arena, int status, bool stopped)
{
    if (stopped)
        return signals_ending_pending() ? "was interrupted" : "ran out of time";
    return WIFSIGNALED(status)
               ? arena_concat(arena, "died of ", signal_name(arena, WTERMSIG(status)))
               : arena_printf(arena, "exited with status %d", WEXITSTATUS(status));
}

bool hook_run(const struct caller *caller, struct hook hook, struct error *err)
{
    if (!hook.command)
        return true;

    SCOPED_ARENA(scratch);
    SCOPED_FD output = file_unnamed();
    const char *words[] = {"/bin/sh", "-c", hook.command};
    char *const *argv = strings_for_exec(&scratch, (struct strings){words, COUNT_OF(words)});
    const char *dir = arena_strdup(&scratch, hook.dir ? hook.dir : ".");
    bool stopped = false;

    const pid_t pid = output < 0 ? -1 : fork();
    const int cause = errno;
    if (pid == 0)
        become(caller, argv, dir, hook.environment, output);
    if (pid > 0)
        setpgid(pid, pid);

    const int status = pid > 0 ? await(pid, &hook, &stopped) : 0;
    if (pid < 0)
        return FAIL(err, STATUS_FAILED, "cannot start %s: %s. %s", hook.name, strerror(cause),
                    errno_remedy(cause, "Try again"));

    const char *last = file_tail(&scratch, arena_printf(&scratch, "/proc/self/fd/%d", output));
    return (!status && !stopped) ||
           FAIL(err, STATUS_FAILED, "%s %s%s%s. Check its command", hook.name,
                how_it_failed(&scratch, status, stopped), last ? ", after: " : "",
                last ? strings_join(&scratch, strings_split(&scratch, last, '\n'), "; ") : "");
}
