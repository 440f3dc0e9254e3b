#!/usr/bin/env bats
# Both sides of a slowdown are averaged alike, and what is printed together agrees.
# shellcheck disable=SC2016
load common

study() { exits "$1" perfgroup study --no-pin --warmup 0 --names a,b --results s -o r.json "${@:2}"; }
made_up() { "$top_srcdir/tests/made_up.py" "${@:2}" >"$1"; }

@test "a skewed number is no slower for being averaged over many completions in the mix" {
    # Alone and in the mix, half of the completions print 1, and half 99.
    study 0 --rounds 4 --metric 'a.n=(.+)' \
        -- sh -c 'sleep 0.06; echo $((1 + 98 * ((PERFGROUP_START + PERFGROUP_ROUND) % 2)))' -- sleep 0.6
    holds '.mixes[0] | w(0) | .metrics[0].solo == 50 and (.slowdown.estimate | near(1; 0.2)) and .finding != "slower"'
}

@test "a stall counts in full, and a throughput agrees with the clock" {
    cat >work <<'END'
#!/bin/bash
began=${EPOCHREALTIME/./}
[[ $PERFGROUP_KIND$((PERFGROUP_START % 10)) == mix3 ]] && sleep 1
sleep 0.06
echo $((1000000000 / (${EPOCHREALTIME/./} - began)))
END
    chmod +x work
    study 0 --rounds 2 --completions 10 --throughput 'a.rate=(.+)' -- ./work -- sleep 0.06
    holds '.mixes[0] | w(0) | .wall_slowdown.estimate as $clock | .wall_ns > 1.6e8 and (.slowdown.estimate | near($clock; 0.25))'
}

@test "a workload that stalls by itself gets as many chances to alone as in the mix" {
    study 0 --rounds 2 -- sh -c 'sleep 0.06; [ $PERFGROUP_START != 2 ] || sleep 0.6' -- sleep 1.2
    holds '$all | map(select(.study.round == 1 and .study.kind != "mix") | w(0) | select(.name == "a"))
        | length == 2 and all(.completion_wall_ns | max > 6e8)' s/runs.jsonl
}

@test "a round that stalled counts in full, and every ratio is that of the means beside it" {
    made_up plain a b --rounds 10
    jq -c 'if .study.round == 3 and .study.kind == "mix" then .workloads[0].wall_ns *= 21 else . end' plain >s
    exits 0 perfgroup report -o r.json s
    holds '[.mixes[].workloads[].slowdown.estimate * 10 | round] == [20, 20, 30, 10, 20, 20]'
    holds 'all(.mixes[].workloads[]; .slowdown.estimate as $ratio | .wall_ns / .solo_wall_ns | near($ratio; 1e-6))'
    exits 4 perfgroup report --require 'a<1.6' s
}

@test "over rounds too, a rate is all the work over all the time" {
    made_up plain a b --rounds 10
    jq -c 'if .study.round == 3 and .study.kind == "mix" then .workloads[].wall_ns *= 21 else . end
        | .workloads[] |= . + {metrics: [{name: "rate", value: (1e12 / .wall_ns), unit: "", better: "higher"}]}' plain >s
    exits 0 perfgroup report -o r.json s
    holds 'all(.mixes[].workloads[]; .wall_slowdown.estimate as $clock | ($clock | near(3; 0.01))
        and (.slowdown.estimate | near($clock; 0.01)) and (.metrics[0] | .solo / .mix | near($clock; 0.01)))'
}

@test "pooled repetitions allow for the difference between them, and shards do not" {
    made_up one a --slow 0,0=1.2 --noise 0.02 --rounds 40
    made_up two a --slow 0,0=1.2 --noise 0.02 --rounds 40 --seed 2
    jq -c 'select(.study.round < 20)' one >first
    jq -c 'select(.study.round >= 20)' one >second
    width() { perfgroup report --format json "$@" | jq '.mixes[0].workloads[0].slowdown | .high / .low | log'; }
    is "$(width first second)" "$(width one)"
    exits 0 perfgroup report -o r.json one two
    holds ".mixes[0] | .rounds == 80 and (w(0) | .finding == \"slower\" and (.slowdown | .high / .low | log) > 2 * $(width one))"
}
