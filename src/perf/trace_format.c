#include "perf/trace_format.h"

#include <traceevent/event-parse.h>

#include "base/library.h"
#include "perf/tracepoint.h"

#define FUNCTIONS(X) X(tep_alloc) X(tep_free) X(tep_parse_format) X(tep_find_any_field)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} lib;

static bool find_fields(struct arena *arena, struct tep_event *event, struct strings names,
                        struct trace_format *format)
{
    format->id = (uint64_t)event->id;
    format->fields = NEW_ARRAY(arena, struct trace_field, names.count);
    for (size_t i = 0; i < names.count; i++) {
        const struct tep_format_field *field = lib.tep_find_any_field(event, names.at[i]);

        if (!field)
            return false;
        format->fields[i] = (struct trace_field){(size_t)field->offset, (size_t)field->size,
                                                 field->flags & TEP_FIELD_IS_DYNAMIC};
    }
    return true;
}

bool trace_format_read(struct arena *arena, const char *tracepoint, struct strings names,
                       struct trace_format *format, struct error *err)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
    SCOPED_ARENA(scratch);
    const char *text = tracepoint_describe(&scratch, tracepoint);
    struct tep_event *event = NULL;

    if (!text)
        return FAIL(err, STATUS_FAILED,
                    "this user cannot read the kernel's tracepoints. Run it as root, and outside "
                    "any container that hides tracefs");
    if (!library_load("libtraceevent.so.1", "libtraceevent1", symbols, COUNT_OF(symbols), err))
        return false;

    struct tep_handle *parser = memory_checked(lib.tep_alloc());
    const bool found = lib.tep_parse_format(parser, &event, text, strlen(text), "any") == 0 &&
                       find_fields(arena, event, names, format);
    lib.tep_free(parser);
    return found || FAIL(err, STATUS_FAILED,
                         "the tracepoint %s lacks fields that perfgroup needs. Try a later release",
                         tracepoint);
}
