/* Lists of whole numbers, written as the kernel and Slurm write them: "0-3,8". */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct number_list {
    uint32_t *at; /* ascending */
    size_t count;
};

const char *ranges_format(struct arena *arena, struct number_list numbers);
