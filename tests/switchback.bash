# shellcheck shell=bash disable=SC2016,SC2034
# What the tests of switchbacks share.

# It only sleeps. The program `victim` looks whether it is stopped.
sleeper=(sh -c 'echo $$ >pid; exec sleep 1000')

# switch STATUS PERIOD ARG...: a switchback of v beside n, with its summary in r.json.
switch() {
    exits "$1" perfgroup study --results s -o r.json --names v,n "--switchback=$2" "${@:3}"
}

# beside_sleeper PERIOD OPTION... -- LAG PHASE...: the same for that victim and that neighbour.
beside_sleeper() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    switch 0 "${options[@]}" --set n.background=true -- victim pid "${@:2}" -- "${sleeper[@]}"
}

# of_victim EXPRESSION: holds for the first workload of the first mix.
of_victim() { holds ".mixes[0] | w(0) | $1"; }
