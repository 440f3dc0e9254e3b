#include "study/blame.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/views.h"

enum {
    MOST_KEPT = 10
};

bool blame_begin(struct arena *arena, struct plan *plan, struct sampled_run *run, struct error *err)
{
    *run = (struct sampled_run){memfd_create("samples", MFD_CLOEXEC),
                                .cpu_ns = NEW_ARRAY(arena, double, plan->count)};
    plan->sampling.destination = "memory";
    if (run->fd < 0)
        return FAIL(err, STATUS_FAILED, "cannot keep samples: %s. Raise ulimit -n",
                    strerror(errno));
    run->recorder = recorder_open(plan, run->fd, false, err);
    return run->recorder != NULL;
}

bool blame_read(struct sampled_run *run, struct error *err)
{
    const bool whole = recorder_close(run->recorder, err);

    run->recorder = NULL;
    run->profile = whole ? profile_new("the samples", (struct profile_options){0}, err) : NULL;
    return run->profile && lseek(run->fd, 0, SEEK_SET) == 0 &&
           profile_read(run->profile, run->fd, err);
}

void blame_close(struct sampled_run *run)
{
    struct error unused;

    recorder_close(run->recorder, &unused);
    profile_free(run->profile);
    fd_close(&run->fd);
}

/* That of its first event. */
static const struct channel *channel_of(const struct sampled_run *run, size_t index, size_t events)
{
    return index * events < run->profile->count ? run->profile->channels[index * events] : NULL;
}

void blame_compare(struct arena *arena, const struct sampled_run *solo,
                   const struct sampled_run *mix, uint32_t slot, struct study_tag *tag)
{
    const size_t events = solo->profile->reader.stream_count;
    const struct channel *before = channel_of(solo, 0, events);
    const struct channel *after = channel_of(mix, slot, events);

    if (!before || !after || !before->total.weight || !after->total.weight ||
        !isfinite(solo->cpu_ns[0] + mix->cpu_ns[slot]))
        return;

    /* The runs have different numbers of completions, so shares are turned into the time of one. */
    const struct gains gains =
        gains_between(arena, before, solo->cpu_ns[0] / (double)before->total.weight, after,
                      mix->cpu_ns[slot] / (double)after->total.weight);
    for (size_t i = 0; i < gains.count && i < MOST_KEPT; i++)
        APPEND(arena, tag->blames, tag->blame_count,
               {slot, gains.at[i].function, gains.at[i].object, gains.at[i].before,
                gains.at[i].after});
}
