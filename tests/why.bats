#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What `perfgroup why` does to processes, what it refuses, and how it shows its reports.
load common
load why

# pausing ARG...: of a victim and a neighbour, until the neighbour is paused.
pausing() {
    start env --default-signal=TSTP,INT perfgroup why -p "$victim" -o r.json --duration 6s --period 300ms "$@"
    eventually is_stopped "$neighbour"
}

@test "a paused process runs again however perfgroup ends, and one that was stopped stays so" {
    local signal
    on "$A" victim pause
    on "$A" neighbour pause
    on "$A" stopped raise:19 pause
    eventually is_stopped "$stopped"
    for signal in INT:130 TERM:143 KILL:137; do
        pausing --pause "$stopped,$neighbour"
        kill "-${signal%:*}" "$pid"
        ends "${signal#*:}"
        eventually is_awake "$neighbour"
        is_stopped "$stopped"
    done
}

@test "it runs again in time if perfgroup itself is stopped, and at once on Ctrl-Z" {
    on "$A" victim pause
    on "$A" neighbour pause
    pausing --pause "$neighbour"
    kill -STOP "$pid"
    eventually is_awake "$neighbour"
    kill -KILL "$pid"
    ends 137
    pausing --pause "$neighbour"
    kill -TSTP "$pid"
    eventually is_stopped "$pid"
    is_awake "$neighbour"
    sleep 0.7
    is_stopped "$pid"
    kill -CONT "$pid"
    ends 0
    is_awake "$neighbour"
}

@test "one that somebody else stops during a pause stays stopped" {
    on "$A" victim pause
    on "$A" neighbour pause
    start perfgroup why -p "$victim" -o r.json --pause "$neighbour" --duration 9s --period 1s
    eventually is_stopped "$neighbour"
    kill -STOP "$neighbour"
    ends 0
    is_stopped "$neighbour"
    holds "warning(\"suspended\") | contains(\"kill -CONT $neighbour\")"
}

@test "a job in the foreground of a shell is refused" {
    need tmux
    on "$A" victim pause
    tmux -S socket -f /dev/null new-session -d "bash --norc -ic 'sh -c \"echo \\\$\\\$ >id; exec workload pause\"; :'" 3>&-
    eventually test -s id
    started+=("$(tmux -S socket display -p '#{pid}')" "$(cat id)")
    refused 64 "has a terminal.*Ctrl-Z and bg" why -p "$victim" --pause "$(cat id)"
}

@test "only those that are named get a signal, and without --pause nobody does" {
    need strace
    on "$A" victim pause
    on "$A" neighbour forks:1 touch:child pause
    eventually test -e child
    started+=("$(pgrep -P "$neighbour")")
    local calls=kill,tkill,tgkill,pidfd_send_signal,setpriority,sched_setattr,sched_setscheduler
    ASAN_OPTIONS=detect_leaks=0 exits 0 strace -f -qq -o calls -e "trace=$calls" -e signal=none perfgroup why -p "$victim" --duration 300ms
    is "$(cat calls)" ""
    ASAN_OPTIONS=detect_leaks=0 exits 0 strace -f -qq -o calls -e "trace=$calls" -e signal=none \
        perfgroup why -p "$victim" --pause "$neighbour" --duration 2s -o r.json
    is "$(sed -E '/sched_setattr\(0,/d; s/^[0-9]+ +//; s/\).*//' calls | sort -u | xargs)" "kill($neighbour, 0 kill($neighbour, SIGCONT kill($neighbour, SIGSTOP"
    has err "pausing for .* at most"
    holds '(warning("skipped") | test("children, which were not paused")) and w(0).slowdown == null and warns("no-progress")'
}

@test "where all are stopped already, there is no slowdown" {
    on "$A" victim spin:100000
    on "$A" stopped raise:19 pause
    eventually is_stopped "$stopped"
    ask -p "$victim" --pause "$stopped" --duration 1s
    holds 'w(0).slowdown == null and warns("no-effect")'
    is_stopped "$stopped"
}

@test "pid 1, ancestors, the victim and what is no process are refused before anything is paused" {
    on "$A" victim forks:1 touch:child pause
    eventually test -e child
    local child
    child=$(pgrep -P "$victim")
    started+=("$child")
    on "$A" neighbour pause
    refused 64 "--pause: pid 1 " why -p "$victim" --pause "$neighbour,1"
    refused 64 "is an ancestor of perfgroup" why -p "$victim" --pause "$BASHPID"
    refused 64 "belongs to the victim" why -p "$victim" --pause "$victim"
    refused 64 "belongs to the victim" why -p "$victim" --pause "$child"
    refused 64 "'-1' is not a process ID" why -p "$victim" --pause=-1
    refused 64 "'0' is not a process ID" why -p "$victim" --pause 0
    refused 64 "'' is not a process ID" why -p "$victim" --pause ""
    refused 125 "no process 2147483647" why -p "$victim" --pause 2147483647
    is_awake "$neighbour"
}

@test "bad requests are refused, and an old file is kept" {
    on "$A" victim pause
    on "$A" neighbour pause
    echo old >r.json
    refused 64 "nothing is named" why -o r.json
    refused 64 "'nginx' is not an option" why nginx
    refused 64 "--pid: 'x' is not a process ID" why -p x
    refused 125 "--match: no running process" why --match '^no such$' -o r.json
    refused 64 "Name only one" why -p "$victim" --match-full '^\./victim touch' -p "$victim"
    refused 64 "--interval: .* 100ms" why -p "$victim" -I 10ms
    refused 64 "--period is for --pause" why -p "$victim" --period 1s
    refused 64 "Leave out --interval" why -p "$victim" --pause "$neighbour" -I 1s
    refused 64 "no room for three blocks" why -p "$victim" --pause "$neighbour" --period 1s --duration 2s
    refused 64 "--progress: .*nonsense" why -p "$victim" --pause "$neighbour" --progress nonsense
    refused 64 "a page holds one report" why -p "$victim" -I 1s -o r.html
    refused 125 "cannot write 'no/r.json'" why -p "$victim" -o no/r.json
    is "$(cat r.json)" old
    ask -p "$victim" --duration 100ms
    holds '.type == "why" and ($all | length == 1)'
}

@test "a process and its descendants are one victim, also where all are named" {
    on "$A" server forks:1 touch:child pause
    eventually test -e child
    started+=("$(pgrep -P "$server")")
    ask -p "${started[1]},$server,$server" --duration 100ms
    holds "[.workloads[].pids] == [[$server, ${started[1]}]]"
}

@test "it ends with its victim, and with its reader" {
    on "$A" victim await:go
    watch -p "$victim"
    ends 0
    rm r.json
    on "$A" brief await:r.json sleep:300
    ask -p "$brief" --duration 1h
    holds 'w(0).exact or warns("wait-missed")'
    on "$A" lasting pause
    exits 0 sh -c "perfgroup why -p $lasting -I 100ms --format json | head -n 2"
    has_lines out 2
}

@test "a name stays text in every format" {
    local name=$'<b>\e[1m|*x'
    cp "$(command -v workload)" "$name"
    "./$name" touch:up spin:100000 3>&- &
    started+=("$!")
    eventually test -e up
    local format
    for format in table markdown html; do
        exits 0 perfgroup why -p "${started[0]}" --duration 100ms --format "$format"
        has out 'x1b'
        lacks out $'\e'
        [[ $format == table ]] || lacks out '(^|[^\\])<b>'
    done
}

@test "with -I a terminal shows it live, and keeps the last report" {
    need tmux
    term() { tmux -S socket "$@" 3>&-; }
    shows() { term capture-pane -p | grep -Eq "$1"; }
    on "$A" victim spin:100000
    term -f /dev/null new-session -d -x 80 -y 40 "stty -g >before
        TERM=xterm perfgroup why -p $victim -I 200ms; stty -g >after; workload pause"
    started+=("$(term display -p '#{pid}')" "$(term display -p '#{pane_pid}')")
    eventually shows '^After [1-9]\.[0-9]+ s:'
    is "$(term capture-pane -p | grep -c '^After')" 1
    term send-keys q
    eventually test -s after
    cmp before after
    is "$(term display -p '#{alternate_on}')" 0
    shows 'victim ran for'
    term kill-server
}
