/*
 * A stub jumps through a slot, and a relocation says what that slot is filled with. Linkers lay
 * stubs out in many ways, so each one's slot is read from its instructions.
 */
#include "profile/plt.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/text.h"

enum {
    STUB_BYTES = 16,
    INSTRUCTION_BYTES = 4 /* of arm64 */
};

struct plt {
    struct arena *arena;
    const struct object *object;
    struct functions *functions;
    Elf *elf;
    GElf_Addr bias;
    struct map slots; /* by address: the name of the function */
};

/* A relocation without a symbol is resolved by a function of the file itself. */
static const char *own_function(const struct plt *plt, int64_t address)
{
    const struct function *function =
        functions_find(*plt->functions, (uint64_t)address + plt->bias);

    return function ? function->name : NULL;
}

static void read_slots(struct arena *arena, struct plt *plt, const char *section_name)
{
    GElf_Shdr header, symbols_header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    Elf_Scn *section = libdw_section(plt->elf, section_name, &header);
    Elf_Scn *symbols = section ? libdw.elf_getscn(plt->elf, header.sh_link) : NULL;

    if (!libdw.gelf_getshdr(symbols, &symbols_header))
        return;
    for (int i = 0; libdw.gelf_getrela(libdw.elf_getdata(section, NULL), i, &relocation); i++) {
        const int index = (int)GELF_R_SYM(relocation.r_info);
        const uint64_t type = GELF_R_TYPE(relocation.r_info);
        const char *name =
            type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE
                ? own_function(plt, relocation.r_addend)
            : index && libdw.gelf_getsym(libdw.elf_getdata(symbols, NULL), index, &symbol)
                ? libdw.elf_strptr(plt->elf, symbols_header.sh_link, symbol.st_name)
                : NULL;

        if (name && *name)
            *map_pointer(arena, &plt->slots, NUMBER_KEY(relocation.r_offset)) =
                arena_strdup(arena, name);
    }
}

/* False if no function has this slot. */
static bool add_stub(const struct plt *plt, uint64_t slot, uint64_t start, uint64_t size)
{
    const char *name = map_find_pointer(&plt->slots, NUMBER_KEY(slot));
    char *plain = name ? symbol_demangled(name) : NULL;

    if (name)
        APPEND(plt->arena, plt->functions->at, plt->functions->count,
               {arena_concat(plt->arena, plain ? plain : name, "@plt"), plt->object,
                start + plt->bias, start + plt->bias + size, .demangled = true});
    free(plain);
    return name != NULL;
}

/* A static program's section does not give their size. Its short stubs are a jump and a nop. */
static bool has_short_stubs(const GElf_Shdr *header, const uint8_t *code, size_t size)
{
    return header->sh_entsize == STUB_BYTES / 2 ||
           (size >= STUB_BYTES / 2 && memcmp(code, "\xff\x25", 2) == 0 &&
            memcmp(code + 6, "\x66\x90", 2) == 0);
}

/* jmp *DISTANCE(%rip), anywhere in the stub. */
static void read_x86_stubs(const struct plt *plt, const GElf_Shdr *header, const uint8_t *code,
                           size_t size)
{
    const size_t step = has_short_stubs(header, code, size) ? STUB_BYTES / 2 : STUB_BYTES;
    int32_t distance;

    for (size_t stub = 0; stub + step <= size; stub += step)
        for (size_t at = stub, next; (next = at + 2 + sizeof distance) <= stub + step; at++) {
            memcpy(&distance, code + at + 2, sizeof distance);
            if (code[at] == 0xff && code[at + 1] == 0x25 &&
                add_stub(plt, header->sh_addr + next + (uint64_t)(int64_t)distance,
                         header->sh_addr + stub, step))
                break;
        }
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static void read_arm_stubs(const struct plt *plt, const GElf_Shdr *header, const uint8_t *code,
                           size_t size)
{
    uint32_t pair[2];

    for (size_t at = 0; at + STUB_BYTES <= size; at += INSTRUCTION_BYTES) {
        memcpy(pair, code + at, sizeof pair);
        if ((pair[0] & 0x9f00001f) != 0x90000010 || (pair[1] & 0xffc003ff) != 0xf9400211)
            continue;

        const uint64_t start = header->sh_addr + at;
        const uint64_t bits = (pair[0] >> 5 & 0x7ffff) << 2 | (pair[0] >> 29 & 3);
        const uint64_t pages = (bits ^ 0x100000) - 0x100000; /* its sign is bit 20 */
        add_stub(plt, ((start >> 12) + pages) << 12 | (uint64_t)(pair[1] >> 10 & 0xfff) << 3, start,
                 STUB_BYTES);
    }
}

void plt_add_stubs(struct arena *arena, Dwfl_Module *module, const struct object *object,
                   struct functions *functions)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    SCOPED_ARENA(scratch);
    GElf_Addr bias;
    Elf *elf = libdw.dwfl_module_getelf(module, &bias);
    struct plt plt = {arena, object, functions, elf, .bias = bias};
    GElf_Ehdr file;
    GElf_Shdr header;

    if (!libdw.gelf_getehdr(elf, &file))
        return;
    read_slots(&scratch, &plt, ".rela.plt");
    read_slots(&scratch, &plt, ".rela.dyn");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const Elf_Data *code = libdw.elf_getdata(libdw_section(elf, sections[i], &header), NULL);

        if (code && code->d_buf && file.e_machine == EM_X86_64)
            read_x86_stubs(&plt, &header, code->d_buf, code->d_size);
        else if (code && code->d_buf && file.e_machine == EM_AARCH64)
            read_arm_stubs(&plt, &header, code->d_buf, code->d_size);
    }
}
