/* `perfgroup report`. */
#include <argp.h>

#include "base/file.h"
#include "cli/commands.h"
#include "report/destination.h"
#include "report/findings.h"
#include "report/replay.h"
#include "study/folder.h"

enum {
    KEY_FORMAT = 256
};

struct wish {
    struct arena *arena;
    struct strings paths;
    const char *output;
    enum format format;
};

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct wish *wish = state->input;
    struct error err;

    if (key == ARGP_KEY_ARG)
        strings_add(wish->arena, &wish->paths, value);
    else if (key == 'o')
        wish->output = value;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_failure(state, STATUS_USAGE, 0,
                     "nothing to read. Give a study's folder, or JSON that a run wrote");
    else if (key != KEY_FORMAT)
        return ARGP_ERR_UNKNOWN;
    else if (!format_parse(value, ~FORMAT_BIT(FORMAT_CLASSIC), &wish->format, &err))
        argp_failure(state, STATUS_USAGE, 0, "--format: %s", err.message);
    return 0;
}

static bool check_output(const struct wish *wish, struct error *err)
{
    struct stat output;
    struct stat input;

    if (destination_is_stdout(wish->output))
        return true;
    for (size_t i = 0; i < wish->paths.count; i++)
        if (folder_owns(wish->paths.at[i], wish->output) ||
            (stat(wish->paths.at[i], &input) == 0 && stat(wish->output, &output) == 0 &&
             same_file(&input, &output)))
            return FAIL(err, STATUS_USAGE,
                        "'%s' is among the results that are read. Choose another path",
                        wish->output);
    return true;
}

struct reading_room {
    struct results results;
    struct replay replay;
};

static bool take(void *context, const struct stored_record *stored, struct error *err)
{
    struct reading_room *room = context;

    if (stored->record.study ? room->replay.records : room->results.count)
        return FAIL(err, STATUS_BAD_DATA,
                    "a study's runs are mixed with others here. Report each by itself");
    if (stored->record.study)
        return results_add(&room->results, stored, err);
    replay_add(&room->replay, stored);
    return true;
}

static bool compose(const struct wish *wish, struct reading_room *room, struct error *err)
{
    const struct stored_reader reader = {wish->arena, &room->results.notes, room, take};

    for (size_t i = 0; i < wish->paths.count; i++)
        if (!stored_read(wish->paths.at[i], &reader, err))
            return false;

    if (room->results.count) {
        const struct summary summary = summary_of(wish->arena, &room->results);

        findings_print(room->replay.page, &summary, wish->format);
        findings_echo_troubles(&summary, wish->format, wish->output);
    } else if (room->replay.records) {
        page_warnings((struct page){stderr, false}, room->results.notes);
        replay_finish(&room->replay);
    } else {
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s' holds no runs. Give a study's folder, or JSON that a run wrote",
                    wish->paths.at[0]);
    }
    return true;
}

static bool report(const struct wish *wish, struct error *err)
{
    SCOPED_BUFFER(buffer);
    struct reading_room room = {
        {.arena = wish->arena},
        replay_start(wish->arena, destination_page(&buffer, wish->output), wish->format)};
    const bool ok = compose(wish, &room, err) && destination_write(&buffer, wish->output, err);

    replay_free(&room.replay);
    return ok;
}

struct verdict command_report(const struct launchpad *pad)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0, "Write it here, and not to standard output", 0},
        {"format", KEY_FORMAT, "FORMAT", 0, "table, csv, json or html (default: by FILE's suffix)",
         0},
        {0},
    };
    static const struct argp argp = {
        options, parse_option, "FOLDER|FILE...",
        .doc = "Print stored results: a study's folders, or the JSON of a run.\v"
               "html is one page with charts, which needs no network. - is standard input."};
    struct wish wish = {.arena = pad->arena};
    struct error err;

    argp_parse(&argp, pad->argc, pad->argv, 0, NULL, &wish);
    if (wish.format == FORMAT_DEFAULT)
        wish.format = format_of_path(wish.output);
    if (wish.format == FORMAT_DEFAULT)
        destination_check_suffix(wish.output, NULL);
    return check_output(&wish, &err) && report(&wish, &err) ? (struct verdict){0}
                                                            : verdict_of(&err);
}
