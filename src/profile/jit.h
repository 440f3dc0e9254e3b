/* Names for code that was made while the program ran, from /tmp/perf-PID.map. */
#pragma once

#include "profile/function.h"

/* The file is read when it is needed, and again if it has grown. `parents` fills its gaps. */
struct jit_map *jit_map_new(struct arena *arena, const char *path, const struct object *object,
                            struct jit_map *parents);

/* The latest that the map has at the address, or NULL. */
struct function *jit_function_at(struct jit_map *map, uint64_t address);
