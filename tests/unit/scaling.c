/* From readings to counts, and from counts to what a table derives. */
#include "unit.h"

#include "report/run/readouts.h"

static struct count settled(uint64_t raw, uint64_t enabled_ns, uint64_t running_ns, bool scale)
{
    struct count count = {0};

    count_settle(&count, (struct reading){raw, enabled_ns, running_ns, FLAW_NONE}, scale);
    return count;
}

TEST(scaling_neither_truncates_nor_overflows)
{
    assert_int_equal(reading_scale(1000, 3, 2), 1500);
    assert_int_equal(reading_scale(1, 5, 3), 2);
    assert_int_equal(reading_scale(UINT64_C(1) << 62, 3000000000000, 2000000000000), UINT64_C(3)
                                                                                         << 61);
    assert_int_equal(reading_scale(9007199254740993, 7, 7), 9007199254740993);
    assert_int_equal(reading_scale(UINT64_MAX, 2, 1), UINT64_MAX);
}

TEST(an_estimate_says_so)
{
    assert_int_equal(settled(10, 4, 4, true).status, COUNT_COUNTED);
    assert_int_equal(settled(10, 4, 1, true).status, COUNT_SCALED);
    assert_int_equal(settled(10, 4, 1, true).value, 40);
    assert_int_equal(settled(10, 4, 1, false).value, 10);
    assert_contains(settled(10, 4, 1, false).reason, "multiplexed");
}

TEST(a_group_that_never_ran_has_no_value)
{
    assert_int_equal(settled(0, 4, 0, true).status, COUNT_NOT_COUNTED);
    assert_int_equal(settled(0, 4, 0, false).status, COUNT_NOT_COUNTED);
    assert_int_equal(settled(0, 0, 0, true).status, COUNT_COUNTED); /* it slept throughout */
}

TEST(an_interval_has_its_own_times)
{
    const struct reading span = reading_since((struct reading){150, 200, 110, FLAW_NONE},
                                              (struct reading){100, 100, 100, FLAW_NONE});

    assert_int_equal(settled(span.raw, span.enabled_ns, span.running_ns, true).value, 500);
    assert_int_equal(reading_since(span, (struct reading){.flaw = FLAW_UNREADABLE}).flaw,
                     FLAW_UNREADABLE);
}

#define HARDWARE(name, id, mode, number)                                            \
    {                                                                               \
        .event = (name), .unit = "", .modes = (mode), .config = PERF_COUNT_HW_##id, \
        .value = (number)                                                           \
    }

TEST(ratios_need_whole_counts_of_the_same_modes)
{
    SCOPED_ARENA(arena);
    struct count at[] = {HARDWARE("cycles", CPU_CYCLES, "uk", 2000),
                         HARDWARE("instructions", INSTRUCTIONS, "uk", 3000),
                         HARDWARE("cache-misses", CACHE_MISSES, "uk", 6),
                         HARDWARE("branch-misses:u", BRANCH_MISSES, "u", 9)};
    const struct counts counts = {at, COUNT_OF(at)};

    at[2].status = COUNT_SCALED;

    const struct readouts figures = readouts_with_derived(&arena, counts, UNKNOWN);
    assert_near(readouts_find(figures, "IPC")->value, 1.5, 0);
    assert_near(readouts_find(figures, "cache misses/1k instr")->value, 2, 0);
    assert_int_equal(readouts_find(figures, "cache misses/1k instr")->mark, MARK_SCALED);
    assert_int_equal(figures.count, COUNT_OF(at) + 2);

    at[0].reason = "multiplexed and not scaled";
    assert_null(readouts_find(readouts_with_derived(&arena, counts, UNKNOWN), "IPC"));
}

RUN_TESTS(CASE(scaling_neither_truncates_nor_overflows), CASE(an_estimate_says_so),
          CASE(a_group_that_never_ran_has_no_value), CASE(an_interval_has_its_own_times),
          CASE(ratios_need_whole_counts_of_the_same_modes))
