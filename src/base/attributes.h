/* What the compiler is told about functions and parameters. */
#pragma once

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define IGNORED __attribute__((unused))
