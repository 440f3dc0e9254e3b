#!/usr/bin/env bats
# PMUs and kernels that no machine here has, through the stand-in. It aborts at a software leader.
load common
load standin/machines

setup() {
    common_setup
    need_counters
    need_two_cpus
}

may_count_kernel() { ((EUID == 0 || $(paranoid) < 2)); }

# raw N: a list of that many events, each of which needs a general counter.
raw() { seq -f 'r%g' 11 $((10 + $1)) | paste -sd,; }

@test "hardware leads the default events on each machine, and their order stays" {
    local machine
    for machine in intel-server intel-hybrid amd-zen4 arm-dsu; do
        on "$machine"
        measure -c "$A,$B" --until all -- workload spin:5 -- workload spin:5
        holds 'all(.workloads[]; [.counters[].event] == ["task-clock", "context-switches", "page-faults",
            "cycles", "instructions", "branch-misses", "cache-misses"]
            and (.counters[3:] | all(.status == "counted" and .value > 0 and .group == 0)))'
    done
    exits 0 perfgroup -e sw:page_faults,hw:instructions,sw:task_clock -- workload faults:1000
    is "$(cut -d : -f 1 err | xargs)" "0 -- workload sw 2 hw 1 sw 1"
    has err '^sw 2: 10[0-9]{2}$'
}

@test "hardware leads in braces, and for --per-process and --per-switch" {
    on intel-server
    measure -e '{faults,cycles},task-clock' -- workload faults:1000
    holds 'w(0).counters | (.[0].value | near(1000; 0.1)) and .[1].value > 1e5'
    exits 0 perfgroup list
    need_per_process
    measure --per-process -- workload forks:2
    may_count_kernel || return 0
    measure --per-switch -e faults,cycles -- workload faults:1000 sleep:1 sleep:1
    holds '$all | of("switch") | (map(count("faults")) | add | near(1000; 0.1)) and (map(count("cycles")) | add > 1e5)'
}

@test "topdown events open behind slots, which is added if it is not named" {
    on intel-server
    measure -e faults,topdown-retiring,cycles,topdown-be-bound -- workload spin:5
    holds 'w(0).counters | map(.event) == ["faults", "topdown-retiring", "cycles", "topdown-be-bound", "slots"]
        and all(.status == "counted")'
    measure -e "$(raw 12),{topdown-retiring,faults},slots" -- workload spin:5
    holds 'w(0).counters | length == 15 and all(.value > 0) and (.[12:] | map(.group) | unique | length == 1)'
    exits 0 perfgroup list --format json topdown
    holds '.events | length == 2 and all(.available)' out
    on intel-hybrid
    measure -e topdown-retiring -c "$A,$B" --until all -- workload spin:5 -- workload spin:5
    holds '[.workloads[] | [.counters[] | select(.value > 0).event]] == [["topdown-retiring", "slots"], ["topdown-retiring"]]'
}

@test "groups leave room for the watchdog, for sampling and for --system" {
    on amd-zen4
    measure -e "$(raw 5)" -- workload spin:5
    holds 'all(w(0).counters[]; .status == "counted") and .host.pmu_counters == 5'
    measure -e "$(raw 5)" --record p.data -- workload spin:5
    holds 'all(w(0).counters[]; .status == "scaled") and (warning("multiplexed") | test("beside those of sampling"))'
    ((EUID == 0)) || return 0
    measure -e "$(raw 5)" --system cycles,instructions -- workload spin:5
    holds 'all(w(0).counters[]; .status == "scaled") and all(.system_total[]; .status == "counted")'
    measure -e cycles --system "$(raw 5)" -- workload spin:5
    holds 'warning("multiplexed") | test("too few counters")'
    refused 125 "needs a second hardware counter" --per-switch -e "$(raw 3)" -- true
    measure --per-switch -e "$(raw 2)" -- workload sleep:1
}

@test "sampled events that take turns are warned of" {
    on amd-zen4
    measure -e faults --record p.data --sample "$(raw 7)" -- true
    holds 'warning("multiplexed") | test("sampled events")'
}

@test "on a hybrid CPU, a P-core's event is not sent to an E-core" {
    on intel-hybrid
    export LIBPFM_FORCE_PMU=skl
    measure -c "$A" -e skl::INST_RETIRED:ANY_P -- true
    refused 125 "belongs to cpu_core" -c "$B" -e skl::INST_RETIRED:ANY_P -- true
}

@test "on a hybrid CPU, raw and named events are sampled on each kind of core" {
    on intel-hybrid
    measure -e faults --record p.data --sample rc0,mem-stores -c "$B" -- workload spin:50
    holds '.recording.samples > 100'
    has opened "pmu=10 config=0xc0 cpu=$B sampling"
    has opened "pmu=10 config=0x6d0 cpu=$B sampling"
    has opened "pmu=4 config=0x2cd cpu=$A sampling"
    measure -e faults --record p.data --sample cpu_atom/event=1/ -c "$B" -- true
    refused 125 "belongs to cpu_atom" --record p.data --sample cpu_atom/event=1/ -c "$A" -- true
}

@test "the default hardware events never vanish without a note" {
    on intel-hybrid
    exits 0 taskset -c "$A,$B" perfgroup -o r.json --no-pin -- true
    holds 'warning("no-counters") | test("several kinds")'
    on arm-mixed
    measure -- true
    holds 'warning("no-counters") | test("before Linux 6.6")'
    measure -e inst_retired -c "$B" -- workload spin:5
    holds 'w(0).counters[0].value > 0'
}

@test "on AMD a precise event is sampled by IBS, or the swap is told" {
    on amd-zen4
    measure -e cycles:p --record p.data --precise-ip 1 -- workload spin:20
    if may_count_kernel; then
        has opened 'pmu=11 .* sampling precise inherited'
        holds 'warns("event-differs") | not'
    else
        holds 'warning("event-differs") | test("cpu-clock .* in place of cycles.*perf_event_paranoid")'
    fi
    refused 125 "that precisely" --record p.data --sample instructions --precise-ip 1 -- true
    measure --record p.data --precise-ip 3 -- true
    holds 'warns("event-differs")'
}

@test "on Zen, the dTLB's ratio is explained" {
    on amd-zen4
    measure -e @tlb -- true
    holds 'warning("event-differs") | test("second level")'
    on intel-server
    measure -e @tlb -- true
    holds 'warns("event-differs") | not'
}

@test "on Arm, a bare name is the core's event and not the DSU's" {
    on arm-dsu
    measure -e l3d_cache -- workload spin:5
    holds 'w(0).counters | length == 1 and .[0].value > 0'
    lacks opened 'pmu=12'
    ((EUID == 0)) || return 0
    measure --system arm_dsu_0/l3d_cache/ -- workload spin:5
    holds '.system_total[0].value > 0'
}

@test "an event that libpfm4 does not know is shown the way by numbers" {
    on amd-zen4
    refused 64 "like cpu/event=0xc0,umask=0/" -e EX_RET_NO_SUCH_THING -- true
}

@test "on Linux 4.18 a process is watched to its end, samples are taken, and what is missing is named" {
    on linux-4.18
    workload touch:up await:go faults:1000 3>&- &
    local watched=$!
    started+=("$watched")
    eventually test -e up
    measure -p "$watched" -e faults --until all -c "$B" --names a,b -- sh -c 'touch go; sleep 0.3'
    holds 'w(1) | .outcome == "exited" and (count("faults") | near(1000; 0.05))'
    measure --record p.data --sample page-faults:u --sample-period 1 -- shape
    exits 0 perfgroup profile p.data
    has out ' shared$'
    has err 'no build ID was recorded'
    may_count_kernel || return 0
    refused 125 "needs Linux 6.12" --per-switch -- true
}

@test "on Linux 4.18, which counts no lost samples, a full buffer is still told" {
    on linux-4.18
    overflow_samples
    holds 'warns("samples-lost")'
    exits 0 perfgroup profile p.data
    has out 'were lost'
}

@test "check --verify passes what this machine counts, and skips the rest with the reason" {
    exits 0 perfgroup check --verify
    has out '^  page-faults:u in a child +20,000 +(19,9|20,0)[0-9]{2} +0.5% +pass$'
    fits out
    exits 0 perfgroup check --verify --format json
    holds '.tests | length >= 8 and all(.result == "pass" or (.result == "skip" and .counted == null and .reason))' out
}

@test "check --verify fails a machine that miscounts, on each kind of core" {
    on linux-4.18
    STANDIN_SKEW=2 exits 1 perfgroup check --verify
    has out '^  page-faults:u alone +20,000 +20,[34][0-9]{2} .* FAIL$'
    on intel-hybrid
    exits 1 perfgroup check --verify --format json
    holds '[.tests[] | select(.result == "fail" and .setting == "alone") | .pmu] | unique == ["cpu_atom", "cpu_core"]' out
}
