#include "study/subjects.h"

#include "record/periods.h"
#include "run/instruments/resources.h"

/* As far as the plan tells: those of a run in which each of its events was counted. */
static struct measures expected_measures(struct arena *arena, const struct plan *pool,
                                         const struct workload *workload)
{
    struct workload_record record = workload_record_blank(0, workload);

    record.wall_ns = 1;
    for (size_t i = 0; i < workload->events.count; i++) {
        const struct event *event = &workload->events.at[i];

        APPEND(arena, record.counts.at, record.counts.count,
               {event->name, event->unit, "uk", event->attr.type, event->attr.config, .value = 1});
    }
    for (size_t i = 0; i < workload->metrics.count; i++) {
        const struct metric *metric = &workload->metrics.at[i];

        APPEND(arena, record.measures.at, record.measures.count,
               {metric->name, "", MEASURE_METRIC, .higher_is_better = metric->higher_is_better});
    }
    if (pool->switchback.period_ns && workload_is_measured(workload))
        APPEND(arena, record.measures.at, record.measures.count, progress_measure("", 0));
    resources_list_measures(arena, workload, &record.measures);
    return workload_record_measures(arena, &record);
}

/* A metric comes before a counter of its name. NULL if there is none. */
static const struct measure *measure_named(struct measures measures, const char *name)
{
    const struct measure *found = NULL;

    for (const struct measure *m = measures.at; m < measures.at + measures.count; m++)
        if (same(m->name, name) && (!found || m->kind == MEASURE_METRIC))
            found = m;
    return found;
}

static bool needs_rusage(const struct measure *measure)
{
    return measure->kind == MEASURE_OTHER &&
           (same(measure->name, "user") || same(measure->name, "system") ||
            same(measure->name, "max_rss"));
}

static bool refuse_measure(const char *workload, const char *name, struct measures measures,
                           struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings known = {0};
    struct strings subjects = {0};

    for (size_t i = 0; i < measures.count; i++)
        strings_include(&scratch, &known, measures.at[i].name);
    for (size_t i = 0; i < known.count; i++)
        strings_add(&scratch, &subjects, arena_printf(&scratch, "%s.%s", workload, known.at[i]));
    return FAIL(
        err, STATUS_USAGE,
        "'%s' has no measure '%s'.%s Count the events that it needs with -e, or give one "
        "of: %s",
        workload, name,
        strings_suggest(&scratch, subjects, arena_printf(&scratch, "%s.%s", workload, name)),
        strings_join(&scratch, known, ", "));
}

/* The workloads in that variant, or with NULL as they are. NULL if there is no such variant. */
static const struct plan *pool_of(const struct design *design, const char *variant)
{
    FOR_EACH_POINT (point, design)
        if (same_optional(point->variant, variant))
            return point->pool;
    return NULL;
}

static bool refuse_variant(const struct design *design, const char *label, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings known = {0};

    FOR_EACH_POINT (point, design)
        if (point->variant)
            strings_include(&scratch, &known, point->variant);
    if (!known.count)
        return FAIL(err, STATUS_USAGE,
                    "there is no variant '%s'. Add one, like --variant '%s:NAME.command=./build'",
                    label, label);
    return FAIL(err, STATUS_USAGE,
                "there is no variant '%s' to set against the default.%s Give one of: %s", label,
                strings_suggest(&scratch, known, label), strings_join(&scratch, known, ", "));
}

static struct subject subject_in(struct arena *arena, const struct design *design, const char *text)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};

    FOR_EACH_WORKLOAD (workload, design->points->pool)
        strings_add(&scratch, &names, workload->name);
    return subject_parse(arena, text, names);
}

/* The end of a sentence. `workload` may be NULL. */
static const char *why_no_slowdown(struct arena *arena, const struct workload *workload,
                                   bool is_for_limit)
{
    const char *of_service = "; a service is judged by its client's";

    if (!workload)
        return "";
    if (workload->role == ROLE_BACKGROUND)
        return ", since a workload in the background never runs alone";
    return is_for_limit ? arena_printf(arena, "%s, or by a measure like '%s.cpu'", of_service,
                                       workload->name)
                        : of_service;
}

/* `requirement` is NULL if the text is what --protect names. */
static bool check_subject(const struct design *design, const char *text,
                          const struct requirement *requirement, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct subject subject = subject_in(&scratch, design, text);
    const struct plan *pool = pool_of(design, subject.variant);
    struct strings measured = {0};

    if (subject.variant && !requirement)
        return FAIL(err, STATUS_USAGE, "it ranks all variants. Leave out '%s:'", subject.variant);
    if (!pool)
        return refuse_variant(design, subject.variant, err);
    FOR_EACH_WORKLOAD (workload, pool)
        if (workload_is_measured(workload))
            strings_add(&scratch, &measured,
                        subject.variant
                            ? arena_printf(&scratch, "%s:%s", subject.variant, workload->name)
                            : workload->name);

    const struct workload *workload =
        subject.workload ? plan_find(pool, subject.workload, err) : NULL;
    if (!workload ||
        !(requirement ? subject_may_have(subject, workload->role) : workload_is_measured(workload)))
        return FAIL(err, STATUS_USAGE, "'%s' has no slowdown%s.%s Give one of: %s", text,
                    why_no_slowdown(&scratch, workload, requirement != NULL),
                    strings_suggest(&scratch, measured, text),
                    strings_join(&scratch, measured, ", "));

    const struct measures measures = expected_measures(&scratch, pool, workload);
    const char *name =
        subject.measure ? subject.measure : measures.at[measures_primary(measures)].name;
    const struct measure *measure = measure_named(measures, name);
    if (!measure)
        return refuse_measure(subject.workload, name, measures, err);
    if (workload->role == ROLE_SERVICE && needs_rusage(measure))
        return FAIL(err, STATUS_USAGE,
                    "'%s' is a service, and '%s' is known only of a workload that runs to its end. "
                    "Give its cpu, its cpu_wait or a counter",
                    workload->name, measure->name);
    if (pool->switchback.period_ns && needs_rusage(measure))
        return FAIL(err, STATUS_USAGE,
                    "'%s' is known only when a workload ends, and belongs to no period of a "
                    "switchback. Give its cpu, its cpu_wait or a counter",
                    measure->name);
    if (!requirement)
        return true;
    if (subject.variant)
        return requirement_check_versus(requirement, measure->higher_is_better, err);

    /* A metric has the unit that it is printed with. */
    const char *wrong_unit = subject.measure && measure->kind != MEASURE_METRIC
                                 ? requirement_wrong_unit(requirement, measure->unit)
                                 : NULL;
    if (wrong_unit)
        return FAIL(err, STATUS_USAGE, "'%s': %s", requirement->text, wrong_unit);
    return requirement_check_direction(requirement, subject.measure != NULL,
                                       measure->higher_is_better, err);
}

/* Only runs alone show which of several workloads a service works for. */
static bool has_doubtful_client(const struct plan *pool, struct subject subject)
{
    size_t measured = 0;
    bool is_service = false;

    FOR_EACH_WORKLOAD (workload, pool) {
        measured += workload_is_measured(workload);
        is_service |= workload->role == ROLE_SERVICE && same(workload->name, subject.workload);
    }
    return is_service && measured > 1;
}

bool subjects_check(struct arena *arena, struct design *design, struct error *err)
{
    const struct requirements requirements = design->options.requirements;
    const char *protect = design->options.protect;

    for (size_t i = 0; i < requirements.count; i++) {
        if (!check_subject(design, requirements.at[i].subject, &requirements.at[i], err))
            return FAIL_WITHIN(err, "--require");

        const struct subject subject = subject_in(arena, design, requirements.at[i].subject);
        APPEND(arena, design->limited.at, design->limited.count, subject);
        strings_add(arena, &design->limit_texts, requirements.at[i].text);
        design->needs_client |= has_doubtful_client(design->points->pool, subject);
    }
    return !protect || check_subject(design, protect, NULL, err) || FAIL_WITHIN(err, "--protect");
}
