// What happens when a bat meets something that will not move for it: it slides along.
#include "core/solver/impact.h"

/// A bat that has given way to other discs this often in a step is hemmed in, and stops.
enum { YIELDS_MAX = 6 };

/// Sets a bat's speed along `normal`, and leaves it to slide on with the rest of its velocity.
static void slide(step *s, uint32_t slot, carom_vec2 normal, double speed) {
    if (is_spent(s, slot)) {
        carom_freeze(s, slot);
        return;
    }
    const carom_vec2 velocity = velocity_of(s, slot), tangent = turn_left(normal);
    const carom_vec2 slid =
        add_scaled(carom_scale(tangent, carom_dot(velocity, tangent)), normal, speed);
    // In a corner, sliding along each side in turn would only lead it away from its target.
    const carom_vec2 way = carom_sub(bat_of(s, slot)->target, position_at(s, slot, s->now));
    restart_path(s, slot);
    set_velocity(s, slot, carom_dot(slid, way) > 0.0 ? slid : carom_vec(0.0, 0.0));
}

// A tangent would lead straight back into an arc, so the bat takes the chord to the point of the
// circle that is nearest to where it was going. `offset` is the end of a paddle that touches.
static void slide_inside_arc(step *s, uint32_t slot, const wall *w, carom_vec2 offset) {
    const carom_vec2 centre = carom_sub(w->centre, offset);
    const double left = s->world->dt - s->now;
    const carom_vec2 from = carom_sub(position_at(s, slot, s->now), centre);
    const carom_vec2 aim = carom_sub(position_at(s, slot, s->world->dt), centre);
    const double room = lesser(w->radius - s->paths.radius[slot], carom_length(from));
    const double slack = TOUCH_DEPTH * s->paths.radius[slot];
    const carom_vec2 chord = carom_sub(limit_length(aim, room - slack), from);
    // A paddle whose ends both touch would be led away from its target by each in turn.
    const carom_vec2 way = carom_sub(bat_of(s, slot)->target, position_at(s, slot, s->now));
    const bool wedged = !vec_is_zero(offset) && carom_dot(chord, way) <= 0.0;
    const bool there = length_squared(chord) <= square(4.0 * slack) || left <= 0.0 || wedged;
    const double speed = carom_length(velocity_of(s, slot));
    restart_path(s, slot);
    set_velocity(s, slot,
                 there ? carom_vec(0.0, 0.0) : limit_length(carom_scale(chord, 1.0 / left), speed));
}

void carom_slide_on_wall(step *s, uint32_t slot, carom_id id) {
    if (id < 0) {
        slide(s, slot, border_normal(id), 0.0);
        return;
    }
    const wall *w = &s->world->walls.items[id];
    const spine_point touch =
        carom_spine_nearest(w, position_at(s, slot, s->now), half_span_of(s, slot));
    if (touch.nearest.part == PART_CONCAVE) {
        slide_inside_arc(s, slot, w, touch.offset);
    } else {
        slide(s, slot, touch.nearest.normal, 0.0);
    }
}

static void give_way(step *s, uint32_t slot, carom_vec2 normal, double speed) {
    if (++s->discs.items[slot].strikes > YIELDS_MAX) {
        carom_freeze(s, slot);
    } else {
        slide(s, slot, normal, speed);
    }
}

// Neither pushes the other. Each gives up as much of its own approach as it must.
void carom_slide_on_disc(step *s, uint32_t slot, uint32_t other) {
    const carom_vec2 normal = normal_between(s, other, slot);
    const double own = carom_dot(velocity_of(s, slot), normal);
    const double theirs = carom_dot(velocity_of(s, other), normal);
    if (own > 0.0) give_way(s, slot, normal, clamp(theirs, 0.0, own));
    if (theirs < 0.0) give_way(s, other, normal, clamp(own, theirs, 0.0));
    if (disc_is(s, other, DISC_FIXED)) s->discs.items[other].flags |= DISC_COLLIDING;
}
