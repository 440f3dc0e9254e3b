"""A long run with intervals and restarts keeps its memory and descriptors."""

import os
import pathlib
import signal
import time

from harness import CPUS, finish, require, require_no_survivors, start, trial

# The report lists each completion's time, in a list that doubles as it grows.
BYTES_A_COMPLETION = 32
SLACK_BYTES = 256 << 10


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
    with trial(f"a run of {seconds} s {extra}"):
        process = start(["perfgroup", "-o", "/dev/null", "--format", "json", "-I", "2ms",
                         "-l", "log", "--completions", "1G", "-c", f"{CPUS[0]},{CPUS[-1]}",
                         *extra.split(), "--", "workload", "say:x",
                         "--", "workload", "forks:2", "sleep:5"])
        time.sleep(seconds / 5)
        (size, descriptors), earlier = footprint(process.pid), lives()
        time.sleep(seconds * 4 / 5)
        (last_size, last_descriptors), restarts = footprint(process.pid), lives() - earlier
        process.terminate()
        require(finish(process).status == -signal.SIGTERM and restarts, "it did not last")
        require_no_survivors()
        figures = (f"{extra or 'plain'}: {size >> 10} to {last_size >> 10} KiB, "
                   f"{descriptors} to {last_descriptors} descriptors over {restarts} restarts")
        require(last_size <= size + SLACK_BYTES + 2 * BYTES_A_COMPLETION * restarts
                and last_descriptors <= descriptors + 30, figures)
        return figures


def endurance(_, short):
    return [(one_long_run, (5 if short else 300, extra)) for extra in ("", "--record /dev/null")]
