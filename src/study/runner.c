#include "study/runner.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/random.h"
#include "study/archive.h"
#include "study/design_file.h"
#include "study/failure.h"
#include "study/function_gains.h"
#include "study/inputs.h"
#include "study/masking.h"
#include "study/repeats.h"
#include "study/rounds.h"
#include "study/services.h"
#include "study/stderr_capture.h"
#include "study/strategy.h"
#include "study/trial_memory.h"

#define MUCH_WRITTEN (16 << 20)

/* A round, or the sampled runs of one mix. */
struct batch {
    struct arena arena;
    struct schedule schedule;
    size_t position;
    struct warnings pending; /* of runs that are not stored, for the next that is */
    struct sampled_run mixed, solo;
    struct function_gains gains;
};

struct runner {
    struct design *design;
    struct results *results;
    const struct study_observer *observer;
    struct archive archive;
    struct stderr_capture capture;
    struct services services;
    struct input_watch inputs;
    struct rounds rounds;
    struct conclusion conclusion; /* of what is no run's fault */
    uint64_t done, total;         /* runs */
    struct repeats repeats;
    struct trial_memories memories;
    size_t profiled; /* the mixes that have had their turn */
    bool rounds_are_over;
    int64_t began_ns;
    struct batch batch;

    /* The present run. */
    struct arena arena;
    struct plan plan;
    struct study_tag tag;
    bool has_record, suspended, loses_services;
    bool warms_services;   /* it is no run of the schedule, and comes before the present one */
    bool has_lost_warm_up; /* then the present one goes ahead without, and shows what is wrong */
};

static const struct planned_run *present(const struct runner *r)
{
    return &r->batch.schedule.at[r->batch.position];
}

static struct sampled_run *present_samples(struct runner *r)
{
    return present(r)->kind != TRIAL_PROFILE || r->warms_services ? NULL
           : r->batch.position                                    ? &r->batch.solo
                                                                  : &r->batch.mixed;
}

static bool goes_on(const struct runner *r)
{
    return !r->conclusion.signal && r->conclusion.status == STATUS_OK;
}

static void store(struct runner *r, const struct trial *trial, struct record record)
{
    struct warnings warnings = {0};
    struct error err;

    /* A disturbed run is set aside with its warnings, so those that wait go with the next. */
    if (!r->tag.disturbed) {
        warnings = r->batch.pending;
        r->batch.pending = (struct warnings){0};
    }
    warnings_merge(&r->batch.arena, &warnings, r->design->notes);
    warnings_merge(&r->batch.arena, &warnings, record.warnings);
    if (record.type == RECORD_FINAL && !r->tag.failure)
        services_add_doubts(&r->batch.arena, &r->services, &r->plan, &warnings);
    if (record.type == RECORD_FINAL && !r->tag.failure && r->tag.kind == TRIAL_MIX)
        services_warn_of_idle(&r->batch.arena, &record, &warnings);
    record.warnings = warnings;
    r->tag.gains = r->batch.gains;
    record.study = &r->tag;
    record.run = r->done + r->repeats.all;
    if (!archive_add(&r->archive, trial, record, &err))
        conclusion_add(&r->conclusion, &err);
}

/* A record that only names the workloads: for a profile, or a run that never began. */
static void store_unmeasured(struct runner *r, const struct trial *trial, enum record_type type)
{
    struct record record = record_blank(type);

    record.window.ended_by = r->tag.failure ? ENDING_FAILURE : ENDING_ALL_EXITED;
    record.started = time(NULL);
    for (size_t i = 0; i < trial->plan.count; i++)
        APPEND(&r->arena, record.workloads, record.count,
               workload_record_blank(i, &trial->plan.workloads[i]));
    store(r, trial, record);
}

static void take(void *context, const struct record *record)
{
    struct runner *r = context;
    struct error err;

    if (record->type == RECORD_SNAPSHOT)
        r->observer->asked(r->observer->context);
    if (record->type != RECORD_FINAL)
        return;
    r->has_record = true;
    r->suspended = record->window.paused_ns > 0 && !record->switchback;
    r->tag.inputs = inputs_after_run(&r->arena, &r->inputs);
    /* Whoever ends a job may signal its workloads too, which then fail or finish early. */
    if (r->suspended || record->window.signal)
        return;
    r->tag.failure = run_failure(&r->arena, record, &r->tag.last_words);
    r->loses_services = run_loses_services(record);
    /* What the kernel has yet to write would slow the next run, and that may be a baseline. */
    if (record_storage_bytes(record, "write_bytes") > MUCH_WRITTEN)
        sync();
    if (r->warms_services || present(r)->warms_up)
        services_take_warm_up(&r->services, record, r->tag.failure);
    if (!run_check_room(record, &err)) {
        conclusion_add(&r->conclusion, &err);
    } else if (r->warms_services) {
        return;
    } else if (present_samples(r)) {
        sampled_run_note_times(present_samples(r), record);
        warnings_merge(&r->batch.arena, &r->batch.pending, record->warnings);
    } else if (!present(r)->warms_up) {
        r->tag.disturbed = !r->tag.failure && repeat_is_due(&r->repeats, record, r->done);
        store(r, present(r)->trial, *record);
        if (r->tag.kind == TRIAL_MIX && !r->tag.variant && !r->tag.disturbed && !r->tag.failure)
            trial_lengthen_baselines(&r->memories, r->design, present(r)->trial, record);
    } else if (r->tag.warm_up_cpu_ns == 0) {
        trial_memory_of(&r->memories, present(r)->trial)->warm_up_cpu_ns =
            (double)MAX(record->workloads->first_cpu_ns, 0);
    }
}

static void alert(void *context, const char *message)
{
    const struct runner *r = context;

    r->observer->say(r->observer->context, message);
}

static void sync_journal(struct runner *r)
{
    struct error err;

    if (r->conclusion.status == STATUS_OK && !archive_sync(&r->archive, &err))
        conclusion_add(&r->conclusion, &err);
}

static void end_batch(struct runner *r)
{
    sampled_run_close(&r->batch.mixed);
    sampled_run_close(&r->batch.solo);
    arena_free(&r->batch.arena);
    r->batch = (struct batch){.mixed.fd = -1, .solo.fd = -1};
}

/* Under a time limit, it comes after the last round that is sure to fit. No result has a say. */
static void settle_planned_look(struct runner *r)
{
    struct study_options *options = &r->design->options;
    const double spent_ns = (double)(clock_now() - r->began_ns);
    const double round_ns =
        r->done ? spent_ns / (double)r->done * (double)r->batch.schedule.count : 0;

    if (options->planned_look || (r->rounds.next < options->most_rounds &&
                                  spent_ns + 2.2 * round_ns < (double)options->time_limit_ns))
        return;
    options->planned_look = r->rounds.next;
    r->archive.has_outline = false;
}

/* The folder must have a mix before it has a run of it. */
static void plan_round(struct runner *r)
{
    struct design *design = r->design;
    struct batch *batch = &r->batch;
    const size_t mixes_before = design->mix_count;
    struct error err;
    const enum rounds_state state =
        rounds_next(&batch->arena, &r->rounds, r->results, &batch->schedule, &err);
    const struct study_outline outline = design_outline(design);
    const bool has_grown = design->mix_count > mixes_before;

    if (state == ROUNDS_FAILED ||
        (has_grown &&
         !(design_store(design, &err) && results_take_outline(r->results, &outline, &err))))
        conclusion_add(&r->conclusion, &err);
    if (r->rounds.shortfall)
        alert(r, arena_printf(&batch->arena,
                              "warning: after %" PRIu64
                              " rounds %s. --resume with a higher --max-rounds goes on",
                              r->rounds.next, r->rounds.shortfall));
    r->rounds_are_over = state != ROUNDS_GO_ON;
    r->tag.round = r->rounds.round;
    if (batch->schedule.count)
        settle_planned_look(r);
    /*
     * Unless a strategy steers, the mixes are known from the second round on, and each round until
     * the next look is alike.
     */
    if (strategy_that_steers(&design->options))
        r->total = MAX(r->total, r->done + batch->schedule.count);
    else if (r->tag.round >= design->options.rounds ||
             (design->options.choice.predict && r->tag.round))
        r->total = r->done + batch->schedule.count * (r->rounds.look - r->tag.round);
    if (!r->done)
        batch->schedule = schedule_with_warm_up(&batch->arena, design, batch->schedule);
}

/* Sampling slows a workload, so it comes after the rounds. False if there is no more to do. */
static bool next_batch(struct runner *r)
{
    const struct design *design = r->design;

    end_batch(r);
    if (clock_now() > r->archive.synced_ns + SECOND)
        sync_journal(r);
    if (!r->rounds_are_over) {
        plan_round(r);
        return true;
    }
    if (r->profiled == design->mix_count)
        return false;
    r->tag.round = 0;
    if (schedule_owes_profile(design, r->results, r->profiled))
        r->batch.schedule = schedule_profile(&r->batch.arena, design, r->profiled);
    r->profiled++;
    return true;
}

static bool is_out_of_time(struct runner *r)
{
    const int64_t limit_ns = r->design->options.time_limit_ns;

    if (!limit_ns || clock_now() - r->began_ns < limit_ns)
        return false;
    alert(r, "the time limit has come. --resume goes on");
    return true;
}

static struct strings variables_of(struct runner *r)
{
    struct strings all = {0};

    strings_add_once(&r->arena, &all, "PERFGROUP_ROUND=%" PRIu64, r->tag.round);
    strings_add_once(&r->arena, &all, "PERFGROUP_KIND=%s",
                     present(r)->warms_up || r->warms_services ? "warmup"
                                                               : trial_kind_name(present(r)->kind));
    strings_add_once(&r->arena, &all, "PERFGROUP_VARIANT=%s",
                     variant_or_default(present(r)->trial->variant));
    return all;
}

/* The plan of the present run; or first that of a client alone, while its services are cold. */
static bool choose_plan(struct runner *r, struct kept_services *kept, struct error *err)
{
    r->warms_services = false;
    r->plan = present(r)->trial->plan;
    r->plan.variables = variables_of(r);
    if (!services_keep(&r->arena, &r->services, &r->plan, r->rounds.round, kept, err))
        return false;

    const size_t slot = services_cold_client(&r->services, &r->plan);
    if (present(r)->warms_up || slot == r->plan.count || r->has_lost_warm_up)
        return true;

    struct plan alone =
        baseline_in(&r->arena, &(struct trial){.plan = r->plan}, (uint32_t)slot).plan;
    cpuset_merge(&r->arena, &alone.cpus.reserved, r->plan.cpus.reserved);
    FOR_EACH_WORKLOAD (workload, &r->plan)
        cpuset_merge(&r->arena, &alone.cpus.reserved, workload->cpus);
    alone.meets_weights = plan_has_weights(&r->plan);
    r->warms_services = true;
    r->plan = alone;
    r->plan.variables = variables_of(r);
    return true;
}

static bool next(void *context, struct next_run *run)
{
    struct runner *r = context;
    struct error err;

    while (goes_on(r) && r->batch.position == r->batch.schedule.count)
        if (!next_batch(r))
            return false;
    if (!goes_on(r) || is_out_of_time(r))
        return false;

    const struct trial_memory *memory = trial_memory_of(&r->memories, present(r)->trial);
    struct kept_services kept;
    arena_free(&r->arena);
    if (!choose_plan(r, &kept, &err)) {
        conclusion_add(&r->conclusion, &err);
        return false;
    }

    struct sampled_run *samples = present_samples(r);
    r->tag.kind = present(r)->kind;
    r->tag.mix = present(r)->mix;
    r->tag.confirms = present(r)->confirms;
    r->plan.switchback.seed =
        r->design->options.seed + r->tag.round * STUDY_MOST_MIXES + (uint64_t)r->tag.mix;
    r->tag.warm_up_cpu_ns = samples ? 0 : memory->warm_up_cpu_ns;
    if (!samples)
        r->plan.stop.least_ns = MAX(r->plan.stop.least_ns, memory->least_ns);
    r->tag.failure = r->tag.last_words = NULL;
    r->tag.inputs = (struct inputs){0};
    r->has_record = r->suspended = r->tag.disturbed = false;
    if (samples)
        sampled_run_close(samples);
    if (!stderr_capture_prepare(&r->arena, &r->capture, &r->plan, &err) ||
        (samples && !sampled_run_begin(&r->batch.arena, &r->plan, samples, &err))) {
        conclusion_add(&r->conclusion, &err);
        return false;
    }
    inputs_before_run(&r->arena, &r->inputs, &r->plan);
    *run = (struct next_run){
        &r->plan,
        r->done,
        {r, .take = take, .alert = alert, .recorder = samples ? samples->recorder : NULL},
        kept,
        .names_other_load = true};
    return true;
}

/* The profile is stored after its last run, or the first that fails. */
static void after_sampled_run(struct runner *r)
{
    struct batch *batch = &r->batch;

    if (!r->tag.failure && batch->position)
        sampled_run_compare(&batch->arena, &batch->solo, &batch->mixed, present(r)->trial->slots,
                            &batch->gains);
    if (!r->tag.failure && batch->position + 1 < batch->schedule.count)
        return;
    if (!r->tag.failure)
        sampled_run_add_warnings(&batch->arena, &batch->mixed, &batch->pending);
    r->tag.inputs = (struct inputs){0};
    store_unmeasured(r, batch->schedule.at->trial, RECORD_PROFILE);
    batch->position = batch->schedule.count - 1;
}

/* A run that fails is stored as such, and the study goes on. */
static void after(void *context, struct conclusion *conclusion)
{
    struct runner *r = context;
    const struct error fault = conclusion->error;
    struct error err;

    r->conclusion.signal = conclusion->signal;
    *conclusion = (struct conclusion){0};
    if (present_samples(r) && !sampled_run_read(present_samples(r), &err) && goes_on(r) &&
        fault.status == STATUS_OK)
        conclusion_add(&r->conclusion, &err);
    /* One that Ctrl-Z fell into measures the pause, so it is done again. */
    if (!goes_on(r) || r->suspended)
        return;
    if (!r->has_record || r->loses_services)
        services_discard(&r->services);
    if (!r->has_record) {
        r->tag.failure = arena_strdup(&r->arena, fault.message);
        r->tag.last_words = run_any_last_words(&r->arena, &r->plan);
    }
    if (r->tag.failure && (r->warms_services || present(r)->warms_up))
        warnings_add(&r->batch.arena, &r->batch.pending, WARN_WARM_UP_FAILED,
                     "the warm-up of '%s' failed: %s", r->plan.workloads->name,
                     run_failure_on_one_line(&r->arena, &r->tag, r->archive.secrets));
    /* Services that never come up cost one wait for each run, and not two. */
    r->has_lost_warm_up = r->warms_services ? !r->has_record || r->loses_services
                                            : r->has_lost_warm_up && !r->has_record;
    if (r->warms_services)
        return;
    repeats_count(&r->repeats, r->tag.disturbed);
    if (r->tag.disturbed)
        return;
    if (present_samples(r)) {
        after_sampled_run(r);
    } else if (!present(r)->warms_up) {
        if (!r->has_record)
            store_unmeasured(r, present(r)->trial, RECORD_FINAL);
        r->observer->progress(r->observer->context, ++r->done, r->total);
    }
    r->batch.position++;
}

struct conclusion study_run(struct arena *arena, struct supervisor *supervisor,
                            struct design *design, const struct host *host,
                            const struct journal *journal, struct results *results,
                            const struct study_observer *observer)
{
    const struct attempt attempt = {results->attempts, design->options.shard.index,
                                    hash_format(arena, random_seed()),
                                    .changed_variables = design->changed_variables};
    struct runner r = {
        design,
        results,
        observer,
        .archive = {design, host, journal, results, .secrets = masking_find_secrets(arena, design)},
        .services = {arena, .design = design},
        .memories = {.arena = arena},
        .inputs = {arena, .histories = &results->runs.inputs},
        .began_ns = clock_now(),
        .rounds = rounds_begin(arena, design, results),
        .batch = {.mixed.fd = -1, .solo.fd = -1},
        .tag = {design->id, design->history.revision, .attempt = attempt},
    };

    r.total = schedule_count(design, &r.rounds.done);
    observer->progress(observer->context, 0, r.total);

    const struct conclusion conclusion =
        supervisor_run(supervisor, design->points[0].pool, (struct series){&r, next, after});
    if (conclusion.error.status != STATUS_OK)
        conclusion_add(&r.conclusion, &conclusion.error);
    if (conclusion.signal)
        r.conclusion.signal = conclusion.signal;
    end_batch(&r);
    arena_free(&r.arena);
    stderr_capture_close(&r.capture);
    services_close(&r.services);
    sync_journal(&r);
    return r.conclusion;
}
