#!/usr/bin/env bats
# What earlier releases stored still opens, whole. Add a folder for each release; never change one.
# shellcheck disable=SC2016
load common

@test "the studies, runs and recordings of every release open" {
    # A summary comes from today's method, so only what the runs themselves give is as it was.
    local release figures='[.runs, (.mixes[] | .rounds, (.workloads[] | select(.background | not) | .name, .wall_ns,
        (.counters[] | .event, .mix))) | numbers |= round]'
    for release in "$top_srcdir"/tests/data/stored-*; do
        exits 0 perfgroup report --format json "$release/study"
        is "$(jq -c "$figures" out)" "$(jq -c "$figures" "$release/summary.json")"
        holds 'all(.mixes[].workloads[] | select(.background | not); .wall_slowdown.estimate as $ratio | .wall_ns / .solo_wall_ns | near($ratio; 1e-9))' out
        exits 0 perfgroup study --dry-run -c "$A,$B" -f "$release/study.cfg"
        exits 0 perfgroup report --format csv "$release/run.json"
        is "$(grep -cE ',page-faults:u,' out)" "$(wc -l <"$release/run.json")"
        exits 0 perfgroup profile "$release/faults.data"
        has out "^sleep, page-faults:u: $(jq -s 'last.recording.samples' "$release/run.json") samples"
    done
}

@test "a job list and a study with variants, as 0.2 stored them, go on" {
    adopt stored-0.2
    exits 0 perfgroup report batch
    has out '^3 jobs: 2 succeeded, 1 failed'
    touch mended
    exits 0 perfgroup --queue --jobs jobs.txt --results batch --resume -o r.json
    holds '.jobs == {all: 3, succeeded: 3, failed: 0, earlier: 2}'
    refused 64 "For 'short', the setting 'keys and options" study --results study --extend --completions 2
    exits 0 perfgroup study --extend --rounds 3 --format json -f study.cfg
    holds '.missing == 0 and ([.mixes[].rounds] == [3, 3])' out
}

@test "a folder of 0.2 goes on without its workloads, from elsewhere, and then keeps its whole design" {
    adopt stored-0.2
    cp study/runs.jsonl before
    cd ..
    exits 0 perfgroup study --like old/study --results again
    exits 0 perfgroup report --format json old/study again
    holds '[.mixes[].rounds] == [4, 4]' out
    exits 0 perfgroup study --results old/study --extend --rounds 3
    rm old/study.cfg
    exits 0 perfgroup study --results old/study --extend --rounds 4 -o r.json
    holds '.missing == 0 and ([.mixes[] | .variant, .rounds] == ["default", 4, "kind", 4])'
    cmp -n "$(wc -c <old/before)" old/before old/study/runs.jsonl
}

@test "an old folder is known by the files that its commands name, and says if its experiment file is gone" {
    mkdir project && cd project && touch data
    exits 0 perfgroup study --no-pin --rounds 1 --results r -- cat data -- true
    jq '.files = [] | .directory = null' r/plan.json >plan && mv plan r/plan.json
    cd ..
    exits 0 perfgroup study --results project/r --extend --rounds 2

    adopt stored-0.2
    rm study.cfg
    refused 64 "has no copy of its experiment file 'study.cfg'" study --results study --resume
}

@test "a study of the first release is extended and redone, by today's method" {
    adopt stored-0.1/unfinished
    cp study/runs.jsonl before
    refused 64 "the setting 'command' was" study --extend --set short.command=true -f study.cfg
    sed -i 's|^workloads = (|& { name = "new"; command = [ "true" ]; },|' study.cfg
    exits 0 perfgroup study --extend --rounds 4 --format json -f study.cfg
    holds '.missing == 0 and all(.mixes[]; .rounds == 4) and any(.mixes[].workloads[]; .name == "new")' out
    holds '.method == 3 and (warning("environment-differs") | test("release 0.1"))' out
    exits 0 perfgroup study --redo new --results study --format json
    holds '.missing == 0 and .set_aside > 0' out
    cmp -n "$(wc -c <before)" before study/runs.jsonl
}

@test "a study that the first release began is resumed, and keeps its runs" {
    cp -R "$top_srcdir/tests/data/stored-0.1/unfinished" . && chmod -R u+w unfinished && cd unfinished
    cp study/runs.jsonl before
    exits 0 perfgroup study --resume --format json -f study.cfg
    holds ".missing == 0 and .plan == $(jq .plan study/plan.json) and ([.mixes[].rounds] | add >= 3)" out
    cmp -n "$(wc -c <before)" before study/runs.jsonl
    holds '$all | map(.study.attempt) | unique == [0, 1]' study/runs.jsonl
    exits 0 perfgroup study --resume -f "$PWD/study.cfg"
}

@test "a search, as 0.3 stored it, has its answer and its settings" {
    exits 0 perfgroup report -o r.json "$top_srcdir/tests/data/stored-0.3/study"
    holds '.search | .holds_at == "2" and .broken_at == "3"'
    exits 0 perfgroup report --format systemd "$top_srcdir/tests/data/stored-0.3/study"
    has out '^Nice=2$'
}
