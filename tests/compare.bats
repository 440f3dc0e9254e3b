#!/usr/bin/env bats
# Comparing two studies, and the limits that a pipeline sets.
# shellcheck disable=SC2016
load common

made_up() { "$top_srcdir/tests/made_up.py" "${@:2}" >"$1"; }

@test "a slowdown that rose is found, and a machine that is twice as fast is no change" {
    made_up old a b --slow 0,1=1.2
    made_up fast a b --slow 0,1=1.2 --speed 2 --seed 2 --kernel 6.12
    made_up worse b a --slow 1,0=1.5 --seed 3
    exits 0 perfgroup compare --fail-above 5% -o r.json old fast
    holds '.type == "comparison" and .answer == "holds" and (.changes | length == 4 and all(.finding == "negligible" and (.old_solo / .new_solo | near(2; 0.01))))'
    holds '.differences == [{"what": "kernel", "old": "6.1", "new": "6.12"}] and (warning("unlike-studies") | test("kernel: 6.1, and now 6.12"))'
    exits 3 perfgroup compare --fail-above 5% -o r.json old worse
    has err "is broken"
    holds '.only_old == [] and .only_new == [] and (.changes | map(select(.finding != "negligible")) | length == 1 and (.[0] |
        .name == "a" and .finding == "slower" and (.old | near(1.2; 0.01)) and (.new | near(1.5; 0.01)) and (.ratio | .low < 1.25 and .high > 1.25)))'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 0 perfgroup compare --fail-above 5% worse old
    has out '^a beside b +faster +1.[45][0-9]+ +1.[12][0-9]+ +0.[78]'
    has out '^a alone on 0 +negligible +(1.00. s|99.\.. ms)'
    fits out
    exits 0 perfgroup compare old worse
}

@test "the ratio's interval is Welch's" {
    made_up old a --slow 0,0=1.2 --steady-alone --noise 0.02 --rounds 5
    made_up new a --slow 0,0=1.3 --steady-alone --noise 0.05 --rounds 9 --seed 2
    # Each study's own interval gives its variance, by Student's critical values for its rounds.
    local logs='.mixes[0] | [2.7764, 2.3060][(.rounds - 5) / 4] as $t | .workloads[0].slowdown
        | {mean: (.estimate | log), v: pow((.high / .estimate | log) / $t; 2)}' a b
    a=$(perfgroup report --format json old | jq -c "$logs")
    b=$(perfgroup report --format json new | jq -c "$logs")
    exits 0 perfgroup compare -o r.json old new
    # Student's critical values, from 8 degrees of freedom.
    holds "$a as \$a | $b as \$b | (pow(\$a.v + \$b.v; 2) / (pow(\$a.v; 2) / 4 + pow(\$b.v; 2) / 8) | floor) as \$freedom
        | .changes[0].ratio.high | near(\$b.mean - \$a.mean + [2.3060, 2.2622, 2.2281, 2.2010, 2.1788][\$freedom - 8] * (\$a.v + \$b.v | sqrt) | exp; 1e-5)"
}

@test "noise, and what is missing or failed, never pass" {
    made_up old a b
    made_up noisy a b --noise 0.2 --seed 2
    made_up fewer a --seed 3
    exits 4 perfgroup compare --fail-above 5% old noisy
    has out "is not settled"
    exits 4 perfgroup compare --fail-above 5% -o r.json old fewer
    holds '(.only_old | map(.mix + ":" + .name)) == ["a + b:a", "a + b:b", "b + b:b"]'
    exits 0 perfgroup compare --fail-above 5% fewer old
    has out '^Only in the new: a beside b; b beside a; b beside b.$'
    jq -c 'if .study.round == 1 and .study.mix == 1 then .study.failure = "it broke" else . end' old >failed
    exits 4 perfgroup compare --fail-above 5% old failed
    has out 'a \+ b failed'
    exits 4 perfgroup report --require 'a<2' failed
    jq -c 'select(.study.mix != 1)' old >partial
    exits 4 perfgroup report --require 'a<2' partial
    exits 4 perfgroup report --require 'c<2' old
    has out "no mix has 'c'"
}

@test "compare reads the first release's folders, and refuses what is no study" {
    local stored=$top_srcdir/tests/data/stored-0.1
    exits 0 perfgroup compare -o r.json "$stored/study" "$stored/study"
    holds '(.changes | length > 1 and all(.ratio.estimate == 1)) and .differences == []'
    refused 65 "holds no runs of a study" compare "$stored/study" "$stored/run.json"
    refused 64 "two studies" compare "$stored/study"
    refused 64 "percentage" compare --fail-above much a b
}

@test "--require has three answers, for slowdowns and for values" {
    made_up s a b --slow 0,1=1.2 --noise 0.005
    exits 0 perfgroup report --require 'a<1.3' --require 'b <= 1.05' --require 'a.wall<1.3s' --require 'a>900ms' s
    has out '^Limit: a<1.3 holds.$'
    fits out
    exits 3 perfgroup report --require 'a.wall<1.1x' --require 'a<1.2' -o r.json s
    holds '.requirements | map(.answer) == ["broken", "unknown"] and (.[0].checks | map(.answer)) == ["holds", "broken"]'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 4 perfgroup report --require 'a<1.2' s
    exits 3 perfgroup report --require 'a<1100ms' --format csv s
    has err "a<1100ms is broken"
    exits 4 perfgroup report --require 'a.wall<2' s
    has out "Add a unit"
    local wrong
    for wrong in a '<1' 'a<' 'a<10%' 'a<1,1' 'a<soon'; do
        refused 64 "is no limit" report --require "$wrong" s
    done
    refused 64 "--require: 'x' has no slowdown" study --require 'x<2' -- true -- true
}

@test "with --decide, rounds go on until each requirement is settled; a failure comes first" {
    local study=(perfgroup study --no-pin --warmup 0 --rounds 2 --decide -o r.json --metric 'a.cost=(.+)' --names "a,b")
    local cost='[ $PERFGROUP_KIND = mix ] && echo $((150 + PERFGROUP_ROUND % 2 * 10)) || echo 100'
    exits 0 "${study[@]}" --results s --require 'a.cost<175' -- sh -c "$cost" -- sleep 0.2
    holds '.mixes[0].rounds | between(3; 10)'
    exits 3 "${study[@]}" --results s --resume --require 'a<1.2' -- sh -c "$cost" -- sleep 0.2
    exits 1 "${study[@]}" --results t --require 'a<1.2' -- sh -c "$cost" -- false
}
