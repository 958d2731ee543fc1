#include "clients/script/client.h"

#include <stdlib.h>
#include <string.h>

// A client that no step reads keeps receiving states.
enum { INBOX_MAX = 1 << 28 };

static void on_opened(void *owner) {
    ((script_client *)owner)->opened = true;
}

static void on_closed(void *owner, const char *reason) {
    script_client *client = owner;
    client->closed = true;
    snprintf(client->close_reason, sizeof client->close_reason, "%s", reason);
}

static void on_message(void *owner, const char *text, size_t size) {
    script_client *client = owner;
    buffer *inbox = &client->inbox;
    if (client->unread == inbox->length) {
        buffer_clear(inbox);
        client->unread = 0;
    }
    if (inbox->length + size > INBOX_MAX || !buffer_reserve(inbox, size + 1)) {
        connection_close(&client->connection);
        on_closed(client, "the script left too many messages unread");
        return;
    }
    buffer_append(inbox, text, size);
    buffer_append(inbox, "", 1);
}

script_client *script_client_create(const char *name, uv_loop_t *loop, const address *server) {
    static const channel_events events = {on_opened, on_message, on_closed};
    script_client *client = calloc(1, sizeof *client);
    if (!client) return NULL;
    snprintf(client->name, sizeof client->name, "%s", name);
    client->server = *server;
    client->connection = (connection){loop, &client->server, &events, .owner = client};
    if (connection_open(&client->connection)) return client;
    free(client);
    return NULL;
}

void script_client_destroy(script_client *client) {
    connection_close(&client->connection);
    buffer_release(&client->inbox);
    free(client);
}

const char *script_client_peek(const script_client *client, size_t *ahead) {
    if (client->unread + *ahead >= client->inbox.length) return NULL;
    const char *text = client->inbox.data + client->unread + *ahead;
    *ahead += strlen(text) + 1;
    return text;
}

const char *script_client_take(script_client *client) {
    size_t size = 0;
    const char *text = script_client_peek(client, &size);
    client->unread += size;
    return text;
}
