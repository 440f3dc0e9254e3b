#include "report/machine/check.h"

#include "base/clock.h"
#include "base/units.h"
#include "record/json.h"

enum grade {
    GRADE_OK,
    GRADE_NOTE,
    GRADE_WARNING
};

struct finding {
    const char *topic;
    enum grade grade;
    const char *text;
    const char *remedy; /* NULL if it is ok */
};

static struct finding judge_pmu(struct arena *arena, const struct machine_check *c)
{
    const char *name = c->host.pmu ? c->host.pmu : "present";

    if (!c->hardware.reason)
        return (struct finding){"pmu", GRADE_OK,
                                c->host.pmu_counters == UNKNOWN
                                    ? name
                                    : arena_printf(arena, "%s, with %d general counters free", name,
                                                   c->host.pmu_counters),
                                NULL};
    if (c->host.pmu)
        return (struct finding){"pmu", GRADE_WARNING,
                                arena_printf(arena, "%s, but it cannot be used", name),
                                c->hardware.reason};
    return (struct finding){
        "pmu", GRADE_WARNING, "none: no cycles, instructions or cache misses",
        "use bare metal, or a virtual machine with a PMU (qemu -cpu host,pmu=on)"};
}

static struct finding judge_access(struct arena *arena, const struct machine_check *c)
{
    const char *level = c->host.paranoid == PARANOID_UNKNOWN
                            ? "perf_event_paranoid is unknown"
                            : arena_printf(arena, "perf_event_paranoid is %d", c->host.paranoid);

    if (c->software.reason)
        return (struct finding){"paranoid", GRADE_WARNING,
                                arena_printf(arena, "%s: this user can count nothing", level),
                                c->software.reason};
    if (c->kernel.reason)
        return (struct finding){
            "paranoid", GRADE_NOTE,
            arena_printf(arena, "%s: this user counts in user mode only", level),
            "for kernel mode, 'sudo sysctl kernel.perf_event_paranoid=1'; for --system, 0"};
    return (struct finding){
        "paranoid", GRADE_OK,
        arena_printf(arena, "%s: this user counts in user and kernel mode", level), NULL};
}

static struct finding judge_switch(const char *topic, enum tristate state, const char *harm,
                                   const char *remedy)
{
    if (state == STATE_ON)
        return (struct finding){topic, GRADE_NOTE, harm, remedy};
    return (struct finding){topic, GRADE_OK, state == STATE_OFF ? "off" : "the kernel does not say",
                            NULL};
}

static struct finding judge_governor(struct arena *arena, const char *governor)
{
    if (!governor || same(governor, "performance"))
        return (struct finding){"governor", GRADE_OK,
                                governor ? governor : "the kernel does not set the frequency",
                                NULL};
    return (struct finding){"governor", GRADE_WARNING,
                            arena_printf(arena, "%s: the frequency follows the load", governor),
                            "sudo cpupower frequency-set -g performance"};
}

static struct finding judge_virtualization(struct arena *arena, const char *name)
{
    if (!name || same(name, "none"))
        return (struct finding){"virtualization", GRADE_OK, name ? name : "none that shows", NULL};
    return (struct finding){
        "virtualization", GRADE_NOTE,
        arena_printf(arena, "%s: other guests add noise, and the topology may be made up", name),
        "use bare metal or dedicated CPUs; else compare in paired rounds ('perfgroup study')"};
}

static struct finding judge_isolation(struct arena *arena, struct cpuset isolated)
{
    if (isolated.count)
        return (struct finding){
            "isolated", GRADE_OK,
            arena_printf(arena, "CPUs %s; name them with -c", cpuset_format(arena, isolated)),
            NULL};
    return (struct finding){"isolated", GRADE_NOTE, "none: any process may use any CPU",
                            "boot with isolcpus=LIST, and name those CPUs with -c"};
}

static struct finding judge_load(struct arena *arena, const struct machine_check *c)
{
    const char *text =
        c->busy < 0 ? "the kernel does not say"
                    : arena_printf(arena, "%.0f%% of the allowed CPUs just now; load average %.2f",
                                   100 * c->busy, c->host.load);

    if (c->busy < 0.1)
        return (struct finding){"load", GRADE_OK, text, NULL};
    return (struct finding){"load", GRADE_WARNING, text,
                            "stop what else runs, or choose idle CPUs with -c"};
}

enum {
    FINDINGS = 9
};

static const struct finding *findings_of(struct arena *arena, const struct machine_check *c)
{
    const struct finding findings[FINDINGS] = {
        judge_pmu(arena, c),
        judge_access(arena, c),
        judge_switch("nmi_watchdog", c->host.nmi_watchdog, "on: it holds one hardware counter",
                     "sudo sysctl kernel.nmi_watchdog=0"),
        judge_governor(arena, c->host.governor),
        judge_switch("turbo", c->host.turbo,
                     "on: a core runs faster alone, which looks like interference",
                     "under /sys/devices/system/cpu, write 1 to intel_pstate/no_turbo or 0 to "
                     "cpufreq/boost"),
        judge_switch(
            "smt", c->host.smt, "on: some CPUs are halves of one core",
            "use --place spread or cache, or write 'off' to /sys/devices/system/cpu/smt/control"),
        judge_virtualization(arena, c->host.virtualization),
        judge_isolation(arena, c->host.isolated),
        judge_load(arena, c),
    };

    return arena_copy(arena, findings, FINDINGS, sizeof *findings);
}

static const char *const grade_names[] = {"ok", "note", "warning"};

static struct cpuset cpus_in(struct arena *arena, const struct topology *topology,
                             struct cpuset among, enum level level, uint32_t unit)
{
    struct cpuset cpus = {0};

    for (size_t i = 0; i < among.count; i++)
        if (topology_site(topology, among.at[i])->unit[level] == (int32_t)unit)
            cpuset_add(arena, &cpus, among.at[i]);
    return cpus;
}

static void print_cores(struct page page, const struct topology *topology, struct cpuset cpus,
                        int indent)
{
    SCOPED_ARENA(scratch);
    const struct cpuset units = topology_units(&scratch, topology, cpus, LEVEL_CORE);
    struct strings cores = {0};

    for (size_t i = 0; i < units.count; i++) {
        const struct cpuset core = cpus_in(&scratch, topology, cpus, LEVEL_CORE, units.at[i]);

        strings_add(&scratch, &cores,
                    arena_printf(&scratch, "[%s]", cpuset_format(&scratch, core)));
    }
    page_paragraph(page, STYLE_PLAIN,
                   arena_printf(&scratch, "%*s%s ", indent, "", units.count ? "cores" : "CPUs"),
                   units.count ? strings_join(&scratch, cores, " ")
                               : cpuset_format(&scratch, cpus));
}

/* `levels` goes inwards, and ends with LEVEL_CORE. */
static void print_tree(struct page page, const struct topology *topology, struct cpuset cpus,
                       const enum level *levels, int indent)
{
    SCOPED_ARENA(scratch);
    const struct cpuset units = topology_units(&scratch, topology, cpus, *levels);

    if (*levels == LEVEL_CORE) {
        print_cores(page, topology, cpus, indent);
        return;
    }
    if (!units.count)
        print_tree(page, topology, cpus, levels + 1, indent);
    for (size_t i = 0; i < units.count; i++) {
        if (*levels == LEVEL_L3)
            fprintf(page.out, "%*sL3 %s\n", indent, "",
                    format_bytes(&scratch, (double)topology->cache_bytes[LEVEL_L3]));
        else
            fprintf(page.out, "%*s%s %u\n", indent, "", level_name(*levels), units.at[i]);
        print_tree(page, topology, cpus_in(&scratch, topology, cpus, *levels, units.at[i]),
                   levels + 1, indent + 2);
    }
}

void machine_check_print_table(struct page page, const struct machine_check *machine_check)
{
    static const enum style styles[] = {STYLE_GOOD, STYLE_PLAIN, STYLE_WARNING};
    static const enum level levels[] = {LEVEL_PACKAGE, LEVEL_NODE, LEVEL_L3, LEVEL_CORE};
    SCOPED_ARENA(scratch);
    const struct finding *findings = findings_of(&scratch, machine_check);
    struct cpuset cpus = {0};

    page_paragraph(page, STYLE_PLAIN, "",
                   arena_printf(&scratch, "%s, Linux %s. Allowed CPUs: %s.",
                                machine_check->host.cpu, machine_check->host.kernel,
                                cpuset_format(&scratch, machine_check->allowed)));
    fputc('\n', page.out);
    for (size_t i = 0; i < machine_check->topology.count; i++)
        cpuset_add(&scratch, &cpus, machine_check->topology.sites[i].cpu);
    if (machine_check->no_topology)
        page_paragraph(page, STYLE_WARNING, "No topology: ", machine_check->no_topology);
    else
        print_tree(page, &machine_check->topology, cpus, levels, 2);
    fputc('\n', page.out);
    for (const struct finding *f = findings; f < findings + FINDINGS; f++) {
        page_paragraph(page, styles[f->grade],
                       arena_printf(&scratch, "%-8s%-15s", grade_names[f->grade], f->topic),
                       f->text);
        if (f->remedy)
            page_paragraph(page, STYLE_DIM, arena_printf(&scratch, "%23s-> ", ""), f->remedy);
    }
}

static void emit_topology(struct emitter *json, const struct topology *topology)
{
    emit_array(json, "topology");
    for (size_t i = 0; i < topology->count; i++) {
        emit_object(json, NULL);
        for (enum level level = 0; level < LEVELS; level++)
            emit_known(json, level_name(level), topology->sites[i].unit[level]);
        emit_end(json);
    }
    emit_end(json);
}

void machine_check_print_json(FILE *out, const struct machine_check *machine_check)
{
    SCOPED_ARENA(scratch);
    const struct finding *findings = findings_of(&scratch, machine_check);
    SCOPED_EMITTER(json);

    json_begin(&json, "check");
    emit_object(&json, "host");
    json_host_fields(&json, &machine_check->host, true);
    emit_end(&json);
    emit_cpus(&json, "allowed_cpus", machine_check->allowed);
    if (machine_check->no_topology) {
        emit_null(&json, "topology");
        emit_text(&json, "reason", machine_check->no_topology);
    } else {
        emit_topology(&json, &machine_check->topology);
    }
    emit_array(&json, "findings");
    for (const struct finding *f = findings; f < findings + FINDINGS; f++) {
        emit_object(&json, NULL);
        emit_text(&json, "topic", f->topic);
        emit_text(&json, "grade", grade_names[f->grade]);
        emit_text(&json, "text", f->text);
        emit_text(&json, "remedy", f->remedy);
        emit_end(&json);
    }
    emit_end(&json);
    json_print(out, &json);
}
