#include "server/net/invitation.h"

#include <stdio.h>
#include <string.h>
#include <uv.h>

static const struct in6_addr *ipv6_of(const struct sockaddr *address) {
    return &((const struct sockaddr_in6 *)address)->sin6_addr;
}

static uint32_t ipv4_of(const struct sockaddr *address) {
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);
}

static bool is_wildcard(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6) return IN6_IS_ADDR_UNSPECIFIED(ipv6_of(address));
    return ipv4_of(address) == INADDR_ANY;
}

/// Loopback and link-local addresses are of no use in a link.
static bool is_shareable(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6) {
        return !IN6_IS_ADDR_LOOPBACK(ipv6_of(address)) && !IN6_IS_ADDR_LINKLOCAL(ipv6_of(address));
    }
    return ipv4_of(address) >> 24 != 127 && ipv4_of(address) >> 16 != (169 << 8 | 254);
}

/// Whether an interface leads to containers, virtual machines or a tunnel, by its usual name.
static bool is_virtual(const char *name) {
    static const char *const prefixes[] = {"docker", "br-", "veth", "virbr", "vmnet",    "vbox",
                                           "bridge", "tun", "utun", "wg",    "tailscale"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
    }
    return false;
}

/// How likely a friend on the same network is to reach this interface; 0 if not at all.
static int rank(const uv_interface_address_t *interface, sa_family_t bound_family) {
    const struct sockaddr *address = (const struct sockaddr *)&interface->address;
    const bool ipv4 = address->sa_family == AF_INET;
    if (interface->is_internal || !is_shareable(address)) return 0;
    if (!ipv4 && bound_family == AF_INET) return 0;
    return 1 + ipv4 + 2 * !is_virtual(interface->name);
}

static void name_best_interface(sa_family_t bound_family, char *host, size_t size) {
    uv_interface_address_t *interfaces;
    int count, best = 0;
    if (uv_interface_addresses(&interfaces, &count) != 0) return;
    for (int i = 0; i < count; i++) {
        const int merit = rank(&interfaces[i], bound_family);
        if (merit <= best) continue;
        best = merit;
        uv_ip_name((const struct sockaddr *)&interfaces[i].address, host, size);
    }
    uv_free_interface_addresses(interfaces, count);
}

static int port_of(const struct sockaddr_storage *address) {
    return ntohs(address->ss_family == AF_INET6 ? ((const struct sockaddr_in6 *)address)->sin6_port
                                                : ((const struct sockaddr_in *)address)->sin_port);
}

static bool needs_brackets(const char *host) {
    return *host != '[' && strchr(host, ':');
}

int invitation_name_host(const struct sockaddr_storage *bound, char host[INET6_ADDRSTRLEN]) {
    const struct sockaddr *address = (const struct sockaddr *)bound;
    if (is_wildcard(address)) {
        strcpy(host, "127.0.0.1");
        name_best_interface(address->sa_family, host, INET6_ADDRSTRLEN);
    } else {
        uv_ip_name(address, host, INET6_ADDRSTRLEN);
    }
    return port_of(bound);
}

void invitation_append_url(buffer *out, const char *public_url,
                           const struct sockaddr_storage *bound) {
    if (public_url) {
        buffer_printf(out, public_url[strlen(public_url) - 1] == '/' ? "%s" : "%s/", public_url);
        return;
    }
    const struct sockaddr *address = (const struct sockaddr *)bound;
    char host[INET6_ADDRSTRLEN] = "";
    if (is_wildcard(address)) {
        name_best_interface(address->sa_family, host, sizeof host);
    } else if (is_shareable(address)) {
        uv_ip_name(address, host, sizeof host);
    }
    if (!*host) return;
    buffer_printf(out, needs_brackets(host) ? "http://[%s]:%d/" : "http://%s:%d/", host,
                  port_of(bound));
}

void invitation_print(const char *host, const struct sockaddr_storage *bound, const char *url,
                      bool has_key, const char *www) {
    // One write, since a script may close the pipe as soon as it has the first line.
    buffer text = {0};
    buffer_puts(&text, "listening on ");
    buffer_printf(&text, needs_brackets(host) ? "http://[%s]:%d\n" : "http://%s:%d\n", host,
                  port_of(bound));
    if (url) {
        // The key itself stays out, since this output often ends up in a log.
        buffer_printf(&text, "Invite others to %s%s\n", url,
                      has_key ? "?key=KEY, with your access key for KEY" : "");
    } else if (is_wildcard((const struct sockaddr *)bound)) {
        buffer_puts(&text, "This machine has no network address to invite others to.\n");
    } else {
        buffer_puts(&text, "Only this machine can connect. To invite others, add --host 0.0.0.0\n");
    }
    if (www) buffer_printf(&text, "The files in %s are under /www/\n", www);
    if (!text.failed) fputs(text.data, stdout);
    fflush(stdout);
    buffer_release(&text);
}
