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

static void put_doubts(struct emitter *json, struct doubts doubts)
{
    SCOPED_ARENA(scratch);

    emit_strings(json, "doubts", doubts_names(&scratch, doubts));
}

static void put_change(struct emitter *json, const struct change *change)
{
    const struct count *counter = &change->counter;

    emit_object(json, NULL);
    emit_text(json, "event", counter->event);
    emit_text(json, "unit", counter->unit);
    emit_text(json, "modes", counter->modes);
    emit_text(json, "status", count_status_name(counter->status));
    if (counter->reason)
        emit_text(json, "reason", counter->reason);
    if (counter->factor_unit) {
        emit_real(json, "factor", counter->factor);
        emit_text(json, "factor_unit", counter->factor_unit);
    }
    emit_unsigned(json, "rounds", change->rounds);
    emit_real(json, "least_running", change->rounds ? change->least_running : NAN);
    emit_real(json, "solo", change->solo);
    emit_real(json, "mix", change->mixed);
    put_estimate(json, "ratio", change->ratio);
    put_estimate(json, "difference", change->difference);
    put_doubts(json, change->doubts);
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
    for (size_t i = 0; i < member->change_count; i++)
        put_change(json, &member->changes[i]);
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
        put_doubts(json, member->doubts);
        if (!member->background)
            put_measures(json, member, mix->rounds);
        emit_object_end(json);
    }
    emit_array_end(json);
    emit_unsigned(json, "rounds", mix->rounds);
    put_doubts(json, mix->doubts);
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
        put_doubts(json, floor->doubts);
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
    for (size_t m = 0; m < summary->results->machine_count; m++) {
        const struct machine *machine = &summary->results->machines[m];

        for (size_t i = 0; i < machine->hosts.count; i++) {
            emit_object(json, NULL);
            emit_text(json, "hardware", machine->label);
            emit_strings(json, "hosts", machine->hosts.at[i].names);
            json_host_fields(json, &machine->hosts.at[i].host, true);
            emit_object_end(json);
        }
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
    json_warnings(&json, summary->warnings);
    emit_array(&json, "mixes");
    for (size_t i = 0; i < summary->count; i++)
        put_mix(&json, &summary->mixes[i]);
    emit_array_end(&json);
    put_background(&json, summary);
    json_print(out, &json);
}

struct sheet {
    FILE *out;
    struct csv_warnings warnings; /* only the first row has them */
};

struct row {
    const char *metric;
    const struct count *counter; /* or NULL */
    struct estimate estimate;
    const char *verdict;
    struct doubts doubts;
};

static void end_row(struct sheet *sheet, struct row row)
{
    SCOPED_ARENA(scratch);
    FILE *out = sheet->out;
    const struct count counter = row.counter ? *row.counter : (struct count){0};

    csv_text(out, row.metric);
    csv_text(out, counter.event);
    csv_real(out, row.estimate.value);
    csv_real(out, row.estimate.low);
    csv_real(out, row.estimate.high);
    csv_text(out, row.verdict);
    csv_text(out, counter.unit);
    csv_text(out, counter.modes);
    csv_text(out, row.counter ? count_status_name(counter.status) : NULL);
    csv_text(out, findings_doubts(&scratch, row.doubts));
    csv_text(out, sheet->warnings.texts);
    csv_text(out, sheet->warnings.codes);
    fputs(CSV_END, out);
    sheet->warnings = (struct csv_warnings){0};
}

static void print_row(struct sheet *sheet, const struct mix_summary *mix,
                      const struct member_summary *member, struct row row)
{
    SCOPED_ARENA(scratch);
    FILE *out = sheet->out;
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
    end_row(sheet, row);
}

static void print_member(struct sheet *sheet, const struct mix_summary *mix,
                         const struct member_summary *member)
{
    print_row(sheet, mix, member,
              (struct row){"slowdown", NULL, member->slowdown, effect_name(member->verdict),
                           member->doubts});
    print_row(sheet, mix, member,
              (struct row){"cpu_slowdown", NULL, member->cpu_slowdown, NULL, member->doubts});
    for (const struct change *c = member->changes; c < member->changes + member->change_count;
         c++) {
        print_row(sheet, mix, member,
                  (struct row){"ratio", &c->counter, c->ratio, NULL, c->doubts});
        print_row(sheet, mix, member,
                  (struct row){"difference", &c->counter, c->difference, NULL, c->doubts});
    }
}

void findings_csv(FILE *out, const struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct sheet sheet = {out, csv_warnings_of(&scratch, summary->warnings)};

    fputs("mix,workloads,params,hardware,rounds,slot,name,cpus,metric,event,estimate,low,high,"
          "verdict,unit,modes,status,doubts,warnings,warning_codes" CSV_END,
          out);
    for (const struct mix_summary *mix = summary->mixes; mix < summary->mixes + summary->count;
         mix++) {
        for (size_t i = 0; i < mix->count; i++)
            if (!mix->members[i].background)
                print_member(&sheet, mix, &mix->members[i]);
        for (size_t i = 0; i < MIX_METRICS; i++)
            print_row(&sheet, mix, NULL,
                      (struct row){findings_metric(mix, i).key, NULL,
                                   findings_metric(mix, i).estimate, NULL, mix->doubts});
    }
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++) {
        fputs(",,", out);
        csv_text(out, floor->machine->label);
        fprintf(out, ",%zu,", floor->pairs);
        csv_text(out, floor->name);
        csv_text(out, NULL);
        end_row(&sheet, (struct row){"control", NULL, floor->ratio, effect_name(floor->verdict),
                                     floor->doubts});
    }
}
