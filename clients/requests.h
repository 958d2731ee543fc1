// The messages that the built-in clients send.
#ifndef CAROM_REQUESTS_H
#define CAROM_REQUESTS_H

#include <stdint.h>

#include "clients/connection.h"
#include "core/game/model.h"
#include "protocol/json/decimal.h"

/// The members of a `join`. NULL and false leave one out.
typedef struct join_terms {
    const char *room, *scene, *name, *key, *role, *stream, *bots;
    bool queue, unlisted, hits;
} join_terms;

void request_join(connection *client, const join_terms *terms);

/// Sends a message that has only a type, such as "leave".
void request_bare(connection *client, const char *type);

/// Sends a bat's target, by way of `scratch`.
void request_bat(connection *client, buffer *scratch, decimal_grid grid, double x, double y,
                 int64_t seq);

/// Sends any controls, with exact numbers.
void request_controls(connection *client, buffer *scratch, const carom_model *scene,
                      const carom_controls *controls, int64_t seq);

#endif
