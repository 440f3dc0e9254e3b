#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/arena.h"

static void store(struct error *err, const char *text)
{
    const size_t length = strlen(text);
    const int half = (int)sizeof err->message / 2 - 4;

    if (length < sizeof err->message)
        memcpy(err->message, text, length + 1);
    else
        snprintf(err->message, sizeof err->message, "%.*s...%.*s", half, text, half,
                 text + length - half);
}

void error_set(struct error *err, enum status status, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    store(err, arena_vprintf(&scratch, format, args));
    va_end(args);
    err->status = status;
}

void error_add_context(struct error *err, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    const char *context = arena_vprintf(&scratch, format, args);
    va_end(args);
    store(err, arena_printf(&scratch, "%s: %s", context, err->message));
}

static int gravity(enum status status)
{
    switch (status) {
    case STATUS_OK:
        return 0;
    case STATUS_LIMIT_UNSETTLED:
        return 1;
    case STATUS_LIMIT_BROKEN:
        return 2;
    case STATUS_WORKLOAD_FAILED:
        return 3;
    case STATUS_TIMEOUT:
        return 4;
    case STATUS_CANNOT_EXECUTE:
    case STATUS_NOT_FOUND:
        return 5;
    case STATUS_FAILED:
    case STATUS_BAD_DATA:
    case STATUS_USAGE:
        break;
    }
    return 6;
}

enum status status_worse(enum status a, enum status b)
{
    return gravity(b) > gravity(a) ? b : a;
}

const char *errno_remedy(int cause, const char *usual)
{
    switch (cause) {
    case EMFILE:
    case ENFILE:
        return "Raise the limit on open files (ulimit -Hn)";
    case ENOMEM:
        return "Free some memory, or raise ulimit -v";
    case EFBIG:
        return "Raise the limit on file size (ulimit -f)";
    case ENOSPC:
    case EDQUOT:
        return "Make room, or choose another place";
    default:
        return usual;
    }
}
