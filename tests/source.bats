#!/usr/bin/env bats
# The source and its manuals keep in step.
load common

# options_in PAGE: those that it has a paragraph for.
options_in() {
    grep -A 1 '^\.TP' "$top_srcdir/man/$1.1" | sed 's/\\-/-/g' | grep -oE -- '--[a-z-]+' | sort
}

@test "--help and the man pages have the same options" {
    diff <(options_of run) <(options_in perfgroup)
    local name
    diff <(options_of study) <({ options_in perfgroup-study && comm -12 <(options_of run) <(options_of study); } | sort -u)
    for name in $(subcommands | grep -vE 'run|study'); do
        diff <(options_of "$name") <(options_in "perfgroup-$name")
    done
}

@test "the man pages render without warnings" {
    need man
    local page
    for page in "$top_srcdir"/man/*.[15]; do
        grep -q '^\.so' "$page" && continue
        exits 0 man --warnings -l "$page"
        is "$page$(cat err)" "$page"
    done
}

@test "includes run one way, down the architecture page's table" {
    local above="" folder
    while read -r folder; do
        is "$(grep -E "#include \"(none$above)/[a-z_0-9]+\.h" "$top_srcdir/src/$folder"/*.[ch])" ""
        above+="|$folder"
    done < <(sed -nE 's/^\| `([a-z/]+)\/` .*/\1/p' "$top_srcdir/docs/architecture.md")
    is "$(tr '|' '\n' <<<"${above#|}" | sort)" "$(cd "$top_srcdir/src" && dirname -- */*.c */*/*.c | sort -u)"
}

@test "no files include each other in a circle" {
    (cd "$top_srcdir/src" && grep -r '^#include "' -- *) | sed -E 's/\.[ch]:#include "(.*)\.h"/ \1/' >pairs
    has_lines pairs 500
    exits 0 tsort pairs
}

@test "analysis starts no process, and opens no file" {
    exits 0 nm --undefined-only "$top_builddir"/src/analysis/*.o
    has out ' log$'
    lacks out ' (f?open|fork|f?read|f?write|f?stat|f?printf|clock_gettime|getenv|file_[a-z]+)(64)?$'
}

@test "each key of a workload is in the man page" {
    local key
    while read -r key; do
        has "$top_srcdir/man/perfgroup-experiment.5" "^\.B (.*, )?$key(,|$)"
    done < <(sed -nE 's/^ +\{"([a-z_]+)", KEY_.*/\1/p' "$top_srcdir/src/config/key_defs.c")
}

@test "each code of a warning is in the manual, and no other" {
    diff <(sed -nE 's/^ +\[WARN_[A-Z_]+\] = \{"([a-z-]+)".*/\1/p' "$top_srcdir/src/base/warning.c" | sort) \
        <(sed -nE 's/^\| .([a-z-]{4,}). \|.*/\1/p' "$top_srcdir/docs/warnings.md" | sort)
}
