#!/usr/bin/env bats
# Presets on composed reports of tools that are not installed, and how a study chooses a preset.
# shellcheck disable=SC2016,SC2154
load common

reports=$top_srcdir/tests/data/reports

# A stand-in for a tool, which prints the file `report`.
stand_in() { printf '#!/bin/sh\nexec cat report\n' >"$1" && chmod +x "$1"; }

# replay PRESET FILE [ARGUMENT...]
replay() {
    [[ $2 == report ]] || cp "$reports/$2" report
    stand_in "$1"
    measure --names t --set "t.metrics=$1" -- "./$1" "${@:3}"
}

# altered FILE SED-SCRIPT: makes `report` of it.
altered() { sed -E "$2" "$reports/$1" >report; }

# reads NAME=VALUE...: those are all of its metrics.
reads() {
    local pair names=()
    for pair; do
        holds "w(0).metrics[] | select(.name == \"${pair%=*}\") | .value | near(${pair#*=}; 1e-6)"
        names+=("${pair%=*}")
    done
    holds "[w(0).metrics[].name] | join(\" \") == \"${names[*]}\""
}

is_worthless() { holds 'warns("censored") and all(w(0).metrics[]; .value == null)'; }

@test "wrk2: the corrected percentiles, and its rate" {
    replay wrk2 wrk2.txt -R2k
    reads throughput=1999.67 mean=1.1e6 p50=840e3 p99=1.2e9
    leader_is mean
    holds 'warns("rate-missed") | not'
    replay wrk wrk2.txt -L --rate 3000
    holds 'warning("rate-missed") | test("reached 1999.67 a second, of 3000")'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    altered wrk2.txt 's/^( +Latency +)1.10ms/\1-nanus/'
    replay wrk report
    holds '[w(0).metrics[].value] == [1999.67, null, null, null]'
    leader_is mean
    altered wrk2.txt '$a\  99%  1.71'
    replay wrk report
    reads throughput=1999.67 mean=1.1e6 p50=840e3 p99=1.2e9
}

@test "the last report counts, whole or not, and an earlier one's errors do not" {
    { sed 's/^Requests.*/  Non-2xx or 3xx responses: 5\nRequests\/sec: 7/' "$reports/wrk2.txt" && cat "$reports/wrk2.txt"; } >report
    replay wrk report
    reads throughput=1999.67 mean=1.1e6 p50=840e3 p99=1.2e9
    head -n 2 "$reports/wrk2.txt" >>report
    replay wrk report
    holds 'all(w(0).metrics[]; .value == null) and warns("metric-missing")'
}

@test "vegeta" {
    replay vegeta vegeta.txt report
    reads throughput=99.08 mean=1.9e6 p50=952.1e3 p99=62e9
    leader_is mean
    replay vegeta vegeta-old.txt report
    reads throughput=50.1 mean=1900123 p50=1.52e6 p99=12.5e6
    replay vegeta vegeta.json report -type=json -every=1s
    reads throughput=100.08 mean=1.9e6 p50=1.52e6 p99=12.5e6
    local rate
    for rate in 1000/10s=false 200=true 1/ms=true; do
        measure --set sh.metrics=vegeta -- sh -c "echo GET x | ./vegeta attack -rate=${rate%=*} | ./vegeta report"
        holds "warns(\"rate-missed\") == ${rate#*=}"
    done
    measure --set sh.metrics=vegeta -- sh -c './vegeta attack -rate 0 -max-workers 5 | ./vegeta report'
    leader_is throughput
    altered vegeta.json 's/"mean":/&-/'
    replay vegeta report
    holds 'w(0).metrics[1] | .value == null and (.reason | test("impossible"))'
    altered vegeta.txt 's/302:10/0:1/'
    replay vegeta report
    is_worthless
    altered vegeta.json 's/"success":1,/"success":0.9999,/'
    replay vegeta report
    is_worthless
}

@test "memtier_benchmark" {
    replay memtier_benchmark memtier.txt -x 2
    reads throughput=20000 mean=802e3 p50=703e3 p99=2207e3
    leader_is throughput
    replay memtier_benchmark memtier-old.txt --rate-limiting=100
    reads throughput=20000 mean=802e3
    leader_is mean
    holds 'warns("rate-missed") | not'
    replay memtier_benchmark memtier.txt --rate-limiting 100 -t 8
    holds 'warning("rate-missed") | test("of 40000")'
    measure --set sh.metrics=memtier_benchmark -- sh -c 'echo "server x handle error response: -OOM" >&2; cat report'
    is_worthless
}

@test "other versions of k6, h2load, redis-benchmark, sysbench, fio and iperf3" {
    replay k6 k6-old.txt run
    reads throughput=98.791234 mean=2.1e6 p50=900e3 p95=4.07e6
    leader_is throughput
    altered k6-old.txt '/http_req_failed/s/ 0  / 1  /'
    replay k6 report run
    is_worthless
    replay h2load h2load-new.txt
    reads throughput=999.8 mean=1.83e6 p50=1.5e6 p99=8.75e6
    replay redis-benchmark redis-5.txt
    reads throughput=31622.7766
    printf '"SET","100.00"\n"LPUSH (needed to benchmark LRANGE)","9.00"\n"MSET (10 keys)","400.00"\n' >report
    replay redis-benchmark report
    reads throughput=200
    replay sysbench sysbench-1.1-fileio.txt
    reads throughput=2533.88 mean=170e3 p95=610e3
    replay sysbench sysbench-0.5-oltp.txt
    reads throughput=500.25 mean=1.99e6 p95=3.01e6
    replay fio fio-2.txt
    reads throughput=11264 mean=1.2e6 p50=1e6 p99=3e6
    replay iperf3 iperf3-stream.json
    reads throughput=933000000.5
    echo '{"event":"error","data":"control socket has closed unexpectedly"}' >>report
    replay iperf3 report
    is_worthless
}

@test "a preset's metric can be changed, and read from a file" {
    cp "$reports/wrk2.txt" report
    measure --set sh.metrics=wrk --set 'sh.metrics=p50.match=99.900% +(.*)' --set sh.metrics=p99.file=copy \
        --set 'sh.metrics=mean.unless=Thread calibration' -- sh -c 'cat report; sed s/1.20s/2.40s/ report >copy'
    holds '[w(0).metrics[].value] == [1999.67, null, 36e9, 2.4e9]'
}

# chosen COMMAND...: what a study says of its preset, in one line.
chosen() {
    exits 0 perfgroup study --dry-run --no-pin --names t,b -- "$@" -- true
    cat out err | tr -s ' \n' '  ' >said
}

@test "a study finds the tool behind wrappers, and in a shell's line" {
    local line
    for line in wrk vegeta sudo docker ssh; do stand_in "$line"; done
    PATH=$PWD:$PATH
    for line in 'timeout 9 wrk' 'timeout -s KILL -k 1 9s nice -n 5 ./wrk' 'env -i A=b taskset -c 0 stdbuf -oL wrk' \
        'sudo -u www wrk' 'ssh -p 22 host wrk' 'docker run --rm --name ab --network host tools/wrk:4.2' 'sudo -u ab ssh fio wrk'; do
        # shellcheck disable=SC2086
        chosen $line -d1s
        has said 'with the preset wrk'
    done
    for line in 'A=b exec wrk 2>&1' 'cd . && timeout $T wrk "a|b>c" 2>log | tee copy' "bash -ec 'sleep 1; wrk'" \
        'ssh host "wrk -d1s"' "su www -c 'cd; wrk -d1s'" 'echo GET x | vegeta attack | tee saved | vegeta report'; do
        chosen sh -c "$line"
        has said 'with the preset (wrk|vegeta)'
    done
    for line in 'wrk >log' 'wrk | grep Req' 'for i in 1 2; do wrk; done' 'wrk & wait' 'unknown wrk' 'wrk; ab x' 'nice -n 5 make wrk' \
        '(wrk -d1s)' 'x=$(wrk -d1s)'; do
        chosen sh -c "$line"
        has said 'by the clock, though its command names (wrk|ab)'
    done
    chosen timeout 9 sleep 1
    lacks said preset
}

@test "at a fixed rate latency gives the slowdown, and a run that falls short passes no limit" {
    cat >pgbench <<'END'
#!/bin/sh
[ "$PERFGROUP_KIND" = mix ] && set -- 1.410 "$TPS" || set -- 1.000 999.0
sleep 0.06
echo "number of transactions actually processed: 10000"
echo "latency average = $1 ms"
echo "rate limit schedule lag: avg 0.050 (max 1.000) ms"
echo "tps = $2 (without initial connection time)"
END
    chmod +x pgbench
    local study=(perfgroup study --no-pin --rounds 2 --warmup 0 --names "t,b" -o r.json --require 't<2')
    TPS=997.0 exits 0 "${study[@]}" --results s -- ./pgbench -SR 1000 -- sleep 0.2
    holds '.mixes[0] | w(0) | .measure == "mean" and .finding == "slower" and (.slowdown.estimate | near(1.41; 1e-6))'
    exits 0 perfgroup report -o r.json s
    holds '.mixes[0] | w(0).measure == "mean"'
    TPS=900.0 exits 4 "${study[@]}" --results t -- ./pgbench --rate=1000 -- sleep 0.2
    holds '(warning("rate-missed") | test("900 a second, of 1000")) and (.requirements[0].reason | test("rate-missed"))'
}
