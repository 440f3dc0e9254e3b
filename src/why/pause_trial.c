#include "why/pause_trial.h"

#include <math.h>

#include "base/random.h"
#include "switchback/pace.h"

enum {
    PERIODS = 2
};

bool pause_trial_open(struct arena *arena, struct pause_trial *trial, struct trial_request request,
                      struct victims victims, struct pmus *pmus, struct error *err)
{
    *trial = (struct pause_trial){arena, victims, .period_ns = request.period_ns,
                                  .random = random_seed()};
    trial->subjects = NEW_ARRAY(arena, struct trial_subject, victims.count);
    for (size_t v = 0; v < victims.count; v++)
        if (!odometer_open(arena, &trial->subjects[trial->subject_count++].odometer, &victims.at[v],
                           request.progress, pmus, err))
            return FAIL_WITHIN(err, "--progress");
    return pausing_open(arena, &trial->pausing, request.pids, victims, err) ||
           FAIL_WITHIN(err, "--pause");
}

void pause_trial_close(struct pause_trial *trial)
{
    pausing_close(&trial->pausing);
    census_free(&trial->neighbours);
    for (size_t i = 0; i < trial->subject_count; i++)
        odometer_close(&trial->subjects[i].odometer);
}

/* Its jitter makes a period up to a tenth longer. */
int64_t pause_trial_period_for(int64_t room_ns, int64_t blocks)
{
    return room_ns / (blocks * PERIODS * 11) * 10 / MILLISECOND * MILLISECOND;
}

static void add_times(struct period_part *part, struct sched_times times)
{
    part->cpu_ns += times.ran_ns;
    part->cpu_wait_ns += times.waited_ns;
}

/* Gives what was gained since the last call to the present quarter, if there is one. */
static void read_quarter(struct pause_trial *trial)
{
    const int64_t wall_ns = clock_now() - trial->read_ns;

    trial->read_ns += wall_ns;
    victims_refresh(trial->victims);
    census_take(&trial->neighbours, trial->pausing.pids);
    for (struct trial_subject *s = trial->subjects; s < trial->subjects + trial->subject_count;
         s++) {
        const struct odometer_gain gain = odometer_read(&s->odometer);

        for (size_t source = 0; trial->in_block && source < PROGRESS_SOURCES; source++) {
            struct period_part *parts = s->present[source].periods[trial->period].parts;

            s->progress[source] += gain.progress[source];
            parts[VICTIM_PART].quarters[trial->quarter] =
                (struct stretch){gain.progress[source], wall_ns};
            parts[NEIGHBOURS_PART].quarters[trial->quarter].wall_ns = wall_ns;
            if (trial->quarter >= WASHOUT_QUARTERS) {
                add_times(&parts[VICTIM_PART], gain.times);
                add_times(&parts[NEIGHBOURS_PART], census_gain(&trial->neighbours));
            }
        }
    }
}

static void begin_period(struct pause_trial *trial)
{
    const bool is_paused = trial->period == trial->paused_period;
    const int64_t jitter_ns = period_jitter_ns(&trial->random, trial->period_ns, trial->blocks);

    if (is_paused)
        trial->lacks_work = !pausing_hold(&trial->pausing, trial->period_ns + jitter_ns);
    else
        pausing_release(&trial->pausing);
    for (struct trial_subject *s = trial->subjects; s < trial->subjects + trial->subject_count;
         s++) {
        for (size_t source = 0; source < PROGRESS_SOURCES; source++) {
            struct period_part *parts = NEW_ARRAY(trial->arena, struct period_part, PARTS);

            parts[VICTIM_PART] = (struct period_part){true, s->progress[source], .other_load = NAN};
            parts[NEIGHBOURS_PART] = (struct period_part){!is_paused, .other_load = NAN};
            APPEND(
                trial->arena, s->present[source].periods, s->present[source].count,
                {is_paused ? VICTIM_PART : ALL_TOGETHER, trial->read_ns - trial->began_ns, parts});
        }
    }
    trial->quarter = 0;
    trial->due_ns = trial->read_ns + jitter_ns + trial->period_ns / QUARTERS;
}

static void begin_block(struct pause_trial *trial)
{
    for (struct trial_subject *s = trial->subjects; s < trial->subjects + trial->subject_count; s++)
        for (size_t source = 0; source < PROGRESS_SOURCES; source++)
            s->present[source] = (struct period_block){.period_ns = trial->period_ns};
    trial->in_block = true;
    trial->period = 0;
    trial->paused_period = (size_t)random_below(&trial->random, PERIODS);
    begin_period(trial);
}

static void keep_block(struct pause_trial *trial)
{
    for (struct trial_subject *s = trial->subjects; s < trial->subjects + trial->subject_count; s++)
        for (size_t source = 0; source < PROGRESS_SOURCES; source++)
            APPEND(trial->arena, s->records[source].blocks, s->records[source].count,
                   s->present[source]);
    trial->in_block = false;
    trial->blocks++;
}

int64_t pause_trial_step(struct pause_trial *trial, int64_t end_ns)
{
    if (clock_now() < trial->due_ns)
        return trial->due_ns;

    /* perfgroup has been stopped or starved, and the period is not what it was to be. */
    if (trial->in_block && clock_now() - trial->due_ns > trial->period_ns / 2)
        pause_trial_break_off(trial);
    read_quarter(trial);
    trial->began_ns = trial->began_ns ? trial->began_ns : trial->read_ns;
    if (trial->in_block && ++trial->quarter < QUARTERS) {
        trial->due_ns += trial->period_ns / QUARTERS;
        return trial->due_ns;
    }
    if (trial->in_block && ++trial->period < PERIODS)
        begin_period(trial);
    else if (trial->in_block)
        keep_block(trial);
    if (!trial->in_block && trial->period_ns <= pause_trial_period_for(end_ns - clock_now(), 1))
        begin_block(trial);
    if (trial->in_block && !trial->lacks_work)
        return trial->due_ns;
    pause_trial_break_off(trial);
    return NEVER;
}

void pause_trial_break_off(struct pause_trial *trial)
{
    pausing_release(&trial->pausing);
    trial->in_block = false;
    trial->due_ns = 0;
}
