#include "record/json.h"

#include <inttypes.h>

#include "base/utf8.h"

void json_put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value) != 0)
        memory_checked(NULL);
}

void json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        memory_checked(NULL);
}

static int to_stream(const char *bytes, size_t size, void *out)
{
    return fwrite_unlocked(bytes, 1, size, out) == size ? 0 : -1;
}

void json_print_line(FILE *out, json_t *value)
{
    if (json_dump_callback(value, to_stream, out, JSON_COMPACT | JSON_REAL_PRECISION(12)) != 0 &&
        !ferror(out))
        memory_checked(NULL);
    fputc('\n', out);
    json_decref(value);
}

json_t *json_of_type(const char *type)
{
    json_t *object = json_object();

    json_put(object, "schema", json_integer(SCHEMA));
    json_put(object, "type", json_string(type));
    return object;
}

json_t *json_of_text(const char *text)
{
    SCOPED_ARENA(scratch);

    return text ? json_string_nocheck(utf8_repair(&scratch, text)) : json_null();
}

json_t *json_of_strings(struct strings list)
{
    json_t *array = json_array();

    for (size_t i = 0; i < list.count; i++)
        json_push(array, json_of_text(list.at[i]));
    return array;
}

json_t *json_of_cpus(struct cpuset cpus)
{
    json_t *array = json_array();

    for (size_t i = 0; i < cpus.count; i++)
        json_push(array, json_integer(cpus.at[i]));
    return array;
}

json_t *json_of_known(int64_t value)
{
    return value == UNKNOWN ? json_null() : json_integer(value);
}

/* jansson's integers are signed. */
static json_t *of_unsigned(uint64_t value)
{
    return value > INT64_MAX ? json_real((double)value) : json_integer((json_int_t)value);
}

static json_t *of_share(double share)
{
    return share < 0 ? json_null() : json_real(share);
}

static json_t *of_hex(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

static json_t *of_tristate(enum tristate state)
{
    return state == STATE_UNKNOWN ? json_null() : json_boolean(state == STATE_ON);
}

json_t *json_of_host(const struct host *host, bool whole)
{
    json_t *object = json_object();

    json_put(object, "name", json_of_text(host->name));
    json_put(object, "kernel", json_of_text(host->kernel));
    json_put(object, "cpu", json_of_text(host->cpu));
    json_put(object, "perfgroup", json_of_text(host->version));
    if (!whole)
        return object;
    json_put(object, "pmu", json_of_text(host->pmu));
    json_put(object, "pmu_counters", json_of_known(host->pmu_counters));
    json_put(object, "perf_event_paranoid",
             host->paranoid == PARANOID_UNKNOWN ? json_null() : json_integer(host->paranoid));
    json_put(object, "nmi_watchdog", of_tristate(host->nmi_watchdog));
    json_put(object, "governor", json_of_text(host->governor));
    json_put(object, "turbo", of_tristate(host->turbo));
    json_put(object, "smt", of_tristate(host->smt));
    json_put(object, "virtualization", json_of_text(host->virtualization));
    json_put(object, "online_cpus", json_of_cpus(host->online));
    json_put(object, "isolated_cpus", json_of_cpus(host->isolated));
    json_put(object, "load", of_share(host->load));
    return object;
}

static void put_encoding(json_t *object, const struct count *count)
{
    json_put(object, "perf_type", json_integer(count->type));
    json_put(object, "config", of_hex(count->config));
    json_put(object, "config1", of_hex(count->config1));
    json_put(object, "config2", of_hex(count->config2));
}

static void put_values(json_t *object, const struct count *count)
{
    const bool has_value = count_has_value(count);
    const bool was_read = has_value || count->enabled_ns;

    json_put(object, "status", json_string_nocheck(count_status_name(count->status)));
    json_put(object, "value", has_value ? of_unsigned(count->value) : json_null());
    json_put(object, "raw", has_value ? of_unsigned(count->raw) : json_null());
    json_put(object, "enabled_ns", was_read ? of_unsigned(count->enabled_ns) : json_null());
    json_put(object, "running_ns", was_read ? of_unsigned(count->running_ns) : json_null());
}

static json_t *of_counts(struct counts counts, enum record_type type)
{
    json_t *array = json_array();

    for (const struct count *count = counts.at; count && count < counts.at + counts.count;
         count++) {
        json_t *object = json_object();

        json_put(object, "event", json_of_text(count->event));
        json_put(object, "unit", json_string_nocheck(count->unit));
        json_put(object, "modes", json_string_nocheck(count->modes));
        if (type == RECORD_PLAN)
            put_encoding(object, count);
        else
            put_values(object, count);
        if (count->reason)
            json_put(object, "reason", json_of_text(count->reason));
        if (type == RECORD_FINAL)
            json_put(object, "group", json_of_known(count->group));
        if (count->factor_unit) {
            json_put(object, "factor", json_real(count->factor));
            json_put(object, "factor_unit", json_of_text(count->factor_unit));
        }
        if (count->socket_wide)
            json_put(object, "socket_wide", json_true());
        json_push(array, object);
    }
    return array;
}

/* JSON strings are Unicode. Arguments that are not go in a second time, without loss. */
static void put_arguments(json_t *object, struct strings argv)
{
    SCOPED_ARENA(scratch);
    struct strings hex = {0};
    bool valid = true;

    json_put(object, "argv", json_of_strings(argv));
    for (size_t i = 0; i < argv.count; i++)
        valid &= utf8_valid(argv.at[i]);
    if (valid)
        return;
    for (size_t i = 0; i < argv.count; i++) {
        char *digits = NEW_ARRAY(&scratch, char, 2 * strlen(argv.at[i]) + 1);

        for (size_t j = 0; argv.at[i][j]; j++)
            snprintf(digits + 2 * j, 3, "%02x", (unsigned char)argv.at[i][j]);
        strings_add(&scratch, &hex, digits);
    }
    json_put(object, "argv_hex", json_of_strings(hex));
}

static void put_set_up(json_t *object, const struct workload *workload)
{
    json_put(object, "stdin", json_of_text(workload->input));
    json_put(object, "stdout", json_of_text(workload->output));
    json_put(object, "stderr", json_of_text(workload->errors));
    json_put(object, "env", json_of_strings(workload->env));
    json_put(object, "program", json_of_text(workload->program));
    json_put(object, "ready", json_of_text(workload->ready));
}

static void put_life(json_t *object, const struct workload_record *w)
{
    json_put(object, "outcome", json_string_nocheck(outcome_name(w->outcome)));
    json_put(object, "exit_code", json_of_known(w->exit_code));
    json_put(object, "signal", json_of_known(w->signal));
    if (w->error)
        json_put(object, "error", json_of_text(w->error));
    json_put(object, "restarts", of_unsigned(w->restarts));
    json_put(object, "wall_ns", json_of_known(w->wall_ns));
    json_put(object, "user_ns", json_of_known(w->usage.user_ns));
    json_put(object, "system_ns", json_of_known(w->usage.system_ns));
    json_put(object, "max_rss_bytes", json_of_known(w->usage.max_rss_bytes));
}

static void put_end(json_t *object, const struct workload_record *w)
{
    json_put(object, "voluntary_switches", json_of_known(w->usage.voluntary_switches));
    json_put(object, "involuntary_switches", json_of_known(w->usage.involuntary_switches));
    json_put(object, "start_ns", json_of_known(w->start_ns));
    json_put(object, "counted_to_exit", json_boolean(w->counted_to_exit));
    json_put(object, "cpu_wait_ns", json_of_known(w->cpu_wait_ns));
    json_put(object, "other_load", of_share(w->other_load));
    if (w->means) {
        json_t *times = json_array();

        for (size_t i = 0; i < w->completions; i++)
            json_push(times, json_integer(w->completion_wall_ns[i]));
        json_put(object, "completion_wall_ns", times);
    }
    if (w->budget.event) {
        json_t *budget = json_object();

        json_put(budget, "event", json_of_text(w->budget.event));
        json_put(budget, "target", of_unsigned(w->budget.target));
        json_put(budget, "reached", json_boolean(w->budget.overshoot != UNKNOWN));
        json_put(budget, "overshoot", json_of_known(w->budget.overshoot));
        json_put(object, "budget", budget);
    }
}

static json_t *of_workload(const struct workload_record *w, enum record_type type)
{
    json_t *object = json_object();

    json_put(object, "index", of_unsigned(w->index));
    json_put(object, "name", json_of_text(w->workload->name));
    put_arguments(object, w->workload->argv);
    json_put(object, "dir", json_of_text(w->workload->dir));
    json_put(object, "cpus", w->cpus.count ? json_of_cpus(w->cpus) : json_null());
    json_put(object, "pid", json_of_known(w->pid));
    if (w->workload->background)
        json_put(object, "background", json_true());
    if (w->workload->attached)
        json_put(object, "attached", json_true());
    if (type == RECORD_PLAN)
        put_set_up(object, w->workload);
    else
        put_life(object, w);
    if (type == RECORD_FINAL || type == RECORD_JOB)
        put_end(object, w);
    json_put(object, "counters", of_counts(w->counts, type));
    return object;
}

static json_t *of_sharing(const struct setting *setting)
{
    json_t *array = setting->sharing_known ? json_array() : json_null();

    for (size_t i = 0; i < setting->shared_count; i++) {
        json_t *object = json_object();
        json_t *workloads = json_array();

        for (size_t j = 0; j < setting->shared[i].count; j++)
            json_push(workloads, of_unsigned(setting->shared[i].workloads[j]));
        json_put(object, "level", json_string(setting->shared[i].level));
        json_put(object, "workloads", workloads);
        json_push(array, object);
    }
    return array;
}

static void put_system(json_t *object, const struct record *record)
{
    json_t *cpus = json_array();

    for (size_t i = 0; i < record->system_count; i++) {
        json_t *cpu = json_object();

        json_put(cpu, "cpu", json_integer(record->system[i].cpu));
        json_put(cpu, "counters", of_counts(record->system[i].counts, record->type));
        json_push(cpus, cpu);
    }
    json_put(object, "system", cpus);
    if (record->type != RECORD_PLAN)
        json_put(object, "system_total", of_counts(record->system_total, record->type));
}

static json_t *of_span(int64_t ns)
{
    return ns ? json_integer(ns) : json_null();
}

static void put_rules(json_t *object, const struct plan *plan)
{
    json_t *lanes = plan->queue ? json_array() : json_null();

    for (size_t i = 0; i < plan->lane_count; i++)
        json_push(lanes, json_of_cpus(plan->lanes[i]));
    json_put(object, "until", json_of_text(plan_until_name(plan)));
    json_put(object, "restart", json_boolean(plan->restart));
    json_put(object, "completions",
             plan->completions == ENDLESS ? json_null() : of_unsigned(plan->completions));
    json_put(object, "repeat", of_unsigned(plan->repeat));
    json_put(object, "queue", lanes);
    json_put(object, "budget_event", json_of_text(plan->budget_event));
    json_put(object, "budget", of_span((int64_t)plan->budget));
    json_put(object, "delay_ns", of_span(plan->delay_ns));
    json_put(object, "duration_ns", of_span(plan->duration_ns));
    json_put(object, "interval_ns", of_span(plan->interval_ns));
    json_put(object, "timeout_ns", of_span(plan->timeout_ns));
    json_put(object, "grace_ns", json_integer(plan->grace_ns));
    json_put(object, "scale", json_boolean(plan->scale));
}

static void put_window(json_t *object, const struct record *record)
{
    json_put(object, "interrupted_by", json_of_known(record->signal ? record->signal : UNKNOWN));
    json_put(object, "start_skew_ns", json_of_known(record->start_skew_ns));
    json_put(object, "stop_lag_ns", json_of_known(record->stop_lag_ns));
    json_put(object, "paused_ns", json_integer(record->paused_ns));
    json_put(object, "queued", json_boolean(record->queued));
}

static void put_process(json_t *object, const struct record *record)
{
    json_put(object, "workload", of_unsigned(record->workloads[0].index));
    json_put(object, "name", json_of_text(record->workloads[0].workload->name));
    json_put(object, "pid", json_of_known(record->process.pid));
    json_put(object, "command", json_of_text(record->process.command));
    json_put(object, "counters", of_counts(record->process.counts, record->type));
}

static json_t *of_date(time_t when)
{
    char text[sizeof "2026-01-01T00:00:00Z"] = "";
    struct tm fields;

    if (gmtime_r(&when, &fields))
        strftime(text, sizeof text, "%FT%TZ", &fields);
    return json_string_nocheck(text);
}

json_t *json_of_record(const struct record *record, const struct setting *setting)
{
    const bool whole = record->type == RECORD_FINAL || record->type == RECORD_PLAN;
    json_t *object = json_of_type(record_type_name(record->type));
    json_t *host = json_of_host(&setting->host, whole);

    json_put(object, "run", of_unsigned(record->run));
    json_put(object, "time_ns", json_integer(record->time_ns));
    json_put(object, "ended_by", json_of_text(ending_name(record->ended_by)));
    if (record->type == RECORD_FINAL)
        put_window(object, record);
    if (record->type == RECORD_INTERVAL)
        json_put(object, "interval_ns", json_integer(record->interval_ns));
    if (record->type == RECORD_PLAN)
        put_rules(object, record->plan);
    json_put(host, "started", of_date(record->started));
    json_put(object, "host", host);
    json_put(object, "warnings", json_of_strings(record->warnings));
    if (whole)
        json_put(object, "shared", of_sharing(setting));
    if (record->type == RECORD_PROCESS) {
        put_process(object, record);
        return object;
    }

    json_t *workloads = json_array();
    for (size_t i = 0; i < record->count; i++)
        json_push(workloads, of_workload(&record->workloads[i], record->type));
    json_put(object, "workloads", workloads);
    if (record->system_count)
        put_system(object, record);
    return object;
}
