#!/usr/bin/env bats
# Counts, against workloads of known size and against perf.
load common

setup() {
    common_setup
    need_counters
}

@test "page faults match a workload of known size" {
    measure -e page-faults -- workload faults:20000
    holds 'w(0) | count("page-faults") | between(20000; 20200)'
}

@test "page faults match perf stat" {
    need perf
    perf stat -x, -o perf.csv -e page-faults:u workload faults:5000
    measure -e page-faults:u -- workload faults:5000
    holds "w(0) | count(\"page-faults:u\") | near($(grep page-faults perf.csv | cut -d, -f1); 0.003)"
}

@test "a program that lives for a millisecond is counted in full, every time" {
    measure -r 50 -e page-faults,task-clock -- workload faults:100
    holds '$all | length == 50 and all(w(0) | count("page-faults") | between(100; 300))'
    holds '$all | all(w(0) | count("task-clock") <= .wall_ns)'
}

@test "threads and descendants count, unless told not to" {
    measure -e page-faults -- workload forks:3 threads:2 faults:2000
    holds 'w(0) | count("page-faults") | between(12000; 12600)'
    measure -e page-faults --no-descendants -- workload faults:1000 forks:3 threads:2 faults:2000
    holds 'w(0) | count("page-faults") | between(1000; 1200)'
}

@test "task-clock is the time on a CPU, and wall time spans it" {
    measure -e task-clock,duration_time,user_time -- workload spin:100 sleep:100
    holds 'w(0) | count("task-clock") >= 99e6 and .wall_ns >= count("task-clock") + 90e6
        and count("duration_time") == .wall_ns and count("user_time") == .user_ns'
}

@test "no shutdown work is counted, though rusage has it" {
    measure --grace 1m -e page-faults -c "$A,$B" -- workload await:up -- workload faults:1000 touch:up term hold:80
    holds 'w(1) | (count("page-faults") | between(1000; 1200)) and .max_rss_bytes > 80e6
        and .outcome == "stopped" and .exit_code == 0'
}

@test "reads survive a storm of forks" {
    measure -I 1ms -e task-clock,page-faults -c "$A,$B" -- workload sleep:300 -- workload storm
    holds '[$all[] | w(1).counters[] | select(.status != "counted" and (.reason | test("not started") | not))] == []'
    holds 'w(1) | count("page-faults") > 100'
}

@test "the default events include the three that every machine has" {
    measure -- true
    holds '[w(0).counters[].event][:3] == ["task-clock", "context-switches", "page-faults"]
        and all(w(0).counters[]; .status != "unsupported")'
}

@test "a named event that cannot be opened stops the run, unless it may be skipped" {
    refused 125 "cannot count 'software/config=999/'" -e faults,software/config=999/ -- true
    measure --skip-unavailable -e faults,software/config=999/ -- true
    holds 'w(0) | count("faults") > 0
        and (.counters[1] | .status == "unsupported" and .value == null and (.reason | length > 0))'
}

@test "an event that could only read zero has no value" {
    measure -e context-switches:u -- workload sleep:5
    holds 'w(0).counters[0] | .value == null and (.reason | test("only in the kernel"))'
}

@test "modes are reported" {
    measure -e page-faults:u,task-clock -- true
    holds '[w(0).counters[].modes] == ["u", "uk"]'
}

@test "--pinned and --exclusive work, and the sampling options are accepted" {
    measure --pinned --exclusive --sample-period 1000 --precise-ip 0 -e faults -- workload faults:500
    holds 'w(0) | count("faults") | between(500; 700)'
}

@test "sets stand for their events" {
    measure -e @faults -- workload faults:500
    holds 'w(0) | (count("minor-faults") | between(490; 700)) and count("task-clock") > 0'
    refused 64 "Did you mean '@cache'" -e @cahce -- true
}

@test "model-specific names go through libpfm4" {
    exits 0 env LIBPFM_ENCODE_INACTIVE=1 perfgroup --dry-run --format json -e "$(
        case $(uname -m) in
        x86_64) echo skl::INST_RETIRED:ANY_P:u ;;
        *) echo arm_ac57::INST_RETIRED:u ;;
        esac
    )" -- true
    holds 'w(0).counters[0] | .perf_type == 4 and (.config == "0xc0" or .config == "0x8") and .modes == "u"' out
}

@test "--per-process adds up to the workload's total" {
    need_per_process
    local map
    for map in "$A" "$A,$B:"; do
        measure --per-process -c "$map" -e page-faults,task-clock \
            -- sh -c 'workload threads:3 faults:1000; workload forks:2 faults:500; sleep 0; true'
        holds '($all | of("process")) as $p | w(0) as $w
            | ($p | map(.command)) == ["workload", "workload", "workload", "workload", "sleep", "sh"]
            and ($p | map(.pid) | unique | length == 6) and $p[-1].pid == $w.pid
            and ($p[0] | count("page-faults") | between(3000; 3200))
            and ($p[1] | count("page-faults") | between(500; 600))
            and all($p[].counters[]; .status == "counted")
            and all("page-faults", "task-clock"; . as $e | ($p | map(count($e)) | add) == ($w | count($e)))'
    done
}

@test "--per-process adds up for a workload that is stopped, or forks wildly" {
    need_per_process
    measure --per-process -e page-faults -c "$A,$B" -- workload await:up sleep:200 \
        -- sh -c 'workload faults:700 touch:up term faults:9000 & workload pause'
    holds '($all | of("process") | map(select(.workload == 1) | count("page-faults"))) as $p
        | ($p | add) == (w(1) | count("page-faults")) and any($p[]; between(700; 900))'
    measure --per-process -e page-faults -c "$A,$B" -- workload sleep:200 -- workload storm
    holds '($all | of("process") | map(select(.workload == 1) | count("page-faults")) | add) as $sum
        | w(1) as $w | if any(.warnings[]; test("counted on"))
        then $sum > ($w | count("page-faults")) else $sum == ($w | count("page-faults")) end'
    measure --per-process -e page-faults -- workload forks:20 forks:10
    holds '($all | of("process") | map(count("page-faults"))) as $p
        | ($p | length) == 221 and ($p | add) == (w(0) | count("page-faults"))'
}

@test "--per-process reads a steady total while relatives take turns on a CPU" {
    need_per_process
    need_two_cpus
    measure --per-process -c "$A" -e page-faults -I 1ms --cumulative --duration 500ms -- \
        sh -c 'sh -c "dd if=/dev/zero ibs=2M obs=64K | cat >/dev/null"; true'
    if grep -q "can miscount" r.json; then skip "needs Linux 6.12"; fi
    holds '($all | of("interval") | map(w(0) | count("page-faults") // 0)) as $v
        | $v == ($v | sort) and (w(0) | count("page-faults")) > 0'
}

@test "--per-process gives no count where a process left the workload's CPUs" {
    need_per_process
    need_two_cpus
    local script="workload faults:500; taskset -c $B workload faults:5000; true"
    measure --per-process -c "$A" -e page-faults -- sh -c "$script"
    holds '(w(0) | counter("page-faults") | .value == null and (.reason | test("left the work")))
        and ($all | of("process") | map(count("page-faults"))
            | (.[0] | between(500; 700)) and .[1:] == [null, null])'
    measure --per-process -c "$A,$B:" -e page-faults -- sh -c "$script"
    holds 'w(0) | count("page-faults") | between(5500; 6200)'
}

@test "--per-process gives no partial record when it falls behind" {
    need_per_process
    (($(getconf PAGESIZE) == 4096)) || skip "needs small pages, to fill a ring"
    start perfgroup -o r.json --per-process -e page-faults -- sh -c \
        'workload touch:up await:go; workload forks:40 threads:60 faults:20
        workload touch:done; true'
    eventually test -e up
    kill -STOP "$pid"
    touch go
    eventually test -e "done"
    kill -CONT "$pid"
    ends 0
    holds '($all | of("process")) as $p | ($p | map(count("page-faults") // empty)) as $counts
        | any(.warnings[]; test("too fast")) and ($p | map(.pid) | length == (unique | length))
        and ($counts | add) == (w(0) | count("page-faults"))
        and all($p[].counters[]; .status == "counted" or (.reason | test("too fast")))
        and all($counts[]; . < 200 or . > 1200)'
}

@test "--per-process needs no counter" {
    need_per_process
    exits 0 taskset -c "$A" perfgroup -o r.json --per-process -r 20 -e duration_time -- sh -c 'workload; true'
    holds '$all | of("process") | length == 40'
}

@test "--per-process says that it includes the time before a workload was ready" {
    need_per_process
    echo 'workloads = ({ command = [ "workload", "say:up", "pause" ]; background = true; ready = "up"; },
        { command = [ "true" ]; });' >x.cfg
    measure --per-process -c "$A,$B" -f x.cfg
    holds 'any(.warnings[]; test("before it was ready"))'
}

@test "list tries each event" {
    exits 0 perfgroup list
    has out '^  page-faults +(yes|user) +page faults'
    fits out
    exits 0 perfgroup list --format json 'page-*'
    holds '.type == "list" and .events[0].name == "page-faults" and .events[0].available' out
    exits 0 perfgroup list --format json cycles
    local available
    available=$(jq '.events[0].available' out)
    exits "$([[ $available == true ]] && echo 0 || echo 125)" perfgroup -e cycles -- true
    exits 0 perfgroup -e help
    has out sw:page_faults
}

@test "check gives a remedy with each finding, and the final record has its facts" {
    exits 0 perfgroup check
    has out 'cores \['
    fits out
    exits 0 perfgroup check --format json
    holds ".host.perf_event_paranoid == $(paranoid) and (.findings | length == 9)
        and all(.findings[]; (.grade == \"ok\") == (.remedy == null))" out
    mv out check.json
    measure -- true
    is "$(jq -c '.host | del(.load, .started)' r.json)" "$(jq -c '.host | del(.load)' check.json)"
}

@test "a stopped shell's command counts in its rusage, which is no event of a shorter span" {
    measure -e user_time -c "$A,$B" -- workload await:up -- sh -c 'workload hold:64 spin:50 touch:up pause; true'
    holds 'w(1) | .max_rss_bytes > 64e6 and .user_ns + .system_ns > 45e6 and .counters[0].value == null'
}

@test "attaching warns of children that it does not count" {
    sh -c 'workload touch:up await:go; true' 3>&- &
    started+=($!)
    eventually test -e up
    measure -p $! --duration 10ms
    touch go
    wait $!
    holds 'any(.warnings[]; test("already has children"))'
}
