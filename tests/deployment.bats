#!/usr/bin/env bats
# The settings of an answer, for systemd, docker and Kubernetes. The guest puts some in force.
# shellcheck disable=SC2016
load common

# rank OPTION...: a study in which the variant `kind` is the best for a.
rank() {
    exits 0 perfgroup study -c "$A,$A" --warmup 0 --rounds 2 --results s --names a,b --metric 'a.cost=(.+)' \
        --protect a --set b.background=true --variant kind:b.env=A=b "$@" \
        -- sh -c '[ $PERFGROUP_VARIANT = kind ] && echo 100.0 || echo 200.0' -- sleep 9
}

# as_if CONTROLS: the file `runs`, in which b had those. A host with cgroup v1 can set few of them.
as_if() {
    jq -c "if .study.variant then .workloads[1].controls = $1 else . end" s/runs.jsonl >runs
}

all='{nice: "19", sched: "batch", ionice: "best-effort:0", cpu_weight: "20", cpu_max: "12.5%",
    memory_max: "67108864", memory_high: "33554432", io_max: "50MB/s", cache_ways: "0-3"}'

settings() { grep -v '^#' out | xargs; }
left_out() { sed -nE 's/^# Left out.*: (\w+) = .*/\1/p' out | xargs; }

# It warns of a line that it ignores, and exits 0.
verify() {
    { cat out && echo ExecStart=/bin/true; } >b.service
    exits 0 systemd-analyze verify "$PWD/b.service"
    lacks err b.service
}

@test "the winner of a ranking becomes a unit that systemd accepts, with a warning about nice" {
    need systemd-analyze
    rank --variant kind:b.nice=19 --variant kind:b.sched=idle --variant kind:b.ionice=idle
    exits 0 perfgroup report --format systemd s
    is "$(settings)" "[Service] CPUAffinity=$A AllowedCPUs=$A Nice=19 CPUSchedulingPolicy=idle IOSchedulingClass=idle"
    has out '^# For a, the best variant is kind\.$'
    has out "^# Warning: 'b' relies on 'nice'.*will not carry over"
    has err "warning: 'b' relies on 'nice'.*no-effect"
    verify

    as_if "$all"
    exits 0 perfgroup report --format systemd runs
    is "$(settings)" "[Service] CPUAffinity=$A AllowedCPUs=$A Nice=19 CPUSchedulingPolicy=batch IOSchedulingClass=best-effort IOSchedulingPriority=0 CPUWeight=20 CPUQuota=12.5% MemoryMax=67108864 MemoryHigh=33554432"
    is "$(left_out)" "io_max cache_ways"
    verify

    as_if '{sched: "fifo:5", cpu_max: "12.345%"}'
    exits 0 perfgroup report --format systemd runs
    is "$(settings | cut -d ' ' -f 4-) $(left_out)" "CPUSchedulingPolicy=fifo CPUSchedulingPriority=5 cpu_max"
    verify
}

@test "docker and Kubernetes get only what they have an exact match for" {
    /usr/bin/python3 -c 'import yaml' || skip "needs python3-yaml"
    rank
    as_if "$all"
    exits 0 perfgroup report --format docker runs
    is "$(settings)" "--cpuset-cpus=$A --cpus=0.125 --memory=67108864 --memory-swap=-1"
    is "$(left_out)" "nice sched ionice cpu_weight memory_high io_max cache_ways"
    exits 0 perfgroup report --format kubernetes runs
    is "$(left_out)" "nice sched ionice cpu_weight memory_high io_max cache_ways cpus"
    /usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' <out >r.json
    holds '. == {resources: {limits: {cpu: "125m", memory: "67108864"}}}'
}

@test "a search gives the settings of its answer, and says how many copies ran" {
    exits 0 perfgroup study -c "$A,$A" --warmup 0 --results s --names a,b --metric 'a.cost=(.+)' --format systemd \
        --set b.background=true --set 'b.nice={n}' --set b.copies=2 --sweep n=0,5,10,19 --smallest n --require 'a.cost<192' \
        -- sh -c 'echo $((200 - {n})).0' -- sleep 9
    has out '^# a.cost<192 holds at n=10, and is broken at 5\.$'
    has out "^# 'b' ran as 2 copies on CPU $A: sleep 9$"
    is "$(settings)" "[Service] CPUAffinity=$A AllowedCPUs=$A Nice=10"
}

@test "a command stays within its comment, and two workloads get a part each" {
    rank --variant $'kind:b.shell=sleep 9 #\nUser=evil\xe2\x80\xa8x: y\\' --variant kind:b.nice=1 --variant kind:a.nice=2
    exits 0 perfgroup report --format systemd s
    is "$(settings)" "[Service] CPUAffinity=$A AllowedCPUs=$A Nice=2 [Service] CPUAffinity=$A AllowedCPUs=$A Nice=1"
    has out '^# Each part below is for one workload alone'
    exits 0 perfgroup report --format kubernetes s
    is "$(settings)" "resources: {} --- resources: {}"
    lacks out $'\xe2\x80\xa8'
}

@test "without one winner, nothing is printed" {
    rank --variant 'kind:b.env=N={n}' --sweep n=1,2
    exits 64 perfgroup report --format systemd s
    has err "has 2 rankings"
    is "$(cat out)" ""
    "$top_srcdir/tests/made_up.py" a b >runs
    refused 64 "this one chooses none" report --format docker runs
    refused 64 "'docker' is not a format here" compare --format docker runs runs
}
