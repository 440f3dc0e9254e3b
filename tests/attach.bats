#!/usr/bin/env bats
# Watching processes that already run: --pid, --match, --match-full and --tree.
# shellcheck disable=SC2016,SC2154
load common
load servers

setup() {
    common_setup
    need_counters
}

# running COMMAND...: in the background until the test ends, as $!.
running() {
    "$@" 3>&- &
    started+=($!)
}

@test "attaching counts present and future threads, and leaves the process alone" {
    workload threads:2 touch:up await:go threads:2 faults:1000 touch:done pause 3>&- &
    local server=$! before
    started+=("$server")
    has_threads() { (($(find "/proc/$server/task" -mindepth 1 -maxdepth 1 | wc -l) == $1)); }
    eventually has_threads 3
    before=$(grep Cpus_allowed: "/proc/$server/status")
    start perfgroup -o r.json -e page-faults -p "$server" -- workload touch:go await:end
    has_faulted() { (($(cut -d ' ' -f 10 "/proc/$server/stat") >= 4000)) && ! grep -q '^State:.R' "/proc/$server"/task/*/status; }
    eventually has_faulted
    touch end
    ends 0
    holds "w(1) | .pid == $server and .outcome == \"detached\" and (count(\"page-faults\") | between(4000; 4200))"
    is_awake "$server"
    is "$(grep Cpus_allowed: "/proc/$server/status")" "$before"
}

@test "--match finds processes by name, and their exit ends the run" {
    cp "$(type -P workload)" "pg$$x"
    "./pg$$x" touch:up await:go faults:800 3>&- &
    started+=($!)
    eventually test -e up
    start perfgroup -o r.json -I 10ms -e page-faults --match "^pg$$x\$"
    eventually has_lines r.json 1
    touch go
    ends 0
    holds '.ended_by == "first-exit" and (w(0) | .outcome == "exited" and .exit_code == null
        and (count("page-faults") | between(800; 900)))'
    refused 125 "no running process" --match "^pg$$none\$"
    refused 64 "regular expression" --match '('
    refused 125 "no process 2147483647" -p 2147483647
}

@test "--match-full reads whole command lines; the table has pids and a total" {
    local first second
    running workload "touch:first-$$" await:go faults:1000 touch:one pause && first=$!
    running workload "touch:second-$$" await:go faults:2000 touch:two pause && second=$!
    eventually test -e "first-$$" -a -e "second-$$"
    # The shell that starts perfgroup has the pattern in its own command line.
    exits 0 sh -c "perfgroup -o r.json -e page-faults --match-full 'touch:[a-z]+-$$ |own-$$' \
        -- workload touch:go await:one await:two; :"
    holds "[.workloads[1:][].pid] | sort == ([$first, $second] | sort)"
    exits 0 perfgroup report r.json
    has out '  total watched$'
    has out "^pid .* $first( |$)"
    is "$(awk '$1 == "page-faults" || $1 == "page-faults:u" { print $5 }' out | tr -d ,)" \
        "$(jq '[.workloads[1:][].counters[0].value] | add' r.json)"
    refused 125 "no running process has a command line" --match-full "none-[$]$$"
}

@test "--tree counts present and future descendants once, and one that has lost its parent" {
    running sh -c 'workload touch:up await:go faults:1000 touch:one &
        workload await:go
        (workload await:one faults:2000 touch:two &)
        exec workload pause'
    eventually test -e up
    measure -e page-faults --tree -p $! -p "$(pgrep -P $! -f touch:up)" -- workload touch:go await:two
    holds '(.workloads | length) == 2 and (w(1) | count("page-faults") | between(3000; 3900))
        and (warns("undercounted") | not)'
    refused 64 "--tree" --tree -- true
}

@test "--tree keeps the wait of processes that lose their parent" {
    cat >parent <<END
for n in 1 2; do
    taskset -c $A workload touch:up\$n await:go spin:500 touch:done\$n pause &
    echo \$! >>orphans
done
exec workload touch:up await:leave
END
    running sh -c 'sh parent; exec workload touch:left pause'
    eventually test -e up -a -e up1 -a -e up2
    mapfile -t -O "${#started[@]}" started <orphans
    measure --tree -p $! -- workload touch:leave await:left touch:go await:done1 await:done2
    # Unless the hypervisor took so much that it looks like work unseen.
    holds 'w(1) | if .cpu_wait_ns then .cpu_wait_ns > 5e8 else count("task-clock") > 1.3e9 end'
}

@test "--tree has the wait of an orphan that did the work, or none if it never saw that" {
    running taskset -c "$A" sh -c 'workload touch:up await:go; (workload forks:2 spin:300 && touch done &); exec workload pause'
    eventually test -e up
    measure --tree -p $! -- workload touch:go await:done
    holds 'if w(1).cpu_wait_ns then w(1).cpu_wait_ns > 3e8 else warns("wait-missed") end'
}

@test "--tree follows nginx through a reload, where its master alone does nothing" {
    need ab
    serve_nginx
    worker() { pgrep -P "$server"; }
    eventually worker
    local requests="ab -q -n 2000 http://127.0.0.1:$port/ >/dev/null"
    measure -e task-clock -p "$server" -- sh -c "$requests"
    holds '(w(1) | count("task-clock")) == 0 and (warning("undercounted") | test("--tree"))'

    # What the new worker used is known from the scheduler too.
    measure -e task-clock --tree -p "$server" -- sh -c "kill -HUP $server
        while kill -0 $(worker) 2>/dev/null; do sleep 0.01; done
        $requests"
    holds "(.workloads | length) == 2 and (w(1) | count(\"task-clock\")) > 0.5 * $(cut -d ' ' -f 1 "/proc/$(worker)/schedstat")"
    holds 'w(1) | count("task-clock") > 5e6'
}

@test "intervals and snapshots say how long a starved server waited for its CPU" {
    running taskset -c "$A" workload touch:up spin:600000
    local server_pid=$!
    eventually test -e up
    start perfgroup -o r.json -I 50ms -e task-clock -c "$A" -p "$server_pid" -- workload spin:600000
    has_waited() { jq -es 'map(.workloads[1].cpu_wait_ns) | length >= 6 and add > 2e8' r.json; }
    eventually has_waited
    kill -USR1 "$pid"
    eventually grep -q '"snapshot"' r.json
    kill -TERM "$pid"
    ends 143
    holds '($all | of("interval") | map(w(1).cpu_wait_ns)) as $waits | w(1).cpu_wait_ns as $total
        | ($waits | add) == $total and ($waits | min) >= 0 and ($total / (w(0) | count("task-clock"))) > 0.3
        and ($all | of("snapshot")[0] | w(1).cpu_wait_ns | between(5e7; $total))
        and (any(.warnings[]; test("threads or processes that ended")) | not)
        and (($total > 0.25 * .time_ns and $total < 1.1 * .time_ns) or warns("wait-missed"))'
    exits 0 perfgroup report r.json
    has out '^workload .* waited$'
}
