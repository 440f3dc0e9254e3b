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
    for list in plain windows wide -; do
        rm -f ran
        batch 0 --jobs "$list" <plain
        is "$(cat ran)" $'é\nb # c'
    done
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
    printf '%s\n' 'sleep 100' 'touch ran' >list
    batch 124 --jobs list --job-timeout 1s
    test -e ran
    has err '^line-1 .* timeout '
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
