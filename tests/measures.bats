#!/usr/bin/env bats
# Derived measures, in every format and in studies. The counters are those of the stand-in.
# shellcheck disable=SC2016
load common
load standin/machines

setup() {
    common_setup
    need_counters
    on intel-server
    events=task-clock,cycles,instructions,branch-misses,cache-misses,cache-references
    measure_of='def measure(name): first(.measures[] | select(.name == name));'
}

@test "a run has IPC and miss rates as measures, in JSON and CSV, live and stored" {
    measure -e "$events" -- workload spin:20
    holds "$measure_of"' w(0) | . as $w | def is(name; truth): measure(name).value | near(truth; 1e-9);
        is("ipc"; $w | count("instructions") / count("cycles"))
        and is("cache_mpki"; $w | 1000 * count("cache-misses") / count("instructions"))
        and is("branch_mpki"; $w | 1000 * count("branch-misses") / count("instructions"))
        and is("cache_miss_ratio"; $w | count("cache-misses") / count("cache-references"))
        and is("cpu_use"; $w | count("task-clock") / .wall_ns)'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 0 perfgroup report --format csv r.json
    is "$(grep -c ',ipc,' out)" 1
    holds "$measure_of w(0) | measure(\"ipc\").value | near($(grep ',ipc,' out | cut -d, -f8); 1e-6)"

    measure -I 10ms -e "$events" -- workload spin:50
    holds "$measure_of"' $all | of("interval") | any(w(0) | [measure("ipc")] != [])'
    # A ratio needs both its parts, in the same modes.
    measure -e cycles,task-clock -- workload spin:5
    holds '[w(0).measures[].name] | index("ipc") == null'
}

@test "a study's IPC is all instructions over all cycles, and less of it is a slowdown" {
    exits 0 perfgroup study --no-pin --names a,b --rounds 2 -e "$events" --results s -- workload spin:5 -- workload spin:5
    # Alone: 2 in both rounds. In the mix: 1 over few cycles, and 1.6 over five times as many.
    jq -c '(if .study.kind != "mix" then [100, 200] elif .study.round == 0 then [100, 100] else [500, 800] end) as $n
        | .workloads[].counters |= map(if .event == "cycles" then .value = $n[0] elif .event == "instructions" then .value = $n[1] else . end)' \
        s/runs.jsonl >runs && mv runs s/runs.jsonl
    exits 0 perfgroup report -o r.json s
    holds "$measure_of"' .mixes[0] | w(0) | measure("ipc") | (.solo | near(2; 1e-9)) and (.mix | near(1.5; 1e-9))
        and (.ratio.estimate | near(0.75; 1e-9)) and (.slowdown.estimate | near(4 / 3; 1e-9))'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 0 perfgroup report --format csv s
    has out ',a,[^,]*,ratio,ipc,0.75,'
    exits 0 perfgroup report --format runs s
    has out ',a,b,ipc,1.6,'
    exits 0 perfgroup report s
    has out '^ +IPC( \(:u\))? +0\.750'
    has out ' 2\.000 -> 1\.500$'
}

@test "every measure can be required, protected and drawn, in the study itself" {
    # A peak is known only above perfgroup's own size, which a sanitizer makes large.
    local two=(--no-pin --names 'a,b' --rounds 3 -e "$events" -o r.json -- workload hold:96 -- workload spin:5)
    exits 3 perfgroup study --require 'a.max_rss<1G' --require 'a.ipc>1000' --require 'b.instructions<1' \
        --require 'a.cpu_use>0' "${two[@]}"
    holds '[.requirements[].checks[0].measure] == ["max_rss", "ipc", "instructions", "cpu_use"]'
    holds '[.requirements[].answer] | .[0] != "broken" and .[1] == "broken"'
    exits 0 perfgroup study --results s --protect a.cache_mpki --variant kind:b.nice=5 "${two[@]}"
    holds '.protect == "a.cache_mpki" and (.rankings[0] | length) == 2'
    local figure
    for figure in variants intervals; do
        exits 0 perfgroup report --protect a.ipc --figure "$figure" --format svg s
        has out '>(slowdown of a.ipc|a ipc beside b, kind)<'
    done

    refused 64 "has no measure 'ipc'.*-e" study --require 'a.ipc>1' --names a,b -e cycles -- true -- true
    refused 64 "would hold if the rate fell" study --require 'a.ipc>0.9x' "${two[@]}"
    refused 64 "that measure is a time" study --require 'a.wall<1G' "${two[@]}"
    refused 64 "that measure is no time" study --require 'a.max_rss<1s' "${two[@]}"
    exits 64 perfgroup report --protect a.bogus --figure intervals --format svg s
    has err "no mix has a slowdown of 'a.bogus' to draw"
}

@test "a service's measures can be required too" {
    local three=(--no-pin --names 'a,b,server' --rounds 3 --set server.service=true -o r.json
        -- workload spin:5 -- workload spin:5 -- sleep 100)
    exits 3 perfgroup study --require 'server.page-faults>1G' "${three[@]}"
    holds '.requirements[0] | .answer == "broken" and .checks[0].measure == "page-faults"'
    refused 64 "'server' is a service" study --require 'server.max_rss<1G' "${three[@]}"
    refused 64 "'server' has no slowdown" study --require 'server<1.1' "${three[@]}"
}
