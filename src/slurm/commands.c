#include "slurm/commands.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/helper.h"
#include "base/quantity.h"
#include "base/secrets.h"
#include "base/shell.h"
#include "record/record.h"
#include "run/process/signals.h"

static bool parse_array(struct arena *arena, const char *text, struct slurm_options *options,
                        struct error *err)
{
    const struct strings parts = strings_split(arena, text, '%');
    const char *last = same(parts.at[0], "1") ? "1" : after_prefix(parts.at[0], "1-");

    return (last && parse_unsigned(last, 10, &options->tasks) && options->tasks &&
            options->tasks <= STUDY_MOST_SHARDS && parts.count <= 2 &&
            (parts.count == 1 || parse_unsigned(parts.at[1], 10, &options->at_once))) ||
           FAIL(err, STATUS_USAGE,
                "--array=%s does not number the shares from 1. Write 1-N for N of them, or 1-N%%M "
                "to run M at a time",
                text);
}

const char *slurm_option_value(struct strings words, size_t *i, const char *name,
                               const char *shortest, const char *letter)
{
    const char *word = words.at[*i];
    const size_t length = strcspn(word, "=");
    const bool is_long = length >= strlen(shortest) && strncmp(word, name, length) == 0;

    if (is_long && word[length])
        return word + length + 1;
    if (is_long || same(word, letter))
        return ++*i < words.count ? words.at[*i] : "";
    return after_prefix(word, letter);
}

bool slurm_parse_options(struct arena *arena, const char *text, struct slurm_options *options,
                         struct error *err)
{
    struct strings words = {0};

    *options = (struct slurm_options){.wanted = true};
    if (!shell_split(arena, text, &words))
        return FAIL(err, STATUS_USAGE, "a quote is not closed in: %s. Close it", text);
    if (words.count && words.at[0][0] != '-')
        return FAIL(err, STATUS_USAGE,
                    "'%s' is no option of sbatch. Write them like --slurm='-p batch -t 2:00:00'",
                    words.at[0]);
    for (size_t i = 0; i < words.count; i++) {
        const char *array = slurm_option_value(words, &i, "--array", "--ar", "-a");

        if (!array)
            strings_add(arena, &options->words, words.at[i]);
        else if (!parse_array(arena, array, options, err))
            return false;
    }
    return true;
}

/*
 * sbatch reads the script too: it refuses "\r\n", and takes some lines that start with '#' for
 * options, within quotes as well. An empty pair of quotes after each line end prevents both.
 */
static const char *defused(struct arena *arena, const char *text)
{
    text = strings_join(arena, strings_split(arena, text, '\r'), "\r''");
    return strings_join(arena, strings_split(arena, text, '\n'), "\n''");
}

const char *slurm_script(struct arena *arena, const struct slurm_task *task,
                         struct strings *secrets)
{
    const struct strings masked = secrets_mask_words(arena, task->arguments, NULL);
    struct strings words = {0};
    struct strings variables = {0};

    for (size_t i = 0; i < masked.count; i++) {
        const char *word = task->arguments.at[i];
        const char *variable = arena_printf(arena, "PERFGROUP_SECRET_%zu", i);

        if (same(word, masked.at[i])) {
            strings_add(arena, &words, defused(arena, shell_quoted(arena, word)));
            continue;
        }
        strings_add(arena, &variables, variable);
        strings_add(arena, secrets, arena_printf(arena, "%s=%s", variable, word));
        strings_add(
            arena, &words,
            arena_printf(arena, "\"${%s?holds a secret, which needs --export=ALL}\"", variable));
    }
    return arena_printf(
        arena,
        "#!/bin/sh\n"
        "# One share of a study. 'perfgroup study --slurm' writes and submits this.\n"
        "exec 2>>%s/\"slurm-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log\"\n"
        "cd %s || exit %d\n"
        "set -- %s\n"
        "%s%s\n"
        "exec %s --shard=\"$SLURM_ARRAY_TASK_ID/%" PRIu64 "\" \"$@\"\n",
        defused(arena, shell_quoted(arena, task->folder)),
        defused(arena, shell_quoted(arena, task->dir)), STATUS_FAILED,
        strings_join(arena, words, " "), variables.count ? "unset " : "",
        strings_join(arena, variables, " "), defused(arena, shell_command(arena, task->command)),
        task->shards);
}

/* Has Slurm add its own messages to the log. No pattern of its can name a path with a backslash. */
static const char *log_pattern(struct arena *arena, const char *folder)
{
    if (strchr(folder, '\\'))
        return "/dev/null";
    return path_join(arena, strings_join(arena, strings_split(arena, folder, '%'), "%%"),
                     "slurm-%A_%a.log");
}

/* A user's defaults for squeue, sinfo and scancel could hide tasks from them. */
const char *slurm_ask(struct arena *arena, const struct slurm *slurm, struct strings argv,
                      struct error *err)
{
    struct strings environment = {0};

    for (char *const *entry = slurm->environment; *entry; entry++)
        if (!after_prefix(*entry, "SQUEUE_") && !after_prefix(*entry, "SINFO_") &&
            !after_prefix(*entry, "SCANCEL_"))
            strings_add(arena, &environment, *entry);
    for (size_t i = 0; i < slurm->secrets.count; i++)
        strings_add(arena, &environment, slurm->secrets.at[i]);

    const char *answer = helper_ask(arena, argv, environment, signals_ending_pending, err);
    if (!answer && err->status == STATUS_NOT_FOUND)
        error_set(err, STATUS_FAILED,
                  "--slurm needs Slurm's '%s', which is not on the PATH. Use a host that submits "
                  "jobs, or run the shares yourself with --shard",
                  argv.at[0]);
    return answer;
}

static struct strings command_for(struct arena *arena, const struct slurm *slurm, const char *line)
{
    struct strings argv = strings_split(arena, line, ' ');

    if (slurm->cluster)
        strings_add(arena, &argv, arena_printf(arena, "--clusters=%s", slurm->cluster));
    return argv;
}

/* "JOB" or "JOB;CLUSTER", on the last line: a site's wrapper may print more before it. */
static bool take_receipt(struct arena *arena, struct slurm *slurm, const char *answer)
{
    const char *line = strrchr(answer, '\n') ? strrchr(answer, '\n') + 1 : answer;
    const size_t length = strspn(line, "0123456789");

    if (!length || (line[length] && line[length] != ';'))
        return false;
    slurm->job = arena_strndup(arena, line, length);
    slurm->cluster = line[length] ? line + length + 1 : NULL;
    return true;
}

static struct strings sbatch_command(struct arena *arena, const struct slurm *slurm,
                                     struct number_list tasks)
{
    const struct slurm_options *options = slurm->options;
    const char *limit = options->at_once ? arena_printf(arena, "%%%" PRIu64, options->at_once) : "";
    struct strings argv =
        command_for(arena, slurm,
                    "sbatch --parsable --exclusive --nodes=1 --job-name=perfgroup "
                    "--export=ALL --open-mode=append --output=/dev/null");

    strings_add(arena, &argv, arena_printf(arena, "--error=%s", log_pattern(arena, slurm->folder)));
    strings_add(arena, &argv,
                arena_printf(arena, "--array=%s%s", ranges_format(arena, tasks), limit));
    if (slurm->memory)
        strings_add(arena, &argv, slurm->memory);
    for (size_t i = 0; i < options->words.count; i++)
        strings_add(arena, &argv, options->words.at[i]);
    strings_add(arena, &argv, slurm->script);
    return argv;
}

bool slurm_submit(struct arena *arena, struct slurm *slurm, struct number_list tasks,
                  struct error *err)
{
    const char *answer = slurm_ask(arena, slurm, sbatch_command(arena, slurm, tasks), err);

    return answer && (take_receipt(arena, slurm, answer) ||
                      FAIL(err, STATUS_FAILED, "sbatch gave no job number, but '%s'", answer));
}

const char *slurm_log(struct arena *arena, const char *folder, const char *job, uint32_t task)
{
    return path_join(arena, folder, arena_printf(arena, "slurm-%s_%u.log", job, task));
}

static bool is_in_turn(const char *reason)
{
    static const char *const reasons[] = {"None",      "Priority",          "Resources", "Prolog",
                                          "BeginTime", "JobArrayTaskLimit", "Cleaning"};

    return strings_have((struct strings){(const char **)reasons, COUNT_OF(reasons)}, reason);
}

/* "JOB|TASK|STATE|REASON|SCRIPT". The last may hold any text, newlines too. */
static void take_line(struct arena *arena, const struct slurm *slurm, const char *line,
                      struct slurm_queue *queue)
{
    const char *fields[4];
    uint64_t task;

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const size_t length = strcspn(line, "|\n");

        if (line[length] != '|')
            return;
        fields[i] = arena_strndup(arena, line, length);
        line += length + 1;
    }

    const char *rest = after_prefix(line, slurm->script);
    if (!(rest && (!*rest || *rest == '\n')) && !(slurm->job && same(fields[0], slurm->job)))
        return;
    strings_include(arena, &queue->jobs, fields[0]);
    if (parse_unsigned(fields[1], 10, &task) && task <= STUDY_MOST_SHARDS)
        map_add(arena, &queue->tasks, NUMBER_KEY(task));
    if (same(fields[2], "PD") && !is_in_turn(fields[3]))
        queue->obstacle = fields[3];
}

bool slurm_look(struct arena *arena, const struct slurm *slurm, struct slurm_queue *queue,
                struct error *err)
{
    const char *line = arena_printf(
        arena, "squeue --noheader --all --array --user=%u --format=%%F|%%K|%%t|%%r|%%o", getuid());
    const char *answer = slurm_ask(arena, slurm, command_for(arena, slurm, line), err);

    *queue = (struct slurm_queue){0};
    for (line = answer; line && *line; line += *line == '\n') {
        take_line(arena, slurm, line, queue);
        line += strcspn(line, "\n");
    }
    return answer != NULL;
}

bool slurm_cancel(const struct slurm *slurm, struct strings jobs, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings argv = command_for(&scratch, slurm, "scancel --quiet");

    for (size_t i = 0; i < jobs.count; i++)
        strings_add(&scratch, &argv, jobs.at[i]);
    return !jobs.count || slurm_ask(&scratch, slurm, argv, err);
}
