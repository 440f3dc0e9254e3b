#include "profile/symbols.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <stdlib.h>

#include "profile/libdw.h"

char *symbol_demangled(const char *name)
{
    return after_prefix(name, "_Z") || after_prefix(name, "_R")
               ? cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI)
               : NULL;
}

static void read_symbol_table(struct object *object)
{
    for (int i = libdw.dwfl_module_getsymtab(object->module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            libdw.dwfl_module_getsym_info(object->module, i, &symbol, &address, NULL, NULL, NULL);

        if (name && *name && symbol.st_shndx != SHN_UNDEF &&
            (GELF_ST_TYPE(symbol.st_info) == STT_FUNC ||
             GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC))
            APPEND(object->owner->arena, object->functions, object->count,
                   {name, object, address, .end = address + symbol.st_size});
    }
}

/* An entry of the PLT jumps through one slot, and both lie in the same order. */
struct slot {
    uint64_t address;
    const char *name;
};

static int by_address(const void *a, const void *b)
{
    return ORDER(((const struct slot *)a)->address, ((const struct slot *)b)->address);
}

/* A slot without a symbol is filled in by a function of the file itself. */
static const char *name_of_slot(const struct object *object, Elf *elf, const GElf_Shdr *relocations,
                                GElf_Rela relocation, GElf_Addr bias)
{
    Elf_Scn *table = libdw.elf_getscn(elf, relocations->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;

    for (size_t i = 0; !GELF_R_SYM(relocation.r_info) && i < object->count; i++)
        if (object->functions[i].start == (uint64_t)relocation.r_addend + bias)
            return object->functions[i].name;
    return libdw.gelf_getshdr(table, &header) &&
                   libdw.gelf_getsym(libdw.elf_getdata(table, NULL),
                                     (int)GELF_R_SYM(relocation.r_info), &symbol)
               ? libdw.elf_strptr(elf, header.sh_link, symbol.st_name)
               : NULL;
}

static struct slot *read_slots(struct arena *arena, const struct object *object, Elf *elf,
                               GElf_Addr bias, size_t *count)
{
    GElf_Shdr header;
    GElf_Rela relocation;
    Elf_Scn *section = libdw_section(elf, ".rela.plt", &header);
    Elf_Data *data = section ? libdw.elf_getdata(section, NULL) : NULL;
    struct slot *slots = NULL;

    while (data && libdw.gelf_getrela(data, (int)*count, &relocation))
        APPEND(arena, slots, *count,
               {relocation.r_offset, name_of_slot(object, elf, &header, relocation, bias)});
    if (slots)
        qsort(slots, *count, sizeof *slots, by_address);
    return slots;
}

/* Where the section's size fits no layout of x86-64 or arm64, its entries stay without names. */
static void add_stubs(struct object *object, const GElf_Shdr *section, const struct slot *slots,
                      size_t count, GElf_Addr bias)
{
    static const struct {
        uint64_t header, entry;
    } layouts[] = {{0, 16}, {16, 16}, {32, 16}, {32, 24}, {0, 8}};
    struct arena *arena = object->owner->arena;
    size_t layout = 0;

    while (layout < COUNT_OF(layouts) &&
           section->sh_size != layouts[layout].header + count * layouts[layout].entry)
        layout++;
    for (size_t i = 0; layout < COUNT_OF(layouts) && i < count; i++) {
        const uint64_t start =
            section->sh_addr + bias + layouts[layout].header + i * layouts[layout].entry;

        if (!slots[i].name || !*slots[i].name)
            continue;

        char *plain = symbol_demangled(slots[i].name);
        APPEND(arena, object->functions, object->count,
               {arena_concat(arena, plain ? plain : slots[i].name, "@plt"), object, start,
                start + layouts[layout].entry, .demangled = true});
        free(plain);
    }
}

static void read_stubs(struct object *object, Elf *elf, GElf_Addr bias)
{
    static const char *const names[] = {".plt", ".plt.sec"};
    SCOPED_ARENA(scratch);
    size_t count = 0;
    const struct slot *slots = read_slots(&scratch, object, elf, bias, &count);
    GElf_Shdr section;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (libdw_section(elf, names[i], &section))
            add_stubs(object, &section, slots, count, bias);
}

/*
 * An entry of .eh_frame is its length, 0 if it only has what others share, and a function's start
 * and size. Compilers give those in four bytes each, with the start counted from its own place.
 * What then lies outside the code was written in another way.
 */
static void read_ranges(struct object *object, Elf *elf, GElf_Addr bias)
{
    GElf_Shdr frames, text;
    Elf_Scn *section = libdw_section(elf, ".eh_frame", &frames);
    const Elf_Data *data =
        section && libdw_section(elf, ".text", &text) ? libdw.elf_getdata(section, NULL) : NULL;
    struct {
        uint32_t length, shared;
        int32_t start;
        uint32_t size;
    } entry = {0};

    for (uint64_t at = 0; data && data->d_buf && at + sizeof entry <= data->d_size;
         at += sizeof entry.length + entry.length) {
        memcpy(&entry, (const char *)data->d_buf + at, sizeof entry);

        const uint64_t start = frames.sh_addr + at + 8 + (uint64_t)(int64_t)entry.start;
        if (entry.length && entry.shared && start >= text.sh_addr &&
            start + entry.size <= text.sh_addr + text.sh_size)
            APPEND(object->owner->arena, object->ranges, object->range_count,
                   {"", object, start + bias, .end = start + bias + entry.size});
    }
}

void symbols_read(struct object *object)
{
    GElf_Addr bias;
    Elf *elf = libdw.dwfl_module_getelf(object->module, &bias);

    read_symbol_table(object);
    read_stubs(object, elf, bias);
    read_ranges(object, elf, bias);
}
