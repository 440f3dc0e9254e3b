/* Names for code that was made while the program ran, from /tmp/perf-PID.map. */
#pragma once

#include "profile/object.h"

/* The latest that the map has at the address, or NULL. */
struct function *jit_function_at(struct object *object, uint64_t address);
