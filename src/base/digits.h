/* Whole numbers as text, far faster than by printf: a time series is made of them. */
#pragma once

#include <stdint.h>

struct digits {
    char room[sizeof "18446744073709551615"];
};

/* The results point into `digits`. */
static inline char *digits_of(struct digits *digits, uint64_t value)
{
    char *first = digits->room + sizeof digits->room - 1;

    *first = '\0';
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    return first;
}

static inline char *signed_digits_of(struct digits *digits, int64_t value)
{
    char *first = digits_of(digits, value < 0 ? -(uint64_t)value : (uint64_t)value);

    if (value < 0)
        *--first = '-';
    return first;
}

/* The results last to the end of the block. */
#define DIGITS(value) digits_of(&(struct digits){{0}}, value)
#define SIGNED_DIGITS(value) signed_digits_of(&(struct digits){{0}}, value)
