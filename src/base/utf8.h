/*
 * Text from users may hold any bytes. These make it fit for a report, with libunistring.
 */
#pragma once

#include <locale.h>
#include <stdint.h>

#include "base/arena.h"

/* The length of the well-formed character at `text`, or 0 if there is none. */
size_t utf8_decode(const char *text, uint32_t *code);
bool utf8_valid(const char *text);
bool utf8_is_space(uint32_t code);

/* With U+FFFD for each byte that is no part of a character. */
const char *utf8_repair(struct arena *arena, const char *text);

/* For terminals: with \xNN for such bytes, control characters and marks of direction. */
const char *utf8_printable(struct arena *arena, const char *text);

/* For a field of a file: repaired, and with \xNN for controls but tabs and line ends. */
const char *utf8_for_field(struct arena *arena, const char *text);

/* The columns that printable text takes on a terminal. */
size_t utf8_width(const char *text);

/* How many bytes of printable text fit in `columns`. */
size_t utf8_fit(const char *text, size_t columns);

/* Made printable, and cut with "..." if it is wider than `columns`, which is at least 3. */
const char *utf8_shorten(struct arena *arena, const char *text, size_t columns);

/*
 * To the end of the scope, the C library takes this thread's text as UTF-8, in regex.h above all.
 */
#define SCOPED_UTF8_LOCALE                                                            \
    __attribute__((cleanup(utf8_leave_locale))) IGNORED const locale_t outer_locale = \
        utf8_enter_locale()

locale_t utf8_enter_locale(void);
void utf8_leave_locale(const locale_t *outer);
