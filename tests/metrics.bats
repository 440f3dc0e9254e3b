#!/usr/bin/env bats
# The numbers that workloads print.
# shellcheck disable=SC2016
load common

# printed TEXT REGEX [ARG...]: a run whose metric v is read from that text.
printed() { measure --metric "printf.v=$2" "${@:3}" -- printf "$1"; }
value_is() { holds "w(0).metrics[0].value | near($1; 1e-9)"; }
is_null() { holds "w(0).metrics[0] | .value == null and (.reason | test(\"$1\"))"; }

# A workload that prints 100 alone, and 50 in a mix.
halves='sleep 0.06; [ $PERFGROUP_KIND = mix ] && echo 50 ops || echo 100 ops'
study() { exits "$1" perfgroup study --no-pin --rounds 2 --warmup 0 --results s --names a,b -o r.json "${@:2}"; }

@test "the last line that matches wins, in either stream, and the output still arrives" {
    measure --throughput 'sh.fps=([0-9.]+) fps' --metric 'sh.lag=lag (.*)' -l log -- \
        sh -c 'echo 1 fps; echo lag 5; printf "2 fps\r3.5 fps"; sleep 0.1; echo lag 7ms >&2'
    holds 'w(0).metrics == [{name: "fps", value: 3.5, unit: "", better: "higher"}, {name: "lag", value: 7e6, unit: "ns", better: "lower"}]'
    has log.0.stdout '3.5 fps'
    is "$(cat log.0.stderr)" "lag 7ms"
    exits 0 perfgroup --metric 'echo.lag=(.*)' -- echo 1.5ms
    is "$(cat out)" 1.5ms
    has err '^lag +1.500 ms'
    exits 0 perfgroup --format csv -o - -q --metric 'echo.lag=(.*)' -- echo 1.5ms
    has out ',lag,1500000,'
}

@test "suffixes and separators" {
    local pair
    for pair in 35.1k=35100 '2 MiB/s=2097152' 1.2us=1200 1,234,567=1234567 1,234.5=1234.5 1e3=1000; do
        printed "x ${pair%=*}\n" 'x (.*)'
        value_is "${pair##*=}"
    done
    for pair in 'colou?rs? ([0-9]+)' 'xy*z{0,9}|s ([0-9]+)' '[]a-z]+ ([0-9]+)' '(7)(abcdef)?' '[[:alpha:]] (7)'; do
        printed 'colors 7\n' "$pair"
        value_is 7
    done
    printed 'x 2\n' 'x (.*)' --set printf.metrics=v.unit=ms
    value_is 2e6
    printed 'x 1.5m\n' 'x (.*)' --set printf.metrics=v.unit=ns
    value_is 9e10
}

@test "what is absent, ambiguous or cut is null with the reason" {
    local text
    printed 'nothing\n' 'x (.*)'
    is_null "no line matches"
    holds 'warns("metric-missing")'
    for text in 1,234 1,5 nan inf 5m 0x10 '3 apples' ''; do
        printed "x 1\nx $text\n" 'x (.*)'
        is_null "no clear number"
    done
    for text in 1,234.5 1_234 1:23.4 -3 1e-3; do
        printed " $text fps\n" '([0-9.]+) fps'
        is_null "part of a number"
    done
    printed 'x 1ms\nx 2\n' 'x (.*)' --set printf.metrics=v.combine=sum
    is_null "of its unit"
    printed 'x 1ms\n' 'x (.*)' --set printf.metrics=v.unit=1/s
    is_null "of its unit"
    printed '{"x":1}\n{"x":2,' '(none)' --set printf.metrics=v.json=x
    is_null "JSON is broken"
    printed 'took 1.5e3\n' 'took ([0-9.]+)'
    is_null "part of a number"
    printed 'x 123\n' '.*([0-9]+)'
    is_null "part of a number"
    exits 1 perfgroup -o r.json --metric 'sh.v=(.*)' -- sh -c 'echo 1; exit 1'
    is_null failed
}

@test "JSON paths, and files" {
    cat >x.cfg <<'END'
workloads = ({ shell = "echo note; echo '{\"a\": [{\"p.9\": 2}, {\"p.9\": \"3\"}]}' | tee $PERFGROUP_TMP/j; echo 7 >new";
    metrics = { one = { json = "a.0.p.9"; }; all = { json = "a.*.p.9"; combine = "sum"; file = "$PERFGROUP_TMP/j"; };
                new = { match = "(.+)"; file = "new"; }; old = { match = "(.+)"; file = "old"; };
                none = { json = "a.2"; }; extra = { json = "b"; optional = true; }; }; });
END
    echo 9 >old
    sleep 0.05
    measure -f x.cfg
    holds '[w(0).metrics[].value] == [2, 5, 7, null, null] and (w(0).metrics[3].reason | test("did not write"))'
}

@test "with restarts it is the mean over whole completions, and a job of a queue has its own" {
    measure --completions 3 --metric 'sh.n=(.+)' -- sh -c 'echo >>lives; wc -l <lives'
    value_is 2
    measure --completions 2 --metric 'sh.n=(.+)' -- sh -c 'test -e once || echo 1; touch once'
    is_null "no line matches"
    measure --queue --names a,b --metric 'a.n=(.+)' --metric 'b.n=(.+)' -- echo 1 -- echo 2
    holds '[.workloads[].metrics[0].value] == [1, 2] and ([$all | of("job")[] | w(0).metrics[0].value] | sort) == [1, 2]'
    need_counters && need_per_process
    measure --queue --per-process --metric 'echo.n=(.+)' -- echo 1
    value_is 1
}

@test "a chatty workload is read without being kept in memory" {
    # A limit on the address space would break the sanitizers.
    measure -q --metric 'sh.v=^v ([0-9]+)' --teardown 'grep VmHWM /proc/$PPID/status >peak' --metric 'sh.w=^w ([0-9]+)' -- \
        sh -c 'echo v 4; head -c 100000000 /dev/zero | tr "\0" x | fold -w 70; echo; echo w 5'
    holds '[w(0).metrics[].value] == [4, 5]'
    [[ -n ${ASAN_OPTIONS-} ]] || grep -q libasan <(ldd "$top_builddir/perfgroup") || (($(awk '{ print $2 }' peak) < 50000))
}

@test "mistakes in a metric are refused" {
    refused 64 "has no group" --metric 'true.v=[0-9]+' -- true
    refused 64 "POSIX extended" --metric 'true.v=(' -- true
    refused 64 'Write \[0-9\]' --metric 'true.v=(\d+)' -- true
    refused 64 "not WORKLOAD.NAME=REGEX" --metric 'v=(x)' -- true
    refused 64 "another name" --metric 'true.wall=(x)' -- true
    refused 64 "Did you mean 'wrk'" --set true.metrics=wrkk -- true
    refused 64 "lower, higher" --set true.metrics=v.better=more -- true
    refused 64 "'match' or 'json'" --set true.metrics=v.unit=ms -- true
    refused 64 "classic cannot carry" --format classic --metric 'true.v=(x)' -- true
}

@test "a study takes its slowdown from the first metric, and half the throughput is 2" {
    study 0 --throughput 'a.rate=([0-9]+) ops' --metric 'a.cost=([0-9]+) ops' -- sh -c "$halves" -- sleep 0.06
    holds '.mixes[0].workloads[0] | .measure == "rate" and (.slowdown.estimate | near(2; 1e-6)) and .wall_slowdown.estimate > 0'
    holds '.mixes[0].workloads[0].metrics | map([.name, .solo, .mix, .verdict]) == [["rate", 100, 50, "slower"], ["cost", 100, 50, "faster"]]'
    holds '.mixes[0] | w(1).measure == "wall" and (.stp.estimate - 1 / w(1).slowdown.estimate | near(0.5; 1e-6))'
    holds '.comparisons == 3 and (.controls[0].ratio.estimate | near(1; 1e-6))'
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
    exits 0 perfgroup report s
    has out '^    rate +2.000!? .* slower$'
    fits out
    exits 0 perfgroup report --format csv s
    has out ',metric_slowdown,cost,0.5,'
    exits 0 perfgroup report --format runs s
    has out ',a,b,rate,50,'
    exits 0 perfgroup report --format html s
    has out 'a cost beside b'
    refused 64 "" study --no-pin --rounds 2 --warmup 0 --results s --resume --names a,b --metric 'a.rate=([0-9]+) ops' \
        --metric 'a.cost=([0-9]+) ops' -- sh -c "$halves" -- sleep 0.06
}

@test "a run without its first metric gives no ratio, and censors the rest" {
    study 1 --throughput 'a.rate=([0-9]+) ops' -- sh -c "[ \$PERFGROUP_KIND\$PERFGROUP_ROUND = mix0 ] && exit; $halves" -- sleep 0.06
    holds '.mixes[0].rounds == 1 and (.mixes[0] | w(0).doubts | index("censored")) and (.failures[0].why | test("no valid .rate."))'
    rm -r s
    study 1 --throughput 'a.rate=([0-9]+)' -- echo 0 -- sleep 0.06
    holds '.mixes == [] and (.failures[0].why | test("not above 0"))'
    rm -r s
    study 4 --metric 'a.v=(.*)' -- sh -c 'sleep 0.06; [ $PERFGROUP_KIND = mix ] && echo 2 || echo 9ms' -- sleep 0.06
    holds '.mixes == [] and (warning("metric-missing") | test("another unit"))'
}
