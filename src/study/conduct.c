#include "study/conduct.h"

#include <inttypes.h>

#include "base/random.h"
#include "base/shell.h"
#include "record/json.h"
#include "study/blame.h"
#include "study/schedule.h"
#include "study/summary.h"
#include "study/witness.h"

struct conductor {
    struct supervisor *supervisor;
    const struct design *design;
    const struct host *host;
    const struct journal *journal;
    struct results *results;
    const struct study_observer *observer;
    struct witness witness;
    struct verdict verdict;
    uint64_t done, total;
    int64_t synced_ns;

    /* The present run. */
    const struct trial *trial;
    struct study_tag tag;
    bool unrecorded, stored, suspended;
    struct sampled_run *sampled; /* or NULL */
};

static bool goes_on(const struct conductor *c)
{
    return !c->verdict.signal && c->verdict.status == STATUS_OK;
}

static void stop_for(struct conductor *c, const struct error *err)
{
    c->verdict.status = err->status;
    c->verdict.error = *err;
}

/* It enters the results as `report` would read it, so that the two cannot differ. */
static void store(struct conductor *c, struct record record)
{
    const struct stored_reader reader = results_reader(c->results);
    struct setting setting = c->trial->setting;
    struct error err;
    SCOPED_EMITTER(line);

    setting.host = *c->host;
    record.study = &c->tag;
    json_of_record(&line, &record, &setting);
    if (!journal_append(c->journal, line.bytes, line.size, &err) ||
        !stored_read_text(line.bytes, &reader, &err))
        stop_for(c, &err);
    c->stored = true;
}

static void take(void *context, const struct record *record)
{
    SCOPED_ARENA(scratch);
    struct conductor *c = context;

    if (record->type == RECORD_SNAPSHOT)
        c->observer->asked(c->observer->context);
    if (c->sampled && record->type == RECORD_FINAL)
        blame_note_times(c->sampled, record);
    if (record->type != RECORD_FINAL || c->unrecorded)
        return;
    c->tag.last_words = NULL;
    c->tag.failure = witness_testify(&scratch, record, &c->tag.last_words);
    c->suspended = record->paused_ns > 0;
    /* Whoever ends a job may signal its workloads too, which then fail or finish early. */
    if (!c->suspended && !record->signal)
        store(c, *record);
}

static bool begin(IGNORED void *context, IGNORED struct strings notes, IGNORED struct error *err)
{
    return true;
}

static void alert(void *context, const char *message)
{
    const struct conductor *c = context;

    c->observer->say(c->observer->context, message);
}

static enum sink_state state(IGNORED void *context)
{
    return SINK_READY;
}

/* A record that only names the workloads, to carry what the tag says. */
static void store_tag(struct conductor *c, const struct plan *plan, enum ending ending)
{
    SCOPED_ARENA(scratch);
    struct record record = record_blank(RECORD_FINAL);

    record.ended_by = ending;
    record.started = time(NULL);
    for (size_t i = 0; i < plan->count; i++)
        APPEND(&scratch, record.workloads, record.count,
               workload_record_blank(i, &plan->workloads[i]));
    store(c, record);
}

/* A run that never began has no record of its own. */
static void store_false_start(struct conductor *c, const struct plan *plan, const char *message)
{
    SCOPED_ARENA(scratch);

    c->tag.failure = message;
    c->tag.last_words = NULL;
    for (size_t i = 0; i < plan->count && !c->tag.last_words; i++)
        c->tag.last_words = witness_last_words(&scratch, &plan->workloads[i]);
    store_tag(c, plan, ENDING_FAILURE);
}

static void run_once(struct conductor *c, const struct trial *trial)
{
    SCOPED_ARENA(scratch);
    struct sink sink = {c, begin, take, alert, state, NULL};
    struct plan plan = trial->plan;
    struct error err;

    c->trial = trial;
    c->tag.slots = trial->slots;
    c->tag.params = trial->params;
    c->stored = c->suspended = false;
    if (!witness_prepare(&scratch, &c->witness, &plan, &err) ||
        (c->sampled && !blame_begin(c->results->arena, &plan, c->sampled, &err))) {
        stop_for(c, &err);
        return;
    }
    sink.recorder = c->sampled ? c->sampled->recorder : NULL;

    const struct verdict verdict = supervisor_run(c->supervisor, &plan, c->done, &sink);
    c->verdict.signal = verdict.signal;
    if (c->sampled && !blame_read(c->sampled, &err) && goes_on(c) &&
        verdict.error.status == STATUS_OK)
        stop_for(c, &err);
    if (goes_on(c) && !c->stored && !c->unrecorded && verdict.error.status != STATUS_OK)
        store_false_start(c, &plan, verdict.error.message);
}

static void warm_up(struct conductor *c, struct schedule schedule)
{
    SCOPED_ARENA(scratch);
    struct names warmed = {0};

    c->unrecorded = true;
    for (size_t i = 0; i < schedule.count && goes_on(c); i++) {
        const struct trial *trial = schedule.at[i].trial;
        const struct workload *workload = trial->plan.workloads;
        size_t *runs = names_entry(&scratch, &warmed,
                                   arena_printf(&scratch, "%s %s", workload->name,
                                                shell_command(&scratch, workload->argv)));

        for (; schedule.at[i].kind == TRIAL_SOLO && *runs < c->design->options.warmup && goes_on(c);
             ++*runs)
            run_once(c, trial);
    }
    c->unrecorded = false;
}

static void sync_journal(struct conductor *c)
{
    struct error err;

    if (c->verdict.status == STATUS_OK && !journal_sync(c->journal, &err))
        stop_for(c, &err);
    c->synced_ns = clock_now();
}

static void run_round(struct conductor *c, struct schedule schedule, uint64_t round)
{
    if (!c->done)
        warm_up(c, schedule);
    for (size_t i = 0; i < schedule.count && goes_on(c); i++) {
        c->tag.round = round;
        c->tag.kind = schedule.at[i].kind;
        c->tag.mix = schedule.at[i].mix;
        /* A run that Ctrl-Z fell into measures the pause, so it is done again. */
        do
            run_once(c, schedule.at[i].trial);
        while (c->suspended && goes_on(c));
        c->observer->progress(c->observer->context, ++c->done, c->total);
    }
    if (clock_now() > c->synced_ns + SECOND)
        sync_journal(c);
}

static void profile_mix(struct conductor *c, const struct trial *mix)
{
    SCOPED_ARENA(scratch);
    struct sampled_run mixed = {.fd = -1};

    c->tag.blames = NULL;
    c->tag.blame_count = 0;
    c->sampled = &mixed;
    run_once(c, mix);
    for (size_t b = 0; b < mix->baseline_count && mixed.profile && goes_on(c); b++) {
        const struct trial *baseline = &c->design->baselines[mix->baselines[b]];
        struct sampled_run solo = {.fd = -1};

        c->sampled = &solo;
        run_once(c, baseline);
        if (solo.profile)
            blame_compare(&scratch, &solo, &mixed, baseline->slots[0], &c->tag);
        blame_close(&solo);
    }

    /* A run that was too short for a sample would be no better the next time. */
    const bool succeeded = mixed.profile && !mixed.failed;
    c->sampled = NULL;
    blame_close(&mixed);

    c->trial = mix;
    c->tag.slots = mix->slots;
    if (goes_on(c) && succeeded)
        store_tag(c, &mix->plan, ENDING_ALL_EXITED);
}

/* Sampling slows a workload, so it comes after the rounds. */
static void profile_mixes(struct conductor *c)
{
    const struct design *design = c->design;

    c->unrecorded = true;
    c->tag.kind = TRIAL_PROFILE;
    c->tag.round = 0;
    c->tag.failure = c->tag.last_words = NULL;
    for (size_t m = 0; m < design->mix_count && goes_on(c); m++) {
        c->tag.mix = (int64_t)m;
        if (schedule_owes_profile(design, c->results, m))
            profile_mix(c, &design->mixes[m]);
    }
}

static bool wants_round(struct conductor *c, uint64_t round)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &c->design->options;

    if (round < options->rounds || options->precision == 0)
        return round < options->rounds;

    const struct summary summary = summary_of(&scratch, c->results);
    const double reached = summary_precision(&summary);
    if (reached > options->precision && round >= options->most_rounds)
        c->observer->say(c->observer->context,
                         arena_printf(&scratch,
                                      "warning: after %" PRIu64
                                      " rounds the widest interval still reaches %.2g%%. "
                                      "--resume with a higher --max-rounds goes on",
                                      round, 100 * reached));
    return reached > options->precision && round < options->most_rounds;
}

struct verdict conduct_study(struct supervisor *supervisor, const struct design *design,
                             const struct host *host, const struct journal *journal,
                             struct results *results, const struct study_observer *observer)
{
    SCOPED_ARENA(arena);
    const struct study_options *options = &design->options;
    const struct names done = schedule_done(&arena, results);
    struct conductor c = {
        supervisor,
        design,
        host,
        journal,
        results,
        observer,
        .total = schedule_count(design, &done),
        .tag = {design_id(&arena, design), options->rounds, design->mix_count, options->seed,
                options->shard, results->attempts,
                .attempt_id = arena_printf(&arena, "%016" PRIx64, random_seed())},
    };

    observer->progress(observer->context, 0, c.total);
    for (uint64_t round = 0; goes_on(&c) && wants_round(&c, round); round++) {
        SCOPED_ARENA(scratch);
        const struct schedule schedule = schedule_round(&scratch, design, &done, round);

        c.total += round < options->rounds ? 0 : schedule.count;
        run_round(&c, schedule, round);
    }
    profile_mixes(&c);
    witness_close(&c.witness);
    sync_journal(&c);
    return c.verdict;
}
