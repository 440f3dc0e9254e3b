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

struct search {
    Dwarf_Addr address;
    bool everywhere; /* gcc puts a local class's methods inside a function that lies elsewhere */
    Dwarf_Die calls[DEEPEST];
    size_t count;
};

/*
 * Collects the inlined calls around the address, outermost first. False if nothing here holds it.
 */
static bool descend(Dwarf_Die *parent, struct search *search, unsigned depth)
{
    Dwarf_Die die;

    for (int more = libdw.dwarf_child(parent, &die); more == 0 && depth < 4 * DEEPEST;
         more = libdw.dwarf_siblingof(&die, &die)) {
        const int tag = libdw.dwarf_tag(&die);

        if (libdw.dwarf_haspc(&die, search->address) > 0) {
            if (tag == DW_TAG_inlined_subroutine && search->count < DEEPEST)
                search->calls[search->count++] = die;
            search->everywhere = false;
            descend(&die, search, depth + 1);
            return true;
        }
        if ((tag == DW_TAG_namespace || search->everywhere) && descend(&die, search, depth + 1))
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

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(die, name, &attribute));
}

/* Where it is declared: an entry may stand for another, and that for a third. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;

    for (unsigned steps = 0; steps < DEEPEST &&
                             (libdw.dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                              libdw.dwarf_attr(&die, DW_AT_specification, &link)) &&
                             libdw.dwarf_formref_die(&link, &die);)
        steps++;
    return die;
}

/*
 * NULL if it is no part of a name. A lambda's class has only its line to tell it from the others.
 */
static const char *scope_name(struct arena *arena, Dwarf_Die *scope)
{
    const char *name = text_of(scope, DW_AT_name);

    switch (libdw.dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name
                    : arena_printf(arena, "{line %ju}",
                                   (uintmax_t)number_of(scope, DW_AT_decl_line));
    case DW_TAG_subprogram:
        return name;
    default:
        return NULL;
    }
}

/* g++ gives no linkage name to what only one file can call, and many of those share a bare name. */
static const char *name_of(struct arena *arena, Dwarf_Die *declaration, Dwarf_Die *call)
{
    const char *linked = text_of(call, DW_AT_linkage_name);
    const char *name = text_of(call, DW_AT_name);
    char *plain = linked ? symbol_demangled(linked) : NULL;
    Dwarf_Die *scopes = NULL;
    const int count = plain || !name ? 0 : libdw.dwarf_getscopes_die(declaration, &scopes);

    name = plain ? arena_strdup(arena, plain) : name ? name : "[inlined]";
    for (int i = 1; i < count; i++) {
        const char *scope = scope_name(arena, &scopes[i]);

        name = scope ? arena_printf(arena, "%s::%s", scope, name) : name;
    }
    free(scopes);
    free(plain);
    return name;
}

static struct function *inlined_function(struct object *object, Dwarf_Die *call)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = object->owner->arena;
    Dwarf_Die declaration = declaration_of(*call);
    void **known = map_pointer(arena, &object->declared, NUMBER_KEY((uintptr_t)declaration.addr));

    if (*known)
        return *known;

    const char *name = name_of(&scratch, &declaration, call);
    void **place = map_pointer(arena, &object->inlined, text_key(name));
    if (!*place)
        *place =
            arena_copy(arena, &(struct function){arena_strdup(arena, name), object, .start = 0}, 1,
                       sizeof(struct function));
    return *known = *place;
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
    Dwarf_Die split;
    Dwarf_Files *files = NULL;
    struct frame place = {0};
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

    struct search search = {.address = site->address - bias};
    if (unit && libdw.dwarf_getsrcfiles(unit, &files, NULL) == 0 && !descend(unit, &search, 0)) {
        search.everywhere = true;
        descend(unit, &search, 0);
    }
    while (search.count--) {
        Dwarf_Die *call = &search.calls[search.count];

        add_frame(site, inlined_function(site->object, call), place);
        place = (struct frame){
            NULL, libdw.dwarf_filesrc(files, (size_t)number_of(call, DW_AT_call_file), NULL, NULL),
            (uint32_t)number_of(call, DW_AT_call_line)};
    }
    add_frame(site, site->function, place);
}
