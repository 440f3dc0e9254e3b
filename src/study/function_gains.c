#include "study/function_gains.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/views.h"

enum {
    MOST_KEPT = 10
};

bool sampled_run_begin(struct arena *arena, struct plan *plan, struct sampled_run *run,
                       struct error *err)
{
    *run = (struct sampled_run){memfd_create("samples", MFD_CLOEXEC),
                                .count = plan->count,
                                .wall_ns = NEW_ARRAY(arena, double, plan->count),
                                .busiest = NEW_ARRAY(arena, double, plan->count),
                                .cpu_ns = NEW_ARRAY(arena, double, plan->count),
                                .kernel_shares = NEW_ARRAY(arena, double, plan->count)};
    plan->sampling.destination = "memory";
    if (run->fd < 0)
        return FAIL(err, STATUS_FAILED, "cannot keep samples: %s. Raise ulimit -n",
                    strerror(errno));
    run->recorder = recorder_open(plan, run->fd, false, err);
    return run->recorder != NULL;
}

void sampled_run_note_times(struct sampled_run *run, const struct record *record)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < record->count; i++) {
        const struct usage usage = record->workloads[i].usage;

        run->wall_ns[i] = (double)record->workloads[i].wall_ns;
        run->cpu_ns[i] =
            workload_record_measures(&scratch, &record->workloads[i]).at[CPU_MEASURE].value;
        run->kernel_shares[i] = usage.system_ns > 0 ? (double)usage.system_ns /
                                                          (double)(usage.user_ns + usage.system_ns)
                                                    : 0;
    }
}

bool sampled_run_read(struct sampled_run *run, struct error *err)
{
    const bool whole = recorder_close(run->recorder, err);

    run->recorder = NULL;
    run->profile = whole ? profile_new("the samples", (struct profile_options){0}, err) : NULL;
    return run->profile && lseek(run->fd, 0, SEEK_SET) == 0 &&
           profile_read(run->profile, run->fd, err);
}

void sampled_run_close(struct sampled_run *run)
{
    struct error unused;

    recorder_close(run->recorder, &unused);
    profile_free(run->profile);
    fd_close(&run->fd);
    *run = (struct sampled_run){.fd = -1};
}

/* That of its first event. */
static const struct channel *channel_of(const struct sampled_run *run, size_t index, size_t events)
{
    return index * events < run->profile->count ? run->profile->channels[index * events] : NULL;
}

static void compare(struct arena *arena, const struct sampled_run *solo, size_t index,
                    const struct sampled_run *mix, const uint32_t *slots,
                    struct function_gains *found)
{
    const uint32_t slot = slots[index];
    const double solo_ns = solo->cpu_ns[index] * solo->wall_ns[0] / solo->wall_ns[index];
    const double mixed_ns = mix->cpu_ns[slot] * mix->wall_ns[slots[0]] / mix->wall_ns[slot];
    const size_t events = solo->profile->reader.index.stream_count / solo->count;
    const struct channel *before = channel_of(solo, index, events);
    const struct channel *after = channel_of(mix, slot, events);

    if (!isfinite(solo_ns + mixed_ns))
        return;

    /*
     * Where only user mode was sampled, the kernel's time is known from rusage, and stands apart.
     */
    const bool user_only = solo->profile->reader.index.streams[0]->attr.exclude_kernel;
    const struct function_gain kernel = {slot, "[kernel]", "[kernel]",
                                         user_only * solo->kernel_shares[index] * solo_ns,
                                         user_only * mix->kernel_shares[slot] * mixed_ns};
    bool kernel_listed = !user_only;

    /* The runs have different numbers of completions, so shares are turned into the time of one. */
    const struct gains gains =
        before && after && before->total.weight && after->total.weight
            ? gains_between(arena, before,
                            (solo_ns - kernel.solo_ns) / (double)before->total.weight, after,
                            (mixed_ns - kernel.mixed_ns) / (double)after->total.weight)
            : (struct gains){0};
    for (const struct gain *gain = gains.at;
         gain < gains.at + gains.count && gain < gains.at + MOST_KEPT; gain++) {
        if (!kernel_listed && kernel.mixed_ns - kernel.solo_ns >= gain->after - gain->before) {
            APPEND(arena, found->at, found->count, kernel);
            kernel_listed = true;
        }
        APPEND(arena, found->at, found->count,
               {slot, gain->function, gain->object, gain->before, gain->after});
    }
    if (!kernel_listed && kernel.solo_ns + kernel.mixed_ns > 0)
        APPEND(arena, found->at, found->count, kernel);
}

static void forget(struct function_gains *found, uint32_t slot)
{
    const size_t count = found->count;

    found->count = 0;
    for (size_t i = 0; i < count; i++)
        if (found->at[i].slot != slot)
            found->at[found->count++] = found->at[i];
}

void sampled_run_compare(struct arena *arena, const struct sampled_run *solo,
                         const struct sampled_run *mix, const uint32_t *slots,
                         struct function_gains *found)
{
    compare(arena, solo, 0, mix, slots, found);
    for (size_t i = 1; i < solo->count; i++) {
        const double share = solo->cpu_ns[i] / solo->wall_ns[i];

        if (share > mix->busiest[slots[i]]) {
            mix->busiest[slots[i]] = share;
            forget(found, slots[i]);
            compare(arena, solo, i, mix, slots, found);
        }
    }
}

void sampled_run_add_warnings(struct arena *arena, const struct sampled_run *run,
                              struct warnings *warnings)
{
    warnings_merge(arena, warnings, run->profile->objects.warnings);
    if (run->profile->reader.index.streams[0]->attr.exclude_kernel)
        warnings_add(arena, warnings, WARN_USER_ONLY,
                     "the kernel was not sampled, so its time stands as one function, [kernel]. "
                     "Root sees its parts");
}
