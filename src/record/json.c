#include "record/json.h"

#include <math.h>

#include "record/derived.h"

void json_begin(struct emitter *json, const char *type)
{
    emit_free(json);
    emit_object(json, NULL);
    emit_integer(json, "schema", SCHEMA);
    emit_text(json, "type", type);
}

void json_print(FILE *out, struct emitter *json)
{
    emit_line_end(json);
    fputs(json->bytes, out);
}

static void put_share(struct emitter *json, const char *key, double share)
{
    emit_real(json, key, share < 0 ? NAN : share);
}

static void put_tristate(struct emitter *json, const char *key, enum tristate state)
{
    if (state == STATE_UNKNOWN)
        emit_null(json, key);
    else
        emit_bool(json, key, state == STATE_ON);
}

void json_host_fields(struct emitter *json, const struct host *host, bool whole)
{
    emit_text(json, "name", host->name);
    emit_text(json, "kernel", host->kernel);
    emit_text(json, "cpu", host->cpu);
    emit_text(json, "perfgroup", host->version);
    if (!whole)
        return;
    emit_text(json, "pmu", host->pmu);
    emit_known(json, "pmu_counters", host->pmu_counters);
    emit_real(json, "perf_event_paranoid",
              host->paranoid == PARANOID_UNKNOWN ? NAN : (double)host->paranoid);
    put_tristate(json, "nmi_watchdog", host->nmi_watchdog);
    emit_text(json, "governor", host->governor);
    put_tristate(json, "turbo", host->turbo);
    put_tristate(json, "smt", host->smt);
    emit_text(json, "virtualization", host->virtualization);
    emit_cpus(json, "online_cpus", host->online);
    emit_cpus(json, "isolated_cpus", host->isolated);
    put_share(json, "load", host->load);
}

static void put_values(struct emitter *json, const struct count *count)
{
    const bool has_value = count_has_value(count);
    const bool was_read = has_value || count->enabled_ns;

    emit_text(json, "status", count_status_name(count->status));
    emit_unsigned_if(json, "value", has_value, count->value);
    emit_unsigned_if(json, "raw", has_value, count->raw);
    emit_unsigned_if(json, "enabled_ns", was_read, count->enabled_ns);
    emit_unsigned_if(json, "running_ns", was_read, count->running_ns);
}

static void put_count(struct emitter *json, const struct count *count, enum record_type type)
{
    emit_object(json, NULL);
    emit_text(json, "event", count->event);
    emit_text(json, "unit", count->unit);
    emit_text(json, "modes", count->modes);
    if (type == RECORD_PLAN) {
        emit_unsigned(json, "perf_type", count->type);
        emit_hex(json, "config", count->config);
        emit_hex(json, "config1", count->config1);
        emit_hex(json, "config2", count->config2);
    } else {
        put_values(json, count);
    }
    if (count->reason)
        emit_text(json, "reason", count->reason);
    if (type == RECORD_FINAL)
        emit_known(json, "group", count->group);
    if (count->factor_unit) {
        emit_real(json, "factor", count->factor);
        emit_text(json, "factor_unit", count->factor_unit);
    }
    if (count->socket_wide)
        emit_bool(json, "socket_wide", true);
    emit_end(json);
}

static void put_counts(struct emitter *json, const char *key, struct counts counts,
                       enum record_type type)
{
    emit_array(json, key);
    for (size_t i = 0; i < counts.count; i++)
        put_count(json, &counts.at[i], type);
    emit_end(json);
}

static void put_measure(struct emitter *json, const struct measure *m)
{
    emit_object(json, NULL);
    emit_text(json, "name", m->name);
    emit_real(json, "value", m->value);
    emit_text(json, "unit", m->unit);
    if (m->kind != MEASURE_OTHER)
        emit_text(json, "better", m->higher_is_better ? "higher" : "lower");
    if (m->kind == MEASURE_DERIVED) {
        emit_text(json, "modes", m->modes);
        emit_text(json, "status", count_status_name(m->status));
    }
    if (m->leads)
        emit_bool(json, "leads", true);
    if (m->resolution > 0)
        emit_real(json, "resolution", m->resolution);
    if (m->reason)
        emit_text(json, "reason", m->reason);
    emit_end(json);
}

void json_measures(struct emitter *json, const char *key, struct measures measures)
{
    if (!measures.count)
        return;
    emit_array(json, key);
    for (size_t i = 0; i < measures.count; i++)
        put_measure(json, &measures.at[i]);
    emit_end(json);
}

static void put_metrics_and_measures(struct emitter *json, const struct workload_record *w)
{
    SCOPED_ARENA(scratch);
    struct measures metrics = {0};
    struct measures others = {0};
    const struct measures derived = measures_derived(&scratch, w->counts, w->wall_ns);

    for (const struct measure *m = w->measures.at; m < w->measures.at + w->measures.count; m++) {
        struct measures *list = m->kind == MEASURE_METRIC ? &metrics : &others;

        APPEND(&scratch, list->at, list->count, *m);
    }
    for (size_t i = 0; i < derived.count; i++)
        APPEND(&scratch, others.at, others.count, derived.at[i]);
    json_measures(json, "metrics", metrics);
    json_measures(json, "measures", others);
}

static void put_pairs(struct emitter *json, const char *key, struct params pairs)
{
    emit_pairs(json, key, pairs.names, pairs.values);
}

static void put_set_up(struct emitter *json, const struct workload *workload)
{
    emit_text(json, "stdin", workload->input);
    emit_text(json, "stdout", workload->output);
    emit_text(json, "stderr", workload->errors);
    emit_strings(json, "env", workload->env);
    emit_text(json, "program", workload->program);
    emit_text(json, "ready", workload->ready);
    put_pairs(json, "keys", workload->keys);
}

static void put_life(struct emitter *json, const struct workload_record *w)
{
    emit_text(json, "outcome", outcome_name(w->outcome));
    emit_known(json, "exit_code", w->exit_code);
    emit_known(json, "signal", w->signal);
    if (w->error)
        emit_text(json, "error", w->error);
    if (w->fault)
        emit_text(json, "fault", fault_name(w->fault));
    if (w->timed_out)
        emit_bool(json, "timed_out", true);
    emit_unsigned(json, "restarts", w->restarts);
    emit_known(json, "wall_ns", w->wall_ns);
    emit_known(json, "user_ns", w->usage.user_ns);
    emit_known(json, "system_ns", w->usage.system_ns);
    emit_known(json, "max_rss_bytes", w->usage.max_rss_bytes);
    emit_known(json, "cpu_wait_ns", w->cpu_wait_ns);
}

static void put_end(struct emitter *json, const struct workload_record *w)
{
    emit_known(json, "voluntary_switches", w->usage.voluntary_switches);
    emit_known(json, "involuntary_switches", w->usage.involuntary_switches);
    emit_known(json, "start_ns", w->start_ns);
    emit_bool(json, "counted_to_exit", w->counted_to_exit);

    put_share(json, "other_load", w->other_load);
    if (w->means) {
        emit_array(json, "completion_wall_ns");
        for (size_t i = 0; i < w->completions; i++)
            emit_integer(json, NULL, w->completion_wall_ns[i]);
        emit_end(json);
    }
    if (w->means || w->first_cpu_ns != UNKNOWN)
        emit_known(json, "first_cpu_ns", w->first_cpu_ns);
    if (w->unfinished_wall_ns != UNKNOWN)
        emit_integer(json, "unfinished_wall_ns", w->unfinished_wall_ns);
    if (w->away_ns != UNKNOWN)
        emit_integer(json, "away_ns", w->away_ns);
    if (w->budget.event) {
        emit_object(json, "budget");
        emit_text(json, "event", w->budget.event);
        emit_unsigned(json, "target", w->budget.target);
        emit_bool(json, "reached", w->budget.overshoot != UNKNOWN);
        emit_known(json, "overshoot", w->budget.overshoot);
        emit_end(json);
    }
}

static void put_workload(struct emitter *json, const struct workload_record *w,
                         enum record_type type)
{
    emit_object(json, NULL);
    emit_unsigned(json, "index", w->index);
    emit_text(json, "name", w->workload->name);
    emit_exact_strings(json, "argv", w->workload->argv);
    emit_text(json, "dir", w->workload->dir);
    if (w->cpus.count)
        emit_cpus(json, "cpus", w->cpus);
    else
        emit_null(json, "cpus");
    emit_known(json, "pid", w->pid);
    if (!workload_is_measured(w->workload))
        emit_bool(json, w->workload->role == ROLE_SERVICE ? "service" : "background", true);
    if (workload_is_foreign(w->workload))
        emit_bool(json, "attached", true);
    if (type == RECORD_PLAN)
        put_set_up(json, w->workload);
    else
        put_life(json, w);
    if (type == RECORD_FINAL || type == RECORD_JOB)
        put_end(json, w);
    put_counts(json, "counters", w->counts, type);
    if (w->controls.names.count)
        put_pairs(json, "controls", w->controls);
    put_metrics_and_measures(json, w);
    emit_end(json);
}

void json_sharings(struct emitter *json, struct sharings shared)
{
    if (!shared.is_known) {
        emit_null(json, "shared");
        return;
    }
    emit_array(json, "shared");
    for (size_t i = 0; i < shared.count; i++) {
        emit_object(json, NULL);
        emit_text(json, "level", shared.at[i].level);
        emit_array(json, "workloads");
        for (size_t j = 0; j < shared.at[i].count; j++)
            emit_unsigned(json, NULL, shared.at[i].workloads[j]);
        emit_end(json);
        emit_end(json);
    }
    emit_end(json);
}

static void put_system(struct emitter *json, const struct record *record)
{
    emit_array(json, "system");
    for (size_t i = 0; i < record->system.count; i++) {
        emit_object(json, NULL);
        emit_unsigned(json, "cpu", record->system.cpus[i].cpu);
        put_counts(json, "counters", record->system.cpus[i].counts, record->type);
        emit_end(json);
    }
    emit_end(json);
    if (record->type != RECORD_PLAN)
        put_counts(json, "system_total", record->system.total, record->type);
}

static void put_span(struct emitter *json, const char *key, int64_t ns)
{
    emit_known(json, key, ns ? ns : UNKNOWN);
}

static void put_rules(struct emitter *json, const struct plan *plan)
{
    emit_text(json, "until", plan_until_name(plan));
    emit_bool(json, "restart", plan->stop.restart);
    emit_unsigned_if(json, "completions", plan->stop.completions != ENDLESS,
                     plan->stop.completions);
    emit_unsigned(json, "repeat", plan->repeat);
    emit_array(json, "queue");
    for (size_t i = 0; i < plan->cpus.lane_count; i++)
        emit_cpus(json, NULL, plan->cpus.lanes[i]);
    emit_end(json);
    emit_text(json, "budget_event", plan->stop.budget_event);
    emit_unsigned_if(json, "budget", plan->stop.budget, plan->stop.budget);
    put_span(json, "delay_ns", plan->stop.delay_ns);
    put_span(json, "duration_ns", plan->stop.duration_ns);
    put_span(json, "interval_ns", plan->interval_ns);
    put_span(json, "timeout_ns", plan->stop.timeout_ns);
    emit_integer(json, "grace_ns", plan->stop.grace_ns);
    emit_bool(json, "scale", plan->counting.scale);
}

static void put_window(struct emitter *json, const struct record *record)
{
    emit_known(json, "interrupted_by", record->window.signal ? record->window.signal : UNKNOWN);
    emit_known(json, "start_skew_ns", record->window.start_skew_ns);
    emit_known(json, "stop_lag_ns", record->window.stop_lag_ns);
    emit_integer(json, "paused_ns", record->window.paused_ns);
    emit_bool(json, "queued", record->queued);
    if (record->window.samples) {
        emit_object(json, "recording");
        emit_unsigned_if(json, "samples", !record->window.samples->partial,
                         record->window.samples->samples);
        emit_unsigned(json, "lost", record->window.samples->lost);
        emit_unsigned(json, "throttled", record->window.samples->throttled);
        emit_end(json);
    }
}

static void put_process(struct emitter *json, const struct record *record)
{
    emit_unsigned(json, "workload", record->workloads[0].index);
    emit_text(json, "name", record->workloads[0].workload->name);
    emit_known(json, "pid", record->process.pid);
    if (record->type == RECORD_SWITCH) {
        emit_known(json, "tid", record->process.tid);
        emit_unsigned(json, "cpu", record->process.cpu);
    } else {
        emit_text(json, "command", record->process.command);
    }
    put_counts(json, "counters", record->process.counts, record->type);
}

void json_warnings(struct emitter *json, struct warnings warnings)
{
    bool has_subject = false;

    emit_array(json, "warnings");
    for (size_t i = 0; i < warnings.count; i++)
        emit_text(json, NULL, warnings.at[i].text);
    emit_end(json);
    emit_array(json, "warning_codes");
    for (size_t i = 0; i < warnings.count; i++) {
        emit_text(json, NULL, warning_code_name(warnings.at[i].code));
        has_subject |= warnings.at[i].subject && warnings.at[i].code != WARN_OTHER;
    }
    emit_end(json);
    if (!has_subject)
        return;
    emit_array(json, "warning_subjects");
    for (size_t i = 0; i < warnings.count; i++)
        emit_text(json, NULL, warnings.at[i].code != WARN_OTHER ? warnings.at[i].subject : NULL);
    emit_end(json);
}

void json_params(struct emitter *json, struct params params)
{
    put_pairs(json, "params", params);
}

static void put_host(struct emitter *json, const struct host *host, time_t started, bool whole)
{
    char date[sizeof "2026-01-01T00:00:00Z"] = "";
    struct tm fields;

    if (gmtime_r(&started, &fields))
        strftime(date, sizeof date, "%FT%TZ", &fields);
    emit_object(json, "host");
    json_host_fields(json, host, whole);
    emit_text(json, "started", date);
    emit_end(json);
}

void json_of_record(struct emitter *json, const struct record *record,
                    const struct setting *setting)
{
    const enum record_type type = record->type == RECORD_PROFILE ? RECORD_FINAL : record->type;
    const bool whole = type == RECORD_FINAL || type == RECORD_PLAN;

    json_begin(json, record_type_name(record->type));
    emit_unsigned(json, "run", record->run);
    emit_integer(json, "time_ns", record->time_ns);
    emit_text(json, "ended_by", ending_name(record->window.ended_by));
    if (type == RECORD_FINAL)
        put_window(json, record);
    if (record->type == RECORD_INTERVAL)
        emit_integer(json, "interval_ns", record->interval_ns);
    if (record->type == RECORD_PLAN)
        put_rules(json, record->plan);
    if (record->jobs) {
        emit_object(json, "jobs");
        emit_unsigned(json, "all", record->jobs->all);
        emit_unsigned(json, "succeeded", record->jobs->succeeded);
        emit_unsigned(json, "failed", record->jobs->failed);
        emit_unsigned(json, "earlier", record->jobs->earlier);
        emit_end(json);
    }
    if (record->study) {
        emit_object(json, "study");
        study_tag_emit(json, record->study, record->count);
        emit_end(json);
    }
    put_host(json, &setting->host, record->started, whole);
    json_warnings(json, record->warnings);
    if (whole)
        json_sharings(json, setting->shared);
    if (record_is_of_task(record)) {
        put_process(json, record);
    } else {
        emit_array(json, "workloads");
        for (size_t i = 0; i < record->count; i++)
            put_workload(json, &record->workloads[i], type);
        emit_end(json);
    }
    if (record->system.count)
        put_system(json, record);
    if (record->switchback) {
        emit_object(json, "switchback");
        switchback_emit(json, record->switchback);
        emit_end(json);
    }
    emit_line_end(json);
}
