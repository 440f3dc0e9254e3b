/* The functions of an ELF file: those that it names, and those that only its layout shows. */
#pragma once

#include "profile/function.h"
#include "profile/libdw.h"

/* Those of its symbol table. The list is sorted. */
struct functions symbols_named(struct arena *arena, Dwfl_Module *module,
                               const struct object *object);

/* Those that .eh_frame has, with empty names. The list is sorted. */
struct functions symbols_unwindable(struct arena *arena, Dwfl_Module *module,
                                    const struct object *object);
