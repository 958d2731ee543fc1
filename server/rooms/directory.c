// A request that needs the directory waits in its client's backlog, and is then handled afresh.
#include "server/rooms/directory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/rooms/local.h"

static void inquiry_destroy(inquiry *inquiry) {
    buffer_release(&inquiry->text);
    free(inquiry);
}

void inquiry_answer(inquiry *inquiry, verdict verdict, const char *text) {
    if (text) buffer_puts(&inquiry->text, text);
    inquiry->verdict = inquiry->text.failed ? VERDICT_UNKNOWN : verdict;
    if (inquiry->client) {
        client_wake(inquiry->client);
    } else {
        inquiry_destroy(inquiry);
    }
}

void client_drop_inquiry(client *client) {
    inquiry *inquiry = client->inquiry;
    if (!inquiry) return;
    client->inquiry = NULL;
    inquiry->client = NULL;
    if (inquiry->verdict != VERDICT_PENDING) inquiry_destroy(inquiry);
}

static bool is_same(const question *a, const question *b) {
    return a->kind == b->kind && a->clock == b->clock && a->seats == b->seats &&
           strcmp(a->room, b->room) == 0 && strcmp(a->scene, b->scene) == 0;
}

bool client_inquire(client *client, const question *question, const char *name, inquiry *answer) {
    if (client->inquiry && !is_same(&client->inquiry->question, question)) {
        client_drop_inquiry(client);
    }
    if (!client->inquiry) {
        client->inquiry = malloc(sizeof *client->inquiry);
        if (!client->inquiry) {
            *answer = (inquiry){.verdict = VERDICT_UNKNOWN, .text.failed = true};
            return true;
        }
        *client->inquiry = (inquiry){.question = *question, .client = client};
        snprintf(client->inquiry->name, NAME_SIZE, "%s", name);
        const room_directory *directory = client->hub->config.directory;
        directory->ask(directory->context, client->inquiry);
    }
    if (client->inquiry->verdict == VERDICT_PENDING) return false;
    *answer = *client->inquiry;
    free(client->inquiry);
    client->inquiry = NULL;
    return true;
}

bool refuse_as_unknown(refusal *refusal, const inquiry *answer) {
    return refuse(refusal, ERROR_SERVER_BUSY, NULL, "%s",
                  answer->text.failed ? "the server is out of memory" : answer->text.data);
}

void room_set_leaving(room *room, bool is_leaving) {
    room->is_leaving = is_leaving;
    room_wake(room);
    if (is_leaving) return;
    const member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member->client) client_wake(member->client);
    }
}

void room_shut_down(room *room, const char *why) {
    refusal refusal;
    refuse(&refusal, ERROR_KICKED, NULL, "%s", why);
    buffer *farewell = hub_message(room->hub);
    message_write_error(farewell, "", &refusal);
    room_close(room, ROOM_FINISHED, farewell->failed ? NULL : farewell->data);
}
