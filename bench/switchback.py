"""A switchback beside whole runs: how wide its interval is in a tenth of their time."""

import math
import time

from harness import seconds, show, summary_of, write_numbers

LEAST_SECONDS = 20


def xz():
    write_numbers("trial.txt", 500_000)
    count = 500_000 * LEAST_SECONDS / seconds("xz", "-6", "-c", "trial.txt")
    write_numbers("numbers.txt", round(count))
    return ["xz", "-6", "-c", "numbers.txt"]


def chase():
    command = ["perfgroup", "load", "cache", "--work"]
    fastest = min(seconds(*command, 10**8) for _ in range(5))
    return [*command, round(1.1 * 10**8 * LEAST_SECONDS / fastest)]


class Study:
    """A results folder, with its victim's summary and the seconds that all its runs took."""

    def __init__(self, folder):
        self.folder, self.victim, self.seconds = folder, None, 0

    def run(self, *arguments):
        began = time.perf_counter()
        summary = summary_of("study", "--format", "json", "--results", self.folder, *arguments)
        self.victim = summary["mixes"][0]["workloads"][0]
        self.seconds += time.perf_counter() - began


def reach(victim):
    """How far the 95% interval reaches from the estimate, in percent."""
    return 100 * math.log(victim["slowdown"]["high"] / victim["slowdown"]["estimate"])


def both_ways(bench, name, command):
    """Each kind of switchback gets a tenth of the time of the whole runs. The one run comes in
    their middle, and the short ones between them, so that a busy host favours no method."""
    steps = max(2, round(5 * bench.scale))
    pair = ["-c", ",".join(map(str, bench.cpus)), "--names", f"{name},stream",
            "--set", "stream.background=true", "--set", f"{name}.metrics=false",
            "--", *command, "--", "perfgroup", "load", "bandwidth"]
    whole, spread, single = (Study(f"{name}-{kind}") for kind in ("whole", "spread", "single"))

    whole.run("--warmup", 0, "--rounds", 2, *pair)
    spread.run("--switchback", "--duration", f"{max(whole.seconds / 10, 6):.0f}s", *pair)
    for step in range(2, steps + 1):
        whole.run("--extend", "--rounds", 2 * step)
        spread.run("--extend", "--rounds", step)
        if step == steps // 2 + 1:
            duration = max(whole.seconds / step * steps / 10, 6)
            single.run("--switchback", "--duration", f"{duration:.0f}s", *pair)

    peer = f"{2 * steps} rounds of whole runs of {whole.victim['solo_wall_ns'] / 1e9:.0f} s"
    for title, study in {f"{name}, one run": single, f"{name}, {steps} runs": spread}.items():
        victim = study.victim
        doubts = " ".join(victim["doubts"])
        show(f"{title}: time", "s", study.seconds, whole.seconds, peer)
        if not victim["slowdown"]:
            show(f"{title}: no figure", "", 0, peer=doubts)
            continue
        show(f"{title}: slowdown", "", victim["slowdown"]["estimate"],
             whole.victim["slowdown"]["estimate"], doubts)
        show(f"{title}: reach", "%", reach(victim), reach(whole.victim))


def switchback(bench):
    both_ways(bench, "xz", xz())
    both_ways(bench, "chase", chase())


ONCE = [switchback]
