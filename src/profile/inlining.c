/* Files, lines and inlined functions, from DWARF. */
#include <dwarf.h>
#include <stdlib.h>

#include "profile/libdw.h"
#include "profile/object.h"

enum {
    DEEPEST = 64
};

/* clang writes no table of address ranges by default, so the units may have to be searched. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = libdw.dwfl_module_addrdie(module, address, bias);

    if (unit && libdw.dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = libdw.dwfl_module_nextcu(module, unit, bias)) &&
                      libdw.dwarf_haspc(unit, address - *bias) <= 0;)
        continue;
    return unit;
}

/*
 * Collects the inlined calls around the address, outermost first. False if nothing here holds it.
 */
static bool descend(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *calls, size_t *count,
                    unsigned depth)
{
    Dwarf_Die die;

    for (int more = libdw.dwarf_child(parent, &die); more == 0 && depth < 4 * DEEPEST;
         more = libdw.dwarf_siblingof(&die, &die)) {
        const int tag = libdw.dwarf_tag(&die);

        if (libdw.dwarf_haspc(&die, address) > 0) {
            if (tag == DW_TAG_inlined_subroutine && *count < DEEPEST)
                calls[(*count)++] = die;
            descend(&die, address, calls, count, depth + 1);
            return true;
        }
        if (tag == DW_TAG_namespace && descend(&die, address, calls, count, depth + 1))
            return true;
    }
    return false;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    libdw.dwarf_formudata(libdw.dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

static struct function *inlined_function(struct object *object, Dwarf_Die *call)
{
    struct arena *arena = object->owner->arena;
    Dwarf_Attribute attribute;
    const char *linked =
        libdw.dwarf_formstring(libdw.dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute));
    char *plain = linked ? symbol_demangled(linked) : NULL;
    const char *name =
        plain ? plain
              : libdw.dwarf_formstring(libdw.dwarf_attr_integrate(call, DW_AT_name, &attribute));
    void **place = names_thing(arena, &object->inlined, name = name ? name : "[inlined]");

    if (!*place)
        *place =
            arena_copy(arena, &(struct function){arena_strdup(arena, name), object, .start = 0}, 1,
                       sizeof(struct function));
    free(plain);
    return *place;
}

static void add_frame(struct site *site, struct function *function, struct frame place)
{
    function->file = function->file ? function->file : place.file;
    APPEND(site->object->owner->arena, site->frames, site->depth,
           {function, place.file, place.line});
}

static void warn_of_frames(struct object *object, const char *cause)
{
    warnings_add(object->owner->arena, &object->owner->warnings, WARN_SYMBOLS,
                 "inlined functions in %s are not shown, since %s", object->name, cause);
}

/* Debug information that is there, and gives not one unit. */
static void check_readable(struct object *object)
{
    const char *debug_file = NULL;
    Dwarf_Addr bias;
    GElf_Shdr section;

    if (object->frames_checked || libdw.dwfl_module_nextcu(object->module, NULL, &bias))
        return;
    object->frames_checked = true;
    libdw.dwfl_module_info(object->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
    if (debug_file ||
        libdw_section(libdw.dwfl_module_getelf(object->module, &bias), ".debug_info", &section))
        warn_of_frames(object,
                       "libdw cannot read its debug information. If that is compressed with zstd, "
                       "use elfutils 0.189 or later, or objcopy --compress-debug-sections=zlib");
}

/* With -gsplit-dwarf, the program has only a skeleton of each unit. NULL if the rest is missing. */
static Dwarf_Die *whole_unit(struct object *object, Dwarf_Die *unit, Dwarf_Die *split)
{
    uint8_t type = 0;

    if (libdw.dwarf_cu_info(unit->cu, NULL, &type, NULL, split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return unit;
    if (!split->addr)
        warn_of_frames(object, "it was built with -gsplit-dwarf, and its .dwo files are not where "
                               "they were made. Put them back");
    return split->addr ? split : NULL;
}

void site_frames(struct site *site)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die calls[DEEPEST];
    Dwarf_Die split;
    Dwarf_Files *files = NULL;
    struct frame place = {0};
    size_t count = 0;
    int line = 0;

    if (site->depth)
        return;

    if (site->object->module && !site->object->cause)
        check_readable(site->object);

    Dwarf_Die *unit = site->object->module && !site->cause
                          ? unit_at(site->object->module, site->address, &bias)
                          : NULL;
    Dwarf_Line *source = unit ? libdw.dwarf_getsrc_die(unit, site->address - bias) : NULL;
    if (source && libdw.dwarf_lineno(source, &line) == 0)
        place = (struct frame){NULL, libdw.dwarf_linesrc(source, NULL, NULL), (uint32_t)line};
    unit = unit ? whole_unit(site->object, unit, &split) : NULL;
    if (unit && libdw.dwarf_getsrcfiles(unit, &files, NULL) == 0)
        descend(unit, site->address - bias, calls, &count, 0);
    while (count--) {
        add_frame(site, inlined_function(site->object, &calls[count]), place);
        place = (struct frame){
            NULL,
            libdw.dwarf_filesrc(files, (size_t)number_of(&calls[count], DW_AT_call_file), NULL,
                                NULL),
            (uint32_t)number_of(&calls[count], DW_AT_call_line)};
    }
    add_frame(site, site->function, place);
}
