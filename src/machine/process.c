#include "machine/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_GROUP = 5,
    STAT_FOREGROUND_GROUP = 8,
    STAT_FLAGS = 9,
    STAT_USER_TICKS = 14,
    STAT_CHILD_USER_TICKS = 16,
    STAT_CHILD_SYSTEM_TICKS = 17,
    STAT_NICE = 19,
    STAT_THREADS = 20,
    STAT_START_TICKS = 22,
    STAT_START_OF_CODE = 26,
    STAT_PENDING_SIGNALS = 31,
    STAT_IGNORED_SIGNALS = 33,
    STAT_CPU = 39,
    STAT_REAL_TIME_PRIORITY = 40,
};

/* From the kernel's include/linux/sched.h. */
enum {
    PF_EXITING = 0x4,
    PF_SIGNALED = 0x400,
    PF_KTHREAD = 0x200000
};

bool pids_have(struct pids pids, pid_t pid)
{
    for (size_t i = 0; i < pids.count; i++)
        if (pids.at[i] == pid)
            return true;
    return false;
}

static bool parse_stat(char *text, struct process *process)
{
    /* The command may hold blanks and brackets. */
    const char *open = text ? strchr(text, '(') : NULL;
    char *next = open ? strrchr(open, ')') : NULL;
    uint64_t field[STAT_REAL_TIME_PRIORITY + 1] = {0};

    if (!next || strlen(next) < sizeof ") S")
        return false;
    *process = (struct process){.state = next[2], .zombie = next[2] == 'Z' || next[2] == 'X'};
    snprintf(process->command, sizeof process->command, "%.*s", (int)(next - open - 1), open + 1);
    next += strlen(") S");
    for (size_t i = STAT_PARENT; i < COUNT_OF(field); i++)
        field[i] = strtoull(next, &next, 10);

    process->parent = (pid_t)field[STAT_PARENT];
    process->group = (pid_t)field[STAT_GROUP];
    process->in_foreground = process->group && field[STAT_FOREGROUND_GROUP] == field[STAT_GROUP];
    process->cpu = (uint32_t)field[STAT_CPU];
    process->nice = (int32_t)field[STAT_NICE];
    process->threads = (uint32_t)field[STAT_THREADS];
    process->start_ticks = field[STAT_START_TICKS];
    process->kernel_thread = field[STAT_FLAGS] & PF_KTHREAD;
    /* exit_group and fatal signals leave SIGKILL pending on each thread that has yet to notice. */
    process->dying = field[STAT_FLAGS] & (PF_EXITING | PF_SIGNALED) ||
                     field[STAT_PENDING_SIGNALS] & 1U << (SIGKILL - 1);
    /* That is the last address that an exec sets. */
    process->loading = !field[STAT_START_OF_CODE] && !process->dying && !process->kernel_thread;
    process->ignores_children = field[STAT_IGNORED_SIGNALS] & 1U << (SIGCHLD - 1);
    process->real_time = field[STAT_REAL_TIME_PRIORITY] > 0;

    const int64_t tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    for (size_t i = STAT_USER_TICKS; i <= STAT_CHILD_SYSTEM_TICKS; i++)
        process->cpu_ns += (int64_t)field[i] * tick_ns;
    process->user_ns = (int64_t)(field[STAT_USER_TICKS] + field[STAT_CHILD_USER_TICKS]) * tick_ns;
    return true;
}

bool process_read(pid_t pid, struct process *process)
{
    SCOPED_ARENA(scratch);

    return parse_stat(file_text(&scratch, "/proc/%d/stat", pid), process);
}

bool process_read_thread(pid_t pid, pid_t tid, struct process *thread)
{
    SCOPED_ARENA(scratch);

    return parse_stat(file_text(&scratch, "/proc/%d/task/%d/stat", pid, tid), thread);
}

const char *process_command(struct arena *arena, pid_t pid)
{
    struct process process;

    return process_read(pid, &process) ? arena_strdup(arena, process.command) : "?";
}

const char *process_command_line(struct arena *arena, pid_t pid)
{
    struct process process;
    size_t size = 0;
    char *line =
        file_read(arena, arena_printf(arena, "/proc/%d/cmdline", pid), (size_t)16 << 20, &size);

    if (!line)
        size = 0;
    /* A server that rewrites its arguments pads them. */
    while (size && (!line[size - 1] || line[size - 1] == ' '))
        line[--size] = '\0';
    if (!size)
        return process_read(pid, &process) ? arena_strdup(arena, process.command) : NULL;
    for (size_t i = 0; i < size; i++)
        if (!line[i])
            line[i] = ' ';
    return line;
}

pid_t process_of_thread(pid_t tid)
{
    SCOPED_ARENA(scratch);
    const char *status = file_text(&scratch, "/proc/%d/status", tid);
    const char *line = status ? strstr(status, "\nTgid:") : NULL;

    return line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;
}

static void add_numbers(struct arena *arena, struct pids *pids, struct strings words)
{
    for (size_t i = 0; i < words.count; i++) {
        uint64_t pid;

        if (parse_unsigned(words.at[i], 10, &pid))
            APPEND(arena, pids->at, pids->count, (pid_t)pid);
    }
}

/* The first namespace has had this inode since Linux 3.8. */
bool process_sees_all_pids(void)
{
    struct stat namespace;

    return stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino == 0xEFFFFFFC;
}

struct pids process_all(struct arena *arena)
{
    SCOPED_ARENA(scratch);
    struct pids pids = {0};

    add_numbers(arena, &pids, file_list(&scratch, "/proc"));
    return pids;
}

struct pids process_threads(struct arena *arena, pid_t pid)
{
    SCOPED_ARENA(scratch);
    struct pids tids = {0};

    add_numbers(arena, &tids, file_list(&scratch, "/proc/%d/task", pid));
    return tids;
}

/* The slow way, for kernels built without CONFIG_PROC_CHILDREN. */
static void search_children(struct arena *arena, struct pids *children, pid_t parent)
{
    SCOPED_ARENA(scratch);
    const struct pids all = process_all(&scratch);

    for (size_t i = 0; i < all.count; i++) {
        struct process process;

        if (process_read(all.at[i], &process) && process.parent == parent)
            APPEND(arena, children->at, children->count, all.at[i]);
    }
}

static void add_children(struct arena *arena, struct pids *children, pid_t pid)
{
    SCOPED_ARENA(scratch);
    const struct pids tids = process_threads(&scratch, pid);

    for (size_t i = 0; i < tids.count; i++) {
        const char *list = file_text(&scratch, "/proc/%d/task/%d/children", pid, tids.at[i]);

        if (list) {
            add_numbers(arena, children, strings_split(&scratch, list, ' '));
        } else if (access("/proc/thread-self/children", F_OK) != 0) {
            search_children(arena, children, pid);
            return;
        }
    }
}

struct pids process_children(struct arena *arena, pid_t pid)
{
    struct pids children = {0};

    add_children(arena, &children, pid);
    return children;
}

void process_add_descendants(struct arena *arena, struct pids *family)
{
    for (size_t i = 0; i < family->count; i++)
        add_children(arena, family, family->at[i]);
}

bool process_descends_from(pid_t pid, struct pids ancestors)
{
    for (struct process process; process_read(pid, &process) && process.parent;
         pid = process.parent)
        if (pids_have(ancestors, process.parent))
            return true;
    return false;
}

/* After a failure to read /proc, which may also be for want of a descriptor. */
static bool may_exist(void)
{
    return errno != ENOENT && errno != ESRCH;
}

static bool is_live(pid_t pid, pid_t tid)
{
    struct process thread;

    return process_read_thread(pid, tid, &thread) ? !thread.dying : may_exist();
}

pid_t process_live_thread(pid_t pid)
{
    SCOPED_ARENA(scratch);
    struct process first;
    struct pids seen = {0};

    if (!process_read_thread(pid, pid, &first))
        return may_exist() ? pid : 0;
    if (first.dying && first.threads <= 1)
        return 0;

    /* A thread may start another and end behind our back, so look until there is no new one. */
    for (size_t before = SIZE_MAX; before != seen.count;) {
        const struct pids tids = process_threads(&scratch, pid);

        if (!tids.count && errno && may_exist())
            return pid;
        before = seen.count;
        for (size_t i = 0; i < tids.count; i++) {
            if (pids_have(seen, tids.at[i]))
                continue;
            if (is_live(pid, tids.at[i]))
                return tids.at[i];
            APPEND(&scratch, seen.at, seen.count, tids.at[i]);
        }
    }
    /* A thread that calls exec takes over the first thread's ID. */
    return is_live(pid, pid) ? pid : 0;
}

int64_t process_family_cpu_ns(pid_t pid)
{
    SCOPED_ARENA(scratch);
    struct pids family = {0};
    int64_t sum = 0;

    APPEND(&scratch, family.at, family.count, pid);
    process_add_descendants(&scratch, &family);
    for (size_t i = 0; i < family.count; i++) {
        struct process process;

        if (process_read(family.at[i], &process))
            sum += process.cpu_ns;
    }
    return sum;
}

static int64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

bool process_read_storage(pid_t pid, struct storage_bytes *bytes)
{
    SCOPED_ARENA(scratch);
    const char *text = file_text(&scratch, "/proc/%d/io", pid);

    if (text)
        *bytes = (struct storage_bytes){number_after(text, "\nread_bytes:"),
                                        number_after(text, "\nwrite_bytes:")};
    return text != NULL;
}

static int64_t transferred_in(const char *text)
{
    return text ? number_after(text, "rchar:") + number_after(text, "\nwchar:") : 0;
}

int64_t process_transferred(pid_t pid)
{
    SCOPED_ARENA(scratch);

    return transferred_in(file_text(&scratch, "/proc/%d/io", pid));
}

struct own_transfers process_own_transferred(void)
{
    SCOPED_ARENA(scratch);
    size_t size = 0;
    const int64_t bytes = transferred_in(file_read(&scratch, "/proc/self/io", 4096, &size));

    return (struct own_transfers){bytes, bytes + (int64_t)size};
}

void process_use_add(struct process_use *use, const struct rusage *rusage)
{
    const int64_t block_bytes = 512;

    use->cpu_ns += timeval_ns(rusage->ru_utime) + timeval_ns(rusage->ru_stime);
    use->storage.read += rusage->ru_inblock * block_bytes;
    use->storage.written += rusage->ru_oublock * block_bytes;
}

struct sched_times sched_times_parse(const char *text)
{
    char *rest;
    const int64_t ran_ns = strtoll(text, &rest, 10);

    return (struct sched_times){ran_ns, strtoll(rest, NULL, 10)};
}
