#include "plan/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"

enum use {
    UNUSED,
    READ,
    WRITTEN,
    REPORTED
};

struct checker {
    struct arena *arena;
    struct map uses;        /* by identity, so that two paths to one file meet */
    const char *new_folder; /* that perfgroup will make before it writes; or NULL */
    struct error *err;
};

static size_t *use_of(struct checker *c, const struct stat *info, const char *entry)
{
    return map_number(c->arena, &c->uses,
                      text_key(arena_printf(c->arena, "%jx:%jx/%s", (uintmax_t)info->st_dev,
                                            (uintmax_t)info->st_ino, entry)));
}

static void protect(struct checker *c, const char *path)
{
    struct stat info;

    if (stat(path, &info) == 0)
        *use_of(c, &info, "") = READ;
}

bool files_read_again(const struct plan *plan, const struct workload *workload)
{
    return plan->stop.restart || plan->repeat > 1 || plan->is_pool ||
           !workload_is_measured(workload);
}

static bool is_terminal(const char *path)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

    return fd >= 0 && isatty(fd);
}

static bool check_input(struct checker *c, const struct plan *plan, const struct workload *workload)
{
    const char *path = workload->input;
    struct stat info;

    if (same(path, NULL_DEVICE))
        return true;
    if (path_in_scratch(path))
        return workload->prepare ||
               FAIL(c->err, STATUS_USAGE,
                    "the input '%s' cannot be there, since each start has an empty folder. Make it "
                    "in 'prepare'",
                    path);

    const int cause = stat(path, &info) != 0 || access(path, R_OK) != 0 ? errno
                      : S_ISDIR(info.st_mode)                           ? EISDIR
                                                                        : 0;
    if (cause)
        return FAIL(c->err, STATUS_FAILED, "cannot read the input '%s': %s. Check the path%s", path,
                    strerror(cause),
                    workload->dir && !workload->origin
                        ? ", which starts from perfgroup's directory and not from @DIR"
                        : "");
    if (files_read_again(plan, workload) && (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode) ||
                                             (S_ISCHR(info.st_mode) && is_terminal(path))))
        return FAIL(c->err, STATUS_USAGE,
                    "the input '%s' cannot be read twice, and the command may run more than once. "
                    "Save it to a file first",
                    path);
    *use_of(c, &info, "") = READ;
    return true;
}

static bool check_declared(struct checker *c, const struct plan *plan,
                           const struct workload *workload)
{
    for (size_t i = 0; i < workload->input_count; i++) {
        const char *path = workload->inputs[i].path;

        if (access(path, R_OK) != 0 && !plan->setup)
            return FAIL(
                c->err, STATUS_FAILED,
                "cannot read '%s' of its 'inputs': %s. Check the path, or make it in --setup", path,
                strerror(errno));
        protect(c, path);
    }
    return true;
}

static bool unwritable(const char *path, int cause, struct error *err)
{
    return FAIL(err, STATUS_FAILED, "cannot write '%s': %s. %s", path, strerror(cause),
                cause == ENOENT ? "Create its directory first"
                                : errno_remedy(cause, "Choose another path"));
}

static bool check_output(struct checker *c, const char *path, enum use use)
{
    struct stat info;
    size_t *before;

    if (!path || same(path, NULL_DEVICE) || path_in_scratch(path))
        return true;
    if (stat(path, &info) == 0) {
        if (S_ISDIR(info.st_mode) || access(path, W_OK) != 0)
            return unwritable(path, S_ISDIR(info.st_mode) ? EISDIR : errno, c->err);
        if (!S_ISREG(info.st_mode))
            return true;
        before = use_of(c, &info, "");
    } else if (c->new_folder && same(path, path_join(c->arena, c->new_folder, basename(path)))) {
        before = map_number(c->arena, &c->uses, text_key(basename(path)));
    } else {
        const char *dir = path_dirname(c->arena, path);

        if (errno != ENOENT || !*path || stat(dir, &info) != 0 || access(dir, W_OK | X_OK) != 0)
            return unwritable(path, errno, c->err);
        before = use_of(c, &info, basename(path));
    }
    if (*before == READ)
        return FAIL(c->err, STATUS_USAGE,
                    "'%s' is read by this run, and writing to it would destroy it. Choose another "
                    "path",
                    path);
    if (*before != UNUSED && use == REPORTED)
        return FAIL(c->err, STATUS_USAGE, "'%s' would get two kinds of output. Choose another path",
                    path);
    *before = use;
    return true;
}

void files_route_logs(struct arena *arena, const struct plan *plan, struct workload *workload,
                      size_t index)
{
    if (!workload->output && plan->outputs.quiet)
        workload->output = NULL_DEVICE;
    if (!workload->output && plan->outputs.log_base)
        workload->output = arena_printf(arena, "%s.%zu.stdout", plan->outputs.log_base, index);
    if (!workload->errors && plan->outputs.log_base && !plan->outputs.merge_logs)
        workload->errors = arena_printf(arena, "%s.%zu.stderr", plan->outputs.log_base, index);
}

/* A list may have too many logs to try each. So this tries those that have the number in `path`. */
static bool check_logs_like(struct checker *c, const struct plan *plan, const char *path)
{
    const struct strings parts = strings_split(c->arena, path ? path : "", '.');
    struct workload job = {0};

    files_route_logs(c->arena, plan, &job,
                     parts.count > 2 ? strtoul(parts.at[parts.count - 2], NULL, 10) : 0);
    return check_output(c, job.output, WRITTEN) && check_output(c, job.errors, WRITTEN);
}

static bool check_list(struct checker *c, const struct plan *plan)
{
    protect(c, same(plan->jobs.path, "-") ? STANDARD_INPUT : plan->jobs.path);
    return check_logs_like(c, plan, plan->jobs.path) &&
           check_logs_like(c, plan, plan->outputs.report);
}

bool files_check(const struct plan *plan, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct checker c = {.arena = &scratch, .err = err};

    if (plan->jobs.path && plan->jobs.folder && access(plan->jobs.folder, F_OK) != 0)
        c.new_folder = plan->jobs.folder;
    if (plan->file)
        protect(&c, plan->file);
    if (plan->jobs.path && !check_list(&c, plan))
        return false;
    for (size_t i = 0; i < plan->count; i++) {
        const struct workload *workload = &plan->workloads[i];

        if ((workload->input && !check_input(&c, plan, workload)) ||
            !check_declared(&c, plan, workload))
            return workload_add_context(workload, err);
        if (workload->program)
            protect(&c, path_join(&scratch, workload->dir, workload->program));
    }
    for (size_t i = 0; i < plan->count; i++) {
        const struct workload *workload = &plan->workloads[i];

        if (!check_output(&c, workload->output, WRITTEN) ||
            !check_output(&c, workload->errors, WRITTEN))
            return workload_add_context(workload, err);
    }
    return check_output(&c, plan->outputs.report, REPORTED) &&
           check_output(&c, plan->outputs.recording, REPORTED);
}

static struct strings outputs(struct arena *arena, const struct plan *plan)
{
    struct strings paths = {0};

    for (size_t i = 0; i < plan->count; i++) {
        const char *both[] = {plan->workloads[i].output, plan->workloads[i].errors};

        for (size_t j = 0; j < COUNT_OF(both); j++)
            if (both[j] && !same(both[j], NULL_DEVICE) && !path_in_scratch(both[j]))
                strings_add(arena, &paths, both[j]);
    }
    if (plan->outputs.report)
        strings_add(arena, &paths, plan->outputs.report);
    if (plan->outputs.recording)
        strings_add(arena, &paths, plan->outputs.recording);
    return paths;
}

/* Here, so that they can be removed even when memory has run out. */
static struct strings unused_files;

bool files_create(struct arena *arena, const struct plan *plan, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings paths = outputs(&scratch, plan);

    unused_files = (struct strings){NEW_ARRAY(arena, const char *, paths.count), 0};
    for (size_t i = 0; i < paths.count; i++) {
        SCOPED_FD fd = open(paths.at[i], O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

        if (fd >= 0)
            unused_files.at[unused_files.count++] = paths.at[i];
        else if (errno != EEXIST)
            return unwritable(paths.at[i], errno, err);
    }
    return true;
}

void files_remove_unused(void)
{
    while (unused_files.count)
        unlink(unused_files.at[--unused_files.count]);
}

bool files_empty(const struct plan *plan, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings paths = outputs(&scratch, plan);

    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.at[i];
        struct stat info;

        if (path_is_descriptor(path))
            continue;
        if (stat(path, &info) != 0
                ? errno != ENOENT
                : S_ISREG(info.st_mode) && info.st_size && truncate(path, 0) != 0)
            return unwritable(path, errno, err);
    }
    unused_files.count = 0;
    return true;
}
