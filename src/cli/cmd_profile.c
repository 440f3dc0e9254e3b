/* `perfgroup profile`. */
#include "base/file.h"
#include "base/utf8.h"
#include "cli/profile_options.h"
#include "output/destination.h"
#include "report/profile/flame.h"

enum view {
    VIEW_FLAT,
    VIEW_CALLERS,
    VIEW_FOLDED,
    VIEW_FLAME,
    VIEW_CALLGRIND,
    VIEW_GMON,
    VIEW_PCS,
    VIEW_DUMP
};

struct profile_request {
    struct viewing viewing;
    enum view view;
    bool diff;
    const char *output;
    struct strings sources;
};

#define AT(field) offsetof(struct profile_request, field)

static const struct option_def own_options[] = {
    {"view", 0, "VIEW", OPTION_CHOICE, AT(view),
     "Show the view flat (the default), callers, folded, flame, callgrind, gmon, pcs or dump",
     .choices = "flat,callers,folded,flame,callgrind,gmon,pcs,dump"},
    {"diff", 0, NULL, OPTION_FLAG, AT(diff),
     .doc = "Rank functions by what they gained from the first recording to the second"},
    {"output", 'o', "OUT", OPTION_PATH, AT(output),
     .doc = "Write to the file OUT, or for the gmon view to that folder"},
    {0},
};

static const struct syntax syntax = {
    {own_options, viewing_options},
    "SOURCE\n--diff BEFORE AFTER",
    .doc = "Show where the samples of a recording fell.\vSOURCE is a file of --record's or of perf "
           "record's, - for standard input, or listen:[ADDRESS:]PORT.",
};

static bool overwrites_source(const struct profile_request *request)
{
    struct stat output;
    struct stat input;

    if (!request->output || stat(request->output, &output) != 0)
        return false;
    for (size_t i = 0; i < request->sources.count; i++)
        if (stat(request->sources.at[i], &input) == 0 && same_file(&input, &output))
            return true;
    return false;
}

static bool read_request(const struct command *command, struct profile_request *request,
                         struct error *err)
{
    struct arguments arguments;

    if (!arguments_read(command, &syntax, request, &arguments, err))
        return false;
    request->sources = arguments.operands;
    if (request->diff && request->sources.count != 2)
        return FAIL(err, STATUS_USAGE, "--diff takes two recordings");
    if (!request->diff && request->sources.count != 1)
        return FAIL(err, STATUS_USAGE, "give one recording: a file, - or listen:PORT");
    if (request->diff && request->view != VIEW_FLAT)
        return FAIL(err, STATUS_USAGE,
                    "--diff contradicts --view: it has a view of its own. Leave one out");
    if (overwrites_source(request))
        return FAIL(err, STATUS_USAGE,
                    "-o names the recording, which would be destroyed. Choose another path");
    if (request->view == VIEW_GMON && destination_is_stdout(request->output))
        return FAIL(err, STATUS_USAGE, "the gmon view writes a folder. Name it with -o");
    return true;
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
static bool load(const struct profile_request *request, const char *source, FILE *out,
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

static bool show(const struct profile_request *request, struct profile *const *profiles,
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

static void warn(const struct profile_request *request, const struct profile *profile)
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
    struct profile_request request = {.viewing = viewing_defaults(command->arena)};
    struct profile *profiles[2] = {0};
    struct error err = {0};
    struct error later;
    bool ok = true;
    SCOPED_BUFFER(buffer);

    if (!read_request(command, &request, &err))
        return conclusion_of(&err);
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
