#include "profile/jit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct jit_entry {
    uint64_t start, end;
    struct function *function;
};

/* "START SIZE NAME", in hexadecimal with or without 0x. Code that is compiled again is one
 * function. */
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
    APPEND(arena, object->jit.entries, object->jit.count, {start, start + length, *function});
}

/* The program may still be writing it. */
static void read_new_lines(struct object *object)
{
    char *line = NULL;
    size_t room = 0;
    struct stat info;
    FILE *in = stat(object->path, &info) == 0 && S_ISREG(info.st_mode) &&
                       info.st_size > object->jit.bytes_read
                   ? fopen(object->path, "re")
                   : NULL;

    if (!in)
        return;
    fseeko(in, object->jit.bytes_read, SEEK_SET);
    for (ssize_t length; (length = getline(&line, &room, in)) > 0;) {
        object->jit.bytes_read += line[length - 1] == '\n' ? length : 0;
        add_line(object, line);
    }
    free(line);
    fclose(in);
}

struct function *jit_function_at(struct object *object, uint64_t address)
{
    read_new_lines(object);
    for (size_t i = object->jit.count; i--;)
        if (address >= object->jit.entries[i].start && address < object->jit.entries[i].end)
            return object->jit.entries[i].function;
    return NULL;
}
