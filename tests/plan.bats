#!/usr/bin/env bats
# Command specs, CPUs, and the checks that come before anything runs.
load common

@test "a spec has a directory, a command with arguments, and an input" {
    mkdir data
    echo inner >data/in.txt
    echo outer >in.txt
    exits 0 perfgroup -- @data sh -c 'pwd; echo "$PWD"; cat; echo "$#"' sh '<' in.txt --
    is "$(cat out)" "$(pwd -P)/data"$'\n'"$(pwd -P)/data"$'\nouter\n0'
}

@test "a command is looked up from its directory" {
    mkdir data
    printf '#!/bin/sh\necho found\n' >data/tool
    chmod +x data/tool
    exits 0 perfgroup run -- @data ./tool
    is "$(cat out)" found
    refused 127 "write ./tool" -- @data tool
}

@test "--separator lets a command contain --" {
    measure --separator=::: --until all -c "$A,$A" -- printf '%s\n' -- a ::: true
    is "$(cat out)" $'--\na'
    holds '.workloads | length == 2'
}

@test "malformed specs are usage errors" {
    refused 64 "nothing to run"
    refused 64 "nothing to run" --
    refused 64 "spec 2: it has no command" -- true -- -- true
    refused 64 "experiment file" -- cat '<' a b
    refused 64 "needs a directory" -- @ true
    refused 64 "Put '--' before" -q true
    refused 64 "Did you mean 'list'" lsit
    exits 64 perfgroup --no-such-option -- true
}

@test "names are unique, or given" {
    measure -c "$A,$A,$A" -- true -- /bin/true -- true
    holds '[.workloads[].name] == ["true", "true-2", "true-3"]'
    measure -c "$A,$A" --names a,b -- true -- true
    holds '[.workloads[].name] == ["a", "b"]'
    refused 64 "two workloads are named" --names a,a -- true -- true
    refused 64 "means something else" --names all -- true
    refused 64 "1 name for 2" --names a -- true -- true
}

@test "a bad entry anywhere starts nothing and overwrites nothing" {
    echo precious | tee report.txt >log.0.stdout
    touch plain
    printf '#!/no/such/shell\n' >orphan
    printf 'echo no first line\n' >bare
    chmod +x orphan bare
    try() {
        read -ra spec <<<"$3"
        refused "$1" "$2" -o report.txt -l log -c "$A,$A" "${@:4}" -- touch ran -- "${spec[@]}"
        absent ran
        absent log.1.stdout
        is "$(cat report.txt log.0.stdout)" $'precious\nprecious'
    }
    try 127 "'no-such-command' not found" no-such-command
    try 126 "chmod" ./plain
    try 126 "Is a directory" /tmp/
    try 127 "interpreter '/no/such/shell'" ./orphan
    try 126 "#!/bin/sh" ./bare
    try 125 "directory 'nowhere'" "@nowhere true"
    try 125 "input 'missing'" "cat < missing"
    try 64 "Did you mean 'page-faults'" true -e page-fault
    try 125 "cannot count 'software/config=999/'" true -e software/config=999/
    try 64 "not a duration" true --grace soon
}

@test "an output that cannot be written starts nothing" {
    refused 125 "Create its directory" -o no/such/r.json -- touch ran
    refused 125 "Create its directory" -l no/such/log -- touch ran
    absent ran
}

@test "an input is never used as an output" {
    echo precious >data
    refused 64 "would destroy it" -o ./data -- cat '<' data
    is "$(cat data)" precious
}

@test "an exec that fails at the last moment is no result" {
    cp "$(type -P true)" broken
    sed -i 's|/ld-|/no-|' broken
    refused 127 "cannot execute './broken'" -o r.json -c "$A,$A" -- true -- ./broken
    is "$(cat r.json)" ""
}

affinities() { perfgroup --until all -l cpus "$@" 2>/dev/null && cut -f 2 cpus.?.stdout | xargs; }
show=(-- grep Cpus_allowed_list /proc/self/status)

@test "by default workloads take the allowed CPUs in order" {
    need_two_cpus
    is "$(affinities "${show[@]}" "${show[@]}")" "$A $B"
    exits 0 taskset -c "$B" perfgroup "${show[@]}"
    is "$(cut -f 2 out)" "$B"
}

@test "-c is an ordered map, which may share, append, and give sets" {
    need_two_cpus
    is "$(affinities -c "$B,$A" "${show[@]}" "${show[@]}")" "$B $A"
    is "$(affinities -c "$B" -c "$(printf 0x%x "$B"),$A," "${show[@]}" "${show[@]}")" "$B $B"
    measure -c "$A,$B:$B" -- true -- true
    holds "[.workloads[].cpus] == [[$A, $B], [$B]]"
}

@test "a range with unused entries gets a note about sets" {
    ((B == A + 1)) || skip "needs two neighbouring CPUs"
    measure -c "$A-$B" -- true
    holds "w(0).cpus == [$A] and (.warnings[0] | contains(\"'$A-$B:'\"))"
}

@test "--no-pin leaves affinity alone" {
    measure --no-pin "${show[@]}"
    is "$(cat out)" "$(grep Cpus_allowed_list /proc/self/status)"
    holds 'w(0).cpus == null'
}

@test "a CPU is honoured or refused" {
    refused 125 "CPU 100000" -c 100000 -- true
    refused 64 "cpu-list" -c one -- true
    refused 64 "1 entry for 2" -c "$A" -- true -- true
    exits 64 taskset -c "$A" perfgroup -- true -- true
    has err "as in -c $A,$A"
}

@test "running out of descriptors is named, and starts nothing" {
    local specs=() map=""
    for _ in {1..40}; do
        specs+=(-- touch ran)
        map+="$A,"
    done
    exits 125 prlimit --nofile=60 perfgroup -c "$map" "${specs[@]}"
    has err "ulimit -Hn"
    absent ran
}

@test "--dry-run prints the plan, and opens and starts nothing" {
    echo precious >r.json
    exits 0 perfgroup --dry-run -o r.json -l log -e cycles,L1-dcache-load-misses -- touch ran
    holds '.type == "plan" and w(0).argv == ["touch", "ran"]
        and [w(0).counters[] | [.perf_type, .config]] == [[0, "0x0"], [3, "0x10000"]]' out
    absent ran
    absent log.0.stdout
    is "$(cat r.json)" precious
    exits 0 perfgroup --dry-run -- echo 'two words'
    has out "command +echo 'two words'"
}

@test "options that contradict each other are both named" {
    refused 64 "--cpu-list contradicts --no-pin" -c "$A" --no-pin -- true
    refused 64 "--cpu-list contradicts --place" -c "$A" --place same -- true
    refused 64 "--until first contradicts --restart" --restart --until first -- true
    refused 64 "--queue contradicts --restart" --queue --restart -- true
    refused 64 "--budget contradicts --completions" --budget faults=1 --completions 2 -- true
    refused 64 "--per-process contradicts --delay" --per-process --delay 1 -- true
    refused 64 "--cumulative means nothing without --interval" --cumulative -- true
    refused 64 "classic cannot carry --interval" --format classic -I 1 -- true
    refused 64 "no workload is named 'ture'. Did you mean 'true'" --until ture -- true
}

@test "placement says what is shared, or what the machine lacks" {
    measure --place same --membind -- true -- grep -c bind: /proc/self/numa_maps
    holds 'w(0).cpus == w(1).cpus and .shared[0] == {level: "cpu", workloads: [0, 1]}'
    exits 125 taskset -c "$A" perfgroup --place smt -- true -- true
    has err "smt"
    refused 64 "Choose spread" --place spred -- true
}
