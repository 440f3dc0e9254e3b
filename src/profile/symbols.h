/* The functions of an ELF file: those that it names, and those that only its layout shows. */
#pragma once

#include "profile/object.h"

/* Adds to its `functions` those of its symbol table and its PLT, and fills in its `ranges`. */
void symbols_read(struct object *object);

/* The caller frees it. NULL unless it is a name of C++ or Rust. */
char *symbol_demangled(const char *name);
