#!/usr/bin/env bats
# A study stores and exports no secret, and asks for each again when it goes on.
# shellcheck disable=SC2016
load common

study() { exits "$1" perfgroup study --no-pin --warmup 0 --rounds 1 --names a,b --results s "${@:2}"; }

export_all() {
    local format
    for format in table json csv runs html markdown latex benchstat; do
        perfgroup report --format "$format" -o "exported.$format" "$1" 2>>exported.err || (($? == 4))
    done
}

@test "secrets in variables, options, URLs, hooks and output reach the workload and nothing else" {
    export SERVICE_TOKEN=hunter7
    study 1 --set 'a.env=DB_PASSWORD=hunter1 two' --set 'a.env=PLAIN=visible' --set 'a.prepare=PGPASSWORD=hunter5 true' \
        --variant 'v:b.shell=echo "$SERVICE_TOKEN" >&2; false --api-key hunter6' \
        -- sh -c 'echo "$DB_PASSWORD $*" >>got; sleep 0.06' sh --password=hunter2 --token hunter3 postgres://me:hunter4@db/x \
        -- sleep 0.06
    is "$(sort -u got)" "hunter1 two --password=hunter2 --token hunter3 postgres://me:hunter4@db/x"
    cat out err >exported.live
    export_all s
    is "$(grep -rl 'hunter\|two' s exported.*)" ""
    has exported.html 'postgres://me:\*\*\*@db/x'
    lacks exported.html visible
    lacks exported.markdown visible
}

@test "going on asks for the secret again" {
    local rest=(-- sleep 0.06 -- sleep 0.06)
    study 0 --set a.env=DB_PASSWORD=hunter1 "${rest[@]}"
    has out 'does not keep secrets'
    study 64 --extend --rounds 2 --set 'a.env=DB_PASSWORD=***' "${rest[@]}"
    has err 'Give each value again'
    study 64 --resume "${rest[@]}"
    has err 'DB_PASSWORD=\*\*\*'
    study 0 --extend --rounds 2 --set a.env=DB_PASSWORD=hunter1 -o r.json "${rest[@]}"
    holds '.mixes[0].rounds == 2'
    refused 64 'Give each value again.*DB_PASSWORD=\*\*\*' study --results s --extend --rounds 3
    exits 0 perfgroup study --results s --extend --rounds 3 --set a.env=DB_PASSWORD=hunter1 -o r.json
    holds '.mixes[0].rounds == 3'
    is "$(grep -rl hunter s)" ""
}

@test "the copy of an experiment file has no secret, and one that is inherited needs no second telling" {
    cat >x.cfg <<'END'
# It was once run with DB_PASSWORD=hunter0
workloads = (
  { shell = "echo $API_TOKEN >>got; sleep 0.06"; env = { API_TOKEN = "hunter\"1"; }; },
  { shell = "sleep 0.06; echo tokens: 5"; metrics = { tokens = { match = "tokens: ([0-9]+)"; }; }; });
END
    study 0 -f x.cfg
    is "$(grep -rl hunter s)" ""
    grep -qF 'tokens: ([0-9]+)' s/*.cfg
    refused 64 'Give each value again' study --like s
    exits 0 perfgroup study --like s --results t --set 'a.env=API_TOKEN=hunter"1'
    is "$(sort -u got)" 'hunter"1'

    export DB_PASSWORD=hunter2
    rm -r s got
    study 0 -- sh -c 'echo --password="$DB_PASSWORD" >>got; sleep 0.06' -- sleep 0.06
    exits 0 perfgroup study --results s --extend --rounds 2
    is "$(sort -u got)" --password=hunter2
}

@test "a secret in a sweep's value, or in a folder of 0.2, is masked too" {
    echo 'sweep = { url = [ "redis://:hunter1@one", "redis://:hunter1@two" ]; token = [ "hunter4" ]; };
        workloads = ({ command = [ "sh", "-c", "sleep 0.06", "{url}", "--token={token}" ]; }, { command = [ "sleep", "0.06" ]; });' >x.cfg
    study 0 -f x.cfg
    study 0 -f x.cfg --extend --rounds 2 -o r.json
    holds '[.mixes[] | .params.url, .rounds] == ["redis://:***@one", 2, "redis://:***@two", 2]'
    cp -R "$top_srcdir/tests/data/stored-0.2/study" old
    chmod -R u+w old
    sed -i 's/"0.02"\]/"--password=hunter2"]/' old/runs.jsonl
    sed -i 's/"perfgroup study /&--set short.env=SECRET=hunter3 /' old/plan.json
    sed -i '1s/"failure":null/"failure":"it failed","stderr":"hunter3 is wrong"/' old/runs.jsonl
    export_all old
    has exported.markdown 'is wrong'
    has exported.html 'password=\*\*\*'
    is "$(grep -rl hunter s r.json exported.*)" ""
}

@test "the copy masks a secret where it stands, however it is spelt, and leaves all other text" {
    cat >x.cfg <<'END'
/* API_TOKEN=hunter1 */
workloads = (
  # { command = [ "x", "--password", "hunter2" ]; env = { PGPASSWORD = "hunter3"; }; },
  { command = [ "sh", "-c", "echo $0 >>got; sleep 0.06", "postgres" ]; env = { PGPASSWORD = "postgres"; }; },
  { command = [ "sleep", "0.06" ]; }); # DB_PASSWORD=hunter4
END
    study 0 -f x.cfg
    exits 0 perfgroup study --like s --results t --set a.env=PGPASSWORD=postgres
    is "$(sort -u got)" postgres
    is "$(grep -c 'PGPASSWORD = "\*\*\*"' s/*.cfg)" 1

    cat >y.cfg <<'END'
sweep = { token = [ "hunter5", "hunter6" ]; };
variants = { env = { command = { env = [ "DB_PASSWORD=hunter7" ]; prepare = "API_KEY=hunter8 true"; }; }; };
workloads = ({ name = "command"; command = [ "sh", "-c", "sleep 0.06", "--token", "{token}", "--password", "hunter\x39" ]; },
  { command = [ "sleep", "0.06" ]; });
END
    exits 0 perfgroup study --no-pin --warmup 0 --rounds 1 --results u -f y.cfg
    refused 64 'Give each value again' study --results u --resume
    is "$(grep -rl hunter s t u)" ""
}

@test "a command line that takes its secret from a variable needs no second telling" {
    echo 'workloads = ({ shell = "PGPASSWORD=$PW sleep 0.06"; }, { command = [ "sleep", "0.06" ]; });' >x.cfg
    study 0 -f x.cfg --setup 'API_TOKEN=$PW true'
    exits 0 perfgroup study --results s --extend --rounds 2 -o r.json
    holds '.mixes[0].rounds == 2'
}

@test "a secret of several lines stays masked where a warning joins them" {
    cat >x.cfg <<'END'
workloads = ({ env = { DB_PASSWORD = "firsthalf9\nsecondhalf9"; }; shell = "printenv DB_PASSWORD >&2; exit 3"; },
             { shell = "true"; });
END
    exits 1 perfgroup study -f x.cfg --no-pin --rounds 1 --results s -o r.json
    holds 'warning("warm-up-failed") | test("after: [*]{3}")'
    lacks s/runs.jsonl half9
}
