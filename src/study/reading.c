#include "study/reading.h"

#include "study/design_file.h"
#include "study/import.h"

static bool take(void *context, const struct stored_record *stored, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct study_reader *reader = context;
    struct record record;

    if (!stored->record.study)
        return !reader->others || reader->others->take(reader->others->context, stored, err);
    return import_run(&scratch, stored, reader->exposed_secrets, &record, err) &&
           results_add(reader->results, &record, &stored->setting, err);
}

struct stored_reader study_records_reader(struct study_reader *reader)
{
    return (struct stored_reader){reader->results->catalogue.arena, &reader->results->notes, reader,
                                  take};
}

/* The design's outline comes first, for runs that lack it; and last, since it is the latest. */
static bool read_folder(const char *folder, struct stored_design *design,
                        struct study_reader *reader, struct error *err)
{
    struct results *results = reader->results;
    const struct stored_reader records = study_records_reader(reader);

    if (!results->folder) {
        results->folder = folder;
        results->has_secrets = design->has_secrets;
        results->programs = design->programs;
    }
    if (!results_take_outline(results, &design->outline, err))
        return FAIL_WITHIN(err, "%s", folder);
    reader->exposed_secrets = design->exposed_secrets;

    const bool ok = stored_read(folder, &records, err);
    import_complete(results->catalogue.arena, design, results);
    return ok && results_take_outline(results, &design->outline, err);
}

/* Rounds may have been added to either. */
static bool grew_alike(const struct study_outline *a, const struct study_outline *b)
{
    const struct study_history *x = &a->history, *y = &b->history;

    if (!x->revision && !y->revision)
        return true;
    if (!same(a->plan, b->plan) || x->redone_count != y->redone_count)
        return false;
    for (size_t i = 0; i < x->redone_count; i++)
        if (!same(x->redone[i].name, y->redone[i].name) ||
            x->redone[i].revision != y->redone[i].revision)
            return false;
    return true;
}

bool results_read(struct strings paths, struct study_reader *reader, struct error *err)
{
    struct results *results = reader->results;
    const struct stored_reader records = study_records_reader(reader);
    struct study_outline first = {0};

    for (uint32_t i = 0; i < paths.count; i++) {
        const char *path = paths.at[i];
        struct stored_design design;

        results->source = i;
        if (!stored_design_exists(path)) {
            if (!stored_read(path, &records, err))
                return false;
            continue;
        }
        if (!stored_design_read(results->catalogue.arena, path, &design, err))
            return false;
        if (!first.plan)
            first = design.outline;
        if (!grew_alike(&first, &design.outline))
            return FAIL(err, STATUS_BAD_DATA,
                        "--extend or --redo has made '%s' and '%s' two studies. Report each by "
                        "itself",
                        results->folder, path);
        if (!read_folder(path, &design, reader, err))
            return false;
    }
    return true;
}

bool folder_read(const char *folder, struct results *results, struct error *err)
{
    return results_read((struct strings){&folder, 1}, &(struct study_reader){.results = results},
                        err);
}

bool folder_read_runs(const char *folder, struct stored_design *design, struct results *results,
                      struct error *err)
{
    return read_folder(folder, design, &(struct study_reader){.results = results}, err);
}
