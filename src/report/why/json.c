#include "report/why/json.h"

#include "record/json.h"
#include "report/study/json_values.h"

static void put_pids(struct emitter *json, const char *key, struct pids pids)
{
    emit_array(json, key);
    for (size_t i = 0; i < pids.count; i++)
        emit_integer(json, NULL, pids.at[i]);
    emit_end(json);
}

static void put_program(struct emitter *json, const char *name, struct pids pids,
                        const char *cgroup)
{
    emit_text(json, "name", name);
    put_pids(json, "pids", pids);
    emit_text(json, "cgroup", cgroup);
}

static void put_causes(struct emitter *json, const struct explanation *e)
{
    static const char *const kinds[] = {[CAUSE_PROCESS] = "process",
                                        [CAUSE_SELF] = "self",
                                        [CAUSE_QUOTA] = "quota",
                                        [CAUSE_IDLE] = "unknown",
                                        [CAUSE_UNKNOWN] = "unknown"};

    emit_array(json, "causes");
    for (const struct cause *cause = e->causes; cause < e->causes + e->cause_count; cause++) {
        emit_object(json, NULL);
        emit_text(json, "kind", kinds[cause->kind]);
        put_program(json, cause->name, cause->pids, cause->cgroup);
        emit_integer(json, "wait_ns", cause->wait_ns);
        emit_end(json);
    }
    emit_end(json);
}

static void put_suspects(struct emitter *json, const struct explanation *e)
{
    emit_array(json, "suspects");
    for (const struct suspect *s = e->suspects; s < e->suspects + e->suspect_count; s++) {
        emit_object(json, NULL);
        put_program(json, s->name, s->pids, s->cgroup);
        emit_text(json, "shares", s->shares);
        emit_integer(json, "cpu_ns", s->cpu_ns);
        emit_end(json);
    }
    emit_end(json);
}

static void put_rates(struct emitter *json, const char *key, struct rates rates)
{
    emit_object(json, key);
    emit_real(json, "progress", rates.progress);
    emit_real(json, "cpu_ns", rates.cpu_ns);
    emit_real(json, "cpu_wait_ns", rates.cpu_wait_ns);
    emit_end(json);
}

static void put_proof(struct emitter *json, const struct proof *proof, struct pids paused)
{
    put_estimate(json, "slowdown", proof->slowdown);
    emit_object(json, "switchback");
    put_pids(json, "pids", paused);
    emit_integer(json, "period_ns", proof->period_ns);
    emit_integer(json, "washout_ns", proof->period_ns * WASHOUT_QUARTERS / QUARTERS);
    emit_unsigned(json, "blocks", proof->blocks);
    emit_text(json, "progress", proof->progress);
    put_rates(json, "paused", proof->paused);
    put_rates(json, "running", proof->running);
    emit_end(json);
}

static void put_workload(struct emitter *json, const struct why *why, const struct explanation *e)
{
    SCOPED_ARENA(scratch);

    emit_object(json, NULL);
    emit_text(json, "name", e->name);
    put_pids(json, "pids", e->pids);
    emit_integer(json, "cpu_ns", e->cpu_ns);
    emit_integer(json, "cpu_wait_ns", e->cpu_wait_ns);
    emit_bool(json, "exact", e->is_exact);
    put_causes(json, e);
    json_measures(json, "measures", explanation_measures(&scratch, e));
    put_suspects(json, e);
    if (e->proof)
        put_proof(json, e->proof, why->paused);
    emit_text(json, "verdict", e->verdict);
    emit_text(json, "advice", e->advice);
    emit_strings(json, "commands", e->commands);
    emit_end(json);
}

void why_print_json(FILE *out, const struct why *why)
{
    SCOPED_EMITTER(json);

    json_begin(&json, "why");
    emit_integer(&json, "time_ns", why->time_ns);
    emit_integer(&json, "wall_ns", why->wall_ns);
    emit_array(&json, "workloads");
    for (size_t i = 0; i < why->count; i++)
        put_workload(&json, why, &why->workloads[i]);
    emit_end(&json);
    json_warnings(&json, why->warnings);
    json_print(out, &json);
}
