#include "profile/libdw.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

struct libdw libdw;

#define SYMBOL(name) {#name, &libdw.name},

bool libdw_load(struct error *err)
{
    static const struct library_symbol symbols[] = {LIBDW_FUNCTIONS(SYMBOL)};

    /* It would ask the network for every program without debug information. */
    unsetenv("DEBUGINFOD_URLS");
    return libdw.gelf_getphdr ||
           library_load("libdw.so.1", "libdw1", symbols, COUNT_OF(symbols), err);
}

Dwfl *libdw_begin(const char *sysroot)
{
    static char path[PATH_MAX];
    static char *search = path;
    static Dwfl_Callbacks callbacks = {.debuginfo_path = &search};

    snprintf(path, sizeof path, ":.debug:%s/usr/lib/debug", sysroot ? sysroot : "");
    callbacks.find_elf = libdw.dwfl_build_id_find_elf;
    callbacks.find_debuginfo = libdw.dwfl_standard_find_debuginfo;
    return memory_checked(libdw.dwfl_begin(&callbacks));
}

char *libdw_demangle(const char *name)
{
    static char *(*demangle)(const char *, char *, size_t *, int *);
    static bool tried;

    if (!after_prefix(name, "_Z"))
        return NULL;
    if (!tried) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

        *(void **)&demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
        tried = true;
    }
    return demangle ? demangle(name, NULL, NULL, NULL) : NULL;
}
