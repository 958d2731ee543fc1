#include "server/commands/serve_settings.h"

#include "server/log.h"
#include "server/workers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char DESCRIPTION[] =
    "Runs the server. One port serves the web client, WebSocket at /ws, and TCP with one JSON "
    "object a line. SIGINT or SIGTERM stops it.";

#define COUNT(field, low, high) .integer = &(field), .min = (low), .max = (high)
#define SMALL(field, low, high) .small_integer = &(field), .min = (low), .max = (high)
#define AMOUNT(field, low, high) .number = &(field), .min = (low), .max = (high)

static void parse_flags(serve_settings *s, int argc, char **argv) {
    net_limits *net = &s->limits;
    hub_limits *rooms = &s->hub.limits;
    voucher_policy *vouchers = &s->vouchers;
    int level = LOG_INFO;
    int algorithm = (int)vouchers->algorithm;
    // clang-format off
    const flag flags[] = {
        {"host", "HOST", "The address to listen on: 0.0.0.0 for all of IPv4, :: for IPv6 too.",
         .text = &s->host},
        {"port", "PORT", "The port to listen on; 0 picks a free one.", COUNT(s->port, 0, 65535)},
        {"scenes", "DIR", "Offers DIR/NAME.json as the scene NAME.", .text = &s->scenes},
        {"data", "DIR", "Records every room in DIR, and brings rooms back after a restart.",
         .text = &s->recording.data},
        {"data-quota", "BYTES", "Past this, the oldest finished recordings are dropped.",
         COUNT(s->recording.quota_bytes, 1 << 14, 1e15)},
        {"max-recording", "BYTES", "The size at which a room goes on in a new file.",
         COUNT(s->recording.file_bytes, 1024, 1 << 30)},
        {"www", "DIR", "Serves the files in DIR under /www/.", .text = &s->www},
        {"public-url", "URL", "Where others reach this server, for invitations.",
         .text = &s->public_url},
        {"key", "KEY", "An access key, without which nobody may join.",
         .text = &s->hub.key, .secret = true},
        {"admin-token", "TOKEN", "Its holder is a host in every room, and may list and close any.",
         .text = &s->hub.admin_token, .secret = true},
        {"jwt-key", "FILE", "The secret or public key of a site that vouches for its players.",
         .text = &s->jwt_key_path},
        {"jwt-algorithm", NULL, "The only one with which that site's tokens may be signed.",
         .choice = &algorithm, .choices = voucher_algorithm_names},
        {"jwt-audience", "TEXT", "What their `aud` claim must name.", .text = &vouchers->audience},
        {"jwt-required", NULL, "Admits nobody without such a token.", .on = &vouchers->is_required},
        {"allow-origin", "ORIGIN", "Admits only the pages of this origin, and the server's own.",
         .list = &s->origins},
        {"log-level", NULL, "The least that is logged.",
         .choice = &level, .choices = log_level_names},
        {"owner", "PID", "Stops the server when this process ends; 0 for none.",
         COUNT(s->owner, 0, INT32_MAX)},

        {"redis", "URL", "Makes this a node of the fleet at redis://[:PASSWORD@]HOST[:PORT][/DB].",
         .text = &s->redis, .secret = true},
        {"advertise", "HOST[:PORT]", "Where other nodes send clients for this one's rooms.",
         .text = &s->advertise},
        {"node", "NAME", "This node's name to the proxy at --public-url, which routes by it.",
         .text = &s->fleet.node},
        {"drain-time", "S", "The least seconds that a stopping node stays, for balancers to notice.",
         AMOUNT(s->fleet.drain_s, 0, 3600)},

        {"max-connections", "N", "Connections in all.", COUNT(net->connections, 1, 1e6)},
        {"max-per-address", "N", "Connections from one address.", COUNT(net->per_address, 1, 1e6)},
        {"max-message", "BYTES", "The size of a message, or of an HTTP request's body.",
         COUNT(net->message_bytes, 64, 1 << 30)},
        {"max-backlog", "BYTES", "What may wait for a slow reader, besides two large messages.",
         COUNT(net->backlog_bytes, 1024, 1 << 30)},
        {"max-buffers", "BYTES", "Memory for all backlogs and unfinished messages.",
         COUNT(net->buffer_bytes, 1 << 16, 1e12)},
        {"max-message-rate", "N", "Messages a second from one client.",
         SMALL(rooms->messages_per_s, 1, 1e9)},
        {"max-nesting", "N", "Arrays and objects inside one another in a message.",
         SMALL(rooms->nesting, 1, 1000)},
        {"max-rooms", "N", "Rooms at one time.", SMALL(rooms->rooms, 1, 1e6)},
        {"max-bodies", "N", "Balls and bats in a room.", SMALL(rooms->bodies, 1, 1e6)},
        {"max-custom-bodies", "N", "Things in a scene that a client sends; 0 refuses such scenes.",
         SMALL(rooms->custom_bodies, 0, 1e6)},
        {"max-tick-rate", "HZ", "Ticks a second in a room.", SMALL(rooms->tick_rate, 1, 1e4)},
        {"max-cpu", "SHARE", "The share of one core past which new rooms are refused.",
         AMOUNT(rooms->cpu_share, 0, 1)},

        {"handshake-timeout", "S", "Seconds to finish an HTTP request or a WebSocket handshake.",
         AMOUNT(net->handshake_s, 0.01, 86400)},
        {"idle-timeout", "S", "Seconds to wait for a first line, or the next HTTP request.",
         AMOUNT(net->idle_s, 0.01, 86400)},
        {"peer-timeout", "S", "Seconds without a sign of life before a peer counts as dead.",
         AMOUNT(net->peer_s, 0.01, 43200)},
        {"seat-timeout", "S", "Seconds that a dropped player's place is held.",
         AMOUNT(rooms->hold_s, 0, 86400)},
        {"host-timeout", "S", "Seconds that a person who steps away stays the host.",
         AMOUNT(rooms->host_s, 0, 86400)},
        {"stall-limit", "S", "Seconds that one player may hold up a match; at least --seat-timeout.",
         AMOUNT(rooms->stall_s, 0, 86400)},
        {"room-timeout", "S", "Seconds that an empty room is kept.",
         AMOUNT(rooms->sleep_s, 0, 1e7)},
        {"lockstep-timeout", "S", "Seconds to wait for a silent lockstep player; 0 for ever.",
         AMOUNT(rooms->lockstep_timeout_s, 0, 86400)},

        {"tick-slots", "N", "The moments in each tick period at which rooms start their ticks.",
         SMALL(s->hub.tick_slots, 1, 64)},
        {"gather-ms", "MS", "How long a busy server may leave a player unread; 0 never does.",
         AMOUNT(s->gather_ms, 0, 100)},
        {"workers", "N", "The threads for costly rooms and messages; 0 makes one for each core.",
         SMALL(s->workers, 0, WORKERS_MAX)},
        {0},
    };
    // clang-format on
    const command_line line = {
        .usage = "[FLAG]...", .description = DESCRIPTION, .flags = flags, .environment = true};
    options_parse(&line, argc, argv);
    log_set_level(level);
    vouchers->algorithm = (voucher_algorithm)algorithm;
}

/// Returns what follows the host and port of an http or https URL, or NULL if it is not one.
static const char *url_path(const char *url) {
    const char *host = NULL;
    if (strncmp(url, "http://", 7) == 0) host = url + 7;
    if (strncmp(url, "https://", 8) == 0) host = url + 8;
    if (!host || *host == '\0' || *host == '/' || strpbrk(host, "?#* \t\r\n")) return NULL;
    return host + strcspn(host, "/");
}

static void check_origin(const char *origin) {
    // Browsers give "null" as the origin of a local file or a sandboxed frame.
    if (strcmp(origin, "*") == 0 || strcmp(origin, "null") == 0) return;
    const char *path = url_path(origin);
    if (path && strlen(path) <= 1) return;
    options_refuse("serve",
                   "--allow-origin: expected an origin such as https://example.org, not '%s'",
                   origin);
}

static void check_settings(const serve_settings *s) {
    if (s->public_url && !url_path(s->public_url)) {
        options_refuse("serve",
                       "--public-url: expected a URL such as https://example.org/, not '%s'",
                       s->public_url);
    }
    for (size_t i = 0; i < s->origins.count; i++) check_origin(s->origins.items[i]);
    if (s->recording.data && !*s->recording.data)
        options_refuse("serve", "--data: must not be empty");
    // An unset shell variable must not leave a server open that was meant to be closed.
    if (s->hub.key && !*s->hub.key) options_refuse("serve", "--key: must not be empty");
    if (s->hub.admin_token && !*s->hub.admin_token) {
        options_refuse("serve", "--admin-token: must not be empty");
    }
}

/// The key lasts as long as the process, as the texts of flags do.
static const char *read_jwt_key(const char *path) {
    static char key[16384];
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(key, 1, sizeof key, file) : 0;
    if (!file || ferror(file)) options_refuse("serve", "--jwt-key %s: %s", path, strerror(errno));
    fclose(file);
    if (length == sizeof key || memchr(key, '\0', length))
        options_refuse("serve", "--jwt-key %s: must be text of under %zu bytes", path, sizeof key);
    while (length > 0 && strchr("\r\n", key[length - 1])) length--;
    key[length] = '\0';
    return strncmp(key, "\xef\xbb\xbf", 3) == 0 ? key + 3 : key;
}

static void read_voucher_settings(serve_settings *s) {
    enum { SECRET_MIN = 32 }; // As RFC 7518 asks.
    voucher_policy *policy = &s->vouchers;
    if (!s->jwt_key_path) {
        if (policy->is_required) options_refuse("serve", "--jwt-required: needs --jwt-key");
        return;
    }
    policy->key = read_jwt_key(s->jwt_key_path);
    // A public key that was taken for a shared secret would let anybody sign.
    if (policy->algorithm != VOUCHER_HS256) {
        if (!voucher_key_is_sound(policy))
            options_refuse("serve", "--jwt-key: must be the algorithm's public key, as a JWK");
    } else if (strstr(policy->key, "\"kty\"") || strstr(policy->key, "-----BEGIN")) {
        options_refuse("serve", "--jwt-key: a public key needs --jwt-algorithm RS256 or ES256");
    } else if (strlen(policy->key) < SECRET_MIN) {
        options_refuse("serve", "--jwt-key: a secret must have at least %d bytes", SECRET_MIN);
    }
}

static void read_fleet_settings(serve_settings *s) {
    const char *node = s->fleet.node;
    if (!s->redis) {
        if (s->advertise || node) {
            options_refuse("serve", "--%s: needs --redis", node ? "node" : "advertise");
        }
        return;
    }
    const char *fault = redis_url_parse(s->redis, &s->fleet.redis);
    if (fault) options_refuse("serve", "--redis: %s", fault);
    fault = s->advertise ? endpoint_parse(s->advertise, &s->fleet.advertised) : NULL;
    if (fault) options_refuse("serve", "--advertise: %s", fault);
    if (node && !s->public_url) options_refuse("serve", "--node: needs --public-url");
    if (node && (!*node || node[strspn(node, HOST_CHARACTERS)])) {
        options_refuse("serve", "--node: may have only letters, digits, '.', '-' and '_'");
    }
    s->fleet.public_url = s->public_url;
    s->fleet.limits = s->hub.limits;
    // A room on this disk may have moved or ended since, which only Redis knows.
    s->recording.is_node = true;
}

serve_settings serve_settings_parse(int argc, char **argv) {
    serve_settings s = {
        .host = "127.0.0.1",
        .port = 7070,
        .gather_ms = 25,
        .vouchers.audience = "carom",
        .fleet.drain_s = 1,
        .limits = net_limits_defaults,
        .recording = recorder_defaults(),
        .hub = hub_defaults(),
    };
    parse_flags(&s, argc, argv);
    check_settings(&s);
    read_voucher_settings(&s);
    read_fleet_settings(&s);
    return s;
}
