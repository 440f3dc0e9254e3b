/* What /proc says about processes. They come and go, so every answer may be out of date. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/arena.h"

struct pids {
    pid_t *at;
    size_t count;
};

struct process {
    char command[64];
    pid_t parent, group;
    char state;   /* as ps shows it, like 'R' */
    uint32_t cpu; /* that it last ran on, or waits for */
    int32_t nice;
    uint32_t threads;
    uint64_t start_ticks; /* since boot */
    bool zombie;          /* this thread; others of its process may live */
    bool dying;           /* this thread will never run user code again */
    bool loading;         /* an exec has yet to set up its arguments and environment */
    bool kernel_thread, real_time;
    bool in_foreground;      /* its group has a terminal's keyboard */
    bool ignores_children;   /* the kernel then drops their accounts when they end */
    int64_t cpu_ns, user_ns; /* with the children that it reaped; in whole clock ticks */
};

bool pids_have(struct pids pids, pid_t pid);

/* Both are false if it is gone. */
bool process_read(pid_t pid, struct process *process);
bool process_read_thread(pid_t pid, pid_t tid, struct process *thread);

/* The process that a thread belongs to, or 0 if there is none. */
pid_t process_of_thread(pid_t tid);

/* Whether perfgroup is in the kernel's first pid namespace, whose ids the tracepoints give. */
bool process_sees_all_pids(void);

struct pids process_all(struct arena *arena);
struct pids process_threads(struct arena *arena, pid_t pid);
struct pids process_children(struct arena *arena, pid_t pid);

/* Its name; or "?", if it is gone. */
const char *process_command(struct arena *arena, pid_t pid);

/* Its arguments with blanks between them; or its name, if it has none. NULL if it is gone. */
const char *process_command_line(struct arena *arena, pid_t pid);

/* Adds to `family` all descendants of those in it. */
void process_add_descendants(struct arena *arena, struct pids *family);

bool process_descends_from(pid_t pid, struct pids ancestors);

/* A thread that may yet run user code; 0 only if the whole process is surely on its way out. */
pid_t process_live_thread(pid_t pid);

/* The CPU time of a process and its descendants, in whole clock ticks. */
int64_t process_family_cpu_ns(pid_t pid);

/* What it has had read from storage, and has written or left for the kernel to write. */
struct storage_bytes {
    int64_t read, written;
};

/* With the children that it reaped. False if it is gone, or is another user's. */
bool process_read_storage(pid_t pid, struct storage_bytes *bytes);

/*
 * The bytes that have passed through its calls of read, write and their like, and those of the
 * children that it reaped. 0 if it is gone, or is another user's.
 */
int64_t process_transferred(pid_t pid);

/* The same of this process, for which to ask is itself to read. */
struct own_transfers {
    int64_t before_asking, after_asking;
};

struct own_transfers process_own_transferred(void);

/* A sum over processes. */
struct process_use {
    int64_t cpu_ns;
    struct storage_bytes storage;
    bool lacks_storage; /* this user may not read that of one, or one drops what its children had */
};

void process_use_add(struct process_use *use, const struct rusage *rusage);

struct sched_times {
    int64_t ran_ns, waited_ns; /* on a CPU; runnable and not running */
};

/* The text of a schedstat file. Safe between fork and exec. */
struct sched_times sched_times_parse(const char *text);
