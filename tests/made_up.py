#!/usr/bin/env python3
"""Prints the runs of a made-up study of all pairs, whose true slowdowns are known."""

import argparse
import copy
import itertools
import json
import math
import pathlib
import random

MODEL = pathlib.Path(__file__).parent / "data/stored-0.1/study/runs.jsonl"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--noise", type=float, default=0.002, help="of each run, in its logarithm")
    parser.add_argument("--speed", type=float, default=1, help="of the machine")
    parser.add_argument("--slow", action="append", default=[], metavar="VICTIM,AGGRESSOR=RATIO",
                        help="by their positions. The others are 1")
    parser.add_argument("--steady-alone", action="store_true", help="only mixes have noise")
    parser.add_argument("--all", type=float, default=1, help="the slowdown of those others")
    parser.add_argument("--drift", action="append", default=[], type=int, metavar="POSITION",
                        help="this workload gets a tenth slower in each round")
    parser.add_argument("--planned", type=int, help="the rounds that were first asked for")
    parser.add_argument("--decide", action="store_true", help="the later rounds are --decide's")
    parser.add_argument("--kernel", default="6.1")
    return parser.parse_args()


def main():
    options = parse_options()
    chance = random.Random(options.seed)
    slowdowns = {tuple(map(int, pair.split(","))): float(ratio)
                 for pair, ratio in (each.split("=") for each in options.slow)}
    positions = range(len(options.names))
    pairs = list(itertools.combinations_with_replacement(positions, 2))
    runs = [("mix", number, pair, [0, 1]) for number, pair in enumerate(pairs)]
    runs += [(kind, None, [w], [slot])
             for kind in ("solo", "control") for w in positions for slot in (0, 1)]
    model = json.loads(MODEL.read_text().splitlines()[0])
    model["host"]["kernel"] = options.kernel
    count = itertools.count()
    planned = options.planned or options.rounds

    for number in range(options.rounds):
        for kind, mix, members, slots in chance.sample(runs, len(runs)):
            record = copy.deepcopy(model)
            record["run"] = next(count)
            record["study"].update(round=number, kind=kind, mix=mix, slots=slots, params={},
                                   method=2, attempt_id=str(options.seed),
                                   planned_rounds=planned, planned_mixes=len(pairs),
                                   looks=options.decide and number >= planned)
            record["workloads"] = []
            for index, w in enumerate(members):
                pair = (w, members[index - 1])
                slowdown = slowdowns.get(pair, options.all) if kind == "mix" else 1
                slowdown *= 1.1 ** number if w in options.drift else 1
                noise = 0 if options.steady_alone and kind != "mix" else options.noise
                wall = round(1e9 * slowdown * math.exp(chance.gauss(0, noise)) / options.speed)
                record["workloads"].append({
                    **model["workloads"][0], "index": index, "name": options.names[w],
                    "cpus": [slots[index]], "wall_ns": wall, "completion_wall_ns": [wall]})
            print(json.dumps(record, separators=(",", ":")))


main()
