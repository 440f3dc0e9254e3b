#include "report/study/benchstat.h"

#include <math.h>

#include "base/utf8.h"
#include "report/study/sharing.h"

/* Blanks end a field, and a slash a part of a name. */
static void print_word(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);

    for (const char *c = utf8_printable(&scratch, text); *c;) {
        uint32_t code;
        const int length = (int)utf8_decode(c, &code);

        if (code == '/' || utf8_is_space(code))
            fprintf(out, code < 0x80 ? "\\x%02x" : "\\u%04x", code);
        else
            fprintf(out, "%.*s", length, c);
        c += length;
    }
}

static void print_part(FILE *out, const char *key, const char *value)
{
    fprintf(out, "/%s=", key);
    print_word(out, value);
}

/* The slot comes last, since a name that ends in -N would be taken for a number of threads. */
static void print_name(FILE *out, const struct condition *condition, size_t member)
{
    SCOPED_ARENA(scratch);
    const struct params *params = condition->params;

    fputs("BenchmarkWorkload", out);
    print_part(out, "name", condition->members[member].name);
    print_part(out, "beside",
               condition->mix == UNKNOWN ? "(alone)"
                                         : condition_names(&scratch, condition, member, "+"));
    for (size_t i = 0; i < params->names.count; i++)
        print_part(out, params->names.at[i], params->values.at[i]);
    if (condition->variant)
        print_part(out, "variant", condition->variant);
    fprintf(out, "/slot=%u 1", condition->members[member].slot);
}

static void print_unit(FILE *out, const struct measure *measure)
{
    if (measure->kind != MEASURE_WALL)
        print_word(out, measure->name);
    fputs(measure->kind == MEASURE_WALL ? "ns" : same(measure->unit, "ns") ? "-ns" : "", out);
    fputs(measure->kind == MEASURE_METRIC || measure->kind == MEASURE_DERIVED ? "" : "/op", out);
}

static void print_run(FILE *out, const struct trial_result *trial, size_t member)
{
    const struct observation *o = &trial->observations[member];

    print_name(out, trial->condition, member);
    for (size_t i = 0; i < o->measures->count; i++) {
        const struct measure *measure = &o->measures->at[i];

        if (measure->kind == MEASURE_OTHER || isnan(o->values[i].value) ||
            same(measure->name, "task-clock"))
            continue;
        fprintf(out, " %.15g ", o->values[i].value);
        print_unit(out, measure);
    }
}

static void print_units(FILE *out, const struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct map said = {0};

    fputs("Unit slowdown better=lower\n", out);
    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_JUDGED (change, member, mix) {
            if (change->measure.kind != MEASURE_METRIC ||
                !map_add(&scratch, &said, text_key(change->measure.name)))
                continue;
            fputs("Unit ", out);
            print_unit(out, &change->measure);
            fprintf(out, " better=%s\n", change->measure.higher_is_better ? "higher" : "lower");
        }
    }
}

static void print_without_slowdowns(FILE *out, const struct mix_summary *mix, size_t member)
{
    FOR_EACH_TRIAL (run, mix->runs) {
        if (run->lacks_baselines) {
            print_run(out, run, member);
            fputc('\n', out);
        }
    }
}

/* A switchback has its runs alone within it. */
static void print_round(FILE *out, const struct results *results, const struct mix_summary *mix,
                        const struct member_summary *member, size_t round)
{
    const struct trial_result *run = mix->trials.at[member->slowdown->positions[round]];
    const size_t position = (size_t)(member - mix->members);

    if (run->switchback) {
        print_run(out, results_solo(results, run, position), 0);
        fputc('\n', out);
    }
    print_run(out, run, position);
    fprintf(out, " %.9g slowdown\n", change_in_round(member->slowdown, round));
}

static void print_machine(FILE *out, const struct summary *summary, const struct machine *machine)
{
    SCOPED_ARENA(scratch);
    const struct trial_results trials = summary->results->runs.timed;

    fprintf(out, "cpu: %s\n", utf8_printable(&scratch, machine->label));
    FOR_EACH_GROUP (mixes, summary, *summary, false)
        if (mixes.mixes->condition->machine == machine)
            fprintf(out, "# %s\n", utf8_printable(&scratch, mixes_placement(&scratch, mixes)));
    for (size_t t = 0; t < trials.count; t++) {
        if (trial_is_alone(trials.at[t]->kind) && !trials.at[t]->failure &&
            trials.at[t]->condition->machine == machine) {
            print_run(out, trials.at[t], 0);
            fputc('\n', out);
        }
    }
    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_MEASURED (member, mix) {
            if (mix->condition->machine == machine) {
                for (size_t r = 0; r < member->slowdown->rounds; r++)
                    print_round(out, summary->results, mix, member, r);
                print_without_slowdowns(out, mix, (size_t)(member - mix->members));
            }
        }
    }
}

void study_print_benchstat(FILE *out, const struct summary *summary, const char *label)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < summary->warnings.count; i++)
        fprintf(out, "# warning: %s\n",
                utf8_printable(&scratch, warning_line(&scratch, summary->warnings.at[i])));
    if (label)
        fprintf(out, "study: %s\n", label);
    print_units(out, summary);
    for (size_t m = 0; m < summary->results->catalogue.machine_count; m++)
        print_machine(out, summary, summary->results->catalogue.machines[m]);
}
