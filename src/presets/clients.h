/* Programs that only ask for work, which a daemon or another host then does. */
#pragma once

#include "base/text.h"

struct client {
    const char *name; /* "ssh" or "docker"; NULL if the command does its own work */

    /* The others are for a command that is one container, run in the foreground. */
    const char *runtime;   /* the shell command before `run`, like "sudo docker"; or NULL */
    const char *id_file;   /* that it names with --cidfile, or NULL */
    bool chooses_its_cpus; /* with --cpuset-cpus */
    size_t argument;       /* that is `run`, or is a shell's line with that word */
    size_t offset;         /* in such a line, of the end of that word; otherwise 0 */
};

struct client client_in_command(struct arena *arena, struct strings argv);

/* The command of such a container, with more options for `run`. */
struct strings client_command_with(struct arena *arena, struct strings argv, struct client client,
                                   struct strings options);
