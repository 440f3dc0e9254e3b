#!/usr/bin/env bats
# Findings, and studies that grow until they have them.
# shellcheck disable=SC2016
load common

setup() {
    common_setup
    # cost FACTOR NOISE: prints 1000, or FACTOR in a mix; by turns NOISE more and less.
    cat >cost <<'END'
#!/bin/sh
test "$PERFGROUP_KIND" = mix || set -- 1000 0
echo $(($1 + (PERFGROUP_ROUND % 2 * 2 - 1) * $2))
END
    chmod +x cost
}

# study STATUS NAMES ARG...: in the folder s, of workloads that are measured by what they print.
study() {
    local name metrics=()
    for name in ${2//,/ }; do metrics+=(--metric "$name.cost=(.+)"); done
    exits "$1" perfgroup study --no-pin --warmup 0 --results s -o r.json --names "$2" "${metrics[@]}" "${@:3}"
}

rounds_are() { holds "[.mixes[] | ([.workloads[].name] | join(\"\")) + \" \(.rounds)\"] | join(\",\") == \"$1\""; }
keeps() { cmp -n "$(wc -c <"$1")" "$1" "$2"; }

@test "each slowdown has a finding, which agrees with the interval beside it" {
    study 0 a,b,c,d,e --rounds 4 -- ./cost 1500 10 -- ./cost 700 10 -- ./cost 1020 1 -- ./cost 1000 200 -- ./cost 1100 45
    holds '.margin == 0.05 and [.mixes[0].workloads[] | .finding] == ["slower", "faster", "negligible", "undecided", "undecided"]'
    holds '.mixes[0] | w(2).verdict == "slower" and w(2).p < 0.05 and w(0).metrics[0].finding == "slower" and w(0).more_rounds == null'
    holds '.mixes[0] | w(4) | .slowdown.low > 1 and .bounds.low < 1 and .p > 0.05 and .verdict == "unresolved" and .more_rounds > 0'
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
    exits 0 perfgroup report s
    has out '^Findings: 1 slower, 1 faster, 1 negligible, 2 undecided. The margin is 5%.$'
    has out '^  e +1\.100!? +0\.[89][0-9]+ \.\. 1\.[23][0-9]+ +undecided, \+[0-9]+ rounds$'
    fits out
    exits 0 perfgroup report --margin 1% -o r.json s
    holds '.margin == 0.01 and .mixes[0].workloads[2].finding == "slower"'
    refused 64 "more than 0" report --margin 0 s
}

@test "the control is part of the baseline" {
    study 0 a,b --rounds 2 -- ./cost 2000 0 -- ./cost 1000 0
    jq -c 'if .study.kind == "control" then .workloads[0].metrics[0].value = 4000 else . end' s/runs.jsonl >x.jsonl
    exits 0 perfgroup report -o r.json x.jsonl
    holds '.mixes[0] | w(0) | (.slowdown.estimate | near(0.8; 1e-9)) and .metrics[0].solo == 2500'
}

@test "--decide and --precision add rounds only where they are needed" {
    local three=(--mixes "a+b,a+c" -- ./cost 1500 1 -- ./cost 1000 1 -- ./cost 1000 300)
    study 0 a,b,c --decide --max-rounds 7 --rounds 3 "${three[@]}"
    rounds_are "ab 3,ac 7"
    holds '[.mixes[].workloads[].finding] == ["slower", "negligible", "slower", "undecided"] and .missing == 0'
    holds '$all | map(select(.study.round == 6) | .study.kind + " " + w(0).name) | sort == ["control c", "mix a", "solo a", "solo c"]' s/runs.jsonl
    rm -r s
    study 0 a,b,c --precision 2% --max-rounds 4 --rounds 3 "${three[@]}"
    rounds_are "ab 3,ac 4"
    holds 'warns("precision-missed")'
}

@test "the command that a report gives decides the rest" {
    study 0 a,b --rounds 2 --margin 10% -- ./cost 1300 20 -- sh -c './cost 1000 5 # a long line, with a '"'quote'"' and $(touch x) in it'
    exits 0 perfgroup report s
    has out 'The undecided need about'
    fits out
    sed -n '/^  perfgroup study/,/[^\]$/p' out >next
    exits 0 sh next
    exits 0 perfgroup report -o r.json s
    holds '[.mixes[0].workloads[].finding] == ["slower", "negligible"] and .margin == 0.1'
    absent x
}

@test "--extend adds rounds, workloads and mixes, and keeps every run" {
    local two=(-- ./cost 1500 1 -- ./cost 1000 1)
    study 0 a,b --rounds 1 --mixes pairs "${two[@]}"
    cp s/runs.jsonl before
    study 64 a,b --rounds 2 --resume --mixes pairs "${two[@]}"
    has err "another plan.*--extend"
    study 0 a,b --rounds 2 --extend --mixes pairs "${two[@]}"
    rounds_are "aa 2,ab 2,bb 2"
    study 0 c,a,b --extend --mixes c+a -- ./cost 2000 1 "${two[@]}"
    rounds_are "aa 2,ab 2,bb 2,ca 2"
    holds '$all | map(select(.study.revision == 2)) | length == 10' s/runs.jsonl
    study 0 c,a,b --extend --rounds 3 --mixes c+a --dry-run -- ./cost 2000 1 "${two[@]}"
    holds '(.mixes | length) == 4 and .runs_left == 10 and (.estimated_ns | between(10 * 50e6; 10e9))' out
    study 0 c,a,b --resume --mixes c+a -- ./cost 2000 1 "${two[@]}"
    holds '.missing == 0 and .runs == 24 and (.mixes[3] | w(0).slowdown.estimate | near(2; 0.001))'
    keeps before s/runs.jsonl
    exits 0 "$top_srcdir/tests/schema.py" s/runs.jsonl
    exits 0 perfgroup report --format json s/runs.jsonl
    is "$(jq -c .mixes out)" "$(jq -c .mixes r.json)"
}

@test "--extend refuses what would pool unlike runs, and changes nothing" {
    study 0 a,b --rounds 2 -- ./cost 1500 1 -- ./cost 1000 1
    cp -R s before
    study 64 a,b --extend -- ./cost 1501 1 -- ./cost 1000 1
    has err "For 'a', the setting 'command' was ./cost 1500 1, and is now ./cost 1501 1.*--redo a"
    study 64 a,b --extend --completions 2 -- ./cost 1500 1 -- ./cost 1000 1
    study 64 a,c --extend -- ./cost 1500 1 -- ./cost 1000 1
    has err "has 'b', and this command lacks it"
    study 64 a,b --extend --rounds 1 -- ./cost 1500 1 -- ./cost 1000 1
    has err "has 2 rounds"
    study 64 a,b,c --extend --set c.background=true -- ./cost 1500 1 -- ./cost 1000 1 -- true
    has err "joins every mix"
    study 64 a,b --redo d -- ./cost 1500 1 -- ./cost 1000 1
    has err "has no 'd'"
    echo >>cost
    study 64 a,b --extend -- ./cost 1500 1 -- ./cost 1000 1
    has err "program './cost' has changed"
    diff -r before s
    refused 64 "holds no study" study --extend --results t -- true -- true
}

@test "--redo sets a workload's runs aside, and keeps them" {
    local others=(-- ./cost 1000 1 -- ./cost 1100 1)
    study 0 a,b,c --rounds 2 --mixes a+b,b+c -- ./cost 1500 0 "${others[@]}"
    cp s/runs.jsonl before
    study 0 a,b,c --redo a --time-limit 1ns --mixes a+b,b+c -- ./cost 3000 0 "${others[@]}"
    study 0 a,b,c --resume --mixes a+b,b+c -- ./cost 3000 0 "${others[@]}"
    keeps before s/runs.jsonl
    holds '$all | map(select(.study.revision) | .study.mix // empty) == [0, 0]' s/runs.jsonl
    local source
    for source in s s/runs.jsonl <(cat s/runs.jsonl); do
        exits 0 perfgroup report -o r.json "$source"
        rounds_are "ab 2,bc 2"
        holds '(warning("set-aside") | test("6 runs")) and (.mixes[0] | w(0).slowdown.estimate | near(3; 1e-9))'
    done
    exits 0 perfgroup report --format runs s
    has out '^0,mix,0,.*,a,b,cost,1500,,set-aside,'
}

@test "a study that grew and stored no run since passes no limit on its old runs" {
    study 0 a,b --rounds 3 -- ./cost 1000 0 -- ./cost 1000 0
    # Programs this short are away between their restarts for much of the time.
    sed -i 's/"absent-neighbour"/"other"/g' s/runs.jsonl
    cp -R s t
    exits 0 perfgroup report --require 'a<1.1' s
    exits 4 perfgroup report --require 'a<30k' s
    study 4 a,b --redo a --time-limit 1ns -- ./cost 3000 0 -- ./cost 1000 0
    exits 4 perfgroup report --require 'a<1.1' s
    exits 4 perfgroup compare --fail-above 5% t s
    refused 65 "two studies" report t s
    refused 65 "two studies" report s t

    rm -r s && mv t s
    study 0 a,b --extend --rounds 5 --time-limit 1ns -- ./cost 1000 0 -- ./cost 1000 0
    exits 0 perfgroup report -o r.json s
    holds '.missing == 2'
}

@test "a solo run that fails in a round of --decide is a failure" {
    sed -i '2i test "$PERFGROUP_KIND" != solo || test "$PERFGROUP_ROUND" -lt 3 || exit 7' cost
    perfgroup study --no-pin --warmup 0 --results s --names a,b --metric 'a.cost=(.+)' \
        --metric 'b.cost=(.+)' --rounds 3 --decide --max-rounds 6 -- ./cost 1000 300 -- ./cost 1000 300 || true
    exits 0 perfgroup report -o r.json s
    holds '(.failures | length > 0) and (warns("redone") | not)'
}

@test "shards extend a study, and a sweep gains a value" {
    local shard values
    for values in "1100" "1200, 1100"; do
        echo "sweep = { n = [ $values ]; }; workloads = ({ name = \"a\"; shell = \"./cost {n} 0\"; }, { name = \"b\"; shell = \"./cost 1000 0\"; });" >e.cfg
        for shard in 1/2 2/2; do
            study 0 a,b -f e.cfg --rounds 2 --mixes pairs --shard "$shard" "$(test "$values" = 1100 && echo --resume || echo --extend)"
        done
    done
    exits 0 perfgroup report -o r.json s/*.jsonl
    holds '.missing == 0 and ([.mixes[] | .params.n + " \(.rounds)"] | join(",") == "1100 2,1100 2,1100 2,1200 2,1200 2,1200 2")'
    holds 'warns("repeated") | not'
}

@test "a value that is added to a sweep takes its place in the figure" {
    local values more=--resume
    for values in "1100, 1300" "1100, 1200, 1300"; do
        echo "sweep = { n = [ $values ]; }; workloads = ({ name = \"a\"; shell = \"./cost {n} 0\"; }, { name = \"b\"; shell = \"./cost 1000 0\"; });" >e.cfg
        study 0 a,b -f e.cfg --rounds 2 "$more"
        more=--extend
    done
    exits 0 perfgroup report --format svg --figure sweep s
    is "$(grep -oE '>1[123]00<' out | tr -d '<>\n')" 110012001300
}

@test "a run that other load disturbed is done again, a bounded number of times" {
    start taskset -c "$A" sh -c 'while :; do :; done'
    exits 0 perfgroup study -c "$A,$A" --warmup 0 --rounds 1 --results s -o r.json -- workload spin:150 -- workload spin:150
    holds '.runs == 5 and .missing == 0 and (.set_aside | between(1; 5)) and warns("disturbed") and warns("other-load")'
    jq -es 'map(select(.study.disturbed)) | length > 0 and (group_by([.study.kind, .workloads[0].name]) | all(length <= 2))' s/runs.jsonl

    # What the warm-up found is stored with the first run, and must not be set aside with it.
    exits 0 perfgroup study -c "$A,$A" --rounds 1 --results t -o r.json \
        -- sh -c 'mkdir once 2>/dev/null && exit 3; exec workload spin:150' -- workload spin:150
    holds '.set_aside > 0 and warns("warm-up-failed")'
}

@test "the advised command leaves out what concerned one attempt, however it was spelled" {
    study 0 a,b --rounds 2 -- ./cost 1000 200 -- ./cost 1000 200
    study 0 a,b --rounds 2 --red a -- ./cost 1000 200 -- ./cost 1000 200
    exits 0 perfgroup report s
    has out 'perfgroup study --extend'
    lacks out '--red( |$)'
    lacks s/plan.json --red
}

@test "a shard does not change the plan of a study that is running" {
    study 0 a,b --rounds 2 --shard 1/2 -- ./cost 1000 0 -- ./cost 1000 0
    cp s/plan.json before
    exits 125 flock s/runs-1-of-2.jsonl perfgroup study --no-pin --warmup 0 --results s --names a,b \
        --metric 'a.cost=(.+)' --metric 'b.cost=(.+)' --extend --rounds 4 --shard 2/2 -- ./cost 1000 0 -- ./cost 1000 0
    has err 'another perfgroup is writing'
    cmp before s/plan.json
}
