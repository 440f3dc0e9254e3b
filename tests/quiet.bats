#!/usr/bin/env bats
# Tests that disturb others, or that others would disturb. They run alone.
load common

@test "there is no fixed limit on workloads, and the descriptor limit is raised" {
    local specs=() map=""
    for _ in {1..300}; do
        specs+=(-- true)
        map+="$A,"
    done
    ulimit -Sn 64
    measure --until all -c "$map" "${specs[@]}"
    holds '[.workloads[] | select(.exit_code == 0)] | length == 300'
}
