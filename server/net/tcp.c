#include "server/net/tcp.h"

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __APPLE__
#define TCP_KEEPIDLE TCP_KEEPALIVE
#define OPEN_FILES_MAX 10240
#else
#define OPEN_FILES_MAX (1 << 20)
#endif

// Left alone, the kernel would hold minutes of states for a reader that has stalled.
enum {
    UNSENT_MAX_BYTES = 4 << 10, ///< Waiting for the peer's window to open.
#ifdef __linux__
    SEND_BUFFER_BYTES = 256 << 10, ///< With those in flight, of which a large scene needs many.
#else
    SEND_BUFFER_BYTES = 64 << 10, ///< Elsewhere the bound above does not hold writes back.
#endif
    KEEPALIVE_PROBES = 3,
    JOIN_MAX_BYTES = 1024,
};

static void set_option(int fd, int level, int name, int value) {
    setsockopt(fd, level, name, &value, sizeof value);
}

static int listen_at(const struct addrinfo *address, struct sockaddr_storage *bound) {
    const int fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (fd < 0) return -1;
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address->ai_family == AF_INET6) set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    socklen_t size = sizeof *bound;
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)bound, &size) == 0) {
        return fd;
    }
    const int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static const char *describe_listen_error(int cause) {
    switch (cause) {
    case EADDRINUSE:
        return "the port is already in use. Choose another with --port, or 0 for any free one";
    case EADDRNOTAVAIL:
        return "no interface of this machine has that address. --host 0.0.0.0 means all of them";
    case EACCES:
        return "permission denied. Ports below 1024 need privileges";
    default:
        return strerror(cause);
    }
}

int tcp_listen(const char *host, int port, struct sockaddr_storage *bound, buffer *error) {
    // An IPv6 address may come in brackets, as in a URL.
    char name[NI_MAXHOST], service[8];
    if (sscanf(host, "[%255[^]]", name) != 1) snprintf(name, sizeof name, "%s", host);
    snprintf(service, sizeof service, "%d", port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    const int status = getaddrinfo(name, service, &hints, &found);
    if (status != 0) {
        buffer_printf(error, "cannot resolve the host '%s': %s", host, gai_strerror(status));
        return -1;
    }
    // Of a name's addresses, such as those of localhost, IPv4 is the one that every client tries.
    const struct addrinfo *address = found;
    while (address->ai_family != AF_INET && address->ai_next) address = address->ai_next;

    const int fd = listen_at(address, bound);
    if (fd < 0) {
        const char *cause = describe_listen_error(errno);
        buffer_printf(error, "cannot listen on %s port %d: %s", host, port, cause);
    }
    freeaddrinfo(found);
    return fd;
}

int64_t tcp_make_room(void) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    struct rlimit raised = files;
    raised.rlim_cur = files.rlim_max < OPEN_FILES_MAX ? files.rlim_max : OPEN_FILES_MAX;
    if (raised.rlim_cur > files.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
    // A quarter is left for files, and for connections that are being refused.
    return (int64_t)(files.rlim_cur - files.rlim_cur / 4);
}

void tcp_tune(int fd, double dead_after_s) {
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_MAX_BYTES);
    set_option(fd, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);

    // Half the time passes in silence, and half in probes.
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, (int)ceil(dead_after_s / 2));
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, (int)ceil(dead_after_s / 2 / KEEPALIVE_PROBES));
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
}

static ssize_t write_both(int fd, byte_run first, byte_run second) {
    // For a small message, a copy costs less than the kernel's handling of a vector.
    if (first.size + second.size <= JOIN_MAX_BYTES) {
        char joined[JOIN_MAX_BYTES];
        memcpy(joined, first.bytes, first.size);
        memcpy(joined + first.size, second.bytes, second.size);
        return send(fd, joined, first.size + second.size, 0);
    }
    struct iovec runs[] = {{(void *)first.bytes, first.size}, {(void *)second.bytes, second.size}};
    return sendmsg(fd, &(struct msghdr){.msg_iov = runs, .msg_iovlen = 2}, 0);
}

ssize_t tcp_write(int fd, byte_run first, byte_run second) {
    const ssize_t taken = write_both(fd, first, second);
    return taken < 0 && (errno == EAGAIN || errno == EINTR || errno == ENOBUFS) ? 0 : taken;
}

// Keep-alive runs only while nothing is being sent, and retransmission takes a quarter of an hour
// to give up. TCP_USER_TIMEOUT would shorten that, but also drops a live reader that has stalled.
bool tcp_is_dead(int fd, double dead_after_s) {
#ifdef __linux__
    struct tcp_info info;
    socklen_t size = sizeof info;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size) != 0) return false;
    const bool unanswered = info.tcpi_retransmits > 1 || info.tcpi_probes > 1;
    return info.tcpi_state == TCP_CLOSE ||
           (unanswered && info.tcpi_last_ack_recv > 1000 * dead_after_s);
#else
    (void)fd, (void)dead_after_s;
    return false;
#endif
}
