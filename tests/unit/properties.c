/* The fuzzers' properties, on their seeds and on changes to those that follow from a fixed seed. */
#include "unit.h"

#include <sys/param.h>

#include "../fuzz/fuzz.h"
#include "base/random.h"

struct input {
    char *bytes;
    size_t size;
};

static struct input pick(struct arena *arena, const char *folder, size_t index)
{
    const struct strings names = file_list(arena, "%s", folder);
    struct input input = {0};

    assert_true(names.count > 0);
    input.bytes = file_read(arena, path_join(arena, folder, names.at[index % MAX(names.count, 1)]),
                            1 << 20, &input.size);
    assert_non_null(input.bytes);
    return input;
}

/* Replaces a short stretch by a stretch of `donor`, or by a value that parsers stumble on. */
static struct input mutate(struct arena *arena, struct input input, struct input donor,
                           uint64_t *seed)
{
    static const char *const traps[] = {
        "", "0", "-1", "null", "4294967296", "18446744073709551615", "1e999", "\xff\xff\xff\xff"};
    const size_t at = random_below(seed, input.size + 1);
    const size_t from = random_below(seed, donor.size + 1);
    const size_t stretch = random_below(seed, 12);
    const char *trap = random_below(seed, 2) ? traps[random_below(seed, COUNT_OF(traps))] : NULL;
    const size_t added = trap ? strlen(trap) : MIN(stretch, donor.size - from);
    /* Binary formats seldom survive a change of length. */
    const size_t wanted = random_below(seed, 2) ? added : random_below(seed, 4);
    const size_t removed = MIN(wanted, input.size - at);
    const size_t size = input.size - removed + added;
    char *bytes = NEW_ARRAY(arena, char, size + 1);

    memcpy(mempcpy(mempcpy(bytes, input.bytes, at), trap ? trap : donor.bytes + from, added),
           input.bytes + at + removed, input.size - at - removed);
    return (struct input){bytes, size};
}

static void exercise(fuzz_target *target, const char *name, size_t trials)
{
    uint64_t seed = 1;

    for (size_t trial = 0; trial < trials; trial++) {
        SCOPED_ARENA(arena);
        const char *folder =
            arena_printf(&arena, "%s/tests/fuzz/seeds/%s", getenv("top_srcdir"), name);
        const size_t seeds = file_list(&arena, "%s", folder).count;
        struct input input = pick(&arena, folder, trial);

        for (size_t changes = trial < seeds ? 0 : 1 + random_below(&seed, 3); changes; changes--)
            input = mutate(&arena, input, pick(&arena, folder, random_below(&seed, 999)), &seed);
        target(&arena, input.bytes, input.size);
    }
}

#define PROPERTIES(name, trials)              \
    TEST(name)                                \
    {                                         \
        exercise(fuzz_##name, #name, trials); \
    }

PROPERTIES(specs, 3000)
PROPERTIES(cpumap, 3000)
PROPERTIES(events, 1000)
PROPERTIES(experiment, 2000)
PROPERTIES(output, 1000)
PROPERTIES(results, 1000)
PROPERTIES(perfdata, 1000)

RUN_TESTS(CASE(specs), CASE(cpumap), CASE(events), CASE(experiment), CASE(output), CASE(results),
          CASE(perfdata))
