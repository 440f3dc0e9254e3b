#!/usr/bin/env bats
# The controls of cgroup v2, as root and in a delegated subtree.
# shellcheck disable=SC2016
load ../common
load guest

root=/sys/fs/cgroup

setup_file() {
    truncate -s 256M "$BATS_FILE_TMPDIR/disk"
    boot -smp 1 -drive "file=$BATS_FILE_TMPDIR/disk,if=none,format=raw,id=disk" -device nvme,drive=disk,serial=1
}

measured='def measure(name): first(.measures[] | select(.name == name)).value;'

nothing_left() {
    guest 0 "find $root -name 'perfgroup-*'"
    is "$(cat out)" ""
}

@test "without the controllers nothing starts, and the root is not changed" {
    guest 125 "perfgroup --set true.cpu_max=25% -- true"
    has err "no cgroup v2 mounted"
    guest 125 "mount -t cgroup2 none $root; perfgroup --set true.cpu_max=25% -- true"
    has err "echo \+cpu > $root/cgroup.subtree_control"
    guest 0 "echo +cpu +io +memory >$root/cgroup.subtree_control"
}

# Just after the boot the kernel has work of its own, so the baseline's CPU time stands for its wall time.
@test "a quarter of a CPU gives 4, against a baseline without it" {
    guest 0 "perfgroup study -e task-clock --rounds 1 --warmup 0 --format json --variant cap:workload.cpu_max=25% -- workload spin:400"
    holds '.mixes[1] | w(0) | (.wall_ns / .solo_cpu_ns | between(3.3; 4.4)) and (.measures[] | select(.name == "throttled") | .solo == null and .mix > 8e8)' out
    nothing_left
}

# The load takes its quota in each period, which leaves a slowdown of 1 / (1 - quota).
@test "a search finds the greatest quota that a loop bears" {
    guest 0 "perfgroup study --results searched --format json -c 0,0 --names a,b --set b.background=true \
        --set 'b.cpu_max={cap}' --sweep cap=10%,25%,45%,100% --largest cap --require 'a<1.55' \
        -- workload loop:300000000 -- workload loop:90000000000"
    holds '.search | .holds_at == "25%" and .broken_at == "45%" and (.tracks[0].gains[0].value.estimate | near(0.25; 0.25))' out
    guest 0 "perfgroup report --format systemd searched"
    has out '^CPUQuota=25%$'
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

@test "a real-time task is not taken to be under a quota" {
    guest 125 "perfgroup --set true.sched=fifo:1 --set true.cpu_max=25% -- true"
    has err "'cpu_max' does not bind real-time tasks"
    guest_measure "--set workload.cpu_max=25% -- workload fifo:1 spin:100"
    holds 'warns("not-in-force") and .time_ns < 2e8'
    guest_measure "--set workload.cpu_max=25% -- workload spin:100"
    holds '(warns("not-in-force") | not) and .time_ns > 3e8'
}

@test "nice counts within the nearest cgroup that has the cpu controller" {
    local nice='-c 0,0 --names a,b --set b.nice=19 --until a'
    into() { echo "sh -c 'echo \$\$ >$root/$1/cgroup.procs; exec workload spin:$2'"; }
    guest 0 "mkdir -p $root/both/a $root/both/b"
    guest_measure "$nice -- $(into both/a 200) -- $(into both/b 9000)"
    holds '(warns("no-effect") | not) and w(0).wall_ns < 2.4e8'
    guest 0 "echo +cpu >$root/both/cgroup.subtree_control"
    guest_measure "$nice -- $(into both/a 200) -- $(into both/b 9000)"
    holds 'warns("no-effect") and w(0).wall_ns > 3.5e8'
    guest 0 "rmdir $root/both/a $root/both/b $root/both"
}

@test "a mount that shows only a part of the hierarchy is understood" {
    guest 0 "mkdir $root/part part; exec unshare -m sh -c 'echo \$\$ >$root/part/cgroup.procs; mount --bind $root/part part
        umount $root; exec perfgroup --set cat.cpu_max=25% -- cat /proc/self/cgroup'"
    has out '^0::/part/perfgroup-'
    guest 0 "rmdir $root/part"
}

# The guest's clock leaps ahead while it waits for the host's disk, so there is no upper bound.
@test "io_max holds each way, and the measures say so" {
    guest 0 "mke2fs /dev/nvme0n1 && mkdir disk && mount -t ext4 /dev/nvme0n1 disk"
    guest_measure "--set dd.io_max=10MB/s -- dd if=/dev/zero of=disk/data bs=1000000 count=30 conv=fsync"
    holds "$measured"' w(0) | .controls.io_max == "10MB/s" and .wall_ns > 2.7e9 and
        (measure("write_bytes") | near(3e7; 0.05)) and measure("io_pressure") > 2e9'
    guest_measure "--set dd.io_max=10MB/s -- dd if=disk/data of=/dev/null bs=1048576 iflag=direct"
    holds "$measured"' w(0) | .wall_ns > 2.7e9 and (measure("read_bytes") | near(3e7; 0.05))'
    nothing_left
}

@test "a limit on memory binds the files that a baseline has cached, and the next baseline has them again" {
    guest 0 "perfgroup study -e task-clock --rounds 2 --format json --variant tight:cat.memory_high=8M \
        --variant roomy:cat.memory_max=100M -- cat disk/data"
    local reads='def reads(variant): .mixes[] | select(.variant == variant) | w(0).measures[] | select(.name == "read_bytes");'
    holds "$reads"' (reads("tight") | .mix > 2.5e7 and .solo < 1e5) and reads("roomy").mix < 1e5' out
    guest_measure "--set workload.memory_high=4M --duration 1s -- workload hold:16 pause"
    holds "$measured"' w(0) | .controls.memory_high == "4194304" and measure("memory_pressure") > 5e8'
    nothing_left
}

@test "a kept service has its limit, and a group of its own beside a weight, also for an ordinary user" {
    guest 0 "mkfifo -m 666 work served; cat >x.cfg <<'END'
no_pin = true;
workloads = (
  { name = \"s\"; service = true; shell = \"while read -r _; do workload spin:300; echo >served; done <>work\"; },
  { name = \"client\"; shell = \"echo >work; read -r _ <served\"; },
  { name = \"batch\"; background = true; command = [ \"workload\", \"spin:99000\" ]; });
study = { rounds = 1; variants = { light = { batch = { cpu_weight = 10; }; }; capped = { s = { cpu_max = \"25%\"; }; }; }; };
END
        exec sh -c 'echo \$\$ >$root/own/cgroup.procs; exec su user -c \"exec perfgroup study -f x.cfg --results kept --format json\"'"
    holds '[.mixes[] | w(1).slowdown.estimate] | (.[0] | between(1.7; 2.3)) and (.[1] | between(1; 1.3)) and (.[2] | between(3.3; 4.5))' out
    guest 0 "cat $root/own/cgroup.subtree_control"
    is "$(cat out)" ""
    nothing_left
}

@test "a user whose systemd lacks the controller is not sent there for it" {
    local manager=$root/user.slice/user-1000.slice/user@1000.service
    guest 125 "mkdir -p $manager/shell; exec sh -c 'echo \$\$ >$manager/shell/cgroup.procs; exec su user -c \"perfgroup --set true.cpu_max=25% -- true\"'"
    has err "systemd gives this user no cpu controller.*systemctl edit user@.service"
    lacks err "systemd-run"
}
