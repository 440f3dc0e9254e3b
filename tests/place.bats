#!/usr/bin/env bats
# Predicting a matrix of pairs, and choosing which workloads share.
# shellcheck disable=SC2016
load common

# matrix COUNT EXPRESSION: a CSV in truth.csv. s and p are sensitivities and pressures from 0 to 1.
matrix() {
    python3 - "$@" >truth.csv <<'END'
import math, random, sys
random.seed(1)
count = int(sys.argv[1])
s, p = ([random.random() for _ in range(count)] for _ in "sp")
print("victim,aggressor,slowdown")
for v in range(count):
    for a in range(count):
        noise = random.gauss(0, 1)
        print(f"w{v},w{a},{eval(sys.argv[2]):.4f}")
END
}

# Answers measure_next from truth.csv, beginning with the diagonal alone.
answer_all() {
    awk -F, 'NR == 1 || $1 == $2' truth.csv >known.csv
    while exits 0 perfgroup place -o r.json known.csv && jq -e '.measure_next != []' r.json >/dev/null; do
        jq -r '.measure_next[] | "^\(.[0]),\(.[1]),", "^\(.[1]),\(.[0]),"' r.json | grep -f - truth.csv >>known.csv
    done
}

# best ANTT|MAX: by trying every pairing of truth.csv.
best() {
    python3 - "$1" <<'END'
import csv, sys
cells = {(v, a): float(s) for v, a, s in list(csv.reader(open("truth.csv")))[1:]}
def pairings(names):
    if len(names) % 2:
        for name in names:
            yield from (rest + [1] for rest in pairings([n for n in names if n != name]))
    elif not names:
        yield []
    for other in names[1:] if len(names) % 2 == 0 else []:
        for rest in pairings([n for n in names[1:] if n != other]):
            yield rest + [cells[names[0], other], cells[other, names[0]]]
every = [(max(each), sum(each) / len(each)) for each in pairings(sorted({v for v, _ in cells}))]
print({"antt": min(e[1] for e in every), "max": min(every)[0], "antt-at-max": min(every)[1],
       "random": sum(e[1] for e in every) / len(every)}[sys.argv[1]])
END
}

@test "the pairing is the best of all, for both objectives, and an odd one out runs alone" {
    local count
    for count in 8 9; do
        matrix "$count" 'math.exp(0.3 * noise)'
        exits 0 perfgroup place -o r.json truth.csv
        holds ".optimal and (.antt | near($(best antt); 1e-9)) and (.random_antt | near($(best random); 1e-9))"
        holds "([.pairs[][], .alone[]] | unique | length) == $count and (.alone | length) == $count % 2 and .measure_next == []"
        exits 0 perfgroup place --minimize max -o r.json truth.csv
        holds "(.max_slowdown | near($(best max); 1e-9)) and (.antt | near($(best antt-at-max); 1e-9))"
    done
    exits 0 "$top_srcdir/tests/schema.py" r.json
    exits 0 perfgroup place truth.csv
    has out '^Random pairings have a mean ANTT of'
    has out '^w[0-8] alone +1.000$'
    fits out
}

@test "of many workloads, it finds a planted pairing, and says that it is only the best found" {
    matrix 40 '1.01 if v + a == 39 else 1.2 + s[v] * p[a]'
    exits 0 perfgroup place -o r.json truth.csv
    holds '(.optimal | not) and (.antt | near(1.01; 1e-9))'
    exits 0 perfgroup place truth.csv
    has out "only the"
}

@test "a few pairs predict the rest, with bands that cover the truth" {
    matrix 28 'math.exp(0.1 * s[v] + 0.6 * s[v] * p[a] + 0.01 * noise)'
    answer_all
    (($(wc -l <known.csv) <= 28 * 28 * 30 / 100))
    jq -Rn '[inputs | split(",") | {key: "\(.[0]),\(.[1])", value: (.[2] | tonumber? // 0)}] | from_entries' truth.csv |
        jq --slurpfile r r.json '. as $truth | $r[0].cells | map(select(.predicted) | .truth = $truth["\(.victim),\(.aggressor)"])' >cells.json
    holds 'length > 540 and (map(.estimate / .truth - 1 | fabs) | sort | .[length / 2 | floor]) < 0.015' cells.json
    holds '(map(select(.low < .truth and .truth < .high)) | length) / length | between(0.8; 0.97)' cells.json
    holds 'warns("predicted") and .predicted_pairs != [] and (.command | test("perfgroup study .?--mixes=w"))'
    exits 0 perfgroup place --format csv known.csv
    mv out again.csv
    exits 0 perfgroup place --format json again.csv
    is "$(jq -c '[.cells[] | select(.predicted)] | length' out)" "$(jq length cells.json)"
}

@test "a matrix without structure gets no predictions" {
    matrix 20 'math.exp(0.2 * noise)'
    answer_all
    holds 'warns("unpredictable") and all(.cells[]; .predicted | not) and (.optimal | not) and .random_antt == null'
}

@test "a CSV reads the same as people save it, or is refused with the cause" {
    printf 'victim,aggressor,slowdown\na,"b,1",1.25\n"b,1",a,0.5\n' >clean.csv
    exits 0 perfgroup place --format json clean.csv
    holds '.pairs == [["a", "b,1"]] and .antt == 0.875' out
    mv out clean.json
    local text
    for text in 'My matrix\n\nVICTIM;Aggressor;Slowdown\n;;\na;b,1;1,25\nb,1;a;0,5' \
        '\xef\xbb\xbfnote\tslowdown\tvictim\taggressor\r\nx\t1.25\ta\tb,1\r\n\t 5e-1 \t"b,1" \ta\t\r\n' \
        'victim,aggressor,slowdown\na,"b,1","1,25"\nvictim,aggressor,slowdown\na,a,NA\n"b,1",a,.5\n'; do
        printf '%b' "$text" >saved.csv
        exits 0 perfgroup place --format json - <saved.csv
        cmp clean.json out
    done
    for text in 'a,b,1\na,b,2:3: .*repeated from line 2' 'a,b,1,25:2: .*more fields' 'a,b,0:2: .*no slowdown' 'a,b,25%:2: .*no slowdown' \
        'a,,1:2: .*missing' 'a,b,1\nb,A,1:3: .*only in their case' '"a,b,1:2: .*never closed'; do
        printf '%b' "victim,aggressor,slowdown\n${text%%:*}\n" >bad.csv
        refused 65 "bad.csv:${text#*:}" place bad.csv
    done
    echo 'a,b,1' >bad.csv
    refused 65 "no header" place bad.csv
    { echo victim,aggressor,slowdown && seq -f '%g,a,1' 1001; } >bad.csv
    refused 65 "over 1000 workloads" place bad.csv
}

@test "a study predicts, is placed, measures its pairing, and then the rest" {
    cat >cost <<'END'
#!/bin/bash
# Each leaves its pressure for the other to find. $1 is that, and its sensitivity.
if [[ $PERFGROUP_KIND == mix ]]; then
    mkdir -p "$(dirname "$PERFGROUP_TMP")/mix" && cd "$(dirname "$PERFGROUP_TMP")" || exit
    mine=mix/${PERFGROUP_TMP//\//-}
    [[ -s $mine ]] || echo "$1" >"$mine" # a restart must not empty it while the other reads
    until files=(mix/*) && ((${#files[@]} == 2)) && [[ -s $files && -s ${files[1]} ]]; do :; done
    echo $((1000 + $1 * ($(<"$files") + $(<"${files[1]}") - $1) * 10))
else
    echo 1000
fi
END
    chmod +x cost
    local n
    for n in {1..8}; do
        echo "{ name = \"w$n\"; command = [ \"./cost\", \"$n\" ]; metrics = { cost = { match = \"(.+)\"; }; }; }"
    done | paste -sd, | sed 's/.*/workloads = (&);/' >e.cfg
    local study=(perfgroup study --no-pin --warmup 0 --rounds 2 --mixes pairs -f e.cfg --results s -o r.json)
    "${study[@]}" --predict --time-limit 1s 2>err || (($? == 4))
    exits 4 "${study[@]}" --predict --resume --require 'w1<9'
    holds '(.mixes | length) == 31 and all(.mixes[]; .rounds == 2) and .missing == 0 and warns("predicted")'
    holds '.prediction.cells | length == 10 and all(.predicted and (has("verdict") | not)) and
        (map(.estimate / ((.victim[1:] | tonumber) * (.aggressor[1:] | tonumber) / 100 + 1) - 1 | fabs) | sort | .[5]) < 0.02'
    exits 0 "$top_srcdir/tests/schema.py" <(cat r.json s/runs.jsonl)
    local format
    for format in table html markdown latex svg csv benchstat; do
        exits 0 perfgroup report --format "$format" s
        has out predicted
        [[ $format == @(csv|benchstat) ]] || has out '(~|tilde\{\})1\.[0-9][0-9]'
    done

    # Programs this short are away between their restarts for much of the time.
    forget_absences() { sed -i 's/"absent-neighbour"/"other"/g' s/runs.jsonl; }
    forget_absences
    exits 0 perfgroup place -o place.json s
    holds '.predicted_pairs != []' place.json
    exits 4 sh -c "$(jq -r .command place.json) --time-limit 1h -o r.json"
    holds "(.mixes | length) == 31 + $(jq '.predicted_pairs | length' place.json) and .missing == 0"
    cp s/runs.jsonl before
    exits 0 "${study[@]}" --extend
    holds '(.mixes | length) == 36 and .missing == 0 and (has("prediction") | not)'
    cmp -n "$(wc -c <before)" before s/runs.jsonl
    forget_absences
    exits 0 perfgroup report --require 'w1<9' s
    exits 0 perfgroup place -o r.json s
    holds '.optimal and .pairs == [["w1", "w8"], ["w2", "w7"], ["w3", "w6"], ["w4", "w5"]] and .command == null'
    refused 64 "Add --mixes pairs" study --predict -- true -- true
}
