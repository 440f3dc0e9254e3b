#include "study/archive.h"

#include "base/clock.h"
#include "record/json.h"
#include "study/design_file.h"
#include "study/masking.h"
#include "study/reading.h"

/* It enters the results as `report` would read it, so that the two cannot differ. */
bool archive_add(struct archive *archive, const struct trial *trial, struct record record,
                 struct error *err)
{
    SCOPED_ARENA(scratch);
    SCOPED_EMITTER(line);
    const struct stored_reader reader =
        study_records_reader(&(struct study_reader){.results = archive->results});
    const struct study_outline outline = design_outline(archive->design);
    struct study_tag tag = *record.study;
    struct setting setting = trial->setting;

    tag.slots = trial->slots;
    tag.params = trial->params;
    tag.variant = trial->variant;
    tag.baseline_cpus = trial->baseline_cpus;
    tag.baseline_params = trial->baseline_params;
    tag.lacks_baselines = design_is_gate(archive->design);
    tag.outline = archive->has_outline ? NULL : &outline;
    archive->has_outline = true;
    setting.host = *archive->host;
    record.study = &tag;
    record = masking_apply(&scratch, record, archive->secrets);
    json_of_record(&line, &record, &setting);
    return journal_append(archive->journal, line.bytes, line.size, err) &&
           stored_read_text(line.bytes, &reader, err);
}

bool archive_sync(struct archive *archive, struct error *err)
{
    const bool is_synced = journal_sync(archive->journal, err);

    archive->synced_ns = clock_now();
    return is_synced;
}
