#include "isolation/page_cache.h"

#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "plan/input.h"

enum {
    LEAST_BYTES = 64 * 1024
};

static bool matters(const struct stat *info)
{
    return S_ISREG(info->st_mode) && info->st_size >= LEAST_BYTES;
}

static void add_tree(struct arena *arena, const char *path, struct strings *files)
{
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);

    if (!tree)
        return;
    for (const FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F && matters(entry->fts_statp))
            strings_add(arena, files, arena_strdup(arena, entry->fts_path));
    fts_close(tree);
}

struct strings page_cache_files(struct arena *arena, const struct workload *workload)
{
    const struct strings words = input_candidates(arena, workload);
    struct strings files = {0};
    struct stat info;

    if (workload->input && stat(workload->input, &info) == 0 && matters(&info))
        strings_add(arena, &files, workload->input);
    for (size_t i = 0; i < words.count; i++) {
        const char *path = path_join(arena, workload->dir, words.at[i]);

        if (stat(path, &info) == 0 && matters(&info))
            strings_include(arena, &files, path);
    }
    for (size_t i = 0; i < workload->input_count; i++)
        add_tree(arena, workload->inputs[i].path, &files);
    return files;
}

/* Safe in a forked child. */
static void read_files(char *const *paths, uint64_t room)
{
    static char block[128 * 1024];

    for (; *paths; paths++) {
        SCOPED_FD fd = open(*paths, O_RDONLY | O_CLOEXEC);
        struct stat info;

        if (fstat(fd, &info) != 0 || (uint64_t)info.st_size > room)
            continue;
        room -= (uint64_t)info.st_size;
        while (read(fd, block, sizeof block) > 0)
            continue;
    }
}

/* False if it lies in memory. Only clean pages can be dropped. */
static bool drop(const char *path)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    struct statfs system = {0};

    fdatasync(fd);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    return fstatfs(fd, &system) != 0 || system.f_type != TMPFS_MAGIC;
}

const char *page_cache_charge(struct strings files, const struct group *cgroup, uint64_t limit)
{
    SCOPED_ARENA(scratch);
    char *const *paths = strings_for_exec(&scratch, files);
    SCOPED_FD members =
        open(path_join(&scratch, cgroup->path, "cgroup.procs"), O_WRONLY | O_CLOEXEC);
    const char *stuck = NULL;

    if (!files.count)
        return NULL;
    for (size_t i = 0; i < files.count; i++)
        stuck = drop(files.at[i]) ? stuck : files.at[i];

    const pid_t reader = fork();
    if (reader == 0) {
        if (fd_write_all(members, "0", 1))
            read_files(paths, limit);
        _exit(STATUS_OK);
    }
    if (reader > 0)
        waitpid(reader, NULL, 0);
    return stuck;
}

void page_cache_restore(struct strings files)
{
    SCOPED_ARENA(scratch);
    const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

    read_files(strings_for_exec(&scratch, files), memory / 2);
}
