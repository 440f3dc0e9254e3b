#include "profile/object.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/libdw.h"
#include "record/perfdata.h"

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {NULL,
                                        "outside any known mapping",
                                        "in code whose file is missing",
                                        "in a file of another build",
                                        "in code without a symbol",
                                        "in a kernel whose symbols are hidden"};

    return names[cause];
}

struct object *object_for(struct objects *objects, const char *path, struct build_id build_id)
{
    struct object *object = objects->all;

    while (object && (!same(object->path, path) ||
                      memcmp(&object->build_id, &build_id, sizeof build_id) != 0))
        object = object->next;
    if (object)
        return object;
    object = NEW(objects->arena, struct object);
    *object = (struct object){objects, objects->all, arena_strdup(objects->arena, path),
                              .build_id = build_id, .memory = -1};
    object->name = after_prefix(path, KERNEL_MAPPING) ? "[kernel]"
                   : *path                            ? basename(object->path)
                                                      : "[unknown]";
    object->unnamed = (struct function){
        object->name[0] == '[' ? object->name : arena_printf(objects->arena, "[%s]", object->name),
        object, .start = 0};
    return objects->all = object;
}

void objects_close(struct objects *objects)
{
    for (struct object *object = objects->all; object; object = object->next) {
        if (object->dwfl)
            libdw.dwfl_end(object->dwfl);
        fd_close(&object->memory);
    }
}

static size_t underscores(const struct function *function)
{
    return strspn(function->name, "_");
}

/* Of several names for one function, the plainest comes first. */
static int by_address(const void *left, const void *right)
{
    const struct function *a = left;
    const struct function *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if ((a->end == a->start) != (b->end == b->start))
        return a->end == a->start ? 1 : -1;
    return underscores(a) != underscores(b) ? (underscores(a) < underscores(b) ? -1 : 1)
                                            : strcmp(a->name, b->name);
}

/* In the kernel's list, a function ends where the next begins. */
static void sort_functions(struct object *object, bool sized)
{
    size_t kept = 0;

    if (object->count)
        qsort(object->functions, object->count, sizeof *object->functions, by_address);
    for (size_t i = 0; i < object->count; i++)
        if (!kept || object->functions[i].start != object->functions[kept - 1].start)
            object->functions[kept++] = object->functions[i];
    object->count = kept;
    for (size_t i = 0; !sized && i + 1 < kept; i++)
        if (object->functions[i + 1].start - object->functions[i].start < 1 << 20)
            object->functions[i].end = object->functions[i + 1].start;
}

static enum cause other_build(struct object *object, const char *remedy)
{
    warnings_add(object->owner->arena, &object->owner->warnings, WARN_SYMBOLS,
                 "%s is not the build that was recorded, so its samples have no names. %s",
                 object->file ? object->file : object->name, remedy);
    return CAUSE_OTHER_BUILD;
}

static enum cause load_kernel(struct object *object)
{
    struct objects *owner = object->owner;
    const struct build_id running = kernel_build_id();
    size_t size;

    if (!owner->kallsyms && (object->build_id.size ? !build_ids_agree(&object->build_id, &running)
                                                   : owner->sysroot != NULL))
        return other_build(object, "Give its /proc/kallsyms with --kallsyms");
    for (char *line = file_read(owner->arena, owner->kallsyms ? owner->kallsyms : "/proc/kallsyms",
                                (size_t)256 << 20, &size),
              *end;
         line && (end = strchr(line, '\n')); line = end + 1) {
        const uint64_t address = (*end = '\0', strtoull(line, &line, 16));

        if (strlen(line) < sizeof " T _" - 1 || !address)
            continue;
        line[3 + strcspn(line + 3, "\t\r")] = '\0';
        object->kernel_text = same(line + 3, "_text") ? address : object->kernel_text;
        if (strchr("tTwW", line[1]))
            APPEND(owner->arena, object->functions, object->count,
                   {line + 3, object, address, .end = address});
    }
    sort_functions(object, false);
    return object->kernel_text ? CAUSE_NONE : CAUSE_KERNEL_HIDDEN;
}

/* Ours is the recorded one only under the same kernel. Its section headers come last. */
static const char *copy_vdso(struct object *object)
{
    const Elf64_Ehdr *image =
        (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    const struct build_id running = kernel_build_id();

    for (const struct object *other = object->owner->all; other; other = other->next)
        if (same(other->name, "[kernel]") && other->build_id.size &&
            !build_ids_agree(&other->build_id, &running))
            return NULL;
    object->memory = memfd_create("vdso", MFD_CLOEXEC);
    return image && fd_write_all(object->memory, image,
                                 image->e_shoff + (size_t)image->e_shnum * image->e_shentsize)
               ? arena_printf(object->owner->arena, "/proc/self/fd/%d", object->memory)
               : NULL;
}

static bool is_recorded_build(const struct object *object)
{
    const unsigned char *bytes;
    struct build_id found = {0};
    GElf_Addr unused;
    const int size = libdw.dwfl_module_build_id(object->module, &bytes, &unused);

    if (size > 0 && (size_t)size <= sizeof found.bytes)
        memcpy(found.bytes, bytes, found.size = (uint8_t)size);
    return !object->build_id.size || build_ids_agree(&object->build_id, &found);
}

static enum cause load_file(struct object *object)
{
    struct objects *owner = object->owner;
    struct stat info;

    object->file =
        same(object->path, "[vdso]") ? copy_vdso(object)
        : object->path[0] == '/'
            ? arena_printf(owner->arena, "%s%s", owner->sysroot ? owner->sysroot : "", object->path)
            : NULL;
    if (!object->file || stat(object->file, &info) != 0 || !S_ISREG(info.st_mode))
        return CAUSE_NO_FILE;
    object->dwfl = libdw_begin(owner->sysroot);
    object->module = libdw.dwfl_report_elf(object->dwfl, object->name, object->file, -1, 0, true);
    libdw.dwfl_report_end(object->dwfl, NULL, NULL);
    if (!object->module)
        return CAUSE_NO_FILE;
    if (!is_recorded_build(object))
        return other_build(object, "Give that one's root with --sysroot");
    if (!object->build_id.size && object->memory < 0)
        warnings_add(owner->arena, &owner->warnings, WARN_SYMBOLS,
                     "no build ID was recorded for %s: its names are wrong if it has changed since",
                     object->file);
    for (int i = libdw.dwfl_module_getsymtab(object->module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            libdw.dwfl_module_getsym_info(object->module, i, &symbol, &address, NULL, NULL, NULL);

        if (name && *name && symbol.st_shndx != SHN_UNDEF &&
            (GELF_ST_TYPE(symbol.st_info) == STT_FUNC ||
             GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC))
            APPEND(owner->arena, object->functions, object->count,
                   {name, object, address, .end = address + symbol.st_size});
    }
    sort_functions(object, true);
    return CAUSE_NONE;
}

bool object_address(struct object *object, uint64_t offset, uint64_t *address)
{
    GElf_Addr bias;
    GElf_Phdr segment;
    size_t segments = 0;

    if (!object->loaded)
        object->cause = !*object->path                   ? CAUSE_NO_MAPPING
                        : same(object->name, "[kernel]") ? load_kernel(object)
                                                         : load_file(object);
    object->loaded = true;
    *address = object->kernel_text + offset;
    if (object->cause || !object->module)
        return !object->cause;

    Elf *elf = libdw.dwfl_module_getelf(object->module, &bias);
    libdw.elf_getphdrnum(elf, &segments);
    /* A mapping starts at a page, which may be before its segment. */
    for (int i = 0; (size_t)i < segments; i++)
        if (libdw.gelf_getphdr(elf, i, &segment) && segment.p_type == PT_LOAD &&
            segment.p_flags & PF_X &&
            offset + (segment.p_align ? segment.p_offset % segment.p_align : 0) >=
                segment.p_offset &&
            offset < segment.p_offset + segment.p_filesz)
            *address = offset - segment.p_offset + segment.p_vaddr + bias;
    return true;
}

/* A symbol's version goes too. */
static void demangle(struct arena *arena, struct function *function)
{
    const char *bare = arena_strndup(arena, function->name, strcspn(function->name, "@"));
    char *plain = libdw_demangle(bare);

    function->name = plain ? arena_strdup(arena, plain) : bare;
    function->demangled = true;
    free(plain);
}

static struct function *function_at(struct object *object, uint64_t address)
{
    size_t low = 0;

    for (size_t high = object->count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (object->functions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }

    struct function *function =
        low && address < object->functions[low - 1].end ? &object->functions[low - 1] : NULL;
    if (function && !function->demangled)
        demangle(object->owner->arena, function);
    return function;
}

struct site *object_site(struct object *object, uint64_t offset)
{
    void **place =
        pairs_thing(object->owner->arena, &object->owner->sites, (uintptr_t)object, offset);

    if (*place)
        return *place;

    struct site *site = *place = NEW(object->owner->arena, struct site);
    struct function *function =
        object_address(object, offset, &site->address) ? function_at(object, site->address) : NULL;
    site->object = object;
    site->function = function ? function : &object->unnamed;
    site->cause = object->cause ? object->cause : function ? CAUSE_NONE : CAUSE_NO_SYMBOL;
    return site;
}
