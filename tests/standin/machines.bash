# shellcheck shell=bash disable=SC2154
# What sysfs says on each machine of machine.c. CPU $A is a big core, and $B a little one.

# pmu NAME TYPE [FILE=TEXT...]
pmu() {
    local folder=standin/pmus/$1 entry
    mkdir -p "$folder"/{format,events}
    echo "$2" >"$folder/type"
    echo config:0-7 >"$folder/format/event"
    echo config:8-15 >"$folder/format/umask"
    for entry in "${@:3}"; do echo "${entry#*=}" >"$folder/${entry%%=*}"; done
}

# on MACHINE: from here on, `perfgroup` runs there. The file `opened` lists its hardware events.
on() {
    local topdown=("events/slots=event=0x00,umask=0x4" "events/topdown-retiring=event=0x00,umask=0x80"
        "events/topdown-be-bound=event=0x00,umask=0x83" "events/mem-stores=event=0xcd,umask=0x2")
    local arm=(events/inst_retired=event=0x08 events/l3d_cache=event=0x2b)
    rm -rf standin opened && mkdir -p standin/pmus
    printf 'vendor_id\t: Unknown\nmodel name\t: %s\n' "$1" >standin/cpuinfo
    # libpfm4 asks the CPU itself, and would add the events of the real one.
    export LIBPFM_FORCE_PMU=perf
    case $1 in
    intel-server) pmu cpu 4 "${topdown[@]}" ;;
    intel-hybrid)
        pmu cpu_core 4 "cpus=$A" "${topdown[@]}"
        pmu cpu_atom 10 "cpus=$B" events/topdown-retiring=event=0xc2 "events/mem-stores=event=0xd0,umask=0x6"
        ;;
    amd-zen4)
        pmu cpu 4
        pmu ibs_op 11
        printf 'vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel name\t: Zen 4\n' >standin/cpuinfo
        ;;
    arm-dsu)
        pmu armv8_pmuv3_0 13 "cpus=$A,$B" "${arm[@]}"
        pmu arm_dsu_0 12 "cpumask=$A" events/l3d_cache=event=0x2b
        ;;
    arm-mixed)
        pmu armv8_cortex_a76 13 "cpus=$A" "${arm[@]}"
        pmu armv8_cortex_a55 10 "cpus=$B" "${arm[@]}"
        ;;
    esac
    cat >standin/perfgroup <<END
#!/bin/sh
export STANDIN_MACHINE=$1 STANDIN_LITTLE=$B STANDIN_ROOT='$PWD/standin' STANDIN_LOG='$PWD/opened'
export ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='$top_builddir/tests/programs/standin.so'
exec '$top_builddir/perfgroup' "\$@"
END
    chmod +x standin/perfgroup
    PATH=$PWD/standin:$PATH
}
