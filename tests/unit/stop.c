/* The stop rule, without processes. */
#include "unit.h"

#include <ctype.h>

#include "run/state/stop_rule.h"

/*
 * `roles` has a letter for each workload: measured, background or attached. `events` are exits by
 * index, a failure if '!' follows, or a budget that is reached if '$' does. The result has a word
 * for each: "again", "-", or how the run ended.
 */
static const char *play(struct arena *arena, struct plan plan, const char *roles,
                        const char *events)
{
    struct strings words = {0};

    plan.stop.completions = plan.stop.completions ? plan.stop.completions : 1;
    for (; *roles; roles++)
        APPEND(arena, plan.workloads, plan.count,
               {.role = *roles == 'b' ? ROLE_BACKGROUND : ROLE_MEASURED,
                .target.kind = *roles == 'a' ? TARGET_PROCESS : TARGET_CHILD});

    struct stop_rule rule = stop_rule_for(arena, &plan);
    for (; *events; events++) {
        const size_t index = (size_t)(*events - '0');

        if (!isdigit(*events))
            continue;

        const enum ending foreseen = stop_foresee(&rule, index);
        const struct stop_action action =
            events[1] == '$' ? (struct stop_action){stop_on_budget(&rule, index), false}
                             : stop_on_exit(&rule, index, events[1] == '!');
        if (foreseen != ENDING_NONE)
            assert_int_not_equal(action.ending, ENDING_NONE);
        strings_add(arena, &words,
                    action.ending    ? ending_name(action.ending)
                    : action.restart ? "again"
                                     : "-");
    }
    return strings_join(arena, words, " ");
}

#define PLAYS(roles, events, expected, ...) \
    assert_string_equal(play(&arena, (struct plan){.stop = {__VA_ARGS__}}, roles, events), expected)

TEST(first_all_and_named)
{
    SCOPED_ARENA(arena);

    PLAYS("mm", "1", "first-exit", .until = UNTIL_FIRST);
    PLAYS("mm", "1!", "first-exit", .until = UNTIL_FIRST);
    PLAYS("mmm", "2!01", "- - all-exited", .until = UNTIL_ALL);
    PLAYS("mmm", "01", "- named-exit", .until = UNTIL_NAMED, .until_index = 1);
}

TEST(restarts)
{
    SCOPED_ARENA(arena);

    PLAYS("mm", "00011", "again again again again all-exited", .until = UNTIL_ALL, .restart = true,
          .completions = 2);
    PLAYS("mm", "00!", "again failure", .until = UNTIL_ALL, .restart = true);
    PLAYS("mm", "001", "again again named-exit", .until = UNTIL_NAMED, .until_index = 1,
          .restart = true);
    PLAYS("m", "000", "again again again", .until = UNTIL_ALL, .restart = true,
          .completions = ENDLESS);
}

TEST(background_never_holds_up_the_end)
{
    SCOPED_ARENA(arena);

    PLAYS("bm", "001", "again again first-exit", .until = UNTIL_FIRST);
    PLAYS("bm", "1", "all-exited", .until = UNTIL_ALL);
    PLAYS("bm", "0!", "failure", .until = UNTIL_ALL);
}

TEST(attached_processes)
{
    SCOPED_ARENA(arena);

    PLAYS("ma", "1", "first-exit", .until = UNTIL_FIRST);
    PLAYS("ma", "0", "all-exited", .until = UNTIL_ALL);
    PLAYS("aa", "01", "- all-exited", .until = UNTIL_ALL);
    PLAYS("ma", "1", "-", .until = UNTIL_ALL, .restart = true);
}

TEST(budgets)
{
    SCOPED_ARENA(arena);

    PLAYS("mmb", "0$01$", "- - budget", .until = UNTIL_ALL, .budget = 5);
    PLAYS("mm", "0$1", "- all-exited", .until = UNTIL_ALL, .budget = 5);
    PLAYS("mm", "0$011$", "- again again budget", .until = UNTIL_ALL, .budget = 5, .restart = true);
}

RUN_TESTS(CASE(first_all_and_named), CASE(restarts), CASE(background_never_holds_up_the_end),
          CASE(attached_processes), CASE(budgets))
