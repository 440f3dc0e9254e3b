# shellcheck shell=sh disable=SC2034
# What the examples share: a scratch folder with some text to work on, and two CPUs.
set -eu

examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
awk -v lines="${LINES_OF_TEXT:-150000}" \
    'BEGIN { while (lines--) print int(rand() * 1e4), int(rand() * 1e9) }' >corpus.txt

# The first two that are allowed; on a machine with one, that one twice.
first=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
cpus="*,$first"
