/* Sets of CPUs, or of NUMA nodes, with no limit on their numbers. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct cpuset {
    uint32_t *at; /* ascending */
    size_t count;
};

struct cpu_range {
    uint32_t first, last;
};

/* The kernel's bit mask of a set. */
struct cpu_mask {
    unsigned long *words;
    size_t bytes;
};

void cpuset_add(struct arena *arena, struct cpuset *set, uint32_t cpu);
struct cpuset cpuset_of(struct arena *arena, uint32_t cpu);
bool cpuset_has(struct cpuset set, uint32_t cpu);
bool cpuset_within(struct cpuset inner, struct cpuset outer);
bool cpuset_overlaps(struct cpuset a, struct cpuset b);
struct cpuset cpuset_without(struct arena *arena, struct cpuset set, struct cpuset removed);
void cpuset_merge(struct arena *arena, struct cpuset *set, struct cpuset added);

/* "3", "0x10" or "4-7". */
bool cpu_range_parse(const char *text, struct cpu_range *range);

/* A list that the kernel wrote, like "0-3,8". Empty if `text` is NULL or no such list. */
struct cpuset cpuset_parse(struct arena *arena, const char *text);
const char *cpuset_format(struct arena *arena, struct cpuset set);

struct cpu_mask cpuset_mask(struct arena *arena, struct cpuset set);
struct cpuset cpuset_from_mask(struct arena *arena, struct cpu_mask mask);
