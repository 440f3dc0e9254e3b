#!/usr/bin/env bats
# Tests that disturb others, or that others would disturb. They run alone.
load common

@test "there is no fixed limit on workloads, and the descriptor limit is raised" {
    local specs=() map=""
    for _ in {1..300}; do
        specs+=(-- true)
        map+="$A,"
    done
    ulimit -Sn 64
    measure --until all -c "$map" "${specs[@]}"
    holds '[.workloads[] | select(.exit_code == 0)] | length == 300'
}

@test "two CPU-bound loops on one CPU slow each other by about 2" {
    exits 0 perfgroup study --results s --format json --rounds 10 -c "$A,$A" -- workload spin:100 -- workload spin:100
    holds 'all(.mixes[0].workloads[]; .slowdown | .estimate > 1.3 and .low < 2.4 and .high > 1.7)' out
}

@test "a workload's restarts are not done on its neighbour's CPU" {
    need_two_cpus
    exits 0 taskset -c "$A,$B" perfgroup -o r.json --restart -- workload await:end \
        -- sh -c 'echo >>turns; [ $(wc -l <turns) != 3 ] || { grep Cpus_allowed_list /proc/$PPID/status; : >end; }'
    is "$(cut -f 2 out)" "$B"
}

@test "a program that runs for a fixed time is pointed to --throughput, or gets its preset" {
    local load=(perfgroup load cpu --duration 0.4s)
    exits 0 perfgroup study -c "$A,$A" --rounds 1 --warmup 0 --results s --names a,b --set a.metrics=false -o r.json -- "${load[@]}" -- "${load[@]}"
    holds '(warning("unlike-work") | test("^.a. .*--throughput")) and (warning("preset") | test("^.b. "))'
    holds '.mixes[0] | (w(0).doubts | index("unlike-work")) and (w(1).doubts | index("unlike-work") | not) and w(1).measure == "throughput"'
}

@test "a slowdown is split into CPU time, waiting for a CPU, and being blocked" {
    exits 0 perfgroup study -c "$A,$A" --rounds 1 --warmup 0 --results s -o r.json -- workload spin:200 -- workload spin:200
    holds '.mixes[0] | w(0).gained | .cpu_wait_ns > 1e8 and (.cpu_ns + .cpu_wait_ns + .blocked_ns - .wall_ns | fabs) < 0.2 * .cpu_wait_ns'
    exits 0 perfgroup report s
    has out '^    waited for CPU .* -> '
    exits 0 perfgroup report --format html s
    has out 'waiting for a CPU'
}

@test "beside a loop on its CPU a loop takes 2; with that at nice 5, 1.33; with it idle, 1" {
    exits 0 perfgroup study -c "$A,$A" --rounds 3 --warmup 0 --results s --names a,b --set b.background=true --protect a \
        --variant nice:b.nice=5 --variant idle:b.sched=idle -o r.json -- workload spin:300 -- workload spin:100000
    holds '.rankings[0] | map(.variant) == ["idle", "nice", "default"]'
    holds '[.mixes[] | w(0).slowdown.estimate] | (.[0] | near(2; 0.25)) and (.[1] | near(1.33; 0.2)) and (.[2] | near(1; 0.2))'
}

@test "two programs on one CPU are found slower" {
    exits 0 perfgroup study --results s --format json --rounds 8 -c "$A,$A" -- workload spin:60 -- workload spin:60
    holds '.mixes[0].workloads | all(.verdict == "slower" and .slowdown.estimate > 1.2)' out
}

@test "a wait that the kernel counts only after an interval or the window is warned of" {
    need_two_cpus
    local hogs=(workload threads:32 spin:600000)
    # The second workload never sleeps, so its time is all running or waiting.
    local honest='warns("wait-missed") or all($all[].workloads[1]; .wall_ns - count("task-clock") - .cpu_wait_ns < 5e8)'
    measure -e task-clock -c "$A,$A" --delay 100ms --duration 1s -- "${hogs[@]}" -- nice -n 19 workload spin:600000
    holds "$honest"
    # One that is restarted and never completes has totals too.
    measure -e task-clock -c "$A,$A" --restart --names hogs,low --until hogs --duration 1s -- "${hogs[@]}" \
        -- nice -n 19 workload spin:600000
    holds "$honest"

    taskset -c "$A" nice -n 19 workload touch:up spin:600000 3>&- &
    started+=($!)
    eventually test -e up
    measure -e task-clock -c "$A" --duration 1s -p "${started[0]}" -- "${hogs[@]}"
    holds "$honest"
    measure -e task-clock -c "$A" -I 1s --until all -p "${started[0]}" -- \
        sh -c 'timeout 1.2 "$@"; sleep 0.2' sh "${hogs[@]}"
    holds "$honest"

    measure -e task-clock -c "$B" -I 100ms --duration 400ms -- workload pause
    holds 'warns("wait-missed") | not'
}

@test "beside a writer, kernel work is no other load, but a stranger's program is" {
    need_disk
    writer() { measure -c "$A" -- sh -c "dd if=/dev/zero of=f bs=1M count=$1; workload spin:500"; }
    # All its work is in the kernel, as a flusher's is.
    start taskset -c "$A" dd if=/dev/zero of=/dev/null bs=16M
    writer 200
    holds 'w(0).cpu_wait_ns > 3e8 and w(0).other_load < 0.3'
    # So little cannot explain so much.
    writer 2
    holds 'warns("other-load") and w(0).other_load > 0.3'
    kill "$pid"
    start taskset -c "$A" workload spin:600000
    writer 200
    holds 'warns("other-load") and w(0).other_load > 0.3'
}

@test "a loop bears two copies of another on its CPU under a limit of 3.5, and not three" {
    exits 0 perfgroup study --results s -o r.json -c "$A,$A" --names a,b --sweep n=1,2,3,4,5,6 --set 'b.copies={n}' \
        --largest n --require 'a<3.5' -- workload spin:100 -- workload spin:100
    holds '.search | .holds_at == "2" and .broken_at == "3" and .undecided == []'
    holds '.search.tracks[0].gains | length == 1 and .[0].measure == "completions" and (.[0].value.estimate | near(20 / 3; 0.15))'
}
