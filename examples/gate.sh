#!/bin/sh
# A step of a pipeline: is a new build slower than the old one? Both run in one study, in turns, so
# nothing has to be kept from earlier pipelines.
#
#     gate.sh 'old/xz -c data.tar' 'new/xz -c data.tar' --time-limit 20m
#
# Each command is a list of words, and no line for a shell.
# Further arguments are options of `perfgroup study`. The report goes to $REPORT, as Markdown.
# It exits 0 if the new build takes less than $LIMIT times as long, 3 if it takes longer, and 4 if
# the runs cannot tell.
set -eu

: "${REPORT:=perfgroup.md}" "${LIMIT:=1.03}"

if [ $# -lt 2 ]; then
    echo "Usage: gate.sh 'OLD COMMAND' 'NEW COMMAND' [OPTION...]" >&2
    exit 64
fi
old=$1 new=$2
shift 2
# If the study cannot start, an earlier answer must not stand for it.
rm -f "$REPORT"

# `true` only holds the place of the workload, whose command is then set.
exec perfgroup study --decide --require "new:build<$LIMIT" --format markdown -o "$REPORT" \
    --names build --set "build.command=$old" --variant "new:build.command=$new" "$@" -- true
