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
    holds 'w(0).metrics == [{name: "fps", value: 3.5, unit: "", better: "higher", resolution: 0.1},
        {name: "lag", value: 7e6, unit: "ns", better: "lower", resolution: 1e6}]'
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
    for text in 1,234.5 '1 234.5' 1:23.4 0x10; do
        printed " $text fps\n" '([0-9.]+) fps'
        is_null "part of a number"
    done
    printed 'x 1ms\nx 2\n' 'x (.*)' --set printf.metrics=v.combine=sum
    is_null "different units"
    printed 'x 1ms\n' 'x (.*)' --set printf.metrics=v.unit=1/s
    is_null "of its unit"
    printed '{"x":1}\n{"x":2,' '(none)' --set printf.metrics=v.json=x
    is_null "JSON is broken"
    exits 1 perfgroup -o r.json --metric 'sh.v=(.*)' -- sh -c 'echo 1; exit 1'
    is_null failed
}

# reads <<END: each line has an expression, a text and its value, parted by " ~ ". A unit may follow.
reads() {
    local line parts
    while IFS= read -r line; do
        IFS=$'\t' read -ra parts <<<"${line// ~ /$'\t'}"
        printf '%b\n' "${parts[1]}" >text
        measure --metric "cat.v=${parts[0]}" --set "cat.metrics=v.unit=${parts[3]-}" -- cat text
        holds "w(0).metrics[0].value | . == ${parts[2]} or (${parts[2]} != null and (. / ${parts[2]} | near(1; 1e-9)))"
    done
}

@test "a value is the whole number that the match lies in, with its unit" {
    reads <<'END'
p99: ([0-9.]+) ~ p99: 175us ~ 175e3
p99: ([0-9.]+) ~ p99: 4.4 ms, p999: 9 ms ~ 4.4e6
p99: ([0-9.]+) ~ p99: 2 milliseconds ~ 2e6
p99: ([0-9.]+) ~ p99: 1m2.5s ~ 62.5e9
p99: ([0-9.]+) ~ p99: 5m ~ null
p99: ([0-9.]+) ~ p99: 175\xb5s ~ null
([0-9.]+) ops ~ 5e+06 ops ~ 5e6
([0-9.]+) ops ~ 1.2E3 ops ~ 1200
([0-9.]+) ops ~ 1_234 ops ~ 1234
([0-9.]+) ops ~ 1\xe2\x80\xaf234.5 ops ~ 1234.5
([0-9.]+) ops ~ x264 234.5 ops ~ 234.5
([0-9]+) ops ~ 12.7 ops ~ 12.7
x ([0-9.]+) ~ x 4.2E8 ~ 4.2e8
x ([0-9.]+) ~ x 35.1k ~ 35100
x ([0-9.]+) ~ x 1.5 Mops/s ~ 1.5e6
x ([0-9.]+) ~ x 4 Threads ~ 4
x ([0-9.]+) ~ x 12.5. ~ 12.5
x ([0-9.]+) ~ x 1 234 567 ~ null
x ([0-9.]+) ~ x 1.2.3 ~ null
([0-9.]+)$ ~ -.5 ~ -0.5
([0-9.]+)$ ~ \xe2\x88\x923 ~ -3
([0-9.]+)$ ~ range 3-5 ~ 5
.*([0-9]+) ~ x 123 ~ 123
avg ([0-9.]+) ~ avg 3.2 min=1.0 ~ 3.2
avg ([0-9.]+) ~ avg 3.2 min 1.0 ~ null
^a,([0-9]+), ~ a,12,345 ~ 12
^[0-9]+ ([0-9]+) ~ 5 100 ~ 100
x ([0-9.]+) ~ x 5 MB/s ~ 5 ~ MB/s
x (.*) ~ x 5 MB/s ~ 5 ~ MB/s
x (.*) ~ x 900 kB/s ~ 0.9 ~ MB/s
x (.*) ~ x 5 Mbit/s ~ null ~ MB/s
x (.*) ~ x 5 apples ~ 5 ~ apples
END
}

@test "a unit is found however it is set off, and is converted or refused" {
    reads <<'END'
took ([0-9.]+) ~ took 175.0\tus ~ 175e3
took ([0-9.]+) ~ took 5\xe2\x80\xafms: ok ~ 5e6
took ([0-9.]+) ~ took 5 [ms] (mean) ~ 5e6
took ([0-9.]+) ~ took 5. ms ~ 5e6
took ([0-9.]+) ~ took 900 ps ~ 0.9
took ([0-9.]+) ~ took 1d2h3s200ms ~ 93603.2e9
took ([0-9.]+) ~ took 2 minutes and 5 seconds ~ 125e9
took ([0-9.]+) ~ took 3 min. ~ 180e9
took ([0-9.]+) ~ took 3s 200ms ~ null
took ([0-9.]+) ~ took 2ms 300us ~ 2e6
([0-9.]+)S ~ PT1M2.5S ~ null
avg = ([0-9.]+) ~ avg = 3.2 min = 1.0 ~ 3.2e6 ~ ms
avg ([0-9.]+) ~ avg 3 (min) ~ 3
avg ([0-9.]+) ~ avg 3 min latency 1 ~ null
avg ([0-9.]+) ~ avg 3.2 min/max 1/9 ~ 3.2
x ([0-9.]+) ~ x 1.5 million ~ 1.5e6
x ([0-9.]+) ~ x 600 kH/s ~ 6e5
x ([0-9.]+) ~ x 1.5 Melem/s ~ 1500 ~ kelem/s
x ([0-9.]+) ~ x 5 requests/sec ~ 5 ~ 1/s
x ([0-9.]+) ~ x 1.5 ops/ms ~ null ~ ops/s
x ([0-9.]+) ~ x 35.1 MB/s ~ null ~ megabytes/s
([0-9.]+) Mbit/s ~ 80 Mbit/s ~ null ~ MB/s
END
    printed 'in MB/s\nt 5\n' 't (.*)' --set printf.metrics=v.unit=kB/s --set 'printf.metrics=v.unit_match=in (.*)'
    value_is 5000
}

@test "a mark beside the group ends the number only where it parts columns" {
    reads <<'END'
rate: ([0-9.]+), ~ rate: 1,999.5, errors: 0 ~ null
rate: ([0-9.]+), ~ rate: 999.5, errors: 0 ~ 999.5
^([0-9]+), ~ 100,200,300 ~ 100
^.*,([0-9]+)$ ~ a,12,345 ~ 345
[^0-9]([0-9.]+) ops ~ rate 1,234.5 ops ~ null
[^0-9]([0-9.]+) ops ~ rate -5 ops ~ -5
copied,.*([0-9.]+) GB/s ~ copied, 0,512 s, 2,1 GB/s ~ null
Elapsed.*:([0-9.]+) ~ Elapsed (m:ss): 1:02.53 ~ null
rate: ([0-9.]+)[, ] ~ rate: 1,234.5 ops ~ null
:([0-9.]+)elapsed ~ 2:01.53elapsed ~ null
x ([0-9.]+) ~ x 5.e3 ~ 5e3
x ([0-9.]+) ~ x 1.5D+03 ~ 1500
([0-9.]+) ms ~ step 1\033[20G25.0 ms ~ 25
END
}

@test "a later value in another form is not left to an earlier line" {
    reads <<'END'
took ([0-9.]+)s ~ took 59.0s\ntook 1m2.5s ~ null
t=([0-9.]+) ops ~ t=950 ops\nt=1.2k ops ~ null
^[0-9]+: t=([0-9]+) ms ~ 9: t=5 ms\n10: t=7.5 ms ~ null
t=([0-9]+\.[0-9]{2}) ms ~ t=5.50 ms\nt=nan ms ~ null
p99: +([0-9.]+) ms ~ p99:  5 ms\np99: 1.2 s ~ null
([0-9.]+) MB/s ~ 900 MB copied, 900 MB/s\n2.1 GB copied, 1.1 GB/s ~ null
fps: ([0-9.]+) ~ fps: 10.0\nfps:  9.0 ~ null
p99 ([0-9.]+) ms ~ p99 5 ms\np99 >1000 ms ~ null
fps=([0-9.]+) ~ fps=5\nfps=None ~ null
([0-9.]+) ~ 5\n----- ~ 5
([0-9.]+) fps ~ 2 fps\b\b\b\b\b3 fps ~ 3
([0-9.]+) fps ~ 2 fps\033[2K\033[1G3 fps ~ 3
speed=([0-9.]+)x ~ speed=5x\nspeed=N/A ~ null
([0-9.]+)fps ~ 5fps\nnanfps ~ null
([0-9.]+) fps ~ 5 fps\n\xe2\x88\x9e fps ~ null
total: ([0-9.]+) s ~ total: 5 s\ntotal: 100 requests ~ 5
([0-9.]+) seconds user ~ 5 seconds user\n3 seconds sys ~ 5
cpu 1: ([0-9]+) ms ~ cpu 1: 5 ms\ncpu 2: 7 ms ~ 5
([0-9]+\.[0-9]+) s ~ done in 2.5 s\nsleeping 5 s ~ 2.5
END
}

@test "an expression that spells out a unit counts in that unit" {
    reads <<'END'
took.*([0-9.]+) s ~ took 12.7 s ~ 12.7
([0-9.]+)s ~ real 1m2.5s ~ 62.5
([0-9.]+) +MB/s ~ 5 MB/s ~ 5
([0-9.]+) ms ~ 4 ms ~ 4e6 ~ s
([0-9.]+) [mu]s ~ 4 us ~ 4e3
([0-9.]+)[mun]?s ~ 1.8s ~ 1.8e9
([0-9.]+)\s*ms (avg|mean) ~ 4 ms avg ~ 4
([0-9.]+) seconds? ~ 4 seconds ~ 4
([0-9.]+) sec ~ 4 seconds ~ 4
([0-9.]+) MB ~ 5 MB/s ~ 5
([0-9.]+) MB\/s ~ 5 MB/s ~ 5
([0-9.]+) m ~ 4 ms ~ 4e6
([0-9.]+) ms|([0-9.]+) s ~ 4 s ~ 4e9
END
}

@test "colours are no text, expressions match characters, and an odd last value is not passed over" {
    reads <<'END'
([0-9]+) ~ \033[1m186000\033[0m ~ 186000
^rate: ([0-9]+) ops$ ~ \xef\xbb\xbf\033]0;7\arate: \033(B\033[38;5;2m18\033[1m6\033[m ops\033[K ~ 186
([0-9.]+ ?[nµm]s) ~ 175 µs ~ 175e3
([0-9.]+) .s ~ 175 µs ~ 175e3
([0-9.]+) fps ~ 5 fps\nnan fps ~ null
fps: ([0-9]+\.[0-9]+) ~ fps: 5.0\nfps: -nan ~ null
speed=([0-9.]+) ~ speed=5\nspeed=N/A ~ null
rate ([0-9.]+) ops ~ rate 5 ops\nrate 5e+06 ops ~ 5e6
gain ([0-9.]+) ~ gain 5\ngain -3 ~ -3
([0-9.]+) ~ 5\ninfo: banana ~ 5
END
}

# json TEXT PATH
json() { printf '%b\n' "$1" >text && measure --set "cat.metrics=v.json=$2" -- cat text; }

@test "JSON: only whole documents count, and the last of them" {
    json '{"x": 1, "runs": [\n{"x": 2}\n]}' x
    value_is 1
    json '[\n{"x": 1},\n{"x": 2}\n]' 0.x
    value_is 1
    json '\xef\xbb\xbf{"a": NaN, "b": -Infinity, "c": 1e999, "x": 2.50}\n[INFO] done\n[7] ok' x
    holds 'w(0).metrics[0] | .value == 2.5 and .resolution == 0.01'
    json '{"x": 1}{"x": 2}' x
    value_is 2
    json '{"x": 1}\n{"x": NaN}' x
    is_null "no clear number"
    json '{"x": 1,\n{"x": 3}' x
    value_is 3
    local broken
    for broken in '{ "x": 2' '{' '{"' '{"@time' '[3, 4' '[{"x": 2}, ' '[\n  {\n"x": 2' '[\n{"x": oops},\n{"x": 3}\n]'; do
        json "{\"x\": 1}\n$broken" x
        is_null "JSON is broken"
    done
}

@test "odd output takes no longer than plain output" {
    # Each of these took the square of its size, which is far beyond the limit of `exits`.
    yes '[' | head -n 2000000 >text
    measure -q --set cat.metrics=v.json=x -- cat text
    is_null "no JSON"
    { echo 5 ops && head -c 2000000 /dev/zero | tr '\0' 7 && echo ' no ops'; } >text
    measure -q --metric 'cat.v=([0-9.]+) ops' -- cat text
    value_is 5
    { head -c 2000000 /dev/zero | tr '\0' 7 && echo ' ops'; } >>text
    measure -q --metric 'cat.v=([0-9.]+) ops' -- cat text
    is_null "16 KiB"
    { printf 'x 1 %.0s' {1..3000} && echo 'v 5 ms' && yes | head -n 100000; } >text
    measure -q --metric 'cat.v=v ([0-9]+) ms' -- cat text
    value_is 5
}

@test "a file gives only what this start wrote" {
    local file=(--metric 'sh.v=^v ([0-9]+)' --set sh.metrics=v.file=log)
    echo v 1 >log
    measure "${file[@]}" -- sh -c 'echo other >>log'
    is_null "no line matches"
    measure "${file[@]}" --set sh.metrics=v.combine=sum --completions 3 -- sh -c 'echo v 2 >>log'
    value_is 2
    measure "${file[@]}" --completions 3 -- sh -c 'sleep 0.02; echo v 3 >log'
    value_is 3
    measure "${file[@]}" -- sh -c 'sed -i "1a failed" log'
    is_null "no line matches"
    mv log old && ln -s old log
    measure "${file[@]}" -- sh -c 'echo v 4 >new; ln -sf new log'
    value_is 4
    printf 'v 1' >log
    measure "${file[@]}" -- sh -c 'printf "v 12" >log'
    is_null "cannot be told"
    local copy='{ shell = "echo 5 >$F"; env = { F = "log"; }; metrics = { v = { match = "(.+)"; file = "FILE"; }; }; }'
    echo "workloads = (${copy/FILE/log}, ${copy/FILE/./log});" >x.cfg
    measure --no-pin --until all -f x.cfg
    holds 'all(.workloads[].metrics[0]; .value == null and (.reason | test("PERFGROUP_TMP")))'
    measure --queue -c "$A" -f x.cfg
    holds 'w(0).metrics[0].value == 5'
}

@test "the digits of a number bound what it can show, however many rounds there are" {
    local words=(--metric 'a.p50=(.+)' -- sh -c 'sleep 0.06; echo 1ms' -- sleep 0.2)
    study 4 --decide --require 'a<1.05' "${words[@]}"
    holds '.mixes[0] | .rounds == 2 and (w(0) | .finding == "undecided" and .more_rounds == null and .slowdown.high >= 3 and .bounds.low <= 1 / 3)'
    holds 'warns("coarse") and (.requirements[0].reason | test("too few digits")) and .mixes[0].antt.high > 1.5'
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
    exits 4 perfgroup report --require 'a.p50<1.4ms' s
    has out 'none: too few digits'
    exits 4 perfgroup compare --fail-above 20% -o r.json s s
    # Two rounds may have printed the same number by luck.
    exits 4 perfgroup report --require 'a.p50<2ms' s
    rm -r s
    study 0 --rounds 8 --require 'a.p50<2ms' "${words[@]}"
    exits 4 perfgroup report --require 'a.p50<1.4ms' s
    rm -r s
    study 0 --require 'a<1.05' --set a.metrics=p50.exact=true "${words[@]}"
}

@test "an unknown unit that changes its scale gives no ratio" {
    study 4 --require 'a<1.05' --throughput 'a.v=rate ([0-9.]+)' -- \
        sh -c 'sleep 0.06; [ $PERFGROUP_KIND = mix ] && echo rate 600 kcells/s || echo rate 1.2 Mcells/s' -- sleep 0.2
    holds 'warning("metric-missing") | test("another unit")'
}

@test "a value that was stored without its prefix is not compared with one that has it" {
    local words=(--throughput 'a.v=rate ([0-9.]+)' -- sh -c 'sleep 0.06; echo rate 35.10k' -- sleep 0.2)
    study 0 "${words[@]}"
    cp -r s new
    # As 0.2 read it.
    jq -c '(.workloads[]?.metrics[]?) |= (.value /= 1000 | del(.resolution))' new/runs.jsonl >s/runs.jsonl
    exits 4 perfgroup compare --fail-above 10% s new
    has out 'another unit'
    study 4 --extend --rounds 3 --require 'a<1.05' "${words[@]}"
    holds 'warning("unlike-metric") | test("--redo a")'
    study 0 --extend --rounds 3 --redo a --require 'a<1.05' "${words[@]}"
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
