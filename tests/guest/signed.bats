#!/usr/bin/env bats
# A CPU that signs return addresses. The guest's perfgroup is built to use that.
load ../common
load guest

setup_file() { boot -smp 1 -cpu max,pauth-impdef=on; }

@test "stacks with signed return addresses are unwound" {
    guest 0 "grep -w paca /proc/cpuinfo"
    guest 0 "perfgroup --record p.data --sample cpu-clock --call-graph=dwarf -- perfgroup check --known-work=50000000,0 &&
        perfgroup profile --view folded p.data"
    has out ';main;.*command_check;.*known_work_do [0-9]{2,}$'
}
