"""Every two options together. It finds most under AddressSanitizer."""

import itertools
import os
import random
import re
import subprocess

from harness import CPUS, finish, records_in, require, require_explained, require_no_survivors
from harness import start, trial

A, B = CPUS[0], CPUS[-1]
# A use of each option that takes a value; any other is a flag.
VALUES = {
    "budget": "page-faults=20", "call-graph": "fp", "completions": "2", "cpu-list": f"{A},{B}",
    "delay": "1ms", "duration": "20ms", "event": "cs,faults", "format": "json", "grace": "10ms",
    "interval": "1ms", "log-base": "log", "match": "^no-such-name$", "max-rounds": "2",
    "mixes": "pairs", "names": "a,b", "output": "r.csv", "pid": "1", "place": "same",
    "precise-ip": "0", "precision": "99%", "ready-timeout": "1s", "record": "p.data", "repeat": "3",
    "results": "s", "rounds": "2", "sample": "faults", "sample-freq": "500",
    "sample-period": "100000", "seed": "1", "separator": "--",
    "set": "true.env=A=b", "metric": "true.m=(x)", "throughput": "true.t=(x)", "setup": "true",
    "teardown": "true", "variant": "v:true.nice=19", "protect": "true", "victim": "true",
    "copies": "2", "random": "1", "time-limit": "1m", "margin": "3%", "redo": "true",
    "require": "true<99", "figure": "rounds", "match-full": "^no-such-name$", "job-timeout": "1s",
    "shard": "1/2", "system": "cs", "sweep": "place=same", "table": "slowdowns", "label": "tab:a",
    "system-cpus": str(A), "timeout": "1s", "until": "all", "warmup": "0",
    "switchback": "20ms", "cgroup": "/no-such-cgroup", "unit": "no-such-unit", "container": "-",
    "largest": "place", "smallest": "place",
}
# These need more than the two commands: a file, a folder, or a cluster.
LEFT_OUT = {"file", "jobs", "like", "slurm", "help", "usage", "version"}
# Without these a study takes long, and a run leaves no records to check.
BASES = {"run": ["-o", "r.json"], "study": ["--rounds=1"]}


def options_of(command):
    text = subprocess.run(["perfgroup", command, "--help"], capture_output=True, text=True).stdout
    found = re.findall(r"^ {2,6}(?:-., )?--([a-z-]+)(=?)", text, re.MULTILINE)
    unknown = [name for name, takes in found if takes and name not in {*VALUES, *LEFT_OUT}]
    require(not unknown, f"pairs.py has no value for {unknown}")
    return [f"--{name}={VALUES[name]}" if name in VALUES else f"--{name}"
            for name, _ in found if name not in LEFT_OUT]


def one_pair(words):
    # On a noisy machine, a study of `true` may stay undecided for all its 100 rounds.
    if "--decide" in words and not any(word.startswith("--max-rounds") for word in words):
        words = [*words, "--max-rounds=3"]
    # Process 1 may never use up a budget.
    if "--pid=1" in words and any(word.startswith("--budget") for word in words):
        words = [*words, "--timeout=1s"]
    # Noise can make a switchback lengthen its periods, until they fill all the time that it has.
    if "--switchback=20ms" in words and "--timeout=1s" not in words:
        words = [*words, "--timeout=4s"]
    with trial(" ".join(words)):
        process = start(["perfgroup", *words, "--", "true", "--", "true"],
                        env={**os.environ, "MALLOC_PERTURB_": "165"})
        ending = finish(process)
        require(not re.search("Sanitizer|runtime error", ending.said), "a sanitizer objects")
        if ending.status not in (0, 1, 3, 4, 124):
            require_explained(ending, 64, 125)
        if "--dry-run" not in words:
            records_in("r.json")
        require_no_survivors()
        return f"{words[0]} exited {ending.status}"


def pairs(seed, short):
    cases = [[command, *base, *pair] for command, base in BASES.items()
             for pair in itertools.combinations(options_of(command), 2)]
    chosen = random.Random(seed).sample(cases, 400) if short else cases
    return [(one_pair, case) for case in [["run", "--system=cs", "-r3", "-or.json"], *chosen]]
