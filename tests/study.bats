#!/usr/bin/env bats
# perfgroup study, report and load.
load common

# study STATUS ARG...: into the folder s, with the summary in out.
study() { exits "$1" perfgroup study --results s --format json -c "$A,$B,$B" "${@:2}"; }
two=(-- true -- workload spin:1)

@test "each round has solos, controls and the mix, in an order that follows from the seed" {
    study 0 --rounds 4 --seed 5 "${two[@]}"
    holds '.type == "study" and .missing == 0 and (.mixes[0] | .rounds == 4 and .stp.low <= .stp.estimate
        and [.workloads[].name] == ["true", "workload"] and (.workloads[0].round_slowdowns | length == 4))' out
    holds '$all | group_by(.study.round) | length == 4
        and all(map(.study.kind) | sort == ["control", "control", "mix", "solo", "solo"])' s/runs.jsonl
    holds "\$all | map(select(.study.kind != \"mix\") | [w(0).name, w(0).cpus[0]]) | unique
        == [[\"true\", $A], [\"workload\", $B]]" s/runs.jsonl
    order() { jq -r 'select(.study.disturbed | not) | .study.kind + .workloads[0].name' s/runs.jsonl | xargs; }
    local first
    first=$(order)
    rm -r s && study 0 --rounds 4 --seed 5 "${two[@]}"
    is "$(order)" "$first"
    rm -r s && study 0 --rounds 4 --seed 6 "${two[@]}"
    [[ $(order) != "$first" ]]
}

@test "a slowdown is the ratio of the means of the stored wall times" {
    study 0 --rounds 3 "${two[@]}"
    holds "\$all | (map(select(.study.kind == \"mix\") | w(1).wall_ns) | add / length)
        / (map(select(.study.kind != \"mix\") | w(0) | select(.name == \"workload\").wall_ns) | add / length)
        | near($(jq '.mixes[0].workloads[1].slowdown.estimate' out); 1e-9)" s/runs.jsonl
}

@test "report prints what study printed, in each format" {
    local format
    for format in table json csv html; do
        rm -rf s
        study 0 --rounds 2 --mixes pairs --format "$format" "${two[@]}"
        mv out first
        exits 0 perfgroup report --format "$format" s
        cmp first out
    done
    exits 0 perfgroup report s s/runs.jsonl
    has out '^victim \\ aggressor +true +workload$'
    has out 'over 2 paired rounds'
    fits out
    exits 0 perfgroup report --format csv s
    is "$(sed -E 's/"[^"]*"//g' out | awk -F, '{ print NF }' | sort -u)" 31
}

@test "--dry-run says how many runs there will be" {
    study 0 --dry-run --rounds 10 --mixes pairs "${two[@]}" -- touch ran
    holds '.runs == 180 and (.mixes | length == 6)' out
    study 0 --dry-run --mixes 3 "${two[@]}" -- touch ran -- false
    holds '.mixes | length == 4' out
    absent s
    absent ran
}

@test "a stop rule that would compare unlike work is refused" {
    refused 64 "same work" study --until first "${two[@]}"
    refused 64 "same work" study --budget task-clock=1s "${two[@]}"
    refused 64 "same work" study --budget software/config=1/=1G "${two[@]}"
    refused 64 "same work" study --budget cycles=1G "${two[@]}"
    refused 64 "--queue belongs to 'perfgroup run'" study --queue "${two[@]}"
    refused 64 "--pid belongs to .*a service.* the key 'pid'" study -p $$ "${two[@]}"
    echo 'match_full = "^none$";' >x.cfg
    refused 64 "'match_full' at x.cfg:1 belongs to .*a service.* the key 'match_full'" study -f x.cfg "${two[@]}"
    rm x.cfg
    refused 64 "nothing to slow it" study -- true
    refused 127 "not found" study -c "$A,$B" -- true -- no-such-command
    is "$(ls)" $'err\nout'
}

@test "a budget of work, and the change in each counter" {
    need_counters
    study 0 --rounds 2 -e page-faults -- workload faults:2000 -- true
    holds '.mixes[0].workloads[0] | .cpu_slowdown.estimate > 0
        and (.counters[0] | .event == "page-faults" and (.ratio.estimate | near(1; 0.01)) and (.solo | near(2000; 0.05)))' out
    rm -r s
    study 0 --rounds 2 --budget page-faults=3000 -- workload faults:2000 -- workload faults:500
    holds '$all | all(.ended_by == "budget")' s/runs.jsonl
}

@test "a mix that fails is reported with its last words, and the others go on" {
    study 1 --rounds 2 --mixes pairs --names ok,bad -- true -- sh -c 'seq 20 >&2; echo hidden; exit 3'
    holds '[.mixes[].workloads[].name] == ["ok", "ok"]
        and (.failures[0] | (.why | test("bad. exited with status 3")) and .stderr == "16\n17\n18\n19\n20")' out
    lacks err hidden
    exits 0 perfgroup report s
    has out '^failed: '
    has out '^ +\| 20$'
}

# A workload that hangs in its fifth run, once.
hanging=(--rounds 4 --warmup 0 --names "a,b" -- workload sleep:20 -- sh -c \
    'echo >>turns; if [ "$(wc -l <turns)" -ge 5 ] && [ ! -e "$PERFGROUP_TMP/ran" ] && mkdir hung 2>/dev/null
    then exec workload pause; fi; : >"$PERFGROUP_TMP/ran"; sleep 0.02')

@test "after SIGKILL and a torn line, report reads what is there and --resume runs the rest" {
    start perfgroup study --results s -c "$A,$B,$B" "${hanging[@]}"
    eventually test -e hung
    kill -KILL "$pid"
    ends 137
    local kept
    kept=$(wc -l <s/runs.jsonl)
    cp s/runs.jsonl before
    head -c 100 before >>s/runs.jsonl
    exits 0 perfgroup report s
    has out "runs.jsonl:$((kept + 1)): the last line is torn"
    has out "runs of mixes are missing"

    study 64 "${hanging[@]}"
    has err "Add --resume .* --extend"
    study 0 --resume "${hanging[@]}"
    holds '.mixes[0].rounds == 4 and .missing == 0' out
    cmp before <(head -n "$kept" s/runs.jsonl)
    holds '$all | map(select(.study.attempt == 1)) | group_by(.study.round) | length > 0 and all(length == 5)' s/runs.jsonl
    cp s/runs.jsonl whole
    study 0 --resume "${hanging[@]}"
    cmp whole s/runs.jsonl
}

@test "SIGUSR1 prints the summary so far, and Ctrl-C says how to go on" {
    start perfgroup study --results s --format json -c "$A,$B,$B" "${hanging[@]}"
    eventually test -e hung
    kill -USR1 "$pid"
    eventually has_lines out 1
    holds '.type == "study" and .runs > 0' out
    kill -INT "$pid"
    ends 130
    has err "--resume --results s"
    holds '$all | all(.study.failure == null)' s/runs.jsonl
}

@test "a baseline is never paired with a mix of another attempt" {
    study 0 --rounds 3 "${two[@]}"
    jq -c 'if .study.round == 1 and .study.kind == "solo" then .study.attempt_id = "other" else . end' s/runs.jsonl >x.jsonl
    exits 0 perfgroup report --format json x.jsonl
    holds '.mixes[0].rounds == 2 and .missing == 1' out
}

@test "a full disk ends the study, and loses nothing" {
    exits 125 prlimit --fsize=20000 perfgroup study --results s -c "$A,$B,$B" --rounds 6 "${two[@]}"
    has err "go on with --resume"
    study 0 --resume --rounds 6 "${two[@]}"
    holds '.mixes[0].rounds == 6' out
}

@test "resuming with a changed plan or program is refused" {
    cp "$(type -P true)" mine
    study 0 --rounds 1 -- ./mine -- true
    study 64 --resume --rounds 1 -- ./mine x -- true
    has err "another plan"
    echo >>mine
    study 64 --resume --rounds 1 -- ./mine -- true
    has err "program './mine' has changed"
}

@test "--precision adds rounds, between a least and a greatest number" {
    study 0 --precision 0.001% --rounds 2 --max-rounds 4 "${two[@]}"
    holds '.mixes[0].rounds == 4' out
    has err "after 4 rounds the widest interval"
    rm -r s
    study 0 --precision 100% --rounds 8 -- workload sleep:20 -- workload sleep:20
    holds '.mixes[0] | .rounds < 100 and .rounds >= 8 and all(.workloads[].slowdown; .high <= 2 * .estimate)' out
}

@test "a sweep fills in parameters and placements; background load gets no slowdown" {
    cat >x.cfg <<END
workloads = (
    { name = "victim"; command = [ "true", "{{size}}", "{other}" ]; },
    { name = "hog"; command = [ "perfgroup", "load", "cache", "--size", "{size}" ];
      background = true; ready = "ready"; sweep = { size = [ "64K", "1M" ]; }; });
sweep = { cpu_list = [ "$A,$A", "$B,$A" ]; };
study = { rounds = 2; results = "s"; };
END
    exits 0 perfgroup study --format json -f x.cfg
    holds "[.mixes[] | [.params.size, .workloads[0].cpus[0]]] == [[\"64K\", $A], [\"64K\", $B], [\"1M\", $A], [\"1M\", $B]]
        and all(.mixes[].workloads[1]; .background and .slowdown == null)" out
    holds '$all | map(select(.study.kind == "mix")) | all(w(1).argv[-1] == .study.params.size
        and w(0).argv == ["true", "{size}", "{other}"])' s/runs.jsonl
    refused 64 "x.cfg:4: 'sweep' needs" -f x.cfg
    refused 64 "--cpu-list contradicts the sweep" study -f x.cfg -c "$A"
}

@test "shards carry their own baselines, and report merges them" {
    study 0 --rounds 3 --mixes pairs --shard 1/2 "${two[@]}"
    holds '.missing == 0' out
    exits 0 perfgroup report s
    has out "5 of 9 runs of mixes are missing, in shard 2 of 2"
    exits 0 perfgroup study --results t -c "$A,$B,$B" --rounds 3 --mixes pairs --shard 2/2 "${two[@]}"
    exits 0 perfgroup report --format json s t t
    holds '.missing == 0 and [.mixes[].rounds] == [3, 3, 3]' out
    jq -c '.host += {cpu: "another", name: "far"}' t/*.jsonl >other.jsonl
    exits 0 perfgroup report --format json s other.jsonl
    holds '(.machines | length == 2) and ([.mixes[].rounds] | add == 9 and max < 3)' out
    exits 0 perfgroup report --format json s t other.jsonl
    holds '.missing == 0 and ([.mixes[].rounds] | add == 14)' out
    jq -c '.workloads[].cpus = [7] | .host.started = "2000-01-01T00:00:01Z"' t/*.jsonl >other.jsonl
    jq -c '.host.started = "2000-01-01T00:00:00Z" | .time_ns = 5e9' s/*.jsonl >>other.jsonl
    exits 0 perfgroup report other.jsonl
    has out "did not all run on the same CPUs"
    has out "shards ran on '.*' at the same time"
    refused 64 "has 2 shards. Go on with" study --results s -c "$A,$B,$B" --rounds 3 --mixes pairs --resume "${two[@]}"
    exits 0 perfgroup study --results u -c "$A,$B" --rounds 1 -- true -- true
    refused 65 "another plan" report s u
}

@test "--slurm refuses what its tasks could not do, and says when there is no Slurm" {
    refused 64 "--precision contradicts --slurm" study --slurm --precision 2 "${two[@]}"
    refused 64 "--slurm contradicts --shard" study --slurm --shard 1/2 --results s "${two[@]}"
    refused 64 "quote is not closed" study --slurm="-J 'a" "${two[@]}"
    refused 64 "'gpu' is no option of sbatch" study --slurm=gpu "${two[@]}"
    refused 64 "--array=0-3 does not number the shares from 1" study --slurm='-a0-3' "${two[@]}"
    echo 'workloads = ({ command = [ "true" ]; });' >x.cfg
    refused 64 "could not read '-' again" study --slurm --mixes pairs -c "$A,$B" -f - <x.cfg
    refused 64 "could not read '/dev/stdin' again" study --slurm -c "$A,$B" -- cat '<' /dev/stdin -- true <x.cfg
    exits 0 perfgroup study --dry-run --slurm=-a1-6 --rounds 2 --mixes pairs -c "$A,$B" "${two[@]}"
    has out "2 rounds: 30 runs"
    has out "job array of 6 shards"
    exits 125 env PATH=/none "$top_builddir/perfgroup" study --slurm -c "$A,$B" -- /bin/true -- /bin/true
    has err "not on the PATH.*--shard"
    is "$(echo perfgroup-*)" "perfgroup-*"
}

@test "a terminal shows progress and time left" {
    on_terminal "perfgroup study -c $A,$B --rounds 2 -- workload sleep:60 -- true"
    has out 'of 10 runs, 0:[0-9:]+ left'
    compgen -G 'perfgroup-20??????-??????/runs.jsonl'
}

@test "report prints the JSON of a run as the run would have" {
    need_counters
    measure -e faults,task-clock -r 3 -- workload faults:2000
    exits 0 perfgroup report r.json
    has out '^faults(:u)? +2\.0[0-9]+k'
    has out '^Over 3 runs'
    measure -I 5ms -- workload sleep:20
    exits 0 perfgroup report --format json r.json
    cmp r.json out
    exits 0 perfgroup report r.json
    has out '^CPU use'
    mv out plain
    jq . r.json | sed 's/$/\r/' >pretty
    exits 0 perfgroup report - <pretty
    cmp plain out
    exits 0 perfgroup report -o page.html r.json
    has page.html 'page-faults per second'
}

@test "report refuses what it cannot understand, by file and line" {
    measure -- true
    { cat r.json && echo nonsense && cat r.json; } >bad.json
    refused 65 "bad.json:2: it is not JSON" report bad.json
    jq -c '.schema = 2' r.json >new.json
    refused 65 "new.json:1: its schema is 2" report new.json
    jq -c '.workloads[0].wall_ns = "long"' r.json >odd.json
    refused 65 "'wall_ns' is missing or wrong" report odd.json
    refused 65 "holds no runs" report /dev/null
    refused 65 "longer than 64 MiB" report /dev/zero
    refused 125 "No such file" report missing
    refused 64 "among the results" report -o r.json r.json
}

@test "load says when it is ready, does a fixed work, and gives its rate" {
    exits 0 perfgroup load cache --size 1M --write --work 100k
    is "$(head -n 1 out)" ready
    has out '^cache: [0-9]+ accesses/s \(100,000 in '
    exits 0 perfgroup load bandwidth --size 4M --read --work 64M
    has out '^bandwidth: [0-9]+ bytes/s \(64,000,000 in '
    start perfgroup load cpu
    eventually has_lines out 1
    kill -TERM "$pid"
    ends 0
    has out '^cpu: [0-9]+ operations/s'
    exits 64 perfgroup load disk
    exits 64 perfgroup load cpu --size 1M
}

@test "load keeps to its size and intensity" {
    measure -- perfgroup load cache --size 32M --work 1
    holds 'w(0).max_rss_bytes >= 32 * 1048576'
    measure -- perfgroup load cpu --intensity 20% --duration 1s
    holds 'w(0) | .user_ns + .system_ns < 0.4 * .wall_ns'
}

@test "the summary may go into the results folder, but never over its files" {
    study 0 --rounds 1 -o s/summary.json "${two[@]}"
    holds '.type == "study"' s/summary.json
    study 64 --rounds 1 --resume -o ./s/runs.jsonl "${two[@]}"
    refused 64 "among the results" report -o s/plan.json s
}

@test "CSV has no place for failures, so they go to standard error" {
    study 1 --rounds 1 --format csv -- true -- false
    has err "^failed: .*'false' exited with status 1"
}

@test "a changed script is a changed program" {
    echo true >job.sh
    study 0 --rounds 1 -- sh job.sh -- true
    echo : >job.sh
    study 64 --resume --rounds 1 -- sh job.sh -- true
    has err "program 'job.sh' has changed"
}

@test "--format runs has a row for each run, workload and measure" {
    echo 'sweep = { ms = [ 1, 2 ]; kind = [ "x" ]; }; workloads = ({ name = "a,{kind}"; command = [ "true" ]; },
        { name = "b"; command = [ "workload", "spin:{ms}" ]; });' >x.cfg
    study 0 --rounds 2 -e task-clock -f x.cfg
    exits 0 perfgroup report --format runs s
    has out '^round,kind,mix,ms,param_kind,variant,hardware,name,neighbours,measure,value,unit,status,'
    python3 -c 'import csv, json; print(json.dumps(list(csv.DictReader(open("out")))))' >rows.json
    holds "map(select(.measure == \"wall\") | [.kind, .round, .ms, .name, (.value | tonumber)]) | sort
        == $(jq -s '[.[] | .study as $s | .workloads[] | [$s.kind, ($s.round | tostring), $s.params.ms // "", .name, .wall_ns]] | sort' s/runs.jsonl)" rows.json
    holds 'map(select(.name == "b" and .measure == "task-clock") | [.kind, .neighbours, .unit]) | unique
        == [["control", "", "ns"], ["mix", "a,x", "ns"], ["solo", "", "ns"]]' rows.json
    measure -- true
    refused 64 "is for a study" report --format runs r.json
}
