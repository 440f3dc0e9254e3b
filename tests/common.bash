# shellcheck shell=bash disable=SC2034
# What every bats file shares. Each test runs in an empty directory of its own.

: "${top_srcdir:=$BATS_TEST_DIRNAME/..}" "${top_builddir:=$top_srcdir/build}"
PATH=$top_builddir:$top_builddir/tests/programs:$PATH
# tmux and script start $SHELL, and without it the account's own, which may be nologin.
export LC_ALL=C SHELL=/bin/sh

common_setup() {
    scratch=$(mktemp -d)
    cd "$scratch" || return
    started=()
    mapfile -t cpus < <(awk '/^Cpus_allowed_list/ {
        n = split($2, ranges, ",")
        for (i = 1; i <= n; i++) {
            m = split(ranges[i], ends, "-")
            for (cpu = ends[1]; cpu <= ends[m]; cpu++) print cpu
        } }' /proc/self/status)
    A=${cpus[0]}
    B=${cpus[1]:-$A}
}

common_teardown() {
    local pid killed=()
    # All are killed first, since one may keep another from the CPU that it needs to end.
    for pid in "${started[@]}"; do
        if kill -KILL "$pid"; then killed+=("$pid"); fi
    done 2>/dev/null
    for pid in "${killed[@]}"; do wait "$pid" || true; done 2>/dev/null
    cd / && chmod -R u+rwX "$scratch" && rm -rf "$scratch"
}

setup() { common_setup; }
teardown() { common_teardown; }

fail() {
    echo "$*"
    tail -n 40 out err 2>/dev/null | cut -c 1-600
    return 1
}

need_two_cpus() { ((A != B)) || skip "needs two CPUs"; }
need_root() { ((EUID == 0)) || skip "needs root"; }
need() { command -v "$1" >/dev/null || skip "needs $1"; }
need_disk() { [[ $(stat -fc %T .) != tmpfs ]] || skip "needs a folder on a disk"; }
paranoid() { cat /proc/sys/kernel/perf_event_paranoid; }

need_counters() {
    ((EUID == 0 || $(paranoid) <= 2)) || skip "perf_event_paranoid lets this user count nothing"
}

need_per_process() {
    ! perfgroup --per-process -- true 2>&1 | grep -q "kernel loses" || skip "this kernel lacks it"
}

# exits STATUS COMMAND...: runs it, with its output in the files out and err.
exits() {
    local expected=$1 actual=0
    shift
    timeout -k 5 120 "$@" >out 2>err 3>&- || actual=$?
    ((actual == expected)) || fail "$* exited $actual, not $expected"
}

# measure ARG...: a run that succeeds, with its records in r.json.
measure() { exits 0 perfgroup -o r.json "$@"; }

# refused STATUS PATTERN ARG...: perfgroup fails, and says so in one line.
refused() {
    exits "$1" perfgroup "${@:3}"
    has err "^perfgroup.*$2"
    (($(wc -l <err) == 1)) || fail "more than one line"
}

has() { grep -Eq -- "$2" "$1" || fail "$1 lacks /$2/: $(head -c 2000 "$1")"; }
lacks() { ! grep -Eq -- "$2" "$1" || fail "$1 has /$2/"; }
is() { [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"; }
absent() { [[ ! -e $1 ]] || fail "$1 exists"; }
fits() { lacks "$1" '^.{81}'; }

# holds EXPRESSION [FILE]: true of the last record. $all is the list of all records, but for
# the runs of a study that were disturbed, and done again.
# To jq, null is less than any number. So each side of a comparison is multiplied, which null fails.
holds() {
    local strict
    strict=$(sed -E 's/(^|[[:space:]])([<>]=?)([[:space:]]|$)/\1* 1 \2 1 *\3/g' <<<"$1")
    jq -es '
        def w(i): .workloads[i];
        def counter(name): first(.counters[] | select(.event == name));
        def count(name): counter(name).value;
        def between(low; high): type == "number" and . >= low and . <= high;
        def near(truth; share): between(truth * (1 - share); truth * (1 + share));
        def warns(code): any(.warning_codes[]; . == code);
        def warning(code): .warnings[.warning_codes | index(code)];
        def of(kind): map(select(.type == kind));
        map(select(type != "object" or (.study.disturbed | not))) | . as $all | last | '"$strict" "${2:-r.json}" >/dev/null ||
        fail "not true: $1"$'\n'"$(tail -n 3 "${2:-r.json}" | cut -c 1-5000)"
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || fail "never true: $*" || return
        sleep 0.01
    done
}

# start COMMAND...: in the background, as $pid. `ends STATUS` waits for it.
start() {
    "$@" >out 2>err 3>&- &
    pid=$!
    started+=("$pid")
}

ends() {
    local actual=0
    eventually is_gone "$pid"
    wait "$pid" || actual=$?
    ((actual == $1)) || fail "it exited $actual, not $1"
}

state_of() { sed -E 's/.*\) (.).*/\1/' "/proc/$1/stat" 2>/dev/null; }
is_stopped() { [[ $(state_of "$1") == T ]]; }
is_gone() { [[ $(state_of "$1") != [RSDTt] ]]; }
is_awake() { [[ $(state_of "$1") == [RS] ]]; }
has_lines() { (($(wc -l <"$1") >= $2)); }

all_gone() {
    local each
    for each; do is_gone "$each" || fail "process $each survives" || return; done
}

# on_terminal COMMAND-LINE: runs it on a pseudo-terminal, whose screen goes to the file out.
on_terminal() { TERM=xterm timeout 120 script -qec "$1" /dev/null >out 2>err 3>&-; }

subcommands() { perfgroup --help | sed -n '/^Other subcommands/,$ s/^  \([a-z]*\) .*/\1/p; $ a run' | sort; }

# options_of SUBCOMMAND: the long options in its --help.
options_of() {
    perfgroup "$1" --help | sed -nE 's/^ {2,6}(-., )?(--[a-z-]+).*/\2/p' | grep -vE '^--(help|usage|version)$' | sort
}

# Records to p.data and r.json, with perfgroup stopped while the samples overflow their buffer.
overflow_samples() {
    start perfgroup -o r.json --record p.data --sample page-faults:u --sample-period 1 \
        -- workload touch:began await:go faults:100000 touch:ended
    eventually test -e began
    kill -STOP "$pid"
    touch go
    eventually test -e ended
    kill -CONT "$pid"
    ends 0
}

# adopt FOLDER: goes into a copy of that folder of tests/data. Its study now seems to have run on this
# kind of machine, since the runs of two kinds are kept apart.
adopt() {
    cp -R "$top_srcdir/tests/data/$1" old && chmod -R u+w old && cd old || return
    exits 0 perfgroup --format json -o here.json -- true
    jq -c --slurpfile here here.json '.host += ($here[0].host | {cpu, smt, online_cpus})' study/runs.jsonl >runs
    mv runs study/runs.jsonl
}

# leader_is METRIC: of a preset, in the first workload.
leader_is() { holds "([w(0).metrics[] | select(.leads).name] + [\"throughput\"])[0] == \"$1\""; }
