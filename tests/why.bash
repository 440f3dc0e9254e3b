# shellcheck shell=bash disable=SC2016,SC2154
# What the tests of `perfgroup why` share. They make their own neighbours, each with its own name.

# on CPU NAME STEP...: starts a workload under that name, whose id is then in $NAME.
on() {
    cp "$(command -v workload)" "$2"
    taskset -c "$1" "./$2" "touch:$2.up" "${@:3}" 3>&- &
    printf -v "$2" %d $!
    started+=("$!")
    eventually test -e "$2.up"
}

# ask ARG...: one report, in r.json.
ask() { exits 0 perfgroup why -o r.json "$@"; }

# watch ARG...: reports go to r.json until `conclude`. Once it watches, the file `go` appears.
watch() {
    start env --default-signal=INT perfgroup why -I 200ms -o r.json "$@"
    eventually has_lines r.json 1
    touch go
}

# conclude FILE...: once they all exist.
conclude() {
    local file
    for file; do eventually test -e "$file"; done
    eventually has_lines r.json $(($(wc -l <r.json) + 2))
    kill -INT "$pid"
    ends 130
}

# finds EXPRESSION: as `holds`, for the first victim, and with sums over all reports.
finds() {
    holds '
        def causes: $all[].workloads[0].causes[];
        def behind(name): [causes | select(.name == name).wait_ns] | add // 0;
        def pids_of(name): [causes | select(.name == name).pids[]] | unique;
        def waited: [$all[].workloads[0].cpu_wait_ns] | add;
        def measure(name): first(.measures[] | select(.name == name)).value;
        . as $why | w(0) | '"$1" "${2:-r.json}"
}

kernels_wait() { awk '{ sum += $2 } END { printf "%.0f", sum }' /proc/"$1"/task/*/schedstat; }

# Runs the commands that the last report suggests.
obey() { tail -n 1 r.json | jq -r '.workloads[0].commands[]' | sh -e >/dev/null; }
