/* A workload's controls in the words of systemd, docker and Kubernetes. */
#pragma once

#include <stdio.h>

#include "output/format.h"
#include "plan/controls.h"
#include "plan/params.h"

/* Set `arena`. */
struct translation {
    struct arena *arena;
    struct params settings; /* as the platform names and writes them */
    struct strings covered; /* the workload keys that those match exactly */
    struct strings remarks;
};

struct platform {
    /* `cpus` is a list, or empty. */
    void (*translate)(struct translation *translation, const struct controls *controls,
                      const char *cpus);
    void (*print)(FILE *out, struct params settings);
    const char *usage;     /* a sentence that says where the settings go */
    const char *separator; /* between those of two workloads */
};

const struct platform *platform_of(enum format format);
