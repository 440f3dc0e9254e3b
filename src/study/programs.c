#include "study/programs.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

/* A script that the program is given to run: `sh -c './a.sh x'`, `python3 a.py`. Or NULL. */
static const char *script_of(struct arena *arena, const struct workload *workload)
{
    const struct strings argv = workload->argv;
    const bool is_line = argv.count > 2 && same(argv.at[1], "-c") && has_suffix(argv.at[0], "sh");
    const char *word = is_line ? arena_strndup(arena, argv.at[2], strcspn(argv.at[2], " \t\n;|&<>"))
                       : argv.count > 1 ? argv.at[1]
                                        : "";
    const char *path = path_join(arena, workload->dir, word);
    struct stat info;

    return (is_line ? strchr(word, '/') != NULL
                    : has_suffix(word, ".sh") || has_suffix(word, ".py")) &&
                   stat(path, &info) == 0 && S_ISREG(info.st_mode)
               ? path
               : NULL;
}

struct strings programs_of(struct arena *arena, const struct workload *workload)
{
    const char *script = script_of(arena, workload);
    struct strings paths = {0};

    if (workload->program)
        strings_add(arena, &paths, path_join(arena, workload->dir, workload->program));
    if (script)
        strings_add(arena, &paths, script);
    return paths;
}

static uint64_t hash_of_file(const char *path)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t hash = HASH_START;
    char bytes[64 * 1024];

    if (fd < 0)
        return hash;
    for (ssize_t got; (got = read(fd, bytes, sizeof bytes)) > 0;)
        hash = hash_bytes(hash, bytes, (size_t)got);
    return hash;
}

void programs_add(struct arena *arena, struct programs *programs, const struct workload *workload)
{
    const struct strings paths = programs_of(arena, workload);

    for (size_t i = 0; i < paths.count; i++) {
        size_t *position = map_number(arena, &programs->positions, text_key(paths.at[i]));

        if (*position)
            continue;
        strings_add(arena, &programs->lines,
                    arena_printf(arena, "%s %s", hash_format(arena, hash_of_file(paths.at[i])),
                                 paths.at[i]));
        *position = programs->lines.count;
    }
}

uint64_t programs_hash(const struct programs *programs, uint64_t hash)
{
    for (size_t i = 0; i < programs->lines.count; i++)
        hash = hash_bytes(hash, programs->lines.at[i], strcspn(programs->lines.at[i], " "));
    return hash;
}

/* A program that has moved, as on another host, is known by its contents alone. */
static bool is_unchanged(struct strings stored, const char *line)
{
    const size_t hash_length = strcspn(line, " ");
    bool is_elsewhere = false;

    for (size_t i = 0; i < stored.count; i++) {
        const bool same_contents = strncmp(stored.at[i], line, hash_length) == 0;

        if (same_optional(strchr(stored.at[i], ' '), line + hash_length))
            return same_contents;
        is_elsewhere |= same_contents;
    }
    return is_elsewhere;
}

const char *programs_changed(struct arena *arena, const struct programs *programs,
                             const struct workload *workload, struct strings stored)
{
    const struct strings paths = programs_of(arena, workload);

    for (size_t i = 0; i < paths.count; i++) {
        const size_t position = map_find_number(&programs->positions, text_key(paths.at[i]));

        if (!position || !is_unchanged(stored, programs->lines.at[position - 1]))
            return paths.at[i];
    }
    return NULL;
}

struct strings programs_relative(struct arena *arena, struct strings lines)
{
    struct strings paths = {0};

    for (size_t i = 0; i < lines.count; i++) {
        const char *blank = strchr(lines.at[i], ' ');

        if (blank && blank[1] != '/')
            strings_add(arena, &paths, blank + 1);
    }
    return paths;
}
