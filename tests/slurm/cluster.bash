# shellcheck shell=bash
# Keeps a Slurm of two nodes running on loopback, from a scratch folder, for the tests of one file.

PATH=$PATH:/usr/sbin

# Three ports in a row, below those that the kernel hands out, on which nothing listens.
free_ports() {
    local first
    until first=$((20000 + RANDOM % 10000)) &&
        ! grep -qE ":($(printf '%04X|%04X|%04X' $first $((first + 1)) $((first + 2)))) " /proc/net/tcp; do
        :
    done
    echo "$first"
}

write_configuration() {
    local host port user
    host=$(hostname -s) port=$(free_ports) user=$(id -un)
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$site/munge.socket,cred_expire=5
StateSaveLocation=$site/state
SlurmctldPidFile=$site/controller.pid
SlurmdSpoolDir=$site/%n
SlurmdPidFile=$site/%n.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=2 RealMemory=2000
NodeName=n2 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=2 RealMemory=2000
PartitionName=main Nodes=ALL Default=YES
END
    # The v2 plugin would make a cgroup of its own on the host, used or not.
    echo CgroupPlugin=cgroup/v1 >"$site/cgroup.conf"
}

daemon() {
    "$@" >>"$site/log" 2>&1 3>&- &
    daemons="$! $daemons"
}

both_idle() { [[ $(sinfo --noheader --format '%D %t') == "2 idle" ]]; }

setup_file() {
    local tool
    for tool in munged slurmctld slurmd sbatch; do
        command -v $tool >/dev/null || fail "needs munge, slurmctld, slurmd and slurm-client"
    done
    site=$(mktemp -d)
    export site SLURM_CONF=$site/slurm.conf daemons=
    mkdir "$site"/{state,n1,n2}
    (umask 077 && head -c 128 /dev/urandom >"$site/munge.key")
    write_configuration

    daemon munged -F -f --socket "$site/munge.socket" --key-file "$site/munge.key" \
        --pid-file "$site/munge.pid" --seed-file "$site/munge.seed"
    eventually test -S "$site/munge.socket"
    daemon slurmctld -D
    daemon slurmd -D -N n1
    daemon slurmd -D -N n2
    eventually both_idle || { cat "$site/log" && false; }
}

teardown_file() {
    local each
    for each in $daemons; do
        kill "$each"
        eventually is_gone "$each"
    done
    rm -rf "$site"
}

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

teardown() {
    scancel --partition main
    eventually queue_is_empty
    common_teardown
}
