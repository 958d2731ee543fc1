// The floor to measure against: the least that a server can do to answer `carom load`. It wakes for
// each input, ticks every room at once, checks nothing and has no plan for a slow reader. Its ball
// bounces off the border and ignores the bats.
#define _GNU_SOURCE
#include "protocol/digest.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { DESCRIPTORS_MAX = 16384, ROOMS_MAX = 4096, TICK_RATE = 60, HEADER_ROOM = 4 };

typedef struct body {
    double x, y, vx, vy, target_x, target_y;
    long ack;
} body;

typedef struct room {
    body ball, bats[2];
    long tick;
    int players, first_member;
} room;

typedef struct member {
    bool upgraded;
    room *room;
    body *bat;
    int next; ///< The descriptor of the room's next member, or 0.
} member;

static room rooms[ROOMS_MAX];
static int room_count;
static member members[DESCRIPTORS_MAX];

/// Writes a frame's header in the room before `text`, and returns where the frame starts.
static char *frame(char *text, size_t size) {
    char *start = text - (size < 126 ? 2 : 4);
    const char header[] = {(char)0x81, size < 126 ? (char)size : 126, (char)(size >> 8),
                           (char)size};
    memcpy(start, header, (size_t)(text - start));
    return start;
}

static char *put_whole(char *at, long value) {
    if (value >= 10) at = put_whole(at, value / 10);
    *at = (char)('0' + value % 10);
    return at + 1;
}

static char *put_number(char *at, const char *before, double value) {
    at = stpcpy(at, before);
    if (value < 0) *at++ = '-';
    const long thousandths = (long)((value < 0 ? -value : value) * 1000 + 0.5);
    at = put_whole(at, thousandths / 1000);
    char *end = put_whole(at, 1000 + thousandths % 1000);
    *at = '.';
    return end;
}

static char *put_body(char *at, const char *before, const body *b) {
    at = put_number(stpcpy(at, before), ",\"x\":", b->x);
    at = put_number(at, ",\"y\":", b->y);
    return put_number(put_number(at, ",\"vx\":", b->vx), ",\"vy\":", b->vy);
}

static void tick(room *r) {
    body *ball = &r->ball;
    ball->x += ball->vx / TICK_RATE;
    ball->y += ball->vy / TICK_RATE;
    if (ball->x < 20 || ball->x > 780) ball->vx = -ball->vx;
    if (ball->y < 20 || ball->y > 580) ball->vy = -ball->vy;

    char bytes[512], *text = bytes + HEADER_ROOM;
    char *at = put_whole(stpcpy(text, "{\"type\":\"state\",\"tick\":"), ++r->tick);
    at = put_body(at, ",\"balls\":[{\"id\":0", ball);
    for (body *bat = r->bats; bat < r->bats + 2; bat++) {
        bat->vx = (bat->target_x - bat->x) * TICK_RATE;
        bat->vy = (bat->target_y - bat->y) * TICK_RATE;
        bat->x = bat->target_x;
        bat->y = bat->target_y;
        at = put_body(at, bat == r->bats ? "}],\"bats\":[{\"id\":0" : "},{\"id\":1", bat);
        at = put_whole(stpcpy(at, ",\"ack\":"), bat->ack);
    }
    at = stpcpy(at, "}]}");
    const char *start = frame(text, (size_t)(at - text));
    for (int fd = r->first_member; fd; fd = members[fd].next) {
        send(fd, start, (size_t)(at - start), MSG_NOSIGNAL);
    }
}

static void upgrade(int fd, const char *request) {
    const char *key = strcasestr(request, "Sec-WebSocket-Key: ");
    if (!key) return;
    char nonce[25], accept[WEBSOCKET_ACCEPT_SIZE];
    snprintf(nonce, sizeof nonce, "%.24s", key + 19);
    digest_websocket_key(nonce, accept);
    dprintf(fd,
            "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            "Sec-WebSocket-Accept: %s\r\n\r\n",
            accept);
    members[fd].upgraded = true;
}

/// The load's rooms have names that end in "-NUMBER".
static void join(int fd, const char *message) {
    const char *name = strstr(message, "\"room\":\"");
    if (!name) return;
    const int number = (int)strtol(memrchr(name, '-', 8 + strcspn(name + 8, "\"")) + 1, NULL, 10);
    room *r = &rooms[number % ROOMS_MAX];
    if (r - rooms >= room_count) room_count = (int)(r - rooms) + 1;
    if (!r->first_member) r->ball = (body){.x = 400, .y = 300, .vx = 420, .vy = 180};
    const int seat = strstr(message, "spectator") || r->players == 2 ? 2 : r->players++;
    members[fd] = (member){true, r, seat < 2 ? &r->bats[seat] : NULL, r->first_member};
    r->first_member = fd;

    char bytes[128], *text = bytes + HEADER_ROOM;
    const int size =
        sprintf(text, "{\"type\":\"welcome\",\"bat\":%s,\"scene\":{\"size\":[800,600]}}",
                (const char *[]){"0", "1", "null"}[seat]);
    const char *start = frame(text, (size_t)size);
    send(fd, start, (size_t)(text + size - start), MSG_NOSIGNAL);
}

static double read_number(const char *message, const char *key) {
    const char *at = strstr(message, key);
    if (!at) return 0;
    double value = 0, scale = 0;
    for (at += strlen(key); *at == '.' || (*at >= '0' && *at <= '9'); at++) {
        scale = *at == '.' ? 1 : 10 * scale;
        if (*at != '.') value = 10 * value + (*at - '0');
    }
    return scale > 0 ? value / scale : value;
}

static void handle(int fd, const char *message) {
    body *bat = members[fd].bat;
    if (!members[fd].room) join(fd, message);
    if (!bat) return;
    bat->target_x = read_number(message, "\"x\":");
    bat->target_y = read_number(message, "\"y\":");
    bat->ack = (long)read_number(message, "\"seq\":");
}

/// On loopback, frames this small arrive whole. A client that has gone keeps its descriptor.
static void receive(int epoll, int fd) {
    static uint8_t bytes[65536];
    static char message[65536];
    const ssize_t size = recv(fd, bytes, sizeof bytes - 1, 0);
    if (size <= 0) {
        epoll_ctl(epoll, EPOLL_CTL_DEL, fd, NULL);
        shutdown(fd, SHUT_RDWR);
    } else if (!members[fd].upgraded) {
        bytes[size] = '\0';
        upgrade(fd, (const char *)bytes);
    } else {
        for (const uint8_t *at = bytes; at + 6 <= bytes + size;) {
            const bool is_long = (at[1] & 127) == 126;
            const int length = is_long ? at[2] << 8 | at[3] : at[1] & 127;
            const uint8_t *mask = at + (is_long ? 4 : 2);
            if ((at = mask + 4 + length) > bytes + size) return;
            for (int i = 0; i < length; i++) message[i] = (char)(mask[4 + i] ^ mask[i % 4]);
            message[length] = '\0';
            handle(fd, message);
        }
    }
}

static void watch(int epoll, int fd) {
    epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

static void admit(int epoll, int listener) {
    const int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
    if (fd < 0 || fd >= DESCRIPTORS_MAX) return;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    watch(epoll, fd);
}

int main(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        perror("listen");
        return EXIT_FAILURE;
    }
    printf("listening on http://127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);

    const int epoll = epoll_create1(0), timer = timerfd_create(CLOCK_MONOTONIC, 0);
    const struct timespec period = {.tv_nsec = 1000000000 / TICK_RATE};
    timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    watch(epoll, listener);
    watch(epoll, timer);
    for (;;) {
        struct epoll_event events[1024];
        uint64_t expirations;
        const int count = epoll_wait(epoll, events, 1024, -1);
        for (int i = 0; i < count; i++) {
            const int fd = events[i].data.fd;
            if (fd == listener) {
                admit(epoll, listener);
            } else if (fd != timer) {
                receive(epoll, fd);
            } else if (read(timer, &expirations, sizeof expirations) > 0) {
                for (int n = 0; n < room_count; n++) tick(&rooms[n]);
            }
        }
    }
}
