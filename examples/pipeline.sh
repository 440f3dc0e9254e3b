#!/bin/sh
# A scripted pipeline: JSON on standard output, and a status that says whether to trust it.
# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

for level in 1 6 9; do
    perfgroup -q -o - --format json --repeat 3 -- gzip "-$level" '<' corpus.txt >runs.json
    jq -rs --arg level "$level" '
        "gzip -\($level): \(map(.workloads[0].wall_ns) | min / 1e6 | round) ms at best",
        (map(.warnings[]) | unique[] | "  warning: \(.)")' runs.json
done
