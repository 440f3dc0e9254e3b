#include "report/study/platforms.h"

#include <inttypes.h>
#include <math.h>

static void put(struct translation *t, const char *key, const char *name, const char *value)
{
    params_add(t->arena, &t->settings, name, value);
    strings_include(t->arena, &t->covered, key);
}

static void put_number(struct translation *t, const char *key, const char *name, uint64_t value)
{
    if (value)
        put(t, key, name, arena_printf(t->arena, "%" PRIu64, value));
}

/* All three have perfgroup's period of 100 ms by default, so only the digits can differ. */
static bool quota_is_whole(double cpus, double parts_of_a_cpu)
{
    return cpus > 0 && fabs(cpus * parts_of_a_cpu - round(cpus * parts_of_a_cpu)) < 1e-6;
}

static void translate_scheduling(struct translation *t, struct scheduling s)
{
    if (s.has_nice)
        put(t, "nice", "Nice", arena_printf(t->arena, "%d", s.nice));
    if (s.sched)
        put(t, "sched", "CPUSchedulingPolicy", sched_class_name(s.sched));
    put_number(t, "sched", "CPUSchedulingPriority", s.priority);
    if (s.io)
        put(t, "ionice", "IOSchedulingClass", s.io == IO_IDLE ? "idle" : "best-effort");
    if (s.io == IO_BEST_EFFORT)
        put(t, "ionice", "IOSchedulingPriority", arena_printf(t->arena, "%u", s.io_level));
}

static void translate_for_systemd(struct translation *t, const struct controls *controls,
                                  const char *cpus)
{
    const struct limits limits = controls->limits;

    /* The second keeps a program from moving itself, but needs cgroup v2. */
    if (*cpus) {
        put(t, "cpus", "CPUAffinity", cpus);
        put(t, "cpus", "AllowedCPUs", cpus);
    }
    translate_scheduling(t, controls->scheduling);
    put_number(t, "cpu_weight", "CPUWeight", limits.cpu_weight);
    if (quota_is_whole(limits.cpu_max, 10000))
        put(t, "cpu_max", "CPUQuota", arena_printf(t->arena, "%.10g%%", 100 * limits.cpu_max));
    put_number(t, "memory_max", "MemoryMax", limits.memory_max);
    put_number(t, "memory_high", "MemoryHigh", limits.memory_high);
    if (limits.io_max)
        strings_add(t->arena, &t->remarks,
                    "For io_max, give IOReadBandwidthMax and IOWriteBandwidthMax for each disk.");
}

static void print_drop_in(FILE *out, struct params settings)
{
    fputs("[Service]\n", out);
    for (size_t i = 0; i < settings.names.count; i++)
        fprintf(out, "%s=%s\n", settings.names.at[i], settings.values.at[i]);
}

static void remark_on_weight(struct translation *t, struct limits limits)
{
    if (limits.cpu_weight)
        strings_add(t->arena, &t->remarks,
                    "A container's weight comes from CPU shares, which runc converts in another "
                    "way since 1.3.2.");
}

static void translate_for_docker(struct translation *t, const struct controls *controls,
                                 const char *cpus)
{
    enum {
        LEAST_MEMORY = 6 << 20
    };
    const struct limits limits = controls->limits;

    if (*cpus)
        put(t, "cpus", "--cpuset-cpus", cpus);
    if (limits.cpu_max > 0)
        put(t, "cpu_max", "--cpus", arena_printf(t->arena, "%.10g", limits.cpu_max));
    /* Without the second, it would limit swap too. */
    if (limits.memory_max >= LEAST_MEMORY) {
        put_number(t, "memory_max", "--memory", limits.memory_max);
        put(t, "memory_max", "--memory-swap", "-1");
    }
    remark_on_weight(t, limits);
    if (limits.io_max)
        strings_add(t->arena, &t->remarks,
                    "For io_max, give --device-read-bps and --device-write-bps for each disk.");
}

static void print_options(FILE *out, struct params settings)
{
    for (size_t i = 0; i < settings.names.count; i++)
        fprintf(out, "%s=%s%c", settings.names.at[i], settings.values.at[i],
                i + 1 < settings.names.count ? ' ' : '\n');
}

static void translate_for_kubernetes(struct translation *t, const struct controls *controls,
                                     IGNORED const char *cpus)
{
    const struct limits limits = controls->limits;

    if (quota_is_whole(limits.cpu_max, 1000))
        put(t, "cpu_max", "cpu", arena_printf(t->arena, "%.0fm", 1000 * limits.cpu_max));
    put_number(t, "memory_max", "memory", limits.memory_max);
    remark_on_weight(t, limits);
    strings_add(t->arena, &t->remarks,
                "The container's request for CPU sets its weight, so that may differ from the "
                "study's.");
}

static void print_resources(FILE *out, struct params settings)
{
    fputs(settings.names.count ? "resources:\n  limits:\n" : "resources: {}\n", out);
    for (size_t i = 0; i < settings.names.count; i++)
        fprintf(out, "    %s: \"%s\"\n", settings.names.at[i], settings.values.at[i]);
}

const struct platform *platform_of(enum format format)
{
    static const struct platform systemd = {
        translate_for_systemd, print_drop_in,
        "Add these settings to its unit, with 'systemctl edit'.", "\n"};
    static const struct platform docker = {translate_for_docker, print_options,
                                           "Give these options to 'docker run'.", "\n"};
    static const struct platform kubernetes = {translate_for_kubernetes, print_resources,
                                               "Add these settings to its container.", "---\n"};

    return format == FORMAT_SYSTEMD ? &systemd : format == FORMAT_DOCKER ? &docker : &kubernetes;
}
