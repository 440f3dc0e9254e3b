#!/usr/bin/env bats
# Experiment files.
load common

plan_of() { perfgroup --dry-run --format json -f "$1" | jq -c 'del(.host, .warnings, .warning_codes)'; }

@test "a file gives workloads and options, with paths from its own folder" {
    need_counters
    mkdir -p lab/work
    echo data >lab/in.txt
    cat >lab/x.cfg <<END
events = [ "task-clock", "page-faults" ];
until = "all";
output = "r.json";
workloads = (
    { name = "copy"; command = [ "cat" ]; stdin = "in.txt"; stdout = "copy.txt"; cpus = "$B"; },
    { name = "show"; shell = "pwd; echo \$WORD >&2"; dir = "work"; env = { WORD = "hello"; };
      stderr = "show.err"; cpus = $A; events = "minor-faults"; },
    { command = [ "ls", "in.txt" ]; stdout = "/dev/null"; cpus = "$A"; });
END
    exits 0 perfgroup -f lab/x.cfg
    is "$(cat lab/copy.txt lab/show.err out)" $'data\nhello\n'"$(pwd -P)/lab/work"
    holds "[.workloads[].cpus[0]] == [$B, $A, $A] and .ended_by == \"all-exited\"
        and [.workloads[].counters | length] == [2, 1, 2]" lab/r.json
}

@test "the command line wins over the file" {
    echo 'events = ["cs", "faults"]; no_pin = true; timeout = 5; grace = 2; workloads = ({ command = "false"; });' >x.cfg
    exits 0 perfgroup --dry-run --format json -f x.cfg -e task-clock -c "$A" --timeout 1 -- true
    holds "[w(0).counters[].event] == [\"task-clock\"] and w(0).cpus == [$A] and .timeout_ns == 1e9
        and .grace_ns == 2e9 and w(0).argv == [\"true\"]" out
}

@test "a conflict between the file and the command line names both" {
    printf '\nrestart = true;\n' >x.cfg
    refused 64 "--queue contradicts 'restart' at x.cfg:2" -f x.cfg --queue -- true
}

@test "a file as people really save it gives the same plan" {
    cat >clean.cfg <<'END'
grace = "2";
workloads = (
    { name = "café"; command = [ "sleep", "010" ]; }
); # the end
END
    local expected variant
    expected=$(plan_of clean.cfg)
    { printf '\xef\xbb\xbf' && cat clean.cfg; } >bom
    sed 's/$/\r/' clean.cfg >crlf
    tr '\n' '\r' <clean.cfg >cr
    head -c -1 clean.cfg >unended
    sed 's/" \]/", ]/; s/; }$/; },/' clean.cfg >commas
    sed 's/"2"/2/; s/"010"/010/' clean.cfg >numbers
    sed 's/ = /\xc2\xa0: /; s/;//g' clean.cfg >loose
    for variant in bom crlf cr unended commas numbers loose; do
        is "$variant $(plan_of "$variant")" "$variant $expected"
    done
    for variant in UTF-16 UTF-16BE UTF-16LE; do
        iconv -f UTF-8 -t "$variant" crlf >wide
        refused 64 "wide: it is UTF-16" --dry-run -f wide
        sh -c "$(sed 's/.*with: //' err)" >converted
        is "$variant $(plan_of converted)" "$variant $expected"
    done
    iconv -f UTF-8 -t UTF-32 crlf >wide
    refused 64 "wide: it is UTF-32.*iconv -f UTF-32" --dry-run -f wide
    echo '{"type":"final"}' | iconv -f UTF-8 -t UTF-16 >wide.json
    refused 64 "wide.json: it is UTF-16" report wide.json
}

@test "large numbers do not wrap" {
    echo 'repeat = 5000000000; workloads = ({ command = [ "echo", 5000000000L, 1.50, true ]; });' >x.cfg
    exits 0 perfgroup --dry-run --format json -f x.cfg
    holds '.repeat == 5e9 and w(0).argv == ["echo", "5000000000", "1.50", "true"]' out
}

# bad PATTERN LINE: the file's second line is refused.
bad() {
    printf 'quiet = true;\n%s\nworkloads = ({ command = "true"; });\n' "$2" >x.cfg
    refused 64 "x.cfg:2: .*$1" -f x.cfg
}

@test "what is ambiguous or would be misread gets file, line and cause" {
    bad "comma within a number" 'timeout = 1,5;'
    bad "has a comma" 'timeout = "1,5";'
    bad "curly quotes" 'until = “all”;'
    bad "not a curly quote" 'until = "all”;'
    bad "single quotes" "until = 'all';"
    bad "needs quotes" 'timeout = 500ms;'
    bad "never closed" '/* timeout = 1;'
    bad "string is not closed" 'until = "all;'
    bad "comma is missing" 'events = [ "cs" "faults" ];'
    bad "two values in a row" 'until = "a" "ll";'
    bad "@include" '@include "."'
    bad "cut the string short" 'until = "all\x00x";'
    bad "not a whole number" 'repeat = 2.7;'
    bad "true or false" 'restart = "maybe";'
    bad "takes one value" 'timeout = [ 1, 2 ];'
    bad "duplicate" 'quiet = false;'
    bad "unknown event 'falts'" 'events = [ "falts" ];'
}

@test "an unknown key gets the nearest known one" {
    bad "unknown key 'timeuot'. Did you mean 'timeout'" 'timeuot = 1;'
    bad "Did you mean 'cpu_list'" 'cpu-list = "0";'
    printf 'workloads = (\n{ comand = "true"; });' >x.cfg
    refused 64 "x.cfg:2: unknown key 'comand'. Did you mean 'command'" -f x.cfg
}

@test "a bad workload is named with its place" {
    printf 'workloads = (\n{ command = "xz -6"; });' >x.cfg
    refused 64 "x.cfg:2: .*use 'shell'" -f x.cfg
    printf 'workloads = (\n{ name = "a"; });' >x.cfg
    refused 64 "x.cfg:2: .*nothing to run" -f x.cfg
    printf 'workloads = (\n{ command = "no-such"; });' >x.cfg
    refused 127 "x.cfg:2: workload 'no-such'" -f x.cfg
}

@test "files beyond the limits, and things that are no such file, are refused" {
    refused 64 "larger than 16 MiB" -f /dev/zero
    refused 64 "not a text file" -f "$(type -P true)"
    refused 64 "Is a directory" -f .
    refused 64 "No such file" -f missing.cfg
    refused 64 "no workloads" -f /dev/null
    bad "nested more than 16" "events = $(printf '(%.0s' {1..100})"
}

@test "a list with a likely decimal comma is refused, and so is a restart that is off" {
    echo 'workloads = ({ command = [ "sleep", 0,5 ]; });' >x.cfg
    refused 64 "x.cfg:1: is that a decimal comma" -f x.cfg
    printf 'workloads = ({ command = ["seq",1,2, # and\n 9]; });' >x.cfg
    measure -f x.cfg
    is "$(xargs <out)" "1 3 5 7 9"
    has err "x.cfg:1: a comma between digits"
    echo 'restart = false; completions = 3;' >x.cfg
    refused 64 "'restart' at x.cfg:1 is false, which contradicts 'completions'" -f x.cfg -- true
}

@test "--set gives any key on the command line, as the file would" {
    mkdir sub && echo text >in
    cat >x.cfg <<END
workloads = ({ name = "py3.11"; command = [ "echo", "a b" ]; dir = "sub"; stdin = "in"; cpus = "$A";
    env = { X = "1"; Y = "2=3"; }; events = "faults"; }, { shell = "true"; background = true; cpus = "$A"; });
END
    exits 0 perfgroup --dry-run --format json --set true.name=py3.11 --set "py3.11.command=echo 'a b'" \
        --set py3.11.dir=sub --set py3.11.stdin=in --set "py3.11.cpus=$A" --set py3.11.env=X=0 \
        --set py3.11.env=X=1 --set py3.11.env=Y=2=3 --set py3.11.events=faults \
        --set sh.shell=true --set sh.background=Yes --set "sh.cpus=$A" -- true -- sh
    is "$(jq -c .workloads out)" "$(plan_of x.cfg | jq -c .workloads)"
    exits 0 perfgroup --dry-run --format json -f x.cfg --set py3.11.env=X=9
    holds 'w(0).env[:2] == ["Y=2=3", "X=9"]' out
}

@test "--set says what is wrong with it" {
    refused 64 "--set: 'cpus=0' is not WORKLOAD.KEY=VALUE" --set cpus=0 -- true
    refused 64 "unknown key 'cpu'. Did you mean 'cpus'" --set true.cpu=0 -- true
    refused 64 "no workload is named 'ture'. Did you mean 'true'" --set ture.cpus=0 -- true
    refused 64 "takes true or false" --set true.background=maybe -- true
    refused 64 "is empty" --set true.dir= -- true
    refused 64 "never changed" -p $$ --names shell --set shell.dir=/
}
