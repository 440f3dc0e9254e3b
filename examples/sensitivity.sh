#!/bin/sh
# What is a program most sensitive to: a shared CPU, the cache, memory bandwidth or the disk?
#
#     sensitivity.sh xz -6 -c big.tar
#
# The program runs beside one load of each kind. The first sentence names the worst, and the last
# table ranks them all. The `default` there is a neighbour that only computes on another CPU, and so
# presses on none of the four. The disk is the one that holds the present directory.
# $STUDY may have more options of `perfgroup study`.
set -eu

if [ $# -eq 0 ]; then
    echo "Usage: sensitivity.sh COMMAND [ARG...]" >&2
    exit 64
fi

name=$(printf %s "${1##*/}" | tr -c 'A-Za-z0-9_-' _)
first=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
options=${STUDY:-}
unset STUDY

# The file loses its name at once, so that nothing is left of it.
# shellcheck disable=SC2016 # the load's own shell expands it
writer='file=$(mktemp -p .) && exec 3>"$file" && rm "$file" && echo ready &&
    while dd if=/dev/zero of=/dev/fd/3 bs=1M count=256 oflag=dsync conv=notrunc; do :; done'

# shellcheck disable=SC2086 # these are several words
exec perfgroup study --names "$name,neighbour" --protect "$name" $options \
    --set "$name.cpus=$first" --set neighbour.background=true --set neighbour.ready=ready \
    --variant "cpu:neighbour.cpus=$first" \
    --variant "cache:neighbour.command=perfgroup load cache --size 32M" \
    --variant "bandwidth:neighbour.command=perfgroup load bandwidth" \
    --variant "disk:neighbour.shell=$writer" \
    --separator ::: -- "$@" ::: perfgroup load cpu
