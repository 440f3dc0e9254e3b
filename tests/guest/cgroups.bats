#!/usr/bin/env bats
# The controls of cgroup v2, as root and in a delegated subtree.
# shellcheck disable=SC2016
load ../common
load guest

root=/sys/fs/cgroup

setup_file() { boot -smp 1; }

nothing_left() {
    guest 0 "find $root -name 'perfgroup-*'"
    is "$(cat out)" ""
}

@test "without the controllers nothing starts, and the root is not changed" {
    guest 125 "perfgroup --set true.cpu_max=25% -- true"
    has err "no cgroup v2 mounted"
    guest 125 "mount -t cgroup2 none $root; perfgroup --set true.cpu_max=25% -- true"
    has err "echo \+cpu > $root/cgroup.subtree_control"
    guest 0 "echo +cpu +memory >$root/cgroup.subtree_control"
}

# Just after the boot the kernel has work of its own, so the baseline's CPU time stands for its wall time.
@test "a quarter of a CPU gives 4, against a baseline without it" {
    guest 0 "perfgroup study -e task-clock --rounds 1 --warmup 0 --format json --variant cap:workload.cpu_max=25% -- workload spin:400"
    holds '.mixes[1] | w(0) | (.wall_ns / .solo_cpu_ns | between(3.3; 4.4)) and (.measures[] | select(.name == "throttled") | .solo == null and .mix > 8e8)' out
    nothing_left
}

@test "weights divide a CPU" {
    guest_measure "-c 0,0 --names a,b --set a.cpu_weight=300 -- workload spin:300 -- workload spin:9000"
    holds '(w(0) | count("task-clock")) / (w(1) | count("task-clock")) | between(2.4; 3.6)'
    holds 'w(0).controls == {cpu_weight: "300"} and (w(1).measures[] | select(.name == "cpu_pressure") | .value > 2e8)'
}

@test "a kill for lack of memory is named" {
    guest 1 "perfgroup -o - --format json --set workload.memory_max=8M -- workload hold:32"
    holds 'warns("out-of-memory") and w(0).controls.memory_max == "8388608" and (w(0).measures[] | select(.name == "oom_kills") | .value == 1)' out
    nothing_left
}

@test "the groups of a killed perfgroup go with the next" {
    guest 0 "perfgroup --set sh.cpu_max=50% -- sh -c 'kill -9 \$PPID; sleep 9'; find $root -name 'perfgroup-*'"
    has out perfgroup-
    guest 0 "perfgroup --set true.cpu_max=50% -- true"
    nothing_left
    guest 0 "perfgroup --set sh.cpu_max=50% -- sh -c 'cd $root/perfgroup-* && mkdir -p a/b'"
    nothing_left
}

@test "an ordinary user needs a delegated subtree, and leaves it as it was" {
    local run='perfgroup -o - --format json --set cat.cpu_max=25% -- cat /proc/self/cgroup'
    guest 125 "su user -c '$run'"
    has err "Delegate=yes"
    guest 0 "mkdir $root/own && chown -R user $root/own"
    guest 0 "exec sh -c 'echo \$\$ >$root/own/cgroup.procs; exec su user -c \"exec $run\"'"
    has err '^0::/own/perfgroup-'
    holds 'w(0).controls.cpu_max == "25%"' out
    guest 0 "cat $root/own/cgroup.subtree_control"
    is "$(cat out)" ""
    nothing_left
}

@test "a real-time workload does not lock out the timeout" {
    guest 124 "perfgroup -o - --format json --timeout 100ms --set workload.sched=fifo:98 -- workload spin:20000"
    holds '.time_ns < 2e8 and w(0).controls.sched == "fifo:98"' out
}
