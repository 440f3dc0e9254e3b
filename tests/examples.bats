#!/usr/bin/env bats
# Every example runs.
load common

example() { LINES_OF_TEXT=20000 exits 0 "$top_srcdir/examples/$1"; }

@test "interference" {
    example interference.sh
    is "$(grep -c '^wall time' out)" 3
    has out "they share a CPU"
}

@test "batch" {
    example batch.sh
    has out "9 jobs: 9 succeeded"
}

@test "snapshots" {
    example snapshots.sh
    is "$(cut -d ' ' -f 1 out | xargs)" "snapshot snapshot snapshot final"
}

@test "pipeline" {
    example pipeline.sh
    has out '^gzip -9: [0-9]+ ms'
}

@test "time series" {
    need_counters
    example timeseries.sh
    has out ' ms +[1-9][0-9]* faults'
}

@test "background" {
    measure -c "$A,$B" -f "$top_srcdir/examples/background.cfg"
    holds 'w(0).completion_wall_ns | length == 3'
}

@test "sensitivity" {
    exits 0 perfgroup study -c "$A,$B" --rounds 1 --warmup 0 --results s -o page.html -f "$top_srcdir/examples/sensitivity.cfg"
    has page.html '>size</text>'
}

@test "profile" {
    need_counters
    example profile.sh
    has out '^sort, .* samples'
}

@test "shards" {
    need parallel
    need_two_cpus
    example shards.sh
    has out '4 paired rounds'
    lacks out '\[missing\]'
}

@test "the gate passes a like build, and fails a slower one" {
    local options=(--no-pin --metric 'build.cost=(.+)')
    exits 0 "$top_srcdir/examples/gate.sh" 'echo 1000.0' 'echo 1010.0' "${options[@]}"
    has perfgroup.md 'holds'
    exits 3 "$top_srcdir/examples/gate.sh" 'echo 1000.0' 'echo 1050.0' "${options[@]}"
    has perfgroup.md 'is broken'
    LIMIT=1.1 exits 0 "$top_srcdir/examples/gate.sh" 'echo 1000.0' 'echo 1050.0' "${options[@]}"
    exits 1 "$top_srcdir/examples/gate.sh" true false --no-pin
    exits 127 "$top_srcdir/examples/gate.sh" true ./no-such-build --no-pin
    absent perfgroup.md
}

@test "one command ranks a program's sensitivities" {
    need_two_cpus
    STUDY='--rounds 2 -o r.json' exits 0 "$top_srcdir/examples/sensitivity.sh" workload spin:30
    holds '.failures == [] and (.rankings[0] | map(.variant) | sort) == ["bandwidth", "cache", "cpu", "default", "disk"]'
    is "$(echo tmp.*)" "tmp.*"
    holds '.mixes | map(select(.shared[0].level == "cpu") | .variant) == ["cpu"]'
}

@test "the suite runs in private folders, and a wrong output fails it" {
    cp -R "$top_srcdir"/examples/suite* . && chmod -R u+w suite*
    local study=(perfgroup study --no-pin --rounds 1 --warmup 0 -o r.json -f suite.cfg)
    exits 0 "${study[@]}" --results right
    holds '.failures == [] and .mixes[0].rounds == 1'
    diff -r suite "$top_srcdir/examples/suite"
    echo 100 >suite/primes/limit.in
    exits 1 "${study[@]}" --results wrong
    holds 'warning("wrong-output") | test("primes.*25 primes up to 100")'
}

@test "the heat map from pandas has the study's slowdowns" {
    /usr/bin/python3 -c 'import matplotlib, pandas' || skip "needs pandas and matplotlib"
    "$top_srcdir/tests/made_up.py" a NA --slow 0,1=1.4 >s
    perfgroup report --format runs s >runs.csv
    MPLCONFIGDIR=$PWD exits 0 "$top_srcdir/examples/heatmap.py" map.png <runs.csv
    has out '^a +1\.40? +1\.00?$'
    has map.png PNG
}
