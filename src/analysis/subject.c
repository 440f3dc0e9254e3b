#include "analysis/subject.h"

static struct subject find_workload(const char *text, struct strings workloads)
{
    struct subject subject = {0};

    for (size_t i = 0; i < workloads.count; i++) {
        const char *name = workloads.at[i];
        const char *rest = after_prefix(text, name);
        const bool fits = rest && (!*rest || *rest == '.');

        if (fits && (!subject.workload || strlen(name) > strlen(subject.workload)))
            subject = (struct subject){name, .measure = *rest ? rest + 1 : NULL};
    }
    return subject;
}

struct subject subject_parse(struct arena *arena, const char *text, struct strings workloads)
{
    const size_t length = strspn(text, PARAMETER_LETTERS);
    struct subject subject = find_workload(text, workloads);

    /* A workload may have a colon in its name. */
    if (subject.workload || !length || text[length] != ':')
        return subject;
    subject = find_workload(text + length + 1 + strspn(text + length + 1, " "), workloads);
    subject.variant = arena_strndup(arena, text, length);
    return subject;
}

struct subject subject_in_results(struct arena *arena, const char *text,
                                  const struct results *results)
{
    SCOPED_ARENA(scratch);
    struct strings workloads = {0};

    for (size_t i = 0; i < results->runs.command_count; i++)
        strings_add(&scratch, &workloads, results->runs.commands[i].name);
    return subject_parse(arena, text, workloads);
}

bool subject_is_about(struct subject subject, const struct member_summary *member)
{
    return same_optional(subject.workload, member->name);
}

bool subject_may_have(struct subject subject, enum role role)
{
    return role == ROLE_MEASURED || (role == ROLE_SERVICE && subject.measure);
}

const struct change *subject_change(struct subject subject, const struct member_summary *member)
{
    return subject.measure ? member_change(member, subject.measure) : member->slowdown;
}
