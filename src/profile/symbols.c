#include "profile/symbols.h"

#include <string.h>

struct functions symbols_named(struct arena *arena, Dwfl_Module *module,
                               const struct object *object)
{
    struct functions functions = {0};

    for (int i = libdw.dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            libdw.dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

        if (name && *name && symbol.st_shndx != SHN_UNDEF &&
            (GELF_ST_TYPE(symbol.st_info) == STT_FUNC ||
             GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC))
            APPEND(arena, functions.at, functions.count,
                   {name, object, address, .end = address + symbol.st_size});
    }
    functions_sort(&functions);
    return functions;
}

/*
 * An entry of .eh_frame is its length, 0 if it only has what others share, and a function's start
 * and size. Compilers give those in four bytes each, with the start counted from its own place.
 * What then lies outside the code was written in another way.
 */
struct functions symbols_unwindable(struct arena *arena, Dwfl_Module *module,
                                    const struct object *object)
{
    struct functions functions = {0};
    GElf_Addr bias;
    Elf *elf = libdw.dwfl_module_getelf(module, &bias);
    GElf_Shdr frames, text;
    Elf_Scn *section = libdw_section(elf, ".eh_frame", &frames);
    const Elf_Data *data =
        section && libdw_section(elf, ".text", &text) ? libdw.elf_getdata(section, NULL) : NULL;
    struct {
        uint32_t length, shared;
        int32_t start;
        uint32_t size;
    } entry = {0};

    if (data && data->d_buf) {
        for (uint64_t at = 0; at + sizeof entry <= data->d_size;
             at += sizeof entry.length + entry.length) {
            memcpy(&entry, (const char *)data->d_buf + at, sizeof entry);

            const uint64_t start = frames.sh_addr + at + 8 + (uint64_t)(int64_t)entry.start;
            if (entry.length && entry.shared && start >= text.sh_addr &&
                start + entry.size <= text.sh_addr + text.sh_size)
                APPEND(arena, functions.at, functions.count,
                       {"", object, start + bias, .end = start + bias + entry.size});
        }
    }
    functions_sort(&functions);
    return functions;
}
