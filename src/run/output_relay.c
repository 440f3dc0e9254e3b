#include "run/output_relay.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/thread.h"
#include "run/streams.h"

enum {
    STREAMS = 2,
    CHUNK_BYTES = 64 * 1024
};

struct channel {
    struct relay *relay;
    int source, destination;
    char *buffer;
    pthread_t thread;
    bool running;
};

struct relay {
    const char *text;
    int inlets[STREAMS];
    struct channel channels[STREAMS];
    atomic_bool ready, lost;
};

static void *pass_on(void *argument)
{
    const struct channel *channel = argument;
    struct relay *relay = channel->relay;
    const size_t length = strlen(relay->text);
    size_t kept = 0; /* the end of the last chunk, where the text may begin */
    ssize_t got;

    while ((got = read(channel->source, channel->buffer + kept, CHUNK_BYTES)) > 0) {
        const size_t filled = kept + (size_t)got;

        if (!relay->ready && memmem(channel->buffer, filled, relay->text, length)) {
            relay->ready = true;
            kill(getpid(), SIGCHLD);
        }
        if (!fd_write_all(channel->destination, channel->buffer + kept, (size_t)got))
            relay->lost = true;
        kept = MIN(filled, length);
        memmove(channel->buffer, channel->buffer + filled - kept, kept);
    }
    return NULL;
}

static bool open_channel(struct relay *relay, size_t index, int destination, struct error *err)
{
    struct channel *channel = &relay->channels[index];
    int ends[2];

    channel->destination = destination;
    if (destination < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(err, STATUS_FAILED, "cannot pass on its output: %s. %s", strerror(errno),
                    errno_remedy(errno, "Choose another path"));
    channel->source = ends[0];
    relay->inlets[index] = ends[1];
    channel->buffer = memory_checked(malloc(strlen(relay->text) + CHUNK_BYTES));
    channel->running = thread_start(&channel->thread, pass_on, channel, err);
    return channel->running;
}

struct relay *relay_start(const struct plan *plan, const struct workload *workload,
                          struct error *err)
{
    struct relay *relay = memory_checked(calloc(1, sizeof *relay));

    relay->text = workload->ready;
    for (size_t i = 0; i < STREAMS; i++) {
        relay->inlets[i] = -1;
        relay->channels[i] = (struct channel){.relay = relay, .source = -1, .destination = -1};
    }
    if (open_channel(relay, 0, streams_output(plan, workload), err) &&
        open_channel(relay, 1, streams_errors(plan, workload, relay->channels[0].destination), err))
        return relay;
    relay_end(relay);
    return NULL;
}

const int *relay_inlets(const struct relay *relay)
{
    return relay->inlets;
}

bool relay_ready(const struct relay *relay)
{
    return relay->ready;
}

bool relay_await(const struct relay *relay)
{
    for (int turn = 0; turn < 200 && !relay->ready; turn++)
        clock_sleep(MILLISECOND);
    return relay->ready;
}

static void join(struct channel *channel)
{
    if (!thread_join_within(channel->thread, SECOND)) {
        channel->relay->lost = true;
        pthread_cancel(channel->thread);
        pthread_join(channel->thread, NULL);
    }
}

bool relay_end(struct relay *relay)
{
    if (!relay)
        return true;
    for (size_t i = 0; i < STREAMS; i++) {
        fd_close(&relay->inlets[i]);
        if (relay->channels[i].running)
            join(&relay->channels[i]);
        fd_close(&relay->channels[i].source);
        free(relay->channels[i].buffer);
    }

    const int output = relay->channels[0].destination;
    const int errors = relay->channels[1].destination;
    const bool delivered = !relay->lost;

    if (output > STDERR_FILENO)
        close(output);
    if (errors > STDERR_FILENO && errors != output)
        close(errors);
    free(relay);
    return delivered;
}
