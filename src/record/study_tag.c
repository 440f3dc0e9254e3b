#include "record/study_tag.h"

#include <math.h>

#include "base/clock.h"

const char *trial_kind_name(enum trial_kind kind)
{
    static const char *const names[] = {"solo", "control", "mix", "profile"};

    return names[kind];
}

static void history_emit(struct emitter *json, const struct study_history *history)
{
    if (!history->revision)
        return;
    emit_text(json, "first_plan", history->first_plan);
    emit_unsigned(json, "revision", history->revision);
    emit_array(json, "redone");
    for (size_t i = 0; i < history->redone_count; i++) {
        emit_object(json, NULL);
        emit_text(json, "name", history->redone[i].name);
        emit_unsigned(json, "revision", history->redone[i].revision);
        emit_end(json);
    }
    emit_end(json);
}

struct study_history history_parse(struct parser *p, const json_t *object)
{
    struct study_history history = {0};

    if (!json_object_get(object, "revision"))
        return history;
    history.first_plan = field_text(p, object, "first_plan");
    history.revision = field_at_most(p, object, "revision", INT32_MAX);
    FOR_EACH_ITEM (item, p, object, "redone")
        APPEND(p->arena, history.redone, history.redone_count,
               {field_text(p, item, "name"), field_at_most(p, item, "revision", INT32_MAX)});
    return history;
}

static void search_emit(struct emitter *json, const struct search_outline *search)
{
    if (!search->parameter)
        return;
    emit_object(json, "search");
    emit_text(json, "parameter", search->parameter);
    emit_bool(json, "smallest", search->seeks_smallest);
    emit_strings(json, "values", search->values);
    emit_strings(json, "limits", search->limits);
    emit_unsigned(json, "max_rounds", search->most_rounds);
    emit_end(json);
}

static struct search_outline search_parse(struct parser *p, const json_t *outline)
{
    const json_t *object = field_optional(p, outline, "search", JSON_OBJECT);

    if (!object)
        return (struct search_outline){0};

    const struct search_outline search = {
        field_text(p, object, "parameter"), field_truth(object, "smallest"),
        field_strings(p, object, "values"), field_strings(p, object, "limits"),
        field_at_most(p, object, "max_rounds", STUDY_MOST_ROUNDS)};
    if (!search.values.count)
        field_reject(p, "values");
    return search;
}

void outline_emit(struct emitter *json, const struct study_outline *outline)
{
    emit_integer(json, "method", STUDY_METHOD);
    emit_text(json, "plan", outline->plan);
    emit_unsigned(json, "seed", outline->seed);
    emit_unsigned(json, "rounds", outline->rounds);
    emit_unsigned(json, "planned_look", outline->planned_look);
    emit_unsigned(json, "mixes", outline->mixes);
    emit_unsigned(json, "shards", outline->shards);
    emit_text(json, "victim", outline->victim);
    emit_text(json, "protect", outline->protect);
    emit_real(json, "precision", outline->precision > 0 ? outline->precision : NAN);
    emit_real(json, "margin", outline->margin > 0 ? outline->margin : NAN);
    emit_bool(json, "looks", outline->looks);
    emit_bool(json, "predict", outline->predict);
    if (outline->gate.count) {
        emit_strings(json, "gate", outline->gate);
        emit_bool(json, "leaves_out", outline->leaves_out);
    }
    search_emit(json, &outline->search);
    history_emit(json, &outline->history);
}

struct study_outline outline_parse_with_keys(struct parser *p, const json_t *object,
                                             const char *rounds, const char *mixes)
{
    const struct study_outline outline = {
        .plan = field_text(p, object, "plan"),
        .seed = field_number(p, object, "seed"),
        .rounds = field_at_most(p, object, rounds, STUDY_MOST_ROUNDS),
        .planned_look = field_at_most(
            p, object, json_object_get(object, "planned_look") ? "planned_look" : rounds,
            STUDY_MOST_ROUNDS),
        .mixes = mixes ? field_at_most(p, object, mixes, STUDY_MOST_MIXES) : 0,
        .shards = field_at_most(p, object, "shards", STUDY_MOST_SHARDS),
        .victim = field_text_or_null(p, object, "victim"),
        .protect = field_text_or_null(p, object, "protect"),
        .precision = field_real(p, object, "precision", 0),
        .margin = field_real(p, object, "margin", 0),
        .looks = field_truth(object, "looks"),
        .predict = field_truth(object, "predict"),
        .gate = field_strings(p, object, "gate"),
        .leaves_out = field_truth(object, "leaves_out"),
        .search = search_parse(p, object),
        .history = history_parse(p, object),
    };

    if (!outline.shards)
        field_reject(p, "shards");
    return outline;
}

struct study_outline outline_parse(struct parser *p, const json_t *object)
{
    return outline_parse_with_keys(p, object, "rounds", "mixes");
}

bool method_check(const json_t *object, struct error *err)
{
    const double method = json_number_value(json_object_get(object, "method"));

    return method <= STUDY_METHOD ||
           FAIL(err, STATUS_BAD_DATA, "its method is %g, and this perfgroup knows %d. Upgrade it",
                method, STUDY_METHOD);
}

void function_gains_emit(struct emitter *json, struct function_gains gains)
{
    emit_array(json, "functions");
    for (const struct function_gain *gain = gains.at; gain < gains.at + gains.count; gain++) {
        emit_object(json, NULL);
        emit_unsigned(json, "slot", gain->slot);
        emit_text(json, "function", gain->function);
        emit_text(json, "object", gain->object);
        emit_real(json, "solo_ns", round(gain->solo_ns));
        emit_real(json, "mix_ns", round(gain->mixed_ns));
        emit_end(json);
    }
    emit_end(json);
}

static void emit_condition(struct emitter *json, const struct study_tag *tag, size_t workloads)
{
    emit_unsigned(json, "round", tag->round);
    emit_text(json, "kind", trial_kind_name(tag->kind));
    emit_known(json, "mix", tag->mix);
    emit_array(json, "slots");
    for (size_t i = 0; i < workloads; i++)
        emit_unsigned(json, NULL, tag->slots[i]);
    emit_end(json);
    emit_pairs(json, "params", tag->params.names, tag->params.values);
    if (tag->variant) {
        emit_text(json, "variant", tag->variant);
        emit_strings(json, "baseline_cpus", tag->baseline_cpus);
    }
    if (tag->baseline_params) {
        emit_array(json, "baseline_params");
        for (size_t i = 0; i < workloads; i++)
            emit_strings(json, NULL, tag->baseline_params[i].names);
        emit_end(json);
    }
    if (tag->lacks_baselines)
        emit_bool(json, "lacks_baselines", true);
    if (tag->confirms)
        emit_bool(json, "confirms", true);
}

static void emit_outcome(struct emitter *json, const struct study_tag *tag)
{
    emit_array(json, "inputs");
    for (size_t i = 0; i < tag->inputs.count; i++) {
        emit_object(json, NULL);
        emit_text(json, "path", tag->inputs.at[i].path);
        emit_text(json, "fingerprint", tag->inputs.at[i].fingerprint);
        emit_end(json);
    }
    emit_end(json);
    if (tag->warm_up_cpu_ns > 0)
        emit_real(json, "warm_up_cpu_ns", tag->warm_up_cpu_ns);
    if (tag->disturbed)
        emit_bool(json, "disturbed", true);
    emit_text(json, "failure", tag->failure);
    if (tag->last_words)
        emit_text(json, "stderr", tag->last_words);
    if (tag->kind == TRIAL_PROFILE)
        function_gains_emit(json, tag->gains);
}

void study_tag_emit(struct emitter *json, const struct study_tag *tag, size_t workloads)
{
    emit_condition(json, tag, workloads);
    emit_text(json, "plan", tag->plan);
    if (tag->revision)
        emit_unsigned(json, "revision", tag->revision);
    emit_unsigned(json, "shard", tag->attempt.shard);
    emit_unsigned(json, "attempt", tag->attempt.number);
    emit_text(json, "attempt_id", tag->attempt.id);
    if (tag->attempt.changed_variables.count)
        emit_strings(json, "changed_variables", tag->attempt.changed_variables);
    emit_outcome(json, tag);
    if (tag->outline) {
        emit_object(json, "design");
        outline_emit(json, tag->outline);
        emit_end(json);
    }
}

static struct attempt attempt_parse(struct parser *p, const json_t *object)
{
    struct attempt attempt = {
        .number = field_number(p, object, "attempt"),
        .shard = field_at_most(p, object, "shard", STUDY_MOST_SHARDS),
        .id = field_text(p, object, "attempt_id"),
        .changed_variables = field_strings(p, object, "changed_variables"),
    };

    if (attempt.changed_variables.count)
        attempt.circumstances = attempt.id;
    return attempt;
}

static const uint32_t *slots_parse(struct parser *p, const json_t *object, size_t workloads)
{
    uint32_t *slots = NULL;
    size_t count = 0;

    FOR_EACH_ITEM (item, p, object, "slots")
        APPEND(p->arena, slots, count, (uint32_t)field_bounded(p, item, "slots", INT32_MAX));
    if (count != workloads || !workloads)
        field_reject(p, "slots");
    return slots;
}

/* Only their names are stored. */
static const struct params *baseline_params_parse(struct parser *p, const json_t *object,
                                                  struct params all, size_t workloads)
{
    struct params *each = NULL;
    size_t count = 0;

    FOR_EACH_ITEM (names, p, object, "baseline_params") {
        struct params some = {0};

        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            const char *value = name ? params_find(all, name) : NULL;

            if (value)
                params_add(p->arena, &some, name, value);
            else
                field_reject(p, "baseline_params");
        }
        APPEND(p->arena, each, count, some);
    }
    if (count && count != workloads)
        field_reject(p, "baseline_params");
    return each;
}

struct study_tag study_tag_parse(struct parser *p, const json_t *object, size_t workloads)
{
    const json_t *design = field_optional(p, object, "design", JSON_OBJECT);
    struct study_tag tag = {
        .plan = field_text(p, object, "plan"),
        .attempt = attempt_parse(p, object),
        .round = field_at_most(p, object, "round", STUDY_MOST_ROUNDS),
        .mix = UNKNOWN,
        .slots = slots_parse(p, object, workloads),
        .params = field_pairs(p, object, "params"),
        .variant = field_text_or_null(p, object, "variant"),
        .baseline_cpus = field_strings(p, object, "baseline_cpus"),
        .lacks_baselines = field_truth(object, "lacks_baselines"),
        .confirms = field_truth(object, "confirms"),
        .warm_up_cpu_ns = field_real(p, object, "warm_up_cpu_ns", 0),
        .disturbed = field_truth(object, "disturbed"),
        .failure = field_text_or_null(p, object, "failure"),
        .last_words = field_text_or_null(p, object, "stderr"),
    };

    CHOOSE(tag.kind, p, object, "kind", trial_kind_name, TRIAL_SOLO, TRIAL_PROFILE);
    if (!trial_is_alone(tag.kind))
        tag.mix = (int64_t)field_at_most(p, object, "mix", STUDY_MOST_MIXES);
    if (json_object_get(object, "revision"))
        tag.revision = field_at_most(p, object, "revision", INT32_MAX);
    tag.baseline_params = baseline_params_parse(p, object, tag.params, workloads);
    if (tag.variant && tag.baseline_cpus.count != workloads)
        field_reject(p, "baseline_cpus");
    FOR_EACH_ITEM (item, p, object, "inputs")
        APPEND(p->arena, tag.inputs.at, tag.inputs.count,
               {field_text(p, item, "path"), field_text_or_null(p, item, "fingerprint")});
    FOR_EACH_ITEM (item, p, object, "functions")
        APPEND(p->arena, tag.gains.at, tag.gains.count,
               {(uint32_t)field_small(p, item, "slot"), field_text(p, item, "function"),
                field_text(p, item, "object"), field_real(p, item, "solo_ns", 0),
                field_real(p, item, "mix_ns", 0)});
    if (design) {
        const struct study_outline outline = outline_parse(p, design);

        tag.outline = arena_copy(p->arena, &outline, 1, sizeof outline);
    }
    return tag;
}
