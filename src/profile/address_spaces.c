#include "profile/address_spaces.h"

#include "base/sorted.h"

struct space *spaces_of(struct spaces *spaces, uint32_t pid)
{
    void **place = map_pointer(spaces->objects->arena, &spaces->processes, NUMBER_KEY(pid));

    return *place ? *place : (*place = NEW(spaces->objects->arena, struct space));
}

/* What the new mapping overlaps is cut away. */
static void add_mapping(struct arena *arena, struct space *space, struct mapping added)
{
    struct mapping *mappings = NEW_ARRAY(arena, struct mapping, space->count + 2);
    size_t count = 0;

    for (const struct mapping *m = space->mappings;
         m < space->mappings + space->count && m->start < added.start; m++)
        mappings[count++] = (struct mapping){m->start, m->end < added.start ? m->end : added.start,
                                             m->offset, m->object};
    mappings[count++] = added;
    for (const struct mapping *m = space->mappings; m < space->mappings + space->count; m++) {
        const uint64_t start = m->start > added.end ? m->start : added.end;

        if (m->end > start)
            mappings[count++] =
                (struct mapping){start, m->end, m->offset + (start - m->start), m->object};
    }
    space->mappings = mappings;
    space->count = count;
}

static bool is_anonymous(const char *name)
{
    static const char *const prefixes[] = {
        "//anon", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV", "[anon", "[heap]", "[stack"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (after_prefix(name, prefixes[i]))
            return true;
    return false;
}

static struct mapping mapping_of(struct objects *objects, const struct perf_record *record)
{
    const uint64_t start = record->address, end = start + record->amount;

    return is_anonymous(record->name)
               ? (struct mapping){start, end, start, object_for_jit(objects, record->pid, NULL)}
               : (struct mapping){start, end, record->offset,
                                  object_for(objects, record->name, record->build_id)};
}

/* A child's JIT goes on in the memory that it has inherited, and writes a map of its own. */
static void follow_fork(struct spaces *spaces, uint32_t parent, uint32_t child)
{
    const struct space inherited = *spaces_of(spaces, parent);
    struct mapping *own = NULL;

    for (size_t i = 0; i < inherited.count; i++) {
        if (!inherited.mappings[i].object->jit)
            continue;
        if (!own)
            own = arena_copy(spaces->objects->arena, inherited.mappings, inherited.count,
                             sizeof *own);
        own[i].object = object_for_jit(spaces->objects, child, own[i].object);
    }
    *spaces_of(spaces, child) = own ? (struct space){own, inherited.count} : inherited;
}

void spaces_follow(struct spaces *spaces, const struct perf_record *record)
{
    struct arena *arena = spaces->objects->arena;
    const bool maps = (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
                      !(record->misc & PERF_RECORD_MISC_MMAP_DATA);

    if (maps && after_prefix(record->name, KERNEL_MAPPING)) {
        spaces->kernel = object_for(spaces->objects, KERNEL_MAPPING, record->build_id);
        spaces->kernel_text = record->offset;
    } else if (maps && record->pid != UINT32_MAX &&
               record->address + record->amount > record->address) {
        add_mapping(arena, spaces_of(spaces, record->pid), mapping_of(spaces->objects, record));
    } else if (record->type == PERF_RECORD_COMM && record->pid == record->tid &&
               record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        spaces_of(spaces, record->pid)->count = 0;
    } else if (record->type == PERF_RECORD_FORK && record->pid != record->parent) {
        follow_fork(spaces, record->parent, record->pid);
    }
}

struct site *spaces_site(struct spaces *spaces, const struct space *space, uint64_t address)
{
    if (!space && spaces->kernel && spaces->kernel_text)
        return object_site(spaces->kernel, address - spaces->kernel_text);
    if (!space && spaces->kernel) {
        /* Whoever recorded it could not see where the kernel lay. */
        spaces->kernel->loaded = true;
        spaces->kernel->cause = CAUSE_KERNEL_HIDDEN;
        return object_site(spaces->kernel, address);
    }

    const size_t before = space ? COUNT_UP_TO(space->mappings, space->count, start, address) : 0;
    const struct mapping *mapping =
        before && address < space->mappings[before - 1].end ? &space->mappings[before - 1] : NULL;
    return mapping ? object_site(mapping->object, address - mapping->start + mapping->offset)
                   : object_site(object_for(spaces->objects, "", (struct build_id){0}), 0);
}
