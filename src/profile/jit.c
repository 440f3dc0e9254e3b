#include "profile/jit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/sorted.h"

struct jit_entry {
    uint64_t start, size;
    size_t line; /* of two at one address, the later has replaced the earlier */
    struct function *function;
};

/* "START SIZE NAME", in hexadecimal with or without 0x. Entries of one name are one function. */
static void add_line(struct object *object, char *line)
{
    struct arena *arena = object->owner->arena;
    char *size, *name;
    const uint64_t start = strtoull(line, &size, 16);
    const uint64_t length = strtoull(size, &name, 16);

    if (size == line || name == size || !(*name == ' ' || *name == '\t'))
        return;
    name += strspn(name, " \t");
    name[strcspn(name, "\r\n")] = '\0';

    void **function = names_thing(arena, &object->inlined, name);
    if (!*function)
        *function = arena_copy(
            arena, &(struct function){arena_strdup(arena, name), object, .demangled = true}, 1,
            sizeof(struct function));
    const struct jit_entry entry = {start, length, object->jit.count, *function};
    APPEND(arena, object->jit.entries, object->jit.count, entry);
    object->jit.longest = MAX(object->jit.longest, length);
}

static int by_address(const void *a, const void *b)
{
    return ORDER(((const struct jit_entry *)a)->start, ((const struct jit_entry *)b)->start);
}

/* The program may still be writing it. */
static void read_new_lines(struct object *object)
{
    char *line = NULL;
    size_t room = 0;
    struct stat info;
    FILE *in = stat(object->path, &info) == 0 && S_ISREG(info.st_mode) &&
                       info.st_size > object->jit.size_seen
                   ? fopen(object->path, "re")
                   : NULL;

    if (!in)
        return;
    fseeko(in, object->jit.bytes_read, SEEK_SET);
    object->jit.size_seen = info.st_size;
    for (ssize_t length; (length = getline(&line, &room, in)) > 0;) {
        object->jit.bytes_read += line[length - 1] == '\n' ? length : 0;
        add_line(object, line);
    }
    if (object->jit.count)
        qsort(object->jit.entries, object->jit.count, sizeof *object->jit.entries, by_address);
    free(line);
    fclose(in);
}

struct function *jit_function_at(struct object *object, uint64_t address)
{
    read_new_lines(object);

    const struct jit_entry *entries = object->jit.entries;
    const struct jit_entry *latest = NULL;

    for (size_t i = COUNT_UP_TO(entries, object->jit.count, start, address);
         i-- && address - entries[i].start < object->jit.longest;)
        if (address - entries[i].start < entries[i].size &&
            (!latest || entries[i].line > latest->line))
            latest = &entries[i];
    return latest ? latest->function : NULL;
}
