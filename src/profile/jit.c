#include "profile/jit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/map.h"
#include "base/sorted.h"
#include "base/text.h"

struct jit_entry {
    uint64_t start, size;
    size_t line; /* of two at one address, the later has replaced the earlier */
    struct function *function;
};

struct jit_map {
    struct arena *arena;
    const char *path;
    const struct object *object;
    struct jit_map *parents;
    struct map functions;
    struct jit_entry *entries; /* by address */
    size_t count;
    uint64_t longest;
    off_t bytes_read, size_seen; /* of whole lines; of the file */
};

struct jit_map *jit_map_new(struct arena *arena, const char *path, const struct object *object,
                            struct jit_map *parents)
{
    return arena_copy(arena, &(struct jit_map){arena, path, object, .parents = parents}, 1,
                      sizeof(struct jit_map));
}

/* "START SIZE NAME", in hexadecimal with or without 0x. Entries of one name are one function. */
static void add_line(struct jit_map *map, char *line)
{
    struct arena *arena = map->arena;
    char *size, *name;
    const uint64_t start = strtoull(line, &size, 16);
    const uint64_t length = strtoull(size, &name, 16);

    if (size == line || name == size || !(*name == ' ' || *name == '\t'))
        return;
    name += strspn(name, " \t");
    name[strcspn(name, "\r\n")] = '\0';
    if (!*name)
        return;

    void **function = map_pointer(arena, &map->functions, text_key(name));
    if (!*function)
        *function = arena_copy(
            arena, &(struct function){arena_strdup(arena, name), map->object, .demangled = true}, 1,
            sizeof(struct function));
    const struct jit_entry entry = {start, length, map->count, *function};
    APPEND(arena, map->entries, map->count, entry);
    map->longest = MAX(map->longest, length);
}

static int by_address(const void *a, const void *b)
{
    return ORDER(((const struct jit_entry *)a)->start, ((const struct jit_entry *)b)->start);
}

/* The program may still be writing it. */
static void read_new_lines(struct jit_map *map)
{
    char *line = NULL;
    size_t room = 0;
    struct stat info;
    FILE *in = stat(map->path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > map->size_seen
                   ? fopen(map->path, "re")
                   : NULL;

    if (!in)
        return;
    fseeko(in, map->bytes_read, SEEK_SET);
    map->size_seen = info.st_size;
    for (ssize_t length; (length = getline(&line, &room, in)) > 0;) {
        map->bytes_read += line[length - 1] == '\n' ? length : 0;
        add_line(map, line);
    }
    if (map->count)
        qsort(map->entries, map->count, sizeof *map->entries, by_address);
    free(line);
    fclose(in);
}

static struct function *own_function_at(struct jit_map *map, uint64_t address)
{
    read_new_lines(map);

    const struct jit_entry *entries = map->entries;
    const struct jit_entry *latest = NULL;

    for (size_t i = COUNT_UP_TO(entries, map->count, start, address);
         i-- && address - entries[i].start < map->longest;)
        if (address - entries[i].start < entries[i].size &&
            (!latest || entries[i].line > latest->line))
            latest = &entries[i];
    return latest ? latest->function : NULL;
}

struct function *jit_function_at(struct jit_map *map, uint64_t address)
{
    struct function *function = NULL;

    for (; map && !function; map = map->parents)
        function = own_function_at(map, address);
    return function;
}
