#!/usr/bin/env bats
# Each preset against its real tool. The expected values are taken from the tool's log.
# shellcheck disable=SC2016,SC2154
load common
load servers

preset() {
    need "$1"
    measure --names t --set "t.metrics=$1" -l log --no-split-logs -- "$@"
}

# agrees METRIC AWK-PROGRAM: that program prints its value from the log.
agrees() { holds "w(0).metrics[] | select(.name == \"$1\") | .value | near($(tr '\r' '\n' <log.0.stdout | awk -v OFMT=%.9g "$2"); 1e-6)"; }
agrees_with_json() { holds "w(0).metrics[] | select(.name == \"$1\") | .value | near($(jq "$2" log.0.stdout); 1e-6)"; }
names_are() { holds "[w(0).metrics[] | select(.value) | .name] | join(\" \") == \"$1\""; }
is_worthless() { holds "warns(\"censored\") and (w(0).metrics[] | select(.name == \"$1\") | .value == null)"; }
falls_short() { holds 'warns("rate-missed")'; }

@test "wrk" {
    serve_nginx
    preset wrk -t1 -d1s --latency "http://127.0.0.1:$port/"
    names_are "throughput mean p50 p99"
    agrees throughput '/^Requests/ { print $2 }'
    agrees p99 '$1 == "99%" { print $2 * ($2 ~ /us/ ? 1e3 : $2 ~ /ms/ ? 1e6 : 1e9) }'
    preset wrk -t1 -d1s "http://127.0.0.1:$port/broken"
    is_worthless throughput
    echo 'init = function() r = wrk.format():rep(16) end; request = function() return r end' >pipeline.lua
    preset wrk -t1 -d1s --latency -s pipeline.lua "http://127.0.0.1:$port/"
    holds 'all(w(0).metrics[]; .value != 0)'
    pkill -STOP -P "$server"
    preset wrk -t1 -d1s --latency "http://127.0.0.1:$port/"
    pkill -CONT -P "$server"
    has log.0.stdout '99% +0.00us'
    is_worthless p99
}

@test "ab" {
    serve_nginx
    preset ab -n 200 -c 2 "http://127.0.0.1:$port/"
    agrees throughput '/^Requests per/ { print $4 }'
    agrees mean '/^Time per.*mean\)/ { print $4 * 1e6 }'
    preset ab -n 200 "http://127.0.0.1:$port/broken"
    holds 'warns("censored") and all(w(0).metrics[]; .value == null)'
    # The page is the number of its connection, which gains a digit at 1000.
    preset ab -n 700 "http://127.0.0.1:$port/varied"
    holds 'w(0).metrics[0].reason | test("option -l")'
    preset ab -l -n 9000 "http://127.0.0.1:$port/varied"
    agrees throughput '/^Requests per/ { print $4 }'
    preset ab -n 20 "http://127.0.0.1:$port/dropped"
    is_worthless throughput
}

@test "hey" {
    serve_nginx
    preset hey -n 2000 -c 50 "http://127.0.0.1:$port/"
    names_are "throughput mean p50 p99"
    leader_is throughput
    agrees throughput '/Requests.sec/ { print $2 }'
    agrees mean '/Average/ { print $2 * 1e9 }'
    agrees p99 '/ 99%/ { print $3 * 1e9 }'
    preset hey -n 2000 -c 50 -q 1000000 "http://127.0.0.1:$port/"
    leader_is mean
    falls_short
    preset hey -n 20 -c 2 "http://127.0.0.1:$port/broken"
    is_worthless throughput
    preset hey -n 20 -c 2 "https://127.0.0.1:$port/"
    is_worthless throughput
}

@test "h2load" {
    serve_nginx
    preset h2load --h1 -n 200 -c 2 "http://127.0.0.1:$port/"
    leader_is throughput
    agrees throughput '/^finished/ { print $4 }'
    agrees mean '/^time for request/ { print $6 * ($6 ~ /us/ ? 1e3 : $6 ~ /ms/ ? 1e6 : 1e9) }'
    preset h2load --h1 -n 200 -c2 --rps 1000000 "http://127.0.0.1:$port/"
    leader_is mean
    holds 'warning("rate-missed") | test("of 2e.06")'
    preset h2load --h1 -n 20 "http://127.0.0.1:$port/broken"
    is_worthless throughput
}

@test "k6" {
    serve_nginx
    export K6_NO_USAGE_REPORT=true K6_ADDRESS=127.0.0.1:0
    # script PATH SCENARIO
    script() {
        cat >test.js <<END
import http from 'k6/http';
import { group, sleep } from 'k6';
export const options = { scenarios: { s: { $2 } }, thresholds: { http_req_duration: ['p(99)<99999'] } };
export default function () {
    group('g', () => http.get('http://127.0.0.1:$port$1'));
    http.get('http://127.0.0.1:$port/');
    sleep(0.01);
}
END
    }
    script / "executor: 'shared-iterations', iterations: 20"
    preset k6 run --summary-mode full --summary-time-unit us --summary-trend-stats 'p(99),avg,med' test.js
    names_are "throughput mean p50 p99"
    leader_is throughput
    agrees throughput '/http_reqs/ { print $3 + 0; exit }'
    agrees p99 '/http_req_duration\./ { print substr($2, 7) * 1e3; exit }'
    script / "executor: 'constant-arrival-rate', rate: 500, duration: '1s', preAllocatedVUs: 1"
    preset k6 run test.js
    leader_is mean
    falls_short
    script /broken "executor: 'shared-iterations', iterations: 2"
    preset k6 run --quiet test.js
    is_worthless throughput
    echo 'export default function () { throw new Error("no"); }' >test.js
    preset k6 run test.js
    is_worthless throughput
    cat >test.js <<END
import http from 'k6/http';
import { sleep } from 'k6';
export function setup() { http.get('http://127.0.0.1:$port/'); }
export default function () { sleep(0.02); }
END
    preset k6 run -i 10 --summary-time-unit s test.js
    agrees throughput '$1 ~ /^iterations\./ { print $3 + 0 }'
    holds 'w(0).metrics[1].resolution | near(1e7; 1e-6)'
}

@test "redis-benchmark" {
    need redis-server
    free_port
    serve redis-server --bind 127.0.0.1 --port "$port" --save ''
    preset redis-benchmark -p "$port" -n 3000 -t get
    agrees throughput '/throughput summary/ { print $3 }'
    agrees mean 'found { print $1 * 1e6; exit } $1 == "avg" { found = 1 }'
    agrees p50 'found { print $3 * 1e6; exit } $1 == "avg" { found = 1 }'
    agrees p99 'found { print $5 * 1e6; exit } $1 == "avg" { found = 1 }'
    preset redis-benchmark -p "$port" -n 3000 -t get,set -q
    names_are "throughput p50"
    agrees throughput '/requests per/ { product = (product ? product : 1) * $2 } END { print sqrt(product) }'
    preset redis-benchmark -p "$port" -n 3000 -t get --csv
    agrees throughput 'BEGIN { FS = "\"" } /^"GET/ { print $4 }'
    agrees mean 'BEGIN { FS = "\"" } /^"GET/ { print $6 * 1e6 }'
    agrees p50 'BEGIN { FS = "\"" } /^"GET/ { print $10 * 1e6 }'
    agrees p99 'BEGIN { FS = "\"" } /^"GET/ { print $14 * 1e6 }'
    preset redis-benchmark -p "$port" -n 3000 --csv set key '{"a":"7","b":[1,2]}'
    agrees throughput 'BEGIN { FS = "\"" } /^"set/ { print $(NF - 13) }'
    preset redis-benchmark -p "$port" -n 1000 -t lrange_100
    has log.0.stdout 'LPUSH .needed'
    agrees throughput '/throughput summary/ { last = $3 } END { print last }'
}

@test "valkey-benchmark" {
    need valkey-server
    free_port
    serve valkey-server --bind 127.0.0.1 --port "$port" --save ''
    preset valkey-benchmark -p "$port" -n 1000 -c 2 -t get --rps 2000
    has log.0.stdout 'RPS distribution'
    leader_is mean
    agrees throughput '/throughput summary/ { print $3 }'
    agrees p99 'found { last = $5 * 1e6 } { found = $1 == "avg" } END { print last }'
    preset valkey-benchmark -p "$port" -n 3000 -c 1 -t get -q --rps 10000000
    leader_is p50
    falls_short
}

@test "pgbench" {
    need initdb
    local as=() client
    ((EUID)) || { chmod 777 . && as=(setpriv --reuid=nobody --regid=nogroup --clear-groups); }
    free_port
    exits 0 "${as[@]}" initdb --no-sync -U user -D data
    serve "${as[@]}" postgres -D data -h 127.0.0.1 -p "$port" -k '' -F
    client=(-h 127.0.0.1 -p "$port" -U user postgres)
    eventually pgbench -i -I dtp "${client[@]}"
    echo 'select 1' >query
    preset pgbench -n -t 500 -f query -f query -P 1 "${client[@]}"
    agrees throughput '/^tps/ { print $3 }'
    agrees mean '/^latency average/ { print $4 * 1e6 }'
    leader_is throughput
    preset pgbench -n -t 50 -f query --rate 500 "${client[@]}"
    leader_is mean
    echo 'select pg_sleep(0.02)' >query
    preset pgbench -n -t 50 -f query -R500 "${client[@]}"
    falls_short
    # Where a script hides the rate, the lag shows it.
    echo "pgbench -n -t 50 -f query -R 500 ${client[*]}" >script
    measure --set sh.metrics=pgbench -- sh script
    leader_is mean
    falls_short
}

@test "sysbench" {
    preset sysbench cpu --events=100 --percentile=99 run
    names_are "throughput mean p99"
    agrees throughput '/events per second/ { print $4 }'
    agrees p99 '/99th/ { print $3 * 1e6 }'
    preset sysbench memory --memory-total-size=10M run
    agrees throughput 'BEGIN { FS = "(" } /^Total operations/ { print $2 + 0 }'
    exits 0 sysbench fileio --file-num=1 --file-total-size=1M prepare
    preset sysbench fileio --file-num=1 --file-total-size=1M --file-test-mode=rndrw --file-fsync-freq=0 --events=500 run
    agrees throughput '/(reads|writes)\/s/ { sum += $2 } END { print sum }'
}

@test "sysbench's checkpoints are joined, and its rate is checked" {
    preset sysbench cpu --time=3 --report-checkpoints=1 run
    holds "w(0).metrics[0].value | near($(awk '/number of events/ { sum += $5 } /total time/ { time = $3 + 0 } END { print sum / time }' log.0.stdout); 0.02)"
    names_are "throughput mean"
    preset sysbench cpu --cpu-max-prime=200000 --time=1 --rate=2000 run
    leader_is mean
    falls_short
}

# For awk: the IOPS of one group. Each part counts for its share of the time, or in full from 98%.
fio_group='/^All/ { exit }
    sub(/IOPS=/, "", $2) { rate[++n] = $2 * ($2 ~ /k/ ? 1e3 : $2 ~ /M/ ? 1e6 : 1); sub(/.*\//, ""); time[n] = $0 + 0 }
    END { for (i in time) most = time[i] > most ? time[i] : most
          for (i in time) sum += rate[i] * (time[i] < 0.98 * most ? time[i] / 0.98 / most : 1)
          print sum }'

@test "fio" {
    local job=(fio --name=a --filename=f --size=2M --rw=randrw)
    preset "${job[@]}"
    names_are "throughput mean p50 p99"
    agrees throughput "$fio_group"
    agrees p99 '/percentiles/ { unit = /nsec/ ? 1 : /usec/ ? 1e3 : 1e6 }
        sub(/.*99.00th=\[/, "") && $1 * unit > most { most = $1 * unit } END { print most }'
    preset "${job[@]}" --output-format=json
    agrees_with_json throughput '.jobs[0] | .read.iops + .write.iops'
    agrees_with_json p99 '.jobs[0] | [.read, .write | .clat_ns.percentile["99.000000"]] | max'
}

@test "fio counts each job once, in whatever way it reports them" {
    local job=(--filename=f --size=400k --rate_iops=100) format
    # A stall can lower the rate, but nothing can raise it.
    is_near_100() { holds 'w(0).metrics[0].value | between(10; 105)'; }
    for format in --output-format={normal,json}; do
        preset fio "$format" "${job[@]}" --name=a --status-interval=300ms --unified_rw_reporting=both
        is_near_100
        leader_is mean
        preset fio "$format" "${job[@]}" --name=a --name=b --stonewall
        is_near_100
    done
}

@test "fio's job file says whether its groups run together, and at what rate" {
    # groups OPTION RATE: two of them, the second begun by that option.
    groups() {
        printf '[global]\nfilename=f\nsize=200k\nrate_iops = %s ; each\n[a]\n[b]\n%s\n' "$2" "$1" >job
        preset fio job
    }
    groups new_group 100
    agrees throughput "$fio_group"
    leader_is mean
    groups stonewall 100
    agrees throughput 'sub(/IOPS=/, "", $2) { logs += log($2) } END { print exp(logs / 2) }'
    groups stonewall 100000000,5
    falls_short
}

@test "fio's rates are not added if they were not at the same time" {
    preset fio --filename=f --rate_iops=100 --name=a --size=400k --name=b --size=40k
    agrees throughput "$fio_group"
    holds 'w(0).metrics[0].value < 120'
    measure --set sh.metrics=fio -- sh -c 'fio --output-format=json --name=a --filename=f --size=400k
        fio --name=a --filename=f --size=40k --rate_iops=100'
    holds 'w(0).metrics[0].value < 120'
}

@test "fio's percentiles are not those of its syncs" {
    preset fio --name=a --filename=f --size=200k --rw=write --fdatasync=1
    has log.0.stdout 'sync percentiles'
    agrees p50 '/clat percentiles/ { unit = /nsec/ ? 1 : /usec/ ? 1e3 : 1e6 } sub(/.*50.00th=\[/, "") { print $1 * unit; exit }'
}

@test "fio as a client" {
    need fio
    free_port
    serve fio --server="127.0.0.1,$port"
    printf '[global]\nfilename=f\nsize=1M\n[a]\n[b]\n' >job
    preset fio --client="127.0.0.1,$port" job
    has log.0.stdout '^All clients'
    agrees throughput "$fio_group"
    preset fio --output-format=json --client="127.0.0.1,$port" job
    holds "w(0).metrics[0].value | near($(sed -n '/^{/,$p' log.0.stdout | jq '[.client_stats[:2][].read] | (map(.runtime) | max * 0.98) as $time |
        map(.iops * ([.runtime / $time, 1] | min)) | add'); 1e-6)"
}

@test "stress-ng" {
    preset stress-ng --cpu 1 --cpu-ops 50 --metrics-brief
    agrees throughput '$4 == "cpu" && NF == 10 { print $9 }'
    preset stress-ng --cpu 1 --cpu-ops 50 --metrics
    agrees throughput '$4 == "cpu" && NF == 12 { print $9 }'
    preset stress-ng --cpu 1 --cpu-ops 50 --metrics-brief --log-brief
    agrees throughput '$1 == "cpu" && NF == 7 { print $6 }'
    exits 0 perfgroup study --no-pin --rounds 1 --warmup 0 -o r.json -- stress-ng --cpu 1 --cpu-ops 50 -- sleep 0.06
    holds '(.mixes[0] | w(0).measure == "wall") and (warning("preset") | test("Add --metrics-brief"))'
}

@test "iperf3" {
    need iperf3
    free_port
    serve iperf3 -s -B 127.0.0.1 -p "$port" --forceflush
    eventually has server.log 'test #2'
    preset iperf3 -c 127.0.0.1 -p "$port" -t 1 -P 2 -f m
    agrees throughput '/SUM.*receiver/ { print $6 * 1e6 }'
    eventually has server.log 'test #3'
    preset iperf3 -c 127.0.0.1 -p "$port" -t 1 -J
    agrees_with_json throughput .end.sum_received.bits_per_second
    eventually has server.log 'test #4'
    preset iperf3 -c 127.0.0.1 -p "$port" -n 10M -f M --get-server-output
    agrees throughput '/receiver/ { print $(NF - 2) * 8 * 2 ^ 20; exit }'
}

@test "perfgroup load" {
    local kind
    for kind in cpu cache bandwidth; do
        preset perfgroup load "$kind" --duration 50ms
        agrees throughput 'NR == 2 { print $2 }'
    done
}
