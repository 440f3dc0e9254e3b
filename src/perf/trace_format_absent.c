/* In place of trace_format.c, after configure --without-traceevent. */
#include "perf/trace_format.h"

#include "base/library.h"

bool trace_format_read(IGNORED struct arena *arena, IGNORED const char *tracepoint,
                       IGNORED struct strings names, IGNORED struct trace_format *format,
                       struct error *err)
{
    return library_left_out("traceevent", "trace the scheduler", err);
}
