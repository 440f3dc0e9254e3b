#!/usr/bin/env bats
# What is run is what was asked for, and a study goes on only with the same work.
# shellcheck disable=SC2016
load common

# study STATUS ARG...: into the folder s, with the summary in out.
study() { exits "$1" perfgroup study --results s --format json --rounds 1 --warmup 0 "${@:2}"; }

@test "each workload and each start gets the whole of a redirected file" {
    seq 1000 >lines
    measure -r 2 -- wc -l <lines
    is "$(xargs <out)" "1000 1000"
    measure -c "$A,$B" --until all -- wc -l -- wc -l <lines
    is "$(xargs <out)" "1000 1000"
    { read -r && measure --queue -- wc -l -- wc -l; } <lines
    is "$(xargs <out)" "999 999"
    study 0 -c "$A,$B" -- true -- sh -c 'test "$(wc -l)" = 1000' <lines
}

# fed COMMAND...: with a pipe that already holds its input. An empty one could be the shell's own.
fed() { seq 1000 | { until read -rt 0; do :; done && "$@"; }; }

@test "a pipe that cannot be given whole is warned of, and an empty one is not" {
    fed measure -r 2 -- wc -l
    holds 'warns("input-withheld")'
    fed measure -c "$A,$B" --until all -- wc -l -- wc -l
    holds 'warns("input-shared")'
    (sleep 0.3 && echo late) | perfgroup -o r.json -r 2 -- wc -l >out 2>err || ((PIPESTATUS[1] == 0))
    holds 'warns("input-withheld")'
    fed measure -- wc -l
    is "$(cat out)" 1000
    holds '.warnings == []'
    measure -r 2 -- wc -l </dev/null
    holds '.warnings == []'
    mkfifo pipe
    exits 0 perfgroup --dry-run --format json -c "$A,$B" -- cat '<' pipe -- cat '<' ./pipe
    holds 'warns("input-shared")' out
}

@test "--resume refuses a changed input, and names it" {
    local name words=(-c "$A,$B" -- cat arg '<' in -- sh -c 'cat "with blank" line; true' --file=option)
    for name in in arg 'with blank' line option shell; do echo one >"$name"; done
    study 0 "${words[@]}" <shell
    for name in in arg 'with blank' line option; do
        echo two >"$name"
        study 64 --resume "${words[@]}" <shell
        has err "the input '$name' has changed"
        echo one >"$name"
    done
    study 64 --resume "${words[@]}" </dev/null
    has err 'standard input has changed'
    study 0 --resume "${words[@]}" <shell
}

@test "a file that a workload writes is no input" {
    seq 10 >in
    echo old >sorted
    local words=(-c "$A,$B" -- sort -o sorted in -- sh -c 'date +%N >>log')
    study 0 "${words[@]}"
    echo edited | tee sorted >log
    study 0 --resume "${words[@]}"
    holds 'warns("inputs-differ") | not' out
}

@test "a huge input is not read whole, and a change to it is still noticed" {
    truncate -s 1T huge
    study 0 -c "$A,$B" -- true huge -- true
    printf x | dd of=huge bs=1 seek=123456789 conv=notrunc status=none
    study 64 --resume -c "$A,$B" -- true huge -- true
    has err "the input 'huge' has changed"
}

@test "an input that changes in the middle of a study marks its figures" {
    echo one >in
    cat >edit <<'END'
test "$(wc -l <s/runs.jsonl)" -ge 5 && mkdir once 2>/dev/null && echo two >in
sleep 0.06
END
    study 0 --rounds 3 -c "$A,$B" -- sh -c '. ./edit' in -- sleep 0.06
    holds 'warns("inputs-differ") and any(.mixes[0].doubts[]; . == "inputs-differ")' out
}

@test "an experiment file is the same plan by whichever path" {
    mkdir -p here/sub elsewhere && seq 5 >here/in && cp "$(command -v workload)" here/sub
    echo 'workloads = ({ command = [ "cat" ]; stdin = "in"; },
        { command = [ "./workload" ]; dir = "sub"; });' >here/b.cfg
    cd here && study 0 -c "$A,$B" -f b.cfg
    study 0 --resume -c "$A,$B" -f "$PWD/b.cfg"
    cd ../elsewhere && study 0 --resume --results ../here/s -c "$A,$B" -f ../here/b.cfg
    seq 6 >../here/in
    study 64 --resume --results ../here/s -c "$A,$B" -f ../here/b.cfg
    has err "the input 'in' has changed"
}

@test "with its own CPUs, a workload's second copy takes the other's" {
    need_two_cpus
    echo "workloads = ({ name = \"a\"; command = [ \"true\" ]; cpus = \"$A\"; },
        { name = \"b\"; command = [ \"true\" ]; cpus = \"$B\"; });" >x.cfg
    study 0 --dry-run --mixes pairs -f x.cfg
    holds "[.mixes[] | [.workloads[].cpus[]]] == [[$A, $B], [$A, $B], [$B, $A]]" out
}

@test "what would void a study, or take one value of a sweep alone, is refused" {
    local two='workloads = ({ command = [ "true" ]; }, { command = [ "true" ]; });'
    echo "restart = false; $two" >x.cfg
    refused 64 "'restart' at x.cfg:1 is false" study -c "$A,$B" -f x.cfg
    study 0 --restart -c "$A,$B" -f x.cfg
    local option
    for option in rounds warmup mixes seed output; do
        echo "$option = \"{n}\"; sweep = { n = [ 2, 3 ]; }; $two" >x.cfg
        refused 64 "'$option' at x.cfg:1 .* cannot be swept" study -c "$A,$B" -f x.cfg
    done
    echo 'workloads = ({ command = [ "true" ]; cpus = "{n}"; }, { command = [ "true" ]; }); sweep = { n = [ 0, 1 ]; };' >x.cfg
    refused 64 "--cpu-list contradicts the sweep" study -c "$A,$B" -f x.cfg
}

@test "--dry-run writes to -o, but not over results" {
    local command suffix
    for command in run study; do
        for suffix in json txt; do
            rm -f "plan.$suffix"
            exits 0 perfgroup "$command" --dry-run -o "plan.$suffix" -c "$A,$B" -- true -- true
            exits 0 perfgroup "$command" --dry-run -o "plan.$suffix" -c "$A,$B" -- true -- sync
            has "plan.$suffix" sync
        done
    done
    measure -- true
    cp r.json before
    exits 0 perfgroup --dry-run -o r.json -- true
    has err 'leaves it as it is'
    cmp before r.json
}

@test "the page has the command for each value of a sweep, and the file's warnings" {
    printf 'sweep = { n = [ 11, 22 ]; };
        workloads = ({ command = [ "echo", "size-{n}" ]; }, { command = [ "true",1,5]; });' >x.cfg
    study 0 -c "$A,$B" -f x.cfg
    exits 0 perfgroup report --format html s
    has out 'echo size-11'
    has out 'echo size-22'
    has out '"warning">x.cfg:2: .*\[decimal-comma\]'
}

@test "a command runs byte for byte, whatever its encoding" {
    printf 'workloads = ({\n command = [ "echo", "\xc3\xa9", "\xe8\r" ]; # caf\xe9\n});' >x.cfg
    measure -f x.cfg
    is "$(cat out)" $'\xc3\xa9 \xe8\r'
}

@test "a suffix that names a format that is not written is warned of" {
    measure --record p.data -- true
    exits 0 perfgroup report -o x.xlsx r.json
    has err "'x.xlsx' gets plain text.*format-lacking"
    exits 0 perfgroup report -o x.pdf r.json
    has err format-lacking
    exits 0 perfgroup -o x.PNG -- true
    has err format-lacking
    exits 0 perfgroup study --rounds 1 -o x.yaml -c "$A,$B" -- true -- true
    has err format-lacking
    exits 0 perfgroup profile -o x.svg p.data
    has err format-lacking
    exits 0 perfgroup profile --view flame -o x.svg p.data
    lacks err format-lacking
    exits 0 perfgroup report -o x.txt r.json
    lacks err .
}

@test "--dry-run refuses what the real run would" {
    echo one >in
    local words=(-c "$A,$B" -- cat in -- true)
    study 64 --dry-run --extend "${words[@]}"
    study 0 "${words[@]}"
    study 0 --dry-run --resume "${words[@]}"
    study 64 --dry-run "${words[@]}"
    has err 'already holds results'
    echo two >in
    study 64 --dry-run --resume "${words[@]}"
    has err "the input 'in' has changed"
    study 125 --dry-run --results no/such "${words[@]}"
    local command real
    for command in run study; do
        real=0
        perfgroup "$command" --no-pin --set true.cpu_max=50% --timeout 1ns -- true -- true &>/dev/null || real=$?
        exits $((real == 125 ? 125 : 0)) perfgroup "$command" --dry-run --no-pin --set true.cpu_max=50% -- true -- true
    done
}

@test "an option that takes one value is not silently replaced by a second" {
    refused 64 "--victim is given twice" study --victim a --victim b --names a,b -- true -- true
    refused 64 "--setup is given twice" --setup 'touch one' --setup 'touch two' -- true
    refused 64 "--protect is given twice" report --protect a --protect b s
}
