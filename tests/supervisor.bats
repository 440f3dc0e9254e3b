#!/usr/bin/env bats
# Signals, clean-up, and the state that a workload starts in.
load common

@test "the first exit stops the others, which is no failure" {
    measure -c "$A,$B" -- workload await:up -- workload touch:up pause
    holds '.ended_by == "first-exit" and [.workloads[].outcome] == ["exited", "stopped"]
        and w(0).exit_code == 0 and w(1).signal == 15'
}

@test "a failing workload gives status 1" {
    exits 1 perfgroup -o r.json -- workload exit:3
    holds 'w(0) | .outcome == "exited" and .exit_code == 3'
    exits 1 perfgroup -o r.json -- workload raise:9
    holds 'w(0) | .outcome == "signaled" and .signal == 9 and .exit_code == null'
}

@test "any number of workloads may exit at once" {
    local specs=() map="" i
    for i in {1..32}; do
        specs+=(-- workload await:go "exit:$((i % 2))")
        map+="$((i % 2 ? A : B)),"
    done
    exits 1 perfgroup -o r.json --until all -c "$map$A" "${specs[@]}" -- workload sleep:50 touch:go
    holds '[.workloads[].exit_code] | length == 33 and add == 16'
}

@test "each workload leads its own process group" {
    measure -- sh -c 'cut -d " " -f 1,5 /proc/$$/stat'
    read -r own group <out
    is "$group" "$own"
    holds "w(0).pid == $own"
}

@test "one that ignores SIGTERM is killed after the grace time" {
    measure --grace 50ms -c "$A,$B" -- workload await:up -- workload touch:up term pause
    holds 'w(1) | .outcome == "stopped" and .signal == 9'
}

@test "the grace time lets a workload and its children shut down" {
    measure --grace 1m -c "$A,$B" -- workload await:up \
        -- sh -c 'workload touch:up term sleep:100 touch:clean & wait'
    [[ -e clean ]]
}

@test "background children and daemons do not survive" {
    measure --grace 50ms -- sh -c '
        workload pause & echo $! >pids
        setsid workload touch:one term pause & echo $! >>pids
        (setsid sh -c "workload touch:two pause & echo \$! >>pids; touch three" &)
        workload await:one await:two await:three'
    mapfile -t family <pids
    is "${#family[@]}" 3
    all_gone "${family[@]}"
}

@test "a child that perfgroup inherited is left alone" {
    exits 0 sh -c 'workload pause >/dev/null 2>&1 & echo $! >pid; exec perfgroup -- true'
    started+=("$(cat pid)")
    is_awake "$(cat pid)"
}

@test "SIGKILL to perfgroup takes the process groups with it" {
    start perfgroup -- sh -c 'workload pause & echo $$ $! >pids; touch up; wait'
    eventually test -e up
    kill -KILL "$pid"
    read -r leader child <pids
    eventually all_gone "$leader" "$child"
}

@test "SIGINT, SIGTERM, SIGHUP and SIGQUIT give a report, and then death by the signal" {
    local signal number
    for signal in INT TERM HUP QUIT; do
        rm -f up
        number=$(kill -l "$signal")
        start perfgroup -o r.json -- workload touch:up pause
        eventually test -e up
        kill "-$signal" "$pid"
        ends $((128 + number))
        holds ".ended_by == \"signal\" and .interrupted_by == $number and w(0).outcome == \"stopped\""
        all_gone "$(jq '.workloads[0].pid' r.json)"
    done
}

@test "a second SIGINT skips the grace time" {
    start perfgroup --grace 1h -- workload touch:up term touch:told pause
    eventually test -e up
    kill -INT "$pid"
    eventually test -e told
    kill -INT "$pid"
    ends 130
    has err "Interrupted by SIGINT"
}

@test "under nohup, SIGHUP is ignored" {
    start nohup perfgroup -o r.json -- workload touch:up await:go
    eventually test -e up
    kill -HUP "$pid"
    touch go
    ends 0
}

@test "--timeout gives up, reports, and exits 124" {
    exits 124 perfgroup -o r.json --timeout 50ms -- workload pause
    holds '.ended_by == "timeout" and .time_ns >= 49e6'
    exits 124 perfgroup --until all --timeout 500ms -c "$A,$A" -- false -- workload pause
}

@test "SIGUSR1 writes a snapshot at once, and the run goes on" {
    start perfgroup -o r.json -- workload touch:up await:go
    eventually test -e up
    kill -USR1 "$pid"
    eventually has_lines r.json 1
    holds '.type == "snapshot" and w(0).outcome == "running" and w(0).wall_ns > 0'
    touch go
    ends 0
    holds '($all | map(.type)) == ["snapshot", "final"] and w(0).wall_ns > $all[0].workloads[0].wall_ns'
}

@test "an early SIGUSR1 does no harm" {
    mkfifo plan
    start perfgroup -o r.json -f plan
    exec 5>plan
    kill -USR1 "$pid"
    echo 'workloads = ( { command = "true"; } );' >&5
    exec 5>&-
    ends 0
    holds '.type == "final" and w(0).exit_code == 0'
}

@test "a stopped workload has not exited" {
    start perfgroup -o r.json -- sh -c 'echo $$ >new; mv new self; kill -STOP $$; touch resumed'
    eventually test -e self
    eventually is_stopped "$(cat self)"
    kill -USR1 "$pid"
    eventually has_lines r.json 1
    holds 'w(0).outcome == "running"'
    kill -CONT "$(cat self)"
    ends 0
    [[ -e resumed ]]
}

@test "Ctrl-Z stops and resumes the whole group, and the report says so" {
    start env --default-signal=TSTP perfgroup -o r.json \
        -- sh -c 'setsid workload touch:two pause & echo $$ $! >pids; exec workload touch:one await:go'
    eventually test -e one -a -e two
    read -r first daemon <pids
    kill -TSTP "$pid"
    eventually is_stopped "$pid"
    eventually is_stopped "$first"
    eventually is_stopped "$daemon"
    kill -CONT "$pid"
    eventually is_awake "$daemon"
    touch go
    ends 0
    holds '.paused_ns > 0 and any(.warnings[]; test("suspended"))'
}

@test "a workload that touches the terminal is named at once" {
    on_terminal "env --default-signal=TTIN perfgroup --names reader -- cat /dev/tty & echo \$! >pid; wait" &
    started+=($!)
    eventually grep -q "'reader' is stopped (SIGTTIN).*Give it files" out
    eventually test -s pid
    kill -TERM "$(cat pid)"
    eventually is_gone "$(cat pid)"
}

@test "standard input is inherited, unless it is a terminal" {
    exits 0 perfgroup -- cat <<<hello
    is "$(cat out)" hello
    on_terminal 'perfgroup -- readlink /proc/self/fd/0'
    has out '^/dev/null'
}

@test "a workload starts as it would from the shell" {
    local state='grep -E "^SigIgn|^Umask" /proc/self/status; cat /proc/$$/limits
        ls /proc/self/fd; env | grep -vE "^(_=|PERFGROUP_)"; chrt -p $$ | cut -d: -f2; nice
        cat /proc/$$/timerslack_ns; grep -s slice /proc/$$/sched'
    local caller=(env "--ignore-signal=USR2,CHLD" --block-signal=ALRM nice -n 3 prlimit --nofile=200:)
    exits 0 "${caller[@]}" bash -c "{ $state; } | cat" 7</dev/null
    mv out direct
    exits 0 "${caller[@]}" perfgroup -o r.json -- bash -c "{ $state; } | cat" 7</dev/null
    diff direct out
    exits 0 "${caller[@]}" perfgroup -o r.json -r 2 --completions 2 -- bash -c "{ $state; } | cat" 7</dev/null
    diff <(cat direct direct direct direct) out
}

@test "the signal mask and ignored signals reach the command itself" {
    local caller=(env "--ignore-signal=INT,CHLD" --block-signal=ALRM) show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
    exits 0 "${caller[@]}" "${show[@]}"
    mv out direct
    exits 0 "${caller[@]}" perfgroup -- "${show[@]}"
    diff direct out
}

@test "closed standard streams stay closed, and do no harm" {
    perfgroup -o r.json -- sh -c 'test ! -e /proc/$$/fd/0 && test ! -e /proc/$$/fd/1' <&- >&-
    holds 'w(0).exit_code == 0'
}

@test "logs, merged logs and --quiet" {
    local both=(sh -c 'echo to-out; echo to-err >&2')
    measure -l log -- "${both[@]}"
    is "$(cat log.0.stdout log.0.stderr out err)" $'to-out\nto-err'
    measure -l merged --no-split-logs -- "${both[@]}"
    is "$(cat merged.0.stdout)" $'to-out\nto-err'
    absent merged.0.stderr
    measure -q -- "${both[@]}"
    is "$(cat out err)" to-err
}

@test "workloads may be joined by a FIFO" {
    mkfifo pipe
    measure --until all -c "$A,$B" -- cat '<' pipe -- sh -c 'echo through >pipe'
    is "$(cat out)" through
}

@test "the end of a first thread is not the end of the workload" {
    measure -c "$A,$B" -- workload leave sleep:100 touch:finished -- workload pause
    [[ -e finished ]]
    holds 'w(0).wall_ns >= 100e6 and .time_ns >= 100e6 and w(0).outcome == "exited"'
    measure -c "$A,$B" -- workload threads:1 exec workload sleep:100 -- workload pause
    holds 'w(0).wall_ns >= 100e6 and w(0).outcome == "exited"'
}

@test "the supervisor sleeps while nothing happens" {
    start perfgroup -- workload touch:up await:go
    eventually test -e up
    asleep() {
        local before
        before=$(grep ctxt "/proc/$pid/status")
        sleep 0.3
        [[ $(grep ctxt "/proc/$pid/status") == "$before" ]]
    }
    eventually asleep
    touch go
    ends 0
}

@test "the supervisor keeps off the workloads' CPUs when one is free" {
    need_two_cpus
    exits 0 taskset -c "$A,$B" perfgroup -- sh -c 'grep Cpus_allowed_list /proc/$PPID/status'
    is "$(cut -f 2 out)" "$B"
}

@test "the final record says how good the window was" {
    measure -c "$A,$B" -- workload await:up spin:150 -- workload touch:up spin:60000
    holds '.start_skew_ns == ([.workloads[].start_ns] | max - min)
        and .stop_lag_ns >= 0 and .stop_lag_ns < .time_ns - w(0).start_ns - w(0).wall_ns + 1e6
        and all(.workloads[]; .cpu_wait_ns >= 0 and (.other_load | between(0; 1)))'
}

@test "a supervisor that was held up reports that as its stop lag" {
    start perfgroup -o r.json -c "$A,$B" -- workload touch:up await:go touch:ended -- workload pause
    eventually test -e up
    kill -STOP "$pid"
    touch go
    eventually test -e ended
    sleep 0.5
    kill -CONT "$pid"
    ends 0
    holds '.stop_lag_ns > 0.2e9 and warns("window-edges")
        and (w(1).start_ns + w(1).wall_ns - w(0).start_ns - w(0).wall_ns) / .stop_lag_ns > 0.9
        and (w(1).start_ns + w(1).wall_ns - w(0).start_ns - w(0).wall_ns) / .stop_lag_ns < 1.1'
}

@test "other load on a workload's CPU is measured and warned of" {
    taskset -c "$A" workload touch:up spin:60000 3>&- &
    started+=($!)
    eventually test -e up
    measure -c "$A" -- workload spin:300
    holds 'w(0).other_load > 0.2 and w(0).cpu_wait_ns > 50e6 and any(.warnings[]; test("other load"))'
    exits 0 perfgroup -c "$A" -- workload spin:300
    has err "^warning: other load took CPU time \([0-9]+% for 'workload'\): use quieter"
    has err '\[other-load\]$'
}
