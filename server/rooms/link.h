// What rooms know of a connection. Sockets implement it, and so does the simulation test.
#ifndef CAROM_LINK_H
#define CAROM_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct client_link client_link;

/// None of these calls back into the hub: a failure is reported later, through hub_disconnect.
typedef struct link_ops {
    /// Sends one JSON object, whole and in order. The text has no line ending, and is only
    /// borrowed. A link whose backlog passes its cap closes itself.
    void (*send)(client_link *link, const char *text, size_t length);

    /// Stops or restarts reading. Messages that have been read already may still be delivered.
    void (*pause)(client_link *link, bool paused);

    /// Closes the link once its backlog is written, or has had its chance.
    void (*close)(client_link *link);

    /// Whether a congested link's backlog is so long that much more would close it.
    bool (*is_far_behind)(const client_link *link);
} link_ops;

struct client_link {
    const link_ops *ops;

    /// Set by the link while it has a backlog. Rooms then hold back whatever a later message can
    /// replace, until hub_drained.
    bool congested;
};

#endif
