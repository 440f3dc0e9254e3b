/* Errors travel up as values: an exit status, and a message with a cause and a remedy. */
#pragma once

#include <stdbool.h>

#include "base/attributes.h"

enum status {
    STATUS_OK = 0,
    STATUS_WORKLOAD_FAILED = 1,
    STATUS_LIMIT_BROKEN = 3,
    STATUS_LIMIT_UNSETTLED = 4,
    STATUS_USAGE = 64,
    STATUS_BAD_DATA = 65,
    STATUS_TIMEOUT = 124,
    STATUS_FAILED = 125,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
};

struct error {
    enum status status;
    char message[1024];
};

/* A message that is too long loses its middle, so that the remedy at its end survives. */
void error_set(struct error *err, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts "CONTEXT: " before the message. */
void error_add_context(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Both are false, for `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_add_context(__VA_ARGS__), false)

/* The remedy, if that errno says that something has run out; and otherwise `usual`. */
const char *errno_remedy(int cause, const char *usual);

/* The one to exit with when both apply. */
enum status status_worse(enum status a, enum status b);
