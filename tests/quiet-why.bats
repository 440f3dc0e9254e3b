#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The causes that `perfgroup why` finds, where they are known. A victim that always wants its CPU
# waits behind a neighbour for as long as that runs, and for what the hypervisor takes meanwhile.
load common
load why

setup() {
    need_root
    common_setup
    need_two_cpus
}

# fifths N: the steps of a loop that is busy for N times 2 ms, and for a fifth of the time.
fifths() { for _ in $(seq "$1"); do echo spin:2 sleep:8; done; }

as_user() {
    cp "$(command -v perfgroup)" . && chmod 755 .
    exits 0 setpriv --reuid 65534 --regid 65534 --clear-groups ./perfgroup why --format json "$@"
    cp out r.json
}

@test "a busy loop and one at 20% get what they ran, one on another CPU nothing, and all adds up" {
    on "$A" victim await:go spin:1500 touch:ended pause
    on "$A" busy await:go spin:600 touch:busy.done pause
    # shellcheck disable=SC2046
    on "$A" fifth await:go $(fifths 60) touch:fifth.done pause
    on "$B" far await:go spin:600 pause
    watch -p "$victim"
    conclude ended busy.done fifth.done
    finds '.exact and (behind("busy") | between(5.7e8; 8e8)) and (behind("fifth") | between(1.1e8; 1.8e8))'
    finds "behind(\"far\") == 0 and pids_of(\"busy\") == [$busy] and pids_of(\"fifth\") == [$fifth]"
    finds "(waited | near($(kernels_wait "$victim"); 0.05)) and behind(\"unknown\") < 0.05 * waited and behind(\"its own threads\") == 0"
    holds '$all | all(w(0) | ([.causes[].wait_ns] | . == (sort | reverse)) and .cpu_wait_ns == ([.causes[].wait_ns] | add))'
    finds '[$all[].workloads[0].cpu_ns] | add | near(1.5e9; 0.05)'
}

# The victim wakes every 2 ms, and so waits for at least six in eight of the neighbour's.
@test "the waits after wake-ups count, and only the namesake that had the CPU is listed" {
    local before
    # shellcheck disable=SC2046
    on "$A" busy await:go fifo:1 $(yes spin:8 sleep:4 | head -n 100) touch:over pause
    taskset -c "$B" ./busy spin:100000 3>&- &
    started+=("$!")
    on "$A" victim raise:19 await:over touch:ended pause
    eventually is_stopped "$victim"
    before=$(kernels_wait "$victim")
    watch -p "$victim"
    kill -CONT "$victim"
    conclude ended
    finds "waited | near($(($(kernels_wait "$victim") - before)); 0.05)"
    finds "(behind(\"busy\") | between(5e8; 1.1e9)) and pids_of(\"busy\") == [$busy]"
}

@test "tens of thousands of waits of some microseconds add up to the kernel's total" {
    local before
    on "$A" busy spin:100000
    mkfifo there back
    on "$A" victim raise:19 exec sh -c 'while read -r _; do echo; done <there >back; touch ended; exec sleep 100'
    eventually is_stopped "$victim"
    before=$(kernels_wait "$victim")
    watch -p "$victim"
    kill -CONT "$victim"
    taskset -c "$B" sh -c 'for _ in $(seq 20000); do echo; read -r _; done >there <back'
    conclude ended
    finds "(waited | near($(($(kernels_wait "$victim") - before)); 0.05)) and behind(\"busy\") > 0.5 * waited and behind(\"unknown\") < 0.1 * waited"
}

@test "hundreds of short-lived neighbours are one line, and the next step is for their parent" {
    cp "$(command -v workload)" compiler
    on "$A" victim spin:100000
    on "$A" make exec sh -c 'while :; do ./compiler spin:3; done'
    ask -p "$victim" --duration 2s
    finds '.causes[0] | .kind == "process" and .name == "compiler" and (.pids | length > 100) and .wait_ns > 5e8'
    finds "([.causes[] | select(.name == \"compiler\")] | length == 1) and (.commands | length == 1 and (.[0] | endswith(\" $make\")))"
    as_user -p "$victim" --duration 2s
    finds ".causes[0] | .name == \"children of sh\" and .pids == [$make] and .wait_ns > 5e8"
}

@test "without privilege too, the next step for neighbours that come and go is for their parent" {
    cp "$(command -v workload)" compiler
    on "$A" victim spin:100000
    on "$A" make exec sh -c 'sleep 1.1; touch began; while :; do ./compiler spin:250; done'
    eventually test -e began
    as_user -p "$victim" --duration 2s
    finds ".commands[0] | endswith(\" $make\")"
}

@test "two new threads on one CPU wait behind each other, and so do children that are soon gone" {
    on "$A" victim await:go threads:2 spin:300 touch:ended
    watch -p "$victim"
    ends 0
    finds '(behind("its own threads") | between(5.4e8; 8e8)) and behind("victim") == 0'
    rm go r.json
    on "$A" parent await:go exec sh -c 'for _ in $(seq 50); do workload forks:2 spin:8; done; touch again; exec sleep 100'
    watch -p "$parent"
    conclude again
    finds '(behind("its own threads") | between(3e8; 1.2e9)) and behind("workload") == 0'
    finds '[$all[].workloads[0].cpu_ns] | add | between(7.5e8; 1.3e9)'
}

@test "a victim is followed from one CPU to another" {
    on "$A" victim spin:100000
    on "$A" first await:go spin:300 touch:first.done pause
    on "$B" second await:moved spin:200 touch:second.done pause
    watch -p "$victim"
    eventually test -e first.done
    taskset -p -c "$B" "$victim" && touch moved
    conclude second.done
    finds '(behind("first") | between(2.8e8; 4.2e8)) and (behind("second") | between(1.85e8; 3e8))'
}

@test "waits that move while they last add up to the kernel's total too" {
    on "$A,$B" victim await:go threads:5 spin:300 touch:ended pause
    on "$A,$B" busy await:go threads:2 spin:100000
    watch -p "$victim"
    eventually test -e ended
    eventually sh -c "! grep -q '^State:.R' /proc/$victim/task/*/status"
    conclude
    finds "(waited | near($(kernels_wait "$victim"); 0.05)) and behind(\"unknown\") < 0.05 * waited and behind(\"busy\") > 0.1 * waited"
}

# Some kernels withhold the events of their own tasks. After one of those, all is unknown until the
# next event, and on a CPU that one loop has to itself that can take a second.
@test "a victim that hardly ever runs is seen to wait in every interval" {
    on "$A" victim spin:100000
    on "$A" busy spin:100000
    chrt --idle -p 0 "$victim" && renice -20 -p "$busy"
    sleep 0.1
    ask -p "$victim" -I 500ms --duration 1500ms
    holds '$all | length == 3 and all(w(0).cpu_wait_ns / .wall_ns | between(0.85; 1.1))'
    holds '$all | all(w(0).causes[0].name | . == "busy" or . == "unknown")'
    for _ in {1..10}; do
        ask -p "$victim" --duration 100ms
        cat r.json >>all.json
    done
    holds '$all | map(select(w(0).causes[0].name == "busy")) | length >= 8' all.json
    as_user -p "$victim" --duration 1s
    finds '(.cpu_wait_ns | between(8.5e8; 1.1e9)) and .causes[0].name == "busy"'
}

# perfgroup is stopped as it opens its trace. About half of the time, the CPU has no event after that.
@test "one that lost the CPU just before the trace began is not taken to hold it" {
    need strace
    taskset -p -c "$B" "$BASHPID"
    on "$A" earlier spin:100000
    on "$A" victim spin:100000
    on "$A" busy spin:100000
    start env ASAN_OPTIONS=detect_leaks=0 strace -D -o calls -e trace=perf_event_open \
        -e inject=perf_event_open:signal=STOP:when=1 perfgroup why -p "$victim" --duration 100ms -o r.json
    eventually grep 'stopped by SIGSTOP' calls
    sleep 0.05
    chrt --idle -p 0 "$earlier" && chrt --idle -p 0 "$victim" && renice -20 -p "$busy"
    sleep 0.1
    kill -CONT "$pid"
    wait "$pid"
    finds 'behind("busy") + behind("unknown") > 0.5 * waited and behind("earlier") < 0.2 * waited'
}

@test "a wait goes on behind another when its thread is moved" {
    on "$A" victim spin:100000
    on "$A" first await:hold fifo:1 touch:holding spin:300 touch:ended pause
    on "$B" second await:holding fifo:1 sleep:100 exec sh -c "taskset -p -c $B $victim >/dev/null; exec ./second spin:500 touch:ended.too pause"
    watch -p "$victim"
    touch hold
    conclude ended ended.too
    finds 'behind("first") > 2e7 and behind("second") > 1e8'
}

@test "each next step helps, and none is taken" {
    on "$A" victim spin:100000
    on "$A" busy threads:2 spin:100000
    exits 0 perfgroup why -p "$victim" --duration 1s
    has out "^In 1\.[0-9]+ s, victim ran for .* ms, and waited .* ms for a CPU\.$"
    has out "^busy \(pid $busy\) .* ms +[0-9]+%"
    has out "^victim waited longest behind busy \(pid $busy\)"
    has <(tail -n 1 out) "^  taskset -a -p -c [0-9,-]+ $busy$"
    fits out
    has "/proc/$busy/status" "^Cpus_allowed_list:.$A$"
    ask -p "$victim" --duration 500ms
    obey
    ask -p "$victim" --duration 500ms
    finds 'behind("busy") == 0'

    # Now it may use every CPU, so that there is none to move the others to.
    local each
    for each in "$victim" "$busy"; do taskset -a -p -c "$(cat /sys/devices/system/cpu/online)" "$each"; done
    on "$(cat /sys/devices/system/cpu/online)" crowd "threads:$((3 * $(nproc --all)))" spin:100000
    kill -KILL "$busy"
    ask -p "$victim" --duration 1s
    finds '.commands[0] | startswith("renice 19 -p ")'
    obey
    is "$(ps -Lo nice= -p "$crowd" | sort -u | xargs)" 19
}

@test "a neighbour in another session is not told to renice, which would do nothing" {
    [[ $(cat /proc/sys/kernel/sched_autogroup_enabled) == 1 ]] || skip "needs autogroups"
    on "$A" victim spin:100000
    on "$A" busy exec setsid ./busy spin:100000
    on "$B" others spin:100000
    ask -p "$victim" --duration 1s
    finds '.commands | length == 1 and (.[0] | test("renice") | not)'
    obey
    ask -p "$victim" --duration 1s
    finds 'behind("busy") < 1e8'
}

@test "one that hardly waited has suspects, and no cause is blamed" {
    on "$A" victim spin:100000
    on "$B" far spin:100000
    ask -p "$victim" --duration 2s
    finds "(.verdict | test(\"hardly waited\")) and (.suspects[0] | .name == \"far\" and .pids == [$far] and .cpu_ns > 1e9 and .shares != \"cpu\")"
    finds 'behind("far") == 0 and all(.suspects[]; .name != "victim" and .name != "perfgroup")'
    on "$B" asleep pause
    exits 0 perfgroup why -p "$asleep" --duration 200ms
    has out "^asleep neither ran nor waited"
}

@test "time blocked on a disk is given beside the waits" {
    need_disk
    on "$A" writer exec dd if=/dev/zero of=file bs=4k count=1000000 oflag=dsync status=none
    ask -p "$writer" --duration 1s
    finds 'measure("blocked") + .cpu_ns + .cpu_wait_ns | between(8e8; 1.2e9)'
    finds 'measure("blocked") > 1e8 and measure("stolen") >= 0'
}

@test "several victims are each other's neighbours" {
    on "$A" one spin:100000
    on "$A" two spin:100000
    ask -p "$one" --match-full '^\./two ' --duration 1s
    holds "[.workloads[] | .name, .causes[0].name, .causes[0].pids[0]] == [\"one\", \"two\", $two, \"two\", \"one\", $one]"
}

@test "waits whose records were lost are unknown, and nobody gets them" {
    need perf
    on "$A" victim spin:100000
    on "$A" busy await:stopped spin:500 touch:ended pause
    watch -p "$victim"
    kill -STOP "$pid"
    taskset -c "$B" perf bench sched pipe -l 100000 >/dev/null
    touch stopped
    eventually test -e ended
    kill -CONT "$pid"
    conclude
    holds 'any($all[]; warns("samples-lost"))'
    finds 'behind("unknown") > 4.5e8 and behind("busy") < 5e7 and behind("its own threads") == 0'
}

@test "in a pid namespace, neighbours have its ids, and outsiders have names" {
    on "$A" outsider spin:100000
    cp outsider victim && cp outsider insider
    exits 0 unshare --pid --fork --mount-proc sh -c "taskset -c $A ./victim spin:9000 & v=\$!
        taskset -c $A ./insider spin:9000 & echo \$! >id; sleep 0.1; perfgroup why -p \$v -o r.json --duration 1s"
    finds ".exact and behind(\"insider\") > 2e8 and pids_of(\"insider\") == [$(cat id)]"
    finds 'behind("outsider") > 2e8 and pids_of("outsider") == [] and behind("unknown") < 0.05 * waited'
}

@test "an ordinary user gets the total, and causes that are marked as estimates" {
    on "$A" victim spin:100000
    on "$A" busy spin:100000
    # shellcheck disable=SC2046
    on "$A" fifth $(fifths 1000)
    on "$B" far spin:100000
    as_user -p "$victim" --duration 2s
    finds '(.exact | not) and (.cpu_ns + .cpu_wait_ns + measure("stolen") | near(2e9; 0.05)) and behind("far") == 0'
    finds '[.causes[0, 1].name] == ["busy", "fifth"] and (behind("busy") / .cpu_ns | near(1; 0.15))'
    holds 'warning("estimated") | test("Run it as root")'
}

@test "an ordinary user cannot pause another's process" {
    on "$A" victim pause
    on "$A" neighbour pause
    cp "$(command -v perfgroup)" . && chmod 755 .
    exits 125 setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps +kill --ambient-caps +kill \
        ./perfgroup why -p "$victim" --pause "$neighbour"
    has err "this user may not pause neighbour"
}

@test "pauses show a loop on its CPU to halve its rate, and one on another CPU to cost no CPU time" {
    on "$A" victim spin:100000
    on "$A" busy spin:100000
    ask -p "$victim" --pause "$busy" --duration 4s
    finds '(.slowdown.estimate | between(1.75; 2.3)) and .slowdown.low > 1.3 and .causes[0].name == "busy"'
    finds ".switchback | .pids == [$busy] and .blocks >= 4 and .running.cpu_wait_ns > 4e8 and .paused.cpu_wait_ns < 1e8"
    finds '(.verdict | test("busy .* slows victim by a factor of")) and (.commands[0] | startswith("taskset"))'
    taskset -p -c "$B" "$busy"
    ask -p "$victim" --pause "$busy" --duration 3s --progress task-clock
    finds '.slowdown.estimate | between(0.85; 1.15)'
}

@test "pauses do not clear a neighbour by a figure that may hide a slowdown" {
    on "$A" victim spin:100000
    on "$B" neighbour pause
    ask -p "$victim" --pause "$neighbour" --duration 3s --progress task-clock
    holds 'warns("progress-misleads") and (w(0).verdict | test("does not slow") | not)'
}

@test "pauses show a slowdown that is no wait at all" {
    on "$B" neighbour pause
    echo "$neighbour" >id
    taskset -c "$A" victim id 0 1000000:1.5:1 >/dev/null 3>&- &
    started+=("$!")
    ask -p $! --pause "$neighbour" --duration 5s --progress io
    finds '(.slowdown.estimate | near(1.5; 0.08)) and .switchback.progress == "io" and (.advice | test("cache or a disk"))'
}

@test "a study names the process behind its other load" {
    on "$A" intruder spin:100000
    on "$B" far spin:100000
    exits 0 perfgroup study --results s -o r.json --rounds 1 --warmup 0 -c "$A,$A" -- workload spin:100 -- workload spin:100
    holds "warning(\"other-load\") | contains(\"above all intruder (pid $intruder)\")"
    on "$A" victim spin:100000
    measure -p "$victim" --duration 300ms
    holds "warning(\"other-load\") | contains(\"perfgroup why -p $victim\")"
}
