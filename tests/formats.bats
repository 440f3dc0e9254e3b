#!/usr/bin/env bats
# The table, classic, JSON and CSV, and where they go.
load common

setup() {
    common_setup
    need_counters
}

@test "the table has workloads side by side, with units and derived figures" {
    exits 1 perfgroup -c "$A,$A" --names one,two -- workload await:up exit:2 -- workload touch:up pause
    has err '^ +one +two$'
    has err '^ended +exit 2 +stopped$'
    has err '^task-clock +[0-9.]+ [mu]s +[0-9.]+ [mu]s$'
    has err '^CPU use +[0-9.]+% +[0-9.]+%$'
    has err '^Placement: they share a CPU'
    is "$(cat out)" ""
}

@test "the table fits 80 columns, whatever it holds" {
    local specs=() map="" names="" i
    for i in {1..9}; do
        specs+=(-- true)
        map+="$A,"
        names+="a-rather-long-name-for-a-workload-number-$i,"
    done
    local options=(--names "${names%,}" -e 'software/config=2,name=an-event-with-a-very-long-name-indeed/,@faults,@sched')
    exits 0 perfgroup --until all -c "$map" "${options[@]}" -I 1ms "${specs[@]}"
    fits err
    exits 0 perfgroup --queue "${options[@]}" "${specs[@]}"
    fits err
    exits 0 perfgroup -r 2 -c "$map" "${options[@]}" "${specs[@]}"
    fits err
}

@test "colour is for terminals, and not under NO_COLOR" {
    on_terminal 'env -u NO_COLOR perfgroup -- true'
    has out $'\033\\[1mtrue'
    on_terminal 'NO_COLOR=1 perfgroup -- true'
    has out 'wall time'
    lacks out $'\033'
    exits 0 perfgroup -- true
    lacks err $'\033'
}

@test "classic spellings choose the classic format" {
    exits 1 perfgroup -c "$A,$A" -e sw:task_clock -e sw:page_faults --until all -- /bin/true -- workload exit:3
    is "$(sed -E 's/: [1-9][0-9]*$/: N/' err)" "0 -- /bin/true:
sw 1: N
sw 2: N

1 -- workload:
sw 1: N
sw 2: N

Child 1: Exit status 3"
    exits 1 perfgroup -e sw:cpu_clock -- workload raise:9
    is "$(tail -n 1 err)" "Child 0: Unexpected exit signal: 9"
    exits 0 perfgroup -e sw:cpu_clock,task-clock -- true
    has err '^wall time'
}

@test "classic prints 0 for what it lacks, and warns after the report" {
    exits 0 perfgroup -o r.txt --skip-unavailable -e sw:page_faults,hwc:itlb:w:m -- true
    has r.txt '^hwc 0x10104: 0$'
    has err "warning: child 0: 'hwc:itlb:w:m' prints 0, but was not counted"
}

@test "a JSON record has the documented fields" {
    measure -e task-clock -- workload hold:64
    is "$(wc -l <r.json)" 1
    holds '.schema == 1 and .type == "final" and .run == 0 and .time_ns >= w(0).wall_ns
        and (.host | .name and .kernel and .cpu and .perfgroup and (.started | fromdate > 1e9))
        and (w(0) | .index == 0 and .argv == ["workload", "hold:64"] and .dir == null and .restarts == 0
            and .signal == null and .user_ns + .system_ns > 0 and .max_rss_bytes > 0)
        and (w(0).counters[0] | .unit == "ns" and .status == "counted" and .value == .raw
            and .enabled_ns == .running_ns)'
}

@test "CSV starts with the documented columns, and guards against formulas" {
    exits 0 perfgroup -o r.csv --names '=cmd"x' -e task-clock,page-faults -- workload faults:300
    has r.csv '^type,run,time_ns,workload,name,cpus,event,value,raw,enabled_ns,running_ns,status,outcome,exit_code,wall_ns,unit,modes,'
    has r.csv "^final,0,[0-9]+,0,\"'=cmd\"\"x\",$A,page-faults,(3[0-9]{2}),\\1,[0-9]+,[0-9]+,counted,exited,0,[0-9]+,,uk?,"
    is "$(grep -c $'\r$' r.csv)" 4
}

@test "every kind of CSV row has the same columns" {
    need_per_process
    exits 0 perfgroup -o r.csv -I 1ms --queue --per-process -e faults -- workload sleep:5
    exits 0 perfgroup --dry-run --format csv -e faults -- true
    is "$(cut -d, -f1 r.csv out | sort -u | xargs)" "final interval job plan process type"
    is "$(sed -E 's/"[^"]*"//g' r.csv out | awk -F, '{ print NF }' | sort -u | wc -l)" 1
}

@test "with the report on standard output, the workloads' output goes to standard error" {
    exits 0 perfgroup -o - --format json -- echo hello
    holds '.type == "final"' out
    is "$(cat err)" hello
}

@test "any bytes reach the command intact, and keep the report valid" {
    local odd=$'a\xff\n"\\\e[31m\xc3\xa9'
    measure --names $'n\xfe\e' -- printf %s "$odd"
    is "$(cat out)" "$odd"
    iconv -f UTF-8 -t UTF-8 r.json >/dev/null
    holds 'w(0).argv_hex[2] == "61ff0a225c1b5b33316dc3a9"'
    exits 0 perfgroup --names $'n\xfe\e' -- true
    has err 'n\\xfe\\x1b'
}

@test "a report that cannot be written is a failure" {
    refused 125 "No space left" -o /dev/full -- true
    exits 125 sh -c 'perfgroup -- true 2>/dev/full'
    exits 125 sh -c 'perfgroup list >/dev/full'
}

@test "a closed pipe ends the run, and leaves no orphans" {
    exits 125 bash -o pipefail -c 'perfgroup -o - --format json -I 5ms -- workload pause | head -n 1'
    has err "Broken pipe"
    all_gone "$(jq '.workloads[0].pid' out)"
}
