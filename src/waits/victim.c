#include "waits/victim.h"

#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "machine/affinity.h"
#include "machine/cgroup.h"
#include "plan/finding.h"

/* A process stays in the family when its parent ends. */
static struct pids family_of(struct arena *arena, struct pids known)
{
    struct pids family = {0};
    struct map seen = {0};
    struct process process;

    for (size_t i = 0; i < known.count; i++)
        if (process_read(known.at[i], &process) &&
            map_add(arena, &seen, NUMBER_KEY((uint64_t)known.at[i])))
            APPEND(arena, family.at, family.count, known.at[i]);
    for (size_t i = 0; i < family.count; i++) {
        const struct pids children = process_children(arena, family.at[i]);

        for (size_t c = 0; c < children.count; c++)
            if (map_add(arena, &seen, NUMBER_KEY((uint64_t)children.at[c])))
                APPEND(arena, family.at, family.count, children.at[c]);
    }
    return family;
}

static void refresh(struct victim *victim)
{
    SCOPED_ARENA(scratch);
    const struct pids all = victim->cgroup ? cgroup_processes(&scratch, victim->cgroup)
                                           : family_of(&scratch, victim->processes);

    arena_free(&victim->arena);
    victim->processes = (struct pids){0};
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i] != getpid())
            APPEND(&victim->arena, victim->processes.at, victim->processes.count, all.at[i]);
}

void victims_refresh(struct victims victims)
{
    for (size_t i = 0; i < victims.count; i++)
        refresh(&victims.at[i]);
}

static bool leads_to(struct arena *arena, const char *path, const char *folder)
{
    const char *own = cgroup_folder(arena, path);
    struct stat a, b;

    return own && stat(own, &a) == 0 && stat(folder, &b) == 0 && same_file(&a, &b);
}

/* It is the path of any of its processes, or lies above that. NULL if none shows it. */
static const char *path_of_cgroup(struct arena *arena, const struct victim *victim)
{
    for (size_t i = 0; i < victim->processes.count; i++) {
        for (const char *path = cgroup_of(arena, victim->processes.at[i], CGROUP_V2); path;
             path = same(path, "/") ? NULL : path_dirname(arena, path))
            if (leads_to(arena, path, victim->cgroup))
                return path;
    }
    return NULL;
}

static bool add(struct arena *arena, struct victims *victims, struct victim added,
                struct error *err)
{
    APPEND(arena, victims->at, victims->count, added);

    struct victim *victim = &victims->at[victims->count - 1];
    victim->processes = victim->roots;
    refresh(victim);
    if (victim->cgroup)
        victim->path = path_of_cgroup(arena, victim);
    if (!victim->processes.count || (victim->cgroup && !victim->path))
        return FAIL(err, STATUS_FAILED, "'%s' has no process that perfgroup can see. Start one",
                    victim->name);
    for (const struct victim *other = victims->at; other < victim; other++)
        for (size_t i = 0; i < victim->processes.count; i++)
            if (pids_have(other->processes, victim->processes.at[i]))
                return FAIL(err, STATUS_USAGE,
                            "process %d belongs both to '%s' and to '%s', since children count "
                            "too. Name only one of them",
                            victim->processes.at[i], other->name, victim->name);
    return true;
}

static bool add_by_command(struct arena *arena, struct victims *victims, struct pids roots,
                           struct error *err)
{
    struct strings commands = {0};
    struct strings distinct = {0};

    for (size_t i = 0; i < roots.count; i++) {
        strings_add(arena, &commands, process_command(arena, roots.at[i]));
        strings_include(arena, &distinct, commands.at[i]);
    }
    for (size_t d = 0; d < distinct.count; d++) {
        struct victim victim = {.name = distinct.at[d]};

        for (size_t i = 0; i < roots.count; i++)
            if (same(commands.at[i], victim.name))
                APPEND(arena, victim.roots.at, victim.roots.count, roots.at[i]);
        if (!add(arena, victims, victim, err))
            return false;
    }
    return true;
}

/* As pgrep gives them, a server's workers stand beside its first process. */
static bool add_by_pid(struct arena *arena, struct victims *victims, const char *list,
                       struct error *err)
{
    const struct strings words = strings_split(arena, list, ',');
    struct pids pids = {0};

    for (size_t i = 0; i < words.count; i++)
        if (!find_by_pid(arena, words.at[i], &pids, err))
            return false;
    for (size_t i = 0; i < pids.count; i++) {
        if (process_descends_from(pids.at[i], pids) ||
            pids_have((struct pids){pids.at, i}, pids.at[i]))
            continue;
        if (!add(arena, victims,
                 (struct victim){process_command(arena, pids.at[i]), .roots = {&pids.at[i], 1}},
                 err))
            return false;
    }
    return true;
}

bool victims_add(struct arena *arena, struct victims *victims, char *const *environment,
                 struct target target, struct error *err)
{
    struct found found;

    if (same(target.key, "pid"))
        return add_by_pid(arena, victims, target.value, err);
    if (!find_target(arena, environment, target, &found, err))
        return false;
    if (after_prefix(target.key, "match"))
        return add_by_command(arena, victims, found.roots, err);
    return add(arena, victims,
               (struct victim){found_label(arena, target, found), found.cgroup,
                               .roots = found.cgroup ? (struct pids){0} : found.roots},
               err);
}

void victims_free(struct victims victims)
{
    for (size_t i = 0; i < victims.count; i++)
        arena_free(&victims.at[i].arena);
}

size_t victims_owner(struct victims victims, pid_t pid, size_t presumed)
{
    SCOPED_ARENA(scratch);

    if (pid == getpid())
        return NO_VICTIM;
    for (size_t i = 0; i < victims.count; i++) {
        const struct victim *victim = &victims.at[i];
        const char *path = victim->cgroup ? cgroup_of(&scratch, pid, CGROUP_V2) : NULL;

        if (victim->cgroup ? path && cgroup_path_holds(victim->path, path)
                           : i == presumed || pids_have(victim->processes, pid))
            return i;
    }
    return NO_VICTIM;
}

struct cpuset victim_allowed_cpus(struct arena *arena, const struct victim *victim)
{
    SCOPED_ARENA(scratch);
    struct cpuset cpus = {0};

    for (size_t i = 0; i < victim->processes.count; i++) {
        const struct pids tids = process_threads(&scratch, victim->processes.at[i]);

        for (size_t t = 0; t < tids.count; t++)
            cpuset_merge(arena, &cpus, affinity_get(&scratch, tids.at[t]));
    }
    return cpus;
}

bool victim_has_ended(const struct victim *victim)
{
    if (victim->cgroup)
        return access(victim->cgroup, F_OK) != 0;
    for (size_t i = 0; i < victim->processes.count; i++) {
        const pid_t pid = victim->processes.at[i];
        struct process first;

        if (process_read_thread(pid, pid, &first) && (!first.zombie || first.threads > 1))
            return false;
    }
    return true;
}
