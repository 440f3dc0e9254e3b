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
    return [*command, round(1.1 * 10**8 * LEAST_SECONDS / seconds(*command, 10**8))]


def study(*arguments):
    """The victim's slowdown, and the seconds that the study took."""
    began = time.perf_counter()
    summary = summary_of("study", "--format", "json", *arguments)
    return summary["mixes"][0]["workloads"][0], time.perf_counter() - began


def reach(victim):
    """How far the 95% interval reaches from the estimate, in percent."""
    return 100 * math.log(victim["slowdown"]["high"] / victim["slowdown"]["estimate"])


def both_ways(bench, name, command):
    """The switchbacks come between the two halves of the rounds, so that drift favours neither."""
    half = max(1, round(5 * bench.scale))
    pair = ["-c", ",".join(map(str, bench.cpus)), "--names", f"{name},stream",
            "--set", "stream.background=true", "--set", f"{name}.metrics=false",
            "--", *command, "--", "perfgroup", "load", "bandwidth"]
    _, first_half = study("--results", name, "--warmup", 0, "--rounds", half, *pair)
    duration = f"{max(2 * first_half / 10, 6):.0f}s"
    switched = {period: study("--results", f"{name}-{period}", f"--switchback={period}",
                              "--duration", duration, *pair) for period in ("1s", "200ms")}
    whole, second_half = study("--results", name, "--extend", "--rounds", 2 * half)

    peer = f"{2 * half} rounds of whole runs of {whole['solo_wall_ns'] / 1e9:.0f} s"
    for period, (victim, elapsed) in switched.items():
        title = f"{name}, periods from {period}"
        doubts = " ".join(victim["doubts"])
        show(f"{title}: time", "s", elapsed, first_half + second_half, peer)
        if not victim["slowdown"]:
            show(f"{title}: no figure", "", 0, peer=doubts)
            continue
        show(f"{title}: slowdown", "", victim["slowdown"]["estimate"],
             whole["slowdown"]["estimate"], doubts)
        show(f"{title}: reach", "%", reach(victim), reach(whole))


def switchback(bench):
    both_ways(bench, "xz", xz())
    both_ways(bench, "chase", chase())


ONCE = [switchback]
