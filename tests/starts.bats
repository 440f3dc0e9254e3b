#!/usr/bin/env bats
# Each start of a workload is like its first, and a study notices where it is not.
# shellcheck disable=SC2016
load common

study() { exits "$1" perfgroup study --no-pin --names a,b --results s -o r.json "${@:2}"; }

@test "prepare belongs to every start, so a restart does the same work" {
    study 0 --rounds 2 --set 'a.prepare=rm -f done' --metric 'a.work=(.+)' \
        -- sh -c '[ -e done ] && echo 1 || { sleep 0.2; touch done; echo 3; }; sleep 0.1' -- sleep 0.8
    holds '.mixes[0] | w(0) | .slowdown.estimate == 1 and .wall_ns >= 3e8'
    holds '[$all[] | w(0) | select(.name == "a").completion_wall_ns[]] | length > 6 and all(. >= 3e8)' s/runs.jsonl
}

@test "each start has its number, an empty folder and its hooks in order, and they are not timed" {
    local say='echo $0$PERFGROUP_START$(ls -A "$PERFGROUP_TMP") >>log'
    measure --completions 3 --names a --set "a.prepare=sh -c '$say' p; workload spin:100 sleep:2000" \
        --set "a.verify=sh -c '$say' v" --set "a.cleanup=sh -c '$say' c" \
        -- sh -c "$say"'; mkdir "$PERFGROUP_TMP/+"' r
    is "$(xargs <log)" "p0 r0 v0+ c0+ p1 r1 v1+ c1+ p2 r2 v2+ c2+"
    holds 'w(0) | .restarts == 2 and .wall_ns < 1e9 and .user_ns + .system_ns < 5e7'
    measure --completions 20 -- sh -c '[ -z "$(ls -A "$PERFGROUP_TMP")" ] && touch "$PERFGROUP_TMP/f"'
}

@test "the supervisor restarts the others while a hook runs" {
    measure --no-pin --completions 2 --names a,b \
        --set 'a.cleanup=[ $PERFGROUP_START != 0 ] || { rm -f b5; touch waits; workload await:b5; }' \
        -- true -- sh -c 'sleep 0.01; [ ! -e waits ] || echo >>count; [ "$(cat count | wc -l)" -lt 5 ] || touch b5'
    holds 'w(0).restarts >= 1 and w(1).restarts >= 4 and (warning("absent-neighbour") | test("^.a. was away.*its hooks"))'
}

@test "hooks keep off the neighbours' CPUs" {
    need_two_cpus
    local where='awk "/^Cpus_allowed_list/ { print \$2 }" /proc/self/status >>cpus'
    local hooks=(--completions 3 --names "a,b" --set "a.prepare=$where" --set "a.verify=$where" --set "a.cleanup=$where")
    measure -c "$B,$A" "${hooks[@]}" -- true -- sleep 0.02
    is "$(sort -u cpus)" "$B"
    rm cpus
    exits 0 taskset -c "$A,$B" perfgroup -c "$A,$A" "${hooks[@]}" -- true -- sleep 0.02
    is "$(sort -u cpus)" "$B"
}

@test "what a hook leaves running between starts is no leftover, and is there for its cleanup" {
    measure --completions 3 --names a --set 'a.prepare=setsid sleep 60 & echo $! >daemon' \
        --set 'a.cleanup=kill $(cat daemon) && cat daemon >>ended' -- sh -c 'kill -0 $(cat daemon)'
    holds 'warns("leftover") | not'
    has_lines ended 3
}

@test "a hook that fails between starts fails the run, and Ctrl-C there still cleans up" {
    exits 125 perfgroup --completions 3 -o r.json --names a --set 'a.cleanup=echo >>log' \
        --set 'a.prepare=echo no room; [ $PERFGROUP_START = 0 ]' -- true
    holds 'w(0).restarts == 0 and .ended_by == "failure" and (warning("hook-failed") | test("no room"))'
    is "$(wc -l <log)" 2
    start perfgroup --completions 3 --names a --set 'a.cleanup=echo $PERFGROUP_START >>cleaned' \
        --set 'a.prepare=[ $PERFGROUP_START = 0 ] || { echo $$ >hook; exec sleep 60; }' -- true
    eventually test -s hook
    kill "$pid"
    ends 143
    all_gone "$(cat hook)"
    is "$(xargs <cleaned)" "0 1"
}

@test "verify sees each whole completion, and none that the window cut short" {
    local verify=(--names "a,b" --no-pin --set 'a.verify=echo $PERFGROUP_START >>checked; [ -e "$PERFGROUP_TMP/out" ]')
    measure --restart --until b "${verify[@]}" \
        -- sh -c '[ $PERFGROUP_START != 2 ] || { touch third; exec sleep 60; }; touch "$PERFGROUP_TMP/out"' \
        -- workload await:third
    is "$(xargs <checked)" "0 1"
    exits 1 perfgroup --completions 5 -o r.json "${verify[@]}" \
        -- sh -c '[ $PERFGROUP_START = 1 ] || touch "$PERFGROUP_TMP/out"' -- sleep 0.01
    holds 'w(0).fault == "wrong-output" and w(0).restarts == 1 and warns("wrong-output") and .ended_by == "failure"'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 1 perfgroup --set 'true.verify=echo 3 lines differ; false' -- true
    has err '^ended +wrong-output'
    has err "'verify' exited with status 1, after: 3"
}

@test "a wrong output fails a study's run or a queue's job, and the others go on" {
    study 1 --rounds 2 --set 'a.verify=[ $PERFGROUP_KIND$PERFGROUP_ROUND != mix1 ]' -- sleep 0.06 -- sleep 0.06
    holds '.mixes[0].rounds == 1 and warns("wrong-output") and (.failures[0].why | test("wrong-output"))'
    exits 1 perfgroup --queue -c "$A" --names a,b --set a.verify=false --set 'a.cleanup=echo a >>log' \
        --set 'b.prepare=echo b >>log' -o r.json -- true -- true
    holds '$all | of("job") | map(w(0).fault) == ["wrong-output", null]'
    is "$(xargs <log)" "a b"
    refused 64 "a service has none" --set a.service=true --set a.verify=true --names a,b -- sleep 9 -- true
}

@test "the last completion is verified while its service still runs" {
    measure --no-pin --completions 2 --names s,a --set s.service=true --set 's.ready_command=test -s pid' \
        --set 'a.verify=kill -0 $(cat pid) && echo >>checked' -- sh -c 'echo $$ >pid; exec sleep 60' -- true
    is "$(wc -l <checked)" 2
}

@test "PERFGROUP_TMP works in dir and the streams, with metrics too" {
    mkdir suite
    printf '#!/bin/sh\necho "$(cat) in $PWD"; echo note >&2\n' >suite/tool
    chmod +x suite/tool
    cat >suite/x.cfg <<'END'
completions = 3;
workloads = ({ command = [ "./tool" ]; dir = "$PERFGROUP_TMP/run"; stdin = "${PERFGROUP_TMP}/in";
    stdout = "$PERFGROUP_TMP/out"; stderr = "$PERFGROUP_TMP/run/err"; metrics = { n = { match = "^([0-9]+) in"; }; };
    prepare = "mkdir run; cp \"$PERFGROUP_ORIGIN/tool\" run; echo $PERFGROUP_START >in";
    verify = "[ \"$(cat ../out err | xargs)\" = \"$PERFGROUP_START in $PERFGROUP_TMP/run note\" ]"; });
END
    measure -f suite/x.cfg
    holds 'w(0).metrics[0].value | near(1; 1e-9)'
    is "$(echo suite/*)" "suite/tool suite/x.cfg"
    study 1 --rounds 1 --set 'a.stderr=$PERFGROUP_TMP/err' -- sh -c 'echo bad luck >&2; false' -- true
    holds '.failures[0].stderr == "bad luck"'
    measure -- '@$PERFGROUP_TMP/x/y' sh -c '[ "$PWD" = "$PERFGROUP_TMP/x/y" ]'
    refused 64 "Make it in 'prepare'" -- cat '<' '$PERFGROUP_TMP/in'
    refused 127 "each start has an empty directory" -- '@$PERFGROUP_TMP' ./tool
}

@test "the scratch folders of a killed run go at the next, and those of a live one stay" {
    mkdir tmp
    export TMPDIR=$PWD/tmp
    start perfgroup -- sh -c 'touch "$PERFGROUP_TMP/f"; echo "$PERFGROUP_TMP" >folder; exec sleep 60'
    eventually test -s folder
    measure -- true
    test -e "$(cat folder)/f"
    kill -KILL "$pid"
    ends 137
    measure -- true
    is "$(ls -A tmp)" ""
}

@test "restarts that do less work than the first start give no finding" {
    local state='[ $PERFGROUP_START != 0 ] || sleep 0.4; sleep 0.01'
    study 4 --rounds 2 --decide --require 'a<2' -- sh -c "$state" -- sleep 0.8
    holds '.mixes[0] | .rounds == 2 and all(.workloads[]; .finding == "undecided" and any(.doubts[]; . == "unlike-work"))'
    holds 'warning("unlike-work") | test("^.a. does less work when it is restarted")'
    holds 'warns("starved") | not'
    exits 0 "$top_srcdir/tests/schema.py" r.json s/runs.jsonl
    exits 0 perfgroup report s
    has out 'none: unlike work'
    lacks out 'more rounds'
}

# starts ALONE MIX [FIELDS]: reports on a study in which those are the times of a's starts, in
# milliseconds, and each of its runs has those further fields.
starts() {
    "$top_srcdir/tests/made_up.py" a b --rounds 2 | jq -c --argjson alone "$1" --argjson mix "$2" '
        (if .study.kind == "mix" then $mix else $alone end | map(. * 1e6)) as $times
        | (.workloads[] | select(.name == "a")) += {completion_wall_ns: $times, wall_ns: ($times | add / length), '"${3-}"'}' >s
    exits 0 perfgroup report -o r.json s
}

@test "a first start that is cold or waits for a CPU is no state, and one that is slow alone too is" {
    starts '[4, 2, 2, 2]' '[4, 2, 2, 2]'
    holds 'warns("unlike-work") | not'
    starts '[2, 2, 10, 2]' '[14, 2, 2, 2]'
    holds 'warns("unlike-work") | not'
    starts '[10, 2, 2, 2]' '[14, 2, 2, 2]'
    holds 'warns("unlike-work")'
    starts '[10, 2, 2, 2]' '[14, 2, 2, 2]' 'cpu_wait_ns: 2000000'
    holds 'warns("unlike-work") | not'
}

@test "the CPU time of a first start is held against that of the others by the same clock" {
    # task-clock begins at exec, and user and system time before it.
    local clock='counters: [{event: "task-clock", unit: "ns", modes: "uk", status: "counted", group: 0,
        value: 20000000, raw: 20000000, enabled_ns: 20000000, running_ns: 20000000}], user_ns: 30000000, system_ns: 0'
    starts '[40, 40]' '[40, 40]' "$clock, first_cpu_ns: 30000000"
    holds 'warns("unlike-work") | not'
    starts '[40, 40]' '[40, 40]' "$clock, first_cpu_ns: 50000000"
    holds 'warns("unlike-work")'
}

@test "less CPU time in the same wall time is other work, unless it is only that of starting" {
    starts '[60]' '[61]' 'counters: [], system_ns: 0, user_ns: (if $times[0] == 60e6 then 8e6 else 4e6 end)'
    holds 'warns("unlike-work") | not'
    starts '[60]' '[61]' 'counters: [], system_ns: 0, user_ns: (if $times[0] == 60e6 then 60e6 else 30e6 end)'
    holds 'warning("unlike-work") | test("^.a. did other work")'
}

@test "work that only the warm-up did gives no finding, unlike a warm-up that only waited" {
    study 0 --rounds 2 -- sh -c '[ -e built ] || exec workload spin:500 touch:built; exec sleep 0.06' -- sleep 0.1
    holds 'warning("unlike-work") | test("^.a. took .* when it first ran")'
    rm -r s built
    study 0 --rounds 2 -- sh -c '[ -e built ] || exec workload sleep:500 touch:built; exec sleep 0.06' -- sleep 0.06
    holds '[.warnings[] | select(test("when it first ran"))] == []'
}

@test "a workload that its neighbour's restarts keep from a lock is said to be starved" {
    # As with an unfair lock, b gets its turn only after a has had many.
    study 0 --rounds 1 --warmup 0 --set 'b.prepare=rm -f free' \
        -- sh -c 'sleep 0.08; [ $PERFGROUP_START -lt 60 ] || touch free' \
        -- sh -c '[ $PERFGROUP_KIND != mix ] || workload await:free; sleep 0.08'
    holds '(warning("starved") | test("^.b. was starved by the restarts of .a.")) and any(.mixes[0].doubts[]; . == "starved")'
    rm -r s
    study 0 --rounds 1 --warmup 0 -- sleep 0.03 -- sleep 1
    holds 'warns("starved") | not'
}
