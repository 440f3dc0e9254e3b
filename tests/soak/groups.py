"""Random groups that misbehave, while signals reach perfgroup at random moments."""

import collections
import os
import pathlib
import random
import signal
import time

from harness import (CPUS, count_of, finish, records_in, require, require_no_survivors, start,
                     trial)

FAULTS = 100
ENDING_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT]
OTHER_SIGNALS = [signal.SIGUSR1] * 4 + [signal.SIGTSTP, signal.SIGSTOP, signal.SIGCHLD,
                                        signal.SIGWINCH]

# `fate` is the outcome, exit code and signal that it comes to by itself; None if it never ends.
Conduct = collections.namedtuple("Conduct", "steps fate")


def conduct(dice, nap, daemons):
    habits = ["", "", "forks:3", "threads:3", "deaf", "deaf forks:2"] + ["daemon"] * daemons
    habit = dice.choice(habits)
    sleep = f"sleep:{nap if dice.random() < 0.7 else dice.randrange(40)}"
    code = dice.randrange(1, 256)
    crash = dice.choice([signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL])
    end, fate = dice.choices(
        [("", ("exited", 0, None)), ("leave", ("exited", 0, None)),
         (f"exit:{code}", ("exited", code, None)), (f"raise:{crash:d}", ("signaled", None, crash)),
         ("pause", None), (f"raise:{signal.SIGSTOP:d} pause", None), ("storm", None)],
        [60, 3, 2, 2, 6, 3, 0.5])[0]
    if "forks" in habit and fate:
        fate = ("exited", 0, None)
    if "threads" in habit and end == "leave":
        end = ""
    return Conduct(f"faults:{FAULTS} {habit} {sleep} {end}".split(), fate)


def options_for(dice, count, endless):
    method = dice.choice(["", "", "--until all", "--until all", "--queue", "--completions 2",
                          "--until w0", "--duration 20ms", "--delay 5ms --until all"]).split()
    extra = dice.choice(["", "", "", "-I 5ms", "-I 1ms", "--no-descendants", "--record p.data"])
    places = CPUS if "--queue" in method else dice.choices(CPUS, k=count)
    timeout = f"{dice.randrange(1, 150)}ms" if endless or dice.random() < 0.1 else "50s"
    return [*method, *extra.split(), "-c", ",".join(map(str, places)), "--timeout", timeout,
            "--grace", f"{dice.randrange(20)}ms", "-e", "page-faults,task-clock",
            "--names", ",".join(f"w{i}" for i in range(count))]


def has_reached_main(pid):
    status = pathlib.Path(f"/proc/{pid}/status").read_text()
    return int(status.split("SigBlk:")[1].split()[0], 16) or "zombie" in status


def has_reported():
    try:
        return b'"type":"final"' in pathlib.Path("r.json").read_bytes()
    except FileNotFoundError:
        return False


def pester(dice, pid, numbers, span):
    """Sends the signals, and returns whether one that ends it surely came before its report."""
    in_time = False
    for number in numbers:
        time.sleep(dice.random() * span / len(numbers))
        while number == signal.SIGUSR1 and not has_reached_main(pid):
            time.sleep(0.001)
        os.kill(pid, number)
        in_time |= number in ENDING_SIGNALS and not has_reported()
        if number in (signal.SIGTSTP, signal.SIGSTOP):
            time.sleep(dice.random() * 0.005)
            os.kill(pid, signal.SIGCONT)
    return in_time


def keep_awake(pid):
    """A SIGCONT that came before perfgroup had stopped itself is given again, as `fg` would."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        event = os.waitid(os.P_PID, pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT | os.WNOHANG)
        if event and event.si_code != os.CLD_STOPPED:
            return
        if event:
            os.kill(pid, signal.SIGCONT)
        time.sleep(0.002)


def check_workloads(final, conducts, options):
    require(len(final["workloads"]) == len(conducts), "workloads are missing from the report")
    for workload, (_, fate) in zip(final["workloads"], conducts):
        told = (workload["outcome"], workload["exit_code"], workload["signal"])
        if any(f"'{workload['name']}' was still dying" in each for each in final["warnings"]):
            fate = fate and (fate[0], None, signal.SIGKILL)
        require(told == fate or (told[0] in ("stopped", "not-started")
                                 and final["ended_by"] != "all-exited")
                or (told[0] == "stopped" and "--completions" in options),
                f"{workload['name']} came to {fate}, and is reported as {told}")
        faults = count_of(workload, "page-faults")
        require(not workload["counted_to_exit"] or "--delay" in options or faults is None
                or faults >= FAULTS, f"{workload['name']} is given {faults} page faults")


def check_intervals(records):
    ticked = [each for record in records if record["type"] == "interval"
              for each in record["workloads"]]
    for workload in records[-1]["workloads"]:
        parts = [count_of(each, "page-faults") for each in ticked
                 if each["index"] == workload["index"]]
        total = count_of(workload, "page-faults")
        require(sum(filter(None, parts)) == (total or 0),
                f"the intervals of {workload['name']} are {parts}, and its total {total}")


def status_for(final):
    if final["interrupted_by"]:
        return -final["interrupted_by"]
    if final["ended_by"] == "timeout":
        return 124
    return int(any(each["outcome"] in ("exited", "signaled") and each["exit_code"] != 0
                   for each in final["workloads"]))


def one_run(seed):
    dice = random.Random(seed)
    count = dice.choice([dice.randint(1, 4), dice.randint(1, 16), dice.randint(1, 64)])
    numbers = dice.choices(OTHER_SIGNALS + ENDING_SIGNALS, k=dice.choice([0, 1, 1, 2, 5]))
    killed = dice.random() < 0.03
    nap = dice.randrange(30)
    conducts = [conduct(dice, nap, daemons=not killed) for _ in range(count)]
    options = options_for(dice, count, endless=not all(fate for _, fate in conducts))
    specs = [word for steps, _ in conducts for word in ("--", "workload", *steps)]
    what = f"run {seed}: {' '.join(options[:-2])}, signals {[*map(int, numbers)]}"

    with trial(what):
        process = start(["perfgroup", "-o", "r.json", *options, *specs])
        in_time = pester(dice, process.pid, numbers + [signal.SIGKILL] * killed,
                         0.04 + 0.002 * count)
        keep_awake(process.pid)
        status = finish(process, 1).status
        require_no_survivors(allowance=10 if killed else 0)
        records = records_in("r.json", may_be_torn=killed)
        finals = [record for record in records if record["type"] == "final"]
        if killed and status == -signal.SIGKILL:
            return "killed"

        interrupted = -status in numbers and -status in ENDING_SIGNALS
        require(interrupted or not in_time, f"it was told to end, and exited {status}")
        if interrupted and not records:
            return "interrupted before the start"
        require(finals == records[-1:] != [], f"it exited {status} without one final record")
        came_late = interrupted and not finals[0]["interrupted_by"]
        require(status == status_for(finals[0]) or came_late,
                f"it exited {status}, and its report implies {status_for(finals[0])}")
        check_workloads(finals[0], conducts, options)
        if "-I" in options and "--completions" not in options:
            check_intervals(records)
        return finals[0]["ended_by"]


def groups(seed, short):
    return [(one_run, seed * 100000 + run) for run in range(200 if short else 10000)]
