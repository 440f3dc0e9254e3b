# shellcheck shell=bash disable=SC2154
# What the tests of profiles share. Page faults are sampled one by one, so their counts are exact.

setup() {
    common_setup
    need_counters
}

faults=(--sample page-faults:u --sample-period 1)
record() { measure --record p.data "${faults[@]}" "$@"; }
view() { exits 0 perfgroup profile --view "$@" p.data; }
samples_in() { awk -v name="$1" '$4 == name { print $2 }' out; }

# has_shape PERIOD
has_shape() {
    view folded
    has out ";main;left;shared $((300 / $1))\$"
    has out ";main;right;shared $((100 / $1))\$"
    has out ";main(;recurse){5};leaf $((200 / $1))\$"
    has out ";main;outer;middle;inner $((150 / $1))\$"
    has out ";main;demo::work\\(int\\) $((50 / $1))\$"
}
