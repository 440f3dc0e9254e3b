#include "plan/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static bool same_variable(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

/* `assignment` is "NAME=" and anything. */
static const char *own_variable(const struct workload *workload, const char *assignment)
{
    for (size_t i = 0; i < workload->env.count; i++)
        if (same_variable(assignment, workload->env.at[i]))
            return strchr(workload->env.at[i], '=') + 1;
    return NULL;
}

char *const *program_environment(struct arena *arena, const struct plan *plan,
                                 const struct workload *workload, struct strings added)
{
    const struct workload perfgroups = {.env = added};
    struct strings all = {0};

    for (char *const *variable = plan->environment; *variable; variable++)
        if (!own_variable(workload, *variable) && !own_variable(&perfgroups, *variable))
            strings_add(arena, &all, *variable);
    for (size_t i = 0; i < added.count; i++)
        if (!own_variable(workload, added.at[i]))
            strings_add(arena, &all, added.at[i]);
    for (size_t i = 0; i < workload->env.count; i++)
        strings_add(arena, &all, arena_strdup(arena, workload->env.at[i]));
    strings_add(arena, &all, NULL);
    return (char *const *)all.at;
}

bool program_refused(const char *command, int cause, struct error *err)
{
    const char *remedy = cause == ENOENT ? "The program, its interpreter or its loader is missing"
                         : cause == ENOEXEC ? "A script needs a first line like #!/bin/sh; a "
                                              "binary must be built for this machine"
                         : cause == EACCES  ? "It needs execute permission (chmod +x), on a file "
                                              "system that allows it"
                         : cause == ETXTBSY ? "Wait until nothing has it open for writing"
                         : cause == E2BIG   ? "Shorten its arguments or environment"
                                            : "Name a program";

    return FAIL(err, cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE,
                "cannot execute '%s': %s. %s", command, strerror(cause), remedy);
}

/* 0, or why `path` cannot be executed. */
static int executable(const char *path, struct stat *info)
{
    if (stat(path, info) != 0)
        return errno == ENOTDIR ? ENOENT : errno;
    if (S_ISDIR(info->st_mode))
        return EISDIR;
    return S_ISREG(info->st_mode) && access(path, X_OK) == 0 ? 0 : EACCES;
}

static bool search(struct arena *arena, struct workload *workload, struct stat *info,
                   struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *command = workload->argv.at[0];
    const char *path = own_variable(workload, "PATH=");
    const char *unusable = NULL;

    path = path ? path : getenv("PATH");

    const struct strings dirs =
        *command ? strings_split(&scratch, path ? path : DEFAULT_PATH, ':') : (struct strings){0};
    for (size_t i = 0; i < dirs.count; i++) {
        const char *candidate = path_join(&scratch, *dirs.at[i] ? dirs.at[i] : ".", command);

        *info = (struct stat){0};
        if (executable(path_join(&scratch, workload->dir, candidate), info) == 0) {
            workload->program = arena_strdup(arena, candidate);
            return true;
        }
        if (!unusable && S_ISREG(info->st_mode))
            unusable = candidate;
    }
    /* `perfgroup load` works as a workload before perfgroup is installed. */
    char self[PATH_MAX];
    if (same(command, "perfgroup") && realpath("/proc/self/exe", self) &&
        executable(self, info) == 0) {
        workload->program = arena_strdup(arena, self);
        return true;
    }
    if (unusable)
        return program_refused(unusable, EACCES, err);

    const char *remedy = "Install it, or give its path";
    if (executable(path_join(&scratch, workload->dir, command), info) == 0)
        remedy = arena_printf(&scratch, "For the one in its directory, write ./%s", command);
    else if (command[0] == '-')
        remedy = "To pass '--' to a command, choose another --separator";
    else if (strchr(command, ' '))
        remedy = "No shell is involved: give each argument as a word of its own, or use sh -c";
    return FAIL(err, STATUS_NOT_FOUND, "command '%s' not found in PATH. %s", command, remedy);
}

static bool locate(struct arena *arena, struct workload *workload, struct stat *info,
                   struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *command = workload->argv.at[0];

    if (!strchr(command, '/'))
        return search(arena, workload, info, err);
    workload->program = command;

    const int cause = executable(path_join(&scratch, workload->dir, command), info);
    if (cause == ENOENT)
        return FAIL(err, STATUS_NOT_FOUND, "command '%s' not found. Check the path%s%s", command,
                    workload->dir && command[0] != '/' ? ", which starts from " : "",
                    workload->dir && command[0] != '/' ? workload->dir : "");
    return !cause || program_refused(command, cause, err);
}

static bool check_interpreter(const struct workload *workload, const char *line, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct stat info;

    line += strspn(line, " \t");

    const char *interpreter = arena_strndup(&scratch, line, strcspn(line, " \t\n"));
    if (!*interpreter)
        return program_refused(workload->argv.at[0], ENOEXEC, err);

    const int cause = executable(path_join(&scratch, workload->dir, interpreter), &info);
    return !cause || FAIL(err, cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE,
                          "cannot execute '%s': its interpreter '%s': %s. %s", workload->argv.at[0],
                          interpreter, strerror(cause),
                          has_suffix(interpreter, "\r") ? "Save the script with Unix line endings"
                                                        : "Install that, or correct the #! line");
}

/*
 * Only the kernel knows which other formats binfmt_misc takes. A traced child stops at the end of
 * its exec, before the program's first instruction. Returns the errno, or 0 if there is no
 * objection.
 */
static int trial_exec(const char *path)
{
    const pid_t pid = fork();
    int status = 0;

    if (pid == 0) {
        sigset_t trap;

        sigemptyset(&trap);
        sigaddset(&trap, SIGTRAP);
        sigprocmask(SIG_UNBLOCK, &trap, NULL);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(0);
        execl(path, path, NULL);
        _exit(errno);
    }
    if (pid < 0 || waitpid(pid, &status, 0) < 0)
        return 0;
    if (WIFSTOPPED(status)) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

static bool is_native(const char *start, size_t size)
{
    extern const Elf64_Ehdr __ehdr_start; /* NOLINT: the linker's name for our own header */
    Elf64_Ehdr header;

    if (size < sizeof header)
        return false;
    memcpy(&header, start, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           header.e_machine == __ehdr_start.e_machine &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

static bool check_contents(struct workload *workload, const struct stat *info, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, workload->dir, workload->program);
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    char start[257] = {0};

    if (fd < 0) {
        workload->privileged = errno == EACCES;
        return true;
    }

    const ssize_t size = read(fd, start, sizeof start - 1);
    if (after_prefix(start, "#!"))
        return check_interpreter(workload, start + 2, err);
    workload->privileged = (info->st_mode & S_ISUID && info->st_uid != geteuid()) ||
                           (info->st_mode & S_ISGID && info->st_gid != getegid());

    const int cause = size < 0 || is_native(start, (size_t)size) ? 0 : trial_exec(path);
    return !cause || program_refused(workload->argv.at[0], cause, err);
}

static bool enter(struct arena *arena, struct workload *workload, struct error *err)
{
    SCOPED_ARENA(scratch);
    char absolute[PATH_MAX];

    if (!*workload->dir || access(path_join(&scratch, workload->dir, "."), X_OK) != 0 ||
        !realpath(workload->dir, absolute))
        return FAIL(err, STATUS_FAILED,
                    "cannot enter the directory '%s': %s. Create it, or correct the path",
                    workload->dir, strerror(*workload->dir ? errno : ENOENT));
    /* As the shell's cd would. */
    if (getenv("PWD") && !own_variable(workload, "PWD=")) {
        workload->pwd = arena_concat(arena, "PWD=", absolute);
        strings_add(arena, &workload->env, workload->pwd);
    }
    return true;
}

bool program_resolve(struct arena *arena, struct workload *workload, struct error *err)
{
    struct stat info;

    const char *command = workload->argv.at[0];
    const bool in_scratch = path_in_scratch(workload->dir) != NULL;

    /* It is for `prepare` to put there. */
    if (in_scratch && strchr(command, '/') && command[0] != '/') {
        workload->program = command;
        return workload->prepare ||
               FAIL(
                   err, STATUS_NOT_FOUND,
                   "command '%s' not found, since each start has an empty directory. Copy it there "
                   "in 'prepare', or give its full path",
                   command);
    }
    return (!workload->dir || in_scratch || enter(arena, workload, err)) &&
           locate(arena, workload, &info, err) && check_contents(workload, &info, err);
}
