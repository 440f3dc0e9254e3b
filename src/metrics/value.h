/* A number as programs print it: 1.2ms, 35.1k, 1,234,567.8. */
#pragma once

#include <stdbool.h>

struct printed_value {
    double number;
    bool is_time; /* then in nanoseconds */
};

/* `unit` is that of a bare number, or NULL. False if the text is no number, or is ambiguous. */
bool value_parse(const char *text, const char *unit, struct printed_value *value);

bool unit_is_time(const char *unit);
