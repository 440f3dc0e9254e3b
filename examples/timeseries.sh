#!/bin/sh
# A time series: the phases of sort, as page faults in each 20 ms, from CSV.
# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

perfgroup -q -o series.csv -I 20ms -- sort corpus.txt
awk -F, '$1 == "interval" && $7 == "page-faults" { printf "%6.0f ms %6s faults\n", $3 / 1e6, $8 }' series.csv
