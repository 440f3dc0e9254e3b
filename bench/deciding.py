"""How soon a study has its answers: beside release 0.2, and with --decide beside fixed rounds."""

import json
import os
import pathlib
import subprocess
import time

from harness import median, run, show, summary_of, write_numbers

RELEASE_0_2 = "68b22a14f609a1e4951af91c5aaac77765570e7d"
SOURCE = pathlib.Path(__file__).resolve().parent.parent


def decided(summary):
    return len({(mix["mix"], each["name"]) for mix in summary["mixes"]
                for each in mix["workloads"] if each["finding"] != "undecided"})


def release_0_2():
    """The program that $PERFGROUP_0_2 names, or else one built from the history; or None."""
    if "PERFGROUP_0_2" in os.environ:
        return os.environ["PERFGROUP_0_2"]
    archive = subprocess.run(["git", "-C", SOURCE, "archive", "--prefix=0.2/", RELEASE_0_2],
                             capture_output=True)
    if archive.returncode:
        return None
    run("tar", "-x", input=archive.stdout)
    run("sh", "-c", "cd 0.2 && autoreconf -i && ./configure && make -j2 perfgroup")
    return os.path.abspath("0.2/perfgroup")


def eight_programs():
    """Each takes about a tenth of a second."""
    write_numbers("small.txt", 25000)
    write_numbers("large.txt", 150000)
    with open("sums.c", "w") as source:
        source.writelines(f"int f{n}(int *a) {{ int s = 0; while (*a) s += *a++ % {n + 2}; "
                          "return s; }\n" for n in range(25))
    commands = [["xz", "-6", "-c", "small.txt"], ["gzip", "-9", "-c", "large.txt"],
                ["bzip2", "-c", "large.txt"], ["sort", "-R", "small.txt"],
                ["jq", "-s", "sort | add", "large.txt"], ["cc", "-O2", "-S", "-o", "-", "sums.c"],
                ["awk", "{ seen[$1]++ }", "large.txt"],
                ["python3", "-c", "sum(n * n for n in range(1500000))"]]
    return [word for command in commands for word in ["--", *command]]


def time_to_decide(program, folder, arguments, cells):
    """The seconds and rounds after which `program` itself reports so many cells; or None."""
    began = time.perf_counter()
    run(program, "study", "--decide", "--results", folder, "--time-limit", "5m", *arguments)
    elapsed = time.perf_counter() - began
    with open(f"{folder}/runs.jsonl") as file:
        runs = [(json.loads(line), line) for line in file]
    for rounds in range(2, runs[-1][0]["study"]["round"] + 2):
        early = [(record, line) for record, line in runs if record["study"]["round"] < rounds]
        report = run(program, "report", "--format", "json", "-", stdout=-1,
                     input="".join(line for _, line in early).encode())
        if decided(json.loads(report.stdout)) >= cells:
            share = sum(each["time_ns"] for each, _ in early) / sum(e["time_ns"] for e, _ in runs)
            return elapsed * share, rounds
    return None


def matrix(bench):
    """All pairs of eight programs on one CPU, until 90% of the 64 cells are decided."""
    old = release_0_2()
    if not old:
        print("  matrix: skipped. Set PERFGROUP_0_2 to the program of release 0.2", flush=True)
        return
    arguments = ["--mixes", "pairs", "-c", f"{bench.cpus[0]},{bench.cpus[0]}", *eight_programs()]
    folders = (f"matrix-{number}" for number in range(1000))
    results = bench.interleave(
        3, ours=lambda: time_to_decide("perfgroup", next(folders), arguments, 58),
        theirs=lambda: time_to_decide(old, next(folders), arguments, 58))
    for index, (title, unit) in enumerate([("time until 90% of 64 cells are decided", "s"),
                                           ("rounds until then", "")]):
        ours, theirs = (median([each[index] if each else float("inf") for each in results[who]])
                        for who in ("ours", "theirs"))
        show(title, unit, ours, theirs, "release 0.2" + ("" if index else ". Aim: 1/3"))


def decisions(bench):
    """All pairs of four programs, with fixed rounds and then with --decide for as long."""
    write_numbers("a.txt", round(60000 * bench.scale))
    programs = ["--", "xz", "-6", "-c", "a.txt", "--", "gzip", "-9", "-c", "a.txt",
                "--", "sort", "-R", "a.txt", "--", "bzip2", "-c", "a.txt"]
    folders = (f"decisions-{number}" for number in range(1000))
    spans = []

    def study(*options):
        return decided(summary_of("study", "--format", "json", "--mixes", "pairs", "--results",
                                  next(folders), *options, *programs))

    def fixed():
        began = time.perf_counter()
        cells = study("--rounds", 12)
        spans.append(time.perf_counter() - began)
        return cells

    results = bench.interleave(
        4, theirs=fixed, ours=lambda: study("--decide", "--time-limit", f"{spans[-1]:.1f}s"))
    show(f"cells of 16 decided in {median(spans):.0f} s, --decide", "", median(results["ours"]),
         median(results["theirs"]), f"12 fixed rounds. All: {results}")


ONCE = [matrix, decisions]
