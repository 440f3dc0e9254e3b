#!/usr/bin/env bats
# The completions, in real shells: each test has one in tmux, and presses Tab.
load common

term() { tmux -S socket "$@" 3>&-; }
screen() { term capture-pane -p -J; }
shows() { screen | grep -q "$1"; }

open_shell() {
    need tmux
    need "$1"
    mkdir folder 'my files'
    cat >bashrc <<END
PS1='ready> '
bind 'set show-all-if-ambiguous on' 'set completion-query-items 0' 'set page-completions off'
. "$top_srcdir/completions/perfgroup"
END
    cat >.zshrc <<END
PS1='ready> ' LISTMAX=0 fpath=("$top_srcdir/completions" \$fpath)
unsetopt always_last_prompt list_ambiguous
autoload compinit && compinit -D -u
END
    if [[ $1 == bash ]]; then set -- bash --rcfile bashrc; else set -- zsh -d; fi
    term -f /dev/null new-session -d -x 200 -y 150 env "ZDOTDIR=$PWD" "HOME=$PWD" "$@"
    started+=("$(term display -p '#{pid}')" "$(term display -p '#{pane_pid}')")
    eventually shows '^ready>'
}

# tab TEXT: types it after the command's name, and leaves in the file out what Tab then shows.
tab() {
    term send-keys -l "perfgroup $1"$'\t!!!'
    eventually shows '!!!'
    screen >out
    term send-keys C-u C-l
    is_clear() { [[ $(screen | xargs) == 'ready>' ]]; }
    eventually is_clear
}

# offers TEXT: the words that are listed, sorted, without their descriptions.
offers() {
    tab "$1"
    sed -E '/^ready>/d; s/ +-- .*//' out | xargs -n 1 | sort -u
}

completes() {
    tab "$1"
    has out "^ready> perfgroup $2[ ,/]?!!!"
}

# choices ARG...: the values that perfgroup names when it refuses one.
choices() {
    perfgroup "$@" 2>&1 | sed -E 's/.*(Choose|Give|:) //; s/,| or / /g' | xargs -n 1 | sort
}

keeps_in_step() {
    local name
    diff <(offers "") <(subcommands)
    for name in $(subcommands); do
        diff <(offers "$name --" | grep -- ^-- | grep -vE '^--(help|usage|version)$') <(options_of "$name")
    done
    diff <(offers "--place ") <(choices --place x -- true)
    diff <(offers "profile --view ") <(choices profile --view x)
    diff <(offers "report --format ") <(choices report --format x)
    diff <(offers "list --format ") <(choices list --format x)
    diff <(offers "load ") <(choices load x)
}

completes_words() {
    completes "stu" "study"
    completes "-e minor-f" "-e minor-faults"
    completes "study --event=task-clock,cpu-mi" "study --event=task-clock,cpu-migrations"
    completes "--system @sch" "--system @sched"
    completes "--call-graph=d" "--call-graph=dwarf"
    completes "-qe minor-f" "-qe minor-faults"
    completes "-eminor-f" "-eminor-faults"
    completes "-e 'minor-f" "-e 'minor-faults'?"
    completes "--budget minor-f" "--budget minor-faults=?"
    completes "-o 'a -- b' --membi" "-o 'a -- b' --membind"
    completes "-- @fol" "-- @folder"
    completes "-- ./my" '-- ./my\\ files'
    completes "--quiet -o fol" "--quiet -o folder"
    completes "report fol" "report folder"
    completes "-- true -- forbid-p" "-- true -- forbid-perf"
}

@test "bash offers what --help and the errors name" {
    open_shell bash
    keeps_in_step
}

@test "zsh offers what --help and the errors name" {
    open_shell zsh
    keeps_in_step
}

@test "bash completes events, values, files and commands" {
    open_shell bash
    completes_words
}

@test "zsh completes events, values, files and commands" {
    open_shell zsh
    completes_words
}
