#include "plan/input.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/shell.h"
#include "plan/files.h"

enum source {
    SOURCE_NONE,   /* a terminal, which workloads do not get; or the experiment file */
    SOURCE_IDLE,   /* nothing that was meant for this command */
    SOURCE_FILE,   /* it can be opened again */
    SOURCE_STREAM, /* it can be read once */
};

/* Scripts and remote shells hand an open, silent pipe down to every command that they start. */
static bool pipe_is_idle(const struct stat *info)
{
    SCOPED_ARENA(scratch);
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN | POLLRDHUP};
    struct stat parents;
    int waiting = 0;

    poll(&input, 1, 0);
    if (ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting)
        return false;
    return input.revents & (POLLHUP | POLLRDHUP) ||
           (stat(arena_printf(&scratch, "/proc/%d/fd/0", getppid()), &parents) == 0 &&
            same_file(info, &parents));
}

static enum source source_of(const struct plan *plan)
{
    struct stat info;
    struct stat other;

    if (isatty(STDIN_FILENO) || fstat(STDIN_FILENO, &info) != 0 ||
        (plan->file &&
         (same(plan->file, "-") || (stat(plan->file, &other) == 0 && same_file(&info, &other)))))
        return SOURCE_NONE;
    if (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode))
        return pipe_is_idle(&info) ? SOURCE_IDLE : SOURCE_STREAM;
    if (S_ISREG(info.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) >= info.st_size
                              : S_ISDIR(info.st_mode) || (stat(NULL_DEVICE, &other) == 0 &&
                                                          info.st_rdev == other.st_rdev))
        return SOURCE_IDLE;

    SCOPED_FD again = open(STANDARD_INPUT, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return again >= 0 ? SOURCE_FILE : SOURCE_STREAM;
}

static void note_shared_pipes(struct arena *arena, struct plan *plan)
{
    SCOPED_ARENA(scratch);
    struct map readers = {0};

    FOR_EACH_WORKLOAD (w, plan) {
        struct stat info;

        if (w->input && stat(w->input, &info) == 0 && S_ISFIFO(info.st_mode) &&
            !map_add(&scratch, &readers,
                     text_key(arena_printf(&scratch, "%jx:%jx", (uintmax_t)info.st_dev,
                                           (uintmax_t)info.st_ino))))
            warnings_add(arena, &plan->notes, WARN_INPUT_SHARED,
                         "several workloads read the pipe '%s', and each gets only a part of it. "
                         "Save it to a file first",
                         w->input);
    }
}

void input_route(struct arena *arena, struct plan *plan)
{
    const enum source source = source_of(plan);
    const int64_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    size_t heirs = 0;
    size_t sharers = 0;

    note_shared_pipes(arena, plan);
    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++) {
        w->inherits_input = !w->input && workload_is_child(w);
        heirs += w->inherits_input;
    }
    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++) {
        if (!w->inherits_input)
            continue;
        if (source == SOURCE_FILE && !plan->withholds_input &&
            (heirs > 1 || files_read_again(plan, w))) {
            w->input = STANDARD_INPUT;
            w->input_offset = MAX(offset, 0);
        } else if (source == SOURCE_NONE || files_read_again(plan, w)) {
            w->input = NULL_DEVICE;
        }
        sharers += !w->input;
        if (w->input && source >= SOURCE_FILE && same(w->input, NULL_DEVICE) &&
            workload_is_measured(w))
            warnings_add(arena, &plan->notes, WARN_INPUT_WITHHELD,
                         "standard input cannot be read again for each start, so the workloads get "
                         "none. Give them a file: COMMAND '<' FILE");
    }
    if (sharers > 1 && source == SOURCE_STREAM)
        warnings_add(arena, &plan->notes, WARN_INPUT_SHARED,
                     "%zu workloads share standard input, and each that reads it gets only a part. "
                     "Give each a file: COMMAND '<' FILE",
                     sharers);
}

/* The argument itself, and its parts as those of `--in=FILE`, of a list, or of a shell's
 * command line. */
static struct strings words_in(struct arena *arena, const char *argument)
{
    static const char separators[] = " \t\n;|&<>()'\"`=,";
    struct strings words = {0};

    if (strchr(argument, '='))
        strings_add(arena, &words, strchr(argument, '=') + 1);
    if (strpbrk(argument, "'\"\\"))
        shell_split(arena, argument, &words);
    for (const char *at = argument; *(at += strspn(at, separators)); at += strcspn(at, separators))
        strings_add(arena, &words, arena_strndup(arena, at, strcspn(at, separators)));
    strings_add(arena, &words, argument);
    return words;
}

/* The kernel's own files change by themselves, and a descriptor's name differs by process. */
static bool may_be_input(const char *word)
{
    return *word && strlen(word) < PATH_MAX && !after_prefix(word, "/proc/") &&
           !after_prefix(word, "/sys/") &&
           (!after_prefix(word, "/dev/") || after_prefix(word, "/dev/shm/"));
}

struct strings input_candidates(struct arena *arena, const struct workload *workload)
{
    struct strings all = {0};

    for (size_t a = 1; a < workload->argv.count; a++) {
        const struct strings words = words_in(arena, workload->argv.at[a]);

        for (size_t i = 0; i < words.count; i++)
            if (may_be_input(words.at[i]))
                strings_add(arena, &all, words.at[i]);
    }
    return all;
}
