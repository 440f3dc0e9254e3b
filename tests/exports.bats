#!/usr/bin/env bats
# Studies and comparisons for papers, reviews and other tools.
# shellcheck disable=SC2016
load common

odd='a_b&c%d|e<f'
long=a-name-that-is-far-longer-than-any-margin-of-a-figure

setup() {
    common_setup
    "$top_srcdir/tests/made_up.py" "$odd" "$long" '[*] \x ~^#${}--é日' --slow 0,1=1.4 --slow 1,0=1.05 >s
}

@test "Markdown keeps names as text, in a table of even rows" {
    need cmark-gfm
    local command
    for command in "report s" "compare s s"; do
        # shellcheck disable=SC2086
        exits 0 perfgroup $command -o page.md
        cmark-gfm --extension table --extension strikethrough page.md >page.html
        has page.html "<td>a_b&amp;c%d\|e&lt;f beside $long</td>"
        grep -qF '<td>[*] \x ~^#${}--é日 beside' page.html
    done
}

@test "LaTeX compiles, by itself and within a paper, with 3 workloads and with 28" {
    need pdflatex
    need pdftotext
    exits 0 perfgroup report -o table.tex s
    exits 0 perfgroup compare -o changes.tex s s
    "$top_srcdir/tests/made_up.py" w{1..28} --rounds 2 >big
    exits 0 perfgroup report -o big.tex big
    # shellcheck disable=SC2028
    echo '\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}\paperwidth=60cm\pdfpagewidth=60cm
        \begin{document}\input{table}\input{changes}The end.\end{document}' >paper.tex
    local name
    for name in table big paper; do
        exits 0 pdflatex -halt-on-error -interaction=batchmode "$name"
        pdftotext "$name.pdf"
    done
    is "$(grep -oE 'w[0-9]+ beside w[0-9]+' big.txt | sort -u | wc -l)" 784
    grep -qF "$odd beside $long" paper.txt
    grep -qF '[*] \x ~^#${}--é[U+65E5] beside' paper.txt
    has paper.txt '^The end'
}

@test "each figure is SVG and PDF with real text and whole names, as wide as a column" {
    # fontconfig keeps offsets in place of pointers, which LeakSanitizer takes for leaks.
    echo leak:libfontconfig.so >leaks
    export LSAN_OPTIONS=${LSAN_OPTIONS-}:suppressions=$PWD/leaks:print_suppressions=0
    need pdftotext
    local figure
    for figure in matrix intervals rounds; do
        exits 0 perfgroup report --figure "$figure" -o f.svg s
        exits 0 perfgroup report --figure "$figure" -o f.pdf s
        python3 -c 'import xml.etree.ElementTree as E; print(*(t.text for t in E.parse("f.svg").iterfind(".//{*}text")), sep="\n")' >svg.txt
        pdftotext f.pdf pdf.txt
        is "$(grep -lF "$odd" svg.txt pdf.txt | xargs grep -lF -- "$long" | xargs)" "svg.txt pdf.txt"
        has f.svg "^<svg[^>]* width='(1..|2[0-3].|240)pt'"
    done
    exits 0 perfgroup compare -o c.svg s s
    has c.svg '>1.00 negligible</text>'
    refused 64 "'sweep' needs a sweep" report --figure sweep -o f.svg s
    refused 64 "Did you mean 'matrix'" report --figure matrx -o f.svg s
    refused 64 "for svg or pdf" report --figure matrix s
    refused 64 "'matrix' needs --mixes pairs" study --figure matrix -o f.svg -- true -- true
    on_terminal "perfgroup report --format pdf s" || true
    has out "cannot show PDF"
}

@test "an undecided cell has stripes, and ratios lie on a logarithmic axis" {
    "$top_srcdir/tests/made_up.py" a b --slow 0,1=4 --slow 1,0=2 --slow 1,1=1.05 --noise 0.03 >t
    exits 0 perfgroup report --figure matrix -o f.svg t
    grep -A 2 '<title>a beside a: .*undecided' f.svg | tail -n 1 >after
    has after '^<polyline'
    has f.svg "fill='#a83400'.*<title>a beside b: .*slower"
    exits 0 perfgroup report --figure intervals -o f.svg t
    sed -nE "s/<circle cx='([0-9.]+)'.* r='2.5'.*/\1/p" f.svg | jq -s . >r.json
    holds '(.[2] - .[0]) / (.[1] - .[0]) | near(0.5; 0.06)'
}

@test "benchstat's format has a line for each run and workload" {
    exits 0 perfgroup report --format benchstat s
    is "$(grep -c '^Benchmark' out)" $((6 * (12 + 12)))
    is "$(grep -cvE '^(BenchmarkWorkload(/[a-z]+=[^ /]+)+ 1( [0-9.e+]+ [^ ]+)+|Unit [^ ]+ better=lower|cpu: .*|# .*)$' out)" 0
    grep -F "/name=$odd/beside=$long/slot=0 1 " out >lines
    has lines ' 1 1[34][0-9]{8} ns/op .* 1\.[34][0-9]* slowdown$'
    exits 0 perfgroup compare --format benchstat s s
    is "$(grep '^study: ' out | xargs)" "study: old study: new"
}

@test "the summary's CSV has neighbours, times, findings and parameters after its first columns" {
    jq -c '.study.params = {"size": "8M", "p": "1"} | select(.study.round != 2)' s >swept
    exits 0 perfgroup report --format csv swept
    has out '^mix,workloads,params,hardware,rounds,slot,name,cpus,metric,event,estimate,low,high,verdict,.*,size,param_p.$'
    python3 -c 'import csv, json; print(json.dumps(list(csv.DictReader(open("out")))))' >r.json
    holds "map(select(.metric == \"slowdown\" and .name == \"$odd\" and .neighbours == \"$long\")) | length == 1 and (.[0] |
        .finding == \"slower\" and (.p | tonumber) < 0.05 and .size == \"8M\" and (.wall_ns | tonumber | near(1.4e9; 0.01)) and (.solo_wall_ns | tonumber | near(1e9; 0.01)))"
    exits 0 perfgroup report -o r.json swept
    holds '.mixes[0] | w(0) | .round_numbers == [0, 1, 3, 4, 5] and (.round_slowdowns | length) == 5'
}

@test "the text keeps STP and ANTT for many mixes" {
    "$top_srcdir/tests/made_up.py" a b c d e --slow 0,1=2 >t
    exits 0 perfgroup report t
    has out '^mix +STP +ANTT$'
    has out '^a \+ b +1\.(49|50). \(.*\) +1\.(49|50). \('
    fits out
}

@test "a plain run still gets its table in a file that is named like an export" {
    exits 0 perfgroup -o r.tex -- true
    has r.tex "^wall time"
    measure -- true
    exits 0 perfgroup report -o again.tex r.json
    has err "gets plain text"
    has again.tex "^wall time"
}

@test "Markdown has no live mention, reference or link" {
    need cmark-gfm
    "$top_srcdir/tests/made_up.py" @octocat 'x #12 http://h/p' >s
    exits 0 perfgroup report --format markdown s
    cmark-gfm -e table -e autolink out | sed -E 's|<code>[^<]*</code>||g' >outside
    has out '`@octocat`'
    lacks outside '@octocat|#12|href'
}

@test "a page that cannot be written leaves the old one as it was" {
    "$top_srcdir/tests/made_up.py" a b >s
    mkdir pages && echo old >pages/real.html && chmod 640 pages/real.html && ln -s pages/real.html page.html
    exits 125 prlimit --fsize=1000 perfgroup report -o page.html s
    is "$(cat page.html) $(ls -A pages)" "old real.html"
    exits 0 perfgroup report -o page.html s
    has pages/real.html '</html>'
    is "$(stat -c %a pages/real.html)" 640
}
