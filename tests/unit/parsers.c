/* Quantities, CPU maps, command specs and parameters. */
#include "unit.h"

#include "base/quantity.h"
#include "base/random.h"
#include "base/shell.h"
#include "base/units.h"
#include "base/utf8.h"
#include "plan/cpumap.h"
#include "plan/params.h"
#include "plan/spec.h"

TEST(durations_are_exact)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"500ms", 500000000}, {"1.5s", 1500000000}, {"2m", 120 * SECOND}, {"1h", 3600 * SECOND},
        {"0.1", 100000000},   {"3", 3 * SECOND},    {"1e-3", 1000000},    {"0", 0}};
    static const char *const bad[] = {"", "-1", "1x", "s", "1,5", "nan", "1e30", "1.2.3", "0x10"};
    struct error err;
    int64_t ns;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(parse_duration(cases[i].text, &ns, &err));
        assert_int_equal(ns, cases[i].ns);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_duration(bad[i], &ns, &err));
        assert_int_equal(err.status, STATUS_USAGE);
    }
}

TEST(counts_are_decimal_and_sizes_binary)
{
    static const char *const same_count[] = {"5000000000", "5e9", "5G", "5000M", "0.005T"};
    struct error err;
    uint64_t value;

    for (size_t i = 0; i < COUNT_OF(same_count); i++) {
        assert_true(parse_count(same_count[i], &value, &err));
        assert_int_equal(value, 5000000000);
    }
    assert_true(parse_count("9007199254740993", &value, &err));
    assert_int_equal(value, 9007199254740993);
    assert_false(parse_count("1.5", &value, &err));
    assert_false(parse_count("99999999999999999999", &value, &err));
    assert_true(parse_size("256K", &value, &err));
    assert_int_equal(value, 256 << 10);
    assert_true(parse_size("1.5MiB", &value, &err));
    assert_int_equal(value, 3 << 19);
}

static const char *map_of(struct arena *arena, const char *text, size_t wanted)
{
    const struct cpu_map_request request = {cpuset_parse(arena, "2,4-5"),
                                            cpuset_parse(arena, "0-7,5000"), wanted};
    struct cpu_map map = {0};
    struct strings entries = {0};
    struct error err;

    if (!cpu_map_parse(arena, text, &request, &map, &err))
        return arena_printf(arena, "status %d", err.status);
    for (size_t i = 0; i < map.count && i < wanted; i++)
        strings_add(arena, &entries, cpuset_format(arena, map.entries[i]));
    return strings_join(arena, entries, " ");
}

TEST(cpu_maps)
{
    SCOPED_ARENA(arena);

    assert_string_equal(map_of(&arena, "2,0,0", 3), "2 0 0");
    assert_string_equal(map_of(&arena, "4-7", 4), "4 5 6 7");
    assert_string_equal(map_of(&arena, "*", 3), "2 4 5");
    assert_string_equal(map_of(&arena, "0-3:4,6", 2), "0-3 4,6");
    assert_string_equal(map_of(&arena, "0-3:", 1), "0-3");
    assert_string_equal(map_of(&arena, "0x3,5000,", 2), "3 5000");
    assert_string_equal(map_of(&arena, "1,99", 1), "1");
    assert_string_equal(map_of(&arena, "1,99", 2), "status 125");
    assert_string_equal(map_of(&arena, "0-1000000:", 1), "status 125");
    assert_string_equal(map_of(&arena, "3-1", 1), "status 64");
    assert_string_equal(map_of(&arena, "1,,2", 2), "status 64");
    assert_string_equal(map_of(&arena, "", 1), "status 64");
}

TEST(specs)
{
    SCOPED_ARENA(arena);
    struct plan plan = plan_start(NULL);
    struct error err;

    assert_true(specs_parse(&arena, strings_split(&arena, "@d xz @x < in -- sort --", ' '), "--",
                            &plan, &err));
    assert_int_equal(plan.count, 2);
    assert_string_equal(plan.workloads[0].dir, "d");
    assert_string_equal(plan.workloads[0].input, "in");
    assert_string_equal(strings_join(&arena, plan.workloads[0].argv, " "), "xz @x");
    assert_null(plan.workloads[1].input);
    assert_false(specs_parse(&arena, strings_split(&arena, "< in", ' '), "--", &plan, &err));
    assert_false(specs_parse(&arena, strings_split(&arena, "cat <", ' '), "--", &plan, &err));
}

TEST(only_declared_parameters_are_filled)
{
    SCOPED_ARENA(arena);
    const struct params params = {strings_split(&arena, "n,size", ','),
                                  strings_split(&arena, "{size},8M", ',')};

    assert_string_equal(params_fill(&arena, params, "{size} {n} {{size}} {other} {{x}} ${n {"),
                        "8M {size} {size} {other} {{x}} ${n {");
}

TEST(numbers_for_people)
{
    SCOPED_ARENA(arena);

    assert_string_equal(format_grouped(&arena, UINT64_MAX), "18,446,744,073,709,551,615");
    assert_string_equal(format_grouped(&arena, 999), "999");
    assert_string_equal(format_duration(&arena, 812e6), "812.0 ms");
    assert_string_equal(format_duration(&arena, 999.99e6), "1.000 s");
    assert_string_equal(format_bytes(&arena, 3 << 19), "1.500 MiB");
    assert_string_equal(format_brief(&arena, 1234567), "1.235M");
}

TEST(any_bytes_become_text)
{
    SCOPED_ARENA(arena);

    assert_string_equal(utf8_repair(&arena, "a\xff\xc3\xa9"), "a\xef\xbf\xbd\xc3\xa9");
    assert_false(utf8_valid("\xed\xa0\x80"));
    assert_false(utf8_valid("\xc0\xaf"));
    assert_string_equal(utf8_printable(&arena, "\033[1m"), "\\x1b[1m");
    assert_string_equal(shell_quoted(&arena, "it's"), "'it'\\''s'");
}

RUN_TESTS(CASE(durations_are_exact), CASE(counts_are_decimal_and_sizes_binary), CASE(cpu_maps),
          CASE(specs), CASE(only_declared_parameters_are_filled), CASE(numbers_for_people),
          CASE(any_bytes_become_text))
