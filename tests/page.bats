#!/usr/bin/env bats
# The page, in a real browser.
load common

# render FILE: its DOM in the file out, with a script that lists any text that leaves its chart.
render() {
    local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --user-data-dir="$PWD/profile")
    ((EUID != 0)) || options+=(--no-sandbox)
    {
        grep -v Content-Security-Policy "$1"
        cat <<'END'
<script>
const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
const clipped = [...document.querySelectorAll("svg text")]
    .filter(text => !inside(text.getBoundingClientRect(), text.closest("svg").getBoundingClientRect()));
const broken = [...document.querySelectorAll("a[download]")].filter(link => new DOMParser()
    .parseFromString(decodeURIComponent(link.href.replace(/^[^,]*,/, "")), "image/svg+xml").querySelector("parsererror"));
document.title = `charts=${document.querySelectorAll("svg").length} clipped=${clipped.length} broken=${broken.length}`
    + ` injected=${document.querySelectorAll("img").length}`;
</script>
END
    } >probe.html
    exits 0 chromium "${options[@]}" --dump-dom "file://$PWD/probe.html"
}

@test "the page of 2 workloads has its charts, needs no network, and keeps names as text" {
    need chromium
    exits 0 perfgroup study --results s -o page.html -c "$A,$B" --rounds 3 --mixes pairs \
        --names '<img src=x>,b&"c' -- true -- true
    lacks page.html '(src|href)=.?(https?:)?//|<script'
    render page.html
    has out '<title>charts=3 clipped=0 broken=0 injected=0</title>'
    has out '&lt;img src=x&gt;'
}

@test "so has that of 20" {
    need chromium
    local specs=()
    for _ in {1..20}; do specs+=(-- true); done
    exits 0 perfgroup study --results s -o page.html -c "$A,$B" --rounds 2 --mixes pairs "${specs[@]}"
    render page.html
    has out '<title>charts=3 clipped=0 broken=0 injected=0</title>'
    is "$(grep -c '<rect.*<title>' out)" 400
}

@test "a sweep has its curves, and intervals their time series" {
    need chromium
    need_counters
    echo 'workloads = ({ shell = ": {n}"; }, { command = "true"; }); sweep = { n = [1, 2, 3]; };' >x.cfg
    exits 0 perfgroup study --results s -o page.html -c "$A,$B" --rounds 2 -f x.cfg
    render page.html
    has out '<title>charts=4 clipped=0 broken=0 injected=0</title>'
    measure -I 5ms -e faults,task-clock -- workload faults:900 sleep:30
    exits 0 perfgroup report -o page.html r.json
    render page.html
    has out '<title>charts=2 clipped=0 broken=0 injected=0</title>'
}

@test "a run is a document with real tables, live and stored" {
    local format
    measure --no-pin --until all --names 'a|b,<c>' -e task-clock,page-faults -- true -- true
    for format in html md; do
        exits 0 perfgroup --no-pin --until all --names 'a|b,<c>' -e task-clock,page-faults -o "live.$format" -- true -- true
        exits 0 perfgroup report -o "stored.$format" r.json
    done
    for format in live stored; do
        has "$format.html" '<th>&#60;c&#62;</th>'
        has "$format.html" '<td>CPU use</td>'
        has "$format.html" "$(uname -r)"
        has "$format.md" '^\| \\<c\\> \| true \|$'
        lacks "$format.html" '<pre>|<td>pid</td>'
        has "$format.md" '^\|  \| a\\\|b \| \\<c\\> \|$'
        has "$format.md" '^\| page-faults(:u)? \| [0-9]+ \| [0-9]+ \|$'
    done
}

@test "the rows of a stream make one table, and repeats another" {
    printf '%s\n' true 'exit 3' true >list
    exits 1 perfgroup --queue --jobs list -e page-faults -o jobs.md
    is "$(grep -c '^| job |' jobs.md) $(sed '/^### Workloads/q' jobs.md | grep -c '^| line-')" "1 3"
    has jobs.md '^\| line-2 \| .*exit 3'
    has jobs.md 'failed: line-2'
    exits 0 perfgroup -r 3 -o repeats.html -- true
    has repeats.html '<th>std dev</th>'
    # A run that cannot begin leaves the page as it was.
    cp repeats.html before
    exits 127 perfgroup -o repeats.html -- ./no-such-program
    cmp before repeats.html
}
