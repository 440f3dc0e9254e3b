#include "study/plan_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "record/json.h"
#include "record/parse.h"
#include "study/command.h"

bool folder_unwritable(const char *path, struct error *err)
{
    return FAIL(err, STATUS_FAILED, "cannot write '%s': %s. %s", path, strerror(errno),
                errno == ENOSPC || errno == EDQUOT || errno == EFBIG
                    ? "Make room, and go on with --resume"
                    : errno_remedy(errno, "Choose another folder with --results"));
}

bool folder_check_writable(const char *folder, struct error *err)
{
    SCOPED_ARENA(scratch);

    return access(path_join(&scratch, folder, "."), W_OK) == 0 ||
           (errno == ENOENT && access(dirname(arena_strdup(&scratch, folder)), W_OK) == 0) ||
           folder_unwritable(folder, err);
}

const char *plan_file_path(struct arena *arena, const char *folder)
{
    return path_join(arena, folder, "plan.json");
}

bool plan_file_exists(const char *folder)
{
    SCOPED_ARENA(scratch);

    return folder && access(plan_file_path(&scratch, folder), F_OK) == 0;
}

static struct params workloads_of(struct parser *p, const json_t *json)
{
    struct params all = {0};

    FOR_EACH_ITEM (item, p, json, "workloads")
        params_add(p->arena, &all, field_text(p, item, "key"), field_text(p, item, "fingerprint"));
    return all;
}

bool plan_file_read(struct arena *arena, const char *folder, struct plan_file *plan)
{
    json_auto_t *json = folder ? json_load_file(plan_file_path(arena, folder), 0, NULL) : NULL;
    struct parser parser = {arena, NULL};
    struct parser *p = &parser;
    const json_t *method = json_object_get(json, "method");

    *plan = (struct plan_file){
        method ? (enum method)field_bounded(p, method, "method", METHOD_LATEST) : METHOD_FIRST,
        field_text(p, json, "plan"),
        field_text(p, json, "without_programs"),
        field_text(p, json, "command"),
        field_strings(p, json, "programs"),
        workloads_of(p, json),
        field_number(p, json, "seed"),
        field_bounded(p, json_object_get(json, "rounds"), "rounds", STUDY_MOST_ROUNDS),
        (uint64_t)field_small(p, json, "mixes"),
        field_bounded(p, json_object_get(json, "shards"), "shards", STUDY_MOST_SHARDS),
        history_parse(p, json),
        field_truth(json, "predict"),
        json_object_get(json, "environment") != NULL,
        .environment = field_pairs(p, json, "environment"),
    };
    plan->command = command_masked(arena, plan->command, &plan->secrets);
    return !p->bad_key && plan->method && plan->shards;
}

static void describe(struct emitter *json, const struct design *design)
{
    SCOPED_ARENA(scratch);

    const struct params workloads = design_fingerprints(&scratch, design);

    emit_object(json, NULL);
    emit_integer(json, "schema", SCHEMA);
    emit_integer(json, "method", design->options.method);
    emit_text(json, "plan", design_id(&scratch, design));
    emit_text(json, "without_programs", hash_name(&scratch, design->hash));
    emit_text(json, "command", design->command);
    emit_strings(json, "programs", design->programs.lines);
    emit_unsigned(json, "seed", design->options.seed);
    emit_unsigned(json, "rounds", design->options.rounds);
    emit_unsigned(json, "mixes", design->mix_count);
    emit_unsigned(json, "shards", design->options.shard.count);
    emit_bool(json, "predict", design->options.choice.predict);
    json_history(json, &design->history);
    emit_object(json, "environment");
    for (size_t i = 0; i < design->environment.names.count; i++)
        emit_text(json, design->environment.names.at[i], design->environment.values.at[i]);
    emit_end(json);
    emit_array(json, "workloads");
    for (size_t i = 0; i < workloads.names.count; i++) {
        emit_object(json, NULL);
        emit_text(json, "key", workloads.names.at[i]);
        emit_text(json, "fingerprint", workloads.values.at[i]);
        emit_end(json);
    }
    emit_end(json);
}

/* Gives the path of a complete file beside plan.json, or NULL with errno. */
static const char *write_draft(struct arena *arena, const struct design *design)
{
    const char *path = arena_printf(arena, "%s.%s", plan_file_path(arena, design->options.folder),
                                    hash_name(arena, random_seed()));
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    SCOPED_EMITTER(json);

    describe(&json, design);
    if (fd >= 0 && json_dumpfd(json.open[0], fd, JSON_INDENT(2)) == 0 &&
        fd_write_all(fd, "\n", 1) && fsync(fd) == 0)
        return path;

    const int cause = errno;
    unlink(path);
    errno = cause;
    return NULL;
}

/* Shards may start at the same moment on many hosts. A link is atomic, over NFS too. */
bool plan_file_create(const struct design *design, bool *first, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *path = plan_file_path(&scratch, design->options.folder);
    const char *draft = write_draft(&scratch, design);

    if (!draft)
        return folder_unwritable(path, err);
    *first = link(draft, path) == 0 ||
             (errno == EPERM && access(path, F_OK) != 0 && rename(draft, path) == 0);

    const bool ok = *first || access(path, F_OK) == 0 || folder_unwritable(path, err);
    unlink(draft);
    return ok;
}

bool plan_file_replace(const struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *path = plan_file_path(&scratch, design->options.folder);
    const char *draft = write_draft(&scratch, design);

    return (draft && rename(draft, path) == 0) || folder_unwritable(path, err);
}
