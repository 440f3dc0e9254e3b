#include "config/experiment.h"

#include <errno.h>
#include <libconfig.h>

#include "base/file.h"
#include "base/text_file.h"
#include "config/normalize.h"

struct reader {
    struct arena *arena;
    const char *path;
    struct experiment *experiment;
    struct error *err;
};

/* After `tidy`, every setting is a string, a list or a group. NULL after the last. */
static const config_setting_t *child(const config_setting_t *parent, unsigned index)
{
    return config_setting_get_elem(parent, index);
}

static const char *origin_of(const struct reader *r, const config_setting_t *setting)
{
    return arena_printf(r->arena, "%s:%u", r->path, (unsigned)config_setting_source_line(setting));
}

static bool refuse(const struct reader *r, const config_setting_t *setting, const char *complaint)
{
    return FAIL(r->err, STATUS_USAGE, "%s: '%s' %s", origin_of(r, setting),
                config_setting_name(setting), complaint);
}

static bool refuse_key(const struct reader *r, const config_setting_t *setting,
                       struct strings known, const char *elsewhere)
{
    const char *hint = strings_suggest(r->arena, known, config_setting_name(setting));

    return FAIL(r->err, STATUS_USAGE, "%s: unknown key '%s'.%s", origin_of(r, setting),
                config_setting_name(setting),
                elsewhere ? elsewhere
                : *hint   ? hint
                          : " perfgroup-experiment(5) lists the keys");
}

static bool read_text(const struct reader *r, const config_setting_t *setting, const char **text)
{
    if (config_setting_type(setting) != CONFIG_TYPE_STRING)
        return refuse(r, setting, "takes one value. Write it in quotes, without brackets");
    *text = arena_strdup(r->arena, config_setting_get_string(setting));
    return true;
}

static bool read_filled(const struct reader *r, const config_setting_t *setting, const char **text)
{
    return read_text(r, setting, text) &&
           (**text || refuse(r, setting, "is empty. Fill it in, or leave it out"));
}

static bool read_truth(const struct reader *r, const config_setting_t *setting, bool *truth)
{
    const char *text;

    return read_text(r, setting, &text) &&
           (parse_truth(text, truth) || refuse(r, setting, "takes true or false"));
}

/* One value stands for a list of one. */
static bool read_list(const struct reader *r, const config_setting_t *setting, struct strings *list)
{
    if (config_setting_type(setting) == CONFIG_TYPE_STRING) {
        strings_add(r->arena, list, arena_strdup(r->arena, config_setting_get_string(setting)));
        return true;
    }
    for (unsigned n = 0; child(setting, n); n++) {
        const config_setting_t *entry = child(setting, n);

        if (config_setting_is_group(setting) || config_setting_type(entry) != CONFIG_TYPE_STRING)
            return refuse(r, setting, "takes a plain list. Write [ \"a\", \"b\" ]");
        strings_add(r->arena, list, arena_strdup(r->arena, config_setting_get_string(entry)));
    }
    return config_setting_length(setting) ||
           refuse(r, setting, "is empty. Fill it in, or leave it out");
}

static bool read_joined(const struct reader *r, const config_setting_t *setting, const char **text)
{
    struct strings list = {0};

    if (!read_list(r, setting, &list))
        return false;
    *text = strings_join(r->arena, list, ",");
    return true;
}

static bool read_sweeps(const struct reader *r, const config_setting_t *group)
{
    struct experiment *experiment = r->experiment;

    if (!config_setting_is_group(group))
        return refuse(r, group, "takes a group. Write sweep = { size = [ \"1M\", \"8M\" ]; };");
    for (unsigned n = 0; child(group, n); n++) {
        const config_setting_t *setting = child(group, n);
        struct sweep sweep = {arena_strdup(r->arena, config_setting_name(setting)),
                              .origin = origin_of(r, setting)};

        for (size_t i = 0; i < experiment->sweep_count; i++)
            if (same(experiment->sweeps[i].name, sweep.name))
                return refuse(r, setting,
                              "is swept twice. A parameter holds for the whole file: keep one");
        if (!read_list(r, setting, &sweep.values))
            return false;
        APPEND(r->arena, experiment->sweeps, experiment->sweep_count, sweep);
    }
    return true;
}

static bool read_pairs(const struct reader *r, const config_setting_t *group, const char *prefix,
                       struct strings *pairs)
{
    for (unsigned n = 0; child(group, n); n++) {
        const config_setting_t *setting = child(group, n);
        const char *name = arena_concat(r->arena, prefix, config_setting_name(setting));
        const char *value = NULL;

        if (config_setting_is_group(setting)) {
            if (!read_pairs(r, setting, arena_concat(r->arena, name, "."), pairs))
                return false;
        } else if (read_text(r, setting, &value)) {
            strings_add(r->arena, pairs, arena_printf(r->arena, "%s=%s", name, value));
        } else {
            return false;
        }
    }
    return true;
}

static bool read_key(const struct reader *r, const config_setting_t *setting, struct key_use *use)
{
    const enum key_form form = use->key->form;
    const char *text = NULL;
    bool truth = false;

    if (form == KEY_PAIRS && config_setting_is_group(setting))
        return read_pairs(r, setting, "", &use->values);
    if (form == KEY_PAIRS || form == KEY_LIST || form == KEY_WORDS)
        return read_list(r, setting, &use->values) &&
               (form != KEY_WORDS || config_setting_is_list(setting) ||
                !strpbrk(use->values.at[0], " \t") ||
                refuse(r, setting,
                       "is a list of words, like [ \"xz\", \"-6\" ]. For a command line, use "
                       "'shell'"));
    if (!(form == KEY_TRUTH    ? read_truth(r, setting, &truth)
          : form == KEY_JOINED ? read_joined(r, setting, &text)
                               : read_filled(r, setting, &text)))
        return false;
    strings_add(r->arena, &use->values, text ? text : truth ? "true" : "false");
    return true;
}

const struct option_def *option_with_key(struct arena *arena, const char *key,
                                         struct strings *known)
{
    for (const struct option_def *option = option_defs; option->doc; option++) {
        if (!option->name || option->command_line_only)
            continue;
        strings_add(arena, known, option_key(arena, option));
        if (same(known->at[known->count - 1], key))
            return option;
    }
    return NULL;
}

static bool read_workload_key(const struct reader *r, const config_setting_t *setting,
                              struct draft *draft)
{
    const char *name = config_setting_name(setting);
    struct key_use use = {.key = key_named(name)};
    struct strings known = key_names(r->arena);

    if (same(name, "sweep"))
        return read_sweeps(r, setting);
    strings_add(r->arena, &known, "sweep");
    if (!use.key)
        return refuse_key(r, setting, known,
                          option_with_key(r->arena, name, &(struct strings){0})
                              ? " It holds for the whole run: move it out of the workload"
                              : NULL);
    if (!read_key(r, setting, &use))
        return false;
    if (use.values.count)
        APPEND(r->arena, draft->keys.at, draft->keys.count, use);
    return true;
}

static bool check_command(const struct reader *r, const config_setting_t *group)
{
    const config_setting_t *command = config_setting_get_member(group, "command");
    const config_setting_t *shell = config_setting_get_member(group, "shell");

    if (command && shell)
        return refuse(r,
                      config_setting_index(shell) > config_setting_index(command) ? shell : command,
                      "comes second: a workload has either 'command' or 'shell'. Keep one");
    for (const struct key_def *key = key_defs; key->name; key++)
        if (key->is_target && config_setting_get_member(group, key->name))
            return true;
    return command || shell ||
           FAIL(r->err, STATUS_USAGE,
                "%s: this workload has nothing to run. Give it 'command' or 'shell'",
                origin_of(r, group));
}

static bool read_workloads(const struct reader *r, const config_setting_t *list)
{
    static const char form[] =
        "takes a list of groups. Write workloads = ( { command = [ \"a\" ]; }, { ... } );";

    if (!config_setting_is_list(list))
        return refuse(r, list, form);
    for (unsigned n = 0; child(list, n); n++) {
        const config_setting_t *group = child(list, n);
        struct draft draft = {.origin = origin_of(r, group)};

        if (!config_setting_is_group(group))
            return refuse(r, list, form);
        for (unsigned k = 0; child(group, k); k++)
            if (!read_workload_key(r, child(group, k), &draft))
                return false;
        if (!check_command(r, group))
            return false;
        APPEND(r->arena, r->experiment->drafts, r->experiment->count, draft);
    }
    return true;
}

static bool check_filled_group(const struct reader *r, const config_setting_t *setting)
{
    return (config_setting_is_group(setting) && config_setting_length(setting)) ||
           refuse(r, setting,
                  "takes a group. Write variants = { NAME = { WORKLOAD = { nice = 19; }; }; };");
}

static bool read_variant(const struct reader *r, const config_setting_t *variant)
{
    struct variant_keys *keys = &r->experiment->variants;

    for (unsigned w = 0; child(variant, w); w++) {
        const config_setting_t *workload = child(variant, w);
        struct draft draft = {0};

        if (!check_filled_group(r, workload))
            return false;
        for (unsigned k = 0; child(workload, k); k++)
            if (!read_workload_key(r, child(workload, k), &draft))
                return false;
        for (size_t k = 0; k < draft.keys.count; k++)
            APPEND(r->arena, keys->at, keys->count,
                   {arena_strdup(r->arena, config_setting_name(variant)),
                    arena_strdup(r->arena, config_setting_name(workload)), origin_of(r, workload),
                    draft.keys.at[k]});
    }
    return true;
}

static bool read_variants(const struct reader *r, const config_setting_t *group)
{
    if (!check_filled_group(r, group))
        return false;
    for (unsigned n = 0; child(group, n); n++)
        if (!check_filled_group(r, child(group, n)) || !read_variant(r, child(group, n)))
            return false;
    return true;
}

static bool read_values(const struct reader *r, const config_setting_t *setting,
                        const struct option_def *option, struct strings *values)
{
    const char *text = NULL;
    bool truth = false;

    if (option_is_list(option))
        return read_list(r, setting, values);
    if (option_is_flag(option) ? !read_truth(r, setting, &truth)
        : same(option->name, "system-cpus") || same(option->name, "mixes")
            ? !read_joined(r, setting, &text)
            : !read_text(r, setting, &text))
        return false;
    strings_add(r->arena, values, text ? text : truth ? "true" : "false");
    return true;
}

static bool read_option(const struct reader *r, const config_setting_t *setting)
{
    const char *key = config_setting_name(setting);
    struct option_uses *uses = &r->experiment->uses;
    struct strings known = {0};
    struct strings values = {0};
    const struct option_def *option = option_with_key(r->arena, key, &known);

    if (!option) {
        strings_add(r->arena, &known, "workloads");
        strings_add(r->arena, &known, "study");
        strings_add(r->arena, &known, "variants");
        strings_add(r->arena, &known, "sweep");
        return refuse_key(r, setting, known,
                          same(key, "cpus") ? " Did you mean 'cpu_list'?"
                          : key_named(key)  ? " It belongs within one of the 'workloads'"
                                            : NULL);
    }
    for (size_t i = 0; i < uses->count; i++)
        if (uses->at[i].option == option)
            return refuse(r, setting, "is set twice. Keep one");
    if (!read_values(r, setting, option, &values))
        return false;
    for (size_t i = 0; i < values.count; i++)
        APPEND(r->arena, uses->at, uses->count, {option, values.at[i], origin_of(r, setting)});
    return true;
}

static bool read_study(const struct reader *r, const config_setting_t *group)
{
    if (!config_setting_is_group(group))
        return refuse(r, group, "takes a group. Write study = { rounds = 10; };");
    for (unsigned n = 0; child(group, n); n++) {
        const config_setting_t *setting = child(group, n);

        if (!(same(config_setting_name(setting), "sweep")      ? read_sweeps(r, setting)
              : same(config_setting_name(setting), "variants") ? read_variants(r, setting)
                                                               : read_option(r, setting)))
            return false;
    }
    return true;
}

static bool read_settings(const struct reader *r, const config_setting_t *root)
{
    for (unsigned n = 0; child(root, n); n++) {
        const config_setting_t *setting = child(root, n);
        const char *key = config_setting_name(setting);

        if (!(same(key, "workloads")  ? read_workloads(r, setting)
              : same(key, "study")    ? read_study(r, setting)
              : same(key, "sweep")    ? read_sweeps(r, setting)
              : same(key, "variants") ? read_variants(r, setting)
                                      : read_option(r, setting)))
            return false;
    }
    return true;
}

bool experiment_parse(struct arena *arena, const char *path, const char *bytes, size_t size,
                      struct experiment *experiment, struct error *err)
{
    const char *text = text_file_contents(arena, path, bytes, size, err);
    config_t config;

    experiment->text = text = text ? normalize(arena, path, text, &experiment->notes, err) : NULL;
    if (!text)
        return false;
    config_init(&config);

    const bool ok =
        config_read_string(&config, text)
            ? read_settings(&(struct reader){arena, path, experiment, err},
                            config_root_setting(&config))
            : FAIL(err, STATUS_USAGE, "%s:%d: %s. %s", path, config_error_line(&config),
                   config_error_text(&config),
                   strstr(config_error_text(&config), "duplicate") ? "Keep one"
                                                                   : "Write KEY = VALUE;");
    config_destroy(&config);
    return ok;
}

/* A pipe lies in no folder of the user's. */
static const char *folder_of(struct arena *arena, const char *path)
{
    const char *folder = path_dirname(arena, path);

    return same(folder, ".") || path_is_descriptor(path) ? NULL : folder;
}

bool experiment_read(struct arena *arena, const char *path, const char *copy,
                     struct experiment *experiment, struct error *err)
{
    const char *name = copy ? copy : path;
    size_t size;
    const char *bytes =
        file_read(arena, same(name, "-") ? STANDARD_INPUT : name, EXPERIMENT_MOST_BYTES, &size);

    if (!bytes && errno == EFBIG)
        return FAIL(err, STATUS_USAGE, "%s: it is larger than %zu MiB. Split it", name,
                    EXPERIMENT_MOST_BYTES >> 20);
    if (!bytes)
        return FAIL(err, errno_remedy(errno, NULL) || errno == EIO ? STATUS_FAILED : STATUS_USAGE,
                    "cannot read the experiment file '%s': %s. %s", name, strerror(errno),
                    errno_remedy(errno, "Check the path"));
    *experiment = (struct experiment){.folder = folder_of(arena, path), .source = bytes};
    return experiment_parse(arena, name, bytes, size, experiment, err);
}
