#!/usr/bin/env bats
# What only root can count or set up.
load common

setup() {
    common_setup
    need_root
}

@test "kernel mode is counted" {
    measure -e context-switches,page-faults:k,page-faults:u,page-faults -- workload sleep:5 sleep:5 sleep:5
    holds 'w(0) | count("context-switches") >= 3
        and count("page-faults") == count("page-faults:k") + count("page-faults:u")'
}

@test "tracepoints are counted, and listed" {
    exits 0 perfgroup list --format json sched:sched_process_fork
    [[ $(jq '.events | length' out) == 1 ]] || skip "this kernel has no tracefs"
    measure -e sched:sched_process_fork -- workload forks:7
    holds 'w(0) | count("sched:sched_process_fork") == 7'
}

@test "a tracepoint's samples are read from perf's pipe" {
    need perf
    # perf mounts tracefs where it is missing, and would leave it.
    unshare --mount perf record -q -N -o - -e sched:sched_process_fork -- workload forks:7 >p.data ||
        skip "this kernel has no tracefs"
    exits 0 perfgroup profile p.data
    has out '^sched:sched_process_fork: 7 samples'
}

@test "another machine's kernel does not get this one's names" {
    need perf
    perf record -q -N -o - -e cpu-clock:k -- dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none >p.data
    exits 0 perfgroup profile p.data
    lacks err "not the build"
    sed "s/$(uname -r)/$(uname -r | tr 0-9 1-90)/g" p.data >other.data
    exits 0 perfgroup profile other.data
    has err "\[kernel\] is not the build that was recorded.*--kallsyms"
    is "$(awk '$3 == "[kernel]" { print $4 }' out)" "[kernel]"
}

@test "a breakpoint counts each execution" {
    local address
    address=$(nm "$(type -P workload)" | awk '$3 == "main" { print $1 }')
    measure -e "mem:0x$address:x" -- workload
    holds 'w(0).counters[0].value == 1'
}

@test "encodings are those of perf stat" {
    need perf
    local event
    for event in cycles cycles:u instructions:k branches:uk cache-misses:h cycles:G cycles:H cycles:D \
        ref-cycles:up L1-dcache-load-misses LLC-stores dTLB-load-misses:u iTLB-loads node-load-misses \
        r1a8 r1a8:k faults:u cs alignment-faults software/config=2/u cycles/config1=3/ mem:0x1000 mem:0x1000/8:w; do
        perf stat -vv -e "$event" true 2>&1 | awk '
            /^perf_event_attr:/ { block++ }
            block == 1 && /^  [a-z{]/ { v[$1 == "{" ? $3 : $1] = $1 == "{" ? $5 : $2 }
            END { print v["type"] + 0, v["config"] ? v["config"] : "0x0", v["config1"] ? v["config1"] : "0x0",
                  v["exclude_user"] + 0, v["exclude_kernel"] + 0, v["exclude_hv"] + 0, v["exclude_host"] + 0,
                  v["exclude_guest"] + 0, v["pinned"] + 0, v["precise_ip"] + 0, v["bp_type"] + 0 }' >expected
        is "$event $(encode "$event")" "$event $(cat expected)"
    done
}

@test "--system counts on each CPU and in total, with no workload" {
    measure --system cpu-clock,context-switches --duration 100ms -I 30ms
    holds ".workloads == [] and (.system | length) == $(getconf _NPROCESSORS_ONLN)"'
        and all(.system[]; count("cpu-clock") >= 99e6)
        and .system_total[0].value == (.system | map(count("cpu-clock")) | add)
        and ($all | of("interval") | map(.system_total[1].value) | add) == .system_total[1].value'
}

@test "--system-cpus chooses the CPUs, beside workloads, in every format" {
    measure --system faults --system-cpus "$B" -c "$B" -- workload faults:4000
    holds "[.system[].cpu] == [$B] and (.system[0] | count(\"faults\") >= 4000)"
    exits 0 perfgroup --system faults --system-cpus '*' -- true
    has err "^machine-wide .*CPU $A"
    exits 0 perfgroup --system faults --system-cpus "$B" --format csv -- true
    has err "^final,0,[0-9]+,,system,$B,faults,[0-9]+,"
    refused 125 "system-cpus" --system faults --system-cpus 99999 -- true
}

# with_pmus COMMAND...: with the folder pmus in place of the kernel's.
with_pmus() {
    unshare -m true || skip "cannot make a mount namespace"
    exits "$1" unshare -m sh -c 'mount --bind pmus /sys/bus/event_source/devices && exec "$@"' sh "${@:2}"
}

@test "a socket-wide event is opened once a socket, and never for a workload" {
    mkdir -p pmus/uncore_imc_0/{format,events}
    echo 1 >pmus/uncore_imc_0/type
    echo "$A" >pmus/uncore_imc_0/cpumask
    echo config:0-7 >pmus/uncore_imc_0/format/event
    echo event=0 >pmus/uncore_imc_0/events/ticks
    with_pmus 125 perfgroup -e imc/ticks/ -- true
    has err "whole socket.*--system"
    with_pmus 0 perfgroup -o r.json --system faults,uncore_imc_0/ticks/ -- workload sleep:20
    holds "[.system[] | select(any(.counters[]; .socket_wide)) | .cpu] == [$A] and .system_total[1].value >= 20e6"
}

@test "on hybrid CPUs, each workload uses the PMU of its own CPU" {
    need_two_cpus
    mkdir -p pmus/cpu_{core,atom}
    echo 4 >pmus/cpu_core/type
    echo 8 >pmus/cpu_atom/type
    echo "$A" >pmus/cpu_core/cpus
    echo "$B" >pmus/cpu_atom/cpus
    with_pmus 0 perfgroup --dry-run --format json -e instructions,rc0 -c "$A,$B" -- true -- true
    holds '[.workloads[].counters[] | [.perf_type, .config]]
        == [[0, "0x400000001"], [4, "0xc0"], [0, "0x800000001"], [8, "0xc0"]]' out
    with_pmus 125 perfgroup --dry-run -e instructions -c "$A,$B:" -- true
    has err "several kinds"
}

@test "a container's policy is named, and a run without -e goes on" {
    exits 125 forbid-perf perfgroup -e faults -- true
    has err "container or security policy"
    exits 0 forbid-perf perfgroup -o r.json -c "$A,$B" -- workload await:up spin:20 -- workload touch:up pause
    holds 'all(.workloads[].counters[]; .status == "denied" and .value == null) and w(0).wall_ns >= 20e6
        and w(0).user_ns + w(0).system_ns > 0 and w(1).outcome == "stopped" and (.warnings[0] | test("no counters"))'
}

@test "the kernel is resolved, machine-wide too, and another machine's by --kallsyms" {
    measure --record p.data --sample cpu-clock --system cpu-clock -- workload faults:50000
    exits 0 perfgroup profile --workload system p.data
    has out '\[kernel\] +[a-z_]*(fault|page)'
    sed -E 's/ ([tT]) ([a-z])/ \1 far_\2/' /proc/kallsyms >symbols
    exits 0 perfgroup profile --workload workload --kallsyms symbols p.data
    has out '\[kernel\] +far_'
    lacks out ' 0\.0% in the kernel'
}

@test "--per-switch warns of records that were lost just before the end" {
    start perfgroup -o r.json --per-switch -e cs -- sh -c 'workload touch:up await:go
        dd if=/dev/zero bs=64K count=20000 | cat >/dev/null; echo $$ >self'
    eventually test -e up
    kill -STOP "$pid"
    touch go
    eventually test -s self
    eventually is_gone "$(cat self)"
    kill -CONT "$pid"
    ends 0
    holds 'any(.warnings[]; test("too fast")) or ($all | of("switch") | length) > (w(0) | count("cs")) - 100'
}

@test "--per-switch gives the counts of each stint" {
    exits 0 perfgroup -o r.json --per-switch -e page-faults \
        -- workload faults:1000 sleep:20 faults:300 sleep:20 threads:1 faults:500 sleep:20
    holds "\$all | of(\"switch\") | all(.cpu == $A)"' and (group_by(.tid) | map(map(count("page-faults")) | add)
        | length == 2 and (.[0] | between(1300; 1400)) and (.[1] | between(500; 520))) and length >= 4'
    exits 0 perfgroup report r.json
    has out '^switch +time +thread +CPU +page-faults'
}

@test "a full disk is not blamed on the workload" {
    unshare -m true || skip "cannot make a mount namespace"
    mkdir small
    # shellcheck disable=SC2016
    local there=(unshare -m sh -c 'mount -t tmpfs -o size=256k none small && TMPDIR=$PWD/small exec "$@"' sh)
    local chatty=(sh -c 'head -c 1000000 /dev/zero >&2')
    exits 125 "${there[@]}" perfgroup study --results s -c "$A,$B" -- true -- "${chatty[@]}"
    has err "the disk of '$PWD/small' is full.*TMPDIR"
    lacks s/runs.jsonl 'exited with status'
    exits 1 "${there[@]}" perfgroup -o r.json -l small/log -- "${chatty[@]}"
    holds 'warns("disk-full")'
}

@test "--system with repeats uses no memory that was freed" {
    MALLOC_PERTURB_=165 measure --system cs -r 3 -c "$A,$B" -- true -- true
    holds '$all | length == 3 and all(.system_total[0].event == "cs")'
}
