#!/usr/bin/env bats
# Choosing a study's mixes, and pooling copies and repetitions.
# shellcheck disable=SC2016
load common

three=(--no-pin --names "a,g++,c" -- true -- true -- true)
plan() { exits 0 perfgroup study --dry-run -o r.json "$@"; }
mixes_are() { holds "[.mixes[] | [.workloads[].name] | join(\" \")] | join(\",\") == \"$1\""; }

# costing FOLDER EXPRESSION ARG...: a study of a, which prints that cost.
costing() {
    exits 0 perfgroup study --no-pin --warmup 0 --results "$1" -o r.json --metric 'a.cost=(.+)' --names a,b "${@:3}" -- \
        sh -c "sleep 0.06; mix=0; [ \$PERFGROUP_KIND != mix ] || mix=1; round=\$PERFGROUP_ROUND; echo \$(($2))" -- sleep 0.06
}

@test "mixes by name, around a victim, and of copies" {
    plan --mixes 'c+a, g++ + c+c' "${three[@]}"
    mixes_are "c a,g++ c c"
    plan --victim c "${three[@]}"
    mixes_are "c a,c g++"
    holds '.baselines == 3'
    plan --copies 2,3 --no-pin --names a -- true
    mixes_are "a a,a a a"
    refused 64 "no measured workload is named 'd'" study --mixes a+d "${three[@]}"
    refused 64 "twice" study --mixes a+c,a+c "${three[@]}"
    refused 64 "nothing to slow it" study --mixes a "${three[@]}"
    refused 64 "no number from 2" study --copies 1 "${three[@]}"
    refused 64 "contradicts" study --copies 2 --mixes pairs "${three[@]}"
    refused 64 "there are 3" study --mixes 2 --random 4 "${three[@]}"
}

@test "50 mixes of 8 from 40 are drawn evenly, and by the seed" {
    local forty
    mapfile -t forty < <(yes -- $'--\ntrue' | head -n 80)
    plan --no-pin --mixes 8 --random 50 --seed 1 "${forty[@]}"
    holds '(.mixes | unique | length) == 50 and ([.mixes[].workloads[].name] | group_by(.) | map(length) | length == 40 and max - min <= 1)'
    mv r.json first
    plan --no-pin --mixes 8 --random 50 --seed 1 "${forty[@]}"
    cmp first r.json
    plan --no-pin --mixes 8 --random 50 --seed 2 "${forty[@]}"
    exits 1 cmp first r.json
    plan --no-pin --mixes pairs --random 60 --seed 1 "${forty[@]}"
    holds '(.mixes | unique | length) == 60 and ([.mixes[].workloads[].name] | group_by(.) | map(length) | length == 40 and max - min <= 2)'
}

@test "a time limit ends in a report, and resuming draws the same mixes" {
    local study=(perfgroup study --mixes pairs --random 2 --rounds 2 --warmup 0 --results s -o r.json)
    local code=0
    "${study[@]}" --time-limit 0.2s --no-pin -- sleep 0.1 -- sleep 0.1 -- sleep 0.1 2>err || code=$?
    has err "time limit"
    # By chance, two runs are a whole round of a mix of copies.
    holds ".runs <= 3 and $code == if any(.mixes[].workloads[]; .slowdown.estimate) then 0 else 4 end"
    exits 0 "${study[@]}" --resume --no-pin -- sleep 0.1 -- sleep 0.1 -- sleep 0.1
    holds '.missing == 0 and (.mixes | length) == 2'
}

@test "only a victim is judged" {
    costing s '100 + 100 * mix' --rounds 2 --victim a
    holds '.comparisons == 1 and (.mixes[0] | w(0).verdict == "slower" and w(1).verdict == null and w(1).slowdown.estimate > 0)'
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
}

@test "copies are pooled" {
    costing s 100 --rounds 2 --mixes a+a
    jq -c 'if .study.kind == "mix" then .workloads[0].metrics[0].value = 200 | .workloads[1].metrics[0].value = 800 else . end' s/runs.jsonl >x.jsonl
    exits 0 perfgroup report -o r.json x.jsonl
    holds '.comparisons == 1 and (.mixes[0] | all(.workloads[]; (.slowdown.estimate | near(5; 1e-9)) and .metrics[0].mix == 500 and .verdict == "slower") and (.fairness.estimate | near(0.25; 1e-9)))'
}

@test "repetitions are pooled in either order, a folder counts once, and disagreement is said" {
    costing one '100 + mix * (100 + round)' --rounds 2
    cp -r one two
    jq -c '.study.attempt_id = "two" | if .study.kind == "mix" then .workloads[0].metrics[0].value *= 4 else . end' one/runs.jsonl >two/runs.jsonl
    jq -c '.study.attempt_id = "three"' one/runs.jsonl >three.jsonl
    local order
    for order in "one two" "two one one"; do
        # shellcheck disable=SC2086
        exits 0 perfgroup report -o r.json $order
        holds '.mixes[0] | .rounds == 4 and (w(0) | (.slowdown.estimate | near(5.0125; 0.001)) and (.doubts | index("studies-differ")))'
    done
    exits 0 perfgroup report -o r.json one three.jsonl
    holds '.mixes[0].rounds == 4 and (warns("studies-differ") | not)'
}

@test "a baseline that drifts is warned of" {
    costing s '100 + 100 * round' --rounds 4
    holds '[.warnings[] | select(test("^.a. drifted.*rose by a factor of [34]"))] | length == 1'
    jq -c 'if .workloads[0].name == "a" then .workloads[0].metrics[0].value = 100 + .study.round else . end' s/runs.jsonl >x.jsonl
    exits 0 perfgroup report -o r.json x.jsonl
    holds 'all(.warnings[]; test("^.a. drifted") | not)'
}
