/* `perfgroup profile`. */
#include "base/file.h"
#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/profile_options.h"
#include "output/destination.h"
#include "report/profile/flame.h"

enum {
    KEY_VIEW = 256,
    KEY_DIFF
};
enum view {
    VIEW_FLAT,
    VIEW_CALLERS,
    VIEW_FOLDED,
    VIEW_FLAME,
    VIEW_CALLGRIND,
    VIEW_GMON,
    VIEW_PCS,
    VIEW_DUMP,
    VIEWS
};

static const char *view_names[VIEWS] = {"flat",      "callers", "folded", "flame",
                                        "callgrind", "gmon",    "pcs",    "dump"};

struct request {
    struct viewing viewing;
    enum view view;
    bool diff;
    const char *output;
    struct strings sources;
};

static const char *complaint(struct request *request)
{
    struct stat output;
    struct stat input;

    if (request->sources.count != 1U + request->diff)
        return request->diff ? "--diff takes two recordings"
                             : "give one recording: a file, - or listen:PORT";
    if (request->diff && request->view != VIEW_FLAT)
        return "--diff contradicts --view: it has a view of its own. Leave one out";
    for (size_t i = 0; request->output && i < request->sources.count; i++)
        if (stat(request->output, &output) == 0 && stat(request->sources.at[i], &input) == 0 &&
            same_file(&input, &output))
            return "-o names the recording, which would be destroyed. Choose another path";
    return request->view == VIEW_GMON && destination_is_stdout(request->output)
               ? "the gmon view writes a folder. Name it with -o"
               : NULL;
}

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct request *request = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->viewing;
        break;
    case ARGP_KEY_ARG:
        strings_add(request->viewing.arena, &request->sources, value);
        break;
    case ARGP_KEY_END:
        if (complaint(request))
            argp_failure(state, STATUS_USAGE, 0, "%s", complaint(request));
        break;
    case 'o':
        request->output = value;
        break;
    case KEY_DIFF:
        request->diff = true;
        break;
    case KEY_VIEW:
        for (request->view = 0; request->view < VIEWS && !same(view_names[request->view], value);)
            request->view++;
        if (request->view == VIEWS)
            argp_failure(
                state, STATUS_USAGE, 0, "'%s' is no view. Give one of: %s", value,
                strings_join(request->viewing.arena, (struct strings){view_names, VIEWS}, ", "));
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static bool check_filters(const struct profile *profile, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct profile_options *options = &profile->options;
    struct strings labels = {0};

    for (size_t i = 0; i < profile->reader.index.stream_count; i++) {
        const struct recorded_stream *stream = profile->reader.index.streams[i];

        if (options->cpus.count && !(stream->attr.sample_type & PERF_SAMPLE_CPU))
            return FAIL(
                err, STATUS_USAGE,
                "--cpu: this recording does not say on which CPU a sample fell. Leave it out");
        if ((!options->workload ||
             (stream->workload && same(options->workload, stream->workload))) &&
            (!options->event || same(options->event, stream->event)))
            return true;
        strings_add(
            &scratch, &labels,
            channel_title(&scratch, &(struct channel){stream->workload, .event = stream->event}));
    }
    return !labels.count ||
           FAIL(err, STATUS_USAGE, "--workload and --event match nothing in %s. It has: %s",
                profile->reader.name, strings_join(&scratch, labels, "; "));
}

/* With damage, `profile` is still set, and holds what came before. */
static bool load(const struct request *request, const char *source, FILE *out,
                 struct profile **profile, struct error *err)
{
    struct profile_options options = request->viewing.options;

    options.stacks = request->view != VIEW_FLAT && request->view != VIEW_PCS;
    *profile = profile_new(source, options, err);
    if (!*profile)
        return false;
    if (request->view == VIEW_DUMP) {
        (*profile)->reader.queue.take = view_dump;
        (*profile)->reader.queue.context = out;
    }

    SCOPED_FD fd = source_open(source, err);
    return fd >= 0 && profile_read(*profile, fd, err) && check_filters(*profile, err);
}

static bool show(const struct request *request, struct profile *const *profiles,
                 struct buffer *buffer, struct error *err)
{
    struct view_limits limits = request->viewing.limits;
    FILE *out = buffer->stream;

    if (request->view == VIEW_FLAT && !request->diff && !request->viewing.threshold_given)
        limits.threshold = 0;
    if (request->view == VIEW_GMON)
        return view_gmon(request->output, profiles[0], err);
    if (request->view == VIEW_FLAT || request->view == VIEW_CALLERS)
        view_loss(out, request->diff ? "warning: before: " : "warning: ", profiles[0]);
    if (request->diff)
        view_loss(out, "warning: after: ", profiles[1]);
    if (request->diff)
        view_diff(out, profiles[0], profiles[1], limits);
    else if (request->view == VIEW_FLAT || request->view == VIEW_CALLERS)
        (request->view == VIEW_FLAT ? view_flat : view_callers)(out, profiles[0], limits);
    else if (request->view == VIEW_FOLDED || request->view == VIEW_FLAME)
        (request->view == VIEW_FOLDED ? view_folded : flame_print)(out, profiles[0]);
    else if (request->view != VIEW_DUMP)
        (request->view == VIEW_PCS ? view_pcs : view_callgrind)(out, profiles[0]);
    return destination_write(buffer, request->output, err);
}

static void warn(const struct request *request, const struct profile *profile)
{
    SCOPED_ARENA(scratch);
    struct warnings warnings = profile_warnings(&scratch, profile);

    if (!profile->count && request->view != VIEW_DUMP)
        warnings_add(&scratch, &warnings, WARN_MISSING,
                     "%s has no such samples. Was the run too short?", profile->reader.name);
    destination_warn(warnings);
}

struct conclusion command_profile(const struct command *command)
{
    static const struct argp_option options[] = {
        {"view", KEY_VIEW, "VIEW", 0,
         "flat (the default), callers, folded, flame, callgrind, gmon, pcs or dump", 0},
        {"diff", KEY_DIFF, NULL, 0,
         "Rank functions by what they gained from the first recording to the second", 0},
        {"output", 'o', "OUT", 0, "Write it here, and not to standard output; for gmon, a folder",
         0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &viewing_argp}, {0}};
    static const struct argp argp = {options, parse_option, "SOURCE\n--diff BEFORE AFTER",
                                     "Show where the samples of a recording fell.\vSOURCE is a "
                                     "file of --record's or of perf record's, - for standard "
                                     "input, or listen:[ADDRESS:]PORT.",
                                     .children = children};
    struct request request = {.viewing.arena = command->arena};
    struct profile *profiles[2] = {0};
    struct error err = {0};
    struct error later;
    bool ok = true;
    SCOPED_BUFFER(buffer);

    argp_parse(&argp, command->argc, command->argv, 0, NULL, &request);
    if (request.view != VIEW_GMON)
        destination_check_suffix(request.output, request.view == VIEW_FLAME ? ".svg" : NULL);
    for (size_t i = 0; ok && i < request.sources.count; i++)
        ok = load(&request, request.sources.at[i], buffer.stream, &profiles[i], &err);

    const bool partial = !ok && err.status == STATUS_BAD_DATA && !request.diff && profiles[0] &&
                         (profiles[0]->count || ftell(buffer.stream));
    if ((ok || partial) && !show(&request, profiles, &buffer, &later)) {
        err = later;
        ok = false;
    }
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        if (profiles[i] && (ok || partial))
            warn(&request, profiles[i]);
        profile_free(profiles[i]);
    }
    return ok ? (struct conclusion){0} : conclusion_of(&err);
}
