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

@test "wrk" {
    serve_nginx
    preset wrk -t1 -d1s --latency "http://127.0.0.1:$port/"
    names_are "throughput mean p50 p99"
    agrees throughput '/^Requests/ { print $2 }'
    agrees p99 '$1 == "99%" { print $2 * ($2 ~ /us/ ? 1e3 : $2 ~ /ms/ ? 1e6 : 1e9) }'
    preset wrk -t1 -d1s "http://127.0.0.1:$port/broken"
    is_worthless throughput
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
    is_worthless throughput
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

@test "fio" {
    local job=(fio --name=a --filename=f --size=2M --rw=randrw)
    preset "${job[@]}"
    names_are "throughput mean p50 p99"
    agrees throughput '/IOPS=/ { sub(/IOPS=/, "", $2); sum += $2 * ($2 ~ /k/ ? 1000 : 1) } END { print sum }'
    agrees p99 '/percentiles/ { unit = /nsec/ ? 1 : /usec/ ? 1e3 : 1e6 }
        sub(/.*99.00th=\[/, "") && $1 * unit > most { most = $1 * unit } END { print most }'
    preset "${job[@]}" --output-format=json
    agrees_with_json throughput '.jobs[0] | .read.iops + .write.iops'
    agrees_with_json p99 '.jobs[0] | [.read, .write | .clat_ns.percentile["99.000000"]] | max'
}

@test "stress-ng" {
    preset stress-ng --cpu 1 --cpu-ops 50 --metrics-brief
    agrees throughput '$4 == "cpu" && NF == 10 { print $9 }'
    preset stress-ng --cpu 1 --cpu-ops 50 --metrics
    agrees throughput '$4 == "cpu" && NF == 12 { print $9 }'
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
}

@test "perfgroup load" {
    local kind
    for kind in cpu cache bandwidth; do
        preset perfgroup load "$kind" --duration 50ms
        agrees throughput 'NR == 2 { print $2 }'
    done
}
