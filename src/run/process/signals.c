#include "run/process/signals.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/arena.h"

static const int ending[] = {SIGINT,  SIGQUIT,   SIGTERM, SIGHUP, SIGUSR2,
                             SIGALRM, SIGVTALRM, SIGXCPU, SIGPWR, SIGIO};

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/*
 * nohup is respected. But a shell ignores SIGINT and SIGQUIT in whatever it starts with '&', and
 * scripts still expect `kill -INT` to end a measurement. Blocked, an ignored signal is queued.
 */
static sigset_t ending_set(void)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(ending); i++)
        if (ending[i] == SIGINT || ending[i] == SIGQUIT || !is_ignored(ending[i]))
            sigaddset(&set, ending[i]);
    return set;
}

static sigset_t set_of(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void change_one(int how, int number)
{
    const sigset_t set = set_of(number);

    sigprocmask(how, &set, NULL);
}

/* Takes a pending signal of the set, or gives 0. */
static int take_one(sigset_t set)
{
    const int number = sigtimedwait(&set, NULL, &(struct timespec){0});

    return number > 0 ? number : 0;
}

void signals_block_early(void)
{
    change_one(SIG_BLOCK, SIGUSR1);
    change_one(SIG_BLOCK, SIGXFSZ);
}

int signals_take_over(void)
{
    sigset_t set = ending_set();

    signal(SIGCHLD, SIG_DFL); /* ignored, it would have the kernel reap the children */
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGUSR1);
    /* A write that fails or would be held up must not take the supervisor with it. */
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigaddset(&set, SIGTTOU);
    if (!is_ignored(SIGTSTP))
        sigaddset(&set, SIGTSTP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool signals_next(int fd, struct signal_event *event)
{
    struct signalfd_siginfo info;

    if (read(fd, &info, sizeof info) != sizeof info)
        return false;
    *event = (struct signal_event){(int)info.ssi_signo, info.ssi_code <= SI_USER};
    return true;
}

bool signal_ends(int number)
{
    for (size_t i = 0; i < COUNT_OF(ending); i++)
        if (ending[i] == number)
            return true;
    return false;
}

int signals_take_ending(void)
{
    return take_one(ending_set());
}

bool signals_ending_pending(void)
{
    const sigset_t set = ending_set();
    sigset_t pending;

    sigpending(&pending);
    sigandset(&pending, &pending, &set);
    return !sigisemptyset(&pending);
}

void signals_suspend(struct signal_event cause)
{
    /* The kernel discards SIGTSTP in a process group that no shell looks after. */
    raise(cause.from_process ? SIGSTOP : SIGTSTP);
    change_one(SIG_UNBLOCK, SIGTSTP);
    change_one(SIG_BLOCK, SIGTSTP);
}

void signals_discard_pending(void)
{
    sigset_t pending;

    sigpending(&pending);
    while (!sigisemptyset(&pending) && take_one(pending))
        continue;
}

void signals_discard_snapshots(void)
{
    take_one(set_of(SIGUSR1));
}

void signals_die_by(int number)
{
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    change_one(SIG_UNBLOCK, number);
}
