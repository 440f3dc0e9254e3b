#!/usr/bin/env bats
# Commands whose work is done elsewhere, and what already runs under a name. The runtimes and the
# cgroups here are stand-ins; tests/guest/servers.bats has real ones.
# shellcheck disable=SC2016
load common

# stand_in NAME...: each logs its arguments. `run` makes up a container, and is deaf to SIGTERM.
stand_in() {
    mkdir -p bin
    cat >bin/runtime <<'END'
#!/bin/sh
echo "$*" >>log
case " $* " in *" run "*) ;; *) exit 0 ;; esac
for word; do
    [ "$before" != --cidfile ] || echo c0ffee >"$word"
    before=$word
done
[ "$before" != hang ] || exec workload deaf touch:up pause
workload spin:20
END
    chmod +x bin/runtime
    for name; do ln -s runtime "bin/$name"; done
    PATH=$PWD/bin:$PATH
}

has_no_figures='(.counters | all(.value == null and (.reason | length) > 0)) and .user_ns == null and .cpu_wait_ns == null and .wall_ns > 0'

@test "each runtime is given the workload's CPUs, and its client is not taken for the work" {
    stand_in docker podman nerdctl
    measure -c "$B" -- nerdctl run --rm -e A=b image -d
    has log "^run --cidfile [^ ]+ --cpuset-cpus $B --rm -e A=b image -d$"
    holds "w(0) | $has_no_figures"
    holds 'w(0).argv == ["nerdctl", "run", "--rm", "-e", "A=b", "image", "-d"]'
    measure -c "$A" -- env A=b timeout 60 docker --context here container run image
    has log "^--context here container run --cidfile [^ ]+ --cpuset-cpus $A image$"
    measure -c "$A" -- sh -c 'exec docker run -v "$PWD:/my data" image >result'
    has log "^run --cidfile [^ ]+ --cpuset-cpus $A -v $PWD:/my data image$"
    measure -- docker run --cpuset-cpus=0 --cidfile mine image
    has log "^run --cpuset-cpus=0 --cidfile mine image$"
    lacks log 'kill|rm -f'
}

@test "a container whose client was stopped is killed and removed" {
    stand_in nerdctl
    start perfgroup --grace 10ms -- nerdctl --namespace mine run image hang
    eventually test -e up
    kill -TERM "$pid"
    ends 143
    is "$(grep -E 'kill|rm' log | xargs)" "--namespace mine kill c0ffee --namespace mine rm -f c0ffee"
}

@test "of other clients' work nothing is claimed" {
    stand_in ssh kubectl docker
    local line
    for line in 'ssh host make' 'kubectl exec pod make' 'docker exec box make' 'docker run -itd image' \
        'true; docker run image' 'echo | nice ssh host make' 'for i in 1; do docker run image; done' 'x=$(docker run image)'; do
        measure -- sh -c "$line"
        holds "warns(\"elsewhere\") and (w(0) | $has_no_figures)"
    done
    lacks log cidfile
    for line in 'echo ssh host' 'docker images'; do
        measure -- sh -c "$line"
        holds '(warns("elsewhere") | not) and w(0).user_ns >= 0'
    done
}

@test "a control that would bind only the client is refused" {
    stand_in ssh docker
    refused 125 "only docker, which is a client.*--cpus" --set docker.nice=19 -- docker run image
    refused 125 "only ssh" study --results s --no-pin --variant v:ssh.nice=19 -- ssh host -- true
    refused 64 "container cannot be followed" --per-switch -- docker run image
    absent log
}

@test "a cgroup gives what its files have gained, and a run ends when it goes" {
    mkdir group
    : >group/cgroup.procs
    cat >fill <<'END'
printf 'usage_usec %d\nuser_usec %d\nsystem_usec %d\nthrottled_usec %d\n' $((3 * $1)) $((2 * $1)) $1 $((4 * $1)) >new
mv new group/cpu.stat
printf 'some avg10=0.00 total=%d\nfull avg10=0.00 total=1\n' $((5 * $1)) >group/io.pressure
printf '999:0 rbytes=%d wbytes=%d\n999:1 rbytes=%d wbytes=0\n' $1 $((7 * $1)) $1 >group/io.stat
END
    sh fill 1000
    measure --cgroup group/ -- sh fill 3000
    holds 'w(1) | .name == "group" and .attached and .user_ns == 4e6 and .system_ns == 2e6 and counter("page-faults").value == null and
        (.measures | map({(.name): .value}) | add | .throttled == 8e6 and .io_pressure == 1e7 and .cpu_pressure == null and
        .read_bytes == 4000 and .write_bytes == 14000)'
    exits 0 "$top_srcdir/tests/schema.py" r.json
    measure --cgroup group -- sh -c 'rm -r group; sleep 60'
    holds '.ended_by == "first-exit" and w(1).outcome == "exited" and (warns("undercounted") | not)'
    # It goes while it is busy, and perfgroup is held up.
    mkdir -p group
    touch group/cgroup.procs
    echo 'populated 1' >group/cgroup.events
    sh fill 1000
    measure --cgroup group -- sh -c 'sh fill 900000; sleep 1; kill -STOP $PPID; rm -r group; sleep 1; kill -CONT $PPID; sleep 60'
    holds 'warning("undercounted") | test("lack the last stretch")'
}

@test "names that lead nowhere are refused, with the remedy" {
    stand_in docker
    refused 125 "--cgroup: .*(no cgroup '/no/such'|no cgroup v2)" --cgroup /no/such
    refused 125 "no unit 'no-such-unit' is running" --unit no-such-unit
    refused 125 "no container 'gone' is running here .docker: it is stopped" --container gone
    refused 64 "is no name" --container=--help
    echo 'workloads = ({ unit = "a"; container = "b"; service = true; }, { shell = "true"; });' >x.cfg
    refused 64 "'unit' and 'container' each say what to watch" -f x.cfg
    echo "workloads = ({ pid = $$; }, { shell = \"true\"; });" >x.cfg
    refused 64 "'pid' is for a service" -f x.cfg
    echo "workloads = ({ pid = $$; service = true; fresh = true; }, { shell = \"true\"; });" >x.cfg
    refused 64 "never started anew" study -f x.cfg
}

@test "a service is found by its pid, its command line, or the first process of its unit or container" {
    need_counters
    mkfifo work
    start sh -c 'while read -r _; do workload spin:50; touch served; done <>work' "server-$$"
    mkdir bin
    printf '#!/bin/sh\necho MainPID=%d; echo ControlGroup=\n' "$pid" >bin/systemctl
    printf '#!/bin/sh\necho %d\n' "$pid" >bin/docker
    chmod +x bin/*
    local key
    for key in "pid = $pid" "match_full = \"server-$$\$\"" 'unit = "shop"' 'container = "shop"'; do
        echo "no_pin = true; workloads = ({ service = true; $key; },
            { shell = \"rm -f served; echo >work; until [ -e served ]; do sleep 0.01; done\"; });" >x.cfg
        PATH=$PWD/bin:$PATH measure -f x.cfg
        holds "w(0) | .service and .attached and .pid == $pid and count(\"task-clock\") > 4.5e7"
    done
    is_awake "$pid"
}

@test "--set names another process, and a study says if that does no work" {
    start sleep 600
    eventually grep -qx sleep "/proc/$pid/comm"
    echo "workloads = ({ name = \"s\"; service = true; pid = $$; },
        { shell = \"sleep 0.1\"; }, { background = true; shell = \"sleep 60\"; });" >x.cfg
    exits 0 perfgroup study -f x.cfg --no-pin --set "s.pid=$pid" --rounds 1 --results s -o r.json
    holds 'warns("idle-service")'
    jq -se "all(.[].workloads[] | select(.service); .pid == $pid and .argv == [\"$pid\"])" s/runs.jsonl
}
