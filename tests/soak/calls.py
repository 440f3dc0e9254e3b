"""Each system call fails in turn, by strace's fault injection."""

import collections
import pathlib
import random
import re
import shutil

from harness import Skip, finish, require, start, trial
from scenes import SCENES, judge, set_stage

# As perfgroup calls them, these have no error to give. Even a failed close has closed,
# and the limits make brk fail in its own way.
INFALLIBLE = set("""brk close exit exit_group futex getegid geteuid getgid getpgid getpid getppid
    getrusage gettid getuid kill munmap rseq rt_sigaction rt_sigpending rt_sigprocmask
    rt_sigtimedwait sched_yield set_robust_list tgkill timerfd_settime uname wait4
    waitid""".split())
ERRORS = {"EMFILE": "epoll_create1 eventfd2 memfd_create openat perf_event_open pipe2 signalfd4 "
                    "timerfd_create dup2",
          "EAGAIN": "clone clone3", "ENOSPC": "write pwrite64 ftruncate mkdir link",
          "EINTR": "epoll_wait epoll_pwait poll ppoll clock_nanosleep",
          "EIO": "read pread64 fsync fdatasync getdents64"}


def error_for(call):
    return next((error for error, calls in ERRORS.items() if call in calls.split()), "ENOMEM")


def calls_of(scene):
    """The supervisor's calls from main on, and its first child's up to the exec, each as
    (whether strace must follow children, name, ordinal)."""
    with trial(scene):
        set_stage()
        ending = finish(start(["strace", "-f", "-o", "trace", "perfgroup", *SCENES[scene]]))
        require(ending.status == 0, "it fails with no fault")
        lines = re.findall(r"^(\d+) +(\w+)\((.*)", pathlib.Path("trace").read_text(), re.MULTILINE)

    supervisor = lines[0][0]
    child = next(pid for pid, call, rest in lines if "PR_SET_PDEATHSIG" in rest)
    seen, begun, found = collections.Counter(), {child}, []
    for pid, call, rest in lines:
        seen[pid, call] += 1
        if pid == supervisor and "PR_GET_TIMERSLACK" in rest:
            begun.add(pid)
        if pid in begun and call not in INFALLIBLE:
            found.append((pid == child, call, seen[pid, call]))
        if pid == child and call == "execve":
            begun.discard(pid)
    return found


def one_failure(case):
    scene, follows, call, ordinal = case
    injection = f"inject={call}:error={error_for(call)}:when={ordinal}"
    with trial(f"{scene}: strace {'-f ' * follows}-e {injection}"):
        set_stage()
        ending = finish(start(["strace", *["-f"] * follows, "-o", "trace", "-e", f"trace={call}",
                               "-e", injection, "perfgroup", *SCENES[scene]]))
        if "error while loading shared libraries" in ending.said:
            return "never reached main"
        return judge(scene, ending, workloads_may_fail=follows)


def calls(seed, short):
    if not shutil.which("strace"):
        raise Skip("needs strace")
    cases = [(one_failure, (scene, *call)) for scene in SCENES for call in calls_of(scene)]
    return random.Random(seed).sample(cases, 100) if short else cases
