"""A long run with intervals and restarts keeps its memory and descriptors."""

import os
import pathlib
import signal
import time

from harness import CPUS, finish, require, require_no_survivors, start, trial

# The report lists each completion's time, in lists that double as they grow.
BYTES_A_COMPLETION = 64
SLACK_BYTES = 512 << 10

EXPERIMENT = """workloads = ({ command = [ "workload", "say:x" ]; ROLE },
    { command = [ "workload", "forks:2", "sleep:5" ]; ROLE });
"""


def footprint(pid):
    """The least over a while: a workload between two lives holds less, and one in them more."""
    sizes, descriptors = [], []
    for _ in range(50):
        status = pathlib.Path(f"/proc/{pid}/status").read_text()
        sizes.append(1024 * int(status.split("RssAnon:")[1].split()[0]))
        descriptors.append(len(os.listdir(f"/proc/{pid}/fd")))
        time.sleep(0.01)
    return min(sizes), min(descriptors)


def lives():
    return pathlib.Path("log.0.stdout").stat().st_size // 2


def one_long_run(case):
    seconds, extra = case
    measured = "--completions" in extra
    role = "" if measured else "background = true;"
    with trial(f"a run of {seconds} s with {extra}"):
        pathlib.Path("x.cfg").write_text(EXPERIMENT.replace("ROLE", role))
        process = start(["perfgroup", "-o", "/dev/null", "--format", "json", "-I", "2ms", "-l",
                         "log", "-c", f"{CPUS[0]},{CPUS[-1]}", "--timeout", "1h", "-f", "x.cfg",
                         *extra.split()])
        time.sleep(seconds / 5)
        (size, descriptors), earlier = footprint(process.pid), lives()
        time.sleep(seconds * 4 / 5)
        (last_size, last_descriptors), restarts = footprint(process.pid), lives() - earlier
        process.terminate()
        require(finish(process).status == -signal.SIGTERM and restarts, "it did not last")
        require_no_survivors()
        figures = (f"{extra}: {size >> 10} to {last_size >> 10} KiB, "
                   f"{descriptors} to {last_descriptors} descriptors over {restarts} restarts")
        require(last_size <= size + SLACK_BYTES + measured * BYTES_A_COMPLETION * restarts
                and last_descriptors <= descriptors + 30, figures)
        return figures


def endurance(_, short):
    return [(one_long_run, (5 if short else 300, extra))
            for extra in ("--completions 1G", "--record /dev/null")]
