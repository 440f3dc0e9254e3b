/* The subcommands. Each returns how perfgroup is to end, and main prints any error. */
#pragma once

#include "output/format.h"
#include "output/terminal.h"
#include "run/supervisor.h"

struct command {
    struct arena *arena;     /* lives as long as the process */
    struct arena *inherited; /* the same, but forked children can read it too */
    const struct caller *caller;
    struct pmus *pmus;
    char *const *environment;
    int argc;
    char **argv; /* argv[0] is the name for messages, like "perfgroup list" */
};

struct conclusion command_run(const struct command *command);
struct conclusion command_study(const struct command *command);
struct conclusion command_report(const struct command *command);
struct conclusion command_compare(const struct command *command);
struct conclusion command_place(const struct command *command);
struct conclusion command_profile(const struct command *command);
struct conclusion command_top(const struct command *command);
struct conclusion command_why(const struct command *command);
struct conclusion command_load(const struct command *command);
struct conclusion command_list(const struct command *command);
struct conclusion command_check(const struct command *command);

static inline struct conclusion conclusion_of(const struct error *err)
{
    return (struct conclusion){.status = err->status, .error = *err};
}
