/* A study's summary, for programs: JSON and CSV. */
#include <math.h>

#include "record/json.h"
#include "report/csv.h"
#include "report/findings.h"

static void put_estimate(struct emitter *json, const char *key, struct estimate estimate)
{
    if (isnan(estimate.value)) {
        emit_null(json, key);
        return;
    }
    emit_object(json, key);
    emit_real(json, "estimate", estimate.value);
    emit_real(json, "low", estimate.low);
    emit_real(json, "high", estimate.high);
    emit_object_end(json);
}

static void put_measures(struct emitter *json, const struct member_summary *member, size_t rounds)
{
    emit_real(json, "solo_wall_ns", member->solo_wall_ns);
    emit_real(json, "wall_ns", member->wall_ns);
    emit_array(json, "round_slowdowns");
    for (size_t r = 0; r < rounds; r++)
        emit_real(json, NULL, exp(member->logs[r]));
    emit_array_end(json);
    emit_array(json, "functions");
    for (size_t i = 0; i < member->blame_count; i++)
        json_blame(json, &member->blames[i]);
    emit_array_end(json);
    emit_array(json, "counters");
    for (size_t i = 0; i < member->change_count; i++) {
        emit_object(json, NULL);
        emit_text(json, "event", member->changes[i].event);
        emit_real(json, "solo", member->changes[i].solo);
        emit_real(json, "mix", member->changes[i].mixed);
        put_estimate(json, "ratio", member->changes[i].ratio);
        put_estimate(json, "difference", member->changes[i].difference);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void put_mix(struct emitter *json, const struct mix_summary *mix)
{
    SCOPED_ARENA(scratch);

    emit_object(json, NULL);
    emit_unsigned(json, "mix", mix->number);
    emit_text(json, "hardware", mix->machine->label);
    json_params(json, *mix->params);
    emit_array(json, "workloads");
    for (const struct member_summary *member = mix->members; member < mix->members + mix->count;
         member++) {
        emit_object(json, NULL);
        emit_text(json, "name", member->name);
        emit_unsigned(json, "slot", member->slot);
        emit_cpus(json, "cpus", cpuset_parse(&scratch, member->cpus));
        emit_bool(json, "background", member->background);
        put_estimate(json, "slowdown", member->slowdown);
        put_estimate(json, "cpu_slowdown", member->cpu_slowdown);
        emit_text(json, "verdict", member->background ? NULL : effect_name(member->verdict));
        if (!member->background)
            put_measures(json, member, mix->rounds);
        emit_object_end(json);
    }
    emit_array_end(json);
    emit_unsigned(json, "rounds", mix->rounds);
    for (size_t i = 0; i < MIX_METRICS; i++)
        put_estimate(json, findings_metric(mix, i).key, findings_metric(mix, i).estimate);
    emit_object_end(json);
}

static void put_background(struct emitter *json, const struct summary *summary)
{
    emit_array(json, "controls");
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++) {
        emit_object(json, NULL);
        emit_text(json, "name", floor->name);
        emit_text(json, "hardware", floor->machine->label);
        emit_unsigned(json, "pairs", floor->pairs);
        put_estimate(json, "ratio", floor->ratio);
        emit_text(json, "verdict", effect_name(floor->verdict));
        emit_object_end(json);
    }
    emit_array_end(json);
    emit_array(json, "failures");
    for (size_t i = 0; i < summary->failure_count; i++) {
        emit_object(json, NULL);
        emit_text(json, "what", summary->failures[i].what);
        emit_text(json, "why", summary->failures[i].why);
        emit_text(json, "stderr", summary->failures[i].last_words);
        emit_unsigned(json, "runs", summary->failures[i].runs);
        emit_object_end(json);
    }
    emit_array_end(json);
    emit_array(json, "machines");
    for (size_t i = 0; i < summary->results->machine_count; i++) {
        emit_object(json, NULL);
        emit_text(json, "hardware", summary->results->machines[i].label);
        emit_strings(json, "hosts", summary->results->machines[i].names);
        json_host_fields(json, &summary->results->machines[i].host, true);
        emit_object_end(json);
    }
    emit_array_end(json);
}

void findings_json(FILE *out, const struct summary *summary)
{
    SCOPED_EMITTER(json);

    json_begin(&json, "study");
    emit_text(&json, "plan", summary->results->study.plan);
    emit_unsigned(&json, "seed", summary->results->study.seed);
    emit_unsigned(&json, "runs", summary->results->count);
    emit_unsigned(&json, "missing", summary->missing);
    emit_unsigned(&json, "comparisons", summary->comparisons);
    emit_strings(&json, "warnings", summary->warnings);
    emit_array(&json, "mixes");
    for (size_t i = 0; i < summary->count; i++)
        put_mix(&json, &summary->mixes[i]);
    emit_array_end(&json);
    put_background(&json, summary);
    json_print(out, &json);
}

struct row {
    const char *metric, *event;
    struct estimate estimate;
    const char *verdict;
};

static void end_row(FILE *out, struct row row)
{
    csv_text(out, row.metric);
    csv_text(out, row.event);
    csv_real(out, row.estimate.value);
    csv_real(out, row.estimate.low);
    csv_real(out, row.estimate.high);
    csv_text(out, row.verdict);
    fputs(CSV_END, out);
}

static void print_row(FILE *out, const struct mix_summary *mix, const struct member_summary *member,
                      struct row row)
{
    SCOPED_ARENA(scratch);
    struct mix_summary plain = *mix;

    plain.params = &(struct params){0};
    fprintf(out, "%zu", mix->number);
    csv_text(out, mix_title(&scratch, &plain));
    csv_text(out, params_format(&scratch, *mix->params));
    csv_text(out, mix->machine->label);
    csv_known(out, (int64_t)mix->rounds);
    csv_known(out, member ? (int64_t)member->slot : UNKNOWN);
    csv_text(out, member ? member->name : NULL);
    csv_text(out, member ? member->cpus : NULL);
    end_row(out, row);
}

static void print_member(FILE *out, const struct mix_summary *mix,
                         const struct member_summary *member)
{
    print_row(out, mix, member,
              (struct row){"slowdown", NULL, member->slowdown, effect_name(member->verdict)});
    print_row(out, mix, member, (struct row){"cpu_slowdown", NULL, member->cpu_slowdown, NULL});
    for (const struct change *change = member->changes;
         change < member->changes + member->change_count; change++) {
        print_row(out, mix, member, (struct row){"ratio", change->event, change->ratio, NULL});
        print_row(out, mix, member,
                  (struct row){"difference", change->event, change->difference, NULL});
    }
}

void findings_csv(FILE *out, const struct summary *summary)
{
    fputs("mix,workloads,params,hardware,rounds,slot,name,cpus,metric,event,estimate,low,high,"
          "verdict" CSV_END,
          out);
    for (const struct mix_summary *mix = summary->mixes; mix < summary->mixes + summary->count;
         mix++) {
        for (size_t i = 0; i < mix->count; i++)
            if (!mix->members[i].background)
                print_member(out, mix, &mix->members[i]);
        for (size_t i = 0; i < MIX_METRICS; i++)
            print_row(out, mix, NULL,
                      (struct row){findings_metric(mix, i).key, NULL,
                                   findings_metric(mix, i).estimate, NULL});
    }
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++) {
        fputs(",,", out);
        csv_text(out, floor->machine->label);
        fprintf(out, ",%zu,", floor->pairs);
        csv_text(out, floor->name);
        csv_text(out, NULL);
        end_row(out, (struct row){"control", NULL, floor->ratio, effect_name(floor->verdict)});
    }
}
