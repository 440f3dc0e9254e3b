#!/usr/bin/env bats
# Searching a sweep for the most that fits.
# shellcheck disable=SC2016
load common

# costs COST...: a prints 100 alone, and in a mix the nth of these. b is load, and runs $load.
costs() {
    load=${load:-sleep 9}
    workloads=(--no-pin --warmup 0 --names "a,b" --metric 'a.cost=(.+)' --set b.background=true
        --sweep "n=$(seq -s , $#)" -- sh -c 'shift {n}; [ $PERFGROUP_KIND = mix ] && eval "echo $1.0" || echo 100.0' sh 0 "$@"
        -- sh -c "$load")
}

# search STATUS OPTION...: into the folder s, with the summary in r.json.
search() { exits "$1" perfgroup study --results s -o r.json "${@:2}" "${workloads[@]}"; }

# finds HOLDS BROKEN UNDECIDED: each in JSON.
finds() { holds ".search | .holds_at == $1 and .broken_at == $2 and .undecided == $3"; }

# says STATUS PATTERN OPTION...: of the report, as one line.
says() {
    exits "$1" perfgroup report "${@:3}" s
    tr -s '\n ' '  ' <out >line
    has line "$2"
}

@test "of 32 values few are measured, and the answer is confirmed on fresh runs" {
    costs {101..132}
    search 0 --largest n --require 'a.cost<120.5'
    finds '"20"' '"21"' '[]'
    holds '.search.parameter == "n" and (.mixes | length) <= 8 and .missing == 0 and .requirements[0].answer == "holds"'
    holds '$all | map(select(.study.kind == "mix" and .study.params.n == "20") | .study.confirms)
        == [null, null, true, true, true, true]' s/runs.jsonl
    # Two runs may print the same number by luck.
    holds '.search.tracks[0].values[] | select(.value == "21") | .runs > 2'
    says 0 '^Search: a.cost<120.5 holds at n=20, and is broken at 21\. Gain: There, b reaches'
    has out '^20 +holds +6 +4 +120 '
    fits out
    exits 0 perfgroup report --format csv s
    has out ',n=20,.*,searched_value,cost,120,.*,holds,'
    exits 0 perfgroup report --table search --format markdown s
    has out '^\| *21 *\|.*broken'

    # The runs that led there are as good, and cannot stand in for fresh ones.
    jq -c 'del(.study.confirms)' s/runs.jsonl >unconfirmed
    exits 4 perfgroup report -o r.json --require 'a.cost<120.5' unconfirmed
    holds '.search | .holds_at == null and .broken_at == "21" and .undecided[-1] == "20"'
    holds '.requirements[0].checks | all(.answer != "holds")'
}

@test "--smallest gives the first value that holds, from a file too" {
    costs 190 170 150 130 110
    echo 'study = { smallest = "n"; require = "a<1.4"; };' >x.cfg
    search 0 -f x.cfg
    finds '"4"' '"3"' '[]'
}

@test "it exits 3 if all values are broken, 4 if it cannot tell, and says if all hold" {
    costs 120 130 140 150
    search 3 --largest n --require 'a<1.1'
    finds null '"1"' '[]'
    exits 3 perfgroup report --format docker s
    has err "nothing to deploy. a<1.1 is broken even at n=1"
    exits 0 perfgroup study --results s --resume --require 'a<2' -o r.json
    finds '"4"' null '[]'
    says 0 'holds at n=4, where the sweep ends'
    exits 4 perfgroup study --results s --resume --require 'a<1.2' -o r.json
    holds '.search | .holds_at == null and .undecided == ["1"] and .broken_at == "2"'
    says 0 'More runs cannot show it to hold at 1: the number is printed with too few digits'
}

@test "a value at the limit stays undecided" {
    costs 110 120 '$((125 + PERFGROUP_ROUND % 2 * 10))' 140 150
    search 0 --largest n --require 'a<1.3'
    finds '"2"' '"4"' '["3"]'
    says 0 'and is broken at 4\. Undecided: 3\..* To go on: perfgroup study --extend --max-rounds=300'
}

@test "a failed run counts against its value, unless the workload fails at any" {
    costs 110 110 110 '$(kill $$)' '$(kill $$)' '$(kill $$)'
    search 0 --largest n --require 'a<2'
    finds '"3"' '"4"' '[]'
    holds '.search.tracks[0].values[] | select(.value == "4") | .reason | test("died of SIGTERM")'
    says 0 'is broken at 4, where a run failed'
    exits 0 perfgroup report --format csv s
    has out '^,,n=4,.*,searched_failure,.*,broken,.*,default,.*,4.?$'

    rm -r s
    costs 110 120 130
    search 1 --largest n --require 'a<1.25' --set 'a.prepare=test -e mended'
    holds '.search | .holds_at == null and .broken_at == null'
    holds '$all | map(.study.round) | max == 2' s/runs.jsonl
    touch mended
    exits 0 perfgroup study --results s --resume -o r.json
    finds '"2"' '"3"' '[]'
}

@test "a neighbour that never works is no answer, and does not hold up the other variants" {
    costs 110 120 130
    search 1 --largest n --require 'a<1.25' --set 'b.prepare=test -e mended' --format systemd
    has err "nothing to deploy"
    exits 0 perfgroup study --results s --extend --variant 'kind:b.prepare=true' -o r.json
    holds '.search.tracks | map([.variant, .holds_at, .broken_at]) == [["kind", "2", "3"], ["default", null, null]]'
    touch mended
    exits 0 perfgroup study --results s --resume -o r.json
    holds '.search.tracks | all(.holds_at == "2")'
}

@test "one failure at the easiest value does not break those that seem to hold" {
    costs '$([ $PERFGROUP_ROUND = 1 ] && kill $$ || echo 110)' 129
    search 1 --rounds 2
    exits 4 perfgroup study --results s --extend --largest n --require 'a<1.3' --max-rounds 2 -o r.json
    finds null '"1"' '["2"]'
}

@test "the gain of a client at a fixed rate is its throughput" {
    cat >client <<'END'
#!/bin/sh
echo "latency $((100 + $1)).0"
echo "rate $1.0"
END
    chmod +x client
    workloads=(--no-pin --warmup 0 --metric 'client.latency=latency (.+)' --throughput 'client.rate=rate (.+)'
        --set sleep.service=true --set sleep.fresh=true --sweep "r=10,20,30" -- ./client '{r}' -- sleep 9)
    search 0 --largest r --require 'client.latency<125' --variant v:client.env=A=b
    holds '.search.tracks[0].gains | map([.name, .measure, .value.estimate]) == [["client", "rate", 20]]'
}

@test "results that do not rise are named, and only what was shown is recommended" {
    costs 190 170 150 130 110
    search 0 --largest n --require 'a<1.4'
    finds '"5"' null '[]'
    holds '(.search.tracks[0].in_order | not) and (warning("out-of-order") | test("do not rise with .n.*Did you mean --smallest"))'

    # The dip at the end makes it try the values that the order would have ruled out.
    rm -r s
    costs 110 150 160 170 180 120 190 150
    search 0 --largest n --require 'a<1.4'
    finds '"6"' '"7"' '[]'
    holds 'warns("out-of-order")'

    exits 0 perfgroup study --dry-run --no-pin --sweep n=3,2,1 --largest n --require 'sleep<2' -- sleep '{n}' -- true
    has err 'takes the values of .n. in the order given.*out-of-order'
    has out 'only some of the 3 values of n'
}

@test "each variant is searched, and they are ranked by what the other workload gets done" {
    load='trap "echo $(({n} * RATE)).0; exit" TERM; echo ready; sleep 9 & wait'
    costs '$((110 + EXTRA))' '$((120 + EXTRA))' '$((130 + EXTRA))' '$((140 + EXTRA))'
    search 0 --largest n --require 'a<1.35' --throughput 'b.done=^([0-9.]+)' --set b.ready=ready \
        --set a.env=EXTRA=0 --set b.env=RATE=100 \
        --variant fast:a.env=EXTRA=10 --variant fast:b.env=RATE=200 --variant bad:a.env=EXTRA=90
    finds '"2"' '"3"' '[]'
    holds '.search.tracks | map([.variant, .rank, .holds_at, .gains[0].value.estimate])
        == [["fast", 1, "2", 400], ["default", 2, "3", 300], ["bad", null, null, null]]'
    says 0 'In fast, a<1.35 holds at n=2.* b reaches 400'
    has out '^default +2 +3 +4 +300'
}

@test "a search that its rounds or its time cut short goes on, and can be repeated" {
    costs {101..116}
    search 4 --largest n --require 'a.cost<110.5' --max-rounds 3
    has err 'after 3 rounds the search is not over'
    holds '.search.holds_at == null'
    cp s/runs.jsonl before
    exits 4 perfgroup study --results s --resume --max-rounds 50 --time-limit 1ms -o r.json
    has err 'the time limit has come'
    exits 0 perfgroup study --results s --resume -o r.json
    finds '"10"' '"11"' '[]'
    cmp -n "$(wc -c <before)" before s/runs.jsonl

    cp s/runs.jsonl before
    exits 0 perfgroup study --results s --resume --dry-run
    lacks out 'are left'
    exits 0 perfgroup study --results s --resume
    cmp before s/runs.jsonl
    exits 0 perfgroup study --like s --results again -o r.json
    exits 0 perfgroup report -o r.json s again
    holds '.search.tracks[0].values[] | select(.value == "10") | .answer == "holds" and .fresh_runs == 8'
}

@test "a sweep that has run can be searched, and grow" {
    costs 110 120 130 140 150 160
    workloads=("${workloads[@]/n=1,2,3,4,5,6/n=1,2,6}")
    search 0 --rounds 1
    exits 0 perfgroup study --results s --extend --largest n --require 'a<1.45' -o r.json
    finds '"2"' '"6"' '[]'
    holds '.search.tracks[0].values[1].fresh_runs == 3'
    exits 0 perfgroup study --results s --extend --sweep n=1,2,3,4,5,6 -o r.json
    finds '"4"' '"5"' '[]'
}

@test "the figure has the measure in its own units, the limit and the answer" {
    costs 100 200 400 800 1600 3200
    workloads=("${workloads[@]/echo \$1.0/echo \$1.0us}")
    workloads=("${workloads[@]/echo 100.0/echo 100.0us}")
    search 0 --largest n --require 'a.cost<1ms'
    exits 0 perfgroup report -o figure.svg s
    has figure.svg '>a.cost \(ms\)</text>'
    has figure.svg '>a.cost\&#60;1ms</text>'
    has figure.svg 'holds at n=4, and is broken at 5'
    is "$(grep -c '<circle.* r=.5. ' figure.svg)" 1
    exits 0 perfgroup report -o page.html s
    has page.html '>a.cost\&#60;1ms</text>'
}

@test "what cannot be searched is refused" {
    local study=(study --no-pin --results s --names "a,b,c") commands=(-- sleep '{n}' -- true -- true)
    local sweep=(--sweep "n=1,2" --require 'a<2')
    refused 64 "--largest: .*there is none. Add --sweep n=" "${study[@]}" --largest n --require 'a<2' -- true -- true -- true
    refused 64 "--smallest: the sweep has no parameter 'N'.*Give one of: n" "${study[@]}" "${sweep[@]}" --smallest N "${commands[@]}"
    refused 64 "needs a limit" "${study[@]}" --sweep n=1,2 --largest n "${commands[@]}"
    refused 64 "contradicts --smallest" "${study[@]}" "${sweep[@]}" --largest n --smallest n "${commands[@]}"
    refused 64 "one mix at each value, and this study has 6" "${study[@]}" "${sweep[@]}" --largest n --mixes pairs "${commands[@]}"
    refused 64 "the mix lacks 'a'" "${study[@]}" "${sweep[@]}" --largest n --mixes b+c "${commands[@]}"
    refused 64 "Leave out 'v:'" "${study[@]}" "${sweep[@]}" --largest n --variant v:b.nice=1 --require 'v:a<2' "${commands[@]}"
    refused 64 "--shard contradicts --largest" "${study[@]}" --sweep n=1,2 --largest n --shard 1/2 "${commands[@]}"
    refused 64 "figure 'search' needs --largest" "${study[@]}" "${sweep[@]}" --figure search -o f.svg "${commands[@]}"
    refused 64 "this one chooses none" "${study[@]}" "${sweep[@]}" --format systemd "${commands[@]}"
    absent s
}

@test "a long sweep leaves room for as many fresh runs as it had rounds" {
    costs 110 150
    search 0 --rounds 14
    exits 0 perfgroup study --results s --extend --largest n --require 'a<1.3' --max-rounds 40 -o r.json
    holds '.search | .holds_at == "1" and .tracks[0].values[0].fresh_runs == 14'
}

@test "a colon in a name is no variant, and a limit on a variant is not searched" {
    costs 110 150
    workloads=("${workloads[@]/#a,b/db:a,b}")
    workloads=("${workloads[@]/#a.cost/db:a.cost}")
    search 0 --largest n --require 'db:a<1.3' --variant v:b.env=A=b
    finds '"1"' '"2"' '[]'
    exits 0 perfgroup report -o r.json --require 'v:db:a<1.1' s
    holds 'has("search") | not'
}

@test "no more runs are offered for what lies beyond a value that they cannot settle" {
    local doubted='$(sleep 5 >/dev/null 2>&1 & sleep 0.06; echo 110)'
    costs 110 "$doubted" "$doubted" "$doubted" "$doubted" "$doubted" "$doubted"
    search 0 --largest n --require 'a<1.2'
    finds '"1"' null '["2", "3", "4", "5", "6", "7"]'
    says 0 'More runs cannot show it to hold at 2: a number is in doubt \(leftover\)'
    lacks line 'To go on'
}
