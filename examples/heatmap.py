#!/usr/bin/python3
"""Draws a heat map of slowdowns from the runs of a study of pairs:

    perfgroup report --format runs FOLDER | heatmap.py map.png
"""

import sys

import matplotlib.pyplot as plt
import pandas as pd

texts = {"name": str, "neighbours": str, "cpus": str}
runs = pd.read_csv(sys.stdin, dtype=texts, keep_default_na=False)
runs = runs[(runs.measure == "wall") & (runs.status == "counted")]
runs = runs.assign(value=runs.value.astype(float))

# A mix is compared with the runs alone of its own round, on the same CPUs.
pairing = ["attempt_id", "round", "name", "cpus"]
alone = runs[runs.kind != "mix"].groupby(pairing).value.mean().rename("alone")
mixed = runs[runs.kind == "mix"].join(alone, on=pairing)
means = mixed.pivot_table(["value", "alone"], index="name", columns="neighbours")
matrix = means["value"] / means["alone"]
print(matrix.round(2))

plt.rcParams["text.parse_math"] = False
plt.colorbar(plt.imshow(matrix, cmap="Oranges"), label="slowdown")
plt.xticks(range(len(matrix.columns)), matrix.columns, rotation=90)
plt.yticks(range(len(matrix.index)), matrix.index)
plt.xlabel("aggressor")
plt.ylabel("victim")
plt.savefig(sys.argv[1], bbox_inches="tight")
