#!/usr/bin/env bats
# perfgroup study --slurm, on a real Slurm.
load ../common
load cluster

# A round of this study has 5 runs, and any that were disturbed. While the file hold-TASK exists,
# that task gets stuck in its second round, and leaves the pid of its perfgroup in stuck-TASK.
setup() {
    common_setup
    cat >gate <<'END'
#!/bin/sh
task=$SLURM_ARRAY_TASK_ID
echo "$SLURMD_NODENAME" >>nodes
if [ -e "hold-$task" ] && [ "$(cat s/runs-"$task"-of-* | grep -vc '"disturbed":true')" -ge 5 ]; then
    echo $PPID >"stuck-$task"
    exec workload pause
fi
END
    chmod +x gate
    study=(perfgroup study --results s --format json --rounds 4 --warmup 0 --slurm=--array=1-2)
    specs=(-- ./gate -- true)
}

job() { sed -nE 's/.*submitted job ([0-9]+).*/\1/p' err; }
whole() { holds '.missing == 0 and .failures == [] and .mixes[0].rounds == 4' out; }

# Starts the study, and waits until task 1 is done and task 2 is stuck.
start_stuck() {
    touch hold-2
    start "${study[@]}" "${specs[@]}"
    eventually test -s stuck-2
    only_second() { [[ $(squeue --noheader --format %K) == 2 ]]; }
    eventually only_second
    rm hold-2
}

@test "a site's limit on memory is kept to" {
    local limit
    cp "$SLURM_CONF" unlimited
    for limit in '$ a MaxMemPerNode=1000' '$ s/$/ MaxMemPerCPU=500/'; do
        sed "$limit" unlimited >"$SLURM_CONF"
        scontrol reconfigure
        "${study[@]}" "${specs[@]}" >out 2>err 3>&- &
        started+=("$!")
        eventually test -s s/runs-2-of-2.jsonl || true
        cp unlimited "$SLURM_CONF"
        scontrol reconfigure
        pid=$! && ends 0
        whole
        has <(scontrol show job "$(job)_1") "MinMemoryNode=1000M"
        rm -r s
    done
}

@test "a secret reaches the tasks, and not their script" {
    exits 0 "${study[@]}" --set 'sh.env=DB_PASSWORD=hunter2 "x' -- sh -c 'env | grep hunter >>seen' -- true
    whole
    is "$(sort -u seen)" 'DB_PASSWORD=hunter2 "x'
    is "$(grep -rl hunter2 s out err)" ""
}

@test "a task for each round runs on exclusive nodes, and the summary is that of report" {
    exits 0 perfgroup study --results s --format json --rounds 4 --slurm "${specs[@]}"
    whole
    has err "submitted job [0-9]+, for shards 1-4 of 4"
    is "$(sort -u nodes | xargs)" "n1 n2"
    has <(scontrol show job "$(job)_1") "OverSubscribe=NO"
    has <(scontrol show job "$(job)_1") "MinMemoryNode=0"
    perfgroup report --format json s | cmp - out
    refused 64 "already holds results" study --results s --rounds 4 --slurm "${specs[@]}"
    exits 0 perfgroup study --results s --format json --rounds 4 --slurm --resume "${specs[@]}"
    lacks err submitted
    whole
}

@test "a killed task loses its unfinished round alone, and --resume submits nothing else" {
    start_stuck
    kill -KILL "$(cat stuck-2)"
    ends 125
    has err "shard 2 ended unfinished.*--resume --results s"
    holds '.missing == 1' out
    cp s/runs-1-of-2.jsonl first
    exits 0 perfgroup study --results s --format json --rounds 4 --warmup 0 --slurm --resume "${specs[@]}"
    has err "for shard 2 of 2"
    whole
    cmp first s/runs-1-of-2.jsonl
    holds '$all | map(select(.study.attempt == 1) | .study.round) == [3, 3, 3, 3, 3]' s/runs-2-of-2.jsonl
}

@test "an early warning does no harm, and a cancelled task's log is shown" {
    start_stuck
    scancel --batch --signal USR1 "$(job)_2"
    kill -USR1 "$pid"
    eventually test -s out
    is_awake "$(cat stuck-2)"
    scancel "$(job)_2"
    ends 125
    has err '\| .*CANCELLED'
    exits 0 "${study[@]}" --resume "${specs[@]}"
    whole
}

@test "a requeued task goes on where it was" {
    start_stuck
    scontrol requeue "$(job)_2"
    ends 0
    whole
    holds '$all | map(select(.study.round == 2) | .study.attempt) == [0, 0, 0, 0, 0]' s/runs-2-of-2.jsonl
}

@test "Ctrl-C cancels the array, waiting tasks too, whatever the user's defaults hide" {
    touch hold-1
    SQUEUE_STATES=suspended SCANCEL_STATE=suspended \
        start perfgroup study --results s --format json --rounds 4 --slurm='-a 1-2%1' "${specs[@]}"
    eventually test -s stuck-1
    kill -INT "$pid"
    ends 130
    has err "cancelled job $(job)"
    queue_is_empty
    all_gone "$(cat stuck-1)"
    holds '.missing == 3' out
}

@test "a hang-up leaves the tasks running, and --resume follows them" {
    start_stuck
    local first
    first=$(job)
    kill -HUP "$pid"
    ends 129
    is_awake "$(cat stuck-2)"
    start "${study[@]}" --resume "${specs[@]}"
    eventually grep -q "following job $first" err
    kill -TERM "$pid"
    ends 143
    lacks err submitted
    queue_is_empty
}

@test "users' text stays text" {
    local text=$'$(touch ran) `touch ran`; \' " \\ %j : \r\n#SBATCH --hold\n#PBS -h\n\xff'
    mkdir "$text" && cd "$text"
    # shellcheck disable=SC2016
    exits 0 perfgroup study --results "r $text" --rounds 1 --slurm="-J 'a \$(touch ran)'" \
        -- sh -c 'printf "%s|" "$@" >seen' sh "$text" '' -- true
    printf '%s||' "$text" | cmp - seen
    is "$(find "$scratch" -name ran)" ""
    is "$(find "r $text" -name "slurm-$(job)_1.log" -printf x)" x
    has <(scontrol show job "$(job)_1") 'JobName=a \$\(touch ran\)'
    cd "$scratch"
    exits 0 perfgroup study --results '%j 100%' --rounds 1 --slurm -- true -- true
    has '%j 100%'/slurm-*_1.log 'results go to'
}

@test "an experiment file may ask for it, and a terminal shows progress" {
    cat >x.cfg <<'END'
workloads = ({ command = [ "workload", "sleep:150" ]; }, { command = [ "true" ]; });
output = "page.html";
study = { rounds = 4; results = "s"; profile = true; require = "true<1000"; slurm = "--array=1-2 --time=10"; };
END
    on_terminal "perfgroup study -f x.cfg" || (($? == 4))
    has out ' of 20 runs'
    has page.html '</html>'
    has page.html 'true&#60;1000'
    cat s/runs-?-of-2.jsonl >all.jsonl
    holds '$all | map(select(.study.kind != "profile")) | length == 20' all.jsonl
}

@test "a failing workload is the study's failure, and what a node refuses is shown" {
    exits 1 "${study[@]}" -- true -- sh -c 'echo oops >&2; exit 3'
    holds '.failures[0].stderr == "oops"' out
    rm -r s
    exits 125 "${study[@]}" -c 4000,4001 -- true -- true
    has err "warning: the nodes must allow"
    has err '\| perfgroup: .*4000'
}

@test "what sbatch refuses leaves nothing behind, and a held task is said to be" {
    exits 125 perfgroup study --results s --slurm='-p nowhere' -- true -- true
    has err "nothing was submitted.*invalid partition"
    absent s
    start perfgroup study --results s --slurm=--hold -- true -- true
    eventually grep -q "cannot start yet.*JobHeldUser" err
}

@test "Ctrl-C on a terminal cancels the array" {
    press() {
        eventually grep -q "cannot start yet" out
        printf '\003'
        eventually grep -q interrupted out
    }
    press | on_terminal "exec perfgroup study --slurm=--hold -- true -- true" || true
    has out "cancelled job"
    queue_is_empty
}

@test "a job that got through although sbatch failed is followed" {
    mkdir bin
    printf '#!/bin/sh\n%s "$@" >/dev/null; echo timed out >&2; exit 1\n' "$(command -v sbatch)" >bin/sbatch
    chmod +x bin/sbatch
    PATH=$PWD/bin:$PATH exits 0 "${study[@]}" -- workload sleep:100 -- true
    has err "in the queue, in spite of this: timed out"
    whole
}

@test "an old failure does not pass for the work of tasks that never ran" {
    exits 1 "${study[@]}" -- false -- true
    exits 125 "${study[@]/#--slurm=/--slurm=--export=PATH=/none }" --resume -- false -- true
    has err "\\| perfgroup: .*not found"
}
