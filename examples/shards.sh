#!/bin/sh
# One study in four shards, run by GNU parallel, and merged by report. Here they take turns on this
# machine. With a shared folder, `--sshlogin a,b --workdir .` would spread them over two hosts.
# shellcheck source=examples/common.sh
. "$(dirname "$0")/common.sh"

# --resume makes the command safe to repeat: each shard runs only what it lacks.
parallel --jobs 1 --quote perfgroup study --results results --resume --shard '{}/4' -o /dev/null \
    --rounds 4 -- gzip '<' corpus.txt -- sort corpus.txt ::: 1 2 3 4
perfgroup report results
