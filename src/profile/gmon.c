/* For gprof: GNU's tagged format, with link-time addresses and a rate of 1. */
#include <ctype.h>
#include <errno.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "profile/views.h"

enum {
    TAG_HISTOGRAM,
    TAG_ARC
};
enum {
    BIN_BYTES = 2,
    MOST_BYTES = 1 << 30
};

#define PUT(out, type, value) fwrite(&(type){value}, sizeof(type), 1, out)

/* A bin holds 16 bits, but histograms over the same range add up. */
static void put_histograms(FILE *out, uint64_t low, uint64_t *bins, size_t count)
{
    for (bool more = true; more;) {
        more = false;
        fputc(TAG_HISTOGRAM, out);
        PUT(out, uint64_t, low);
        PUT(out, uint64_t, low + count * BIN_BYTES);
        PUT(out, uint32_t, (uint32_t)count);
        PUT(out, uint32_t, 1);
        fwrite("samples\0\0\0\0\0\0\0\0s", 16, 1, out);
        for (size_t i = 0; i < count; i++) {
            const uint16_t part = (uint16_t)MIN(bins[i], UINT16_MAX);

            PUT(out, uint16_t, part);
            more |= (bins[i] -= part) > 0;
        }
    }
}

static bool is_in(const struct stack *stack, const struct object *object)
{
    return stack && stack->site->object == object && !stack->site->cause;
}

static void put_profile(FILE *out, const struct channel *channel, const struct object *object,
                        uint64_t low, uint64_t high)
{
    SCOPED_ARENA(scratch);
    const size_t count = (size_t)(high - low) / BIN_BYTES + 1;
    uint64_t *bins = NEW_ARRAY(&scratch, uint64_t, count);

    fputs("gmon", out);
    PUT(out, uint32_t, 1);
    fwrite((const char[12]){0}, 12, 1, out);
    for (size_t i = 0; i < channel->count; i++) {
        const struct bin *bin = channel->bins[i];

        if (is_in(bin->stack, object))
            bins[(bin->stack->site->address - low) / BIN_BYTES] +=
                channel_samples(channel, bin->amount);
        for (const struct stack *stack = bin->stack; stack; stack = stack->caller) {
            if (!is_in(stack, object) || !is_in(stack->caller, object))
                continue;
            fputc(TAG_ARC, out);
            PUT(out, uint64_t, stack->caller->site->address);
            PUT(out, uint64_t, stack->site->address);
            PUT(out, uint32_t, (uint32_t)MIN(bin->amount.samples, UINT32_MAX));
        }
    }
    put_histograms(out, low, bins, count);
}

static bool write_object(const char *folder, const struct channel *channel,
                         const struct object *object, struct map *taken, struct arena *arena,
                         struct error *err)
{
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;

    for (size_t i = 0; i < channel->count; i++) {
        if (is_in(channel->bins[i]->stack, object)) {
            low = MIN(low, channel->bins[i]->stack->site->address & ~(uint64_t)(BIN_BYTES - 1));
            high = MAX(high, channel->bins[i]->stack->site->address);
        }
    }
    if (low > high || high - low > MOST_BYTES)
        return true;

    char *stem =
        arena_printf(arena, "%.60s.%.60s.%.100s", channel->workload ? channel->workload : "all",
                     channel->event, object->name);
    for (char *letter = stem; *letter; letter++)
        *letter = (char)(isalnum((unsigned char)*letter) || strchr(".-", *letter) ? *letter : '_');

    const size_t copy = (*map_number(arena, taken, text_key(stem)))++;
    const char *path = arena_printf(arena, "%s/%s%.0zu.gmon.out", folder, stem, copy);
    FILE *out = fopen(path, "we");
    if (out)
        put_profile(out, channel, object, low, high);
    return (out && !ferror(out) + !fclose(out) == 2) ||
           FAIL(err, STATUS_FAILED, "cannot write '%s': %s. Choose another folder", path,
                strerror(errno));
}

bool view_gmon(const char *folder, const struct profile *profile, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct map taken = {0};

    mkdir(folder, 0777);
    for (size_t c = 0; c < profile->count; c++)
        if (profile->channels[c])
            for (const struct object *object = profile->objects.all; object; object = object->next)
                if (!write_object(folder, profile->channels[c], object, &taken, &scratch, err))
                    return false;
    return true;
}
