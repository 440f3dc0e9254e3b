#!/usr/bin/env bats
# Stop rules, batches and time series.
load common

setup() {
    common_setup
    need_counters
}

@test "--until all measures each workload to its own exit" {
    measure --until all -e faults -c "$A,$B" -- workload touch:first -- workload await:first sleep:100 faults:900
    holds '.ended_by == "all-exited" and all(.workloads[]; .outcome == "exited" and .counted_to_exit)
        and w(1).wall_ns >= 100e6 and (w(1) | count("faults") >= 900)'
}

@test "--until NAME treats the others as load" {
    measure --until main --names early,main,load -c "$A,$B,$B" \
        -- workload touch:one -- workload await:one sleep:300 -- workload pause
    holds '.ended_by == "named-exit" and [.workloads[].outcome] == ["exited", "exited", "stopped"]
        and any(.warnings[]; test("early. exited early"))'
}

@test "--restart gives means over whole completions" {
    measure --completions 3 -e faults -c "$A,$B" -- workload faults:1000 sleep:60 -- workload faults:2000
    holds '.ended_by == "all-exited" and all(.workloads[]; (.completion_wall_ns | length >= 3)
            and (.wall_ns - (.completion_wall_ns | add / length) | fabs <= 1)
            and .restarts + 1 - (.completion_wall_ns | length) <= 1)
        and (w(0) | count("faults") | between(1000; 1100)) and (w(1) | count("faults") | between(2000; 2100))'
}

@test "the completion that the end cuts short is left out" {
    measure --restart -e faults -c "$A,$B" -- workload await:again \
        -- sh -c 'if [ -e once ]; then exec workload faults:9000 touch:again pause; fi; : >once'
    holds 'w(1) | .restarts == 1 and (.completion_wall_ns | length == 1) and count("faults") < 1000'
}

@test "a restart has fresh input, and an input that cannot be read twice is refused" {
    echo line >in
    measure --completions 3 -- cat '<' in
    is "$(cat out)" $'line\nline\nline'
    measure --restart -- cat <<<inherited
    is "$(cat out)" ""
    mkfifo pipe
    refused 64 "cannot be read twice" --restart -- cat '<' pipe
}

@test "a workload that fails is not restarted, and ends the run" {
    exits 1 perfgroup -o r.json --completions 9 -c "$A,$B" -- sh -c '[ ! -e once ] && : >once' -- workload pause
    holds '.ended_by == "failure" and (w(0) | .restarts == 1 and .exit_code == 1 and (.completion_wall_ns | length == 1))
        and (w(1) | .wall_ns == null and .counters[0].value == null)'
    exits 1 perfgroup -o r.json --restart -- false
    holds '.ended_by == "failure"'
}

@test "what a completion leaves behind does not run beside the next" {
    measure --completions 2 -- sh -c '
        if [ -e pid ]; then while grep -qs "^State:.[RS]" /proc/$(cat pid)/status; do sleep 0.01; done; exit; fi
        workload pause & echo $! >pid'
    holds 'w(0).restarts == 1'
}

@test "background workloads restart, and never hold up the end" {
    cat >x.cfg <<'END'
workloads = (
    { name = "load"; shell = "echo >>turns"; background = true; },
    { name = "main"; shell = "until [ $(cat turns 2>/dev/null | wc -l) -ge 4 ]; do sleep 0.01; done"; });
END
    measure -c "$A,$B" -f x.cfg
    holds 'w(0).restarts >= 3 and w(0).background and w(1).outcome == "exited"'
}

@test "the others are held until a background workload is ready" {
    cat >x.cfg <<'END'
events = "faults";
workloads = (
    { shell = "workload faults:5000 sleep:100 touch:warm; printf 'now re' >&2; sleep 0.05; echo ady >&2; workload pause";
      background = true; ready = "now ready"; },
    { command = [ "test", "-e", "warm" ]; });
END
    measure -c "$A,$B" -f x.cfg
    is "$(cat err)" "now ready"
    holds 'w(1).exit_code == 0 and (w(0) | count("faults") < 1000)'
}

@test "never becoming ready is an error" {
    plan() { echo "workloads = ({ shell = \"$1\"; background = true; ready = \"go\"; }, { shell = \": >ran\"; });" >x.cfg; }
    plan "exec workload pause"
    refused 125 "did not print 'go' within 50" --ready-timeout 50ms -c "$A,$B" -f x.cfg
    plan "exit 4"
    refused 125 "exited with status 4 before it printed 'go'" -c "$A,$B" -f x.cfg
    absent ran
}

@test "a watched process that ends the run before that is an error too" {
    need_counters
    start workload await:begun
    echo 'workloads = ({ command = [ "workload", "touch:begun", "pause" ]; background = true; ready = "go"; },
        { command = [ "true" ]; });' >x.cfg
    refused 125 "nothing was measured" -c "$A,$B" -f x.cfg -p "$pid"
}

@test "options for launched workloads get a warning where there are none" {
    need_counters
    start workload pause
    measure -p "$pid" -c "$A" --restart --duration 20ms
    holds '.warnings | any(test("--cpu-list is for commands")) and any(test("--restart is for commands"))'
}

@test "--delay leaves out a warm-up, and --duration ends the run as planned" {
    measure --delay 1s --duration 100ms -e faults -- workload faults:500 pause
    holds '.ended_by == "duration" and .time_ns >= 1.1e9 and w(0).wall_ns >= 99e6
        and w(0).wall_ns <= .time_ns - 0.99e9 and (w(0) | count("faults") == 0)'
}

@test "completions within the warm-up do not count" {
    measure --delay 100ms --completions 2 -- workload sleep:10
    holds 'w(0) | .restarts >= 2 and (.completion_wall_ns | length == 2)'
}

@test "a workload that ends within the warm-up has no figures" {
    measure --delay 1h -e faults -- true
    holds 'w(0) | .wall_ns == null and (.counters[0] | .value == null and (.reason | test("warm-up")))'
}

@test "--budget measures each over its first N events, and keeps it as load" {
    measure --budget task-clock=200ms -e faults -c "$A,$A" \
        -- workload threads:2 spin:60000 -- workload sleep:400 spin:60000
    holds '.ended_by == "budget" and all(.workloads[]; .outcome == "stopped" and .budget.reached
            and count("task-clock") == 200e6 + .budget.overshoot)
        and w(0).wall_ns < w(1).wall_ns and w(0).user_ns + w(0).system_ns > (w(0) | count("task-clock"))'
}

@test "a budget that is not reached says so; with --restart it adds up" {
    measure --budget faults=5000 -- workload faults:1000
    holds 'w(0).budget.reached == false and any(.warnings[]; test("did not reach"))'
    measure --budget faults=5000 --restart -- workload faults:1000
    holds '.ended_by == "budget" and (w(0) | .restarts >= 4 and (count("faults") | between(5000; 6100)))'
    refused 64 "EVENT=N" --budget 5G -- true
}

@test "--queue gives each job a CPU alone, and goes on after a failure" {
    local specs=() i
    for i in {1..12}; do
        specs+=(-- sh -c "cpu=\$(grep Cpus_allowed_list /proc/self/status | cut -f 2)
            mkdir cpu\$cpu || exit 9; workload faults:${i}000; rmdir cpu\$cpu; exit $((i == 3))")
    done
    exits 1 perfgroup -o r.json --queue -e faults "${specs[@]}"
    holds '($all | of("job") | map(w(0).index) | sort) == [range(12)] and .ended_by == "all-exited"
        and [.workloads[].exit_code] == [0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]
        and all(.workloads[]; count("faults") - 1000 * (.index + 1) | between(0; 999))'
}

@test "a job's result is on disk when it ends; an interrupted queue says what never ran" {
    start perfgroup -o r.json --queue -c "$A" -- true -- workload touch:up pause -- touch ran
    eventually test -e up
    holds '.type == "job" and w(0).name == "true"'
    kill -TERM "$pid"
    ends 143
    holds '[.workloads[].outcome] == ["exited", "stopped", "not-started"] and w(2).counters[0].value == null'
    absent ran
}

@test "a job that cannot start does not stop the queue" {
    cp "$(type -P true)" doomed
    exits 127 perfgroup -o r.json --queue -c "$A" -- rm doomed -- ./doomed -- true
    holds '[.workloads[].outcome] == ["exited", "not-started", "exited"] and (w(1) | .error and .wall_ns == null)'
}

@test "--repeat gives a record for each run, and statistics in the table" {
    measure -r 3 -- true
    holds '($all | map(.run)) == [0, 1, 2]'
    exits 0 perfgroup -r 3 -e faults -- workload faults:2000
    has err '^workload +mean +std dev +min +max$'
    has err '^faults(:u)? +2\.0[0-9]+k +[0-9.]+ +2\.0[0-9]+k +2\.0[0-9]+k$'
    has err '^Over 3 runs'
}

@test "batches show progress on a terminal alone" {
    on_terminal 'perfgroup -o r.json -r 3 -- workload sleep:120'
    has out '2 of 3 runs, 0:[0-9:]+ left'
    on_terminal "perfgroup --queue -c $A -- true -- true"
    has out '1 of 2 jobs'
    measure -r 3 -- true
    is "$(cat err)" ""
}

@test "intervals add up exactly to the final count" {
    measure -I 1ms -e faults,task-clock -- workload faults:3000 spin:50 forks:2 faults:3000
    holds '($all | of("interval")) as $i | w(0) as $w | ($i | length > 2) and $i[-1].time_ns == .time_ns
        and all("faults", "task-clock"; . as $e | ($i | map(w(0) | count($e) // 0) | add) == ($w | count($e)))
        and ($i | map(.interval_ns) | add) == .time_ns'
}

@test "ticks keep to their grid" {
    measure -I 10ms --duration 1s -- workload pause
    holds '$all | of("interval")[:-1] | map(.time_ns) | length <= 100
        and (.[-30:] | map(. % 10e6) | min < 2e6)'
}

@test "--cumulative gives totals" {
    measure -I 5ms --cumulative -e faults -- workload faults:1000 sleep:30 faults:1000
    holds '($all | of("interval") | map(w(0) | count("faults") // 0)) as $v
        | $v == ($v | sort) and $v[-1] == (w(0) | count("faults"))'
}

@test "a reader that has stalled delays neither the stop nor the clean-up" {
    mkfifo pipe
    exec 5<>pipe
    start sh -c "exec perfgroup -o pipe --format json -I 1ms -c $A,$B \
        -- workload await:up sleep:300 -- workload touch:up term touch:stopped 5>&-"
    eventually test -e stopped
    exec 6<pipe 5>&-
    cat <&6 >r.json &
    exec 6<&-
    wait $!
    ends 0
    holds '.ended_by == "first-exit"'
}

@test "nor does one that stalls inside splice, as pv can; and it gets every line whole" {
    need_counters
    python3 -c 'from os import splice' || skip "needs Python 3.10"
    perfgroup -o - --format json -I 5ms -e faults -c "$A,$B" \
        -- workload await:up faults:500 sleep:300 -- workload touch:up term touch:stopped |
        timeout 60 python3 "$BATS_TEST_DIRNAME/splicer.py" stopped >r.json
    holds '($all | of("interval")) as $ticks | ($ticks | map(.time_ns)) as $times
        | $times == ($times | sort) and ($ticks | map(.interval_ns) | add) == .time_ns
        and ($ticks | map(w(0) | count("faults") // 0) | add) == (w(0) | count("faults"))'
}

@test "an exit that a held-up supervisor sees late keeps its wall time, and no interval is negative" {
    need_counters
    start perfgroup -o r.json -I 5ms -- sh -c 'echo $$ >self; exec workload await:go'
    eventually test -s self
    eventually test -s r.json
    local began=$EPOCHREALTIME
    kill -STOP "$pid"
    eventually is_stopped "$pid"
    touch go
    eventually is_gone "$(cat self)"
    local lived
    lived=$(jq -s "last.time_ns + ($EPOCHREALTIME - $began) * 1e9" r.json)
    sleep 2
    kill -CONT "$pid"
    ends 0
    holds "w(0).wall_ns < $lived + 1.5e9 and all(\$all | of(\"interval\")[]; .interval_ns >= 0)"
}

@test "a queue that cannot start leaves an earlier report as it was" {
    need_two_cpus
    need_counters
    local limit refusals=0
    for limit in {8..20}; do
        echo old >r.json
        rm -f ran
        (ulimit -n "$limit" && perfgroup --queue -e faults -o r.json -- workload touch:ran -- true) 3>&- 4>&- || true
        [[ -e ran ]] && continue
        is "$(cat r.json)" old
        ((++refusals))
    done
    ((refusals > 0))
}

@test "figures that leave something out, or cover unlike spans, say so" {
    measure --until all -c "$A,$B" -- sh -c 'workload pause & echo $$ >self' \
        -- sh -c 'until test -s self && ! test -e "/proc/$(cat self)"; do sleep 0.01; done'
    holds '[.warnings[] | select(test("left processes running"))] | length == 1'
    exits 0 perfgroup -r 2 --duration 2 -- sh -c 'test -e again && exec workload pause; touch again'
    has err "duration ended 1 of them"
    echo 'workloads = ({ command = [ "workload", "pause" ]; background = true; ready = "x"; },
        { command = [ "true" ]; });' >x.cfg
    exits 124 perfgroup -o r.json -c "$A,$B" --timeout 50ms -f x.cfg
    holds 'any(.warnings[]; test("before a background workload or a service was ready"))'
    refused 64 "--budget needs a workload" --system faults --budget faults=100
}
