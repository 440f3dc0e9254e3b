/* What every unit test shares. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE cmocka_unit_test

#define RUN_TESTS(...)                                         \
    int main(void)                                             \
    {                                                          \
        const struct CMUnitTest tests[] = {__VA_ARGS__};       \
                                                               \
        cmocka_set_message_output(CM_OUTPUT_TAP);              \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0; \
    }

#define assert_contains(text, part)                  \
    do {                                             \
        if (!strstr(text, part))                     \
            fail_msg("'%s' lacks '%s'", text, part); \
    } while (0)

#define assert_near(value, truth, tolerance)                                               \
    do {                                                                                   \
        const double near_value = (value);                                                 \
        if (!(near_value >= (truth) - (tolerance) && near_value <= (truth) + (tolerance))) \
            fail_msg("%s is %.9g, not %.9g", #value, near_value, (double)(truth));         \
    } while (0)
