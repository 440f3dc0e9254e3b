#!/usr/bin/env bats
# Recording, and each view of a recording, beside the tools that read the same.
# shellcheck disable=SC2154
load common
load profiles

@test "flat agrees with perf report on the same file, for each workload" {
    need perf
    record --until all -c "$A,$B" -e page-faults:u -- shape -- workload faults:700
    view flat --workload shape
    has out '^shape, page-faults:u: .* 0.0% in the kernel'
    is "$(samples_in shared) $(samples_in leaf) $(samples_in outer)" "400 200 150"
    perf report -i p.data --stdio -n --sort symbol >perf.txt 2>perf.err
    has perf.txt "of event 'shape/page-faults:u/'"
    has perf.txt "of event 'workload/page-faults:u/'"
    is "$(awk '$4 ~ /^(shared|leaf|outer)$/ { print $2 }' perf.txt | xargs)" "400 200 150"
    holds '.recording == {samples: ([.workloads[].counters[0].value] | add), lost: 0, throttled: 0}'
}

@test "stacks have every level of inlining, C++ names, and a forked child; perf script agrees" {
    record --call-graph -- shape
    has_shape 1
    holds 'any(.warnings[]; test("broken")) | not'
    need perf
    is "$(perf script -i p.data --no-inline -F ip,sym | awk -v RS= '/ shared\n.* left\n.* main/' | grep -c ' left$')" 300
}

@test "without frame pointers, fp warns and dwarf unwinds" {
    record --call-graph -- shape-frameless
    holds 'any(.warnings[]; test("stacks look broken"))'
    # Few enough to fit the smallest ring, with 8 KiB each.
    record --call-graph=dwarf --sample-period 25 -- shape-frameless
    has_shape 25
}

@test "callers is right about recursion and shared callees" {
    record --call-graph -- shape
    view callers --depth 1 --threshold 5
    local total
    total=$(jq .recording.samples r.json)
    share() { awk -v n="$1" -v total="$total" 'BEGIN { printf "%.2f%%", 100 * n / total }'; }
    is "$(grep -A 2 '%  shared$' out | xargs)" "$(share 400) $(share 400) shared $(share 300) <- left $(share 100) <- right"
    is "$(grep -A 1 '%  recurse$' out | xargs)" "$(share 200) 0.00% recurse $(share 200) <- main"
    lacks out '^ +[0-4]\.[0-9]+% '
}

@test "callgrind agrees with callgrind_annotate" {
    need callgrind_annotate
    record --call-graph -- shape
    view callgrind -o calls
    callgrind_annotate --auto=no --inclusive=yes --threshold=100 calls >out
    has out '^ *300 .*:left '
    has out '^ *400 .*:shared '
    has out '^ *150 .*:middle '
}

@test "gmon agrees with gprof, past 16 bits too" {
    record --call-graph -- shape
    view gmon -o g
    gprof -b -p "$(type -P shape)" g/shape.page-faults_u.shape.gmon.out >out
    has out ' 400\.00 .*shared$'
    has out ' 200\.00 .*leaf$'
    # A stall of the machine can overflow the buffer.
    record_whole() { record -- workload faults:35000 sleep:200 faults:35000 && holds '.recording.lost == 0'; }
    eventually record_whole
    view gmon -o g
    gprof -b -p -z "$(type -P workload)" g/workload.*.workload.gmon.out >out
    is "$(awk '$3 + 0 > 65535 { print int($3 / 1000) }' out)" 70
}

@test "pcs agrees with nm and addr2line" {
    record -- shape
    view pcs
    local address start end source
    IFS=$'\t' read -r _ _ _ _ address _ start end source < <(grep $'\t200\t.*\tleaf\t' out)
    is "$(printf '%016x %016x' "$start" $((end - start)))" "$(nm -S "$(type -P shape)" | awk '$4 == "leaf" { print $1, $2 }')"
    is "${source##*/}" "$(addr2line -s -e "$(type -P shape)" "$address" | cut -d ' ' -f 1)"
}

@test "flame is one SVG, and dump has every record in order" {
    record --call-graph --names '<b>' -- shape
    view flame
    has out '^<svg xmlns'
    has out '<title>shared: [0-9.]+%, 300 samples'
    lacks out '<b>'
    view dump
    is "$(grep -c ' SAMPLE .*mode=user' out)" "$(jq .recording.samples r.json)"
    has out ' MMAP2 .*build_id=[0-9a-f]{40} name=.*/shape$'
    cut -d ' ' -f 1 out | sort -nc
}

@test "loaded libraries, the loader and the vDSO are known, with two events at once" {
    measure --record p.data --sample cpu-clock,page-faults --sample-freq 2000 -- shape clock
    view flat --event cpu-clock
    has out ' libm\.so'
    has out ' \[vdso\] '
    lacks out 'file is missing|outside any known|page-faults'
    record -- true
    view flat
    has out ' ld-linux'
}

@test "samples keep to the window, over restarts and repeats" {
    record --grace 1m -e page-faults:u -c "$A,$B" -- workload await:up -- workload touch:up term faults:5000
    holds '.recording.samples < 300'
    record --delay 1s --duration 50ms -- workload faults:900 pause
    holds '.recording.samples == 0'
    record -r 2 --completions 3 -- shape
    view flat
    is "$(samples_in shared)" 2400
    view flat --cpu "$((A + 1))"
    has err "no such samples"
    refused 64 "match nothing.*shape, page-faults:u" profile --workload other p.data
}

@test "an attached process is sampled, with the mappings that it already had" {
    workload touch:up await:go faults:600 touch:end pause 3>&- &
    started+=($!)
    eventually test -e up
    record -p $! -c "$A" --names runner,server -- workload touch:go await:end
    view flat --workload server
    has out ' 60[0-9] +workload +[a-z]'
}

@test "a recording goes through a pipe, to perf too, or over TCP" {
    exits 0 bash -o pipefail -c "perfgroup --record - ${faults[*]} -- shape | tee piped | perfgroup profile -"
    is "$(samples_in shared)" 400
    local port=$((20000 + RANDOM % 10000))
    start perfgroup profile -o remote "listen:$port"
    eventually grep -q "0100007F:$(printf %04X $port) 00000000:0000 0A" /proc/net/tcp
    measure --record "tcp:127.0.0.1:$port" "${faults[@]}" -- shape
    ends 0
    has remote ' 400 +shape +shared'
    refused 125 "cannot connect" --record "tcp:127.0.0.1:$port" -- touch ran
    absent ran
    need perf
    perf report -i - --stdio -n --sort symbol <piped >out 2>err
    has out ' 400 .* shared'
}

@test "a stalled or vanished reader never holds up the run" {
    mkfifo pipe
    exec 5<>pipe
    exits 125 perfgroup -o r.json --record pipe "${faults[@]}" -- workload faults:60000
    has err "recording to 'pipe' is cut short"
    holds 'w(0).exit_code == 0 and .recording.lost > 0'
    exits 125 bash -o pipefail -c "perfgroup -o r.json --record - -- workload sleep:300 | true"
    holds 'w(0).exit_code == 0'
}

@test "a recording whose writer was killed is readable" {
    start perfgroup --record p.data "${faults[@]}" -- sh -c 'shape; workload pause'
    flushed() { perfgroup profile p.data | grep -q ' 400 .*shared'; }
    eventually flushed
    kill -KILL "$pid"
    ends 137
    view flat
    has out '^sh, page-faults:u'
    need perf
    perf report -i p.data --stdio -n --sort symbol >out 2>err
    has out ' 400 .* shared'
}

@test "--diff and study --profile blame the one function that was slowed" {
    touch lock
    measure --record alone --sample cpu-clock -- shape victim lock
    exits 0 flock lock perfgroup --record beside --sample cpu-clock -- shape victim lock
    exits 0 perfgroup profile --diff alone beside
    has <(sed -n 3p out) '^ +\+.* touchy$'
    cat >x.cfg <<'END'
workloads = ({ command = [ "shape", "victim", "lock" ]; },
    { command = [ "flock", "lock", "workload", "say:held", "pause" ]; background = true; ready = "held"; });
END
    exits 0 perfgroup study --profile --rounds 1 --warmup 0 --results s --format json -c "$A,$B" -f x.cfg
    holds '.runs == 3 and (.mixes[0].workloads[0].functions[0] | .function == "touchy" and .mix_ns > .solo_ns)' out
    exits 0 perfgroup report s
    has out '^touchy +\+'
    exits 0 perfgroup report --format html s
    has out '<td>touchy</td>'
}

@test "top prints plain frames where there is no terminal, and totals at the end" {
    exits 0 perfgroup top --refresh 50ms "${faults[@]}" -- sh -c 'shape; sleep 0.6'
    has out '^perfgroup top: recent samples'
    is "$(samples_in shared | tail -n 1)" 400
    has err '^wall time'
    exits 127 perfgroup top -- no-such-command
    has err "not found"
}

@test "top is live in tmux, survives a resize, and restores the terminal" {
    need tmux
    term() { tmux -S socket "$@" 3>&-; }
    shows() { term capture-pane -p | grep -Eq "$1"; }
    term -f /dev/null new-session -d -x 100 -y 30 "stty -g >before
        perfgroup top --refresh 100ms ${faults[*]} -- sh -c 'echo \$\$ >self; shape; exec workload pause'
        stty -g >after; workload pause"
    started+=("$(term display -p '#{pid}')" "$(term display -p '#{pane_pid}')")
    eventually shows 'recent samples'
    term send-keys a
    eventually shows ' 400 +shape +shared'
    eventually shows '% unresolved'
    term resize-window -x 60 -y 20
    term send-keys c
    eventually shows '<- main'
    term send-keys q
    eventually test -s after
    cmp before after
    is "$(term display -p '#{alternate_on}')" 0
    all_gone "$(cat self)"
    term kill-server
}

@test "a workload that moves itself is still sampled" {
    record -c "$A" -- taskset -c "$B" shape
    view flat
    is "$(samples_in shared)" 400
}

@test "an attached process has build IDs, even if its first thread has gone" {
    cp "$(type -P workload)" mine
    ./mine leave touch:up await:go faults:600 touch:end pause 3>&- &
    started+=($!)
    eventually test -e up
    eventually is_gone $!
    record -p $! -c "$A" --names runner,server -- workload touch:go await:end
    view flat --workload server
    has out ' 60[0-9] +mine +[a-z]'
    rm mine && cp "$(type -P shape)" mine
    view flat --workload server
    has err "not the build that was recorded"
}

@test "a slow reader gets it all, and the totals do not pretend to be whole" {
    exits 0 bash -o pipefail -c "perfgroup -o r.json --record - ${faults[*]} -- workload faults:6000 |
        { for _ in 1 2 3 4 5; do sleep 1; head -c 32768; done; cat; } >p.data"
    holds '.recording.samples == null and any(.warnings[]; test("reader is behind"))'
    view flat
    has out ' 600[0-9] +workload'
    refused 64 "at least 10000" --record p.data --sample cpu-clock --sample-period 1000 -- true
}

@test "samplers of page faults are pinned, so that the kernel does not skip them" {
    need perf
    measure --record p.data --sample page-faults:u --sample cpu-clock -- true
    perf evlist -v -i p.data >out
    has out '/page-faults:u/:.* pinned: 1'
    has out '/cpu-clock/:'
    lacks out '/cpu-clock/:.* pinned: 1'
}
