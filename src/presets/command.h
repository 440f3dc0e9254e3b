/* Finds a well-known tool in a workload's command, behind wrappers and in a shell's line. */
#pragma once

#include "presets/preset.h"

struct tool_use {
    const struct preset *preset; /* NULL if the command names none */
    struct strings arguments;
    bool is_certain; /* it is run, its output is the workload's, and no other tool's is */
};

struct tool_use tool_in_command(struct arena *arena, struct strings argv);

/* Those that the command is seen to give to the tool of this preset, under any of its names. */
struct strings tool_arguments(struct arena *arena, const struct preset *preset,
                              struct strings argv);
