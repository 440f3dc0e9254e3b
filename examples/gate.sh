#!/bin/sh
# A step of a pipeline: make a study, and compare it with the one that is kept in $BASELINE.
#
#     gate.sh --mixes pairs -f programs.cfg
#
# The arguments are those of `perfgroup study`. The report goes to $REPORT, as Markdown.
# It exits 0 if nothing has got worse by more than $LIMIT, 3 if something has, and 4 if the data
# cannot tell or there is no baseline. With ACCEPT=yes, this study becomes the baseline.
set -eu

: "${BASELINE:=perfgroup-baseline}" "${REPORT:=perfgroup.md}" "${LIMIT:=10%}" "${ACCEPT:=no}"
latest=$BASELINE.latest

if [ ! -e "$BASELINE" ] && [ "$ACCEPT" != yes ]; then
    echo "There is no baseline to compare with. Make one with ACCEPT=yes." | tee "$REPORT" >&2
    exit 4
fi

rm -rf "$latest"
perfgroup study --results "$latest" --format markdown -o "$REPORT" "$@"

if [ "$ACCEPT" != yes ]; then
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
