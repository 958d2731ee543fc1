// A request that needs the directory waits in its client's backlog, and is then handled afresh.
#include "server/rooms/directory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/rooms/local.h"

static void lookup_destroy(lookup *lookup) {
    buffer_release(&lookup->text);
    free(lookup);
}

void lookup_finish(lookup *lookup, lookup_result result, const char *text) {
    if (text) buffer_puts(&lookup->text, text);
    lookup->result = lookup->text.failed ? RESULT_UNAVAILABLE : result;
    if (lookup->client) {
        client_wake(lookup->client);
    } else {
        lookup_destroy(lookup);
    }
}

void client_drop_lookup(client *client) {
    lookup *lookup = client->lookup;
    if (!lookup) return;
    client->lookup = NULL;
    lookup->client = NULL;
    if (lookup->result != RESULT_PENDING) lookup_destroy(lookup);
}

static bool is_same(const lookup_key *a, const lookup_key *b) {
    return a->kind == b->kind && a->clock == b->clock && a->seats == b->seats &&
           strcmp(a->room, b->room) == 0 && strcmp(a->scene, b->scene) == 0;
}

bool client_look_up(client *client, const lookup_key *key, const char *name, lookup *answer) {
    if (client->lookup && !is_same(&client->lookup->key, key)) {
        client_drop_lookup(client);
    }
    if (!client->lookup) {
        client->lookup = malloc(sizeof *client->lookup);
        if (!client->lookup) {
            *answer = (lookup){.result = RESULT_UNAVAILABLE, .text.failed = true};
            return true;
        }
        *client->lookup = (lookup){.key = *key, .client = client};
        snprintf(client->lookup->name, NAME_SIZE, "%s", name);
        const room_directory *directory = client->hub->config.directory;
        directory->ask(directory->context, client->lookup);
    }
    if (client->lookup->result == RESULT_PENDING) return false;
    *answer = *client->lookup;
    free(client->lookup);
    client->lookup = NULL;
    return true;
}

bool refuse_as_unavailable(refusal *refusal, const lookup *answer) {
    return refuse(refusal, ERROR_SERVER_BUSY, NULL, "%s",
                  answer->text.failed ? "the server is out of memory" : answer->text.data);
}

void room_set_leaving(room *room, bool is_leaving) {
    room->is_leaving = is_leaving;
    room_wake(room);
    room_wake_waiting(room);
    if (is_leaving) return;
    const member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member->client) client_wake(member->client);
    }
}

void room_shut_down(room *room, const char *why) {
    room_recall(room); // Its tick would write over the farewell.
    refusal refusal;
    refuse(&refusal, ERROR_KICKED, NULL, "%s", why);
    buffer *farewell = hub_message(room->hub);
    message_write_error(farewell, "", &refusal);
    room_close(room, ROOM_FINISHED, farewell->failed ? NULL : farewell->data);
}
