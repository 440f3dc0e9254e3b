#!/usr/bin/env bats
# What a workload's threads and processes have waited, read and written, though they have ended.
# shellcheck disable=SC2016
load common

measured='def measure(name): first(.measures[] | select(.name == name)).value;'

# beside_loop COMMAND...: it shares a CPU with a busy loop, so it waits for as long as it runs.
beside_loop() { measure -c "$A,$A" -- "$@" -- workload spin:600000; }
waited() { holds "w(0).cpu_wait_ns > $1 and w(0).cpu_wait_ns < $2 * w(0).wall_ns"; }
sees_all_exits() { ((EUID == 0)) && [[ $(readlink /proc/self/ns/pid) == *4026531836* ]]; }
need_bwrap() {
    need bwrap
    bwrap --dev-bind / / --unshare-pid true || skip "cannot make a pid namespace"
}

@test "the wait of a shell's children is the shell's" {
    beside_loop sh -c 'workload spin:300 sleep:100; workload spin:300 sleep:100'
    waited 4e8 1
}

@test "that of threads which end before their process is kept" {
    beside_loop workload threads:3 spin:200 sleep:100
    waited 1.2e9 3
}

@test "so is that of a thread which a program starts late" {
    beside_loop workload sleep:300 threads:1 spin:300 sleep:100
    waited 2e8 1
}

@test "and that behind a pid namespace, whose first process nobody waits for" {
    need_bwrap
    beside_loop bwrap --dev-bind / / --unshare-pid workload spin:300 sleep:100
    waited 2e8 1
}

@test "and that of an orphan, whether it ends first or not" {
    beside_loop sh -c 'sleep 0.3; (workload spin:150 touch:done &); workload await:done sleep:200'
    waited 1e8 1
    beside_loop sh -c 'sleep 0.3; (workload spin:150 touch:over pause &); workload await:over'
    waited 1e8 1
}

@test "processes too brief to be seen give root their wait, and others none" {
    beside_loop sh -c 'for i in $(seq 300); do workload spin:1; done'
    if sees_all_exits; then
        waited 2e8 1
    else
        holds 'w(0).cpu_wait_ns == null or w(0).cpu_wait_ns > 2e8'
    fi
}

@test "so do those that end before their first tick; and a table says if the wait is unknown" {
    measure -c "$A" -- sh -c 'seq 2000 | xargs -P 4 -n 1 /bin/true'
    if sees_all_exits; then
        waited 1e7 5
    else
        exits 0 perfgroup report r.json
        has out '^waited for CPU'
    fi
}

@test "the supervisor sleeps beside a lone thread" {
    need_counters
    start perfgroup -- workload sleep:200 touch:up await:go
    eventually test -e up
    local before
    before=$(grep ^voluntary "/proc/$pid/status")
    sleep 1
    is "$(grep ^voluntary "/proc/$pid/status")" "$before"
    touch go
    ends 0
}

@test "bytes from and to storage are measured for each completion, and for one that is stopped" {
    need_disk
    measure --completions 2 -- sh -c 'dd if=/dev/zero of=f$PERFGROUP_START bs=1M count=8 conv=fsync; dd if=f$PERFGROUP_START of=/dev/null bs=1M count=4 iflag=direct'
    holds "$measured"' w(0) | (measure("write_bytes") | near(8388608; 0.1)) and (measure("read_bytes") | between(4194304; 9e6))'
    measure --no-pin -- workload await:written -- sh -c 'dd if=/dev/zero of=g bs=1M count=8; touch written; sleep 60'
    holds "$measured"' (w(1) | measure("write_bytes") | near(8388608; 0.1)) and (w(0) | measure("write_bytes")) == 0'
    exits 0 perfgroup report r.json
    has out '^write_bytes +8\.[0-9]+ MiB$'
}

@test "an orphan's bytes count, and those that the kernel drops are not taken for none" {
    need_disk
    measure -- sh -c '( (dd if=/dev/zero of=f bs=1M count=8; touch done) &); workload await:done sleep:300'
    holds "$measured"' w(0) | measure("write_bytes") | near(8388608; 0.1)'
    measure --no-pin -- workload await:g sleep:300 -- bash -c 'trap "" CHLD; exec workload forks:1 touch:g pause'
    holds "$measured"' w(1) | measure("write_bytes") == null'
    exits 0 perfgroup report r.json
    has out '^note: read_bytes, write_bytes: '
}

@test "bytes behind a pid namespace are never taken for none, however brief the work" {
    need_disk && need_counters && need_bwrap
    local option
    for option in --unshare-pid --new-session; do
        measure -- bwrap --dev-bind / / --unshare-pid "$option" dd if=/dev/zero of="f$option" bs=1M count=4
        # An ordinary user may not read a process that is still on its way out.
        holds "$measured"' w(0) | measure("write_bytes") | . == null or near(4194304; 0.1)'
    done
}
