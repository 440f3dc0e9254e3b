#include "report/study/findings.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/shell.h"
#include "base/utf8.h"

uint64_t more_rounds(const struct judgement *judged)
{
    return judged->rounds_needed ? judged->rounds_needed - judged->looks.latest.rounds : 0;
}

enum style finding_style(enum finding finding)
{
    return finding == FINDING_SLOWER       ? STYLE_BAD
           : finding == FINDING_FASTER     ? STYLE_GOOD
           : finding == FINDING_NEGLIGIBLE ? STYLE_PLAIN
                                           : STYLE_DIM;
}

struct cell finding_cell(struct arena *arena, const struct judgement *judged)
{
    const char *name = judged->withheld    ? arena_concat(arena, "none: ", judged->withheld)
                       : judged->is_coarse ? "none: too few digits"
                       : judged->finding   ? finding_name(judged->finding)
                                           : "not judged";

    return (struct cell){more_rounds(judged) ? arena_printf(arena, "%s, +%" PRIu64 " rounds", name,
                                                            more_rounds(judged))
                                             : name,
                         .style = finding_style(judged->finding)};
}

void describe_findings(struct document *document, const size_t *findings, double margin)
{
    static const enum finding order[] = {FINDING_SLOWER, FINDING_FASTER, FINDING_NEGLIGIBLE,
                                         FINDING_UNDECIDED};
    struct strings parts = {0};

    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (findings[order[i]])
            strings_add(document->arena, &parts,
                        arena_printf(document->arena, "%zu %s", findings[order[i]],
                                     finding_name(order[i])));
    if (parts.count)
        document_say(document, STYLE_BOLD, "Findings: ", "%s. The margin is %.3g%%.",
                     strings_join(document->arena, parts, ", "), 100 * margin);
}

static uint64_t most_rounds(const struct summary *summary)
{
    uint64_t most = 0;

    FOR_EACH_MIX (mix, summary)
        most = MAX(most, mix->runs.count);
    return most;
}

/* A cell at the very margin would take for ever, so the command stops well short of that. */
static const char *next_command(struct arena *arena, const struct summary *summary)
{
    const struct results *results = summary->results;
    const uint64_t made = MAX(most_rounds(summary), results->study.rounds);
    const uint64_t most = MIN(MAX(STUDY_USUAL_MOST_ROUNDS, 3 * made), STUDY_MOST_ROUNDS);
    const uint64_t rounds = results->study.shards == 1
                                ? most
                                : MIN(MAX(summary->rounds_needed, made + (made + 1) / 2), most);
    struct strings options = {0};

    /* A shard cannot know what the others have decided. */
    if (results->study.shards == 1)
        strings_add(arena, &options, "--decide");
    strings_add_once(arena, &options, "--%srounds=%" PRIu64,
                     results->study.shards == 1 ? "max-" : "", rounds);
    /* A limit that is settled would end the study at once. */
    return command_to_go_on(arena, results, options, summary->answer == ANSWER_UNKNOWN);
}

const char *command_to_go_on(struct arena *arena, const struct results *results,
                             struct strings options, bool with_limits)
{
    if (!results->folder)
        return NULL;
    if (with_limits)
        for (size_t i = 0; i < results->requirements.count; i++)
            strings_add_once(arena, &options, "--require=%s", results->requirements.at[i].text);

    const char *command = command_to_extend(arena, results->folder, options);
    return same(command, utf8_printable(arena, command)) ? command : NULL;
}

const char *command_to_extend(struct arena *arena, const char *folder, struct strings options)
{
    return arena_printf(arena, "perfgroup study --extend %s %s", shell_command(arena, options),
                        shell_quoted(arena, arena_concat(arena, "--results=", folder)));
}

void describe_command(struct document *document, const char *command, bool needs_secrets)
{
    DOCUMENT_ADD(document, BLOCK_COMMAND, .text = utf8_printable(document->arena, command));
    if (needs_secrets)
        document_say(document, STYLE_PLAIN, "",
                     "The folder does not keep secrets. Give each value again, with --set or with "
                     "the workloads.");
}

static bool has_open_limit(const struct summary *summary)
{
    for (size_t i = 0; i < summary->results->requirements.count; i++)
        if (summary->assessments[i].answer == ANSWER_UNKNOWN && !summary->assessments[i].obstacle)
            return true;
    return false;
}

void describe_next_step(struct document *document, const struct summary *summary)
{
    const char *command = next_command(document->arena, summary);
    bool any_is_open = false;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;

    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_JUDGED (change, member, mix) {
            least = more_rounds(&change->judged) ? MIN(least, more_rounds(&change->judged)) : least;
            most = MAX(most, more_rounds(&change->judged));
            any_is_open |= judgement_is_open(&change->judged);
        }
    }
    if (!any_is_open && command && has_open_limit(summary)) {
        document_say(document, STYLE_PLAIN, "", "More rounds may settle the limits. To go on:");
        describe_command(document, command, summary->results->has_secrets);
    }
    if (!any_is_open)
        return;
    document_say(document, STYLE_PLAIN, "", "The undecided need %s more rounds%s%s",
                 !most ? "some"
                 : least == most
                     ? arena_printf(document->arena, "about %" PRIu64, most)
                     : arena_printf(document->arena, "about %" PRIu64 " to %" PRIu64, least, most),
                 most ? ", or a wider --margin" : "",
                 command ? ". To go on:" : ". Add --extend --decide to the study's command.");
    if (command)
        describe_command(document, command, summary->results->has_secrets);
}
