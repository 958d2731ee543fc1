// What the files that build a scene from a stadium share. The scene has its own units: the origin
// is the top left corner, and time is in seconds.
#ifndef CAROM_HAXBALL_BUILD_H
#define CAROM_HAXBALL_BUILD_H

#include <stdio.h>
#include <stdlib.h>

#include "protocol/haxball/model.h"

#define TICK_RATE 60.0

/// HaxBall has no top speed, but a bounce or a damping above 1 needs one. This is far above play.
#define TOP_SPEED 6000.0

typedef struct builder {
    stadium *place;
    carom_model *scene;
} builder;

/// Rounds to nine digits. The file stays readable, and differences between maths libraries go.
static inline double tidy(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.8e", value);
    return strtod(text, NULL) + 0.0;
}

static inline carom_vec2 tidy_vector(carom_vec2 v, double factor) {
    return carom_vec(tidy(v.x * factor), tidy(v.y * factor));
}

static inline double snap(double length) {
    return rint(length * 1e6) / 1e6 + 0.0;
}

static inline carom_vec2 locate(builder out, carom_vec2 point) {
    return carom_vec(snap(point.x - out.place->frame.left), snap(point.y - out.place->frame.top));
}

static inline void set_color(carom_color color, const char *value) {
    snprintf(color, sizeof(carom_color), "%s", value);
}

/// A body that gains one unit in each tick, and then keeps the share d of its speed, ends up as
/// fast as one that gains this much evenly and is damped evenly.
static inline double even_gain(double damping) {
    return damping == 1 ? 1 : -log(damping) / (1 - damping);
}

/// Gives a ball's or a runner's definition the damping of a disc.
#define SET_DAMPING(body, from)                                                                    \
    ((from)->damping > 1 ? ((body)->growth = tidy(pow((from)->damping, TICK_RATE)))                \
                         : ((body)->damping = tidy(pow((from)->damping, TICK_RATE))))

// paint.c

carom_marking *paint_line(builder out, carom_vec2 from, carom_vec2 to, const char *color);
void paint_backdrop(builder out);
void paint_discs(builder out);

// players.c

void add_players(builder out);

// walls.c

/// Adds walls, boosters, and paint for the segments that nothing can touch. The bodies come first.
void add_barriers(builder out);

#endif
