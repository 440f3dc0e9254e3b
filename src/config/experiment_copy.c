#include "config/experiment_copy.h"

#include <libconfig.h>

#include "base/buffer.h"
#include "base/secrets.h"

struct masker {
    struct arena *arena;
    bool has_masked;
};

/* Those of a list, or a lone string as a list of one. Others have none. */
static config_setting_t *string_at(config_setting_t *setting, unsigned index)
{
    if (config_setting_is_list(setting))
        setting = config_setting_get_elem(setting, index);
    else if (index > 0)
        return NULL;
    return setting && config_setting_type(setting) == CONFIG_TYPE_STRING ? setting : NULL;
}

static bool is_parameter(const char *text)
{
    return text[0] == '{' && has_suffix(text, "}");
}

/* `found` are the secrets that were masked. A {parameter} in the place of one is none itself. */
static void replace(struct masker *m, config_setting_t *string, const char *masked,
                    struct strings found)
{
    for (size_t i = 0; i < found.count; i++) {
        if (!is_parameter(found.at[i])) {
            config_setting_set_string(string, masked);
            m->has_masked = true;
            return;
        }
    }
}

static void mask_line(struct masker *m, config_setting_t *string)
{
    struct strings found = {0};
    const char *masked = secrets_mask_line(m->arena, config_setting_get_string(string), &found);

    replace(m, string, masked, found);
}

/* The word before may say that a word is a secret, or a command line. */
static void mask_words(struct masker *m, config_setting_t *list)
{
    const char *before = "";
    config_setting_t *string;

    for (unsigned n = 0; (string = string_at(list, n)); n++) {
        const char *pair[] = {before, arena_strdup(m->arena, config_setting_get_string(string))};
        struct strings found = {0};
        const char *masked = secrets_mask_words(m->arena, (struct strings){pair, 2}, &found).at[1];

        replace(m, string, masked, found);
        before = config_setting_get_string(string);
    }
}

/* A deeper group adds its name and a dot to those of its variables. */
static void mask_variables(struct masker *m, config_setting_t *group, const char *prefix)
{
    config_setting_t *member;

    for (unsigned n = 0; (member = config_setting_get_elem(group, n)); n++) {
        const char *name = arena_concat(m->arena, prefix, config_setting_name(member));

        if (config_setting_is_group(member)) {
            mask_variables(m, member, arena_concat(m->arena, name, "."));
            continue;
        }

        const char *word = arena_printf(m->arena, "%s=%s", name, config_setting_get_string(member));
        struct strings found = {0};
        const char *masked = secrets_mask_words(m->arena, (struct strings){&word, 1}, &found).at[0];
        replace(m, member, masked + strlen(name) + 1, found);
    }
}

static void mask_parameter(struct masker *m, config_setting_t *values)
{
    const char *name = config_setting_name(values);
    config_setting_t *string;

    for (unsigned n = 0; (string = string_at(values, n)); n++) {
        const char *value = config_setting_get_string(string);
        const char *masked =
            params_masked(m->arena, (struct params){{&name, 1}, {&value, 1}}).values.at[0];

        if (!same(masked, value)) {
            config_setting_set_string(string, masked);
            m->has_masked = true;
        }
    }
}

static bool holds_command_line(const char *key)
{
    static const char *const keys[] = {"shell", "prepare",  "verify", "cleanup",
                                       "setup", "teardown", "slurm",  "ready_command"};

    return strings_have((struct strings){(const char **)keys, COUNT_OF(keys)}, key);
}

/* A variant or a workload may have the name of a key, and then lies at another depth. */
static bool is_key(const config_setting_t *setting)
{
    const config_setting_t *parent = config_setting_parent(setting);

    for (int depth = 0; depth < 2 && parent; depth++) {
        if (same_optional(config_setting_name(parent), "variants"))
            return false;
        parent = config_setting_parent(parent);
    }
    return config_setting_name(setting) != NULL;
}

static void mask_setting(struct masker *m, config_setting_t *setting)
{
    const char *key = is_key(setting) ? config_setting_name(setting) : "";
    config_setting_t *child;

    if (same(key, "env") && config_setting_is_group(setting)) {
        mask_variables(m, setting, "");
    } else if (same(key, "env") || same(key, "command")) {
        mask_words(m, setting);
    } else if (same(key, "sweep")) {
        for (unsigned n = 0; (child = config_setting_get_elem(setting, n)); n++)
            mask_parameter(m, child);
    } else if (holds_command_line(key)) {
        mask_line(m, setting);
    } else if (!same(key, "metrics")) {
        for (unsigned n = 0; (child = config_setting_get_elem(setting, n)); n++)
            mask_setting(m, child);
    }
}

static const char *text_of(struct arena *arena, const config_t *config)
{
    SCOPED_BUFFER(buffer);

    config_write(config, buffer.stream);
    buffer_end(&buffer);
    return arena_strndup(arena, buffer.bytes, buffer.size);
}

/* A comment may hold a secret in any form, so a file that names one loses its comments. */
const char *experiment_copy(struct arena *arena, const struct experiment *experiment,
                            bool *has_secrets)
{
    SCOPED_ARENA(scratch);
    struct masker masker = {&scratch, false};
    config_t config;

    config_init(&config);
    config_read_string(&config, experiment->text);
    mask_setting(&masker, config_root_setting(&config));
    *has_secrets |= masker.has_masked;

    const char *copy = masker.has_masked || secrets_mentioned(experiment->source)
                           ? text_of(arena, &config)
                           : experiment->source;
    config_destroy(&config);
    return copy;
}
