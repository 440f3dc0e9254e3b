#!/usr/bin/env bats
# Copies of a neighbour, and what a variant costs one that is in the background.
# shellcheck disable=SC2016
load common

trio() {
    cat >x.cfg <<END
workloads = (
  { name = "s"; service = true; cpus = "$A"; fresh = true; shell = "exec sleep 600"; },
  { name = "client"; cpus = "$B"; shell = "sleep 0.06"; },
  { name = "job"; cpus = "$A"; $1 });
END
}

cpus_of() { jq -c "select(.study.kind == \"$1\") | [.workloads[] | select(.name == \"job\").cpus[0]]" s/runs.jsonl | grep -v '\[\]' | sort -u | xargs; }

@test "copies all run on their own CPUs, and share one baseline for any number" {
    need_two_cpus
    trio 'shell = "sleep 0.06"; copies = "{n}";'
    exits 0 perfgroup study -f x.cfg --sweep n=1,3 --rounds 1 --results s -o r.json
    is "$(cpus_of mix)" "[$A,$A,$A] [$A]"
    is "$(cpus_of solo)" "[$A]"
    is "$(jq 'select(.study.kind == "solo" and (.study.disturbed | not))' s/runs.jsonl | grep -c '"kind"')" 2
    exits 0 perfgroup study --results s --extend --rounds 2 -o r.json
    holds '[.mixes[] | [(.workloads | length), .rounds]] == [[3, 2], [5, 2]]'
    exits 0 perfgroup report s --figure sweep -o n.svg
    has n.svg '>client beside job'
    lacks n.svg 'beside job \+'
}

@test "titles count many copies, and CSV still names each" {
    need_two_cpus
    trio 'shell = "sleep 0.06"; copies = "{n}";'
    exits 0 perfgroup study -f x.cfg --sweep n=2,12 --dry-run
    has out "job on $A \+ job on $A, n=2"
    has out "client on $B \+ 12 copies of job on $A, n=12"
    exits 0 perfgroup study -f x.cfg --sweep n=12 --rounds 2 --results s
    exits 0 perfgroup report s
    tr -s '\n ' '  ' <out >line
    has line 'client \+ 12 copies of job, n=12'
    has line "s \+ 12 copies of job shared CPU $A"
    lacks line 'job \+ job'
    exits 0 perfgroup report --format csv s
    has out 'client( \+ job){12},'
}

@test "a workload that a mix names twice does not move to the client's CPU" {
    need_two_cpus
    trio 'shell = "sleep 0.06";'
    exits 0 perfgroup study -f x.cfg --mixes client+job+job --rounds 1 --results s
    is "$(cpus_of mix)" "[$A,$A]"
}

@test "in a run, copies have names of their own, and take one entry of -c" {
    measure -c "$B,$A" --names a,b --set a.copies=3 --until all -- true -- true
    holds "[.workloads[] | [.name, .cpus[0]]] == [[\"a\", $B], [\"a-2\", $B], [\"a-3\", $B], [\"b\", $A]]"
    refused 64 "'copies' is '0'" --set true.copies=0 -- true
    trio 'shell = "true";'
    refused 64 "a service is there once" -f x.cfg --set s.copies=2
    refused 64 "Sweep it" study -f x.cfg --variant two:job.copies=2
}

@test "a background job's metric is its cost in a ranking, and the text keeps the figures" {
    trio 'background = true; shell = "sleep 0.01; echo $RATE"; env = { RATE = "100"; };
        metrics = { rate = { match = "(.+)"; better = "higher"; exact = true; }; };'
    sed -i 's/sleep 0.06/sleep 0.5/' x.cfg
    exits 0 perfgroup study -f x.cfg --rounds 2 --variant slow:job.env=RATE=25 --protect client --results s
    has out '^variant .* job rate / default$'
    has out '^slow .* 4\.00'
    has out '^    wall time +[0-9.]+ ms -> '
    is "$(grep -c '^  s (service)' out)" 2
    exits 0 perfgroup report s -o r.json
    holds '.mixes[1] | w(2) | .measure == "rate" and (.versus_default.estimate | near(4; 1e-6))'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 0 perfgroup report s --format csv
    has out ',job,[0-9]+,versus_default,rate,4,'
    refused 64 "'job' has no slowdown, since a workload in the background" study -f x.cfg --variant slow:job.nice=1 --protect job
    exits 0 perfgroup report s --figure variants -o cost.svg
    has cost.svg '>slow'
}

@test "without a metric, its CPU time is, over all its copies" {
    need_counters
    echo "workloads = ({ name = \"a\"; cpus = \"$A\"; command = [ \"workload\", \"spin:200\" ]; },
        { name = \"job\"; background = true; copies = 2; cpus = \"$A\"; command = [ \"workload\", \"spin:600000\" ]; });" >x.cfg
    exits 0 perfgroup study -f x.cfg --rounds 2 --variant nice:job.nice=10 --protect a --results s -o r.json
    holds '.mixes[1] | w(1).measure == "cpu_use" and w(1).versus_default.estimate > 2 and w(1).versus_default == w(2).versus_default'
}
