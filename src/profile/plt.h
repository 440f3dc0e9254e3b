/* The stubs of the procedure linkage table (PLT), through which a file calls into others. */
#pragma once

#include "profile/function.h"
#include "profile/libdw.h"

/* Adds each as "NAME@plt" to the file's named functions, which are sorted. For x86-64 and arm64. */
void plt_add_stubs(struct arena *arena, Dwfl_Module *module, const struct object *object,
                   struct functions *functions);
