#!/bin/sh
# What is a program most sensitive to: a shared CPU, the cache, memory bandwidth or the disk?
#
#     sensitivity.sh xz -6 -c big.tar
#
# The program runs beside one load of each kind, and the last table ranks them, the worst last. The
# `default` is a neighbour that only computes on another CPU, and so presses on none of the four.
# The disk load writes a file in the present directory.
# $STUDY may have more options of `perfgroup study`.
set -eu

if [ $# -eq 0 ]; then
    echo "Usage: sensitivity.sh COMMAND [ARG...]" >&2
    exit 64
fi

first=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
file=$(mktemp sensitivity-XXXXXX)
trap 'rm -f "$file"' EXIT
trap 'exit 130' INT TERM

# shellcheck disable=SC2086 # $STUDY holds several words
perfgroup study --names victim,load --protect victim ${STUDY:-} \
    --set "victim.cpus=$first" --set load.background=true --set load.ready=ready \
    --variant "cpu:load.cpus=$first" \
    --variant "cache:load.command=perfgroup load cache --size 32M" \
    --variant "bandwidth:load.command=perfgroup load bandwidth" \
    --variant "disk:load.shell=echo ready; exec dd if=/dev/zero of=$file bs=1M count=256 oflag=dsync conv=notrunc" \
    --separator ::: -- "$@" ::: perfgroup load cpu
