#!/usr/bin/env bats
# Hardware counters, on one emulated CPU with a cycle counter and six others.
load ../common
load guest

setup_file() { boot -smp 1; }

# times N EVENT: a list with N of it.
times() { yes "$2" | head -n "$1" | paste -sd,; }

@test "a loop of known length reads its instruction count, and agrees with perf stat" {
    guest_measure -e instructions:u -- workload loop:200000000
    holds 'w(0).counters[0] | .status == "counted" and (.value | near(2e8; 0.0001))'
    guest 0 "perf stat -x, -e instructions:u workload loop:200000000"
    holds "w(0).counters[0].value | near($(cut -d, -f1 err); 0.00001)"
}

@test "counts go past 32 bits" {
    guest_measure -e instructions:u,cycles:u -- workload loop:4400000000
    holds 'all(w(0).counters[]; .value | near(4.4e9; 0.0001))'
}

@test "the default events are those that this PMU has, in one group, with IPC" {
    guest_measure -- workload loop:1000000
    holds '[w(0).counters[].event] == ["task-clock", "context-switches", "page-faults", "cycles", "instructions"]
        and all(w(0).counters[]; .group == 0 and .status == "counted")
        and .host.pmu_counters == 6 and (.host.pmu | test("armv8"))'
    guest 0 "perfgroup -e @ipc -- workload loop:1000000"
    has err '^IPC +1\.00[0-9]$'
}

@test "multiplexed counts are scaled to within 1%, and software events always count" {
    local four
    four="{$(times 4 instructions:u)}"
    guest_measure -e "'$four,$four,$four,page-faults'" -- workload loop:400000000
    holds 'w(0).counters | (.[:12] | all(.status == "scaled" and (.value | near(4e8; 0.01)) and .raw < 2e8))
        and [.[].group] == [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3] and .[12].status == "counted"'
    guest 0 "perfgroup -e '$four,$four' -- workload loop:100000000"
    has err '^instructions:u +[0-9,]+~$'
    has err '^~ estimated'
}

@test "--no-scale and the classic format give raw counts, and say so" {
    guest_measure --no-scale -e "$(times 12 instructions:u)" -- workload loop:200000000
    holds 'all(w(0).counters[]; .value == .raw and (.value | near(1e8; 0.1)) and (.reason | test("multiplexed")))'
    guest 0 "perfgroup -e $(times 12 hw:instructions) -- workload loop:200000000"
    has err '^hw 1: (9[0-9]{7}|10[0-9]{7})$'
    has err "warning: child 0: 'hw:instructions' is multiplexed"
    guest 0 "perfgroup -s -e $(times 12 hw:instructions) -- workload loop:200000000"
    has err '^hw 1: (19|20)[0-9]{7}$'
    lacks err warning
}

@test "each interval is scaled by its own times" {
    guest_measure -I 100ms -e "$(times 12 instructions:u)" -- workload loop:350000000
    holds '$all | of("interval")[:3] | all(.interval_ns as $span
        | all(w(0).counters[]; .status == "scaled" and (.value | near($span; 0.03))))'
}

@test "a group that never ran is null" {
    guest_measure -e "$(times 30 instructions:u)" -- workload loop:1000
    holds '[w(0).counters[] | select(.status == "not-counted" and .value == null and .reason)] | length >= 12'
}

@test "events are split into as few groups as really run" {
    guest_measure -e "cycles,$(times 6 instructions)" -- workload loop:1000000
    holds 'all(w(0).counters[]; .group == 0 and .status == "counted") and .warnings == []'
    guest_measure -e "$(times 7 instructions:u)" -- workload loop:200000000
    holds '[w(0).counters[].group] == [0, 0, 0, 0, 0, 0, 1] and (.warnings[0] | test("split into 2 groups"))
        and all(w(0).counters[]; .value | near(2e8; 0.01))'
}

@test "braces that are too large are refused, by one event as well" {
    guest 125 "perfgroup -e '{$(times 7 instructions)}' -- true"
    has err "do not fit the hardware counters together"
    guest 125 "perfgroup -e '{$(times 12 instructions)}' -- true"
    guest 0 "perfgroup -e '{$(times 7 instructions)}:W' -- true"
}

@test "a pinned group that loses its counters has no value" {
    guest_measure --pinned -e "$(times 8 instructions:u),page-faults" -- workload loop:50000000
    holds 'w(0).counters | (.[:6] | all(.status == "counted" and (.value | near(5e7; 0.001))))
        and (.[6:8] | all(.value == null and (.reason | test("pinned")))) and .[8].value > 0'
    guest_measure --pinned -e instructions:u -- sh -c "'workload loop:20000000
        perf stat -a -e \"{$(times 6 instructions)}:D\" workload loop:20000000 2>/dev/null; workload loop:20000000'"
    holds 'w(0).counters[0] | .value == null and (.reason | test("pinned"))'
}

@test "native, sysfs, raw and classic names count the same" {
    local pmu
    guest 0 "ls /sys/bus/event_source/devices | grep armv8"
    pmu=$(cat out)
    guest_measure -e "INST_RETIRED:u,arm_ac57::INST_RETIRED:u,$pmu/inst_retired/u,$pmu/event=8/u,r8:u,raw:8,CPU_CYCLES:u" \
        -- workload loop:10000000
    holds 'w(0).counters | length == 7 and all(.status == "counted" and (.value | near(1e7; 0.01)))'
}

@test "an event that this CPU lacks is refused, or null within a set" {
    guest 125 "perfgroup -e cache-misses -- true"
    has err "this CPU does not have the event"
    guest_measure -e @cache -- true
    holds 'w(0) | count("instructions") > 0 and counter("cache-misses").status == "unsupported"'
}

@test "list and check know the PMU" {
    guest 0 "perfgroup list --format json"
    holds '.events | map({(.name): .available}) | add | .cycles and (.["cache-misses"] | not)
        and .["arm_ac57::INST_RETIRED"]' out
    guest 0 "perfgroup check"
    has out "^ok +pmu +armv8.*6 general counters"
}

@test "--budget of instructions overshoots by less than 1%, over threads too" {
    guest_measure --budget instructions:u=1G -c 0,0 -- workload loop:99000000000 -- workload threads:2 loop:99000000000
    holds '.ended_by == "budget" and all(.workloads[]; .budget.overshoot < 1e7
        and count("instructions:u") == 1e9 + .budget.overshoot)'
}

@test "--per-process splits hardware counts, or refuses a kernel that loses them" {
    guest 0 "perfgroup -o - --format json --per-process -e instructions:u,cycles:u \
        -- workload loop:30000000 forks:2 loop:10000000 || test \$? = 125"
    if [[ -s out ]]; then
        holds '$all | of("process") | map(count("instructions:u") / 1e6 | round) == [10, 10, 30]' out
    else
        has err "this kernel loses the counts of exiting processes"
    fi
}

as_user() { guest "$2" "sysctl -qw kernel.perf_event_paranoid=$1; su user -c 'perfgroup -o - --format json $3'"; }

@test "an ordinary user at paranoid 3 counts nothing, but is still served" {
    as_user 3 0 "-- workload loop:1000000"
    holds 'all(w(0).counters[]; .status == "denied") and w(0).wall_ns > 1e6
        and (.warnings | length == 1 and (.[0] | test("kernel.perf_event_paranoid=2")))' out
    as_user 3 125 "-e instructions -- true"
    has err "perf_event_paranoid is 3"
}

@test "an ordinary user at paranoid 2 counts user mode" {
    as_user 2 0 "-e instructions,cs -- workload loop:100000000"
    holds 'w(0).counters | .[0].modes == "u" and (.[0].value | near(1e8; 0.001)) and .[1].status == "denied"' out
    as_user 2 125 "-e instructions:k -- true"
}

@test "an ordinary user at paranoid 1 counts the kernel too, and at 0 and -1 the machine" {
    as_user 1 0 "-e instructions,cs -- workload sleep:1"
    holds 'all(w(0).counters[]; .modes == "uk" and .value > 0)' out
    as_user 1 125 "--system instructions -- true"
    local level
    for level in 0 -1; do
        as_user "$level" 0 "--system instructions -- workload loop:10000000"
        holds '.system[0] | count("instructions") > 1e7' out
    done
}

@test "cycles are sampled by default, beside the counters and with software events" {
    guest_measure --record p.data --sample-period 1000000 -e instructions:u -- workload loop:100000000
    holds '(.recording.samples | between(99; 105)) and (w(0) | count("instructions:u") | near(1e8; 0.001))'
    guest 0 "perfgroup --record p.data --sample cycles,cpu-clock --call-graph=dwarf --sample-freq 500 -- workload loop:100000000 &&
        perfgroup profile --view folded p.data"
    has out '^workload/cycles;.*main;take_steps.* [0-9]{2}$'
    has out '^workload/cpu-clock;.*main;take_steps.* [0-9]{2}$'
}

@test "check --verify passes" {
    guest 0 "perfgroup check --verify --format json"
    holds '.tests | all(.result != "fail")
        and (map(select(.event == "instructions:u" and .result == "pass").setting) == ["alone", "in a child", "multiplexed"])' out
}

@test "--per-switch counts hardware events behind a hardware leader" {
    guest_measure --per-switch -e faults,instructions:u -- workload loop:30000000 sleep:1 loop:10000000 sleep:1
    holds '$all | of("switch") | map(count("instructions:u")) | add | near(4e7; 0.01)'
}

@test "counters that fill the PMU take turns beside sampling and --system, and are not starved" {
    guest_measure --record p.data --sample instructions --system instructions -e "$(times 6 instructions:u)" -- workload loop:200000000
    holds 'all(w(0).counters[]; .status == "scaled" and (.value | near(2e8; 0.05))) and .system_total[0].status == "counted"'
}

@test "a switchback counts instructions as progress, and two loops on one CPU slow each other by 2" {
    guest 0 "perfgroup study --results switched --format json --switchback=100ms -c 0,0 --names a,b -e cycles \
        -- workload loop:1500000000 -- workload loop:1500000000"
    holds 'all(.mixes[0].workloads[]; .progress == "instructions" and .finding == "slower"
        and (.slowdown.estimate | near(2; 0.05)) and (.solo_cpu_ns | near(1.5e9; 0.05)))' out
    holds '.mixes[0] | w(0) | (counter("instructions").solo | near(1.5e9; 0.05))
        and (first(.measures[] | select(.name == "ipc")).slowdown.estimate | near(1; 0.01))' out
}
