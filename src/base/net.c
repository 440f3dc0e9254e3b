#include "base/net.h"

#include <errno.h>
#include <netdb.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/quantity.h"

static struct addrinfo *look_up(const char *address, const char *default_host, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *colon = strrchr(address, ':');
    const size_t brackets = address[0] == '[' && colon && colon > address + 1;
    const char *host = colon ? arena_strndup(&scratch, address + brackets,
                                             (size_t)(colon - address) - 2 * brackets)
                             : default_host;
    const char *port = colon ? colon + 1 : address;
    struct addrinfo *found = NULL;
    uint64_t number;

    if (!host || !*host || !parse_unsigned(port, 10, &number) || !number || number > UINT16_MAX) {
        error_set(err, STATUS_USAGE, "'%s' is not HOST:PORT. Write one like localhost:4711",
                  address);
        return NULL;
    }

    const int problem =
        getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (problem)
        error_set(err, STATUS_FAILED, "cannot find the host '%s': %s. Check its name", host,
                  gai_strerror(problem));
    return problem ? NULL : found;
}

int net_connect(const char *address, struct error *err)
{
    struct addrinfo *found = look_up(address, NULL, err);
    int fd = -1;

    for (const struct addrinfo *each = found; each && fd < 0; each = each->ai_next) {
        fd = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd < 0 || connect(fd, each->ai_addr, each->ai_addrlen) != 0) {
            error_set(err, STATUS_FAILED,
                      "cannot connect to %s: %s. Start 'perfgroup profile listen:PORT' there first",
                      address, strerror(errno));
            fd_close(&fd);
        }
    }
    if (found)
        freeaddrinfo(found);
    return fd;
}

int net_accept(const char *address, struct error *err)
{
    struct addrinfo *found = look_up(address, "127.0.0.1", err);

    if (!found)
        return -1;

    SCOPED_FD listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool listens =
        listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, 1) == 0;
    const int fd = listens ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
    if (fd < 0)
        error_set(err, STATUS_FAILED, "cannot listen on %s: %s. Choose another port", address,
                  strerror(errno));
    freeaddrinfo(found);
    return fd;
}

static bool answers(const void *address, socklen_t size)
{
    const struct timeval patience = {.tv_usec = 200000};
    SCOPED_FD fd =
        socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return connect(fd, address, size) == 0;
}

bool net_loopback_answers(uint16_t port)
{
    const struct sockaddr_in four = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct sockaddr_in6 six = {AF_INET6, htons(port), .sin6_addr = in6addr_loopback};

    return answers(&four, sizeof four) || answers(&six, sizeof six);
}
