/* Recordings, into each view. The files that they name are not found. */
#include "fuzz.h"

#include "base/buffer.h"
#include "profile/views.h"
#include "report/profile/flame.h"

static struct profile *read_profile(int fd, FILE *dump)
{
    const struct profile_options options = {"/nonexistent", "/dev/null", .stacks = true};
    struct error err = {0};
    struct profile *profile = profile_new("x.data", options, &err);

    REQUIRE(profile && lseek(fd, 0, SEEK_SET) == 0);
    if (dump) {
        profile->reader.queue.take = view_dump;
        profile->reader.queue.context = dump;
    }
    REQUIRE(profile_read(profile, fd, &err) ||
            (err.status == STATUS_BAD_DATA && strstr(err.message, "x.data")));
    return profile;
}

void fuzz_perfdata(IGNORED struct arena *arena, const char *bytes, size_t size)
{
    const struct view_limits limits = {.depth = 4};
    SCOPED_FD fd = file_holding(bytes, size);
    SCOPED_BUFFER(out);
    struct profile *profile = read_profile(fd, NULL);

    /* Each sample is in one bin, and no share is over 100%. */
    for (size_t c = 0; c < profile->count; c++) {
        const struct channel *channel = profile->channels[c];
        uint64_t samples = 0;

        for (size_t i = 0; channel && i < channel->count; i++) {
            samples += channel->bins[i]->amount.samples;
            REQUIRE(channel->bins[i]->amount.weight <= channel->total.weight);
        }
        REQUIRE(!channel || samples == channel->total.samples);
    }
    view_flat(out.stream, profile, limits);
    view_callers(out.stream, profile, limits);
    view_diff(out.stream, profile, profile, limits);
    view_folded(out.stream, profile);
    view_pcs(out.stream, profile);
    view_callgrind(out.stream, profile);
    flame_print(out.stream, profile);
    profile_free(profile);
    profile_free(read_profile(fd, out.stream));
}
