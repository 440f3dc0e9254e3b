#include "report/study/search.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "record/json.h"
#include "report/run/readouts.h"
#include "report/study/findings.h"
#include "report/study/json_values.h"
#include "report/study/limits.h"
#include "report/study/sharing.h"
#include "report/study/tables.h"

static const char *parameter_of(const struct summary *summary)
{
    return summary->results->study.search.parameter;
}

static const char *text_of(const struct search_value *value)
{
    return value ? value->text : NULL;
}

/* From the easiest on. */
static struct strings undecided_in(struct arena *arena, const struct track *track)
{
    struct strings texts = {0};

    FOR_EACH_VALUE (value, track)
        if (track_leaves_open(track, value))
            strings_add(arena, &texts, value->text);
    return texts;
}

static const char *listed(struct arena *arena, struct strings texts)
{
    enum {
        MOST_LISTED = 6
    };

    return texts.count <= MOST_LISTED ? strings_join(arena, texts, ", ")
                                      : arena_printf(arena, "%zu values from %s to %s", texts.count,
                                                     texts.at[0], texts.at[texts.count - 1]);
}

static const char *boundary_text(struct arena *arena, const struct track *track,
                                 const char *parameter)
{
    const char *why = track->broken && track->broken->failure ? ", where a run failed" : "";

    if (track->broken && track->answer == ANSWER_BROKEN)
        return arena_printf(arena, "is broken even at %s=%s%s", parameter, track->broken->text,
                            why);
    if (!track->holds && !track->broken)
        return arena_printf(arena, "is not shown to hold at any value of %s", parameter);
    if (!track->holds)
        return arena_printf(arena, "is not shown to hold at any value of %s, and is broken at %s%s",
                            parameter, track->broken->text, why);
    if (track->broken)
        return arena_printf(arena, "holds at %s=%s, and is broken at %s%s", parameter,
                            track->holds->text, track->broken->text, why);
    return arena_printf(arena, "holds at %s=%s%s", parameter, track->holds->text,
                        track->holds == &track->values[track->count - 1] ? ", where the sweep ends"
                                                                         : "");
}

const char *search_answer_text(struct arena *arena, const struct summary *summary)
{
    const struct requirements requirements = summary->results->requirements;
    const struct track *best = summary->search->tracks;
    struct strings limits = {0};

    for (size_t i = 0; i < requirements.count; i++)
        strings_add(arena, &limits, requirements.at[i].text);

    const char *limit = strings_join(arena, limits, " together with ");
    if (!summary->search->count)
        return arena_printf(arena, "%s is not settled: no value has run.", limit);

    const struct strings undecided = undecided_in(arena, best);
    return arena_printf(
        arena, "%s%s %s.%s",
        summary->search->count > 1 ? arena_printf(arena, "In %s, ", track_title(arena, best)) : "",
        limit, boundary_text(arena, best, parameter_of(summary)),
        undecided.count ? arena_printf(arena, " Undecided: %s.", listed(arena, undecided)) : "");
}

static const char *gain_title(struct arena *arena, const struct work_done *gain)
{
    return arena_printf(arena, "%s %s", gain->name,
                        readout_of_measure(arena, &gain->measure).label);
}

static const char *gain_text(struct arena *arena, const struct work_done *gain)
{
    const struct estimate amount = gain->amount;
    const char *value = measure_text(arena, gain->measure, amount.value);

    return isnan(amount.low) ? value
                             : arena_printf(arena, "%s (%s .. %s)", value,
                                            measure_text(arena, gain->measure, fmax(amount.low, 0)),
                                            measure_text(arena, gain->measure, amount.high));
}

static struct table table_of_tracks(struct arena *arena, const struct search *search)
{
    const struct track *best = search->tracks;
    struct table table = {arena, .columns = 3 + best->gain_count};

    table_add_heading(&table, best->params.names.count ? "setting" : "variant",
                      "rank|holds at|broken at");
    for (size_t i = 0; i < best->gain_count; i++)
        table.rows[0].cells[4 + i] =
            (struct cell){gain_title(arena, &best->gains[i]), .style = STYLE_BOLD};
    FOR_EACH_TRACK (track, search) {
        struct cell *cells = table_add(&table, track_title(arena, track));

        cells[0] = TEXT_CELL(track->rank ? rank_text(arena, track->rank, track->tied) : "-");
        cells[1] = TEXT_CELL(track->holds ? track->holds->text : "-");
        cells[2] = TEXT_CELL(track->broken ? track->broken->text : "-");
        for (size_t i = 0; i < MIN(track->gain_count, best->gain_count); i++)
            cells[3 + i] = TEXT_CELL(gain_text(arena, &track->gains[i]));
    }
    return table;
}

void describe_search(struct document *document, const struct summary *summary)
{
    struct arena *arena = document->arena;
    const struct search *search = summary->search;
    const struct track *best = search->tracks;

    document_say(document, answer_style(search->answer), "Search: ", "%s",
                 search_answer_text(arena, summary));
    if (!search->count)
        return;
    FOR_EACH_VALUE (value, best) {
        if (value->obstacle && track_leaves_open(best, value)) {
            document_say(document, STYLE_WARNING, "", "More runs cannot show it to hold at %s: %s.",
                         value->text, value->obstacle);
            break;
        }
    }
    for (const struct work_done *gain = best->gains; gain < best->gains + best->gain_count; gain++)
        document_say(document, STYLE_BOLD, "Gain: ", "There, %s reaches %s in %s.", gain->name,
                     gain_text(arena, gain), readout_of_measure(arena, &gain->measure).label);
    if (search->count > 1)
        document_add_table(document, "The answers, with the greatest gain first",
                           table_of_tracks(arena, search), false);
}

static struct cell answer_cell(const struct search_value *value)
{
    const char *guess = value->obstacle   ? "in doubt"
                        : value->room > 0 ? "seems to hold"
                                          : "seems broken";

    if (value->answer == ANSWER_UNKNOWN)
        return (struct cell){guess, .style = STYLE_DIM};
    return (struct cell){value->failure ? "a run failed" : answer_name(value->answer),
                         .style = answer_style(value->answer)};
}

static struct table table_of_values(struct arena *arena, const struct summary *summary,
                                    const struct track *track)
{
    const struct requirements limits = summary->results->requirements;
    struct table table = {arena, .columns = 3 + 2 * limits.count, .holds_numbers = true};

    table_add_heading(&table, parameter_of(summary), "answer|runs|fresh");
    for (size_t i = 0; i < limits.count; i++) {
        table.rows[0].cells[4 + 2 * i] = (struct cell){limits.at[i].subject, .style = STYLE_BOLD};
        table.rows[0].cells[5 + 2 * i] = (struct cell){"interval", .style = STYLE_BOLD};
    }
    FOR_EACH_VALUE (value, track) {
        if (!value_is_tried(value))
            continue;

        struct cell *cells = table_add(&table, value->text);
        cells[0] = answer_cell(value);
        cells[1] = WHOLE_CELL(value_runs(value));
        cells[2] = WHOLE_CELL(value->fresh_runs);
        for (size_t i = 0; i < limits.count; i++) {
            const struct check *check = value_check(value, &limits.at[i]);

            if (!check)
                continue;
            cells[3 + 2 * i] = (struct cell){check_text(arena, check, check->bounds.value),
                                             .mark = doubts_mark(check->change->doubts)};
            cells[4 + 2 * i] = check_bounds_cell(arena, check);
        }
    }
    return table;
}

void add_search_tables(struct document *document, const struct summary *summary)
{
    struct arena *arena = document->arena;

    FOR_EACH_TRACK (track, summary->search)
        document_add_table(
            document,
            arena_printf(arena, "The values of %s that have run%s%s", parameter_of(summary),
                         summary->search->count > 1 ? ", in " : "",
                         summary->search->count > 1 ? track_title(arena, track) : ""),
            table_of_values(arena, summary, track), false);
}

const char *search_legend(struct arena *arena, const struct summary *summary)
{
    return arena_printf(
        arena,
        "A value holds only by its fresh runs, which were made after the search had "
        "chosen it. Its figure is then theirs. The risk that the answer breaks a "
        "limit is at most %g%%. A gain has a plain 95%% interval. The search has "
        "taken %" PRIu64 " rounds. %s",
        100 * RISK, results_rounds_begun(summary->results),
        mixes_placement(arena, (struct mixes){summary->mixes, summary->count}));
}

void add_search_legend(struct document *document, const struct summary *summary)
{
    if (summary->count)
        document_say(document, STYLE_PLAIN, "", "%s", search_legend(document->arena, summary));
}

/* Behind a value that no runs can settle, only those that have run are worth more. */
static bool may_settle_more(const struct search *search)
{
    FOR_EACH_TRACK (track, search) {
        bool is_barred = false;

        FOR_EACH_VALUE (value, track) {
            if (!track_leaves_open(track, value))
                continue;
            if (value->obstacle)
                is_barred = true;
            else if (value->mix || !is_barred)
                return true;
        }
    }
    return !search->count;
}

void describe_search_step(struct document *document, const struct summary *summary)
{
    struct arena *arena = document->arena;
    const struct results *results = summary->results;
    const uint64_t most = MAX(3 * results->study.search.most_rounds, STUDY_USUAL_MOST_ROUNDS);
    struct strings options = {0};

    strings_add_once(arena, &options, "--max-rounds=%" PRIu64, MIN(most, STUDY_MOST_ROUNDS));

    const char *command = command_to_go_on(arena, results, options, true);
    if (!command || !may_settle_more(summary->search))
        return;
    document_say(document, STYLE_PLAIN, "",
                 "More runs may settle what is undecided, unless it lies right at the limit. To go "
                 "on:");
    describe_command(document, command, results->has_secrets);
}

/* `track` is NULL if nothing has run. */
static void put_boundary(struct emitter *json, const struct summary *summary,
                         const struct track *track)
{
    SCOPED_ARENA(scratch);

    emit_text(json, "holds_at", track ? text_of(track->holds) : NULL);
    emit_text(json, "broken_at", track ? text_of(track->broken) : NULL);
    emit_strings(json, "undecided",
                 track ? undecided_in(&scratch, track) : summary->results->study.search.values);
}

static void put_track(struct emitter *json, const struct summary *summary,
                      const struct track *track)
{
    emit_object(json, NULL);
    emit_text(json, "variant", variant_or_default(track->variant));
    json_params(json, track->params);
    emit_unsigned_if(json, "rank", track->rank, track->rank);
    emit_bool(json, "tied", track->tied);
    put_boundary(json, summary, track);
    emit_bool(json, "in_order", !track->better);
    emit_array(json, "gains");
    for (const struct work_done *gain = track->gains; gain < track->gains + track->gain_count;
         gain++) {
        emit_object(json, NULL);
        emit_text(json, "name", gain->name);
        emit_text(json, "measure", gain->measure.name);
        emit_text(json, "unit", gain->measure.unit);
        put_estimate(json, "value", gain->amount);
        emit_end(json);
    }
    emit_end(json);
    emit_array(json, "values");
    FOR_EACH_VALUE (value, track) {
        if (!value_is_tried(value))
            continue;
        emit_object(json, NULL);
        emit_text(json, "value", value->text);
        emit_known(json, "mix", value->mix ? value->mix->condition->mix : UNKNOWN);
        emit_text(json, "answer", answer_name(value->answer));
        emit_text(json, "reason", value->failure ? value->failure : value->obstacle);
        emit_unsigned(json, "runs", value_runs(value));
        emit_unsigned(json, "fresh_runs", value->fresh_runs);
        emit_end(json);
    }
    emit_end(json);
    emit_end(json);
}

void put_search(struct emitter *json, const struct summary *summary)
{
    emit_object(json, "search");
    emit_text(json, "parameter", parameter_of(summary));
    put_boundary(json, summary, summary->search->count ? summary->search->tracks : NULL);
    emit_array(json, "tracks");
    FOR_EACH_TRACK (track, summary->search)
        put_track(json, summary, track);
    emit_end(json);
    emit_end(json);
}
