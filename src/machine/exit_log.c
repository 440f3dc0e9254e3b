#include "machine/exit_log.h"

#include <errno.h>
#include <linux/genetlink.h>
#include <linux/taskstats.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/file.h"

enum {
    QUEUED_BYTES = 16 << 20, /* for some 20,000 threads */
    FIRST_WITH_PROCESS = 12, /* these two are versions of struct taskstats */
    WITH_MOVED_FIELDS = 15
};

struct message {
    struct nlmsghdr header;
    struct genlmsghdr command;
    char attributes[4096];
};

struct bytes {
    const char *at;
    size_t size;
};

/* The value of the attribute with this type; or nothing. */
static struct bytes attribute_in(struct bytes list, uint16_t type)
{
    struct nlattr each;

    for (size_t at = 0; at + sizeof each <= list.size; at += (each.nla_len + 3U) & ~3U) {
        memcpy(&each, list.at + at, sizeof each);
        if (each.nla_len < sizeof each || at + each.nla_len > list.size)
            break;
        if ((each.nla_type & NLA_TYPE_MASK) == type)
            return (struct bytes){list.at + at + sizeof each, each.nla_len - sizeof each};
    }
    return (struct bytes){0};
}

/* False if none is waiting. A refusal has no attributes. */
static bool receive(int socket, struct message *message, struct bytes *attributes)
{
    const ssize_t start = offsetof(struct message, attributes);
    ssize_t size;

    do
        size = recv(socket, message, sizeof *message, MSG_DONTWAIT);
    while (size < 0 && errno == ENOBUFS); /* some were lost, which shows in the CPU time */
    *attributes = size > start && message->header.nlmsg_type != NLMSG_ERROR
                      ? (struct bytes){message->attributes, (size_t)(size - start)}
                      : (struct bytes){0};
    return size > 0;
}

/* The kernel has answered by the time that this returns. */
static bool request(int socket, uint16_t family, uint8_t command, uint16_t type, const char *text)
{
    const size_t size = sizeof(struct nlattr) + strlen(text) + 1;
    struct message message = {
        .header = {(uint32_t)(offsetof(struct message, attributes) + size), family,
                   .nlmsg_flags = NLM_F_REQUEST},
        .command = {command, .version = 1},
    };

    if (size > sizeof message.attributes)
        return false;
    memcpy(message.attributes, &(struct nlattr){(uint16_t)size, type}, sizeof(struct nlattr));
    memcpy(message.attributes + sizeof(struct nlattr), text, strlen(text) + 1);
    return send(socket, &message, message.header.nlmsg_len, 0) > 0;
}

static bool subscribe(int socket, struct cpuset cpus)
{
    SCOPED_ARENA(scratch);
    const int room = QUEUED_BYTES;
    struct message answer;
    struct bytes attributes;
    uint16_t family;

    if (setsockopt(socket, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof room) != 0 ||
        !request(socket, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME,
                 TASKSTATS_GENL_NAME) ||
        !receive(socket, &answer, &attributes))
        return false;

    const struct bytes id = attribute_in(attributes, CTRL_ATTR_FAMILY_ID);
    if (id.size != sizeof family)
        return false;
    memcpy(&family, id.at, sizeof family);
    return request(socket, family, TASKSTATS_CMD_GET, TASKSTATS_CMD_ATTR_REGISTER_CPUMASK,
                   cpuset_format(&scratch, cpus)) &&
           (!receive(socket, &answer, &attributes) || attributes.size);
}

struct exit_log exit_log_open(struct cpuset cpus)
{
    struct exit_log log = {.socket = -1};

    if (TASKSTATS_VERSION < FIRST_WITH_PROCESS || TASKSTATS_VERSION == WITH_MOVED_FIELDS)
        return log;
    log.socket = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
    if (log.socket >= 0 && !subscribe(log.socket, cpus))
        fd_close(&log.socket);
    return log;
}

void exit_log_close(struct exit_log *log)
{
    fd_close(&log->socket);
    free(log->threads);
    *log = (struct exit_log){.socket = -1};
}

static pid_t process_in(IGNORED const struct taskstats *stats)
{
#if TASKSTATS_VERSION >= 12
    return (pid_t)stats->ac_tgid;
#else
    return 0;
#endif
}

/*
 * The scheduler books CPU time at a tick or a switch, so the last stretch is not in the figures.
 * Nor is the freeing of its memory, which comes after them.
 */
static int64_t unbooked_ns(const struct taskstats *stats)
{
    const int64_t longest_tick_ns = 10 * MILLISECOND;
    const int64_t freeing_ns = 500 * MICROSECOND;
    const int64_t unexplained_ns = (int64_t)stats->ac_etime * MICROSECOND -
                                   (int64_t)(stats->cpu_run_virtual_total + stats->cpu_delay_total);

    return MIN(MAX(unexplained_ns, 0), longest_tick_ns) + freeing_ns;
}

static void add(struct exit_log *log, const struct taskstats *stats)
{
    if (log->count == log->room) {
        log->room = 2 * log->room + 64;
        log->threads = memory_checked(reallocarray(log->threads, log->room, sizeof *log->threads));
    }
    log->threads[log->count++] = (struct ended_thread){
        (pid_t)stats->ac_pid,
        process_in(stats),
        (pid_t)stats->ac_ppid,
        {(int64_t)stats->cpu_run_virtual_total, (int64_t)stats->cpu_delay_total},
        unbooked_ns(stats)};
}

void exit_log_update(struct exit_log *log)
{
    struct message message;
    struct bytes attributes;

    while (log->socket >= 0 && receive(log->socket, &message, &attributes)) {
        const struct bytes sent =
            attribute_in(attribute_in(attributes, TASKSTATS_TYPE_AGGR_PID), TASKSTATS_TYPE_STATS);
        struct taskstats stats = {0};

        if (!sent.size)
            continue;
        memcpy(&stats, sent.at, MIN(sent.size, sizeof stats));
        if (stats.version < FIRST_WITH_PROCESS || stats.version == WITH_MOVED_FIELDS)
            fd_close(&log->socket);
        else
            add(log, &stats);
    }
}

void exit_log_forget_before(struct exit_log *log, uint64_t number)
{
    if (number <= log->first)
        return;
    log->count -= (size_t)(number - log->first);
    memmove(log->threads, log->threads + (number - log->first), log->count * sizeof *log->threads);
    log->first = number;
}
