#include "profile/libdw.h"

#include <limits.h>
#include <stdio.h>

#include "base/text.h"

struct libdw libdw;

#define SYMBOL(name) {#name, &libdw.name},

bool libdw_load(struct error *err)
{
    static const struct library_symbol symbols[] = {LIBDW_FUNCTIONS(SYMBOL)};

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

Elf_Scn *libdw_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names = 0;

    libdw.elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = libdw.elf_nextscn(elf, section));) {
        const char *own = libdw.gelf_getshdr(section, header)
                              ? libdw.elf_strptr(elf, names, header->sh_name)
                              : NULL;

        if (own && same(own, name))
            return section;
    }
    return NULL;
}
