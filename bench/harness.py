"""What the benchmarks share: a scratch folder, interleaved trials, and the printing of results."""

import json
import os
import random
import shutil
import statistics
import subprocess
import time

NOBODY = 65534


class Bench:
    """One user's view of the programs under test. The working directory is theirs."""

    def __init__(self, scale):
        self.scale = scale
        self.cpus = sorted(os.sched_getaffinity(0))[:2]

    def interleave(self, trials, **contenders):
        """Calls each contender in turn, `trials` times over, and returns their results by name."""
        results = {name: [] for name in contenders}
        for _ in range(max(2, round(trials * self.scale))):
            for name, contender in contenders.items():
                results[name].append(contender())
        return results


def run(*command, **options):
    """Runs a command that must succeed, in silence."""
    options.setdefault("stdout", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], stderr=subprocess.PIPE, **options)
    if done.returncode:
        said = ((done.stdout or b"") + done.stderr).decode()[-2000:]
        raise SystemExit(f"{command[0]} exited {done.returncode}: {said}")
    return done


def seconds(*command):
    """The wall time of a command, spawned as cheaply as Python can."""
    words = [str(word) for word in command]
    path = shutil.which(words[0])
    silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(path, words, os.environ, file_actions=silence), 0)
    elapsed = time.perf_counter() - start
    if status:
        raise SystemExit(f"{' '.join(words[:8])} failed with wait status {status}")
    return elapsed


def seconds_and_mebibytes(*command):
    """Wall time and peak memory. GNU time is small enough not to show in the peak."""
    elapsed = seconds("time", "-f", "%M", "-o", "peak", *command)
    with open("peak") as peak:
        return elapsed, int(peak.read()) / 1024


def summary_of(*arguments):
    return json.loads(run("perfgroup", *arguments, stdout=-1).stdout)


def write_numbers(path, count):
    with open(path, "w") as text:
        numbers = random.Random(1)
        text.writelines(f"{numbers.randrange(10**9)}\n" for _ in range(count))


def median(values):
    return statistics.median(values)


def p90(values):
    return sorted(values)[min(len(values) - 1, int(0.9 * len(values)))]


def heading(title):
    print(f"\n{title:<44}{'perfgroup':>11}{'peer':>11}{'ratio':>9}  peer or limit", flush=True)


def number(value, unit):
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f} {unit}".strip()


def show(title, unit, ours, theirs=None, peer=""):
    ratio = ""
    if theirs and ours > 0:
        ratio = f"1/{theirs / ours:.1f}" if ours < theirs else f"{ours / theirs:.2f}"
    other = "" if theirs is None else number(theirs, unit)
    print(f"  {title:<42}{number(ours, unit):>11}{other:>11}{ratio:>9}  {peer}", flush=True)


def compare(title, unit, results, peer, factor=1):
    """Shows the median and 90th percentile of results named `ours` and `theirs`."""
    for label, statistic in (("median", median), ("90th percentile", p90)):
        show(f"{title}, {label}", unit, factor * statistic(results["ours"]),
             factor * statistic(results["theirs"]), peer)
