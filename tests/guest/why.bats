#!/usr/bin/env bats
# `perfgroup why` on units of a real systemd, with quotas and stalls.
# It has one CPU, since a busy one of the emulator's makes each interrupt of another take long.
# shellcheck disable=SC2016
load ../common
load ../why
load guest

unit='systemd-run -q -p DefaultDependencies=no'
busy=loop:9000000000000

# A busy second of the guest takes several of the host, so the times are short.
quota='-p CPUQuotaPeriodSec=40ms -p CPUQuota'

setup_file() {
    truncate -s 64M "$BATS_FILE_TMPDIR/disk"
    initramfs=initramfs-servers boot -smp 1 -m 2G \
        -drive "file=$BATS_FILE_TMPDIR/disk,if=none,format=raw,id=disk" -device nvme,drive=disk,serial=1
    cd "$BATS_FILE_TMPDIR" || return
    guest 0 "for name in shop encode; do cp /bin/workload /bin/\$name; done"
    # The kernel tests its ciphers for a while after the boot, and would be a neighbour.
    guest 0 "sleep 2; while pidof cryptomgr_test; do sleep 0.5; done"
}

teardown() {
    guest 0 "systemctl stop shop encode; systemctl reset-failed; true"
    common_teardown
}

guest_ask() {
    guest 0 "perfgroup why --format json --duration 500ms $*"
    cp out r.json
}

guest_obey() { guest 0 "$(jq -r '.workloads[0].commands[]' r.json)"; }

# shares EXPRESSION: as `finds`, where share(NAME) is a cause's part of the wall time.
shares() { finds 'def share(name): behind(name) / $why.wall_ns; '"$1"; }

@test "a quota is the cause, for root and for an ordinary user, and the next step raises it" {
    guest 0 "$unit --unit shop $quota=20% shop $busy"
    guest 0 "su user -c 'perfgroup why --format json --duration 500ms --unit shop'"
    cp out r.json
    shares '(.exact | not) and .causes[0].kind == "quota" and (share("its quota") | between(0.65; 0.9))'
    guest_ask --unit shop
    shares '.exact and .causes[0].cgroup == "/system.slice/shop.service" and (share("its quota") | between(0.7; 0.87))'
    finds '.commands == ["systemctl set-property --runtime shop.service CPUQuota=40%"] and measure("throttled") > 1e8'
    guest_obey
    guest_ask --unit shop
    finds '.cpu_ns / $why.wall_ns | near(0.4; 0.2)'
}

# The two take turns for 40% of each period, and the quota then holds it back for the rest.
@test "a neighbour is not blamed for the time in which the quota held the victim back" {
    guest 0 "$unit --unit shop $quota=20% shop $busy; $unit --unit encode encode $busy"
    guest_ask --match '^shop$'
    shares '(share("its quota") | between(0.45; 0.75)) and (share("encode") | between(0.08; 0.35))'
}

@test "a neighbour within the quota is told apart from it" {
    guest 0 "$unit --unit shop $quota=50% sh -c 'encode $busy & shop $busy & wait'; sleep 0.05"
    guest_ask --match '^shop$'
    shares '(share("its quota") | near(0.5; 0.25)) and (share("encode") | near(0.25; 0.25))'
    guest_ask --unit shop
    shares '(share("its quota") | near(1; 0.25)) and (share("its own threads") | near(0.5; 0.25)) and behind("encode") == 0'
}

@test "a neighbour has its unit, and lowering that unit's weight helps" {
    guest 0 "$unit --unit shop shop $busy; $unit --unit encode encode $busy"
    guest_ask --unit shop
    shares '.causes[0].cgroup == "/system.slice/encode.service" and share("encode") > 0.35'
    finds '.commands == ["systemctl set-property --runtime encode.service CPUWeight=10"]'
    guest_obey
    guest_ask --unit shop
    shares 'share("encode") < 0.15'
}

@test "a process that joins the cgroup is the victim's, and one that leaves it a neighbour again" {
    local slice=/sys/fs/cgroup/system.slice
    guest 0 "$unit --unit shop shop $busy; $unit --unit encode sh -c 'encode $busy & sleep 1000'
        after() { n=\$((\$(wc -l <r) + \$1)); until [ \$(wc -l <r) -ge \$n ]; do sleep 0.02; done; tail -n 1 r; }
        : >r; perfgroup why --format json --unit shop -I 100ms -o r & after 1
        pidof encode >$slice/shop.service/cgroup.procs; after 2
        pidof encode >$slice/encode.service/cgroup.procs; after 2; kill \$!"
    holds '[$all[] | w(0).causes[0].name] == ["encode", "its own threads", "encode"]' out
}

@test "pauses count instructions where there is a PMU" {
    guest 0 "$unit --unit shop shop $busy; $unit --unit encode encode $busy"
    guest_ask '--unit shop --pause $(pidof encode) --duration 1s --period 60ms'
    finds '.switchback.progress == "instructions" and (.slowdown.estimate | near(2; 0.25))'
}

@test "stalls on the disk and for memory are named" {
    guest 0 "$unit --unit shop -p 'IOReadBandwidthMax=/dev/nvme0n1 1M' dd if=/dev/nvme0n1 of=/dev/null bs=64k"
    guest_ask --unit shop --duration 1s
    finds 'measure("io_pressure") > 7e8 and measure("blocked") > 7e8 and (.verdict | test("stalls on the disk"))'
    guest 0 "systemctl stop shop; $unit --unit shop -p MemoryHigh=4M shop hold:64 pause"
    guest_ask --unit shop --duration 1s
    finds 'measure("memory_pressure") > 5e8 and (.verdict | test("stalls for memory"))'
}

@test "a container is a victim, with the quota that its runtime gave it" {
    guest 0 "mkdir -p image/bin && cp /bin/workload image/bin && tar -cf image.tar -C image . && podman import -q image.tar w &&
        podman run -d --name boxed --net host --cpu-period 40000 --cpu-quota 8000 w workload $busy"
    guest_ask --container boxed
    guest 0 "podman rm -f -t 0 boxed"
    shares '.name == "boxed" and (.causes[0].cgroup | test("libpod")) and (share("its quota") | between(0.6; 0.9))'
}
