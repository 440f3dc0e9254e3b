#include "record/parse.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "perf/generic.h"

/* The first field that is wrong is noted, and reading goes on with a harmless value. */
struct parser {
    struct arena *arena;
    const char *bad_key;
};

static void reject(struct parser *p, const char *key)
{
    p->bad_key = p->bad_key ? p->bad_key : key;
}

/* NULL if it is missing, null, or of another type. JSON_REAL stands for any number. */
static const json_t *optional(struct parser *p, const json_t *object, const char *key,
                              json_type type)
{
    const json_t *value = json_object_get(object, key);

    const bool fits =
        value && (json_typeof(value) == type || (type == JSON_REAL && json_is_number(value)));

    if (value && !fits && !json_is_null(value))
        reject(p, key);
    return fits ? value : NULL;
}

static const char *text_or_null(struct parser *p, const json_t *object, const char *key)
{
    const json_t *value = optional(p, object, key, JSON_STRING);

    return value ? json_string_value(value) : NULL;
}

static const char *text(struct parser *p, const json_t *object, const char *key)
{
    const char *found = text_or_null(p, object, key);

    if (!found)
        reject(p, key);
    return found ? found : "";
}

static uint64_t bounded(struct parser *p, const json_t *value, const char *key, uint64_t most)
{
    const double real = json_real_value(value); /* jansson's integers end at 2^63 */

    if (json_is_integer(value) && json_integer_value(value) >= 0 &&
        (uint64_t)json_integer_value(value) <= most)
        return (uint64_t)json_integer_value(value);
    if (json_is_real(value) && real >= 0 && real <= (double)most && real == trunc(real))
        return real < 0x1p64 ? MIN((uint64_t)real, most) : most;
    reject(p, key);
    return 0;
}

static uint64_t number(struct parser *p, const json_t *object, const char *key)
{
    return bounded(p, json_object_get(object, key), key, UINT64_MAX);
}

static int64_t known_up_to(struct parser *p, const json_t *object, const char *key, int64_t most)
{
    const json_t *value = optional(p, object, key, JSON_REAL);

    return value ? (int64_t)bounded(p, value, key, (uint64_t)most) : UNKNOWN;
}

/* Small enough that two may be added. */
static int64_t known(struct parser *p, const json_t *object, const char *key)
{
    return known_up_to(p, object, key, INT64_MAX / 2);
}

static int32_t small(struct parser *p, const json_t *object, const char *key)
{
    return (int32_t)known_up_to(p, object, key, INT32_MAX);
}

static double real(struct parser *p, const json_t *object, const char *key, double absent)
{
    const json_t *value = optional(p, object, key, JSON_REAL);

    return value ? json_number_value(value) : absent;
}

static enum tristate tristate(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return !value || json_typeof(value) == JSON_NULL ? STATE_UNKNOWN
           : json_typeof(value) == JSON_TRUE         ? STATE_ON
                                                     : STATE_OFF;
}

static bool truth(const json_t *object, const char *key)
{
    return tristate(object, key) == STATE_ON;
}

#define FOR_EACH_ITEM(item, p, object, key)                                                     \
    for (size_t item##_index = 0;                                                               \
         item##_index < json_array_size(optional(p, object, key, JSON_ARRAY)); item##_index++)  \
        for (const json_t *(item) = json_array_get(json_object_get(object, key), item##_index); \
             item; (item) = NULL)

/* Sets `result` to the member of an enumeration that has this name. */
#define CHOOSE(result, p, object, key, name_of, first, last)                         \
    do {                                                                             \
        const char *word = text(p, object, key);                                     \
        for ((result) = (first); (result) < (last) && !same(name_of(result), word);) \
            (result)++;                                                              \
        if (!same(name_of(result), word))                                            \
            reject(p, key);                                                          \
    } while (0)

static struct strings strings(struct parser *p, const json_t *object, const char *key)
{
    struct strings list = {0};

    FOR_EACH_ITEM (item, p, object, key) {
        if (json_typeof(item) == JSON_STRING)
            strings_add(p->arena, &list, json_string_value(item));
        else
            reject(p, key);
    }
    return list;
}

static struct cpuset cpus(struct parser *p, const json_t *object, const char *key)
{
    struct cpuset set = {0};

    FOR_EACH_ITEM (item, p, object, key) {
        const uint32_t cpu = (uint32_t)bounded(p, item, key, INT32_MAX);

        if (set.count && cpu <= set.at[set.count - 1])
            reject(p, key);
        else
            APPEND(p->arena, set.at, set.count, cpu);
    }
    return set;
}

/* One without a code says what it is about before its first bracket, and its figures after. */
static struct warnings warnings_of(struct parser *p, const json_t *object)
{
    const struct strings texts = strings(p, object, "warnings");
    const struct strings codes = strings(p, object, "warning_codes");
    const json_t *subjects = optional(p, object, "warning_subjects", JSON_ARRAY);
    struct warnings list = {0};

    for (size_t i = 0; i < texts.count; i++) {
        struct warning warning = {i < codes.count ? warning_code_named(codes.at[i]) : WARN_OTHER,
                                  json_string_value(json_array_get(subjects, i)), texts.at[i]};

        if (warning.code == WARN_OTHER)
            warning.subject = arena_strndup(p->arena, warning.text, strcspn(warning.text, "("));
        APPEND(p->arena, list.at, list.count, warning);
    }
    return list;
}

/* Derived figures go by the encoding, which a stored count has only in its name. */
static void encode(struct arena *arena, struct count *count)
{
    struct event event = event_make(count->event, PERF_TYPE_MAX + 1, 0);
    struct error unused;

    if (classic_spelling(count->event))
        classic_find(count->event, &event, &unused);
    else
        generic_find(arena_strndup(arena, count->event, strcspn(count->event, ":")), &event);
    count->type = event.attr.type;
    count->config = event.attr.config;
}

static struct count count_of(struct parser *p, const json_t *object, bool encoded)
{
    struct count count = {
        .event = text(p, object, "event"),
        .unit = text(p, object, "unit"),
        .modes = text(p, object, "modes"),
        .factor = real(p, object, "factor", 0),
        .factor_unit = text_or_null(p, object, "factor_unit"),
        .group = small(p, object, "group"),
        .socket_wide = truth(object, "socket_wide"),
        .reason = text_or_null(p, object, "reason"),
    };

    CHOOSE(count.status, p, object, "status", count_status_name, COUNT_COUNTED, COUNT_DENIED);
    if (count_has_value(&count)) {
        count.value = number(p, object, "value");
        count.raw = number(p, object, "raw");
    }
    if (optional(p, object, "enabled_ns", JSON_REAL)) {
        count.enabled_ns = number(p, object, "enabled_ns");
        count.running_ns = number(p, object, "running_ns");
    }
    if (encoded)
        encode(p->arena, &count);
    return count;
}

static struct counts counts(struct parser *p, const json_t *object, const char *key, bool encoded)
{
    struct counts list = {0};

    FOR_EACH_ITEM (item, p, object, key)
        APPEND(p->arena, list.at, list.count, count_of(p, item, encoded));
    return list;
}

static struct params pairs(struct parser *p, const json_t *object, const char *key)
{
    const json_t *group = optional(p, object, key, JSON_OBJECT);
    struct params found = {0};
    const char *name;
    const json_t *value;

    json_object_foreach ((json_t *)group, name, value) {
        if (json_typeof(value) != JSON_STRING || name[strspn(name, PARAMETER_LETTERS)])
            reject(p, key);
        strings_add(p->arena, &found.names, name);
        strings_add(p->arena, &found.values, json_string_value(value));
    }
    return found;
}

static struct measure measure_of(struct parser *p, const json_t *object, enum measure_kind kind)
{
    const double value = real(p, object, "value", NAN);

    return (struct measure){text(p, object, "name"),
                            text(p, object, "unit"),
                            kind,
                            value,
                            1,
                            isnan(value) ? COUNT_NOT_COUNTED : COUNT_COUNTED,
                            .reason = text_or_null(p, object, "reason"),
                            .higher_is_better = kind == MEASURE_METRIC &&
                                                same(text(p, object, "better"), "higher")};
}

static void read_ending(struct parser *p, const json_t *object, struct workload_record *w)
{
    const json_t *budget = optional(p, object, "budget", JSON_OBJECT);
    int64_t *times = NULL;

    w->start_ns = known(p, object, "start_ns");
    w->counted_to_exit = tristate(object, "counted_to_exit") != STATE_OFF;
    w->cpu_wait_ns = known(p, object, "cpu_wait_ns");
    w->other_load = real(p, object, "other_load", UNKNOWN);
    w->means = optional(p, object, "completion_wall_ns", JSON_ARRAY) != NULL;
    FOR_EACH_ITEM (item, p, object, "completion_wall_ns")
        APPEND(p->arena, times, w->completions,
               (int64_t)bounded(p, item, "completion_wall_ns", INT64_MAX));
    w->completion_wall_ns = times;
    w->unfinished_wall_ns = known(p, object, "unfinished_wall_ns");
    if (budget)
        w->budget = (struct budget_result){text(p, budget, "event"), number(p, budget, "target"),
                                           known(p, budget, "overshoot")};
}

static struct strings arguments_of(struct parser *p, const json_t *object)
{
    const struct strings exact = strings(p, object, "argv_hex");

    for (size_t i = 0; i < exact.count; i++) {
        const char *digits = exact.at[i];
        char *bytes = NEW_ARRAY(p->arena, char, strlen(digits) / 2 + 1);

        for (size_t j = 0; digits[2 * j] && digits[2 * j + 1]; j++)
            bytes[j] = (char)strtoul((char[]){digits[2 * j], digits[2 * j + 1], '\0'}, NULL, 16);
        exact.at[i] = bytes;
    }
    return exact.count ? exact : strings(p, object, "argv");
}

static struct workload_record workload_of(struct parser *p, const json_t *object, bool encoded)
{
    struct workload *workload = NEW(p->arena, struct workload);

    *workload = (struct workload){
        .name = text(p, object, "name"),
        .argv = arguments_of(p, object),
        .dir = text_or_null(p, object, "dir"),
        .cpus = cpus(p, object, "cpus"),
        .background = truth(object, "background") || truth(object, "service"),
        .service = truth(object, "service"),
        .attached = truth(object, "attached") ? small(p, object, "pid") : 0,
    };

    struct workload_record w = workload_record_blank(
        (size_t)bounded(p, json_object_get(object, "index"), "index", INT32_MAX), workload);
    CHOOSE(w.outcome, p, object, "outcome", outcome_name, OUTCOME_NOT_STARTED, OUTCOME_DETACHED);
    w.pid = small(p, object, "pid");
    w.exit_code = small(p, object, "exit_code");
    w.signal = small(p, object, "signal");
    w.error = text_or_null(p, object, "error");
    w.restarts = number(p, object, "restarts");
    w.wall_ns = known(p, object, "wall_ns");
    w.usage =
        (struct usage){known(p, object, "user_ns"), known(p, object, "system_ns"),
                       known(p, object, "max_rss_bytes"), known(p, object, "voluntary_switches"),
                       known(p, object, "involuntary_switches")};
    w.counts = counts(p, object, "counters", encoded);
    w.controls = pairs(p, object, "controls");
    FOR_EACH_ITEM (item, p, object, "metrics")
        APPEND(p->arena, w.measures.at, w.measures.count, measure_of(p, item, MEASURE_METRIC));
    FOR_EACH_ITEM (item, p, object, "measures")
        APPEND(p->arena, w.measures.at, w.measures.count, measure_of(p, item, MEASURE_OTHER));
    read_ending(p, object, &w);
    if (!workload->argv.count)
        reject(p, "argv");
    return w;
}

static void read_host(struct parser *p, const json_t *object, struct record *record,
                      struct host *host)
{
    const double paranoid = real(p, object, "perf_event_paranoid", PARANOID_UNKNOWN);
    const char *started = text_or_null(p, object, "started");
    struct tm fields = {0};

    *host = (struct host){
        .name = text(p, object, "name"),
        .kernel = text(p, object, "kernel"),
        .cpu = text(p, object, "cpu"),
        .version = text(p, object, "perfgroup"),
        .online = cpus(p, object, "online_cpus"),
        .isolated = cpus(p, object, "isolated_cpus"),
        .paranoid = paranoid > -100 && paranoid < 100 ? (int32_t)paranoid : PARANOID_UNKNOWN,
        .nmi_watchdog = tristate(object, "nmi_watchdog"),
        .turbo = tristate(object, "turbo"),
        .smt = tristate(object, "smt"),
        .governor = text_or_null(p, object, "governor"),
        .virtualization = text_or_null(p, object, "virtualization"),
        .load = real(p, object, "load", UNKNOWN),
        .pmu = text_or_null(p, object, "pmu"),
        .pmu_counters = small(p, object, "pmu_counters"),
    };
    if (started && strptime(started, "%Y-%m-%dT%H:%M:%SZ", &fields))
        record->started = timegm(&fields);
}

static const struct sample_totals *samples_of(struct parser *p, const json_t *object)
{
    if (!object)
        return NULL;

    struct sample_totals *totals = NEW(p->arena, struct sample_totals);
    totals->partial = !optional(p, object, "samples", JSON_REAL);
    totals->samples = totals->partial ? 0 : number(p, object, "samples");
    totals->lost = number(p, object, "lost");
    totals->throttled = number(p, object, "throttled");
    return totals;
}

static void read_sharing(struct parser *p, const json_t *json, size_t workloads,
                         struct setting *setting)
{
    struct sharing *shared = NULL;

    setting->sharing_known = optional(p, json, "shared", JSON_ARRAY) != NULL;
    FOR_EACH_ITEM (item, p, json, "shared") {
        struct sharing sharing = {.level = text(p, item, "level")};

        FOR_EACH_ITEM (index, p, item, "workloads")
            APPEND(p->arena, sharing.workloads, sharing.count,
                   (size_t)bounded(p, index, "shared", workloads - 1));
        if (!sharing.count || !workloads)
            reject(p, "shared");
        APPEND(p->arena, shared, setting->shared_count, sharing);
    }
    setting->shared = shared;
}

static const struct study_tag *study_of(struct parser *p, const json_t *object, size_t workloads)
{

    struct study_tag *tag = NEW(p->arena, struct study_tag);
    uint32_t *slots = NULL;
    size_t slot_count = 0;

    FOR_EACH_ITEM (item, p, object, "slots")
        APPEND(p->arena, slots, slot_count, (uint32_t)bounded(p, item, "slots", INT32_MAX));
    *tag = (struct study_tag){
        .plan = text(p, object, "plan"),
        .planned_rounds = bounded(p, json_object_get(object, "planned_rounds"), "planned_rounds",
                                  STUDY_MOST_ROUNDS),
        .planned_mixes =
            bounded(p, json_object_get(object, "planned_mixes"), "planned_mixes", STUDY_MOST_MIXES),
        .seed = number(p, object, "seed"),
        .shard = {number(p, object, "shard"),
                  bounded(p, json_object_get(object, "shards"), "shards", STUDY_MOST_SHARDS)},
        .attempt = number(p, object, "attempt"),
        .attempt_id = text(p, object, "attempt_id"),
        .round = bounded(p, json_object_get(object, "round"), "round", STUDY_MOST_ROUNDS),
        .mix = known(p, object, "mix"),
        .slots = slots,
        .params = pairs(p, object, "params"),
        .variant = text_or_null(p, object, "variant"),
        .baseline_cpus = strings(p, object, "baseline_cpus"),
        .protect = text_or_null(p, object, "protect"),
        .victim = text_or_null(p, object, "victim"),
        .method = optional(p, object, "method", JSON_REAL) ? number(p, object, "method") : 1,
        .failure = text_or_null(p, object, "failure"),
        .last_words = text_or_null(p, object, "stderr"),
        .precision = real(p, object, "precision", 0),
    };
    CHOOSE(tag->kind, p, object, "kind", trial_kind_name, TRIAL_SOLO, TRIAL_PROFILE);
    FOR_EACH_ITEM (item, p, object, "inputs")
        APPEND(p->arena, tag->inputs, tag->input_count,
               {text(p, item, "path"), text_or_null(p, item, "fingerprint")});

    if (tag->variant && tag->baseline_cpus.count != workloads)
        reject(p, "baseline_cpus");
    if (slot_count != workloads || !workloads)
        reject(p, "slots");
    if (tag->kind >= TRIAL_MIX && (uint64_t)tag->mix >= tag->planned_mixes)
        reject(p, "mix");
    if (!tag->shard.index || tag->shard.index > tag->shard.count)
        reject(p, "shard");
    return tag;
}

static void read_process(struct parser *p, const json_t *json, struct record *record)
{
    struct workload *owner = NEW(p->arena, struct workload);

    owner->name = text(p, json, "name");
    APPEND(
        p->arena, record->workloads, record->count,
        workload_record_blank(
            (size_t)bounded(p, json_object_get(json, "workload"), "workload", INT32_MAX), owner));
    record->process = (struct process_record){
        text_or_null(p, json, "command"), small(p, json, "pid"), counts(p, json, "counters", true),
        small(p, json, "tid"), (uint32_t)small(p, json, "cpu")};
}

static void read_body(struct parser *p, const json_t *json, struct record *record)
{
    const json_t *study = optional(p, json, "study", JSON_OBJECT);

    if (!optional(p, json, "workloads", JSON_ARRAY))
        reject(p, "workloads");
    FOR_EACH_ITEM (item, p, json, "workloads")
        APPEND(p->arena, record->workloads, record->count, workload_of(p, item, !study));
    FOR_EACH_ITEM (item, p, json, "system")
        APPEND(p->arena, record->system.cpus, record->system.count,
               {(uint32_t)bounded(p, json_object_get(item, "cpu"), "cpu", INT32_MAX),
                counts(p, item, "counters", true)});
    record->system.total = counts(p, json, "system_total", true);
    if (study && record->type == RECORD_FINAL)
        record->study = study_of(p, study, record->count);
    for (size_t i = 1; record->study && record->study->kind < TRIAL_MIX && i < record->count; i++)
        if (!record->workloads[i].workload->service)
            reject(p, "slots");
    if (record->study && record->study->kind == TRIAL_PROFILE)
        record->type = RECORD_PROFILE;
    FOR_EACH_ITEM (item, p, study, "functions")
        APPEND(p->arena, record->gains.at, record->gains.count,
               {(uint32_t)small(p, item, "slot"), text(p, item, "function"),
                text(p, item, "object"), real(p, item, "solo_ns", 0), real(p, item, "mix_ns", 0)});
    if (record->type == RECORD_JOB && record->count != 1)
        reject(p, "workloads");
}

bool record_is_measurement(const json_t *json)
{
    static const char *const others[] = {"plan", "study", "list", "check", "verification"};
    const json_t *type = json_object_get(json, "type");

    for (size_t i = 0; type && json_typeof(type) == JSON_STRING && i < COUNT_OF(others); i++)
        if (same(json_string_value(type), others[i]))
            return false;
    return true;
}

bool record_parse(struct arena *arena, const json_t *json, struct record *record,
                  struct setting *setting, struct error *err)
{
    struct parser parser = {arena, NULL};
    struct parser *p = &parser;
    const uint64_t schema = number(p, json, "schema");

    if (p->bad_key)
        return FAIL(err, STATUS_BAD_DATA,
                    "it is no record of perfgroup's. Give what --format json wrote");
    if (schema != SCHEMA)
        return FAIL(err, STATUS_BAD_DATA,
                    "its schema is %ju, and this perfgroup knows %d. Upgrade it", (uintmax_t)schema,
                    SCHEMA);

    *record = record_blank(RECORD_FINAL);
    *setting = (struct setting){0};
    CHOOSE(record->type, p, json, "type", record_type_name, RECORD_FINAL, RECORD_PLAN - 1);
    if (record->type == RECORD_FINAL)
        CHOOSE(record->window.ended_by, p, json, "ended_by", ending_name, ENDING_FIRST_EXIT,
               ENDING_FAILURE);
    record->run = number(p, json, "run");
    record->time_ns = (int64_t)bounded(p, json_object_get(json, "time_ns"), "time_ns", INT64_MAX);
    record->interval_ns = known(p, json, "interval_ns");
    record->window.signal =
        optional(p, json, "interrupted_by", JSON_REAL) ? small(p, json, "interrupted_by") : 0;
    record->window.samples = samples_of(p, optional(p, json, "recording", JSON_OBJECT));
    record->window.start_skew_ns = known(p, json, "start_skew_ns");
    record->window.stop_lag_ns = known(p, json, "stop_lag_ns");
    record->window.paused_ns = known(p, json, "paused_ns");
    record->queued = truth(json, "queued");
    record->warnings = warnings_of(p, json);
    read_host(p, optional(p, json, "host", JSON_OBJECT), record, &setting->host);
    if (record_is_of_task(record))
        read_process(p, json, record);
    else
        read_body(p, json, record);
    read_sharing(p, json, record->count, setting);
    return !p->bad_key ||
           FAIL(err, STATUS_BAD_DATA,
                "its field '%s' is missing or wrong. Mend or remove this record", p->bad_key);
}
