#!/usr/bin/env bats
# Which runs a study needs: shared baselines, sweeps, and gates that need none.
load common

runs() { holds "\$all | map(select(.study)) | $1" "${2:-s}/runs.jsonl"; }

# It prints $1 alone, and in a mix $2.
costs=(sh -c '[ "$PERFGROUP_KIND" = mix ] && echo "$2" || echo "$1"' -)

@test "two slots on one CPU share their baselines" {
    exits 0 perfgroup study --results s --rounds 2 --mixes pairs -c "$A,$A" --names a,b,c -o r.json -- true -- true -- true
    runs 'map(select(.study.kind == "solo") | w(0).name) | sort == ["a", "a", "b", "b", "c", "c"]'
    holds '.missing == 0 and all(.mixes[]; .rounds == 2 and (.workloads | map(.slot)) == [0, 1])'
}

@test "a sweep of the load shares the victim's baseline, and a sweep of the victim does not" {
    exits 0 perfgroup study --results s --rounds 2 --no-pin --names a,load --set load.background=true \
        --metric 'a.cost=(.+)' --sweep base=100,200 --sweep nap=5,6,7 -o r.json \
        -- "${costs[@]}" '{base}' 400 -- sleep '{nap}'
    runs 'map(select(.study.kind == "solo" and .study.round == 0) | .study.params) | sort == [{base: "100"}, {base: "200"}]'
    holds '.missing == 0 and (.mixes | map(w(0).slowdown.estimate)) == [4, 4, 4, 2, 2, 2]'
    "$top_srcdir/tests/schema.py" s/runs.jsonl r.json
    exits 0 perfgroup report --format runs s
    has out '^round,kind,mix,base,nap,variant'
    has out '^0,solo,,200,,default,'
    exits 0 perfgroup study --like s --results t --sweep base=400,40 --sweep nap=5,6 -o r.json
    holds '.mixes | map(w(0).slowdown.estimate) == [1, 1, 10, 10]'
    exits 0 perfgroup study --results s --extend --sweep base=100,200,50 -o r.json
    holds '.missing == 0 and (.mixes | map(w(0).slowdown.estimate)) == [4, 4, 4, 2, 2, 2, 8, 8, 8]'
}

@test "whatever a parameter changes about a run alone keeps the baselines apart" {
    local load=(--no-pin --dry-run -o r.json --names "a,b,load" --set load.background=true --sweep "n=11111,22222")
    local setting
    for setting in 'a.env=N={n}' 'a.env=DB_PASSWORD=x{n}' 'a.prepare=echo {n}' 'a.verify=echo {n}'; do
        exits 0 perfgroup study "${load[@]}" --set "$setting" -- true -- true -- sleep 9
        holds '.baselines == 3'
    done
    exits 0 perfgroup study "${load[@]}" --timeout '{n}s' -- true -- true -- sleep 9
    holds '.baselines == 4'
    exits 0 perfgroup study "${load[@]}" --set 'load.prepare=echo {n}' -- true -- true -- sleep 9
    holds '.baselines == 2'
    exits 0 perfgroup study --no-pin --dry-run -o r.json --names a,server --set server.service=true \
        --variant v:a.nice=1 --sweep n=8,9 -- true -- sleep '{n}'
    holds '.baselines == 2'
}

@test "a mix has its baselines on both sides, and its variants next to it" {
    exits 0 perfgroup study --results s --rounds 6 --no-pin --names a,b -- true -- true
    runs 'group_by(.study.round) | all(map(.workloads | map(.name) | add)
        | .[2] == "ab" and (.[:2] | sort) == ["a", "b"] and (.[3:] | sort) == ["a", "b"])'
    exits 0 perfgroup study --results t --rounds 3 --no-pin --names a,b --mixes pairs --variant v:a.nice=1 -- true -- true
    runs 'map(select(.study.kind == "mix") | .workloads | map(.name)) | . as $mixes
        | all(range(0; length; 2); $mixes[.] == $mixes[. + 1])' t
}

@test "--sweep says what is wrong with it" {
    refused 64 'not NAME=A,B' study --sweep 1,2 -- true -- true
    refused 64 "nothing uses 'n'. Write \{n\}" study --sweep n=1,2 -- true -- true
    refused 64 "'n' has an empty value" study --sweep n=1,,2 -- true -- echo '{n}'
    refused 64 "'n' has the value '1' twice" study --sweep n=1,1 -- true -- echo '{n}'
    refused 64 "'n' is swept twice" study --sweep n=1 --sweep n=2 -- true -- echo '{n}'
    refused 64 "'n' has dots for a value" study --sweep n=1,2,...,9 -- true -- echo '{n}'
    echo 'study = { sweep = { n = [ "1", "2", "…", "9" ]; }; };' >x.cfg
    refused 64 "x.cfg:1: 'n' has dots for a value" study -f x.cfg -- true -- echo '{n}'
    refused 64 'rounds holds for the whole study' study --sweep n=1,2 --rounds '{n}' -- true -- true
    refused 64 'contradicts the sweep' study --sweep place=same --no-pin -- true -- true
}

@test "--sweep takes commas and blanks, and replaces a file's values" {
    echo 'workloads = ({ command = [ "echo", "{n}" ]; }, { command = [ "true" ]; }); sweep = { n = [ 1, 2 ]; };' >x.cfg
    exits 0 perfgroup study --no-pin --dry-run -o r.json -f x.cfg --sweep 'n=a\,b, c'
    holds '.mixes | map(w(0).argv[1]) == ["a,b", "c"]'
    exits 0 perfgroup study --dry-run -o r.json --sweep "cpu_list=$A\\,$A" -- true -- true
    holds ".mixes[0].workloads | map(.cpus) == [[$A], [$A]]"
}

@test "the values of a secret parameter stay out of the folder" {
    exits 0 perfgroup study --results s --no-pin --rounds 1 --sweep token=hunter22,hunter33 -- true -- true '--token={token}'
    mv out summary
    exits 1 grep -r hunter s summary
}

# gate STATUS NEW-COST OPTION...: the old build prints 1000.0.
gate() {
    exits "$1" perfgroup study --results s --no-pin -o r.json --names xz --metric 'xz.cost=(.+)' \
        --variant "new:xz.command=echo $2" --decide "${@:3}" -- echo 1000.0
}

@test "a gate runs each build once in a round, and nothing else" {
    gate 0 1020.0 --require 'new:xz<1.03' --variant other:xz.nice=1
    runs 'map(.study.variant) | sort == [null, null, null, "new", "new", "new"]'
    holds '.mixes[1].workloads[0] | .slowdown == null and (.versus_default.estimate | near(1.02; 1e-9))'
    holds '.requirements[0] | .answer == "holds" and (.checks[0].versus_default.high | between(1.02; 1.03))'
    "$top_srcdir/tests/schema.py" s/runs.jsonl r.json
    exits 0 perfgroup report s
    is "$(head -n 1 out)" 'Limit: new:xz<1.03 holds.'
    exits 3 perfgroup report --require 'new:xz.cost<1.01x' s
    is "$(head -n 1 out)" 'Limit: new:xz.cost<1.01x is broken.'
    has out '1\.020 .* 1\.000k -> 1\.020k'
    exits 4 perfgroup report --require 'xz<1.1' s
    has out 'ran no baselines'
    local format
    for format in html markdown latex svg csv runs benchstat; do
        exits 0 perfgroup report --format "$format" s
        has out '1\.02|1020'
        lacks out '\bnan\b|[(]null[)]'
    done
}

@test "a gate goes on from its folder, and takes another variant" {
    gate 4 1020.0 --require 'new:xz<1.03' --time-limit 1ns
    exits 0 perfgroup study --results s --resume
    exits 3 perfgroup study --results s --extend --variant 'next:xz.command=echo 1100.0' --require 'next:xz<1.03' -o r.json
    holds '(.requirements[0].checks[0].versus_default.estimate | near(1.1; 1e-9)) and (warns("repeated") | not)'
}

@test "a gate leaves out the mixes that lack its workload, and adds rounds of both builds" {
    cat >noisy <<'END'
#!/bin/sh
echo "$((1000 + PERFGROUP_ROUND % 2 * 100)).0"
END
    chmod +x noisy
    exits 4 perfgroup study --results s --no-pin --names a,b,c --mixes a+b,b+c --metric 'a.cost=(.+)' \
        --variant 'new:a.command=./noisy' --decide --max-rounds 6 --require 'new:a<1.05' -- echo 1000.0 -- sleep 0.2 -- true
    runs 'length == 12 and all(.study.kind == "mix" and w(0).name == "a")'
    has out 'More rounds may settle'
    exits 4 perfgroup report --require 'new:b<9' s
    has out 'only the mixes'
}

@test "a gate that becomes a study makes its rounds again, with runs alone" {
    exits 0 perfgroup study --results s --no-pin --names a --metric 'a.cost=(.+)' --variant new:a.env=X=1 \
        --decide --require 'new:a<1.03' -- "${costs[@]}" 1000.0 1500.0
    exits 3 perfgroup study --results s --extend --require 'a<1.2' -o r.json
    holds '(.mixes | map(w(0).slowdown.estimate)) == [1.5, 1.5] and (warns("repeated") | not)'
}

@test "a gate does not pass a build that does less in a fixed time" {
    need_counters
    exits 4 perfgroup study --no-pin --names a --variant 'new:a.command=sleep 0.5' --decide --rounds 5 --max-rounds 5 \
        --require 'new:a<1.5' -o r.json --set a.metrics=false -- perfgroup load cpu --duration 500ms
    holds '.requirements[0].reason | test("unlike-work")'
}

@test "a limit on a service keeps the runs alone that tell which workload is its client" {
    exits 0 perfgroup study --dry-run --no-pin --names server,a,b --set server.service=true --variant new:server.nice=1 \
        --decide --require 'new:server.cpu<1.1' -o r.json -- sleep 9 -- true -- true
    holds '.baselines == 2'
}

@test "without --decide, a limit on a variant leaves the study whole" {
    exits 3 perfgroup study --results s --no-pin --rounds 3 -o r.json --names a,b --metric 'a.cost=(.+)' \
        --variant 'new:a.command=echo 300.0' --require 'new:a<1.4' -- "${costs[@]}" 100.0 200.0 -- sleep 0.2
    holds '.mixes[1].workloads[0] | (.slowdown.estimate | near(3; 1e-9)) and (.versus_default.estimate | near(1.5; 1e-9))'
    # As a gate, it keeps the slowdowns that it has.
    exits 0 perfgroup study --results s --extend --rounds 5 --decide --require 'new:a<1.6' -o r.json
    holds '.mixes[1] | .rounds == 3 and (w(0).slowdown.estimate | near(3; 1e-9)) and all(w(0).doubts[]; . != "partial")'
    runs 'map(select(.study.round >= 3)) | length == 4'
}

@test "a gate bounds a service's CPU time, for the same work of its client" {
    need_counters
    # Both builds of the service are always busy, and the client gets far less from the new.
    local study=(perfgroup study --no-pin --names "server,client" --set server.service=true --decide
        --metric 'client.latency=latency (.+)' --throughput 'client.rate=rate (.+)' --variant 'new:client.env=RATE=1.000' --set client.env=RATE=1000.0
        --rounds 6 -o r.json)
    exits 3 "${study[@]}" --require 'new:server.cpu<1.03' -- perfgroup load cpu -- sh -c 'sleep 0.1; echo latency 1.000; echo rate $RATE'
    holds '.requirements[0].checks[0] | .name == "server" and (.versus_default.estimate | between(100; 10000))'
    holds '.mixes[1].workloads[0].cpu_versus_default.estimate == .requirements[0].checks[0].versus_default.estimate'
}

@test "a limit on a variant says what is wrong with it" {
    local study=(study --names a --variant new:a.nice=1 --throughput 'a.rate=(.+)')
    refused 64 "no variant 'nwe'.*Give one of: new" "${study[@]}" --require 'nwe:a<1.1' -- true
    refused 64 "no variant 'default'" "${study[@]}" --require 'default:a<1.1' -- true
    refused 64 "Give one of: new:a" "${study[@]}" --require 'new:b<1.1' -- true
    refused 64 'bounds a ratio to the default' "${study[@]}" --require 'new:a.max_rss<1G' -- true
    refused 64 'bounds a ratio to the default' "${study[@]}" --require 'new:a<2s' -- true
    refused 64 "would hold if the rate fell.*new:a.rate<1.111" "${study[@]}" --require 'new:a.rate>0.9' -- true
    refused 64 "Leave out 'new:'" "${study[@]}" --protect new:a -- true
    refused 64 "Add one, like --variant" study --require 'new:true<1.1' -- true -- sleep 0
}
