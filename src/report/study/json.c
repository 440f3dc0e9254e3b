#include "report/study/json.h"

#include <math.h>

#include "record/json.h"
#include "report/study/findings.h"
#include "report/study/json_values.h"
#include "report/study/limits.h"
#include "report/study/search.h"
#include "report/study/switchback.h"

static void put_judgement(struct emitter *json, const struct judgement *judged)
{
    emit_text(json, "verdict", effect_name(judged->verdict));
    emit_text(json, "finding", finding_name(judged->finding));
    emit_real(json, "p", judged->finding ? judged->p : NAN);
    put_estimate(json, "bounds", judged->finding ? judged->bounds : NO_ESTIMATE);
    emit_unsigned_if(json, "more_rounds", more_rounds(judged), more_rounds(judged));
}

/* `versus` may be NULL. */
static void put_versus(struct emitter *json, const struct change *versus)
{
    put_estimate(json, "versus_default", versus ? versus->ratio : NO_ESTIMATE);
    if (versus)
        put_estimate(json, "versus_default_bounds", change_shown(versus));
}

static void put_change(struct emitter *json, const struct change *change,
                       const struct change *versus)
{
    const struct measure *measure = &change->measure;

    emit_object(json, NULL);
    emit_text(json, measure->kind == MEASURE_COUNTER ? "event" : "name", measure->name);
    emit_text(json, "unit", measure->unit);
    if (measure->modes)
        emit_text(json, "modes", measure->modes);
    emit_text(json, "status", count_status_name(measure->status));
    if (measure->reason)
        emit_text(json, "reason", measure->reason);
    if (measure->factor_unit) {
        emit_real(json, "factor", measure->factor);
        emit_text(json, "factor_unit", measure->factor_unit);
    }
    emit_unsigned(json, "rounds", change->rounds);
    emit_real(json, "least_running", change->rounds ? measure->running : NAN);
    emit_real(json, "solo", change->before);
    emit_real(json, "mix", change->after);
    if (measure->kind != MEASURE_METRIC)
        put_estimate(json, "ratio", change_quotient(change, change->ratio));
    if (measure->kind == MEASURE_METRIC || measure->kind == MEASURE_DERIVED) {
        put_estimate(json, "slowdown", change->ratio);
        emit_text(json, "better", measure->higher_is_better ? "higher" : "lower");
    }
    put_versus(json, versus);
    if (measure->kind == MEASURE_METRIC)
        put_judgement(json, &change->judged);
    put_estimate(json, "difference", change->difference);
    put_doubts(json, change->doubts);
    emit_end(json);
}

static enum measure_kind listed_as(enum measure_kind kind)
{
    return kind == MEASURE_DERIVED ? MEASURE_OTHER : kind;
}

static void put_changes(struct emitter *json, const char *key, const struct mix_summary *mix,
                        const struct member_summary *member, enum measure_kind kind)
{
    emit_array(json, key);
    for (size_t i = 0; i < member->change_count; i++)
        if (listed_as(member->changes[i].measure.kind) == kind)
            put_change(json, &member->changes[i],
                       change_in(mix->versus, mix, member, &member->changes[i]));
    emit_end(json);
}

static void put_slowdown(struct emitter *json, const struct mix_summary *mix,
                         const struct member_summary *member)
{
    const struct time_split split = member_time_split(member);

    emit_text(json, "measure", member->slowdown->measure.name);
    put_versus(json, change_in(mix->versus, mix, member, member->slowdown));
    put_estimate(json, "wall_slowdown", member->changes[WALL_MEASURE].ratio);
    emit_array(json, "round_slowdowns");
    for (size_t r = 0; r < member->slowdown->rounds; r++)
        emit_real(json, NULL, change_in_round(member->slowdown, r));
    emit_end(json);
    emit_array(json, "round_numbers");
    for (size_t r = 0; r < member->slowdown->rounds; r++)
        emit_unsigned(json, NULL, mix->trials.at[member->slowdown->positions[r]]->round);
    emit_end(json);
    put_phases(json, mix, member);
    put_changes(json, "metrics", mix, member, MEASURE_METRIC);
    emit_object(json, "gained");
    emit_real(json, "wall_ns", split.wall_ns);
    emit_real(json, "cpu_ns", split.cpu_ns);
    emit_real(json, "cpu_wait_ns", split.cpu_wait_ns);
    emit_real(json, "blocked_ns", split.blocked_ns);
    emit_end(json);
}

static void put_member(struct emitter *json, const struct mix_summary *mix,
                       const struct member_summary *member)
{
    SCOPED_ARENA(scratch);

    emit_text(json, "name", member->name);
    emit_unsigned(json, "slot", member->slot);
    emit_cpus(json, "cpus", cpuset_parse(&scratch, member->alone->cpus));
    emit_bool(json, "background", member->role == ROLE_BACKGROUND);
    emit_bool(json, "service", member->role == ROLE_SERVICE);
    if (member->client)
        emit_text(json, "client", member->client);
    put_estimate(json, "slowdown",
                 member->role != ROLE_MEASURED ? NO_ESTIMATE : member->slowdown->ratio);
    put_estimate(json, "cpu_slowdown",
                 member->change_count ? member->changes[CPU_MEASURE].ratio : NO_ESTIMATE);
    put_judgement(json, member->role != ROLE_MEASURED ? &(struct judgement){0}
                                                      : &member->slowdown->judged);
    put_doubts(json, member->doubts);

    if (member->role == ROLE_BACKGROUND) {
        emit_object(json, "load");
        emit_real(json, "cpu_use", member->load.cpus);
        emit_real(json, "read_bytes_per_second", member->load.read_rate);
        emit_real(json, "write_bytes_per_second", member->load.write_rate);
        emit_end(json);
    }

    const struct change *cost = mix_cost(mix, (size_t)(member - mix->members));
    if (cost) {
        emit_text(json, "measure", cost->measure.name);
        put_versus(json, cost);
    }
    if (!member->change_count)
        return;
    emit_real(json, "solo_wall_ns", member->changes[WALL_MEASURE].before);
    emit_real(json, "wall_ns", member->changes[WALL_MEASURE].after);
    emit_real(json, "solo_cpu_ns", member->changes[CPU_MEASURE].before);
    emit_real(json, "cpu_ns", member->changes[CPU_MEASURE].after);

    const struct change *cpu = change_in(mix->versus, mix, member, &member->changes[CPU_MEASURE]);
    put_estimate(json, "cpu_versus_default", cpu ? cpu->ratio : NO_ESTIMATE);
    if (member->role == ROLE_MEASURED)
        put_slowdown(json, mix, member);
    function_gains_emit(json, member->gains);
    if (member->gains.count)
        emit_real(json, "unexplained_ns", member_remainder(member).unexplained_ns);
    put_changes(json, "counters", mix, member, MEASURE_COUNTER);
    put_changes(json, "measures", mix, member, MEASURE_OTHER);
}

static void put_mix(struct emitter *json, const struct mix_summary *mix)
{
    emit_object(json, NULL);
    emit_integer(json, "mix", mix->condition->mix);
    emit_text(json, "hardware", mix->condition->machine->label);
    json_params(json, *mix->condition->params);
    emit_text(json, "variant", condition_variant(mix->condition));
    emit_array(json, "workloads");
    for (size_t i = 0; i < mix->count; i++) {
        emit_object(json, NULL);
        put_member(json, mix, &mix->members[i]);
        emit_end(json);
    }
    emit_end(json);
    json_sharings(json, mix->condition->shared);
    emit_unsigned(json, "rounds", mix->trials.count);
    put_switchback(json, mix);
    put_doubts(json, mix->doubts);
    for (size_t i = 0; i < MIX_METRICS; i++)
        put_estimate(json, mix_metric(&mix->metrics, i).key, mix_metric(&mix->metrics, i).estimate);
    emit_end(json);
}

static void put_overalls(struct emitter *json, const char *key, struct overalls overalls)
{
    emit_array(json, key);
    for (const struct overall *each = overalls.at; each < overalls.at + overalls.count; each++) {
        emit_object(json, NULL);
        emit_text(json, "name", each->name);
        emit_text(json, "hardware", each->setting->machine->label);
        json_params(json, *each->setting->params);
        emit_text(json, "variant", condition_variant(each->setting));
        emit_unsigned(json, "pairs", each->count);
        put_estimate(json, "slowdown", each->slowdown);
        put_judgement(json, &each->judged);
        put_doubts(json, each->doubts);
        emit_end(json);
    }
    emit_end(json);
}

static void put_rankings(struct emitter *json, const struct summary *summary)
{
    emit_text(json, "protect", summary->results->study.protect);
    emit_array(json, "rankings");
    for (const struct ranking *r = summary->rankings;
         r < summary->rankings + summary->ranking_count; r++) {
        emit_array(json, NULL);
        for (const struct ranked_variant *v = r->at; v < r->at + r->count; v++) {
            emit_object(json, NULL);
            emit_text(json, "variant", condition_variant(v->mix->condition));
            emit_integer(json, "mix", v->mix->condition->mix);
            emit_unsigned_if(json, "rank", v->rank, v->rank);
            emit_bool(json, "tied", v->tied);
            put_estimate(json, "slowdown", v->change->ratio);
            put_doubts(json, v->doubts);
            emit_end(json);
        }
        emit_end(json);
    }
    emit_end(json);
}

static void put_controls(struct emitter *json, const struct summary *summary)
{
    emit_array(json, "controls");
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++) {
        emit_object(json, NULL);
        emit_text(json, "name", floor->name);
        emit_text(json, "hardware", floor->machine->label);
        emit_unsigned(json, "pairs", floor->pairs);
        put_estimate(json, "ratio", floor->ratio);
        emit_text(json, "verdict", effect_name(floor->judged.verdict));
        put_doubts(json, floor->doubts);
        emit_end(json);
    }
    emit_end(json);
}

static void put_failures(struct emitter *json, const struct summary *summary)
{
    emit_array(json, "failures");
    for (size_t i = 0; i < summary->failure_count; i++) {
        emit_object(json, NULL);
        emit_text(json, "what", summary->failures[i].what);
        emit_text(json, "why", summary->failures[i].why);
        emit_text(json, "stderr", summary->failures[i].last_words);
        emit_unsigned(json, "runs", summary->failures[i].runs);
        emit_end(json);
    }
    emit_end(json);
}

static void put_machines(struct emitter *json, const struct summary *summary)
{
    emit_array(json, "machines");
    for (size_t m = 0; m < summary->results->catalogue.machine_count; m++) {
        const struct machine *machine = summary->results->catalogue.machines[m];

        for (size_t i = 0; i < machine->hosts.count; i++) {
            emit_object(json, NULL);
            emit_text(json, "hardware", machine->label);
            emit_strings(json, "hosts", machine->hosts.at[i].names);
            json_host_fields(json, &machine->hosts.at[i].host, true);
            emit_end(json);
        }
    }
    emit_end(json);
}

void study_print_json(FILE *out, const struct summary *summary)
{
    SCOPED_EMITTER(json);

    json_begin(&json, "study");
    emit_text(&json, "plan", summary->results->study.plan);
    emit_unsigned(&json, "seed", summary->results->study.seed);
    emit_unsigned(&json, "runs", summary->results->runs.timed.count);
    emit_unsigned(&json, "missing", summary->missing);
    emit_unsigned(&json, "comparisons", summary->comparisons);
    emit_unsigned(&json, "method", STUDY_METHOD);
    emit_unsigned(&json, "set_aside", summary->results->runs.set_aside.count);
    emit_real(&json, "margin", results_margin(summary->results));

    json_warnings(&json, summary->warnings);
    emit_array(&json, "mixes");
    for (size_t i = 0; i < summary->count; i++)
        put_mix(&json, &summary->mixes[i]);
    emit_end(&json);
    put_overalls(&json, "victims", summary->victims);
    put_overalls(&json, "aggressors", summary->aggressors);
    if (summary->results->study.protect)
        put_rankings(&json, summary);
    if (summary->results->requirements.count)
        put_assessments(&json, summary);
    if (summary->search)
        put_search(&json, summary);
    if (summary->results->study.predict) {
        emit_object(&json, "prediction");
        put_cells(&json, &summary->matrix, true);
        put_model_check(&json, &summary->prediction);
        put_pairs(&json, "measure_next", &summary->matrix, summary->prediction.next);
        emit_end(&json);
    }
    put_controls(&json, summary);
    put_failures(&json, summary);
    put_machines(&json, summary);
    json_print(out, &json);
}
