#!/usr/bin/env bats
# Services: workloads that are part of the set-up of every run.
# shellcheck disable=SC2016,SC2154
load common
load servers

# service KEYS [CLIENT]: x.cfg, with a service and a client.
service() { echo "no_pin = true; workloads = ({ name = \"s\"; service = true; $1 }, { name = \"c\"; shell = \"${2:-sleep 0.06}\"; });" >x.cfg; }

@test "services start first and in order, and stop last" {
    cat >x.cfg <<'END'
no_pin = true; duration = "0.2s"; grace = "30s";
workloads = (
  { shell = "trap 'sleep 0.1; echo client-down >>log; exit' TERM; echo client >>log; sleep 60 & wait"; },
  { shell = "trap 'echo down >>log; exit' TERM; sleep 0.1; echo one >>log; sleep 60 & wait"; service = true; ready_command = "grep one log"; },
  { shell = "echo two >>log; echo up; exec sleep 60"; service = true; ready = "up"; });
END
    measure -f x.cfg
    is "$(xargs <log)" "one two client client-down down"
    holds 'w(1).service and w(1).outcome == "stopped" and (w(1) | has("background") | not)'
}

@test "a service that dies fails the run, even with status 0" {
    service 'shell = "until [ -e go ]; do sleep 0.01; done";' 'touch go; sleep 60'
    exits 1 perfgroup -o r.json -f x.cfg
    holds '.ended_by == "failure" and warns("service-died") and w(0).restarts == 0'
    service 'shell = "echo broken >&2; exit 2"; ready_port = 1;'
    exits 125 perfgroup -f x.cfg
    has err "'s': it exited with status 2 before the others could start"
    service 'command = "sleep"; ready_command = "false";'
    refused 125 "did not pass 'false' within.*exited with status 1" --ready-timeout 0.1s --set 's.command=sleep 60' -f x.cfg
}

@test "a mix is compared with the baseline that has its service on the same CPU" {
    need_two_cpus
    cat >x.cfg <<'END'
workloads = ({ name = "a"; shell = "sleep 0.06; cat cpu"; metrics = { v = { match = "(.+)"; }; }; },
    { name = "s"; service = true; shell = "echo $(($(taskset -cp $$ | sed 's/.* //') + 1)) >cpu; echo up; exec sleep 60"; ready = "up"; },
    { name = "b"; shell = "sleep 0.06"; });
END
    exits 0 perfgroup study -f x.cfg -c "$A,$A,$B" --mixes pairs --rounds 1 --warmup 0 --results s -o r.json
    holds '[.mixes[].workloads[] | select(.name == "a") | .slowdown.estimate] == [1, 1, 1]'
}

@test "each part of a split table has the service's heading" {
    service 'shell = "exec sleep 60";'
    exits 0 perfgroup study -f x.cfg --rounds 2 --warmup 0 --results s --variant v:c.env=A=1
    jq -c '.workloads[0].name |= . * 18 | .workloads[1].name |= . * 18' s/runs.jsonl >long
    exits 0 perfgroup report long
    fits out
    is "$(grep -c ' (service)' out)" 4
}

@test "contradictions are refused" {
    refused 64 "service = true" --set true.ready_port=80 -- true
    refused 64 "1 to 65535" --set true.ready_port=70000 -- true
    service 'match = "x"; shell = "true";'
    refused 64 "takes the place of a command" -f x.cfg
    service 'match = "^no-such-name$";'
    refused 125 "no running process" -f x.cfg
    service 'shell = "sleep 60";'
    refused 64 "nothing to slow it" study -f x.cfg
}

@test "a port that already answers is an error" {
    serve_nginx
    service "shell = \"touch ran\"; ready_port = $port;"
    refused 125 "port $port already answers" -f x.cfg
    absent ran
}

@test "a running service is watched with its descendants, and never stopped" {
    need_counters
    cp /bin/sh "srv$$"
    mkfifo work
    "./srv$$" -c 'sh -c "while read -r _; do workload spin:100; touch done; done <>work" & trap "kill $!; exit" TERM; wait' 3>&- &
    server=$!
    eventually pgrep -P "$server"
    service "match = \"^srv$$\$\";" 'echo >work; until [ -e done ]; do sleep 0.01; done'
    measure -f x.cfg
    holds "w(0) | .service and .attached and .pid == $server and count(\"task-clock\") > 9e7"
    exits 0 perfgroup study -f x.cfg --rounds 1 --warmup 0 --profile --results s -o r.json --variant v:c.nice=19 \
        --set 'c.prepare=rm -f done'
    holds '.mixes[0] | w(0) | .client == "c" and .cpu_ns > 9e7 and (.functions | length > 0)'
    kill -0 "$server"
}

@test "nginx under wrk loses throughput to a batch job on its CPU" {
    need nginx && need wrk && need_two_cpus && need_counters
    copy_examples nginx.cfg nginx.conf
    exits 0 perfgroup study -f nginx.cfg --rounds 1 --warmup 0 --profile --results s -o r.json
    holds '.mixes[0] | w(1) | .measure == "throughput" and (.metrics | map(.name)) == ["throughput", "mean", "p50", "p99"]'
    holds '.mixes[0] | w(0) | .service and .client == "wrk" and .slowdown == null and (.functions | length > 0)'
    holds '.mixes[0] | w(0) | .solo_cpu_ns > 1e8 and (.measures[] | select(.name == "cpu_wait") | .mix > 1e8)'
    jq -se 'all(any(.workloads[]; .name == "nginx"))' s/runs.jsonl
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
    exits 0 perfgroup report s
    has out '^  nginx \(service\) +for each wrk$'
    has out '^\(waiting for a CPU\) '
    exits 0 perfgroup report --format runs s
    has out '^0,solo,.*,nginx,wrk,cpu,'
}

@test "redis under redis-benchmark, beside stress-ng" {
    need redis-server && need stress-ng && need_two_cpus
    copy_examples redis.cfg
    exits 0 perfgroup study -f redis.cfg --rounds 1 --warmup 0 --results s -o r.json
    holds '.mixes[0] | w(0).client == "client" and (w(1).metrics | length == 4) and w(2).measure == "throughput"'
}

@test "the variants of the nginx example are ranked" {
    need nginx && need hey && need_two_cpus
    copy_examples protect.cfg nginx.conf
    exits 0 perfgroup study -f protect.cfg --rounds 1 --warmup 0 --results s
    has out '^variant +rank +hey p99 +hey mean +batch throughput$'
    # On a busy machine, hey falls short of its rate.
    has out '^idle +(1, tied|in doubt) '
}

@test "the example that searches for the most batch work begins at both ends" {
    need nginx && need hey && need_two_cpus
    copy_examples colocate.cfg nginx.conf
    sed -i 's/"2s"/"200ms"/' colocate.cfg
    exits 4 perfgroup study -f colocate.cfg --rounds 1 --max-rounds 1 --results s -o r.json
    holds '.search.tracks[0].values | map(.value) == ["5%", "50%", "100%"] and all(.runs == 1)'
}
