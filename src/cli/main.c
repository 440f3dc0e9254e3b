#include <fcntl.h>
#include <unistd.h>

#include "base/shell.h"
#include "base/utf8.h"
#include "cli/commands.h"
#include "perf/pmu.h"
#include "plan/files.h"
#include "run/process/signals.h"

const char *argp_program_version = "perfgroup " PACKAGE_VERSION;

static const struct subcommand {
    const char *name;
    struct conclusion (*act)(const struct command *command);
} commands[] = {
    {"run", command_run},         {"study", command_study}, {"report", command_report},
    {"compare", command_compare}, {"place", command_place}, {"profile", command_profile},
    {"top", command_top},         {"load", command_load},   {"list", command_list},
    {"check", command_check},     {"why", command_why},
};

/* The workloads die with perfgroup: see run/process/kill_on_exit.h. */
static void out_of_memory(void)
{
    static const char message[] = "perfgroup: out of memory. Free some, or raise ulimit -v\n";

    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    files_remove_unused();
    _exit(STATUS_FAILED);
}

/* Otherwise one of our own files would take the place of a stream that the caller closed. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open(NULL_DEVICE, O_RDONLY | O_CLOEXEC);
}

static struct conclusion dispatch(struct command command)
{
    struct strings names = {0};
    struct error err;

    if (command.argc < 2 || command.argv[1][0] == '-') {
        command.argv[0] = "perfgroup";
        return command_run(&command);
    }
    command.argc--;
    command.argv++;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (same(command.argv[0], commands[i].name)) {
            command.argv[0] = arena_printf(command.arena, "perfgroup %s", commands[i].name);
            return commands[i].act(&command);
        }
        strings_add(command.arena, &names, commands[i].name);
    }
    error_set(&err, STATUS_USAGE,
              "'%s' is not a subcommand.%s To run it as a workload, write: perfgroup -- %s",
              command.argv[0], strings_suggest(command.arena, names, command.argv[0]),
              shell_quoted(command.arena, command.argv[0]));
    return conclusion_of(&err);
}

/* For the workloads, whatever becomes of our own. */
static char *const *saved_environment(struct arena *arena)
{
    size_t count = 0;

    while (environ[count])
        count++;
    return arena_copy(arena, environ, count + 1, sizeof *environ);
}

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    SCOPED_ARENA(forked);
    struct pmus pmus = {.arena = &arena, .root = PMU_ROOT};
    struct caller caller;

    arena.unforked = true;
    caller_save(&caller);
    signals_block_early();
    memory_on_exhaustion(out_of_memory);
    fill_closed_streams();

    const struct conclusion conclusion = dispatch(
        (struct command){&arena, &forked, &caller, &pmus, saved_environment(&forked), argc, argv});
    if (conclusion.error.status != STATUS_OK)
        fprintf(stderr, "perfgroup: %s\n", utf8_printable(&arena, conclusion.error.message));
    if (conclusion.signal)
        signals_die_by(conclusion.signal);
    return (int)conclusion.status;
}
