"""Studies, reports and the built-in loads."""

import collections
import itertools
import json
import os
import random
import re
import subprocess

from harness import median, run, seconds, seconds_and_mebibytes, show, summary_of, write_numbers


def overhead(bench):
    rounds = max(10, round(100 * bench.scale))
    folders = (f"overhead-{number}" for number in range(1000))

    def ours():
        folder = next(folders)
        elapsed = seconds("perfgroup", "study", "--results", folder, "--rounds", rounds,
                          "--warmup", 0, "--", "true", "--", "true")
        with open(f"{folder}/runs.jsonl") as runs:
            own = [json.loads(line)["time_ns"] / 1e9 for line in runs]
        return (elapsed - sum(own)) / len(own)

    def theirs():
        elapsed = seconds("hyperfine", "-N", "-r", 5 * rounds, "--export-json", "h.json", "true")
        with open("h.json") as report:
            return elapsed / (5 * rounds) - json.load(report)["results"][0]["mean"]

    results = bench.interleave(5, ours=ours, theirs=theirs)
    show("a study's overhead for each run", "ms", 1e3 * median(results["ours"]),
         1e3 * median(results["theirs"]), "hyperfine -N")


def report(bench):
    """One real round, stored over and over with other round numbers."""
    run("perfgroup", "study", "--results", "seed", "--rounds", 1, "--mixes", "pairs",
        *(5 * ["--", "true"]))
    with open("seed/runs.jsonl") as runs:
        lines = runs.readlines()
    rounds = -(-round(100000 * bench.scale) // len(lines))
    with open("many.jsonl", "w") as many:
        for number in range(rounds):
            many.writelines(line.replace('"round":0', f'"round":{number}') for line in lines)
    elapsed, peak = seconds_and_mebibytes("perfgroup", "report", "many.jsonl")
    show(f"report on {rounds * len(lines):,} runs", "s", elapsed,
         seconds("jq", "empty", "many.jsonl"), "jq, only parsing")
    show("its peak memory", "MiB", peak, peer="limit: 200 MiB")
    os.remove("many.jsonl")


def planning(bench):
    def sweep(points):
        with open("sweep.cfg", "w") as file:
            file.write(f"sweep = {{ n = {list(range(points))}; }}; workloads = ("
                       '{ command = [ "echo", "{n}" ]; }, { command = [ "true" ]; });')
        return seconds("perfgroup", "study", "--dry-run", "-f", "sweep.cfg")

    show("planning a sweep of 10,000 points", "s", sweep(10000), sweep(1000), "1,000 points")


def bandwidth(bench):
    def output(*command):
        done = run("taskset", "-c", bench.cpus[0], *command, stdout=-1)
        return (done.stdout + done.stderr).decode()

    def load(direction):
        text = output("perfgroup", "load", "bandwidth", direction, "--duration", 2)
        return float(text.split()[2]) / 1e9

    def stream():
        text = output("stress-ng", "--stream", 1, "--stream-l3-size", "32M", "--timeout", 6,
                      "--metrics")
        rates = re.search(r"([\d.]+) MB read/sec, ([\d.]+) MB write/sec", text)
        return sum(map(float, rates.groups())) * 2**20 / 1e9

    results = bench.interleave(3, write=lambda: load("--write"), read=lambda: load("--read"),
                               stream=stream, memset=lambda: float(output("probe", "memset")))
    best = max(("stream", "memset"), key=lambda peer: median(results[peer]))
    for direction in ("write", "read"):
        show(f"load bandwidth --{direction}", "GB/s", median(results[direction]),
             median(results[best]), f"the better of stress-ng and memset: {best}")


def reruns(bench):
    """The same study, over and over. Any change that `compare` finds is a false alarm."""
    write_numbers("b.txt", 25000)
    folders = [f"rerun-{number}" for number in range(1 + max(2, round(20 * bench.scale)))]
    for folder in folders:
        run("perfgroup", "study", "--results", folder, "--mixes", "pairs",
            "--", "xz", "-6", "-c", "b.txt", "--", "sort", "-R", "b.txt")

    def tally(title, pairs):
        alarms, figure_alarms, answers = 0, 0, collections.Counter()
        for pair in pairs:
            done = subprocess.run(["perfgroup", "compare", "--fail-above", "5%", "--format", "json",
                                   *pair], capture_output=True)
            comparison = json.loads(done.stdout)
            alarms += any(each["finding"] in ("slower", "faster") for each in comparison["changes"])
            figure_alarms += any(each["finding"] in ("slower", "faster")
                                 for each in comparison["figures"])
            answers[comparison["answer"]] += 1
        show(f"false alarms in {len(pairs)} {title}", "%", 100 * alarms / len(pairs),
             peer=f"limit: 5%. At --fail-above 5%: {dict(answers)}")
        show("the same in the times themselves", "%", 100 * figure_alarms / len(pairs),
             peer="limit: 5%")

    tally("reruns", [(folders[0], folder) for folder in folders[1:]])
    tally("pairs of those", list(itertools.combinations(folders, 2)))


def placing(bench):
    """The pairs that `place` asks for are measured, from a made-up matrix."""
    chance = random.Random(1)
    traits = {f"w{number}": (chance.random(), chance.random()) for number in range(200)}
    pairs = [[name, name] for name in traits]
    with open("matrix.csv", "w") as matrix:
        print("victim,aggressor,slowdown", file=matrix)
        while pairs:
            for victim, aggressor in {*map(tuple, pairs), *(tuple(pair[::-1]) for pair in pairs)}:
                slowdown = 1 + traits[victim][0] * traits[aggressor][1] + chance.gauss(0, 0.01)
                print(f"{victim},{aggressor},{slowdown}", file=matrix, flush=True)
            pairs = summary_of("place", "--format", "json", "matrix.csv")["measure_next"]
    for objective in ("antt", "max"):
        show(f"predicting and placing 200, by {objective}", "s",
             seconds("perfgroup", "place", "--minimize", objective, "-o", "p.json", "matrix.csv"),
             seconds("jq", "empty", "p.json"), "jq, only parsing the answer. Limit: 2 s")


ONCE = [overhead, report, planning, bandwidth, reruns, placing]
