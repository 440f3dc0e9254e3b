/* Numbers for people to read. None depends on the locale. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* "1,234,567". */
const char *format_grouped(struct arena *arena, uint64_t value);

/* With about four significant digits: "812.0 ms", "1.235 s"; "93.5 MiB"; "1.235M". */
const char *format_duration(struct arena *arena, double ns);
const char *format_bytes(struct arena *arena, double bytes);
const char *format_brief(struct arena *arena, double value);

/* Roughly, for a wait: "40 s", "12 min", "3.5 h". */
const char *format_time_span(struct arena *arena, double seconds);
