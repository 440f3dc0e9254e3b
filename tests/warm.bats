#!/usr/bin/env bats
# Services that a study keeps from one run to the next, and warms up.
# shellcheck disable=SC2016,SC2154
load common
load servers

# A service that logs each start, and whose client's latency follows from how often it was asked.
# with SERVICE-KEYS [LATENCY]: x.cfg. LATENCY is an expression of the shell's, in n.
with() {
    cat >x.cfg <<END
no_pin = true;
workloads = (
  { name = "s"; service = true; ready = "up"; $1
    shell = "echo \$\$ >>starts; : >asked; echo up; exec sleep 600"; },
  { name = "c"; metrics = { latency = { match = "latency (.+)"; exact = true; }; };
    shell = "echo >>asked; n=\$(wc -l <asked); sleep 0.25; echo latency \$((${2:-100}))"; },
  { name = "batch"; shell = "echo \$PERFGROUP_KIND >>batches; sleep 0.25"; });
END
}

study() { exits "$1" perfgroup study -f x.cfg --results s -o r.json "${@:2}"; }
latency='def latency: .mixes[0] | w(1).metrics[0];'

@test "a service starts once for each round, and its client is measured warm" {
    with 'prepare = "echo prepare $PERFGROUP_ROUND >>hooks"; cleanup = "echo cleanup >>hooks";
        ready_command = "echo test >>tests";' 'n < 4 ? 800 / n : 100'
    study 0 --rounds 2
    is "$(xargs <hooks)" "prepare 0 cleanup prepare 1 cleanup"
    is "$(wc -l <tests)" 2
    holds "$latency"' latency | .solo == 100 and .mix == 100 and .doubts == []'
    is "$(jq -r '.workloads[] | select(.name == "s").pid' s/runs.jsonl | uniq)" "$(cat starts)"
    jq -se 'all(.[].workloads[] | select(.name == "s"); .service and (has("attached") | not))' s/runs.jsonl
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
    # The batch job is no client, and has only its own warm-up.
    is "$(grep -c warmup batches)" 1
    mapfile -t pids <starts
    all_gone "${pids[@]}"
}

@test "with fresh, it starts for each run and is not warmed" {
    with 'fresh = true;' 'n < 4 ? 800 / n : 100'
    study 0 --rounds 1 --warmup 0
    is "$(wc -l <starts)" "$(wc -l <s/runs.jsonl)"
    holds "$latency"' latency.solo == 800'
}

@test "it starts again when its keys change, and not when a neighbour's do" {
    with 'env = { MODE = "a"; }; prepare = "echo $MODE >>modes";'
    study 0 --rounds 1 --variant polite:batch.nice=5
    is "$(cat modes)" a
    rm -r s modes
    study 0 --rounds 1 --variant other:s.env=MODE=b
    [[ $(tr -d '\n' <modes) =~ ^aba?$ ]] || fail "it started as $(xargs <modes)"
}

@test "each client warms it: one that asks little, and one at each value of a sweep" {
    with '' 'n < 3 ? 800 / n : 100'
    sed -i 's/exec sleep 600/while read -r _; do workload spin:100; done <>work/; s/>>batches;/>>batches; echo >work;/
        s/: >asked/rm -f asked-*/; s/>>asked/>>asked-{path}/; s/<asked/<asked-{path}/' x.cfg
    mkfifo work
    study 0 --rounds 2 --sweep path=a,b
    holds '[.mixes[] | w(1).metrics[0] | .solo, .mix] == [100, 100, 100, 100]'
}

@test "a busy one is warmed for longer, since it may rest before it gets faster" {
    with '' 'n < 8 ? 800 : 100'
    sed -i 's/exec sleep 600/exec workload spin:600000/; s/{ name = "batch";/& background = true;/' x.cfg
    exits 0 perfgroup study -f x.cfg --dry-run
    has out 'the services start and are warmed up'
    study 0 --rounds 1
    holds "$latency"' latency | .solo == 100 and .mix == 100'
}

@test "one that dies while it is warmed is named" {
    with ''
    sed -i 's/exec sleep 600/until [ $(wc -l <asked) -gt 1 ]; do sleep 0.01; done; echo oh >\&2; echo alas >\&2; exit 3/' x.cfg
    perfgroup study -f x.cfg --rounds 1 -o r.json 2>err || :
    holds 'warning("warm-up-failed") | test("oh; alas")'
}

@test "one whose script speaks of the variant starts for each variant" {
    echo 'echo $PERFGROUP_VARIANT >>modes' >script
    with 'prepare = "sh script";'
    study 0 --rounds 1 --variant polite:batch.nice=5
    is "$(sort -u modes | xargs)" "default polite"
}

@test "figures that never settle are in doubt, and pass no limit" {
    with '' '1000000 / n'
    sed -i 's/sleep 0.25/sleep 0.15/' x.cfg
    study 4 --rounds 1 --require 'c.latency<9999999'
    holds 'warns("cold-service") and (.mixes[0] | w(1).doubts | index("cold-service"))'
}

@test "a service's measures are what it gained in each window" {
    need_counters
    mkfifo work served
    cat >x.cfg <<'END'
no_pin = true;
workloads = (
  { name = "s"; service = true; ready = "up";
    shell = "workload spin:400; echo up; while read -r _; do workload faults:2000 spin:100; echo; done <>work 1<>served"; },
  { name = "c"; shell = "echo >work; read -r _ <served"; },
  { name = "batch"; background = true; shell = "sleep 60"; });
END
    study 0 --rounds 1
    jq -se 'all(.[].workloads[] | select(.name == "s").counters[] | select(.event == "page-faults"); .value > 2000 and .value < 2500)' s/runs.jsonl
}

@test "a service that dies fails that run with its last words, and is started again" {
    with ''
    sed -i 's/exec sleep 600/until [ -e die ]; do sleep 0.01; done; rm die; echo alas >\&2; exit 3/
        s/>>batches;/>>batches; [ $PERFGROUP_KIND != mix ] || [ -e died ] || { touch died die; sleep 60; };/' x.cfg
    study 1 --rounds 2
    holds '.failures[0] | tostring | test("exited with status 3|ended before the run did") and test("alas")'
    holds '.mixes[0].rounds == 1'
}

@test "one that never comes up fails its runs, and the study ends" {
    with ''
    sed -i 's/echo up; exec sleep 600/echo no licence >\&2; exit 2/' x.cfg
    study 1 --rounds 1 --warmup 0
    is "$(wc -l <starts)" $(($(wc -l <s/runs.jsonl) + 1))
    holds '.failures | tostring | test("no licence")'
}

@test "what a service leaves as an orphan is kept with it, and ends with it" {
    with ''
    sed -i 's/echo up;/(setsid sleep 600 \& echo $! >helper); echo up;/; s/echo >>asked;/kill -0 $(cat helper) || exit; echo >>asked;/' x.cfg
    study 0 --rounds 1
    holds 'warns("leftover") | not'
    all_gone "$(cat helper)"
}

@test "Ctrl-C and SIGKILL leave no service behind" {
    with 'cleanup = "touch cleaned";'
    start perfgroup study -f x.cfg --results s
    eventually test -s batches
    kill -TERM "$pid"
    ends 143
    all_gone "$(cat starts)"
    [[ -e cleaned ]]
    rm batches starts
    start perfgroup study -f x.cfg --results t
    eventually test -s batches
    kill -KILL "$pid"
    eventually is_gone "$(cat starts)"
}

@test "a study that began with fresh services goes on with them" {
    adopt stored-0.2/service
    exits 0 perfgroup study --results study --extend --rounds 3
    rm starts
    exits 0 perfgroup study --results study --extend --rounds 4
    has_lines starts 4
}

@test "the text of ready must be whole words" {
    ready_after() {
        echo "no_pin = true; workloads = ({ service = true; ready = \"$1\"; shell = \"printf '$2'; exec sleep 60\"; }, { shell = \"true\"; });" >x.cfg
        exits "$3" perfgroup -f x.cfg --ready-timeout "${4:-30s}"
    }
    ready_after ready 'bind: address already in use\\n' 125 0.3s
    has err "whole words"
    ready_after ready 'not ready, not yet ready, readying\\n' 125 0.3s
    ready_after 'port 80' 'port 8080\\n' 125 0.3s
    ready_after ready 'already there; ready.' 0
    ready_after ready '\\033[1;32mready' 0
    ready_after 'on :' 'listening on :8080' 0
}

@test "a JVM beside a batch job gives its warm latency with no setting" {
    need java && need wrk && need_two_cpus
    copy_examples jvm.cfg Server.java
    timeout 600 perfgroup study -f jvm.cfg --rounds 1 --results s -o r.json 3>&-
    exits 0 perfgroup study -f jvm.cfg --rounds 1 --warmup 0 --set jvm.fresh=true --results cold -o cold.json
    local cold
    cold=$(jq '.mixes[0].workloads[1].metrics[] | select(.name == "throughput").solo' cold.json)
    holds ".mixes[0] | w(1).metrics[] | select(.name == \"throughput\") | .solo > 2 * $cold"
}

@test "PostgreSQL beside a writer: the summary has what each wrote" {
    need initdb && need_disk
    local as=()
    ((EUID)) || { chmod 777 . && as=(setpriv --reuid=nobody --regid=nogroup --clear-groups); }
    copy_examples postgres.cfg
    sed -i 's/--time=2/--time=1/; s/initdb /initdb --no-sync /; s/count=256/count=32/' postgres.cfg
    cp "$top_builddir/perfgroup" .
    TMPDIR=$PWD timeout 600 "${as[@]}" ./perfgroup study -f postgres.cfg --rounds 1 --results s -o r.json 3>&-
    holds '.mixes[0] | (w(0).measures[] | select(.name == "write_bytes") | .solo > 1e5) and w(2).load.write_bytes_per_second > 1e6'
    exits 0 perfgroup report s
    has out '^  writer \(background\) .* of a CPU$'
    has out '^    write_bytes .*iB/s$'
}
