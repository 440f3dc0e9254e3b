#include "machine/host.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/affinity.h"

#define CPUS "/sys/devices/system/cpu"

int32_t host_paranoid(void)
{
    return (int32_t)file_number("/proc/sys/kernel/perf_event_paranoid", PARANOID_UNKNOWN);
}

static enum tristate read_switch(const char *path, bool inverted)
{
    const int64_t value = file_number(path, UNKNOWN);

    if (value == UNKNOWN)
        return STATE_UNKNOWN;
    return (value != 0) != inverted ? STATE_ON : STATE_OFF;
}

/* The first CPU's entry is enough, and the whole file is slow to make on large machines. */
static const char *read_cpuinfo(struct arena *arena)
{
    enum {
        ENOUGH = 2500
    };
    SCOPED_FD fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    char *text = NEW_ARRAY(arena, char, ENOUGH + 2);

    text[0] = '\n';
    return fd >= 0 && read(fd, text + 1, ENOUGH) > 0 ? text : "";
}

static const char *cpuinfo_field(struct arena *arena, const char *cpuinfo, const char *key)
{
    const char *line = strstr(cpuinfo, arena_printf(arena, "\n%s\t", key));
    const char *value = line ? strstr(line, ": ") : NULL;

    return value ? arena_strndup(arena, value + 2, strcspn(value + 2, "\n")) : NULL;
}

static const char *cpu_model(struct arena *arena, const char *cpuinfo, const char *architecture)
{
    const char *name = cpuinfo_field(arena, cpuinfo, "model name");
    const char *arm_maker = cpuinfo_field(arena, cpuinfo, "CPU implementer");
    const char *arm_part = cpuinfo_field(arena, cpuinfo, "CPU part");

    if (!name && arm_maker && arm_part)
        name =
            arena_printf(arena, "%s, implementer %s, part %s", architecture, arm_maker, arm_part);
    if (!name)
        name = cpuinfo_field(arena, cpuinfo, "cpu");
    return name ? name : arena_strdup(arena, architecture);
}

bool host_is_zen(void)
{
    enum {
        FIRST_ZEN_FAMILY = 0x17
    };
    SCOPED_ARENA(scratch);
    const char *cpuinfo = read_cpuinfo(&scratch);
    const char *vendor = cpuinfo_field(&scratch, cpuinfo, "vendor_id");
    const char *family = cpuinfo_field(&scratch, cpuinfo, "cpu family");

    return vendor && family && (same(vendor, "AuthenticAMD") || same(vendor, "HygonGenuine")) &&
           strtol(family, NULL, 10) >= FIRST_ZEN_FAMILY;
}

static const char *virtualization(struct arena *arena, const char *cpuinfo)
{
    const char *flags = cpuinfo_field(arena, cpuinfo, "flags");

    /* x86 has a flag for it. Elsewhere a guest is known only by what it is told. */
    if (flags && !strstr(flags, " hypervisor"))
        return "none";

    const char *named = file_text(arena, "/sys/hypervisor/type");
    if (named && *named)
        return named;

    const char *clocks =
        file_text(arena, "/sys/devices/system/clocksource/clocksource0/available_clocksource");
    if (clocks && strstr(clocks, "kvm-clock"))
        return "kvm";
    if (clocks && strstr(clocks, "hyperv"))
        return "hyper-v";

    const char *board = file_text(arena, "/proc/device-tree/compatible");
    const char *vendor = file_text(arena, "/sys/class/dmi/id/sys_vendor");
    if ((board && same(board, "linux,dummy-virt")) || (vendor && same(vendor, "QEMU")))
        return "qemu";
    return flags ? "hypervisor" : NULL;
}

static const char *governors(struct arena *arena)
{
    const struct strings policies = file_list(arena, CPUS "/cpufreq");
    struct strings found = {0};

    for (size_t i = 0; i < policies.count; i++) {
        const char *name = file_text(arena, CPUS "/cpufreq/%s/scaling_governor", policies.at[i]);

        if (name)
            strings_include(arena, &found, name);
    }
    return found.count ? strings_join(arena, found, ",") : NULL;
}

void host_read(struct arena *arena, struct host *host)
{
    const char *cpuinfo = read_cpuinfo(arena);
    const char *load = file_text(arena, "/proc/loadavg");
    struct utsname system = {0};

    uname(&system);
    *host = (struct host){
        .name = arena_strdup(arena, system.nodename),
        .kernel = arena_strdup(arena, system.release),
        .cpu = cpu_model(arena, cpuinfo, system.machine),
        .version = PACKAGE_VERSION,
        .online = cpus_online(arena),
        .isolated = cpuset_parse(arena, file_text(arena, CPUS "/isolated")),
        .paranoid = host_paranoid(),
        .nmi_watchdog = read_switch("/proc/sys/kernel/nmi_watchdog", false),
        .turbo = read_switch(CPUS "/intel_pstate/no_turbo", true),
        .smt = read_switch(CPUS "/smt/active", false),
        .governor = governors(arena),
        .virtualization = virtualization(arena, cpuinfo),
        .load = load ? strtod(load, NULL) : UNKNOWN,
        .pmu_counters = UNKNOWN,
    };
    if (host->turbo == STATE_UNKNOWN)
        host->turbo = read_switch(CPUS "/cpufreq/boost", false);
}

static const char *or_unknown(const char *text)
{
    return text ? text : "unknown";
}

struct host_facts host_facts(struct arena *arena, const struct host *host)
{
    static const char *const states[] = {"unknown", "off", "on"};

    return (struct host_facts){{
        {"CPU model", or_unknown(host->cpu)},
        {"online CPUs", cpuset_format(arena, host->online)},
        {"isolated CPUs", host->isolated.count ? cpuset_format(arena, host->isolated) : "none"},
        {"SMT", states[host->smt]},
        {"turbo", states[host->turbo]},
        {"governor", or_unknown(host->governor)},
        {"virtualisation", or_unknown(host->virtualization)},
        {"PMU", host->pmu
                    ? arena_printf(arena, "%s with %d counters", host->pmu, host->pmu_counters)
                    : "none"},
        {"NMI watchdog", states[host->nmi_watchdog]},
        {"perf_event_paranoid", host->paranoid == PARANOID_UNKNOWN
                                    ? "unknown"
                                    : arena_printf(arena, "%d", host->paranoid)},
        {"kernel", or_unknown(host->kernel)},
        {"version of perfgroup", or_unknown(host->version)},
    }};
}

struct strings host_differences(struct arena *arena, const struct host *a, const struct host *b)
{
    const struct host_facts ours = host_facts(arena, a);
    const struct host_facts theirs = host_facts(arena, b);
    struct strings differences = {0};

    for (size_t i = 0; i < COUNT_OF(ours.at); i++)
        if (!same(ours.at[i].value, theirs.at[i].value))
            strings_add(arena, &differences, ours.at[i].name);
    return differences;
}

static struct host host_copy(struct arena *arena, struct host host)
{
    const char **texts[] = {&host.name,     &host.kernel,         &host.cpu, &host.version,
                            &host.governor, &host.virtualization, &host.pmu};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? arena_strdup(arena, *texts[i]) : NULL;
    host.online.at = arena_copy(arena, host.online.at, host.online.count, sizeof(uint32_t));
    host.isolated.at = arena_copy(arena, host.isolated.at, host.isolated.count, sizeof(uint32_t));
    return host;
}

void host_list_add(struct arena *arena, struct host_list *list, const struct host *host)
{
    SCOPED_ARENA(scratch);
    size_t i = 0;

    while (i < list->count && host_differences(&scratch, &list->at[i].host, host).count)
        i++;
    if (i == list->count)
        APPEND(arena, list->at, list->count, {.host = host_copy(arena, *host)});
    strings_include(arena, &list->at[i].names, host->name);
}
