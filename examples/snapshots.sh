#!/bin/sh
# Snapshots in mid-run: SIGUSR1 asks for one, and SIGINT ends the run with a last report.
# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

perfgroup -o run.json -- sh -c ': >started; exec gzip </dev/zero >/dev/null' &
perfgroup=$!
until [ -e started ]; do sleep 0.05; done

for snapshot in 1 2 3; do
    sleep 0.2
    kill -USR1 $perfgroup
    until [ "$(wc -l <run.json)" -ge $snapshot ]; do sleep 0.01; done
done
kill -INT $perfgroup
wait $perfgroup || [ $? = 130 ]

jq -r '"\(.type) at \(.time_ns / 1e6 | round) ms: task-clock \(.workloads[0].counters[0].value) ns"' run.json
