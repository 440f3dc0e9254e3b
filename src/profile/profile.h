/* Samples, gathered by workload, event and stack. */
#pragma once

#include "base/cpuset.h"
#include "profile/unwind.h"

struct stack {
    struct site *site;
    const struct stack *caller;
};

struct amount {
    uint64_t samples, weight; /* the weight is the sum of their periods */
};

struct bin {
    const struct stack *stack;
    struct amount amount, marked;
};

/* The samples of one event of one workload. */
struct channel {
    const char *workload; /* NULL if perf recorded it */
    const char *event;
    bool is_time;   /* its weights are nanoseconds */
    bool user_only; /* the kernel was not sampled, and not because the user said so */
    struct amount total, in_kernel, unresolved[CAUSES];
    struct bin **bins;
    size_t count;
    struct channel *marked; /* itself at profile_mark, or NULL */
};

struct profile_options {
    const char *sysroot, *kallsyms;
    const char *workload, *event; /* only these, unless NULL */
    struct cpuset cpus;           /* only these, unless empty */
    bool stacks, debuginfod;
};

struct profile {
    struct arena arena;
    struct profile_options options;
    struct perfdata_reader reader;
    struct objects objects;
    struct spaces spaces;
    struct unwinder unwinder;
    struct channel **channels; /* in the recording's order; NULL for one without samples */
    size_t count;
    struct map stacks, bins;
    uint64_t lost, lost_samples, throttled; /* the first two count one loss in two ways */
    bool has_loss;
    bool overflowed; /* a weight would have, and no sample was taken from then on */
};

/* Whether profiles can be made at all, which takes libdw. */
bool profile_available(struct error *err);

/* Feed it with perfdata_read(&profile->reader, ...). NULL if they cannot. */
struct profile *profile_new(const char *name, struct profile_options options, struct error *err);
void profile_free(struct profile *profile);

/* Reads to the end. After a failure it holds what came before. */
bool profile_read(struct profile *profile, int fd, struct error *err);

/* The samples since the last mark, as a profile that serves only for views. */
const struct profile *profile_since_mark(struct arena *arena, const struct profile *profile);
void profile_mark(struct profile *profile);

/* A sentence on the samples that were lost while recording, or NULL. */
const char *profile_loss(struct arena *arena, const struct profile *profile);
struct warnings profile_warnings(struct arena *arena, const struct profile *profile);

/* "xz, cpu-clock". */
const char *channel_title(struct arena *arena, const struct channel *channel);

struct amount channel_unresolved(const struct channel *channel);

static inline double channel_share(const struct channel *channel, uint64_t weight)
{
    return channel->total.weight ? (double)weight / (double)channel->total.weight : 0;
}

/*
 * As so many samples of the mean period: periods vary unless --sample-period fixes them. At least
 * 1.
 */
static inline uint64_t channel_samples(const struct channel *channel, struct amount amount)
{
    const double samples =
        channel_share(channel, amount.weight) * (double)channel->total.samples + 0.5;

    return samples >= 1 && samples < 0x1p63 ? (uint64_t)samples : 1;
}

static inline void amount_add(struct amount *sum, struct amount added)
{
    sum->samples += added.samples;
    sum->weight += added.weight;
}

struct frames {
    const struct frame **at; /* innermost first, with those that were inlined */
    const struct site **sites;
    size_t count;
};

struct frames stack_frames(struct arena *arena, const struct stack *stack);
