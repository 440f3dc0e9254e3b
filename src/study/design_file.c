#include "study/design_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/secrets.h"
#include "base/shell.h"
#include "record/json.h"
#include "study/import.h"
#include "study/inputs.h"
#include "study/journal.h"
#include "study/settings.h"
#include "study/strategy.h"

#define DESIGN_FILE "plan.json"

/* A copy is named after its contents, so that it never takes the place of another file. */
#define COPY_PREFIX "experiment-"
#define COPY_SUFFIX ".cfg"

static const char *copy_name(struct arena *arena, const char *experiment)
{
    return arena_printf(arena, COPY_PREFIX "%08" PRIx32 COPY_SUFFIX,
                        (uint32_t)(hash_text(HASH_START, experiment) >> 32));
}

bool is_file_of_design(const char *name)
{
    return same(name, DESIGN_FILE) || fnmatch(COPY_PREFIX "*" COPY_SUFFIX, name, 0) == 0;
}

bool stored_design_exists(const char *folder)
{
    SCOPED_ARENA(scratch);

    return folder && access(path_join(&scratch, folder, DESIGN_FILE), F_OK) == 0;
}

struct study_outline design_outline(const struct design *design)
{
    const struct study_options *options = &design->options;

    return (struct study_outline){
        .plan = design->id,
        .seed = options->seed,
        .rounds = options->rounds,
        .planned_look = options->planned_look,
        .mixes = design->mix_count,
        .shards = options->shard.count,
        .victim = options->choice.victim,
        .protect = options->protect,
        .precision = options->precision,
        .margin = options->margin,
        .looks = strategies_look(options),
        .predict = options->choice.predict,
        .gate = design_is_gate(design) ? design->limit_texts : (struct strings){0},
        .leaves_out = design_leaves_out(design),
        .search = design->search,
        .history = design->history,
    };
}

const char *stored_design_command(struct arena *arena, const struct stored_design *stored)
{
    return arena_concat(arena, "perfgroup study ",
                        shell_command(arena, secrets_mask_words(arena, stored->arguments, NULL)));
}

static struct stored_design parse(struct parser *p, const json_t *json)
{
    struct stored_design stored = {
        .outline = outline_parse(p, json),
        .arguments = field_exact_strings(p, json, "arguments"),
        .experiment_copy = field_text_or_null(p, json, "experiment"),
        .has_secrets = field_truth(json, "masked"),
        .has_fresh_services = field_truth(json, "fresh_services"),
        .warmup = (int64_t)field_number(p, json, "warmup"),
        .home = {field_text_or_null(p, json, "directory"),
                 field_text(p, json, "directory_from_folder"),
                 field_exact_strings(p, json, "files")},
        .programs = field_strings(p, json, "programs"),
        .has_environment = true,
        .environment = field_pairs(p, json, "environment"),
        .settings_of = workload_settings,
    };

    FOR_EACH_ITEM (item, p, json, "workloads")
        APPEND(p->arena, stored.workloads, stored.workload_count,
               {field_text(p, item, "key"), field_pairs(p, item, "settings")});
    FOR_EACH_ITEM (item, p, json, "conditions")
        APPEND(p->arena, stored.mixes.at, stored.mixes.count,
               {(uint32_t)field_at_most(p, item, "id", STUDY_MOST_MIXES),
                field_pairs(p, item, "params"), field_text_or_null(p, item, "variant"),
                field_strings(p, item, "workloads")});
    return stored;
}

bool stored_design_read(struct arena *arena, const char *folder, struct stored_design *stored,
                        struct error *err)
{
    const char *path = path_join(arena, folder, DESIGN_FILE);
    json_error_t problem;
    json_auto_t *json = json_load_file(path, 0, &problem);
    struct parser parser = {arena, NULL};

    if (!json)
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s' cannot be understood: %s. Restore it, or choose another folder", path,
                    problem.text);
    if (!method_check(json, err))
        return FAIL_WITHIN(err, "%s", path);
    *stored = is_of_earlier_method(json) ? import_design(&parser, json) : parse(&parser, json);
    return !parser.bad_key ||
           FAIL(err, STATUS_BAD_DATA,
                "'%s' cannot be understood: its field '%s' is missing or wrong. Restore it, or "
                "choose another folder",
                path, parser.bad_key);
}

static void emit_home(struct emitter *json, const struct design *design)
{
    SCOPED_ARENA(scratch);
    const char *directory = path_resolved(&scratch, ".");
    const char *folder = path_resolved(&scratch, design->options.folder);
    struct input_watch watch = {.arena = &scratch};
    struct strings files = programs_relative(&scratch, design->programs.lines);

    FOR_EACH_POINT (point, design)
        inputs_list_relative(&watch, point->pool, &files);
    emit_text(json, "directory", directory);
    emit_text(json, "directory_from_folder",
              directory && folder ? path_between(&scratch, folder, directory) : "..");
    emit_exact_strings(json, "files", files);
}

static void emit_workloads(struct emitter *json, const struct design *design)
{
    emit_array(json, "workloads");
    FOR_EACH_POINT (point, design) {
        FOR_EACH_WORKLOAD (workload, point->pool) {
            SCOPED_ARENA(scratch);
            const struct params settings = workload_settings(&scratch, point->pool, workload);

            emit_object(json, NULL);
            emit_text(json, "key",
                      design_key(&scratch, point->params, point->variant, workload->name));
            emit_pairs(json, "settings", settings.names, settings.values);
            emit_end(json);
        }
    }
    emit_end(json);
}

static void emit_conditions(struct emitter *json, const struct design *design)
{
    emit_array(json, "conditions");
    for (size_t i = 0; i < design->mix_count; i++) {
        SCOPED_ARENA(scratch);
        const struct named_mix mix = trial_named(&scratch, &design->mixes[i]);

        emit_object(json, NULL);
        emit_unsigned(json, "id", mix.id);
        emit_strings(json, "workloads", mix.workloads);
        json_params(json, mix.params);
        emit_text(json, "variant", mix.variant);
        emit_end(json);
    }
    emit_end(json);
}

static void emit_design(struct emitter *json, const struct design *design)
{
    SCOPED_ARENA(scratch);
    const struct study_outline outline = design_outline(design);
    const struct origin *origin = &design->origin;

    json_begin(json, "design");
    outline_emit(json, &outline);
    emit_exact_strings(json, "arguments", origin->arguments);
    emit_text(json, "experiment",
              origin->experiment ? copy_name(&scratch, origin->experiment) : NULL);
    emit_bool(json, "masked", origin->has_secrets);
    emit_unsigned(json, "warmup", design->options.warmup);
    if (design->has_fresh_services)
        emit_bool(json, "fresh_services", true);
    emit_home(json, design);
    emit_strings(json, "programs", design->programs.lines);
    emit_workloads(json, design);
    emit_conditions(json, design);
    emit_pairs(json, "environment", design->environment.names, design->environment.values);
}

static bool store_experiment(const struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *text = design->origin.experiment;

    if (!text)
        return true;

    const char *path = path_join(&scratch, design->options.folder, copy_name(&scratch, text));
    return file_replace(path, text, strlen(text)) || folder_unwritable(path, err);
}

/* Gives the path of a complete file beside `path`, or NULL with errno. */
static const char *write_draft(struct arena *arena, const struct design *design, const char *path)
{
    const char *draft = arena_printf(arena, "%s.%s", path, hash_format(arena, random_seed()));
    SCOPED_FD fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    SCOPED_EMITTER(json);

    emit_design(&json, design);
    if (fd >= 0 && json_dumpfd(json.open[0], fd, JSON_INDENT(2)) == 0 &&
        fd_write_all(fd, "\n", 1) && fsync(fd) == 0)
        return draft;

    const int cause = errno;
    unlink(draft);
    errno = cause;
    return NULL;
}

/* Shards may start at the same moment on many hosts. A link is atomic, over NFS too. */
bool design_store_first(const struct design *design, bool *first, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, design->options.folder, DESIGN_FILE);

    if (!store_experiment(design, err))
        return false;

    const char *draft = write_draft(&scratch, design, path);
    if (!draft)
        return folder_unwritable(path, err);
    *first = link(draft, path) == 0 ||
             (errno == EPERM && access(path, F_OK) != 0 && rename(draft, path) == 0);

    const bool ok = *first || access(path, F_OK) == 0 || folder_unwritable(path, err);
    unlink(draft);
    return ok;
}

bool design_store(const struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, design->options.folder, DESIGN_FILE);

    if (!store_experiment(design, err))
        return false;

    const char *draft = write_draft(&scratch, design, path);
    return (draft && rename(draft, path) == 0) || folder_unwritable(path, err);
}

void design_unstore(const struct design *design)
{
    SCOPED_ARENA(scratch);
    const char *folder = design->options.folder;

    unlink(path_join(&scratch, folder, DESIGN_FILE));
    if (design->origin.experiment)
        unlink(path_join(&scratch, folder, copy_name(&scratch, design->origin.experiment)));
}
