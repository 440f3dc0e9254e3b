#!/bin/sh
# A profile of two workloads that run together. The result is perf.data, which perf reads too.
# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

perfgroup -q -o run.json --record run.data --until all -c "$cpus" \
    -- sort corpus.txt -- awk '{ seen[$1]++ }' corpus.txt
perfgroup profile --threshold 3 run.data
