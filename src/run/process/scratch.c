#include "run/process/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

#define PARENT_PREFIX "perfgroup-scratch-"

/* Hosts may share TMPDIR and not see each other's locks, so each has names of its own. */
static const char *name_prefix(struct arena *arena)
{
    struct utsname host = {0};

    uname(&host);
    return arena_printf(arena, PARENT_PREFIX "%08" PRIx32 "-",
                        (uint32_t)hash_text(HASH_START, host.nodename));
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Another perfgroup may take it for abandoned before it is locked, and remove it. */
static bool make_parent(struct scratch_space *space)
{
    SCOPED_ARENA(arena);
    char base[PATH_MAX];

    if (!realpath(temporary_folder(), base))
        return false;
    for (;;) {
        const char *path = mkdtemp(arena_printf(&arena, "%s/%sXXXXXX", base, name_prefix(&arena)));

        if (!path)
            return false;
        /* Where it cannot be locked, no other perfgroup can lock it either. */
        space->lock = open_folder(path);
        flock(space->lock, LOCK_SH);
        if (access(path, F_OK) == 0 || errno != ENOENT) {
            space->parent = memory_checked(strdup(path));
            return true;
        }
        fd_close(&space->lock);
    }
}

const char *scratch_make(struct arena *arena, struct scratch_space *space)
{
    if (!space->parent && !make_parent(space))
        return NULL;

    const char *folder = arena_printf(arena, "%s/%" PRIu64, space->parent, space->folder_count++);
    return mkdir(folder, S_IRWXU) == 0 ? folder : NULL;
}

/* It follows no link, and stays on its file system. */
bool scratch_remove(const char *folder)
{
    if (rmdir(folder) == 0 || errno == ENOENT)
        return true;

    /* The table of mounts escapes some characters, but none of perfgroup's own part of the path. */
    SCOPED_ARENA(arena);
    const char *mounts = file_text(&arena, "/proc/self/mounts");
    const char *own_part = strstr(folder, PARENT_PREFIX);
    while (strstr(own_part + 1, PARENT_PREFIX))
        own_part = strstr(own_part + 1, PARENT_PREFIX);
    if (mounts && (strstr(mounts, arena_concat(&arena, own_part, " ")) ||
                   strstr(mounts, arena_concat(&arena, own_part, "/"))))
        return false;

    FTS *tree =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_accpath);
        else if (!entry->fts_level ||
                 entry->fts_statp->st_dev == entry->fts_parent->fts_statp->st_dev)
            chmod(entry->fts_accpath, S_IRWXU);
    }
    if (tree)
        fts_close(tree);
    return access(folder, F_OK) != 0;
}

void scratch_space_close(struct scratch_space *space)
{
    if (space->parent)
        scratch_remove(space->parent);
    free(space->parent);
    fd_close(&space->lock);
}

void scratch_remove_abandoned(void)
{
    SCOPED_ARENA(arena);
    const char *prefix = name_prefix(&arena);
    DIR *base = opendir(temporary_folder());

    if (!base)
        return;
    for (const struct dirent *entry; (entry = readdir(base));) {
        if (!after_prefix(entry->d_name, prefix))
            continue;

        const char *path = path_join(&arena, temporary_folder(), entry->d_name);
        SCOPED_FD lock = open_folder(path);
        struct stat info;
        if (fstat(lock, &info) == 0 && info.st_uid == geteuid() &&
            flock(lock, LOCK_EX | LOCK_NB) == 0)
            scratch_remove(path);
    }
    closedir(base);
}
