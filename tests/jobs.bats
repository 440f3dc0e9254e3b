#!/usr/bin/env bats
# Lists of jobs: --queue --jobs.
# shellcheck disable=SC2016
load common

setup() { common_setup; }

batch() { exits "$1" perfgroup --queue -c "$A" "${@:2}"; }

@test "a list means the same however it is saved, and from standard input" {
    printf '# two jobs\necho é >>ran\n\n  \necho "b # c" >>ran' >plain
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain; } >windows
    iconv -f UTF-8 -t UTF-16 <plain >wide
    local list
    for list in plain windows -; do
        rm -f ran
        batch 0 --jobs "$list" <plain
        is "$(cat ran)" $'é\nb # c'
    done
    refused 64 "it is UTF-16. Convert it with: iconv -f UTF-16 -t UTF-8 wide" --queue --jobs wide
}

@test "--resume runs what is missing or failed, and report has each job once" {
    printf '%s\n' 'echo a >>ran' 'echo b >>ran; test -e mended' >list
    batch 1 --jobs list --results r
    batch 64 --jobs list --results r
    has err "resume"
    touch mended
    sed -i '1i echo c >>ran' list
    batch 0 --jobs list --results r --resume
    is "$(tr -d '\n' <ran)" abcb
    exits 0 perfgroup report r
    has out '^3 jobs: 3 succeeded \(1 of them earlier\), 0 failed'
    is "$(grep -c 'exit 0' out)" 3
    lacks out 'exit 1'
}

@test "a command that is listed twice runs twice" {
    printf 'echo a >>ran\n' >list
    batch 0 --jobs list --results r
    printf 'echo a >>ran\n' >>list
    batch 0 --jobs list --results r --resume
    is "$(wc -l <ran)" 2
}

@test "a batch that was killed goes on after its last stored job" {
    printf '%s\n' 'echo a >>ran' 'test -e killed || { touch killed; kill -KILL $PPID; exit 1; }' 'echo c >>ran' >list
    batch 137 --jobs list --results r
    batch 0 --jobs list --results r --resume
    is "$(tr -d '\n' <ran)" ac
}

@test "--job-timeout ends one job, and not the batch" {
    printf '%s\n' 'workload deaf pause; true' 'touch ran' >list
    batch 124 --jobs list --job-timeout 1s
    test -e ran
    has err '^line-1 .* timeout '
    has err 'timed-out'
    lacks err leftover
}

@test "a job that is stopped gets its grace time, and its record has its command's rusage" {
    cat >solver <<'END'
trap 'workload spin:300; touch saved; exit' TERM
touch up
while :; do sleep 0.01; done
END
    printf '%s\n' 'sh solver; true' 'test -e saved' >list
    batch 124 --jobs list --job-timeout 2s --grace 60s -o r.json
    holds '$all | of("job") | map(w(0)) | .[0].user_ns + .[0].system_ns > 2.5e8 and .[1].exit_code == 0'

    rm up saved
    start perfgroup --queue -c "$A" --jobs list --grace 60s -o r.json
    eventually test -e up
    kill "$pid"
    ends 143
    holds '$all | of("job") | map(w(0)) | length == 1 and .[0].user_ns + .[0].system_ns > 2.5e8'
}

@test "a job that is stopped is told of if a process of it had left its group" {
    printf '%s\n' 'setsid workload pause; true' true >list
    batch 124 --jobs list --job-timeout 2s -o r.json
    holds '$all | of("job") | map(warns("leftover")) == [true, false]'
}

@test "the table ends with the jobs that failed, and their warnings; CSV has the commands" {
    { yes false | head -n 12 && printf '%s\n' 'sleep 100 &' 'sleep 100 & true'; } >list
    batch 1 --jobs list --results r
    mv err live
    exits 0 perfgroup report r
    head -n -1 r/jobs.jsonl >killed && mv killed r/jobs.jsonl
    perfgroup report r >killed 2>err
    has err "has not ended, or was killed"
    local table
    for table in live out killed; do
        has <(xargs -0 <"$table" | tr -s '\n ' ' ') "failed: line-1, line-2, .*line-10, \.\.\. .*in 2 of 14 jobs, for example: 'line-13' [^[]*\[leftover\]"
    done
    exits 0 perfgroup report --format csv r
    has out ",line-13,.*,/bin/sh -c 'sleep 100 &',"
}

@test "a dry run shows what --resume would run, and changes nothing" {
    printf '%s\n' true 'exit 3' >list
    batch 1 --jobs list --results r
    cp r/jobs.jsonl before
    batch 0 --jobs list --results r --resume --dry-run
    has out '^line-2$'
    has out "1 of the list's 2 jobs would run"
    lacks out line-1
    cmp before r/jobs.jsonl
    batch 0 --jobs list --results new --resume --dry-run
    absent new
}

@test "each job has its own CPU, counts and logs, and none reads the list" {
    need_counters
    printf '%s\n' 'exec workload faults:3000' 'cat; grep Cpus_allowed_list /proc/self/status' 'exec workload faults:1000' >list
    batch 0 --jobs - -e page-faults -l log -o r.json <list
    holds '($all | of("job") | map(w(0))) as $jobs | [$jobs[].index] == [0, 1, 2]
        and ($jobs[0] | count("page-faults") | between(3000; 3300)) and ($jobs[2] | count("page-faults") | between(1000; 1300))
        and .jobs == {all: 3, succeeded: 3, failed: 0, earlier: 0}'
    is "$(xargs <log.1.stdout)" "Cpus_allowed_list: $A"
}

@test "an edited list loses no log, and the report counts just what it shows" {
    printf '%s\n' 'echo A' 'echo B; exit 1' >list
    batch 1 --jobs list --results r -l log
    printf '%s\n' 'echo new' 'echo B' 'echo A' >list
    batch 0 --jobs list --results r -l log --resume
    is "$(cat log.{0,1,3}.stdout | xargs)" "A B new"
    exits 0 perfgroup report --format json r
    holds '($all | of("job") | map(w(0) | [.index, .argv[2]])) == [[0, "echo A"], [3, "echo new"], [1, "echo B"]]
        and .jobs == {all: 3, succeeded: 3, failed: 0, earlier: 1}' out
}

@test "failures that an attempt did not get to stay in the report" {
    yes 'test -e slow && exec sleep 100; false' | head -n 4 >list
    batch 1 --jobs list --results r
    touch slow
    batch 124 --jobs list --results r --resume --timeout 200ms
    exits 0 perfgroup report r
    has out '^4 jobs: 0 succeeded, 3 failed, 1 unfinished'
    is "$(grep -c 'exit 1' out)" 3
}

@test "successes that an attempt did not get to are counted once" {
    printf '%s\n' 'test -e slow && exec sleep 100; false' 'echo a' 'echo b' >list
    batch 1 --jobs list --results r
    touch slow
    batch 124 --jobs list --results r --resume --timeout 200ms
    holds '.jobs == {all: 3, succeeded: 2, failed: 0, earlier: 2}' r/jobs.jsonl
    exits 0 perfgroup report r
    has out '^3 jobs: 2 succeeded \(2 of them earlier\), 0 failed, 1 unfinished'
}

@test "report keeps an earlier attempt's warnings with its jobs, also beside another file" {
    printf 'true\ntest -e mended\n' >list
    TMPDIR=/no/such batch 1 --jobs list --results r
    touch mended
    echo 'test -e mended' >list
    batch 0 --jobs list --results r --resume
    lacks err scratch
    measure -- true
    exits 0 perfgroup report --format json r r.json
    holds '($all | of("job") | length == 2) and ($all | of("final")[0] | warning("scratch") | test("earlier attempt"))' out
}

@test "the failures of an attempt that was killed are not the next one's" {
    printf '%s\n' 'test -e killed' 'test -e killed || { touch killed; kill -KILL $PPID; exit 1; }' >list
    batch 137 --jobs list --results r
    batch 0 --jobs list --results r --resume
    exits 0 perfgroup report r/jobs.jsonl
    lacks out 'failed: line'
}

@test "logs and the report may go into a results folder that is yet to be made" {
    echo 'echo a' >list
    refused 64 "among the stored results" --queue --jobs list --results r -o r/jobs.jsonl
    refused 64 "two kinds of output" --queue --jobs list --results r -l r/x -o r/x.0.stdout
    batch 0 --jobs list --results r -l r/log -o r/jobs.csv
    is "$(cat r/log.0.stdout)" a
    has r/jobs.csv line-1
}

@test "a line is bytes, and runs as written" {
    printf '\xef\xbb\xbftouch caf\xe9\r\ntouch caf\xe8; test -e mended\nprintf "a\rb" >cr\n' >list
    batch 1 --jobs list --results r -o r.json
    holds '.jobs.all == 3 and .warnings == []'
    test -e $'caf\xe9'
    is "$(cat cr)" $'a\rb'
    rm caf*
    touch mended
    batch 0 --jobs list --results r --resume
    is "$(echo caf*)" $'caf\xe8'
    printf 'true\rtrue\r' >list
    batch 64 --jobs list
    has err 'end in CR alone'
}

@test "a job whose work was killed in the background has failed, the last one too" {
    printf '%s\n' '(sleep 30; touch made) &' true 'sleep 30 &' >list
    batch 1 --jobs list --results r -o r.json
    holds '.jobs.failed == 2 and ($all | of("job") | map(w(0).fault)) == ["leftover", null, "leftover"]'
    batch 1 --jobs list --results r --resume -o r.json
    holds '.jobs == {all: 3, succeeded: 1, failed: 2, earlier: 1}'
    exits 1 perfgroup --queue -c "$A" -- sh -c 'sleep 30 &'
}

@test "--resume says so if there is nothing to go on from, and refuses another directory" {
    echo true >list
    batch 125 --jobs list --results r --setup false
    batch 0 --jobs list --results r
    batch 0 --jobs list --results typo --resume -o r.json
    holds 'warning("idle-option") | test("typo. has no jobs")'
    mkdir other && cd other
    batch 64 --jobs ../list --results ../r --resume
    has err "would count as done here too"
    batch 64 --jobs ../list --results ../r --resume --dry-run
    cd .. && batch 64 --jobs list --results r --dry-run
}

@test "an experiment file may name the list and its folder" {
    mkdir lab && echo 'echo a >>ran' >lab/list
    echo 'queue = true; jobs = "list"; results = "r"; resume = true;' >lab/x.cfg
    exits 0 perfgroup -f lab/x.cfg
    exits 0 perfgroup -f lab/x.cfg
    is "$(cat ran)" a
    test -s lab/r/jobs.jsonl
}

@test "a batch stops if its folder is taken away" {
    printf '%s\n' true 'rm -r r' 'touch ran' >list
    batch 125 --jobs list --results r
    has err "jobs.jsonl' was moved, removed or replaced"
    absent ran
}

@test "no output overwrites the list, or another output" {
    echo 'touch ran' | tee list >log.0.stdout
    refused 64 "would destroy it" --queue --jobs log.0.stdout -l log
    # shellcheck disable=SC2094
    refused 64 "would destroy it" --queue --jobs - -o list <list
    refused 64 "two kinds of output" --queue --jobs list -l x -o x.7.stderr
    refused 125 "Create its directory" --queue --jobs list -l no/x
    absent ran
}

@test "a suspension is told of only for the jobs that it held up" {
    printf '%s\n' 'exec workload touch:up await:go' true >list
    start env --default-signal=TSTP perfgroup --queue -c "$A" --jobs list -o r.json
    eventually test -e up
    kill -TSTP "$pid"
    eventually is_stopped "$pid"
    touch go
    kill -CONT "$pid"
    ends 0
    holds '$all | of("job") | map(warns("suspended")) == [true, false]'
}

@test "a terminal shows the progress" {
    printf '%s\n' 'sleep 0.3' 'sleep 0.3' true >list
    on_terminal "perfgroup --queue -c $A --jobs list -o r.json"
    has out '[12](/| of )3 jobs'
}

@test "a list that cannot be used is refused before any job starts" {
    printf '# nothing\n' >empty
    { echo 'touch ran' && head -c 200000 /dev/zero | tr '\0' x; } >long
    local list
    for list in empty long absent; do
        run perfgroup --queue --jobs "$list"
        test "$status" -ge 64
        [[ $output == *"$list"* ]]
    done
    test ! -e ran
    refused 64 "without --queue" --jobs empty
}

# traced_list STRACE-OPTION...: runs the list. `list_reads` then shows the reads of its commands, by number.
traced_list() {
    : >ran
    ASAN_OPTIONS=detect_leaks=0 timeout 120 strace -y -o trace -e trace=read "$@" \
        perfgroup --queue -c "$A" --jobs list >out 2>err 3>&-
}
list_reads() { grep '^read' trace | grep -n 'deleted.*0000' | cut -d: -f1; }

# spoil_list_read N: runs the list, into $status. strace counts all reads, whose number depends on
# timing, so this fails if the error has hit another file.
spoil_list_read() {
    traced_list || return
    status=0
    traced_list -e "inject=read:error=EIO:when=$(list_reads | sed -n "$1p")" || status=$?
    grep -q 'deleted.*INJECTED' trace
}

@test "a list that cannot be read to its end is no success, and no part of a command is run" {
    need strace
    yes "echo $(printf '%0999d' 0) >>ran" | head -n 9 >list
    traced_list
    local count n
    count=$(list_reads | wc -l)
    ((count >= 2))
    for ((n = 1; n <= count; n++)); do
        eventually spoil_list_read "$n"
        is "$status" 125
        has err "cannot read the jobs in 'list': Input/output error"
        is "$(awk 'length != 999' ran)" ""
    done
}

@test "a limit on file size is an error with its cause, before the first job too" {
    yes 'touch ran' | head -n 1000 >list
    exits 125 prlimit --fsize=1000 perfgroup --queue -c "$A" --jobs list
    has err "File too large.*ulimit -f"
    [[ ! -e ran ]]
}
