#!/usr/bin/env bats
# Real output keeps to the JSON Schema.
load common

setup() {
    /usr/bin/python3 -c 'import jsonschema' || skip "needs python3-jsonschema"
    common_setup
}

# add STATUS ARG...: appends what perfgroup prints to the file all.
add() {
    exits "$1" perfgroup "$2" --format json "${@:3}"
    cat out >>all
}

# conforms TYPE...: those are the kinds of record there, and nothing of a run's is lost in reading.
conforms() {
    exits 0 "$top_srcdir/tests/schema.py" all
    is "$(jq -r .type all | sort -u | xargs)" "$*"
    exits 0 rewrite all
    diff <(grep -vE '^\{"schema":1,"type":"(plan|study|list|check|verification)"' all) out
}

@test "runs" {
    need_counters
    # shellcheck disable=SC2016
    add 0 run -o - -I 20ms -e @ipc,faults,duration_time --skip-unavailable -- sh -c 'kill -USR1 $PPID; sleep 0.1'
    add 1 run -o - --queue -- false -- workload raise:9 -- printf '%.0s' $'\xff'
    add 0 run -o - --completions 2 -c "$A,$B" -- true -- true
    add 0 run -o - --budget faults=100 --no-pin -- workload faults:5000 sleep:50
    add 124 run -o - --timeout 20ms --delay 1 -p $$ -- workload pause
    add 0 run -o - --record p.data -- true
    add 124 run -o - --queue --jobs <(printf 'true\nsleep 100\n') --job-timeout 200ms
    add 0 run -o - -- sh -c 'sleep 5 &'
    add 0 run -o - -c "$A,$B" -f "$top_srcdir/examples/background.cfg"
    conforms final interval job snapshot
}

@test "processes, switches and the machine" {
    need_root
    need_per_process
    add 0 run -o - --per-process --system cpu-clock -- workload forks:2
    add 0 run -o - --per-switch -- workload sleep:1 sleep:1
    conforms final process switch
}

@test "what slows a process" {
    workload spin:100000 3>&- &
    started+=("$!")
    workload spin:100000 3>&- &
    started+=("$!")
    add 0 why -p "${started[0]},${started[1]}" -I 100ms --duration 300ms
    add 0 why -p "${started[0]}" --pause "${started[1]}" --duration 1s
    exits 0 "$top_srcdir/tests/schema.py" all
    is "$(jq -r .type all | sort -u)" why
}

@test "plans, events and the checkup" {
    add 0 run --dry-run --system cpu-clock --queue -- true
    add 0 run --dry-run -c "$A,$B" -f "$top_srcdir/examples/background.cfg"
    add 0 study --dry-run -c "$A,$B" -f "$top_srcdir/examples/sensitivity.cfg"
    add 0 list
    add 0 check
    add 0 check --verify
    conforms check list plan verification
}

@test "studies, and what earlier releases stored" {
    need_counters
    cat >x.cfg <<'END'
workloads = ({ command = [ "workload", "spin:{ms}" ]; sweep = { ms = [ 20 ]; }; },
    { command = [ "workload", "pause" ]; background = true; });
END
    add 0 study --results s --rounds 2 --profile -c "$A,$B" -f x.cfg
    add 1 study --results t --rounds 1 -c "$A,$B" -- true -- sh -c 'echo no >&2; false'
    add 0 study --results u --switchback=50ms --duration 3s -c "$A,$B" -- victim none 0 100000:1:1 -- sleep 100
    add 0 study --results v --no-pin --sweep n=1,2,3 --largest n --metric 'echo.n=(.+)' --require 'echo.n<2.5' \
        --set sleep.background=true -- echo '{n}.00' -- sleep 9
    cat {s,t,u,v}/runs.jsonl >>all
    conforms final study
    exits 0 find "$top_srcdir"/tests/data/stored-* -name '*.jsonl' -exec "$top_srcdir/tests/schema.py" {} +
}

@test "a false zero, a missing field and an unknown one are all caught" {
    measure -- true
    local change
    for change in '.workloads[0].counters[0] += {status: "denied", reason: "", value: 0}' \
        'del(.workloads[0].start_ns)' '.host.colour = 1'; do
        jq -c "$change" r.json >bad.json
        exits 1 "$top_srcdir/tests/schema.py" bad.json
        has err '^bad.json:1: /'
    done
}
