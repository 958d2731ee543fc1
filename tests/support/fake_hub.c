#include "tests/support/fake_hub.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "server/catalog.h"
#include "server/log.h"

static uint64_t read_clock(void *context) {
    fake_hub *fake = context;
    return fake->now_ns += fake->read_cost_ns;
}

static double read_date(void *context) {
    return (double)((const fake_hub *)context)->now_ns / NS_PER_S;
}

unsigned fake_hub_pick(fake_hub *fake, unsigned count) {
    fake->random = fake->random * UINT64_C(6364136223846793005) + 1;
    return (unsigned)(fake->random >> 33) % count;
}

static void draw_random(void *context, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] = (uint8_t)fake_hub_pick(context, 256);
}

void fake_hub_start(fake_hub *fake, hub_config config, uint64_t seed) {
    log_set_level(LOG_SILENT);
    *fake = (fake_hub){.now_ns = 1000 * NS_PER_S, .read_cost_ns = 100, .random = seed};
    config.scenes = fake->scenes = catalog_create("tests/protocol/scenes", NULL);
    config.context = fake;
    config.now_ns = read_clock;
    config.date_s = read_date;
    config.random = draw_random;
    fake->hub = hub_create(&config);
    assert(fake->scenes && fake->hub);
}

void fake_hub_stop(fake_hub *fake) {
    hub_destroy(fake->hub);
    catalog_destroy(fake->scenes);
}

void fake_hub_wait(fake_hub *fake, double seconds) {
    const uint64_t end_ns = fake->now_ns + (uint64_t)(seconds * 1e9);
    int rounds_without_rest = 0;
    for (uint64_t due_ns; (due_ns = hub_advance(fake->hub)) <= end_ns || due_ns <= fake->now_ns;) {
        for (client_link *link; (link = hub_next_poll(fake->hub));) ((fake_link *)link)->polls++;
        rounds_without_rest = due_ns > fake->now_ns ? 0 : rounds_without_rest + 1;
        assert(rounds_without_rest < 1000 && "the hub is spinning");
        if (due_ns > fake->now_ns) fake->now_ns = due_ns;
    }
    if (end_ns > fake->now_ns) fake->now_ns = end_ns;
}

static void on_send(client_link *base, const char *text, size_t length) {
    fake_link *link = (fake_link *)base;
    cJSON *message = cJSON_ParseWithLength(text, length);
    assert(!link->closed && "a closed link was sent a message");
    assert(cJSON_IsObject(message) && !memchr(text, '\n', length));
    cJSON_AddItemToArray(link->received, message);
}

static void on_pause(client_link *link, bool paused) {
    ((fake_link *)link)->paused = paused;
}

static void on_close(client_link *link) {
    ((fake_link *)link)->closed = true;
}

static bool is_far_behind(const client_link *link) {
    return link->congested;
}

void fake_connect(fake_hub *fake, fake_link *link) {
    static const link_ops ops = {on_send, on_pause, on_close, is_far_behind};
    *link = (fake_link){.link.ops = &ops, .received = cJSON_CreateArray()};
    link->client = hub_connect(fake->hub, &link->link);
}

void fake_disconnect(fake_link *link) {
    hub_disconnect(link->client);
    cJSON_Delete(link->received);
    *link = (fake_link){0};
}

void fake_send(fake_link *link, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    hub_receive(link->client, text, strlen(text));
}

int fake_count(const fake_link *link, const char *type) {
    int count = 0;
    for (const cJSON *message = link->received->child; message; message = message->next) {
        count += strcmp(text_in(message, "type"), type) == 0;
    }
    return count;
}

const cJSON *fake_last(const fake_link *link, const char *type) {
    const cJSON *last = NULL;
    for (const cJSON *message = link->received->child; message; message = message->next) {
        if (strcmp(text_in(message, "type"), type) == 0) last = message;
    }
    return last;
}

void fake_forget(fake_link *link) {
    cJSON_Delete(link->received);
    link->received = cJSON_CreateArray();
}

double number_in(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

const char *text_in(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}
