#include "profile/object.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/debuginfod.h"
#include "profile/jit.h"
#include "profile/libdw.h"
#include "profile/plt.h"
#include "profile/symbols.h"
#include "record/perfdata.h"

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {NULL,
                                        "outside any known mapping",
                                        "in code whose file is missing",
                                        "in a file of another build",
                                        "in code without a symbol; install its debug symbols",
                                        "in code that a JIT made; have it write /tmp/perf-PID.map",
                                        "in a kernel whose symbols are hidden"};

    return names[cause];
}

struct object *object_for(struct objects *objects, const char *path, struct build_id build_id)
{
    void **latest = map_pointer(objects->arena, &objects->by_path, text_key(path));
    struct object *object = *latest;

    while (object && memcmp(&object->mapped_id, &build_id, sizeof build_id) != 0)
        object = object->other_build;
    if (object)
        return object;
    object = NEW(objects->arena, struct object);
    *object = (struct object){objects,
                              objects->all,
                              arena_strdup(objects->arena, path),
                              .mapped_id = build_id,
                              .other_build = *latest,
                              .memory = -1};
    *latest = object;
    object->name = after_prefix(path, KERNEL_MAPPING) ? "[kernel]"
                   : *path                            ? basename(object->path)
                                                      : "[unknown]";
    object->unnamed = (struct function){
        object->name[0] == '[' ? object->name : arena_printf(objects->arena, "[%s]", object->name),
        object, .start = 0};
    return objects->all = object;
}

struct object *object_for_jit(struct objects *objects, uint32_t pid, const struct object *parents)
{
    SCOPED_ARENA(scratch);
    struct object *object = object_for(
        objects,
        arena_printf(&scratch, "%s/tmp/perf-%u.map", objects->sysroot ? objects->sysroot : "", pid),
        (struct build_id){0});

    object->name = object->unnamed.name = "[anon]";
    object->loaded = true;
    if (!object->jit)
        object->jit =
            jit_map_new(objects->arena, object->path, object, parents ? parents->jit : NULL);
    return object;
}

/* In a pipe, the list has it only by the time of the file's first sample. */
static struct build_id build_id_of(const struct object *object)
{
    return object->mapped_id.size ? object->mapped_id
                                  : perfdata_listed_build_id(object->owner->index, object->path);
}

void objects_close(struct objects *objects)
{
    for (struct object *object = objects->all; object; object = object->next) {
        if (object->dwfl)
            libdw.dwfl_end(object->dwfl);
        fd_close(&object->memory);
    }
}

static enum cause other_build(struct object *object, const char *remedy)
{
    warnings_add(object->owner->arena, &object->owner->warnings, WARN_SYMBOLS,
                 "%s is not the build that was recorded, so its samples have no names. %s",
                 object->file ? object->file : object->name, remedy);
    return CAUSE_OTHER_BUILD;
}

/* The kernel's list has no sizes. A great gap lies between modules. */
static void end_each_at_next(struct functions functions)
{
    for (size_t i = 0; i + 1 < functions.count; i++)
        if (functions.at[i + 1].start - functions.at[i].start < 1 << 20)
            functions.at[i].end = functions.at[i + 1].start;
}

/* By its build ID, or else by whatever the recording and the options say. */
static bool is_other_kernel(const struct objects *objects)
{
    const struct build_id running = kernel_build_id();
    struct utsname system;

    for (const struct object *object = objects->all; object; object = object->next) {
        const struct build_id recorded = build_id_of(object);

        if (same(object->name, "[kernel]") && recorded.size)
            return !build_ids_agree(&recorded, &running);
    }
    uname(&system);
    return objects->sysroot ||
           (objects->index->release && !same(objects->index->release, system.release));
}

static enum cause load_kernel(struct object *object)
{
    struct objects *owner = object->owner;
    size_t size;

    if (!owner->kallsyms && is_other_kernel(owner))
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
            APPEND(owner->arena, object->functions.at, object->functions.count,
                   {line + 3, object, address, .end = address});
    }
    functions_sort(&object->functions);
    end_each_at_next(object->functions);
    return object->kernel_text ? CAUSE_NONE : CAUSE_KERNEL_HIDDEN;
}

/* Ours is the recorded one only under the same kernel. Its section headers come last. */
static const char *copy_vdso(struct object *object)
{
    const Elf64_Ehdr *image =
        (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */

    if (!object->build_id.size && is_other_kernel(object->owner))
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

static const char *local_file(struct object *object)
{
    const struct objects *owner = object->owner;

    return same(object->path, "[vdso]") ? copy_vdso(object)
           : object->path[0] == '/'
               ? arena_concat(owner->arena, owner->sysroot ? owner->sysroot : "", object->path)
               : NULL;
}

static enum cause open_file(struct object *object, const char *file)
{
    struct stat info;

    if (!file || stat(file, &info) != 0 || !S_ISREG(info.st_mode))
        return CAUSE_NO_FILE;
    if (object->dwfl)
        libdw.dwfl_end(object->dwfl);
    object->file = file;
    object->dwfl = libdw_begin(object->owner->sysroot);
    object->module = libdw.dwfl_report_elf(object->dwfl, object->name, object->file, -1, 0, true);
    libdw.dwfl_report_end(object->dwfl, NULL, NULL);
    return !object->module             ? CAUSE_NO_FILE
           : is_recorded_build(object) ? CAUSE_NONE
                                       : CAUSE_OTHER_BUILD;
}

/* NULL if it may not be fetched, or cannot be. */
static const char *fetch(const struct object *object, enum debuginfod_file file)
{
    struct objects *owner = object->owner;

    if (!owner->fetches || !object->build_id.size)
        return NULL;

    const char *path = debuginfod_fetch(owner->arena, file, &object->build_id);
    if (!path && errno != ENOENT)
        warnings_add(owner->arena, &owner->warnings, WARN_SYMBOLS,
                     "debuginfod could not be asked: %s. Check DEBUGINFOD_URLS", strerror(errno));
    return path;
}

static enum cause load_file(struct object *object)
{
    struct objects *owner = object->owner;
    enum cause cause = open_file(object, local_file(object));
    const char *fetched = cause ? fetch(object, DEBUGINFOD_PROGRAM) : NULL;
    Dwarf_Addr bias;

    if (fetched)
        cause = open_file(object, fetched);
    if (cause)
        return cause == CAUSE_OTHER_BUILD
                   ? other_build(object, "Give that one's root with --sysroot")
                   : cause;
    if (!object->build_id.size && object->memory < 0)
        warnings_add(owner->arena, &owner->warnings, WARN_SYMBOLS,
                     "no build ID was recorded for %s: its names are wrong if it has changed since",
                     object->file);
    /* libdw has asked for them, but does not say why it got none. */
    if (owner->fetches && !libdw.dwfl_module_nextcu(object->module, NULL, &bias))
        fetch(object, DEBUGINFOD_SYMBOLS);
    object->functions = symbols_named(owner->arena, object->module, object);
    plt_add_stubs(owner->arena, object->module, object, &object->functions);
    functions_sort(&object->functions);
    object->ranges = symbols_unwindable(owner->arena, object->module, object);
    return CAUSE_NONE;
}

bool object_address(struct object *object, uint64_t offset, uint64_t *address)
{
    GElf_Addr bias;
    GElf_Phdr segment;
    size_t segments = 0;

    if (!object->loaded) {
        object->build_id = build_id_of(object);
        object->cause = !*object->path                   ? CAUSE_NO_MAPPING
                        : same(object->name, "[kernel]") ? load_kernel(object)
                                                         : load_file(object);
    }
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

/* A map goes by a process ID alone, which another machine gives to another program. */
static void check_jit_maps(struct objects *objects)
{
    if (!objects->jit_checked && !objects->sysroot && is_other_kernel(objects))
        warnings_add(objects->arena, &objects->warnings, WARN_SYMBOLS,
                     "a JIT's names are from this machine's /tmp, but the recording is of another "
                     "kernel. They are wrong unless its perf-PID.map files were copied here");
    objects->jit_checked = true;
}

static struct function *function_at(struct object *object, uint64_t address)
{
    struct function *function = object->jit ? jit_function_at(object->jit, address)
                                            : functions_find(object->functions, address);

    if (function && object->jit)
        check_jit_maps(object->owner);
    if (function)
        function_demangle(object->owner->arena, function);
    return function;
}

/* "[xz+0x4a10]" where its bounds are known, and otherwise "[xz]". */
static struct function *unnamed_at(struct object *object, uint64_t address)
{
    struct function *range = functions_find(object->ranges, address);
    const char *whole = object->unnamed.name;

    if (range && !*range->name)
        range->name = arena_printf(object->owner->arena, "%.*s+0x%jx]", (int)strlen(whole) - 1,
                                   whole, (uintmax_t)range->start);
    return range ? range : &object->unnamed;
}

struct site *object_site(struct object *object, uint64_t offset)
{
    void **place = map_pointer(object->owner->arena, &object->owner->sites,
                               NUMBER_KEY((uintptr_t)object, offset));

    /* A JIT that still runs may have named it since. */
    if (*place && !(((const struct site *)*place)->cause == CAUSE_NO_JIT_MAP &&
                    jit_function_at(object->jit, offset)))
        return *place;

    struct site *site = *place = NEW(object->owner->arena, struct site);
    struct function *function =
        object_address(object, offset, &site->address) ? function_at(object, site->address) : NULL;
    site->object = object;
    site->function = function ? function : unnamed_at(object, site->address);
    site->cause = function        ? CAUSE_NONE
                  : object->cause ? object->cause
                  : object->jit   ? CAUSE_NO_JIT_MAP
                                  : CAUSE_NO_SYMBOL;
    return site;
}
