#!/usr/bin/env bats
# What is different for an ordinary user at perf_event_paranoid 2.
load common

setup() {
    common_setup
    ((EUID != 0)) || skip "needs an ordinary user"
    (($(paranoid) == 2)) || skip "needs perf_event_paranoid 2; the guest tests try each level"
}

need_setuid() {
    command -v setuid-workload >/dev/null || skip "needs root to make a setuid program"
    [[ $(setuid-workload exec id -u) == 0 ]] || skip "setuid has no effect here"
}

@test "what needs kernel mode is denied, never zero, and the run goes on" {
    measure -e context-switches,cpu-migrations,page-faults -- workload sleep:5 sleep:5
    holds 'w(0) | [.counters[].status] == ["denied", "denied", "counted"] and .counters[2].modes == "u"
        and .counters[0].value == null and (.counters[0].reason | test("paranoid 2")) and .voluntary_switches >= 2'
    exits 0 perfgroup -- true
    has err '^context-switches +denied$'
    has err '^page-faults:u +[0-9]+$'
    has err '^switches \(life\) +[0-9]+$'
}

@test "asking for more than is allowed names the level and the remedy" {
    refused 125 "paranoid is 2.*kernel.perf_event_paranoid=1" -e page-faults:k -- true
    refused 125 "paranoid is 2.*kernel.perf_event_paranoid=0" --system cpu-clock -- true
    refused 125 "may not watch that process" -p 1 --duration 10ms
}

@test "a match that may not be watched is skipped aloud, and alone it is an error" {
    need_setuid
    setuid-workload "say:theirs-$$" await:go >theirs 3>&- &
    local theirs=$!
    workload "say:mine-$$" await:go >mine 3>&- &
    started+=("$theirs" $!)
    eventually test -s theirs -a -s mine
    measure --match-full "say:[a-z]+-$$ " --duration 10ms
    holds "[.workloads[].pid] == [$!] and (warning(\"skipped\") | test(\"process $theirs is left out\"))"
    refused 125 "may not watch.*process $theirs" --match-full "say:theirs-$$ " --duration 10ms
}

@test "a setuid command has no false zeros" {
    need_setuid
    measure -e page-faults,task-clock -c "$A,$B" -- setuid-workload faults:1000 sleep:100 -- workload pause
    holds 'w(0).wall_ns >= 100e6 and all(w(0).counters[]; .status == "denied" and (.reason | test("setuid")))'
    measure -e page-faults -- sh -c 'exec setuid-workload faults:1000'
    holds 'w(0).counters[0].value == null'
}

@test "a setuid descendant's work is missed aloud" {
    need_setuid
    measure -e task-clock -- sh -c 'setuid-workload spin:300; true'
    holds 'any(.warnings[]; test("too low"))'
}

@test "--per-process gives a setuid descendant no false zero" {
    need_setuid
    need_per_process
    # It lives until its record is there.
    measure --per-process -e page-faults \
        -- sh -c 'setuid-workload await:seen & until test -s r.json; do :; done; : >seen; wait'
    holds '($all[0] | .command == "setuid-workload" and .counters[0].status == "denied")
        and any(.warnings[]; test("not in its total"))'
}

@test "an output that this user may not write starts nothing" {
    mkdir locked
    chmod a-w locked
    refused 125 "Permission denied" -o locked/r.json -- touch ran
    absent ran
}

@test "a breakpoint that the CPU cannot watch is not blamed on privilege" {
    need_counters
    refused 125 "Align the address" -e mem:0x1001/8:w -- true
}

@test "sampling leaves locked memory for seeing exits, and says so where there is none" {
    need_counters
    # shellcheck disable=SC2016
    exits 0 prlimit --memlock=0 perfgroup -o r.json --record p.data -- sh -c 'grep -c perf_event /proc/$PPID/maps'
    holds "warns(\"late-exit\") or $(cat out) == $(getconf _NPROCESSORS_ONLN) + 1"
    local many
    mapfile -t many < <(yes -- $'--\ntrue' | head -n $((100 * $(getconf _NPROCESSORS_ONLN))))
    exits 0 prlimit --memlock=0 perfgroup -o r.json --no-pin -e faults "${many[@]}"
    holds 'warns("late-exit")'
}
