/* The stubs of the procedure linkage table (PLT), through which a file calls into others. */
#pragma once

#include "profile/libdw.h"
#include "profile/object.h"

/* Adds each to the object's functions as "NAME@plt", after its symbols. For x86-64 and arm64. */
void plt_read(struct object *object, Elf *elf, GElf_Addr bias);
