#!/usr/bin/env bats
# No machine here has resctrl, so these use trees of plain files, in a private mount namespace.
# shellcheck disable=SC2016
load common

# tree SCHEMATA FILE=TEXT...
tree() {
    local each
    need_root
    unshare -m true || skip "cannot make a mount namespace"
    rm -rf fs
    mkdir -p fs/resctrl/info/{L3,L3CODE,MB}
    printf '%b' "$1" >fs/resctrl/schemata
    for each in "${@:2}"; do echo "${each#*=}" >"fs/resctrl/info/${each%=*}"; done
}

within() { exits "$1" unshare -m sh -c 'mount --bind fs /sys/fs && exec perfgroup -o r.json --names a "$@"' sh "${@:2}"; }
show=(-- sh -c 'cat /sys/fs/resctrl/perfgroup-*/schemata; [ "$(cat /sys/fs/resctrl/perfgroup-*/tasks)" = $$ ]')

@test "ways and a share of bandwidth go to every domain, and the group goes again" {
    tree '  L3:0=0ff;2=0ff\n  MB:0=100;2=100\n' L3/cbm_mask=ff MB/min_bandwidth=10 MB/delay_linear=1
    mkdir fs/resctrl/{theirs,perfgroup-1-0}
    within 0 --set a.cache_ways=4-7 --set a.memory_bandwidth=20% "${show[@]}"
    is "$(xargs <out)" "L3:0=f0;2=f0 MB:0=20;2=20"
    holds 'w(0).controls == {cache_ways: "4-7", memory_bandwidth: "20%"} and warns("ways-shared")'
    is "$(cd fs/resctrl && echo *)" "info schemata theirs"
    within 125 --set a.cache_ways=6-8 -- true
    has err "has 8 ways"
    within 125 --set a.cache_ways=0,2 -- true
    has err "side by side"
    within 125 --set a.memory_bandwidth=5% -- true
    has err "least memory bandwidth is 10%"
    within 125 --set a.memory_bandwidth=4GB/s -- true
    has err "in percent"
}

@test "code and data ways, AMD's units, and MiB/s" {
    tree 'L3CODE:0=f\nL3DATA:0=f\n' L3CODE/cbm_mask=ff
    within 0 --set a.cache_ways=4-5 "${show[@]}"
    is "$(xargs <out)" "L3CODE:0=30 L3DATA:0=30"
    holds 'warns("ways-shared") | not'
    tree 'MB:0=2048\n' MB/delay_linear=0 MB/min_bandwidth=0
    within 0 --set a.memory_bandwidth=4GB/s "${show[@]}"
    is "$(cat out)" "MB:0=32"
    tree 'MB:0=4294967295\n' MB/delay_linear=1
    within 0 --set a.memory_bandwidth=1GiB/s "${show[@]}"
    is "$(cat out)" "MB:0=1024"
    within 125 --set a.cache_ways=0 -- true
    has err "cannot divide"
}

@test "occupancy and traffic are summed over the caches, and a word is no zero" {
    tree 'L3:0=ff;1=ff\n' L3/cbm_mask=ff
    local fill='for d in 00 01; do mkdir -p mon_data/mon_L3_$d; echo $1 >mon_data/mon_L3_$d/llc_occupancy; echo $2 >mon_data/mon_L3_$d/mbm_total_bytes; done'
    echo "cd /sys/fs/resctrl/perfgroup-*; $fill" >fill
    local around=(--set a.cache_ways=0 --set 'a.prepare=sh fill 1 100' --set 'a.cleanup=rm -r /sys/fs/resctrl/perfgroup-*/mon_data')
    within 0 "${around[@]}" -- sh fill 4096 600
    holds 'w(0).measures | map(.name)[:3] == ["cache_occupancy", "memory_traffic", "memory_bandwidth"] and .[0].value == 8192 and .[1].value == 1000'
    within 0 "${around[@]}" -- sh fill Unavailable 50
    holds 'w(0).measures | map(.value)[:3] == [null, null, null]'
}

# caches ID...: gives the first CPUs these L3 caches, for `across`.
caches() {
    rm -rf cache
    mkdir -p cache/{"$A","$B"}/index3
    echo "$1" >"cache/$A/index3/id"
    echo "$2" >"cache/$B/index3/id"
}

across() {
    exits "$1" unshare -m sh -c 'for cpu in cache/*; do mount --bind $cpu /sys/devices/system/cpu/cpu${cpu#*/}/cache; done
        mount --bind fs /sys/fs && exec perfgroup -o r.json --names a "$@"' sh "${@:2}"
}

@test "a rate is divided among the caches that the workload's CPUs have" {
    need_two_cpus
    tree 'MB:0=2048;1=2048;2=2048\n' MB/delay_linear=0 MB/min_bandwidth=0
    caches 0 2
    across 0 -c "$A,$B:" --set a.memory_bandwidth=4GB/s "${show[@]}"
    is "$(cat out)" "MB:0=16;1=16;2=16"
    holds 'w(0).controls.memory_bandwidth == "4GB/s"'
    across 0 -c "$B" --set a.memory_bandwidth=4GB/s "${show[@]}"
    is "$(cat out)" "MB:0=32;1=32;2=32"
    across 125 -c "$A,$B:" --set a.memory_bandwidth=200MB/s -- true
    has err "least memory bandwidth is 0.25GB/s"
}

@test "under mba_MBps, a run that is too short for the limit is refused, or in doubt" {
    tree 'MB:0=4294967295\n' MB/delay_linear=1 MB/bandwidth_gran=10
    within 125 --set a.memory_bandwidth=1GiB/s --duration 2s -- sleep 9
    has err "takes up to 10.00 s.*--delay"
    within 0 --set a.memory_bandwidth=1GiB/s -- true
    holds 'warns("not-in-force")'
}

@test "a cache that the workload never ran on does not void the sums" {
    tree 'L3:0=ff;1=ff\n' L3/cbm_mask=ff
    caches 0 0
    echo 'cd /sys/fs/resctrl/perfgroup-*; mkdir -p mon_data/mon_L3_00 mon_data/mon_L3_01
        echo $1 >mon_data/mon_L3_00/mbm_total_bytes; echo Unavailable >mon_data/mon_L3_01/mbm_total_bytes' >fill
    local around=(--set a.cache_ways=0 --set 'a.prepare=sh fill Unavailable' --set 'a.cleanup=rm -r /sys/fs/resctrl/perfgroup-*/mon_data')
    across 0 "${around[@]}" -- sh fill 600
    holds 'w(0).measures[] | select(.name == "memory_traffic") | .value == 600'
}
