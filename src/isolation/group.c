#include "isolation/group.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

static int lock(const char *folder, int64_t patience_ns)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    /* Whoever holds it may have been stopped, so the wait has an end. */
    for (const int64_t due_ns = clock_now() + patience_ns;
         fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0; clock_sleep(MILLISECOND))
        if (errno != EWOULDBLOCK || clock_now() >= due_ns)
            fd_close(&fd);
    return fd;
}

/* perfgroup-PID-NUMBER. */
static bool is_ours(const char *name)
{
    const char *pid = after_prefix(name, "perfgroup-");
    const char *dash = pid ? pid + strspn(pid, "0123456789") : "";

    return *dash == '-' && dash > pid && dash[1] && !dash[1 + strspn(dash + 1, "0123456789")];
}

int group_lock_parent(const char *parent, group_emptier *empty)
{
    SCOPED_ARENA(scratch);
    const int fd = lock(parent, 5 * SECOND);
    const struct strings names = fd < 0 ? (struct strings){0} : file_list(&scratch, "%s", parent);

    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(&scratch, parent, names.at[i]);
        struct group left = {path, is_ours(names.at[i]) ? lock(path, 0) : -1};

        if (left.lock >= 0)
            group_remove(&left, empty);
    }
    return fd;
}

bool group_make(struct arena *arena, const char *parent, struct group *group)
{
    static uint64_t made;
    const char *path =
        arena_printf(arena, "%s/perfgroup-%d-%ju", parent, getpid(), (uintmax_t)made++);

    if (mkdir(path, 0755) != 0)
        return false;
    *group = (struct group){path, lock(path, 0)};
    return group->lock >= 0;
}

bool group_remove(struct group *group, group_emptier *empty)
{
    bool removed = !group->path;

    for (int turn = 0; !removed && turn < 200; turn++) {
        removed = rmdir(group->path) == 0 || errno == ENOENT;
        if (removed || (errno != EBUSY && errno != ENOTEMPTY))
            break;
        empty(group->path);
        clock_sleep(turn ? 5 * MILLISECOND : 0);
    }
    if (group->path)
        fd_close(&group->lock);
    group->path = NULL;
    return removed;
}

bool group_write(const char *folder, const char *file, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    SCOPED_FD fd =
        open(path_join(&scratch, folder, file), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    va_list args;

    va_start(args, format);
    const char *text = arena_vprintf(&scratch, format, args);
    va_end(args);
    return fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);
}
