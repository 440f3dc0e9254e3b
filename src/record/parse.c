#include "record/parse.h"

#include <math.h>
#include <stdlib.h>

#include "perf/generic.h"
#include "record/derived.h"
#include "record/fields.h"

/* One without a code says what it is about before its first bracket, and its figures after. */
static struct warnings warnings_of(struct parser *p, const json_t *object)
{
    const struct strings texts = field_strings(p, object, "warnings");
    const struct strings codes = field_strings(p, object, "warning_codes");
    const json_t *subjects = field_optional(p, object, "warning_subjects", JSON_ARRAY);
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

/* "cycles" of "cycles:u", or of "cpu_core/cycles/". */
static const char *bare_name(struct arena *arena, const char *event)
{
    const char *slash = strchr(event, '/');
    const char *name = slash ? slash + 1 : event;

    return arena_strndup(arena, name, strcspn(name, ":/"));
}

/* Derived measures are worked out anew, by the encoding, which a stored count has in its name. */
static void encode(struct arena *arena, struct count *count)
{
    struct event event = event_make(count->event, PERF_TYPE_MAX + 1, 0);
    struct error unused;

    if (classic_spelling(count->event))
        classic_find(count->event, &event, &unused);
    else
        generic_find(bare_name(arena, count->event), &event);
    count->type = event.attr.type;
    count->config = event.attr.config;
}

static struct count count_of(struct parser *p, const json_t *object)
{
    struct count count = {
        .event = field_text(p, object, "event"),
        .unit = field_text(p, object, "unit"),
        .modes = field_text(p, object, "modes"),
        .factor = field_real(p, object, "factor", 0),
        .factor_unit = field_text_or_null(p, object, "factor_unit"),
        .group = field_small(p, object, "group"),
        .socket_wide = field_truth(object, "socket_wide"),
        .reason = field_text_or_null(p, object, "reason"),
    };

    CHOOSE(count.status, p, object, "status", count_status_name, COUNT_COUNTED, COUNT_DENIED);
    if (count_has_value(&count)) {
        count.value = field_number(p, object, "value");
        count.raw = field_number(p, object, "raw");
    }
    if (field_optional(p, object, "enabled_ns", JSON_REAL)) {
        count.enabled_ns = field_number(p, object, "enabled_ns");
        count.running_ns = field_number(p, object, "running_ns");
    }
    encode(p->arena, &count);
    return count;
}

static struct counts counts(struct parser *p, const json_t *object, const char *key)
{
    struct counts list = {0};

    FOR_EACH_ITEM (item, p, object, key)
        APPEND(p->arena, list.at, list.count, count_of(p, item));
    return list;
}

static struct measure measure_of(struct parser *p, const json_t *object, enum measure_kind kind)
{
    const double value = field_real(p, object, "value", NAN);

    return (struct measure){field_text(p, object, "name"),
                            field_text(p, object, "unit"),
                            kind,
                            value,
                            1,
                            isnan(value) ? COUNT_NOT_COUNTED : COUNT_COUNTED,
                            .reason = field_text_or_null(p, object, "reason"),
                            .leads = kind == MEASURE_METRIC && field_truth(object, "leads"),
                            .resolution = fmax(field_real(p, object, "resolution", 0), 0),
                            .higher_is_better = kind == MEASURE_METRIC &&
                                                same(field_text(p, object, "better"), "higher")};
}

static void read_ending(struct parser *p, const json_t *object, struct workload_record *w)
{
    const json_t *budget = field_optional(p, object, "budget", JSON_OBJECT);
    int64_t *times = NULL;

    w->start_ns = field_known(p, object, "start_ns");
    w->counted_to_exit = field_tristate(object, "counted_to_exit") != STATE_OFF;
    w->cpu_wait_ns = field_known(p, object, "cpu_wait_ns");
    w->other_load = field_real(p, object, "other_load", UNKNOWN);
    w->means = field_optional(p, object, "completion_wall_ns", JSON_ARRAY) != NULL;
    FOR_EACH_ITEM (item, p, object, "completion_wall_ns")
        APPEND(p->arena, times, w->completions,
               (int64_t)field_bounded(p, item, "completion_wall_ns", INT64_MAX));
    w->completion_wall_ns = times;
    w->first_cpu_ns = field_known(p, object, "first_cpu_ns");
    w->unfinished_wall_ns = field_known(p, object, "unfinished_wall_ns");
    w->away_ns = field_known(p, object, "away_ns");
    if (budget)
        w->budget = (struct budget_result){field_text(p, budget, "event"),
                                           field_number(p, budget, "target"),
                                           field_known(p, budget, "overshoot")};
}

static enum role role_of(const json_t *object)
{
    if (field_truth(object, "service"))
        return ROLE_SERVICE;
    return field_truth(object, "background") ? ROLE_BACKGROUND : ROLE_MEASURED;
}

static struct workload_record workload_of(struct parser *p, const json_t *object)
{
    struct workload *workload = NEW(p->arena, struct workload);

    *workload = (struct workload){
        .name = field_text(p, object, "name"),
        .argv = field_exact_strings(p, object, "argv"),
        .dir = field_text_or_null(p, object, "dir"),
        .cpus = field_cpus(p, object, "cpus"),
        .role = role_of(object),
    };
    if (field_truth(object, "attached"))
        workload->target = (struct target){TARGET_PROCESS, .pid = field_small(p, object, "pid")};

    struct workload_record w =
        workload_record_blank((size_t)field_at_most(p, object, "index", INT32_MAX), workload);
    CHOOSE(w.outcome, p, object, "outcome", outcome_name, OUTCOME_NOT_STARTED, OUTCOME_DETACHED);
    w.pid = field_small(p, object, "pid");
    w.exit_code = field_small(p, object, "exit_code");
    w.signal = field_small(p, object, "signal");
    w.error = field_text_or_null(p, object, "error");
    if (json_object_get(object, "fault"))
        CHOOSE(w.fault, p, object, "fault", fault_name, FAULT_WRONG_OUTPUT, FAULT_LEFTOVER);
    w.timed_out = field_truth(object, "timed_out");
    w.restarts = field_number(p, object, "restarts");
    w.wall_ns = field_known(p, object, "wall_ns");
    w.usage = (struct usage){field_known(p, object, "user_ns"), field_known(p, object, "system_ns"),
                             field_known(p, object, "max_rss_bytes"),
                             field_known(p, object, "voluntary_switches"),
                             field_known(p, object, "involuntary_switches")};
    w.counts = counts(p, object, "counters");
    w.controls = field_pairs(p, object, "controls");
    FOR_EACH_ITEM (item, p, object, "metrics")
        APPEND(p->arena, w.measures.at, w.measures.count, measure_of(p, item, MEASURE_METRIC));
    FOR_EACH_ITEM (item, p, object, "measures")
        if (!derivation_named(field_text(p, item, "name")))
            APPEND(p->arena, w.measures.at, w.measures.count, measure_of(p, item, MEASURE_OTHER));
    read_ending(p, object, &w);
    if (!workload->argv.count)
        field_reject(p, "argv");
    return w;
}

static void read_host(struct parser *p, const json_t *object, struct record *record,
                      struct host *host)
{
    const double paranoid = field_real(p, object, "perf_event_paranoid", PARANOID_UNKNOWN);
    const char *started = field_text_or_null(p, object, "started");
    struct tm fields = {0};

    *host = (struct host){
        .name = field_text(p, object, "name"),
        .kernel = field_text(p, object, "kernel"),
        .cpu = field_text(p, object, "cpu"),
        .version = field_text(p, object, "perfgroup"),
        .online = field_cpus(p, object, "online_cpus"),
        .isolated = field_cpus(p, object, "isolated_cpus"),
        .paranoid = paranoid > -100 && paranoid < 100 ? (int32_t)paranoid : PARANOID_UNKNOWN,
        .nmi_watchdog = field_tristate(object, "nmi_watchdog"),
        .turbo = field_tristate(object, "turbo"),
        .smt = field_tristate(object, "smt"),
        .governor = field_text_or_null(p, object, "governor"),
        .virtualization = field_text_or_null(p, object, "virtualization"),
        .load = field_real(p, object, "load", UNKNOWN),
        .pmu = field_text_or_null(p, object, "pmu"),
        .pmu_counters = field_small(p, object, "pmu_counters"),
    };
    if (started && strptime(started, "%Y-%m-%dT%H:%M:%SZ", &fields))
        record->started = timegm(&fields);
}

static const struct sample_totals *samples_of(struct parser *p, const json_t *object)
{
    if (!object)
        return NULL;

    struct sample_totals *totals = NEW(p->arena, struct sample_totals);
    totals->partial = !field_optional(p, object, "samples", JSON_REAL);
    totals->samples = totals->partial ? 0 : field_number(p, object, "samples");
    totals->lost = field_number(p, object, "lost");
    totals->throttled = field_number(p, object, "throttled");
    return totals;
}

static struct sharings sharings_of(struct parser *p, const json_t *json, size_t workloads)
{
    struct sharings shared = {.is_known = field_optional(p, json, "shared", JSON_ARRAY) != NULL};

    FOR_EACH_ITEM (item, p, json, "shared") {
        struct sharing sharing = {.level = field_text(p, item, "level")};

        FOR_EACH_ITEM (index, p, item, "workloads")
            APPEND(p->arena, sharing.workloads, sharing.count,
                   (size_t)field_bounded(p, index, "shared", workloads - 1));
        if (!sharing.count || !workloads)
            field_reject(p, "shared");
        APPEND(p->arena, shared.at, shared.count, sharing);
    }
    return shared;
}

static const struct job_totals *job_totals_of(struct parser *p, const json_t *json)
{
    if (!json)
        return NULL;

    struct job_totals *totals = NEW(p->arena, struct job_totals);
    *totals =
        (struct job_totals){field_number(p, json, "all"), field_number(p, json, "succeeded"),
                            field_number(p, json, "failed"), field_number(p, json, "earlier")};
    return totals;
}

static void read_process(struct parser *p, const json_t *json, struct record *record)
{
    struct workload *owner = NEW(p->arena, struct workload);

    owner->name = field_text(p, json, "name");
    APPEND(p->arena, record->workloads, record->count,
           workload_record_blank((size_t)field_at_most(p, json, "workload", INT32_MAX), owner));
    record->process =
        (struct process_record){field_text_or_null(p, json, "command"), field_small(p, json, "pid"),
                                counts(p, json, "counters"), field_small(p, json, "tid"),
                                (uint32_t)field_small(p, json, "cpu")};
}

static void read_study(struct parser *p, const json_t *object, struct record *record)
{
    const struct study_tag tag = study_tag_parse(p, object, record->count);

    record->study = arena_copy(p->arena, &tag, 1, sizeof tag);
    if (tag.kind == TRIAL_PROFILE)
        record->type = RECORD_PROFILE;
    if (!trial_is_alone(tag.kind))
        return;
    /* In a baseline, only services run beside the workload. */
    for (size_t i = 1; i < record->count; i++)
        if (record->workloads[i].workload->role != ROLE_SERVICE)
            field_reject(p, "slots");
}

static void read_switchback(struct parser *p, const json_t *object, struct record *record)
{
    const struct switchback_record switchback = switchback_parse(p, object, record->count);

    record->switchback = arena_copy(p->arena, &switchback, 1, sizeof switchback);
    for (size_t i = 0; i < switchback.workloads; i++)
        if (workload_is_measured(record->workloads[i].workload) !=
            (switchback.progress[i].source != NULL))
            field_reject(p, "progress");
}

static void read_body(struct parser *p, const json_t *json, struct record *record)
{
    const json_t *study = field_optional(p, json, "study", JSON_OBJECT);
    const json_t *switchback = field_optional(p, json, "switchback", JSON_OBJECT);

    if (!field_optional(p, json, "workloads", JSON_ARRAY))
        field_reject(p, "workloads");
    FOR_EACH_ITEM (item, p, json, "workloads")
        APPEND(p->arena, record->workloads, record->count, workload_of(p, item));
    FOR_EACH_ITEM (item, p, json, "system")
        APPEND(p->arena, record->system.cpus, record->system.count,
               {(uint32_t)field_at_most(p, item, "cpu", INT32_MAX), counts(p, item, "counters")});
    record->system.total = counts(p, json, "system_total");
    if (study && record->type == RECORD_FINAL)
        read_study(p, study, record);
    if (switchback)
        read_switchback(p, switchback, record);
    if (record->type == RECORD_JOB && record->count != 1)
        field_reject(p, "workloads");
}

bool record_is_measurement(const json_t *json)
{
    static const char *const others[] = {"plan",         "study",      "list",     "check",
                                         "verification", "comparison", "placement"};
    const json_t *type = json_object_get(json, "type");

    if (type && json_typeof(type) == JSON_STRING)
        for (size_t i = 0; i < COUNT_OF(others); i++)
            if (same(json_string_value(type), others[i]))
                return false;
    return true;
}

bool record_parse(struct arena *arena, const json_t *json, struct record *record,
                  struct setting *setting, struct error *err)
{
    struct parser parser = {arena, NULL};
    struct parser *p = &parser;
    const uint64_t schema = field_number(p, json, "schema");

    if (p->bad_key)
        return FAIL(err, STATUS_BAD_DATA,
                    "it is no record of perfgroup's. Give what --format json wrote");
    if (schema != SCHEMA)
        return FAIL(err, STATUS_BAD_DATA,
                    "its schema is %ju, and this perfgroup knows %d. Upgrade it", (uintmax_t)schema,
                    SCHEMA);
    if (!method_check(json_object_get(json_object_get(json, "study"), "design"), err))
        return false;

    *record = record_blank(RECORD_FINAL);
    *setting = (struct setting){0};
    CHOOSE(record->type, p, json, "type", record_type_name, RECORD_FINAL, RECORD_PLAN - 1);
    if (record->type == RECORD_FINAL)
        CHOOSE(record->window.ended_by, p, json, "ended_by", ending_name, ENDING_FIRST_EXIT,
               ENDING_FAILURE);
    record->run = field_number(p, json, "run");
    record->time_ns = (int64_t)field_at_most(p, json, "time_ns", INT64_MAX);
    record->interval_ns = field_known(p, json, "interval_ns");
    record->window.signal = field_optional(p, json, "interrupted_by", JSON_REAL)
                                ? field_small(p, json, "interrupted_by")
                                : 0;
    record->window.samples = samples_of(p, field_optional(p, json, "recording", JSON_OBJECT));
    record->window.start_skew_ns = field_known(p, json, "start_skew_ns");
    record->window.stop_lag_ns = field_known(p, json, "stop_lag_ns");
    record->window.paused_ns = field_known(p, json, "paused_ns");
    record->queued = field_truth(json, "queued");
    record->jobs = job_totals_of(p, field_optional(p, json, "jobs", JSON_OBJECT));
    record->warnings = warnings_of(p, json);
    read_host(p, field_optional(p, json, "host", JSON_OBJECT), record, &setting->host);
    if (record_is_of_task(record))
        read_process(p, json, record);
    else
        read_body(p, json, record);
    setting->shared = sharings_of(p, json, record->count);
    return !p->bad_key ||
           FAIL(err, STATUS_BAD_DATA,
                "its field '%s' is missing or wrong. Mend or remove this record", p->bad_key);
}
