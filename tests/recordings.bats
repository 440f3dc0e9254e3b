#!/usr/bin/env bats
# The kinds of recording that perf writes. Each must give perf's own totals.
# shellcheck disable=SC2154
load common
load profiles

perf_record() {
    need perf
    perf record -q -N -e page-faults:u -c 1 "$@" -- shape
}

# rewrite KIND: p.data becomes a pipe of that kind, for which no machine here has the hardware.
rewrite() {
    perf_record -o - "${@:2}" >plain
    "$BATS_TEST_DIRNAME/recording.py" "$1" <plain >p.data
}

# Each event has as many samples as perf script lists.
totals_are_perfs() {
    perf script -i p.data -G -F event --no-itrace >listed
    view flat
    is "$(sed -nE 's/^(.*): ([0-9,]+) samples?, .*/\2 \1:/p' out | tr -d , | sort | xargs)" \
        "$(sort listed | uniq -c | sed 's/^ *//' | sort | xargs)"
    has out ' 400 +shape +shared'
}

@test "what perf record writes is read" {
    need perf
    perf record -q -N -o p.data -e page-faults:u -c 1 -g --user-callchains shape
    has_shape 1
    perf record -q -N -o p.data shape clock
    view flat
    has out ' libm\.so'
    perf record -q -N -o - -e page-faults:u -c 1 shape | cat >p.data
    view flat
    is "$(samples_in shared)" 400
}

@test "compressed records are read from a file, a pipe, and a newer perf" {
    perf_record -o p.data -z -g --user-callchains -m 256
    totals_are_perfs
    has_shape 1
    perf_record -o - -z >p.data
    totals_are_perfs
    mv out expected
    "$BATS_TEST_DIRNAME/recording.py" newer <p.data >new.data
    exits 0 perfgroup profile new.data
    cmp out expected
}

@test "what unpacks past the limit is refused, and damage in it is named" {
    rewrite bomb
    exits 65 perfgroup profile p.data
    has err "p.data: at offset [0-9]+, it unpacks to over 256 MiB"
    is "$(samples_in shared)" 400
    { cat plain && printf 'Q\0\0\0\0\0\x10\0not zstd'; } >p.data
    exits 65 perfgroup profile p.data
    has err "a compressed record is damaged"
}

@test "a --threads folder is read whole, and one of its files is not" {
    perf_record -o p.data --threads
    totals_are_perfs
    refused 65 "Give their folder" profile p.data/data
    rm -r p.data
    perf_record -o p.data --threads -z
    totals_are_perfs
    mv p.data/data.0 p.data/data.9999
    exits 125 perfgroup profile p.data
    has err "cannot read 'p.data/data.0'.* a whole folder"
}

@test "rings that were overwritten are read" {
    perf_record -o p.data --overwrite
    totals_are_perfs
}

@test "a group that its leader samples gives each member its counts" {
    need perf
    perf record -q -N -o p.data -e '{page-faults:u,minor-faults:u}:S' -c 1 shape
    totals_are_perfs
    # A minor fault is counted after the leader's sample, and so is read with the next on that CPU.
    # If the program moves, it belongs to another function.
    minor=$(perf script -i p.data -G -F event,ip,sym | grep -Ec 'minor-faults.* shared$')
    ((minor > 0)) || fail "perf finds no minor fault in shared"
    is "$(samples_in shared | xargs)" "400 $minor"
}

@test "branch stacks are passed over, and those of calls give the stack" {
    rewrite branches
    totals_are_perfs
    rewrite calls -g --user-callchains
    totals_are_perfs
    has_shape 1
}

@test "the samples beside a hardware trace are read, and the trace is named" {
    rewrite trace
    view flat
    has err "hardware trace too, which is not decoded"
    mv out traced
    exits 0 perfgroup profile plain
    cmp out traced
    has out ' 400 +shape +shared'
}

@test "build IDs in a pipe keep a rebuilt program from lending its names" {
    need perf
    cp "$(type -P shape)" mine
    HOME=$PWD perf record -q -N -o - -e page-faults:u -c 1 ./mine | HOME=$PWD perf inject -b >p.data
    view flat
    is "$(samples_in shared)" 400
    lacks err "no build ID was recorded for .*mine"
    rm mine && cp "$(type -P shape-frameless)" mine
    view flat
    has err 'mine is not the build that was recorded'
    lacks out shared
}

@test "a file whose end is missing says so" {
    perf_record -o whole
    head -c "$(od -An -tu8 -j 40 -N 16 whole | awk '{ print $1 + $2 }')" whole >p.data
    view flat
    has err "build IDs, at its end, cannot be read"
    is "$(samples_in shared)" 400
    # A perf that is killed leaves the size of the data 0.
    dd if=/dev/zero of=p.data bs=8 seek=6 count=1 conv=notrunc status=none
    view flat
    has err "was killed, so its last samples may be missing"
    is "$(samples_in shared)" 400
}

@test "damage gives the file and offset, and what came before" {
    exits 0 perfgroup --record - "${faults[@]}" -- shape
    mv out whole
    head -c -4003 whole >p.data
    exits 65 perfgroup profile p.data
    has err "p.data: at offset [0-9]+, it is cut short"
    is "$(samples_in shared)" 400
    { cat whole && printf '\xc8\0\0\0\0\0\x08\0'; } >p.data
    view flat
    has err "unknown kinds were skipped: 1"
    { printf 2ELIFREP && tail -c +9 whole; } >p.data
    refused 65 "byte order" profile p.data
    { printf PERFILE3 && tail -c +9 whole; } >p.data
    refused 65 "another version" profile p.data
    refused 65 "no recording" profile /dev/zero
}
