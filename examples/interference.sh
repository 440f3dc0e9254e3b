#!/bin/sh
# An interference experiment: xz alone, beside sort on another CPU, and sharing a CPU with it.
# --restart keeps the shorter one running, so that the longer one never has the machine to itself.
# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

echo "== xz alone"
perfgroup -q -o - -- xz -3 -c '<' corpus.txt

printf '\n== beside sort\n'
perfgroup -q -o - --restart -c "$cpus" -- xz -3 -c '<' corpus.txt -- sort corpus.txt

printf '\n== on the same CPU as sort\n'
perfgroup -q -o - --restart --place same -- xz -3 -c '<' corpus.txt -- sort corpus.txt
