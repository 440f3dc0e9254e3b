#!/usr/bin/env bats
# Exit 0 means that it was shown: no limit, ranking or placement passes on a doubt.
# shellcheck disable=SC2016
load common

study() { exits "$1" perfgroup study --no-pin --warmup 0 --rounds 2 --names a,b --results s -o r.json "${@:2}"; }
made_up() { "$top_srcdir/tests/made_up.py" "${@:2}" >"$1"; }

# a prints a cost of 100 alone, and of $1 in the mix.
cost() { echo "sleep 0.06; [ \$PERFGROUP_KIND = mix ] && echo $1 || echo 100"; }

# doubted CODE SUBJECT MIX: the runs on standard input, with that warning in each run of the mix.
doubted() {
    jq -c --arg code "$1" --arg subject "$2" --argjson mix "$3" \
        'if .study.mix == $mix then . + {warnings: ["so"], warning_codes: [$code], warning_subjects: [$subject]} else . end'
}

@test "no doubt that can hide a slowdown passes a limit or a comparison" {
    local code
    made_up clean a b
    exits 0 perfgroup report --require 'a<1.1' clean
    for code in leftover absent-neighbour input-withheld input-shared moved undercounted censored; do
        doubted "$code" b 1 <clean >s
        exits 4 perfgroup report --require 'a<1.1' s
        has out "in doubt \($code\)"
        exits 4 perfgroup compare --fail-above 10% clean s
    done
    doubted absent-neighbour a 1 <clean >s
    exits 0 perfgroup report --require 'a<1.1' s
    exits 4 perfgroup report --require 'b<1.1' s
    made_up other a b --slow 0,1=1.05 --seed 2
    exits 4 perfgroup report --require 'a<9' clean other
    has out 'in doubt \(studies-differ\)'
}

@test "a neighbour that leaves its work in the background passes no limit" {
    study 4 --require 'a<100' -- sleep 0.1 -- sh -c 'sleep 5 & sleep 0.06'
    holds '.requirements[0].reason | test("in doubt")'
}

@test "a limit does not hold with shards missing, or after a failure was done again" {
    local words=(--metric 'a.cost=(.+)' -- sh -c "$(cost 100); [ \$PERFGROUP_KIND != mix ] || [ -e mended ]" -- sleep 0.06)
    made_up all a b --rounds 12
    jq -c 'select(.study.round < 3) | .study.shards = 4' all >one
    exits 4 perfgroup report --require 'a<2' one
    has out 'planned runs are missing'
    cp one one.jsonl
    exits 4 perfgroup place one.jsonl
    exits 0 perfgroup report --protect a -o r.json one
    holds '[.rankings[][] | .rank, .doubts] == [null, ["missing"], null, ["missing"]]'
    study 1 "${words[@]}"
    touch mended
    study 4 --resume --require 'a<2' "${words[@]}"
    holds '.failures == [] and (.requirements[0].reason | test("failed before it was done again"))'
    exits 0 perfgroup study --no-pin --warmup 0 --names a,b --results s -o r.json --redo a "${words[@]}"
    exits 0 perfgroup report -o r.json s
    holds 'warns("redone") | not'
}

@test "a study in which no mix has a whole round shows nothing" {
    study 4 --time-limit 1ns -- true -- true
    holds '.mixes == []'
    study 0 --resume -- true -- true
    study 0 --results t --shard 1/3 -- true -- true
}

@test "a metric keeps its name, even if a counter has it too" {
    study 3 -e page-faults --metric 'a.page-faults=(.+)' --require 'a.page-faults<1000' -- sh -c 'sleep 0.06; echo 70000' -- sleep 0.06
    holds '.requirements[0].checks[0].value.estimate == 70000'
    exits 0 perfgroup report --format runs s
    is "$(grep -oE ',a,b?,page-faults,[0-9]+' out | cut -d , -f 5 | sort -u)" 70000
}

@test "a limit that reads as one on a rate, and bounds its slowdown, is refused with both spellings" {
    local words=(--throughput 'a.rate=(.+)' -- sh -c "$(cost 50)" -- sleep 0.06)
    study 64 --require 'a.rate>0.9x' "${words[@]}"
    has err "'a.rate<1.111x' .* or 'a.rate>N'"
    absent s
    study 3 --require 'a.rate<1.111x' "${words[@]}"
    refused 64 "'a.rate<1.111x'" report --require 'a.rate>0.9x' s
    refused 64 "'a<1.111x'" report --require 'a>0.9' s
    exits 3 perfgroup report --require 'a.rate>90' s
}

@test "a limit on a skewed value allows for the tail that its rounds may lack" {
    made_up s a b --rounds 10 --noise 0.8 --seed 4
    exits 4 perfgroup report --require 'a<2s' -o r.json s
    holds 'all(.requirements[0].checks[].value; .high - .estimate > 1.5 * (.estimate - .low))'
}

@test "on the same hardware, compare judges the figures themselves too" {
    made_up old a b
    made_up slow a b --speed 0.1 --seed 2
    exits 3 perfgroup compare --fail-above 50% -o r.json old slow
    holds 'all(.changes[]; .answer == "holds") and (.figures | (map(.of) | unique) == ["alone", "mix"]
        and all(.answer == "broken" and (.ratio.estimate | near(10; 0.01)) and (.new / .old | near(10; 0.01))))'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 3 perfgroup compare --fail-above 50% old slow
    has out '^a beside b +slower +[0-9.]+ m?s +[0-9.]+ s +(9\.9|10\.0)'
    fits out
    exits 0 perfgroup compare --fail-above 50% slow old
    exits 0 perfgroup compare --fail-above 50% --slowdowns-only old slow
    jq -c '.host.cpu = "another"' slow >elsewhere
    exits 0 perfgroup compare --fail-above 50% -o r.json old elsewhere
    holds '.figures == [] and warns("unlike-studies")'
    rate() { jq -c '.workloads[] |= . + {metrics: [{name: "rate", value: (1e12 / .wall_ns), unit: "", better: "higher"}]}' "$1"; }
    exits 3 perfgroup compare --fail-above 50% <(rate old) <(rate slow)
    exits 0 perfgroup compare --fail-above 50% <(rate slow) <(rate old)
}

@test "a variant that is in doubt, or that failed, is not ranked" {
    study 1 --protect a --metric 'a.cost=(.+)' --variant 'fair:a.env=COST=150' --variant 'flaky:a.env=COST=110' \
        --variant 'flaky:b.shell=sleep 0.2; [ $PERFGROUP_ROUND = 0 ]' \
        --variant 'absent:a.env=COST=100' --variant 'absent:b.shell=sleep 5 & sleep 0.2' \
        -- sh -c "sleep 0.1; $(cost '${COST:-200}')" -- sleep 0.2
    holds '.rankings[0] | map(select(.variant | IN("flaky", "absent")).rank) == [null, null]'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    made_up plain a b --slow 0,1=2
    as_variant() {
        jq -c --arg name "$1" --argjson number "$2" --argjson by "$3" 'select(.study.mix == 1)
            | .study += {mix: $number, variant: $name, baseline_cpus: ["0", "1"]} | .workloads[0].wall_ns |= (. * $by | round)' plain
    }
    { cat plain && as_variant fair 3 0.8 && as_variant absent 4 0.5; } | jq -c '.study.planned_mixes = 5' | doubted leftover b 4 >v
    exits 0 perfgroup report --protect a -o r.json v
    holds '.rankings[1] | map([.variant, .rank]) == [["fair", 1], ["default", 2], ["absent", null]]'
    exits 0 perfgroup report --protect a v
    has out '^absent +in doubt'
}

@test "a study does not go on under a variable that its workloads read, and tells of any other" {
    local words=(--metric 'a.cost=(.+)' -- sh -c "$(cost '$COST')" -- sleep 0.06)
    COST=100 study 0 "${words[@]}"
    COST=200 study 64 --extend --rounds 4 "${words[@]}"
    has err "variable COST, which 'a' inherits, has changed"
    COST=100 OMP_NUM_THREADS=7 study 64 --resume "${words[@]}"
    COST=100 TERM=other SSH_TTY=/dev/pts/9 API_TOKEN=new study 0 --extend --rounds 3 "${words[@]}"
    holds 'warns("environment-differs") | not'
    COST=200 study 0 --redo a --rounds 3 "${words[@]}"
    COST=200 study 0 --extend --rounds 4 "${words[@]}"
    holds '(.mixes[0] | w(0).slowdown.estimate == 2) and (warns("environment-differs") | not)'

    # Nothing shows that this one reads it.
    rm -r s
    cost '$COST' >hidden
    words=(--metric 'a.cost=(.+)' -- sh hidden -- sleep 0.06)
    COST=100 study 0 "${words[@]}"
    COST=200 study 4 --extend --rounds 4 --require 'a<9' "${words[@]}"
    holds '(warning("environment-differs") | test("COST")) and warns("studies-differ")'
    exits 0 "$top_srcdir/tests/schema.py" s/runs.jsonl
}

@test "inputs declares files and folders that no command names" {
    local words=(--set a.inputs=classes --set a.inputs=app.ini -- sleep 0.06 -- sleep 0.06)
    study 125 "${words[@]}"
    has err "cannot read 'classes' of its 'inputs'"
    mkdir -p classes/org
    echo one | tee app.ini >classes/org/Main.class
    study 0 "${words[@]}"
    touch classes/org/Main.class
    study 0 --extend --rounds 3 "${words[@]}"
    echo two >classes/org/Main.class
    study 64 --extend --rounds 4 "${words[@]}"
    has err "the input 'classes' has changed"
    echo one >classes/org/Main.class
    mv classes/org classes/net
    study 64 --resume --rounds 3 "${words[@]}"
    rm -r s
    study 4 --require 'a<99' --set a.inputs=app.ini -- sh -c 'sleep 0.06; echo >>app."ini"' -- sleep 0.06
    holds 'warns("inputs-differ")'
}

@test "place never chooses a pair that failed or is in doubt, and its CSV says so" {
    local slow=(--slow "0,2=1.5" --slow "0,3=1.3" --slow "1,2=1.3")
    made_up clean a b c d "${slow[@]}"
    cp clean s.jsonl
    exits 0 perfgroup place -o r.json s.jsonl
    holds '.pairs == [["a", "b"], ["c", "d"]] and .barred_pairs == []'
    jq -c 'if .study.mix == 1 then .study.failure = "it crashed" else . end' clean >s.jsonl
    exits 0 perfgroup place -o r.json s.jsonl
    holds '.pairs == [["a", "c"], ["b", "d"]] and .barred_pairs == [["a", "b"]] and .measure_next == [] and (.optimal | not)'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 0 perfgroup place -o matrix.csv s.jsonl
    exits 0 perfgroup place matrix.csv
    has out '^Not considered: a \+ b \(missing\)'
    doubted leftover b 1 <clean | doubted leftover c 2 | doubted leftover d 3 >s.jsonl
    exits 4 perfgroup place s.jsonl
}

@test "place claims a gain only if it is beyond the luck of choosing the best" {
    made_up noise.jsonl a b c d e f g h --noise 0.15
    exits 0 perfgroup place -o r.json noise.jsonl
    holds '.gain.estimate > 0.01 and .gain.low < 0 and (.gain_shown | not)'
    exits 0 perfgroup place noise.jsonl
    has out 'No gain'
    lacks out 'better'
    made_up real.jsonl a b c d --noise 0.02 --slow 0,1=2 --slow 2,3=2 --slow 0,2=2
    exits 0 perfgroup place -o r.json real.jsonl
    holds '.gain_shown and .gain.low < 0.2 and .gain.high > 0.2 and .gain.low > 0.15'
}

@test "the least worst slowdown is found among many equal cells" {
    awk 'BEGIN { n = 200; print "victim,aggressor,slowdown"
        for (a = 0; a < n; a++) for (b = 0; b < n; b++)
            printf "w%d,w%d,%.2f\n", a, b, 1 + (7 * a % n) * (11 * b % n) / n / n + (a * b * b % 13) / 500 }' >m.csv
    exits 0 perfgroup place --minimize max -o r.json m.csv
    holds '(.pairs | length) == 100 and .max_slowdown < 1.3'
}
