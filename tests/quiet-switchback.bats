#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The figures of switchbacks whose answers are known. They run alone.
load common
load switchback

@test "two loops on one CPU slow each other by 2, and their waiting shows why" {
    need_counters
    switch 0 100ms --duration 12s -c "$A,$A" --set v.progress=task-clock -- workload spin:100000 -- perfgroup load cpu
    holds 'all(.mixes[0].workloads[]; .measure == "progress" and .finding == "slower" and (.slowdown.estimate | near(2; 0.05)))'
    holds '[.mixes[0].workloads[].progress] == ["task-clock", "io"] and (warning("progress-misleads") | test("^.v. "))'
    of_victim '(.cpu_slowdown.estimate | near(1; 0.01)) and .gained.cpu_wait_ns > 0.8 * .gained.wall_ns'
    holds '.mixes[0] | (.stp.estimate | near(1; 0.05)) and .stp.low < .stp.high'
}

@test "a sleeping neighbour is negligible, in a run that has no other" {
    beside_sleeper 200ms --duration 8s -- 0 100000:1:1
    of_victim '.finding == "negligible" and (.doubts - ["other-load"]) == []'
    holds '.runs == 1 and (.mixes[0].switchback | .washout_ns * 2 == .period_ns and .blocks >= 6)'
}

@test "phases of unlike sensitivity and pace give the ratio of the whole times, and show where it falls" {
    beside_sleeper 100ms -- 0 5000:3:1 5000:1:10
    of_victim '(.slowdown.estimate | near(2; 0.1)) and (.solo_wall_ns | near(1e10; 0.12))'
    of_victim '[.phases[] | select(.to_ns < 4e9).slowdown.estimate] | length > 2 and (sort[length / 2 | floor] | near(3; 0.1))'
    of_victim '[.phases[] | select(.from_ns > 6.5e9).slowdown.estimate] | length > 2 and (sort[length / 2 | floor] | near(1; 0.1))'
    holds 'w(0).restarts == 0' s/runs.jsonl
    # As if Ctrl-Z had come after the last whole block.
    jq -c '.time_ns += 1e11 | .paused_ns = 1e11' s/runs.jsonl >suspended.json
    exits 0 perfgroup report --format json -o r.json suspended.json
    of_victim '.solo_wall_ns < 1.5e10'
}

@test "a carry-over that short periods would hide is unsettled, passes no limit, and is not negligible" {
    switch 4 100ms --duration 10s --require 'v<1.5' --set n.background=true -- victim pid 1500 100000:2:1 -- "${sleeper[@]}"
    of_victim '(.doubts | index("unsettled")) and .finding != "negligible"'
    holds '.requirements[0].reason | test("unsettled")'
}

@test "even a brief run with periods of 40 ms sees that carry-over, and compare finds nothing in it" {
    local seed
    for seed in 1 2; do
        beside_sleeper 40ms --duration 6s --seed "$seed" -- 1500 100000:2:1
        of_victim '(.doubts | index("unsettled")) and .finding != "negligible"'
        holds '[.switchback.blocks[] | select(.period_ns > 4e7)][0].periods[-1].alone == null' s/runs.jsonl
        mv s "s$seed"
    done
    exits 0 perfgroup compare --slowdowns-only --format json s1 s2
    holds '[.changes[].finding] == ["undecided"]' out
}

@test "periods grow for a cost that doubles with a time constant of 1.5 s" {
    beside_sleeper 1s --duration 35s -- 1500 100000:2:1
    has err "periods now last .*'v' had not settled"
    holds '.mixes[0].switchback.period_ns >= 2e9'
    of_victim '.slowdown.estimate > 1.3 and ((.doubts | index("unsettled")) or .slowdown.estimate > 1.9)'
}

@test "once the rate settles in longer periods, the figure is the true one" {
    beside_sleeper 200ms -- 100 4000:2:1
    of_victim '(.slowdown.estimate | near(2; 0.05)) and (.doubts | index("unsettled") | not)'
    holds '.mixes[0].switchback.period_ns >= 8e8'
    exits 0 perfgroup report --format runs s
    has out '^0,mix,0,.*,v,n,progress,.*,set-aside,.*,0,[0-9]+.$'
    jq -c '.switchback.progress[0].of_completion *= 100' s/runs.jsonl >short.json
    exits 0 perfgroup report --format json short.json
    holds 'warning("partial") | test("lacks the start of its run")' out
}

@test "a run without a duration has a long block, however soon its workloads finish" {
    beside_sleeper 50ms --timeout 20s -- 0 200:2:1
    holds 'any(.switchback.blocks[]; .period_ns > 5e8)' s/runs.jsonl
}

@test "periods grow only as far as a timeout has room, and it fails no run whose work is done" {
    beside_sleeper 200ms --timeout 9s -- 1500 4000:2:1
    of_victim '.slowdown != null'
    holds '.time_ns < 10e9 and all(.switchback.blocks[]; .period_ns < 1.3e9)' s/runs.jsonl
    rm -r s
    switch 1 200ms --timeout 3s --set n.background=true -- victim pid 0 100000:2:1 -- "${sleeper[@]}"
    holds '.failures[0].why == "it timed out"'
}

@test "load that comes only with the neighbour is seen in those periods, and bars the figure" {
    need_counters
    # shellcheck disable=SC2089
    taskset -c "$A" bash -c 'until [[ -s pid ]]; do sleep 0.01; done; read -r n <pid
        while read -r _ _ state _ <"/proc/$n/stat"; do [[ $state != T ]] || sleep 0.02; done' 3>&- 2>&- &
    started+=($!)
    switch 4 500ms --duration 7s -c "$A,$B" --require 'v<9' --set n.background=true \
        -- perfgroup load cpu -- "${sleeper[@]}"
    of_victim '.doubts | index("uneven-load") and index("other-load")'
    holds 'warning("uneven-load") | test("in the mix than alone, so its slowdown is too high")'
}

@test "a block that other load has spoilt is left out" {
    need_counters
    switch 0 1s --duration 13s -c "$A,$B" --set n.background=true \
        --setup "(sleep 4.5; taskset -c $A workload spin:500) >/dev/null 2>&1 &" -- perfgroup load cpu -- "${sleeper[@]}"
    holds '.mixes[0].switchback.disturbed >= 1 or (.mixes[0] | w(0).doubts | index("other-load"))'
    holds '.runs == 1 and .set_aside == 0'
}

@test "progress in bursts gets longer periods" {
    switch 0 40ms -c "$A,$A" -- sh -c 'for i in $(seq 60); do workload spin:50; head -c 100M /dev/zero >/dev/null; done' -- perfgroup load cpu
    has err "periods now last .*'v' makes its progress in bursts"
    of_victim '.slowdown.estimate | between(1.3; 3)'
}

@test "progress that follows the clock is no finding" {
    need_counters
    switch 4 200ms --duration 5s -c "$A,$A" --require 'v<1.5' \
        -- sh -c 'workload spin:100000 & exec victim none 0 100000:1:1' -- perfgroup load cpu --duration 100s
    of_victim '(.doubts | index("unlike-work")) and .finding == "undecided"'
}

@test "a victim that waits for its paused neighbour is in doubt" {
    beside_sleeper 100ms --duration 3s -- 0 100000:0.5:1
    of_victim '.doubts | index("held-up")'
}

@test "rounds add the variation between runs" {
    switch 0 100ms --duration 2s --rounds 3 --set n.background=true \
        -- sh -c 'exec victim pid 0 100000:$((2 + PERFGROUP_ROUND)):1' -- "${sleeper[@]}"
    of_victim '(.round_slowdowns | (.[0] | near(2; 0.1)) and (.[2] | near(4; 0.1))) and .slowdown.low < 2 and .slowdown.high > 4'
    exits 0 perfgroup report s
    is "$(xargs -d '\n' <out | grep -c 'include the variation between runs')" 1
}

@test "limits, sweeps, variants of the neighbour and their ranking work as in any study" {
    switch 3 100ms --duration 2s --sweep by=1,3 --require 'v<2' --set n.background=true \
        -- victim pid 0 '100000:{by}:1' -- "${sleeper[@]}"
    holds '[.requirements[0].checks[].answer] == ["holds", "broken"]'
    rm -r s
    switch 0 100ms --duration 4s -c "$A,$A" --variant polite:n.nice=19 --protect v --require 'polite:v<0.8' \
        --set n.background=true -- perfgroup load cpu -- perfgroup load cpu
    holds '[.rankings[0][] | .variant, .rank] == ["polite", 1, "default", 2]'
    holds '.mixes[1] | w(0).versus_default | (.estimate | near(0.51; 0.15)) and .low < .estimate'
}

@test "--decide stops after one run that decides, and --extend adds another" {
    beside_sleeper 100ms --duration 2s --decide -- 0 100000:2:1
    holds '.runs == 1'
    exits 0 perfgroup study --extend --rounds 2 --results s -o r.json
    holds '.runs >= 2 and .mixes[0].rounds == .runs'
    refused 64 switchback study --extend --switchback=200ms --results s
}

@test "whole runs and a switchback of the same pair agree, by compare" {
    local pair=(--names "v,n" -c "$A,$A" -- workload spin:300 -- workload spin:300)
    need_counters
    exits 0 perfgroup study --results whole --rounds 3 "${pair[@]}"
    exits 0 perfgroup study --results switched --switchback=100ms --set v.progress=task-clock \
        --set n.progress=task-clock "${pair[@]}"
    exits 0 perfgroup compare --format json whole switched
    holds '[.changes[].ratio.estimate] | length == 2 and all(near(1; 0.2))' out
    holds 'all(.changes[]; .old_solo == null and .new_solo > 0)' out
    holds 'warning("unlike-studies") | test("whole, and now switchbacks")' out
    exits 4 perfgroup compare --fail-above 90% whole switched
    has out 'is not settled: only one study'
    lacks out 'alone, and not judged'
}
