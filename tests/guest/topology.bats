#!/usr/bin/env bats
# Placement on 2 sockets x 2 cores x 2 threads, with a NUMA node for each socket.
load ../common
load ../why
load guest

setup_file() {
    boot -smp 8,sockets=2,cores=2,threads=2 \
        -object memory-backend-ram,id=m0,size=512M -numa node,memdev=m0,cpus=0-3 \
        -object memory-backend-ram,id=m1,size=512M -numa node,memdev=m1,cpus=4-7
}

# placed OPTIONS N: where N workloads really run, by their own account.
placed() {
    local specs
    specs=$(yes -- "-- grep Cpus_allowed_list /proc/self/status" | head -n "$2" | xargs)
    guest 0 "rm -f log.*; perfgroup -o r.json --until all -l log $1 $specs && cut -f 2 log.?.stdout | xargs >&2 && cat r.json"
    cp out r.json
    cat err
}

@test "each placement runs where it says" {
    is "$(placed '--place spread' 4)" "0 4 2 6"
    is "$(placed '--place smt' 2)" "0 1"
    holds '.shared[0] == {level: "core", workloads: [0, 1]}'
    is "$(placed '--place numa' 2)" "0 4"
    holds '[.shared[].level] | index("core") == null and index("node") == null'
    is "$(placed '--place same' 2)" "0 0"
    is "$(placed '--place cache' 2)" "0 2"
    holds '[.shared[].level] | index("core") == null and index("node") != null'
}

@test "a placement that the machine cannot give says what it has" {
    guest 125 "perfgroup --place numa -- true -- true -- true"
    has err "offer 2: they are 0-7, in 4 cores on 2 nodes"
    guest 125 "taskset -c 0,2 perfgroup --place smt -- true -- true"
}

@test "--membind keeps memory on the workload's node" {
    guest 0 "perfgroup --membind -c 5 -- grep stack /proc/self/numa_maps"
    has out "bind:1 .*N1="
    lacks out "N0="
}

@test "check draws the topology" {
    guest 0 "perfgroup check"
    has out 'cores \[0-1\] \[2-3\]'
    has out 'node 1'
    has out '^note +smt +on'
}

@test "the supervisor takes a free CPU" {
    guest 0 "perfgroup -c 0-3: -- sh -c 'grep Cpus_allowed_list /proc/\$PPID/status'"
    is "$(cut -f 2 out)" 4-7
}

@test "a cpuset bounds the default, and what may be asked for" {
    guest 0 "mount -t cgroup2 none /sys/fs/cgroup && cd /sys/fs/cgroup && echo +cpuset >cgroup.subtree_control &&
        mkdir job && echo 3,6 >job/cpuset.cpus"
    local enter='echo $$ >/sys/fs/cgroup/job/cgroup.procs;'
    guest 0 "$enter perfgroup -o - --format json -- true -- true"
    holds '[.workloads[].cpus] == [[3], [6]]' out
    guest 125 "$enter perfgroup -c 0 -- true"
    has err "Choose from 3,6"
}

@test "why finds a quota of cgroup v1, and the suspect on the other thread of a core" {
    guest 0 "mkdir v1 && mount -t cgroup -o cpu none v1 && mkdir v1/shop && echo 25000 >v1/shop/cpu.cfs_quota_us
        taskset 1 workload loop:9000000000000 & echo \$! >v1/shop/tasks; perfgroup why --format json --duration 1s -p \$!; kill \$!"
    finds '(.causes[0] | .kind == "quota" and .cgroup == "/shop" and (.wait_ns | near(7.5e8; 0.12))) and
        (.commands[0] | test("echo 50000 . /tmp/v1/shop/cpu.cfs_quota_us"))' out
    guest 0 "for each in 1:own 2:near; do cp /bin/workload \${each#*:}; taskset \${each%:*} ./\${each#*:} loop:9000000000000 & done
        perfgroup why --format json --duration 200ms -p \$(sleep 0.02; pidof own); killall own near"
    finds '.suspects[0] | .name == "near" and .shares == "core"' out
}

@test "why goes on tracing a CPU that has been offline" {
    guest 0 "cpu=/sys/devices/system/cpu/cpu3/online; cp /bin/workload late; workload await:back loop:9000000000000 & v=\$!
        : >r; perfgroup why --format json -I 200ms -p \$v -o r & w=\$!
        after() { n=\$((\$(wc -l <r) + \$1)); until [ \$(wc -l <r) -ge \$n ]; do sleep 0.05; done; }
        after 1; echo 0 >\$cpu; after 2; echo 1 >\$cpu; after 2
        taskset -p 8 \$v >&2; taskset 8 ./late loop:9000000000000 & touch back; after 2; kill \$w; kill \$v \$!; cat r"
    finds 'behind("late") > 1e8 and behind("an idle CPU") < 0.2 * behind("late")' out
}

@test "with CPUs offline, cores are uneven and numbers sparse" {
    guest 0 "for cpu in 1 2 5; do echo 0 >/sys/devices/system/cpu/cpu\$cpu/online; done"
    is "$(placed '' 5)" "0 3 4 6 7"
    is "$(placed '--place smt' 2)" "6 7"
    is "$(placed '--place spread' 4)" "0 4 3 6"
    guest 125 "perfgroup -c 2 -- true"
    has err "CPU 2 is absent, offline"
    guest_measure --system cycles --duration 10ms
    holds '[.system[].cpu] == [0, 3, 4, 6, 7]'
}

@test "a CPU that goes offline leaves no number that looks whole" {
    guest_measure --system cpu-clock --system-cpus 6,7 -c 7 -- sh -c "'sleep 0.1; echo 0 >/sys/devices/system/cpu/cpu7/online; sleep 1'"
    holds '(.system[0] | count("cpu-clock") > 1e9) and (.system[1].counters[0] | .value == null and .reason)
        and any(.warnings[]; test("went offline"))'
}
