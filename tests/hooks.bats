#!/usr/bin/env bats
# Hooks, scratch folders, and the variables that workloads get.
# shellcheck disable=SC2016
load common

hooks=(--setup 'echo setup >>log' --teardown 'echo teardown >>log' --names a
    --set 'a.prepare=echo prepare $PERFGROUP_NAME >>log; echo $PERFGROUP_TMP >folder' --set 'a.cleanup=echo cleanup >>log')

logged() { is "$(xargs <log)" "$1" && absent "$(cat folder)" && rm log; }

@test "hooks surround each run, and are not counted" {
    measure -r 2 "${hooks[@]}" -- sh -c 'echo run >>log'
    logged "setup prepare a run cleanup prepare a run cleanup teardown"
    measure --set 'true.prepare=workload spin:300' --set 'true.cleanup=workload spin:300' -- true
    holds 'w(0).user_ns + w(0).system_ns < 1e8'
}

@test "cleaning up follows a failure, a timeout and Ctrl-C" {
    exits 1 perfgroup "${hooks[@]}" -- false
    logged "setup prepare a cleanup teardown"
    exits 124 perfgroup --timeout 1s "${hooks[@]}" -- sleep 60
    logged "setup prepare a cleanup teardown"
    start env --default-signal=INT perfgroup "${hooks[@]}" -- sh -c 'touch up; exec sleep 60'
    eventually test -e up
    kill -INT "$pid"
    ends 130
    logged "setup prepare a cleanup teardown"
    start perfgroup "${hooks[@]}" --set 'a.prepare=echo $PERFGROUP_TMP >folder; echo $$ >hook; exec sleep 60' -- true
    eventually test -s hook
    kill "$pid"
    ends 143
    logged "setup cleanup teardown"
    all_gone "$(cat hook)"
    start perfgroup study --no-pin --setup 'touch began; sleep 60' --teardown 'touch torn' -- true -- true
    eventually test -e began
    kill "$pid"
    ends 143
    test -e torn
}

@test "a hook that fails fails its run, with its last lines" {
    refused 125 "'prepare' exited with status 3, after: one; two" "${hooks[@]}" \
        --set 'a.prepare=echo $PERFGROUP_TMP >folder; echo one; echo two >&2; exit 3' -- touch ran
    logged "setup cleanup teardown"
    refused 125 "--setup exited with status 1" --setup false --teardown 'touch torn' -- touch ran
    absent ran
    test -e torn
    exits 125 perfgroup -o r.json --set 'true.cleanup=echo stuck; false' -- true
    holds 'warning("hook-failed") | test("stuck")'
    exits 1 perfgroup study --no-pin --rounds 2 --warmup 0 -o r.json --names a,b \
        --set 'a.cleanup=echo stuck; [ $PERFGROUP_KIND$PERFGROUP_ROUND != mix1 ]' -- sleep 0.06 -- sleep 0.06
    holds '.mixes[0].rounds == 1 and (.failures[0].why | test("stuck"))'
}

@test "what setup leaves running is its teardown's to end" {
    measure -r 2 --setup 'sleep 60 & echo $! >daemon' --teardown 'kill $(cat daemon)' -- sh -c 'kill -0 $(cat daemon)'
    holds 'warns("leftover") | not'
}

@test "each copy has an empty scratch folder of its own, which goes whatever is in it" {
    mkdir kept tmp
    touch kept/file
    TMPDIR=tmp exits 0 perfgroup study --no-pin --mixes pairs --rounds 1 --results s --names a \
        --set 'a.prepare=cd "$PERFGROUP_TMP" && [ -z "$(ls -A)" ] && mkdir -p d/e && ln -s "$OLDPWD/kept" d/link && chmod 0 d' -- \
        sh -c 'sleep 0.06; echo $PERFGROUP_KIND $PERFGROUP_ROUND $PERFGROUP_VARIANT $PERFGROUP_TMP >>seen'
    is "$(sort -u seen | grep -c "^mix 0 default $PWD/tmp/")" 2
    is "$(cut -d ' ' -f 1 seen | sort -u | xargs)" "control mix solo warmup"
    is "$(ls -A tmp)" ""
    test -e kept/file
}

@test "with no place for a scratch folder the run goes on, and the variable names nothing" {
    TMPDIR=/no/such measure -- sh -c '[ -n "$PERFGROUP_TMP" ] && ! mkdir -p "$PERFGROUP_TMP"'
    holds 'warns("scratch")'
}
