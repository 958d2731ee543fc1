#include "clients/connection.h"

#include <string.h>

#include "protocol/wire/message_reader.h"

// Nodes may briefly disagree about who owns a room, but not for this long.
enum { REDIRECTS_MAX = 16 };

static void on_opened(void *owner);
static void on_message(void *owner, const char *text, size_t size);
static void on_closed(void *owner, const char *reason);

static bool dial(connection *client, const address *server) {
    static const channel_events events = {on_opened, on_message, on_closed};
    client->link = channel_open(client->loop, server, &events, client);
    if (!client->link) return false;

    const bool has_place = !client->joining && client->rejoin.length > 0;
    const buffer *join = has_place ? &client->rejoin : &client->join;
    if (join->length > 0) channel_send(client->link, join->data, join->length);
    for (size_t at = 0; at < client->followed.length;) {
        const char *text = client->followed.data + at;
        channel_send(client->link, text, strlen(text));
        at += strlen(text) + 1;
    }
    return true;
}

static const char *locate(const connection *client, const server_message *redirect, address *next) {
    if (client->server->websocket) {
        const char *fault = address_parse(redirect->url, next);
        if (fault) return fault;
    } else {
        *next = (address){.port = redirect->port};
        snprintf(next->host, sizeof next->host, "%s", redirect->host);
    }
    return address_resolve(next);
}

static void follow(connection *client, const server_message *redirect) {
    address next;
    channel_close(client->link);
    const char *fault =
        ++client->redirects > REDIRECTS_MAX ? "too many in a row" : locate(client, redirect, &next);
    if (!fault && dial(client, &next)) return;
    char reason[160];
    snprintf(reason, sizeof reason, "cannot follow a redirect: %s",
             fault ? fault : "out of memory");
    on_closed(client, reason);
}

static void remember_place(connection *client, const server_message *welcome) {
    // A welcome that answers no join comes from the queue, and the old terms still hold.
    const bool same_terms = !client->joining && client->rejoin.length > 0;
    buffer rejoin = {0};
    message_write_rejoin(welcome, same_terms ? &client->rejoin : &client->join, &rejoin);
    buffer_release(&client->rejoin);
    client->rejoin = rejoin;
    client->redirects = 0;
}

static void on_opened(void *owner) {
    const connection *client = owner;
    if (client->events->opened) client->events->opened(client->owner);
}

static void on_message(void *owner, const char *text, size_t size) {
    connection *client = owner;
    if (message_is_surely_state(text, size)) {
        client->events->message(client->owner, text, size);
        return;
    }
    server_message message;
    message_read(text, size, &message);
    if (message.type == MESSAGE_WELCOME) remember_place(client, &message);
    if (message.type == MESSAGE_WELCOME || message.type == MESSAGE_ERROR) {
        client->joining = false;
        buffer_release(&client->followed);
    }
    const channel *link = client->link;
    client->events->message(client->owner, text, size);
    if (message.type == MESSAGE_REDIRECT && client->link == link) follow(client, &message);
}

static void on_closed(void *owner, const char *reason) {
    connection *client = owner;
    client->link = NULL;
    client->events->closed(client->owner, reason);
}

bool connection_open(connection *client) {
    client->redirects = 0;
    return dial(client, client->server);
}

void connection_join(connection *client, const char *text, size_t size) {
    buffer_clear(&client->join);
    buffer_append(&client->join, text, size);
    buffer_clear(&client->followed);
    client->joining = true;
    if (client->link) channel_send(client->link, text, size);
}

void connection_send(connection *client, const char *text, size_t size) {
    if (!client->link) return;
    if (client->joining) {
        buffer_append(&client->followed, text, size);
        buffer_append(&client->followed, "", 1);
    }
    channel_send(client->link, text, size);
}

void connection_hang_up(connection *client) {
    if (client->link) channel_close(client->link);
    client->link = NULL;
}

void connection_close(connection *client) {
    connection_hang_up(client);
    client->joining = false;
    buffer_release(&client->join);
    buffer_release(&client->followed);
    buffer_release(&client->rejoin);
}
