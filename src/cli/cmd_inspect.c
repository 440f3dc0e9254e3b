/* `perfgroup list` and `perfgroup check`, which look at the machine and change nothing. */
#include <stddef.h>

#include "base/quantity.h"
#include "cli/arguments.h"
#include "load/known.h"
#include "machine/affinity.h"
#include "machine/cputime.h"
#include "machine/hwloc.h"
#include "output/destination.h"
#include "report/machine/check.h"
#include "report/machine/events.h"
#include "report/machine/verification.h"

struct inspection {
    bool names_only, verify;
    const char *pattern, *known_work;
    enum format format;
};

#define AT(field) offsetof(struct inspection, field)
#define FORMATS (FORMAT_BIT(FORMAT_TABLE) | FORMAT_BIT(FORMAT_JSON))

static const struct option_def list_options[] = {
    {"names", 0, NULL, OPTION_FLAG, AT(names_only),
     .doc = "Print just the events' names, a line each, and try none"},
    {"format", 0, "FORMAT", OPTION_FORMAT, AT(format), "Write", .formats = FORMATS},
    {0},
};

static const struct syntax list_syntax = {
    {list_options},
    "[PATTERN]",
    .doc = "Show events, and whether this user can count each here.\vPATTERN is part of a name, a "
           "wildcard, or a kind: software, hardware, cache, set, pmu, native, tracepoint.",
};

static const struct option_def check_options[] = {
    {"verify", 0, NULL, OPTION_FLAG, AT(verify), .doc = "Count work of known size, and compare"},
    {"format", 0, "FORMAT", OPTION_FORMAT, AT(format), "Write", .formats = FORMATS},
    {KNOWN_WORK_OPTION, 0, "TURNS,PAGES", OPTION_TEXT, AT(known_work), .doc = ""},
    {0},
};

static const struct syntax check_syntax = {
    {check_options},
    .doc = "Say what this machine can measure, and what will add noise.\vIt changes nothing.",
};

static bool read_list_options(const struct command *command, struct inspection *inspection,
                              struct error *err)
{
    struct arguments arguments;

    if (!arguments_read(command, &list_syntax, inspection, &arguments, err))
        return false;
    if (arguments.operands.count > 1)
        return FAIL(err, STATUS_USAGE, "it takes one pattern. Put a wildcard in quotes");
    inspection->pattern = arguments.operands.count ? arguments.operands.at[0] : NULL;
    return !(inspection->names_only && inspection->format) ||
           FAIL(err, STATUS_USAGE, "--names contradicts --format. Leave one out");
}

struct conclusion command_list(const struct command *command)
{
    struct inspection inspection = {0};
    struct error err;
    SCOPED_BUFFER(buffer);

    if (!read_list_options(command, &inspection, &err))
        return conclusion_of(&err);

    const struct catalog catalog = catalog_find(command->arena, command->pmus, inspection.pattern);
    if (!inspection.names_only)
        catalog_try_all(command->arena, command->pmus, catalog);
    if (inspection.names_only)
        events_print_names(buffer.stream, catalog);
    else if (inspection.format == FORMAT_JSON)
        events_print_json(buffer.stream, catalog);
    else if (catalog.count)
        events_print_table(destination_page(&buffer, NULL), catalog, !inspection.pattern);
    else
        page_paragraph(destination_page(&buffer, NULL), STYLE_PLAIN, "",
                       arena_printf(command->arena, "No event that this user can see matches '%s'.",
                                    inspection.pattern));
    return destination_write(&buffer, NULL, &err) ? (struct conclusion){0} : conclusion_of(&err);
}

static double busy_share(struct arena *arena, struct cpuset cpus)
{
    const struct cpu_times before = cpu_times_read(arena);
    struct cpu_time first;
    struct cpu_time second;

    clock_sleep(30 * CPU_TIME_STEP);

    const struct cpu_times after = cpu_times_read(arena);
    if (!cpu_times_sum(&before, cpus, &first) || !cpu_times_sum(&after, cpus, &second))
        return UNKNOWN;

    const double idle = (double)(second.idle_ns - first.idle_ns) /
                        ((double)(after.at_ns - before.at_ns) * (double)cpus.count);
    return idle < 1 ? 1 - idle : 0;
}

static struct conclusion do_known_work(struct arena *arena, const char *amounts)
{
    const struct strings parts = strings_split(arena, amounts, ',');
    struct known_work work;
    struct error err;

    return parse_count(parts.at[0], &work.turns, &err) &&
                   parse_count(parts.at[parts.count - 1], &work.pages, &err) &&
                   known_work_do(work, &err)
               ? (struct conclusion){0}
               : conclusion_of(&err);
}

static struct conclusion verify(const struct command *command, enum format format)
{
    const struct plan base = plan_start(command->environment);
    struct verification verification = {0};
    struct host host;
    struct error err;
    SCOPED_BUFFER(buffer);
    struct supervisor *supervisor = supervisor_start(command->caller, command->pmus, &err);

    if (!supervisor)
        return conclusion_of(&err);
    host_read(command->arena, &host);
    catalog_probe_pmu(command->pmus, &host);

    const struct conclusion conclusion =
        verify_counters(command->arena, supervisor, command->pmus, &base, &host, &verification);
    if (format == FORMAT_JSON)
        verification_print_json(buffer.stream, &verification, &host);
    else
        verification_print_table(destination_page(&buffer, NULL), &verification, &host);
    supervisor_end(supervisor);
    if (conclusion.status != STATUS_OK || conclusion.signal)
        return conclusion;
    if (!destination_write(&buffer, NULL, &err))
        return conclusion_of(&err);
    return (struct conclusion){.status = verification_count(&verification, TEST_FAILED)
                                             ? STATUS_WORKLOAD_FAILED
                                             : STATUS_OK};
}

struct conclusion command_check(const struct command *command)
{
    struct inspection inspection = {0};
    struct error err;

    if (!arguments_read(command, &check_syntax, &inspection, &(struct arguments){0}, &err))
        return conclusion_of(&err);
    if (inspection.known_work)
        return do_known_work(command->arena, inspection.known_work);
    if (inspection.verify)
        return verify(command, inspection.format);

    struct machine_check machine_check = {
        .allowed = affinity_get(command->arena, 0),
        .software = catalog_try(command->arena, command->pmus, "page-faults"),
        .kernel = catalog_try(command->arena, command->pmus, "page-faults:k"),
        .hardware = catalog_try(command->arena, command->pmus, "cycles"),
    };
    SCOPED_BUFFER(buffer);

    host_read(command->arena, &machine_check.host);
    catalog_probe_pmu(command->pmus, &machine_check.host);
    if (!topology_load(command->arena, &machine_check.topology, &err))
        machine_check.no_topology = arena_strdup(command->arena, err.message);
    machine_check.busy = busy_share(command->arena, machine_check.allowed);
    if (inspection.format == FORMAT_JSON)
        machine_check_print_json(buffer.stream, &machine_check);
    else
        machine_check_print_table(destination_page(&buffer, NULL), &machine_check);
    return destination_write(&buffer, NULL, &err) ? (struct conclusion){0} : conclusion_of(&err);
}
