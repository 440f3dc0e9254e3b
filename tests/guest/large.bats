#!/usr/bin/env bats
# More than 64 workloads on more than 64 CPUs.
load ../common
load guest

setup_file() { boot -smp 72 -m 2G; }

@test "70 workloads each run on their own CPU, with their own counters" {
    guest 0 "set --; for i in \$(seq 70); do set -- \"\$@\" -- grep Cpus_allowed_list /proc/self/status; done
        perfgroup -o - --format json --until all -l log -e instructions \"\$@\" &&
        for i in \$(seq 0 69); do cut -f 2 log.\$i.stdout; done >&2"
    is "$(xargs <err)" "$(seq 0 69 | xargs)"
    holds '[.workloads[].cpus[0]] == [range(70)] and all(.workloads[]; count("instructions") > 0)' out
}

@test "a set, and machine-wide counts, reach past CPU 63" {
    guest_measure --system cycles -c 60-71: -- grep Cpus_allowed_list /proc/self/status
    is "$(cut -f 2 err)" 60-71
    holds '.system | length == 72'
}
