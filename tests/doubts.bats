#!/usr/bin/env bats
# Time that could be left out is counted, and what puts a figure in doubt stays with it.
# shellcheck disable=SC2016
load common

# study STATUS ARG...: into the folder s, with the summary in out.
study() { exits "$1" perfgroup study --results s --format json "${@:2}"; }

# shown_everywhere CODE: in each format of the report on s.
shown_everywhere() {
    local format
    for format in table csv html json; do
        exits 0 perfgroup report --format "$format" s
        has out "$1"
    done
}

# change FILTER: rewrites the stored runs, for what no machine here can do.
change() { jq -c "$1" s/runs.jsonl >changed && mv changed s/runs.jsonl; }

@test "holds refuses null on either side of a comparison" {
    echo '{"a": null, "b": 1}' >r.json
    holds '.b < 2 and .b + 1 >= 2'
    local claim
    for claim in '.a < 1000' '.b > .a' '.a <= .a' '.missing < 1'; do
        if holds "$claim" &>/dev/null; then fail "true: $claim"; fi
    done
}

@test "a completion that is stalled when the others finish is waited for" {
    local stalled=(-c "$A,$B" -- flock L sleep 0.05 -- sh -c 'sleep 0.08; exec flock L sleep 1')
    study 0 --rounds 2 --warmup 0 "${stalled[@]}"
    holds '.mixes[0].workloads[0].slowdown.estimate > 3' out
    measure --restart "${stalled[@]}"
    holds '(w(0).completion_wall_ns | max > 0.9e9) and .ended_by == "all-exited"'
}

@test "so is one that stalls during that wait, and no figure is in doubt" {
    measure --no-pin --restart \
        -- sh -c 'test -e first && exec workload await:free; touch first' \
        -- sh -c 'test -e waiting || exec sleep 0.01; sleep 0.1; touch free; sleep 0.1' \
        -- sh -c 'test -e last && touch waiting; touch last; sleep 2'
    holds '(warns("censored") | not) and (w(1).completion_wall_ns | max > 0.2e9)'
}

@test "one that stays stalled counts as far as it got, and says so" {
    local once=(sh -c 'test -e first && exec workload pause; touch first')
    measure -c "$A,$B" --restart -- "${once[@]}" -- sleep 0.5
    holds 'warns("censored") and (w(0) | .unfinished_wall_ns > 0.5e9 and .wall_ns > 0.25e9
        and (.completion_wall_ns | length == 1))'
    rm first
    measure --restart --duration 0.5 -- "${once[@]}"
    holds 'warns("censored") and w(0).wall_ns > 0.2e9'
}

@test "an ordinary unfinished completion is not waited for" {
    measure -c "$A,$B" --restart -- sleep 1 -- sleep 1.3
    holds '(w(0) | (.completion_wall_ns | length == 1) and .unfinished_wall_ns == null) and .time_ns < 1.9e9'
}

@test "a neighbour that is away between its restarts marks the mix" {
    study 0 --rounds 2 -c "$A,$A" -- workload spin:100 -- true
    holds '(warning("absent-neighbour") | test("true. was away .* [0-9]+% of the time"))
        and any(.mixes[0].doubts[]; . == "absent-neighbour")' out
    exits 0 perfgroup report s
    has out '^  STP +[0-9.]+!'
    shown_everywhere absent-neighbour
}

@test "a short workload has many completions alone, as it has in the mix" {
    study 0 --rounds 3 -c "$A,$B" -- true -- sleep 0.1
    holds '$all | map(select(.study.kind == "solo" and w(0).name == "true"))
        | all(.time_ns >= 50e6) and any(w(0).completion_wall_ns | length > 1)' s/runs.jsonl
}

@test "perfgroup itself runs on the same CPUs for a baseline as for its mix" {
    need_two_cpus
    local where=(sh -c 'sleep 0.02; grep Cpus_allowed_list /proc/$PPID/status | cut -f 2 >>where')
    exits 0 taskset -c "$A,$B" perfgroup study --rounds 1 --warmup 0 --seed 1 --mixes pairs --results s -- "${where[@]}"
    holds '$all[0].study.kind != "mix"' s/runs.jsonl
    # With a CPU to itself it would be on one CPU from the first; without, it starts on both.
    is "$(head -n 1 where | tr -c '0-9' '\n' | grep -c .)" 2
}

@test "figures that leave out a run that timed out stay marked after --resume" {
    local slow=(--rounds 3 --warmup 0 --timeout 1 -c "$A,$B" --names 'a,b'
        -- sh -c 'mkdir once 2>/dev/null && sleep 9; sleep 0.06' -- sleep 0.06)
    study 1 --seed 1 "${slow[@]}"
    holds '$all | map(select(.ended_by == "timeout").study.kind) | . == ["solo"]' s/runs.jsonl
    study 0 --resume "${slow[@]}"
    holds '.missing == 0 and warns("censored") and any(.mixes[0].workloads[0].doubts[]; . == "censored")' out
    shown_everywhere censored
    exits 124 perfgroup -r 2 --timeout 10ms -- sleep 9
    has err '\[censored\]'
}

@test "a summary keeps a counter's unit, modes and scaling" {
    need_counters
    study 0 --rounds 3 -c "$A,$B" -e task-clock,page-faults:u -- sleep 0.03 -- sleep 0.03
    holds '.mixes[0].workloads[0] | counter("task-clock").unit == "ns"
        and (counter("page-faults:u") | .modes == "u" and .status == "counted" and .rounds == 3)' out
    change 'if .study.round == 1 then .workloads[].counters[1] += {status: "scaled", enabled_ns: 100, running_ns: 5} else . end'
    shown_everywhere scaled
    holds '(warning("scaled") | test(" 5% ")) and (.mixes[0].workloads[0] | counter("task-clock").status == "counted"
        and (counter("page-faults:u") | .status == "scaled" and .least_running == 0.05))' out
    change 'if .study.round == 1 then .workloads[].counters[1].modes = "uk" else . end'
    shown_everywhere partial
    holds '.mixes[0].workloads[0] | counter("page-faults:u").rounds == 2' out
}

@test "a missed precision is in the report" {
    study 0 --precision 0.00001% --rounds 2 --max-rounds 2 -c "$A,$B" -- true -- true
    shown_everywhere precision-missed
    holds 'any(.mixes[0].workloads[0].doubts[]; . == "precision-missed")' out
}

@test "a failure in the warm-up, in a sampled run, or that was made good, is in the report" {
    need_counters
    local once=(--rounds 1 -c "$A,$B" -- sleep 0.02 -- sh -c 'mkdir once 2>/dev/null && echo cold >&2 && exit 3; sleep 0.02')
    study 0 "${once[@]}"
    shown_everywhere warm-up-failed
    holds 'warning("warm-up-failed") | test("status 3.*cold")' out

    rm -r s
    local late=(--rounds 1 -c "$A,$B" -- sleep 0.02 -- sh -c 'sleep 0.02; test ! -d broken')
    study 0 "${late[@]}"
    mkdir broken
    study 1 --resume --profile "${late[@]}"
    exits 0 perfgroup report --format json s
    holds '.failures | length == 1 and .[0].what == "sleep + sh sampled"' out
    rmdir broken
    study 0 --resume --profile "${late[@]}"

    rm -r s && mkdir broken
    study 1 "${late[@]}"
    rmdir broken
    study 0 --resume "${late[@]}"
    holds 'warns("redone")' out
}

@test "hosts that differ are each described" {
    study 0 --rounds 2 -c "$A,$B" -- true -- true
    change 'if .study.round == 1 then .host += {name: "second", kernel: "4.18.0-old"} else . end'
    shown_everywhere hosts-differ
    holds '(.machines | map(.kernel) | length == 2 and .[1] == "4.18.0-old") and .machines[1].hosts == ["second"]
        and .mixes[0].rounds == 2' out
    exits 0 perfgroup report --format html s
    has out '4\.18\.0-old'
}

@test "a warning of the first release, or of a later one, has the code 'other'" {
    exits 0 perfgroup report --format json "$top_srcdir/tests/data/stored-0.1/study"
    holds '.warning_codes == ["other"] and (.warnings | length == 1)' out
    measure -- sh -c 'sleep 9 &'
    sed -i 's/"leftover"/"not-yet-invented"/' r.json
    exits 0 perfgroup report r.json
    has out '\[other\]'
}

@test "a workload that moves itself, or a child of it, is noticed" {
    need_two_cpus
    need_counters
    measure -c "$A" -- taskset -c "$B" workload spin:150
    holds 'warning("moved") | test("(9[0-9]|100)% of its work")'
    measure -c "$A" -- sh -c "workload spin:50; taskset -c $B workload spin:50; true"
    holds 'warning("moved") | test(" [3-6][0-9]% of its work")'
    measure -c "$A,$B" -- workload forks:3 spin:20 -- workload storm
    holds 'warns("moved") | not'
}

@test "what a workload leaves running is noticed, also when its exit ends the run" {
    measure -- sh -c 'workload spin:300 &'
    holds 'warns("leftover")'
    measure -c "$A,$A" --names a,b -- workload daemon -- sh -c 'sleep 9; true'
    holds '.warning_subjects[.warning_codes | index("leftover")] == "a"'
    measure -c "$A,$A" -- sh -c 'sleep 0.05; true' -- sh -c 'sleep 9; true'
    holds 'warns("leftover") | not'
    exits 0 perfgroup --format classic -- sh -c 'sleep 9 &'
    has err '\[leftover\]'
}

@test "a daemon is noticed while it is still forking" {
    local forks
    for forks in {1..5} {10..200..10}; do
        measure -c "$A,$A" --names a,b -- workload "daemon:$forks" -- sh -c 'sleep 9; true'
        holds 'warns("leftover") and .warning_subjects[.warning_codes | index("leftover")] == "a"'
    done
}

@test "a successor finds nothing left of the last completion, and its neighbour's daemon lives on" {
    cat >leaves <<'END'
test -e left && grep -qs '^State:.[RS]' "/proc/$(cat left)/status" && sleep 0.2 && grep -qs '^State:.[RS]' "/proc/$(cat left)/status" && exit 3
rm -f left
setsid sh -c 'echo $$ >new; mv new left; exec sleep 60' &
until test -e left; do :; done
END
    cat >keeps <<'END'
(setsid sh -c 'echo $$ >kept; exec sleep 60' &)
sleep 1
kill "$(cat kept)"
END
    measure -c "$A,$A" --completions 1 -- sh leaves -- sh keeps
    holds 'warns("leftover") and w(0).restarts > 1'
}

@test "a queue says what its jobs' CPUs share, and unpinned workloads claim nothing" {
    need_two_cpus
    measure -c "$A,$B" -- true -- true
    local expected
    expected=$(jq -c .shared r.json)
    measure --queue -c "$A,$B" -- true -- true
    holds ".shared == $expected"
    measure --queue -c "$A" -- true -- true
    holds '.shared == []'
    measure --no-pin -- true -- true
    holds '.shared == null'
}

@test "lost samples are in the recording, in its views and in the run's report" {
    need_counters
    overflow_samples
    holds '.recording.lost > 50000 and warns("samples-lost")'
    local lost view
    lost=$(jq .recording.lost r.json)
    for view in flat callers flame callgrind; do
        exits 0 perfgroup profile --view "$view" p.data
        has out "$lost records were lost"
        has err 'samples-lost'
    done
    exits 0 perfgroup report r.json
    has out '^Recorded [0-9,]+ samples, and lost'
    exits 0 perfgroup report --format csv r.json
    has out ",$lost,0"$'\r'
}

@test "a profile without the kernel does not claim that no time was spent there" {
    need_counters
    measure --record p.data -- workload faults:20000
    exits 0 perfgroup profile p.data
    if ((EUID == 0 || $(paranoid) < 2)); then has out '[1-9][0-9.]*% in the kernel'; else has out 'the kernel not sampled'; fi
    study 0 --rounds 1 --profile -c "$A,$B" -- workload faults:20000 -- sleep 0.05
    holds 'any(.mixes[0].workloads[0].functions[]; .object == "[kernel]")' out
    ((EUID == 0 || $(paranoid) < 2)) || holds 'warns("user-only")' out
}

@test "control and direction characters in names reach no table, CSV or page" {
    local name=$'a\e[2J\xe2\x80\xaeb\xc2\x9b' format
    study 0 --rounds 1 -c "$A,$B" --names "$name,c" -- true -- true
    holds '.mixes[0].workloads[0].name == "a\u001b[2J\u202eb\u009b"' out
    measure --names "$name" -- true
    for format in table csv html; do
        perfgroup report --format "$format" s >>all 2>&1
        perfgroup report --format "$format" r.json >>all 2>&1
    done
    lacks all $'\e|\xe2\x80\xae|\xc2\x9b'
    has all 'a\\x1b\[2J\\xe2\\x80\\xaeb'
}

@test "the README's study of xz, gzip and sort runs from its command line to its page" {
    need xz
    seq 20000 | tee a.txt >b.txt
    exits 0 perfgroup study -c "$A,$B" --rounds 2 --mixes pairs -- xz -6 -c '<' a.txt -- gzip -c '<' a.txt -- sort b.txt
    has out '^victim \\ aggressor +xz +gzip +sort$'
    exits 0 perfgroup report -o report.html perfgroup-*/
    has report.html '<title>xz beside sort: [0-9]'
}
