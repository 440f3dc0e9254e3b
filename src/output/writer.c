#include "output/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"

#define CONGESTED_BYTES ((size_t)32 << 20)

struct piece {
    struct piece *next;
    size_t size;
    char bytes[];
};

struct output {
    const char *path; /* NULL for a standard stream */
    int fd;
    bool direct, terminal;
    atomic_int failure; /* an errno */
    atomic_size_t backlog;

    pthread_t writer;
    bool has_writer;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    struct piece *first, **end;
    bool closing;
};

struct output *output_open(const char *path, int fd, struct error *err)
{
    struct stat info;

    if (path)
        fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0) {
        error_set(err, STATUS_FAILED, "cannot write '%s': %s. %s", path, strerror(errno),
                  errno_remedy(errno, "Choose another path"));
        return NULL;
    }

    struct output *output = memory_checked(malloc(sizeof *output));
    *output = (struct output){
        .path = path,
        .fd = fd,
        .direct = fstat(fd, &info) == 0 && S_ISREG(info.st_mode),
        .terminal = isatty(fd),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .end = &output->first,
    };
    return output;
}

static void write_now(struct output *output, const char *bytes, size_t size)
{
    if (output->failure || fd_write_all(output->fd, bytes, size))
        return;
    output->failure = errno;
    if (!output->direct)
        kill(getpid(), SIGPIPE);
}

/* The piece that is being written stays in the list, so that a cancelled writer leaks nothing. */
static struct piece *next_piece(struct output *output, struct piece *done)
{
    pthread_mutex_lock(&output->lock);
    if (done && !(output->first = done->next))
        output->end = &output->first;
    free(done);
    while (!output->first && !output->closing)
        pthread_cond_wait(&output->changed, &output->lock);

    struct piece *piece = output->first;
    pthread_mutex_unlock(&output->lock);
    return piece;
}

static void *drain(void *argument)
{
    struct output *output = argument;

    for (struct piece *piece = NULL; (piece = next_piece(output, piece));) {
        write_now(output, piece->bytes, piece->size);
        output->backlog -= piece->size;
    }
    return NULL;
}

void output_write(struct output *output, const char *bytes, size_t size)
{
    struct error unused;

    if (!size || output->failure)
        return;
    if (!output->direct && !output->has_writer) {
        output->has_writer = thread_start(&output->writer, drain, output, &unused);
        output->direct = !output->has_writer; /* better to wait than to lose the report */
    }
    if (output->direct) {
        write_now(output, bytes, size);
        return;
    }

    struct piece *piece = memory_checked(malloc(sizeof *piece + size));
    *piece = (struct piece){.size = size};
    memcpy(piece->bytes, bytes, size);
    output->backlog += size;
    pthread_mutex_lock(&output->lock);
    *output->end = piece;
    output->end = &piece->next;
    pthread_mutex_unlock(&output->lock);
    pthread_cond_signal(&output->changed);
}

bool output_is_terminal(const struct output *output)
{
    return output->terminal;
}

bool output_is_congested(const struct output *output)
{
    return output->backlog > CONGESTED_BYTES;
}

bool output_is_broken(const struct output *output)
{
    return output->failure != 0;
}

static void await_writer(struct output *output, bool (*impatient)(void))
{
    pthread_mutex_lock(&output->lock);
    output->closing = true;
    pthread_mutex_unlock(&output->lock);
    pthread_cond_signal(&output->changed);

    while (!thread_join_within(output->writer, 100 * MILLISECOND)) {
        if (impatient()) {
            pthread_cancel(output->writer);
            pthread_join(output->writer, NULL);
            output->failure = output->first ? EINTR : output->failure;
            return;
        }
    }
}

bool output_close(struct output *output, bool (*impatient)(void), struct error *err)
{
    if (!output)
        return true;
    if (output->has_writer)
        await_writer(output, impatient);
    for (struct piece *next; output->first; output->first = next) {
        next = output->first->next;
        free(output->first);
    }
    /* Network file systems report a full disk only here. */
    if (output->path && close(output->fd) != 0 && !output->failure)
        output->failure = errno;

    const int cause = output->failure;
    if (cause)
        error_set(err, STATUS_FAILED, "cannot write the report to %s: %s. %s",
                  output->path                  ? output->path
                  : output->fd == STDOUT_FILENO ? "standard output"
                                                : "standard error",
                  strerror(cause),
                  cause == EPIPE || cause == EINTR ? "Its reader must take it to the end"
                                                   : "Make room, or choose another place with -o");
    free(output);
    return !cause;
}
