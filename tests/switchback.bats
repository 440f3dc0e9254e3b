#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What a switchback does to its workloads, what it refuses, and how it is stored and shown.
load common
load switchback

# A neighbour with a child, a child in another process group, and a daemon. Their ids go to pids.
family=(bash -c 'sleep 1000 & a=$!; set -m; sleep 1000 & b=$!; set +m
    (setsid sleep 1000 & echo $! >daemon); echo $$ $a $b $(cat daemon) >p; mv p pids; wait')

start_with_family() {
    start env --default-signal=TSTP,INT perfgroup study --results s -o r.json --names v,n --set n.background=true \
        --switchback=200ms "$@" -- victim none 0 1000000:1:1 -- "${family[@]}"
    eventually test -e pids
    read -ra members <pids
    started+=("${members[@]}")
}

all_are() {
    local each
    for each in "${members[@]}"; do "$1" "$each" || return; done
}

@test "all descendants are paused and resumed, and none outlives Ctrl-C or SIGKILL" {
    local signal
    for signal in INT:130 KILL:137; do
        rm -rf s pids
        start_with_family --duration 1h
        eventually all_are is_stopped
        eventually all_are is_awake
        eventually all_are is_stopped
        kill "-${signal%:*}" "$pid"
        ends "${signal#*:}"
        eventually all_are is_gone
    done
}

@test "Ctrl-Z stops all, and the run then goes on without that block" {
    start_with_family --duration 4s
    eventually all_are is_stopped
    kill -TSTP "$pid"
    eventually is_stopped "$pid"
    eventually all_are is_stopped
    sleep 2
    kill -CONT "$pid"
    ends 0
    all_are is_gone
    holds '($all | length) == 1 and .paused_ns > 2e9 and (warns("suspended") | not) and (.switchback.blocks | length) > 1' s/runs.jsonl
    holds '[.switchback.blocks[].periods[].workloads[0].wall_ns[]] | max < 2e9' s/runs.jsonl
}

@test "each block has each workload alone and all together, in an order that the seed gives" {
    local orders=() _
    for _ in 1 2; do
        rm -rf s
        switch 0 50ms --seed 7 --duration 3s -- victim none 0 100000:1:1 -- victim none 0 100000:1:1
        orders+=("$(jq -c '[.switchback.blocks[:3][] | [.periods[].alone]]' s/runs.jsonl)")
    done
    is "${orders[0]}" "${orders[1]}"
    holds '[.switchback.blocks[] | [.periods[].alone]] | (map(sort) | unique) == [[null, 0, 1]] and (unique | length) > 1' s/runs.jsonl
    holds 'all(.switchback.blocks[].periods[]; (.workloads[0] == null) == (.alone == 1))' s/runs.jsonl
    holds '[.workloads[].restarts] == [0, 0] and (.time_ns | between(3e9; 6e9))' s/runs.jsonl
}

@test "bytes are counted over the whole tree, with processes that have ended, and over restarts" {
    switch 0 200ms --set n.background=true \
        -- sh -c 'for i in 1 2 3 4; do victim none 0 100:1:1; done; (victim none 0 100:1:1 &); sleep 0.01; victim none 0 400:1:1' \
        -- "${sleeper[@]}"
    holds 'w(0).restarts > 0 and (.switchback.progress[0] | .source == "io" and (.of_completion | between(9e8; 1.3e9)))' s/runs.jsonl
}

@test "a workload without progress gets no figure and the remedy, and the other keeps its own" {
    switch 0 100ms --duration 3s -- victim none 0 100000:1:1 -- sleep 1000
    holds '.mixes[0] | w(0).slowdown.estimate > 0 and w(1).slowdown == null and w(1).finding == null and .stp == null'
    holds 'warning("no-progress") | test("^in 1 of 1 run: .n. has no figure.*read and wrote nothing.*background = true")'
    rm -r s
    switch 4 50ms --set n.background=true --require 'v<9' -- sh -c 'sleep 3; echo done' -- sleep 1000
    holds '.comparisons == 0 and warns("no-progress")'
}

@test "a neighbour that goes on while it is paused bars the figure" {
    need_counters
    (eventually test -s pid && while kill -CONT "$(cat pid)"; do sleep 0.005; done) 3>&- 2>&- &
    started+=($!)
    switch 4 200ms --duration 3s --require 'v<9' --set n.background=true \
        -- victim none 0 100000:1:1 -- sh -c 'echo $$ >pid; exec workload spin:100000'
    holds 'warning("not-in-force") | test(".n. went on working while it was paused")'
}

@test "a workload that fails fails the run, and leaves nothing stopped" {
    switch 1 100ms --set n.background=true -- sh -c 'victim none 0 700:1:1; exit 3' -- "${sleeper[@]}"
    holds '.failures[0].why | test("status 3")'
    all_gone "$(cat pid)"
    exits 0 perfgroup report --format runs s
    has out ',progress,.*,failed,'
}

@test "a restart that does less work is noticed" {
    switch 0 100ms --duration 3s --set n.background=true \
        -- sh -c '[ -e built ] && exec victim none 0 50:1:1; : >built; exec victim none 0 1000:1:1' -- "${sleeper[@]}"
    holds 'warning("unlike-work") | test("less work when it is restarted")'
}

@test "work that only the first run does is noticed" {
    # On a busy machine such brief starts may give no figure, and so the status 4.
    perfgroup study --results s -o r.json --names v,n --switchback=50ms --duration 1s --rounds 3 --set n.background=true \
        -- sh -c '[ -e built ] || { workload spin:150; : >built; }; exec victim none 0 20:1:1' -- "${sleeper[@]}" 3>&- ||
        is $? 4
    holds '[.warnings[] | select(test("when it first ran"))] | length == 1'
}

@test "the time in a workload's hooks is neither a burst nor its own" {
    switch 0 100ms --duration 5s --set n.background=true --set 'v.prepare=sleep 0.4' \
        -- victim none 0 800:1:1 -- "${sleeper[@]}"
    of_victim '(.doubts | index("no-progress") | not) and (.solo_wall_ns | near(8e8; 0.25))'
}

@test "workloads that restart all the time are absent, and make perfgroup a load" {
    exits 0 taskset -c "$A,$B" perfgroup study --results s -o r.json --switchback=50ms --duration 1s -- true -- true
    holds 'warns("own-load") and (.mixes[0].doubts | index("absent-neighbour"))'
}

@test "the user is told of a neighbour that does not end" {
    start perfgroup study --results s --names v,n --switchback=50ms -- victim none 0 100:1:1 -- "${sleeper[@]}"
    eventually grep -q "goes on until 'n' has finished.*n.background=true" err
    kill "$pid"
    ends 143
}

@test "a service is never paused, and its figures are for the work of its client" {
    need_counters
    cat >x.cfg <<'END'
study = { switchback = "100ms"; };
duration = "3s";
workloads = (
    { name = "server"; service = true; command = [ "victim", "none", "0", "100000:1:1" ]; },
    { name = "v"; command = [ "victim", "pid", "0", "500:2:1" ]; },
    { name = "n"; background = true; shell = "echo $$ >pid; exec sleep 1000"; });
END
    exits 0 perfgroup study -f x.cfg -c "$A,$A,$B" --results s -o r.json
    holds '.mixes[0] | w(0).client == "v" and (w(0).cpu_slowdown | .estimate > 1.2 and .low < .high)'
    holds 'all(.switchback.blocks[].periods[]; .workloads[0] != null)' s/runs.jsonl
}

@test "pairs give a matrix, with rows and columns" {
    exits 0 perfgroup study --results s -o r.json --names a,b --switchback=100ms --duration 1500ms --mixes pairs \
        -- victim none 0 100000:1:1 -- victim none 0 100000:1:2
    holds '.runs == 3 and .comparisons == 4 and all(.victims[], .aggressors[]; .slowdown | .low < .high)'
    exits 0 perfgroup report s
    has out '^victim \\ aggressor'
}

@test "every format has it, and the folder gives the same summary" {
    beside_sleeper 100ms --duration 4s -- 0 100000:2:1
    exits 0 perfgroup report --format json s
    cmp out r.json
    exits 0 perfgroup report s
    fits out
    xargs -d '\n' <out >text
    has text 'from a switchback: [0-9]+ blocks in 1 run.*cover this run only.*keeps its memory and its locks'
    exits 0 perfgroup report --format runs s
    has out '^round,kind,mix,.*,block,start_ns.$'
    has out '^0,solo,0,.*,v,,progress,[0-9.e+]+,B/s,counted,'
    has out '^0,mix,0,.*,n,v,other_load,'
    exits 0 perfgroup report --format csv s
    has out ',metric_slowdown,progress,'
    exits 0 perfgroup report --format benchstat s
    has out 'name=v/beside=\(alone\).* progress'
    exits 0 perfgroup report --format svg --figure phases s
    has out 'seconds into its run'
    exits 0 perfgroup report --format html s
    has out 'seconds into its run'
    has out 'had a period alone'
    exits 0 perfgroup report --format latex --table slowdowns s
    has out 'from a switchback'
}

@test "a limit on an amount needs a completion, and one on a rate does not" {
    switch 4 100ms --duration 2s --require 'v<1000s' --require 'v.progress>1' --set n.background=true \
        -- victim none 0 100000:1:1 -- sleep 1000
    holds '.requirements[0].reason | test("for a completion")'
    holds '.requirements[1].checks[0].value.estimate | near(1e9; 0.2)'
}

@test "a load without an end is in the background, unless a duration ends the run" {
    exits 0 perfgroup study --switchback --dry-run -c "$A,$B" -- true -- perfgroup load bandwidth
    has out 'no runs alone: each is a switchback, with periods of at least 1.000 s'
    has out '^In all, 1 round: 1 run\.$'
    switch 0 50ms -- victim none 0 300:1:1 -- perfgroup load cpu
    holds '.mixes[0] | w(1).background and (w(1).load.cpu_use | between(0.05; 1.1))'
}

@test "what cannot work is refused with the reason" {
    local pair=(--names "v,n" -c "$A,$B" -- true -- true)
    refused 64 "'v'.*metrics are printed when it ends" study --switchback --metric 'v.t=(.*)' "${pair[@]}"
    refused 64 "'max_rss' is known only when a workload ends" study --switchback --require 'v.max_rss<1G' "${pair[@]}"
    refused 64 'contradicts --budget' study --switchback --budget page-faults=5 "${pair[@]}"
    refused 64 'contradicts --profile' study --switchback --profile "${pair[@]}"
    refused 64 'contradicts --warmup.*--delay' study --switchback --warmup 1 "${pair[@]}"
    refused 64 'too short for an interval.*two blocks of 3' study --switchback --duration 5s "${pair[@]}"
    refused 64 'contradicts --no-descendants' study --switchback --no-descendants "${pair[@]}"
    refused 64 'finish a second time' study --switchback --delay 1s "${pair[@]}"
    refused 64 'timeout is too short' study --switchback --timeout 10s "${pair[@]}"
    refused 64 "'progress' is '@ipc'" study --switchback -e @ipc --set v.progress=@ipc "${pair[@]}"
    refused 64 'no length for a period' study --switchback=1ms "${pair[@]}"
    refused 64 "variant 'new' changes 'v' in its periods alone" study --switchback --variant new:v.command=false "${pair[@]}"
    refused 64 'progress.*nonsense' study --switchback --set v.progress=nonsense "${pair[@]}"
    refused 64 "'progress' is 'faults,cs'" study --switchback --set v.progress=faults,cs "${pair[@]}"
    refused 64 "the figure 'phases' needs --switchback" study --format svg --figure phases "${pair[@]}"
    printf '#!/bin/sh\n' >ssh && chmod +x ssh
    refused 64 'ssh only asks for its work' study --switchback -c "$A,$B" -- true -- ./ssh host true
    exits 0 perfgroup study --dry-run --set v.progress=io "${pair[@]}"
    has err "'progress', which is for --switchback"
}

@test "stored periods that are incomplete are refused" {
    local change
    beside_sleeper 50ms --duration 1s -- 0 100000:2:1
    for change in '.blocks[0].periods |= .[:1]' '.blocks[0].periods[].alone = 0' '.progress[0] = null' \
        '.blocks[0].periods[0].workloads[0].progress = [1]' '.blocks[0].periods[0].workloads |= .[:1]'; do
        jq -c ".switchback |= ($change)" s/runs.jsonl >bad.json
        refused 65 'missing or wrong' report bad.json
    done
}
