#include "run/process/output_relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/thread.h"
#include "run/process/streams.h"

enum {
    CHUNK_BYTES = 64 * 1024,
    CONTEXT_BYTES = 32 /* before the text, which tell whether it stands alone */
};

struct channel {
    struct relay *relay;
    int source, destination, spool;
    char *buffer;
    pthread_t thread;
    bool running;
    pthread_mutex_t lock;      /* holds these two in step with what is left in the pipe */
    int64_t taken, taken_ns;   /* from it: how much, and when last */
    _Atomic int64_t delivered; /* of that */
};

struct relay {
    const char *text;
    int inlets[RELAY_STREAMS];
    struct channel channels[RELAY_STREAMS];
    int side_file;
    atomic_bool ready, lost;
};

/* A thread is cancelled only while it waits, and so never with the lock. */
static ssize_t take(struct channel *channel, char *into)
{
    while (poll(&(struct pollfd){channel->source, POLLIN, 0}, 1, -1) < 0 && errno == EINTR)
        continue;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_mutex_lock(&channel->lock);

    const ssize_t got = read(channel->source, into, CHUNK_BYTES);
    if (got > 0) {
        channel->taken += got;
        channel->taken_ns = clock_now();
    }
    pthread_mutex_unlock(&channel->lock);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    return got;
}

static bool is_of_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* As a terminal's code for a colour does, with the letter m. */
static bool ends_with_colour(const char *bytes, size_t size)
{
    if (!size || bytes[--size] != 'm')
        return false;
    while (size && (isdigit((unsigned char)bytes[size - 1]) || bytes[size - 1] == ';'))
        size--;
    return size >= 2 && memcmp(bytes + size - 2, "\033[", 2) == 0;
}

static bool ends_with_denial(const char *bytes, size_t size)
{
    static const char *const denials[] = {"not ", "n't ", "not yet ", "n't yet "};

    for (size_t i = 0; i < COUNT_OF(denials); i++) {
        const size_t length = strlen(denials[i]);

        if (size >= length && strncasecmp(bytes + size - length, denials[i], length) == 0)
            return true;
    }
    return false;
}

/* Whether the phrase ends after the `old` bytes, and neither within a word nor after "not". */
static bool has_phrase(const char *bytes, size_t old, size_t size, const char *phrase)
{
    const size_t length = strlen(phrase);

    for (const char *at = bytes + (old >= length ? old - length + 1 : 0);
         (at = memmem(at, size - (size_t)(at - bytes), phrase, length)); at++) {
        const size_t start = (size_t)(at - bytes);
        const bool runs_in =
            start && is_of_word(at[-1]) && is_of_word(*phrase) && !ends_with_colour(bytes, start);
        const bool runs_on =
            start + length < size && is_of_word(at[length]) && is_of_word(phrase[length - 1]);

        if (!runs_in && !runs_on && !ends_with_denial(bytes, start))
            return true;
    }
    return false;
}

static void *pass_on(void *argument)
{
    struct channel *channel = argument;
    struct relay *relay = channel->relay;
    const size_t overlap = strlen(relay->text) + CONTEXT_BYTES;
    size_t kept = 0; /* the end of the last chunk, where the text may begin */
    bool spooling = channel->spool >= 0;
    ssize_t got;

    while ((got = take(channel, channel->buffer + kept)) > 0) {
        const size_t filled = kept + (size_t)got;

        if (!relay->ready && has_phrase(channel->buffer, kept, filled, relay->text))
            relay->ready = true;
        /* After a failure the copy stays short, which its reader notices. */
        spooling = spooling && fd_write_all(channel->spool, channel->buffer + kept, (size_t)got);

        if (!fd_write_all(channel->destination, channel->buffer + kept, (size_t)got))
            relay->lost = true;
        channel->delivered += got;
        kept = MIN(filled, overlap);
        memmove(channel->buffer, channel->buffer + filled - kept, kept);
    }
    return NULL;
}

static bool cannot_pass_on(struct error *err)
{
    return FAIL(err, STATUS_FAILED, "cannot pass on its output: %s. %s", strerror(errno),
                errno_remedy(errno, "Choose another path"));
}

/* It is shared, so that a forked child sees what has been delivered. */
static struct relay *relay_new(void)
{
    struct relay *relay =
        mmap(NULL, sizeof *relay, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    return memory_checked(relay == MAP_FAILED ? NULL : relay);
}

static bool open_channel(struct relay *relay, size_t index, int destination, bool spools,
                         struct error *err)
{
    struct channel *channel = &relay->channels[index];
    int ends[2];

    channel->destination = destination;
    if (destination < 0 || (spools && (channel->spool = file_unnamed()) < 0) ||
        pipe2(ends, O_CLOEXEC) != 0)
        return cannot_pass_on(err);
    channel->source = ends[0];
    relay->inlets[index] = ends[1];
    channel->buffer = memory_checked(malloc(strlen(relay->text) + CONTEXT_BYTES + CHUNK_BYTES));
    channel->running = thread_start(&channel->thread, pass_on, channel, err);
    return channel->running;
}

struct relay *relay_start(const struct plan *plan, const struct workload *workload,
                          struct error *err)
{
    struct relay *relay = relay_new();
    const bool spools = workload->metrics.count;

    relay->text = workload->ready ? workload->ready : "";
    relay->ready = !workload->ready;
    relay->side_file = -1;
    for (size_t i = 0; i < RELAY_STREAMS; i++) {
        relay->inlets[i] = -1;
        relay->channels[i] = (struct channel){relay, -1, -1, -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    if (open_channel(relay, 0, streams_output(plan, workload), spools, err) &&
        open_channel(relay, 1, streams_errors(plan, workload, relay->channels[0].destination),
                     spools, err))
        return relay;
    relay_free(relay);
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

struct relay_position relay_position(struct relay *relay)
{
    struct relay_position position = {0};
    int64_t latest_ns = 0;

    for (size_t i = 0; i < RELAY_STREAMS; i++) {
        struct channel *channel = &relay->channels[i];
        int waiting = 0;

        pthread_mutex_lock(&channel->lock);
        ioctl(channel->source, FIONREAD, &waiting);
        position.spools[i] = channel->spool;
        position.bytes[i] = channel->taken + waiting;
        if ((waiting ? NEVER : channel->taken_ns) > latest_ns) {
            latest_ns = waiting ? NEVER : channel->taken_ns;
            position.latest = i;
        }
        pthread_mutex_unlock(&channel->lock);
    }
    return position;
}

struct relay_delivery relay_delivery(struct relay *relay)
{
    struct relay_delivery delivery = {.relay = relay};

    if (relay)
        memcpy(delivery.bytes, relay_position(relay).bytes, sizeof delivery.bytes);
    return delivery;
}

void relay_await_delivery(struct relay_delivery delivery)
{
    const int64_t due_ns = clock_now() + 5 * SECOND;

    if (delivery.relay)
        for (size_t i = 0; i < RELAY_STREAMS; i++)
            while (delivery.relay->channels[i].delivered < delivery.bytes[i] &&
                   clock_now() < due_ns)
                clock_sleep(100 * MICROSECOND);
}

bool relay_reopen(struct relay *relay, const struct workload *workload, struct error *err)
{
    const char *const logs[RELAY_STREAMS] = {workload->output, workload->errors};

    if (streams_may_block(workload))
        return true;
    for (size_t i = 0; i < RELAY_STREAMS; i++) {
        SCOPED_FD log = logs[i] ? streams_append_to(logs[i]) : -1;

        if (logs[i] && (log < 0 || dup3(log, relay->channels[i].destination, O_CLOEXEC) < 0))
            return cannot_pass_on(err);
    }
    return true;
}

int relay_side_file(struct relay *relay)
{
    if (relay->side_file < 0)
        relay->side_file = file_unnamed();
    return relay->side_file;
}

static void join(struct channel *channel)
{
    if (!thread_join_within(channel->thread, SECOND)) {
        channel->relay->lost = true;
        pthread_cancel(channel->thread);
        pthread_join(channel->thread, NULL);
    }
    channel->running = false;
}

bool relay_finish(struct relay *relay)
{
    if (relay) {
        for (size_t i = 0; i < RELAY_STREAMS; i++) {
            fd_close(&relay->inlets[i]);
            if (relay->channels[i].running)
                join(&relay->channels[i]);
        }
    }
    return !relay || !relay->lost;
}

void relay_free(struct relay *relay)
{
    if (!relay)
        return;
    relay_finish(relay);
    for (size_t i = 0; i < RELAY_STREAMS; i++) {
        fd_close(&relay->channels[i].source);
        fd_close(&relay->channels[i].spool);
        free(relay->channels[i].buffer);
    }

    const int output = relay->channels[0].destination;
    const int errors = relay->channels[1].destination;
    if (output > STDERR_FILENO)
        close(output);
    if (errors > STDERR_FILENO && errors != output)
        close(errors);
    fd_close(&relay->side_file);
    munmap(relay, sizeof *relay);
}
