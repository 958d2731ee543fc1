// A real hub on a fake clock, with links that only remember what they are sent.
#ifndef CAROM_FAKE_HUB_H
#define CAROM_FAKE_HUB_H

#include <cjson/cJSON.h>

#include "server/rooms/room.h"

typedef struct fake_hub {
    hub *hub;
    catalog *scenes;
    uint64_t now_ns;
    uint64_t read_cost_ns; ///< How far the clock moves each time that the hub reads it.
    uint64_t random;
} fake_hub;

typedef struct fake_link {
    client_link link;
    client *client;  ///< NULL while not connected.
    cJSON *received; ///< An array of messages.
    bool paused, closed;
    int polls; ///< How often hub_next_poll has named it.
} fake_link;

/// Offers the built-in scenes and those of the protocol scripts.
void fake_hub_start(fake_hub *fake, hub_config config, uint64_t seed);
void fake_hub_stop(fake_hub *fake);

/// Lets time pass, advancing the hub whenever it asks.
void fake_hub_wait(fake_hub *fake, double seconds);

/// A number below `count`.
unsigned fake_hub_pick(fake_hub *fake, unsigned count);

void fake_connect(fake_hub *fake, fake_link *link);
void fake_disconnect(fake_link *link);

/// Sends JSON that is written with single quotes in place of double ones.
void fake_send(fake_link *link, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// How many messages of a type have been received, and the last of them or NULL.
int fake_count(const fake_link *link, const char *type);
const cJSON *fake_last(const fake_link *link, const char *type);
void fake_forget(fake_link *link);

double number_in(const cJSON *object, const char *key);

/// Empty if there is no such text.
const char *text_in(const cJSON *object, const char *key);

#endif
