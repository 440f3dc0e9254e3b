#!/usr/bin/env bats
# Controls that any user may set, and variants.
# shellcheck disable=SC2016
load common

# a prints a cost: 100 alone, and in a mix what the variable COST says. b outlasts it, and so is
# never away.
workloads=(--names "a,b" --metric 'a.cost=([0-9]+)' --set a.env=COST=400 --
    sh -c 'sleep 0.06; [ $PERFGROUP_KIND = mix ] && echo $((COST + ${WOBBLE:-0} * PERFGROUP_ROUND)) || echo 100' -- sleep 0.2)
variants=(--variant best:a.env=COST=200 --variant near:a.env=COST=190 --variant near:a.env=WOBBLE=40)
study() { exits "$1" perfgroup study --no-pin --warmup 0 --results s -o r.json "${@:2}"; }

@test "scheduling holds for descendants and restarts, and is stored" {
    measure --completions 2 --set sh.nice=19 --set sh.sched=batch --set sh.ionice=best-effort:6 -- \
        sh -c '(nice; chrt -p 0; ionice) >>seen'
    is "$(grep -cE '^19$|SCHED_BATCH|best-effort: prio 6' seen)" 6
    holds 'w(0).controls == {nice: "19", sched: "batch", ionice: "best-effort:6"}'
    exits 0 perfgroup report r.json
    has out '^sched +batch'
}

@test "a control that cannot be applied starts nothing" {
    local drop=()
    ((EUID)) || drop=(setpriv --bounding-set -sys_nice)
    exits 125 "${drop[@]}" prlimit --nice=0 perfgroup --no-pin --set true.nice=-5 -- touch ran -- true
    has err "cannot give it nice=-5.*privilege"
    exits 125 "${drop[@]}" prlimit --rtprio=0 perfgroup study --no-pin --results s --variant v:true.sched=fifo:5 -- touch ran -- true
    has err "sched=fifo:5.*ulimit -r"
    [[ -d /sys/fs/resctrl/info ]] || refused 125 "no resctrl" --set touch.cache_ways=0-3 -- touch ran
    ! grep -qE '^[0-9]+:([a-z]+,)*cpu[,:]' /proc/self/cgroup || refused 125 "cgroup v1" --set touch.cpu_max=25% -- touch ran
    absent ran
}

@test "wrong values and variants are refused" {
    local each
    for each in nice=20 nice=x sched=fifo sched=fifo:99 ionice=realtime:0 cpu_weight=0 cpu_max=25 cpu_max=0.5% \
        memory_max=1 cache_ways=3-1 memory_bandwidth=4GB memory_bandwidth=200%; do
        refused 64 "'${each%=*}' is '${each#*=}'. Give" --set "true.$each" -- true
    done
    refused 64 "not LABEL:WORKLOAD.KEY=VALUE" study --variant a.nice=1 "${workloads[@]}"
    refused 64 "variant 'default'" study --variant default:a.nice=1 "${workloads[@]}"
    refused 64 "variant 'v': 'name'" study --variant v:a.name=c "${workloads[@]}"
    refused 64 "variant 'v': no workload is named 'c'" study --variant v:c.nice=1 "${workloads[@]}"
    refused 64 "another first metric" study --no-pin --variant v:a.metrics=false "${workloads[@]}"
    refused 64 "Did you mean 'a.cost'" study --no-pin --protect a.cots "${workloads[@]}"
}

@test "nice is warned of where it cannot work" {
    need_two_cpus
    measure -c "$A,$B" --set sleep.nice=5 -- sleep 0.05 -- sleep 1
    holds 'warning("no-effect") | test("shares no CPU")'
    measure -c "$A,$A" --set sleep.nice=5 -- sleep 0.05 -- sleep 1
    holds 'warns("no-effect") | not'
    measure -c "$A,$A" --set workload.nice=5 -- workload await:up -- sh -c 'setsid workload touch:up pause; :'
    # Autogroups count only in the root of the cpu controller.
    if grep -qs 1 /proc/sys/kernel/sched_autogroup_enabled && grep -qE '^[0-9]+:([a-z]+,)*cpu(,[a-z]+)*:/$' /proc/self/cgroup; then
        holds 'warning("no-effect") | test("another autogroup")'
    fi
}

@test "variants share their rounds and baselines, and are ranked with ties" {
    study 0 --rounds 3 --protect a.cost "${variants[@]}" "${workloads[@]}"
    holds '.runs == 3 * (4 + 3) and (.mixes | map(.variant)) == ["default", "best", "near"]'
    holds '.mixes[1] | w(0) | (.slowdown.estimate | near(2; 1e-6)) and (.versus_default.estimate | near(0.5; 1e-6)) and .metrics[0].versus_default == .versus_default'
    holds '.rankings[0] | map([.variant, .rank, .tied]) == [["best", 1, true], ["near", 1, true], ["default", 3, false]]'
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
    exits 0 perfgroup report s
    has out '^variant +rank +a cost +b$'
    has out '^best +1, tied +2.00 \[1\.9[0-9], 2\.[01][0-9]\]'
    fits out
    exits 0 perfgroup report --protect b --format html s
    has out 'slowdown of b<'
    exits 0 perfgroup report --format csv s
    has out ',versus_default,cost,0.5.*,best,'
    exits 0 perfgroup report --format runs s
    has out '^0,mix,1,best,'
    refused 64 "" study --no-pin --warmup 0 --results s --resume --rounds 3 --variant best:a.env=COST=1 "${variants[@]:2}" "${workloads[@]}"
}

@test "variants combine with sweeps, shards and resuming, and may move a workload or change its command" {
    need_two_cpus
    cat >x.cfg <<END
workloads = ({ name = "a"; shell = "sleep 0.06; echo 100"; cpus = "$A"; metrics = { cost = { match = "(.+)"; }; }; });
study = { rounds = 2; warmup = 0; sweep = { n = [ 200, 300 ]; };
    variants = { new = { a = { shell = "sleep 0.06; echo \$PERFGROUP_VARIANT >seen; echo {n}"; cpus = "$B"; }; }; }; };
END
    exits 0 perfgroup study -f x.cfg --results s --shard 1/2
    exits 0 perfgroup study -f x.cfg --results s --shard 2/2
    sed -i '$d' s/runs-2-of-2.jsonl
    exits 0 perfgroup study -f x.cfg --results s --shard 2/2 --resume
    exits 0 perfgroup report -o r.json s
    holds '.mixes | map([.variant, .params.n, .rounds, (w(0).slowdown.estimate | round)]) == [["default", "200", 2, 1], ["new", "200", 2, 2], ["default", "300", 2, 1], ["new", "300", 2, 3]]'
    holds "\$all | all(w(0).cpus == [if .study.variant then $B else $A end])" s/runs-1-of-2.jsonl
    is "$(cat seen)" new
}

@test "a variant's own events keep the budget's" {
    need_counters
    study 0 --rounds 1 --budget page-faults=500 --names a --variant v:a.events=task-clock -- workload faults:100000
    holds '.failures == [] and (.mixes[1] | w(0) | counter("page-faults").mix >= 500)'
}
