"""Recording and reading profiles, beside perf record and perf report."""

import json
import os
import re

from harness import median, run, seconds_and_mebibytes, show


def recording(bench):
    victim = ["perfgroup", "load", "cpu", "--work", "200M"]
    pinned = ["taskset", "-c", bench.cpus[0], *victim]
    lost = []

    def own_time(*command):
        return 2e8 / float(re.search(rb"cpu: (\d+)", run(*command, stdout=-1).stdout).group(1))

    def ours():
        elapsed = own_time("perfgroup", "-o", "r.json", "--record", "a.data", "--call-graph",
                           "--sample", "cpu-clock", "--sample-freq", 4000, "--", *victim)
        with open("r.json") as report:
            lost.append(json.load(report)["recording"]["lost"])
        return elapsed

    results = bench.interleave(
        11, alone=lambda: own_time(*pinned), ours=ours,
        theirs=lambda: own_time("perf", "record", "-N", "-o", "b.data", "-g", "-e", "cpu-clock",
                                "-F", 4000, *pinned))
    alone = median(results["alone"])
    show("slowdown at 4 kHz with call graphs", "x", median(results["ours"]) / alone,
         median(results["theirs"]) / alone, "perf record")
    show("samples lost", "", sum(lost), peer="limit: 0")


def flat(bench):
    passes = max(1, round(100 * bench.scale))
    run("perfgroup", "-o", "r.json", "--record", "m.data", "--sample", "page-faults:u",
        "--sample-period", 1, "--", "workload", *(passes * ["faults:10000"]))
    with open("r.json") as report:
        samples = json.load(report)["recording"]["samples"]
    results = bench.interleave(
        5, ours=lambda: seconds_and_mebibytes("perfgroup", "profile", "m.data"),
        theirs=lambda: seconds_and_mebibytes("perf", "report", "--stdio", "-i", "m.data"))
    for index, (title, unit) in enumerate(((f"flat, on {samples:,} samples", "s"),
                                           ("its peak memory", "MiB"))):
        show(title, unit, *(median([each[index] for each in results[side]])
                            for side in ("ours", "theirs")), "perf report")
    os.remove("m.data")


ONCE = [recording, flat]
