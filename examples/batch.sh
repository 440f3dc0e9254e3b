#!/bin/sh
# A pinned batch: nine jobs, each alone on the next free CPU, with its own counters.
# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

names=
set --
for level in 1 2 3 4 5 6 7 8 9; do
    names=$names${names:+,}gzip-$level
    set -- "$@" -- gzip "-$level" '<' corpus.txt
done
perfgroup --queue -q -o - --names "$names" "$@"
