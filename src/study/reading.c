#include "study/reading.h"

#include <sys/stat.h>

#include "base/secrets.h"
#include "study/masking.h"
#include "study/plan_file.h"

/* An earlier release stored secrets as they were. */
bool results_take(struct results *results, const struct stored_record *stored, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings secrets = {0};

    for (size_t i = 0; i < results->secrets.count; i++)
        strings_add(&scratch, &secrets, results->secrets.at[i]);

    for (size_t i = 0; i < stored->record.count; i++)
        secrets_mask_words(&scratch, stored->record.workloads[i].workload->argv, &secrets);

    const struct record record = masking_apply(&scratch, stored->record, secrets);
    return results_add(results, &record, &stored->setting.host, err);
}

static bool take(void *results, const struct stored_record *stored, struct error *err)
{
    return !stored->record.study || results_take(results, stored, err);
}

struct stored_reader results_reader(struct results *results)
{
    return (struct stored_reader){results->arena, &results->notes, results, take};
}

static bool check_readable_twice(struct strings paths, struct error *err)
{
    struct stat info;

    for (size_t i = 0; i < paths.count; i++)
        if (same(paths.at[i], "-") || stat(paths.at[i], &info) != 0 ||
            !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
            return FAIL(err, STATUS_USAGE,
                        "--redo has set aside some of these runs, so they must be read twice, and "
                        "'%s' cannot be. Give the folder, or a file",
                        paths.at[i]);
    return true;
}

static bool grew_alike(const struct plan_file *a, const struct plan_file *b)
{
    const struct study_history *x = &a->history, *y = &b->history;

    if (!same(a->id, b->id) || x->revision != y->revision || x->redone_count != y->redone_count)
        return false;
    for (size_t i = 0; i < x->redone_count; i++)
        if (!same(x->redone[i].name, y->redone[i].name) ||
            x->redone[i].revision != y->redone[i].revision)
            return false;
    return true;
}

/* --extend or --redo may have stopped before it stored a run. Then only the plan tells of it. */
static void take_revision(struct results *results, const struct plan_file *plan)
{
    struct study_tag *study = &results->study;

    if (!study->plan || plan->history.revision <= study->history.revision)
        return;
    study->history.revision = plan->history.revision;
    study->plan = plan->id;
    study->planned_rounds = plan->rounds;
    study->planned_mixes = plan->mixes;
    study->predict = plan->predict;
    results_set_aside(results, &plan->history);
}

static bool take_plans(struct strings paths, struct results *results, struct error *err)
{
    const char *first_path = NULL;
    struct plan_file first, plan;

    for (size_t i = 0; i < paths.count; i++) {
        if (!plan_file_read(results->arena, paths.at[i], &plan))
            continue;
        if (!first_path) {
            first_path = paths.at[i];
            first = plan;
        }
        if ((first.history.revision || plan.history.revision) && !grew_alike(&first, &plan))
            return FAIL(err, STATUS_BAD_DATA,
                        "--extend or --redo has made '%s' and '%s' two studies. Report each by "
                        "itself",
                        first_path, paths.at[i]);
        take_revision(results, &plan);
    }
    if (first_path && !results->command) {
        results->command = first.command;
        results->folder = first_path;
        results->programs = first.programs;
    }
    return true;
}

static struct strings secrets_in_plans(struct arena *arena, struct strings paths)
{
    struct strings secrets = {0};
    struct plan_file plan;

    for (size_t i = 0; i < paths.count; i++) {
        SCOPED_ARENA(scratch);

        if (plan_file_read(&scratch, paths.at[i], &plan))
            for (size_t s = 0; s < plan.secrets.count; s++)
                strings_include(arena, &secrets, plan.secrets.at[s]);
    }
    return secrets;
}

bool results_read(struct strings paths, struct results *results, const struct stored_reader *reader,
                  struct error *err)
{
    const struct results empty = *results;

    results->secrets = secrets_in_plans(results->arena, paths);
    for (uint32_t i = 0; i < paths.count; i++) {
        results->source = i;
        if (!stored_read(paths.at[i], reader, err))
            return false;
    }
    if (!take_plans(paths, results, err))
        return false;
    if (!results->stale)
        return true;

    const struct map redone = results->redone;
    *results = empty;
    results->redone = redone;
    return check_readable_twice(paths, err) && results_read(paths, results, reader, err);
}

bool folder_read(const char *folder, struct results *results, struct error *err)
{
    const struct stored_reader reader = results_reader(results);

    return results_read((struct strings){&folder, 1}, results, &reader, err);
}
