#!/usr/bin/env bats
# Units of a real systemd, and containers of a real docker and podman.
# The one names cgroups as systemd does, and the other as the file system has them.
# In the emulator, a runtime can take many seconds of system time to start a container.
# shellcheck disable=SC2016
load ../common
load guest

unit='systemd-run -q -p DefaultDependencies=no'
measured='def measure(name): first(.measures[] | select(.name == name)).value;'

setup_file() {
    initramfs=initramfs-servers boot -smp 2 -m 2G
    cd "$BATS_FILE_TMPDIR" || return
    guest 0 "mkdir -p image/bin && cp /bin/workload /bin/busybox image/bin && ln -s busybox image/bin/sh &&
        tar -cf image.tar -C image . && podman import -q image.tar w &&
        $unit --unit docker -p Delegate=yes -E DOCKER_RAMDISK=1 dockerd &&
        until docker import image.tar w; do sleep 0.2; done"
}

@test "a unit is one workload, with the processes that come and go, and is left as it was" {
    guest 0 "mkfifo work; $unit --unit shop -p CPUQuota=50% -p CPUAffinity=1 sh -c 'while read -r _; do
        workload spin:100 faults:1000 sleep:1000; workload forks:2 spin:250 sleep:1000; touch /tmp/served; done <>/tmp/work'"
    guest 0 'sleep 0.1; cd /sys/fs/cgroup/system.slice/shop.service; cat cgroup.procs cpu.max cgroup.subtree_control'
    cp out before
    guest_measure "-c 0 --unit shop --until sh -- sh -c 'echo >work; until [ -e served ]; do sleep 0.1; done'"
    holds "$measured"' w(1) | .name == "shop" and .attached and .outcome == "detached" and .cpus == [1] and
        (count("task-clock") | between(6e8; 6.6e8)) and (.user_ns + .system_ns | between(6e8; 6.6e8)) and
        count("page-faults") > 1000 and count("instructions") > 1e8 and .cpu_wait_ns > 6e8 and
        measure("throttled") > 1e8 and measure("cpu_pressure") > 1e8 and measure("io_pressure") == 0'
    guest 0 'cd /sys/fs/cgroup/system.slice/shop.service; cat cgroup.procs cpu.max cgroup.subtree_control'
    is "$(cat out)" "$(cat before)"
}

@test "without privilege, a cgroup gives what its files give" {
    guest 0 "rm served; (sleep 0.3; echo >work) & su user -c 'perfgroup -o - --format json --cgroup /system.slice/shop.service --duration 6s'"
    holds "$measured"' w(0) | .name == "shop.service" and (.user_ns + .system_ns | between(6e8; 6.6e8)) and
        .cpu_wait_ns > 6e8 and measure("throttled") > 1e8 and (counter("page-faults") | .value == null and .status == "denied")' out
    guest 0 "sysctl -qw kernel.perf_event_paranoid=2; (sleep 0.3; echo >work) &
        su user -c 'perfgroup -o - --format json --unit shop.service --duration 6s'"
    holds 'w(0) | (count("task-clock") | between(6e8; 6.6e8)) and (counter("page-faults").reason | test("CAP_PERFMON"))' out
}

@test "a unit is the service of a study, and a run ends when it stops" {
    guest 0 "perfgroup study --format json --rounds 1 --warmup 0 -c 0,1 --unit shop --names client,batch \
        -- sh -c 'rm -f served; echo >work; until [ -e served ]; do sleep 0.1; done' -- workload spin:100"
    holds '.mixes[0] | w(2) | .service and .client == "client" and (.solo_cpu_ns | between(5.8e8; 6.6e8)) and
        (.measures[] | select(.name == "throttled") | .solo > 1e8)' out
    guest 0 "(sleep 0.5; systemctl stop shop) & perfgroup -o - --format json --timeout 20s --unit shop"
    holds '.ended_by == "first-exit" and w(0).outcome == "exited"' out
    guest 125 "perfgroup --unit shop"
    has err "no unit 'shop' is running"
}

@test "a limited workload does not leave its unit for systemd's slice" {
    guest 0 "$unit --unit weighty -p CPUWeight=200 sleep 1000"
    guest 125 "perfgroup --set true.cpu_max=50% -- true"
    has err "tests.service' is not perfgroup's alone.*systemd-run --scope -p Delegate=yes"
    guest 0 "systemd-run -q --scope -p Delegate=yes perfgroup --set cat.cpu_max=50% -- cat /proc/self/cgroup"
    has out '^0::/system.slice/run-.*\.scope/perfgroup-'
}

@test "the settings that a report prints give a unit and a container the limits that were measured" {
    local files='cpu.max memory.max cpuset.cpus' measured
    guest 0 "systemd-run -q --scope -p Delegate=yes perfgroup study --results ranked --rounds 1 --warmup 0 -c 1 \
        --metric 'sh.cost=(.+)' --protect sh --variant v:sh.cpu_max=37.5% --variant v:sh.memory_max=64M \
        -- sh -c '[ \$PERFGROUP_VARIANT = v ] && echo 1 || echo 2'"
    measured='37500 100000 67108864 1'
    guest 0 "$unit --unit deployed \$(perfgroup report --format systemd ranked | sed -n 's/^[A-Z]/-p &/p') sleep 1000 &&
        cd /sys/fs/cgroup/system.slice/deployed.service && cat $files && systemctl stop deployed"
    is "$(xargs <out)" "$measured"
    guest 0 "docker run --rm --net host \$(perfgroup report --format docker ranked | grep -v '^#') w \
        sh -c 'cd /sys/fs/cgroup && busybox cat $files'"
    is "$(xargs <out)" "$measured"
}

@test "a container gets the workload's CPUs, and is counted through its cgroup" {
    local runtime
    for runtime in docker podman; do
        guest_measure "-c 1,1 --until $runtime -- $runtime run --rm --net host w \
            sh -c 'workload spin:300 faults:5000; busybox grep Cpus_allowed_list /proc/self/status' -- workload spin:99000"
        has err 'Cpus_allowed_list:.1$'
        holds '(w(0) | count("page-faults") > 5000 and .max_rss_bytes == null) and (warns("leftover") or warns("moved") | not)'
        # systemd may remove the cgroup before the emulator gives perfgroup's CPU its turn.
        holds 'warns("undercounted") or (w(0) | count("task-clock") as $cpu | $cpu > 3e8 and
            (.user_ns + .system_ns | near($cpu; 0.1)) and (.cpu_wait_ns | between(2e8; 5e9)))'
    done
    guest_measure "-c 1 -- docker run --rm --net host --cpuset-cpus 0-1 w workload spin:500"
    holds 'warns("moved")'
}

@test "a container in a shell's line is measured in each completion" {
    guest_measure "--completions 2 -c 1 -- sh -c 'exec podman run --rm w workload spin:\$((100 + 100)) >/dev/null'"
    holds 'w(0) | (.completion_wall_ns | length) == 2 and count("task-clock") > 2e8 and .user_ns < 3e8'
}

@test "a container is gone after a timeout or Ctrl-C, even one that ignores the signal" {
    local runtime
    for runtime in docker podman; do
        guest 124 "perfgroup -o - --format json --timeout 40s -- $runtime run --net host w workload deaf spin:200 pause"
        holds 'w(0) | .outcome == "stopped" and count("task-clock") > 2e8' out
        guest 130 "timeout -s INT 40 perfgroup -- $runtime run --rm --net host w workload deaf pause"
        guest 0 "$runtime ps -aq; pgrep -x workload || :"
        is "$(cat out)" ""
    done
}

@test "a container that already runs is watched by its name" {
    local runtime
    for runtime in docker podman; do
        guest 0 "$runtime run -d --name of-$runtime --net host w workload pause"
        guest_measure "--container of-$runtime --until $runtime -- $runtime exec of-$runtime workload spin:200"
        holds '(w(1) | count("task-clock") > 2e8 and .user_ns < 3.5e8) and (w(0) | count("task-clock") == null) and warns("elsewhere")'
        guest 0 "$runtime kill of-$runtime"
        guest 125 "perfgroup --container of-$runtime"
        has err "$runtime: it is stopped"
        guest 0 "$runtime rm of-$runtime"
    done
}

@test "a service in a container is kept for a round" {
    guest 0 "mkdir shared; mkfifo shared/work shared/done; cat >x.cfg <<'END'
workloads = (
  { name = \"db\"; service = true; cpus = \"1\"; ready = \"up\"; prepare = \"echo >>starts\";
    command = [ \"docker\", \"run\", \"--rm\", \"--net\", \"host\", \"-v\", \"/tmp/shared:/s\", \"w\", \"sh\", \"-c\",
                \"echo up; while read -r _; do workload spin:200; echo; done <>/s/work 1<>/s/done\" ]; },
  { name = \"client\"; cpus = \"0\"; shell = \"echo >shared/work; read -r _ <shared/done\"; },
  { name = \"batch\"; cpus = \"1\"; background = true; shell = \"workload spin:99000\"; });
END
        perfgroup study -f x.cfg --rounds 2 --format json"
    holds '.mixes[0] | (w(1).slowdown.estimate | between(1.7; 2.3)) and (w(0).solo_cpu_ns | between(1.9e8; 2.3e8))' out
    guest 0 "wc -l <starts; docker ps -aq"
    is "$(cat out)" 2
}
