#!/usr/bin/env bats
# A results folder is a whole study: it goes on, and is repeated, with nothing else given.
# shellcheck disable=SC2016
load common

setup() {
    common_setup
    mkdir -p project/lab
    cd project || return
    # Prints the number in a file, times another in a mix, and notes where it ran.
    cat >lab/cost <<'END'
#!/bin/sh
pwd -P >>ran
test "$PERFGROUP_KIND" = mix || set -- "$1" 1
echo $(($(cat "$1") * $2))
END
    chmod +x lab/cost
    echo 1000 >lab/input
    cat >lab/e.cfg <<'END'
# Two workloads.
no_pin = true;
study = { rounds = 2; warmup = 0; results = "own"; };
workloads = (
  { name = "a"; command = [ "./cost", "input", "2" ]; metrics = { cost = { match = "(.+)"; }; }; },
  { name = "b"; command = [ "./cost", "input", "3" ]; metrics = { cost = { match = "(.+)"; }; }; });
END
}

study() { exits "$1" perfgroup study -o r.json "${@:2}"; }
ran_in() { is "$(sort -u "$1/ran")" "$(cd "$1" && pwd -P)"; }
slowdowns_are() { holds "[.mixes[].workloads[].slowdown.estimate | round] == $1"; }

@test "--resume and --extend need no workloads, and no experiment file" {
    study 4 -f lab/e.cfg --results r --margin 10% --time-limit 1ns
    cmp lab/e.cfg r/*.cfg
    rm lab/e.cfg
    study 0 --results r --resume
    holds '.missing == 0 and .mixes[0].rounds == 2 and .margin == 0.1'
    study 0 --results r --extend --rounds 3 --mixes pairs --variant 'kind:b.nice=5'
    holds '.missing == 0 and ([.mixes[].rounds] == [3, 3, 3, 3, 3, 3])'
    study 0 --results r --redo b
    holds '.missing == 0 and .set_aside > 0 and (.mixes | length) == 6'
    study 0 --results r --resume
    absent lab/own
}

@test "the folder has each workload's settings, and each mix keeps its id" {
    study 0 -f lab/e.cfg --results r --mixes b+a
    study 0 --results r --extend --mixes pairs
    holds '[.conditions[] | [.id, (.workloads | add)]] == [[0, "ba"], [1, "aa"], [2, "ab"], [3, "bb"]]' r/plan.json
    holds '.workloads[1] | .key == "b" and .settings.command == "./cost input 3"' r/plan.json
    # Only the first run of each attempt repeats any of the design.
    is "$(grep -c '"seed"' r/runs.jsonl)" 2
    refused 64 "For 'a', the setting 'nice' was not given, and is now 5" study --results r --extend --set a.nice=5
}

@test "a study goes on from another directory, and after its project has moved" {
    study 0 -f lab/e.cfg --results r
    cd ..
    study 0 --results project/r --extend --rounds 3
    has err "the workloads run in .*/project$"
    holds '.mixes[0].rounds == 3'
    ran_in project/lab

    cp -R project copy && rm copy/lab/ran project/lab/ran
    study 0 --results copy/r --extend --rounds 4
    ran_in copy/lab
    absent project/lab/ran

    # The folder has come to another host by itself, and the programs lie in the present directory.
    mv copy/r elsewhere && mv copy unpacked && rm -r project unpacked/lab/ran && cd unpacked
    study 0 --results ../elsewhere --extend --rounds 5
    holds '.missing == 0 and .mixes[0].rounds == 5'
    slowdowns_are '[2, 3]'
    ran_in lab
}

@test "elsewhere too, it goes on only with the same programs and inputs" {
    study 0 -f lab/e.cfg --results r
    cd .. && mv project moved && cp -R moved/r before
    echo 999 >moved/lab/input
    study 64 --results moved/r --extend --rounds 3
    has err "the input '.*input' has changed"
    echo 1000 >moved/lab/input && echo >>moved/lab/cost
    study 64 --results moved/r --resume
    has err "the program '.*cost' has changed"
    diff -r before moved/r
}

@test "--like runs a grown study afresh, as a repetition of it" {
    study 0 -f lab/e.cfg --mixes b+a
    study 0 --results lab/own --extend --rounds 3 --mixes a+a
    cp -R lab/own before
    study 0 --like lab/own --results again
    holds '[.mixes[] | ([.workloads[].name] | add), .rounds] == ["ba", 3, "aa", 3] and .set_aside == 0'
    diff -r before lab/own
    exits 0 perfgroup report -o r.json lab/own again
    holds '[.mixes[].rounds] == [6, 6]'

    # The file's own folder is not that of a repetition.
    study 0 --like again --rounds 1
    holds '$all | map(.study.round) | unique == [0]' perfgroup-20*/runs.jsonl
    study 64 --like again --results lab/own
    has err "already holds results"
}

@test "--like says when a program has changed, and compare then tells the difference" {
    study 0 -f lab/e.cfg --results r
    sed -i 's/\* \$2/* $2 * $2/' lab/cost
    study 0 --like r --results again
    holds 'warns("unlike-studies")'
    slowdowns_are '[4, 9]'
    refused 65 "another plan" report r again
    exits 0 perfgroup compare -o r.json r again
    holds '[.changes[].ratio.estimate | round] == [2, 3]'
}

@test "commands come back byte for byte, with their directory and their input" {
    local word=$'caf\xe9 \'"$x\n'
    study 0 --no-pin --rounds 1 --results r -- @lab sh -c '{ printf %s "$0" && cat; } >part && mv part got' "$word" '<' lab/input -- true
    cp lab/got first && rm lab/got
    study 0 --like r --results again
    cmp first lab/got
    is "$(cat first)" "${word}1000"
}

@test "a stored limit and a stored strategy hold until others are given" {
    study 3 -f lab/e.cfg --results r --require 'a<1.5' --decide --max-rounds 3
    study 3 --results r --resume
    holds '[.requirements[].limit] == ["a<1.5"]'
    study 3 --results r --resume --require 'b<1.5'
    holds '[.requirements[].limit] == ["b<1.5"]'
    study 0 --like r --results free --require none
    holds '(.requirements // []) == []'
    sed 's/warmup = 0;/& require = "a<1.5";/' lab/e.cfg >lab/limited.cfg
    study 0 -f lab/limited.cfg --results part --shard 1/2 --require none
    # A shard can neither decide nor judge, so those give way.
    study 0 --like r --results shared --shard 1/2
}

@test "what is no study is refused, and report runs nothing" {
    refused 64 "'r' holds no study" study --results r --resume
    refused 64 "'r' holds no study" study --like r
    study 0 -f lab/e.cfg --results r --setup 'touch set-up'
    refused 64 "takes the workloads from its folder" study --like r -- true -- true
    refused 64 "contradicts" study --like r --results r --extend
    rm lab/ran set-up lab/set-up -f
    exits 0 perfgroup report r
    exits 0 perfgroup compare r r
    study 0 --like r --dry-run
    is "$(find . -name ran -o -name set-up)" ""

    rm r/*.cfg
    refused 64 "the study in 'r': cannot read the experiment file" study --results r --resume
    jq '.method = 4' r/plan.json >later && mv later r/plan.json
    refused 65 "its method is 4.*Upgrade" report r
}

@test "runs that have lost their design say so, and pass no limit" {
    study 0 -f lab/e.cfg --results r --victim a --margin 10%
    exits 0 perfgroup report -o r.json - <r/runs.jsonl
    holds '.margin == 0.1 and .comparisons == 1 and (warns("missing") | not)'
    jq -c 'del(.study.design)' r/runs.jsonl >bare && cp bare r/runs.jsonl
    exits 4 perfgroup report -o r.json --require 'a<9' bare
    holds '(warning("missing") | test("design")) and (.requirements[0].reason | test("design"))'
    exits 0 perfgroup report -o r.json r
    holds '.margin == 0.1 and .comparisons == 1 and (warns("missing") | not)'
}

@test "a program that has become another workload's has changed" {
    sed 's/\* \$2/* 7/' lab/cost >lab/other && chmod +x lab/other
    study 0 -f lab/e.cfg --results r --set 'b.command=./other input 3'
    cp lab/other lab/cost
    refused 64 "the program '.*cost' has changed" study --results r --extend --rounds 3
}

@test "an input that has gone is noticed, before the study goes on and within it" {
    study 0 -f lab/e.cfg --results r
    mv lab/input kept
    refused 64 "the input '.*input' has changed or gone" study --results r --extend --rounds 3
    exits 0 perfgroup study --like r --dry-run
    has err "the input '.*input' has changed or gone"

    # With --setup nothing is checked beforehand, since that may make the inputs.
    local sleepers=(--no-pin --warmup 0 --setup true --results s -- sh -c 'sleep 0.02' kept -- sleep 0.02)
    study 0 --rounds 1 "${sleepers[@]}"
    rm kept
    study 0 --extend --rounds 2 "${sleepers[@]}"
    holds 'warning("inputs-differ") | test("kept")'
}

@test "the warm-up belongs to the plan, and the margin holds until another is given" {
    study 0 -f lab/e.cfg --results r --margin 20%
    refused 64 "another --warmup" study --results r --resume --warmup 1
    study 0 --like r --results again --warmup 1
    holds 'warns("unlike-studies")'
    study 0 -f lab/e.cfg --results r --resume
    holds '.margin == 0.2' r/plan.json
}

@test "added rounds leave two folders repetitions of one study" {
    study 0 -f lab/e.cfg --results r
    study 0 --like r --results again
    study 0 --results r --extend --rounds 3
    exits 0 perfgroup report -o r.json r again
    holds '.mixes[0].rounds == 5'
    exits 0 perfgroup report -o r.json again r
    holds '.mixes[0].rounds == 5'
    study 0 --results r --redo a
    refused 65 "two studies" report r again
}

@test "--like leaves the first study's logs alone, and makes its folder where it was started" {
    study 0 -f lab/e.cfg --results r --log-base log
    echo first >log.0.stdout
    mkdir ../away && cd ../away
    study 0 --like ../project/r
    is "$(cat ../project/log.0.stdout)" first
    holds '.rounds == 2' perfgroup-20*/plan.json
}

@test "what a folder does otherwise than one may expect is said" {
    study 0 -f lab/e.cfg --results r --decide
    refused 64 "Add --resume" study --results r
    study 0 --like r --results shared --shard 1/2
    has err "--decide is left out"
    lacks err "has changed"
    echo '# more' >>lab/e.cfg
    study 0 --results r --resume
    has err "e.cfg has changed, and the folder's copy is used"
}

@test "of two that extend a study at once, the folder has the mixes of those that ran" {
    study 0 -f lab/e.cfg --results first
    local try mix pids
    for try in 1 2 3 4 5 6; do
        cp -R first "r$try"
        pids=()
        for mix in a+a b+b; do
            perfgroup study --results "r$try" --extend --mixes $mix >/dev/null 2>&1 &
            pids+=($!)
        done
        wait "${pids[@]}" || true
        exits 0 perfgroup report -o r.json "r$try"
        holds '.missing == 0 and (.mixes | length) > 1'
    done
}
