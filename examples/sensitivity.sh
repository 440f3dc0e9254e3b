#!/bin/sh
# What is a program most sensitive to: a shared CPU, the cache, memory bandwidth or the disk?
#
#     sensitivity.sh xz -6 -c big.tar
#
# The program runs beside one load of each kind, and the last table ranks them, the worst last. The
# `default` is a neighbour that only computes on another CPU, and so presses on none of the four.
# The disk load writes to the present directory. $STUDY may have more options of `perfgroup study`.
set -eu

if [ $# -eq 0 ]; then
    echo "Usage: sensitivity.sh COMMAND [ARG...]" >&2
    exit 64
fi

# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

# shellcheck disable=SC2086 # $STUDY holds several words
perfgroup study --names victim,load --protect victim ${STUDY:-} \
    --set "victim.cpus=$first_cpu" --set "load.cpus=$second_cpu" \
    --set load.background=true --set load.ready=ready \
    --variant "cpu:load.cpus=$first_cpu" \
    --variant "cache:load.command=perfgroup load cache --size 32M" \
    --variant "bandwidth:load.command=perfgroup load bandwidth" \
    --variant "disk:load.command=perfgroup load disk" \
    --separator ::: -- "$@" ::: perfgroup load cpu
