#!/bin/sh
# A step of a pipeline: make a study, and compare it with the one that is kept in $BASELINE.
#
#     gate.sh --mixes pairs -f programs.cfg
#
# The arguments are those of `perfgroup study`. The report goes to $REPORT, as Markdown.
# It exits 0 if no slowdown has risen by more than $LIMIT, 3 if one has, and 4 if the data cannot
# tell. The first study becomes the baseline; with ACCEPT=yes, so does this one.
set -eu

: "${BASELINE:=perfgroup-baseline}" "${REPORT:=perfgroup.md}" "${LIMIT:=10%}" "${ACCEPT:=no}"
latest=$BASELINE.latest

rm -rf "$latest"
perfgroup study --results "$latest" --format markdown -o "$REPORT" "$@"

if [ -e "$BASELINE" ] && [ "$ACCEPT" != yes ]; then
    exec perfgroup compare --fail-above "$LIMIT" --format markdown -o "$REPORT" "$BASELINE" "$latest"
fi

if ! perfgroup report --format json "$latest" | grep -q '"missing": *0[,}]'; then
    echo "This study lacks runs, so it does not become the baseline." >&2
    exit 4
fi

rm -rf "$BASELINE.former"
[ ! -e "$BASELINE" ] || mv "$BASELINE" "$BASELINE.former"
mv "$latest" "$BASELINE"
echo "This study is now the baseline, in $BASELINE."
