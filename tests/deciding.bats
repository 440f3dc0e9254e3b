#!/usr/bin/env bats
# What a study decides, from how few runs, and how it says so.
load common

made_up() { "$top_srcdir/tests/made_up.py" "$@"; }
eight=(a b c d e f g h)

# summary FILE [OPTION...]: its summary in r.json.
summary() { exits 0 perfgroup report -o r.json "$@"; }

cells='[.mixes[].workloads[]]'

@test "eight noisy programs on one CPU are decided in five rounds, planned or not" {
    local planned
    for planned in 3 5 10; do
        made_up "${eight[@]}" --rounds 5 --planned "$planned" --decide --all 2 --noise 0.17 >runs.jsonl
        summary runs.jsonl
        holds "$cells"' | map(select(.finding == "slower")) | length >= 68'
    done
}

@test "a round of --decide takes no finding away, and leaves p as it was" {
    local study=("${eight[@]}" --planned 6 --all 1.2 --noise 0.08 --decide)
    made_up "${study[@]}" --rounds 6 >six.jsonl
    made_up "${study[@]}" --rounds 7 >seven.jsonl
    summary six.jsonl && mv r.json both.json
    summary seven.jsonl && cat r.json >>both.json
    holds '$all | map('"$cells"') | transpose | map(select(.[0].finding == "slower"))
        | length > 20 and all(.[1].finding == "slower" and .[1].p <= .[0].p * 1.001)' both.json
}

@test "--decide has its planned look where its rounds or its time end, and keeps it" {
    local study=(perfgroup study --no-pin --warmup 0 --names "a,b" --metric 'a.cost=(.+)' --victim a -o r.json)
    local noisy=(-- sh -c '[ "$PERFGROUP_KIND" = mix ] && echo "$((1000 + PERFGROUP_ROUND % 2 * 100)).0" || echo 1000.0' -- true)
    exits 0 "${study[@]}" --results fixed --rounds 4 "${noisy[@]}" && mv r.json both.json
    exits 0 "${study[@]}" --results s --decide --max-rounds 4 "${noisy[@]}" && cat r.json >>both.json
    holds '$all | map(.mixes[0].workloads[0] | [.p, .bounds]) | .[0] == .[1]' both.json
    exits 0 perfgroup study --results s --resume --max-rounds 5 -o r.json && cat r.json >>both.json
    holds '$all | map(.mixes[0].workloads[0].bounds.high) | .[2] <= .[1]' both.json
    exits 0 "${study[@]}" --results t --decide --max-rounds 4 --time-limit 1h "${noisy[@]}"
    holds '$all | map(.study | select(.design) | [.round, .design.planned_look]) | first == [0, 0] and last == [3, 4]' \
        <(jq -c 'del(.study.disturbed)' t/runs.jsonl)
}

@test "the worst neighbour is found before any one cell" {
    local victim slow=()
    for victim in {0..7}; do slow+=(--slow "$victim,2=1.17"); done
    made_up "${eight[@]}" --rounds 5 --noise 0.1 "${slow[@]}" >runs.jsonl
    summary runs.jsonl
    holds "$cells"' | all(.finding == "undecided")'
    holds '.aggressors | length == 8 and .[0].name == "c" and map(.finding == "slower") == [true] + [range(7) | false]'
    holds '[.mixes[].workloads | select(any(.name == "c")) | (map(select(.name != "c")) + .)[0].slowdown.estimate | log]
        as $logs | .aggressors[0].slowdown.estimate | near($logs | add / 8 | exp; 1e-9)'
    holds '.victims | length == 8 and all(.finding != "slower" and .pairs == 8)'
    exits 0 perfgroup report runs.jsonl
    head -n 2 out | xargs >lead
    has lead '^No single pair .* c (is|seems) the worst neighbour'
    exits 0 perfgroup report --format csv runs.jsonl
    has out ',c,,aggressor,.*,slower,'
}

@test "a victim has a row, and each of its neighbours one cell" {
    exits 0 perfgroup study --no-pin --rounds 2 --victim a --names a,b,c -o r.json -- true -- true -- true
    holds '(.victims | map([.name, .pairs])) == [["a", 2]] and (.aggressors | map(.name) | sort) == ["b", "c"]'
    holds '(.aggressors | map(.bounds) | sort) == (.mixes | map(w(0).bounds) | sort)'
}

@test "a slowdown has one interval, wherever people see it" {
    made_up a b --slow 0,1=1.128 --noise 0.02 >runs.jsonl
    summary runs.jsonl
    local estimate range format
    read -r estimate range < <(jq -r '.mixes[1].workloads[0].bounds | "\(.estimate) \(.low) \(.high)"' r.json |
        awk '{ printf "%.3f %.3f .. %.3f\n", $1, $2, $3 }')
    for format in table markdown html latex; do
        exits 0 perfgroup report --format "$format" --require 'a<2' --protect a runs.jsonl
        sed '/Counters and other measures/,$ d; s/<[^>]*>/ /g' out | tr -s '\n &|()' ' ' | grep -oE "$estimate [0-9.]+ \.\. [0-9.]+" >seen
        has_lines seen 3
        is "$(sed 's/\.$//' seen | sort -u)" "$estimate $range"
    done
}

@test "two rounds give no absurd interval" {
    made_up a b --rounds 2 --planned 10 --noise 0.5 --slow 0,1=2500 >runs.jsonl
    local format
    for format in table markdown latex; do
        exits 0 perfgroup report --format "$format" runs.jsonl
        has out 'too wide'
        has out '[0-9],[0-9]{3}'
        lacks out '[0-9]e[-+][0-9]|0\.000 \.\.|inf|nan'
    done
}

@test "the first sentence gives the answer" {
    made_up a b --slow 0,1=1.5 | exits 0 perfgroup report -
    is "$(head -n 1 out | cut -c 1-35)" "The greatest slowdown found is 1.50"
    made_up a b | exits 0 perfgroup report -
    is "$(head -n 1 out)" "No workload is slowed by more than 5%."
    made_up a b --noise 0.1 | exits 0 perfgroup report -
    has out '^The runs cannot tell whether any workload is slowed'
    made_up a b --planned 10 | exits 0 perfgroup report -
    has out '^No slowdown is found, but .* missing'
}

@test "the planned look needs all its rounds, and no order of repetitions moves it" {
    made_up a b --noise 0.02 --all 1.08 --rounds 4 --planned 10 >early.jsonl
    sed 's/"round":3/"round":9/' early.jsonl >gaps.jsonl
    made_up a b --noise 0.04 --all 1.08 --rounds 3 >short.jsonl
    made_up a b --noise 0.04 --all 1.08 --rounds 10 --seed 2 >long.jsonl
    local files
    for files in early gaps short,long long,short; do
        files=${files/,/.jsonl }.jsonl
        # shellcheck disable=SC2086 # one file or two
        summary $files
        cat r.json >>all.json
    done
    holds '$all | map(.mixes[1].workloads[0].bounds.high) as [$a, $b, $c, $d] | $a == $b and ($c | near($d; 1e-9))' all.json
}

@test "workloads that drift together are the machine" {
    made_up a b c d e --drift 0 --drift 1 --drift 2 --drift 3 >runs.jsonl
    summary runs.jsonl
    holds '(.warning_codes | map(select(. == "drift")) | length == 1) and (warning("drift") | test("the machine.*a, b, c, d[)]"))'
    made_up a b c d e --drift 1 >runs.jsonl
    summary runs.jsonl
    holds "warning(\"drift\") | startswith(\"'b' drifted\")"
}

@test "repetitions that disagree give one warning" {
    made_up a b c --all 1.2 >one.jsonl
    made_up a b c --all 2 --seed 2 >other.jsonl
    summary one.jsonl other.jsonl
    holds '.warning_codes == ["studies-differ"] and (.warnings[0] | test("in 9 slowdowns"))'
    holds "$cells"' | all(.doubts == ["studies-differ"])'
}

@test "a limit holds without allowing for the others, and breaks only with that" {
    made_up "${eight[@]}" --noise 0.02 --all 1.1 >runs.jsonl
    local limits=() i
    for i in {1..30}; do limits+=(--require "b<$((i + 1))"); done
    summary runs.jsonl --require 'a<2' && mv r.json both.json
    summary runs.jsonl --require 'a<2' "${limits[@]}" && cat r.json >>both.json
    holds '$all | map(.requirements[0].checks[1].slowdown) | .[0].high == .[1].high and .[1].low < .[0].low' both.json
    holds '.requirements[0].checks[1].slowdown.high < .mixes[1].workloads[0].bounds.high'
    # The table gives the bound that settles it, and no second interval.
    summary runs.jsonl --require "a<$(jq '[.requirements[0].checks[].slowdown.high] | max + 1e-6' r.json)"
    exits 0 perfgroup report runs.jsonl --require "$(jq -r '.requirements[0].limit' r.json)"
    has out 'holds +1\.[0-9]+ +below 1\.'
}

@test "an undecided cell has the colour of its estimate" {
    made_up a b c --rounds 2 --planned 10 --noise 0.3 --slow 0,1=9 | exits 0 perfgroup report --format svg -
    has out 'fill=.#a83400.[^>]*><title>a beside b: .*undecided'
}

@test "every export says which CPUs were shared" {
    exits 0 perfgroup study --results s --rounds 2 -c "$A,$A" --names a,b -- true -- true
    local format
    for format in table markdown latex html svg benchstat; do
        exits 0 perfgroup report --format "$format" s
        tr '\n' ' ' <out >joined
        has joined "the workloads shared CPU $A"
    done
    exits 0 perfgroup compare s s
    tr '\n' ' ' <out >joined
    has joined "the workloads shared CPU $A"
    exits 0 perfgroup compare -o r.json s s
    holds '.changes[0].shared[0].level == "cpu"'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 0 perfgroup compare --format csv s s
    has out ',slowdown,cpu.?$'
    summary s
    holds '.mixes[0].shared[0] == {level: "cpu", workloads: [0, 1]}'
    for format in csv runs; do
        exits 0 perfgroup report --format "$format" s
        has out ',shared.?$'
        has out ',cpu.?$'
    done
}

@test "a paper takes one table, with a label" {
    made_up a b c --slow 0,1=1.5 >runs.jsonl
    exits 0 perfgroup report --table matrix --label tab:pairs -o t.tex runs.jsonl
    is "$(grep -c 'begin{tabular}' t.tex)" 1
    has t.tex '^\\label\{tab:pairs\}$'
    has t.tex '^\\caption.*6 paired rounds.*Placement'
    lacks t.tex 'noindent'
    exits 0 perfgroup report -o all.tex runs.jsonl
    has all.tex 'label\{tab:perfgroup-aggressors\}'
    is "$(grep '^\\label' all.tex | sort -u | wc -l)" "$(grep -c 'begin{tabular}' all.tex)"
    exits 0 perfgroup report --format markdown runs.jsonl
    lacks out 'tab:'
    refused 64 "no 'matrx'. Did you mean 'matrix'" report --table matrx runs.jsonl
    refused 64 "'ranking' needs --protect" report --table ranking runs.jsonl
    refused 64 'not safe in LaTeX' report --table matrix --label 'a}b' runs.jsonl
    refused 64 'part of a document' report --table matrix --format json runs.jsonl
}

# It prints 100 alone, and in a mix $1 times that. Its second metric is always 7.
costs=(sh -c '[ "$PERFGROUP_KIND" = mix ] && echo "cost $(($1 * 100))" || echo cost 100; echo other 7' -)
metric='cost=cost ([0-9]+)'

@test "a matrix shows any measure" {
    exits 0 perfgroup study --results s --no-pin --rounds 2 --mixes pairs --names a,b \
        --metric "a.$metric" --metric "b.$metric" --metric 'a.other=other (.)' --metric 'b.other=other (.)' \
        -- "${costs[@]}" 2 -- "${costs[@]}" 3
    exits 0 perfgroup report --figure matrix --format svg s
    has out '<title>b beside a: 3\.000'
    exits 0 perfgroup report --figure matrix:other --format svg s
    has out '<title>b beside a: 1\.000'
    exits 0 perfgroup report --figure matrix --protect a.other --format svg s
    has out '<title>b beside a: 1\.000'
    exits 0 perfgroup report --figure matrix:wall --format svg s
    has out 'slowdown in wall'
    exits 64 perfgroup report --figure matrix:othr --format svg s
    has err "no workload has 'othr'.*Did you mean 'other'"
}

@test "--copies has a curve, and a sweep has its values" {
    exits 0 perfgroup study --no-pin --rounds 2 --copies 2,3,5 -o copies.svg -- true
    has copies.svg '>copies</text>'
    has copies.svg '>5</text>'
    exits 0 perfgroup study --no-pin --rounds 2 --names a,b --metric "a.$metric" --sweep n=2,9 --victim a \
        --figure values -o values.svg -- "${costs[@]}" '{n}' -- true
    has values.svg '>a cost alone</text>'
    has values.svg '>800</text>'
    made_up a b --rounds 2 | jq -c '.study.params = {n: "1"} | .workloads[].max_rss_bytes = 8388608' >sweep.jsonl
    exits 0 perfgroup report --figure values:max_rss -o rss.svg sweep.jsonl
    has rss.svg '[(]MiB[)]</text>'
    refused 64 "'copies' needs --copies" study --figure copies -o x.svg -- true -- true
}

@test "a profile shows what its functions leave unexplained" {
    need_counters
    exits 0 perfgroup study --results s --rounds 2 --profile -c "$A,$A" --names a,b -- workload spin:40 -- workload spin:40
    has out '^\(unexplained\) +[-+][0-9]'
    summary s
    holds '.mixes[0].workloads[0] | (.functions | map(.mix_ns - .solo_ns) | add) as $functions
        | ($functions + (.gained.cpu_wait_ns // 0) + (.gained.blocked_ns // 0) + .unexplained_ns - .gained.wall_ns)
        | fabs < 100'
}
