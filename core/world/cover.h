// What a game must know of the shapes of bats and flippers, to serve a ball clear of them.
#ifndef CAROM_WORLD_COVER_H
#define CAROM_WORLD_COVER_H

#include "core/world/properties.h"

/// Whether a ball at `spot` would overlap a flipper, as it now stands.
bool carom_flippers_cover(const carom_world *world, const ball_definition *def, carom_vec2 spot);

/// The same for the paddles and the runners that are present.
bool carom_bats_cover(const carom_world *world, const ball_definition *def, carom_vec2 spot);

/// From a bat's centre to the point of its span that is nearest to `point`.
carom_vec2 carom_bat_span_offset(const carom_world *world, carom_id id, carom_vec2 point);

/// As carom_bat_place, but the bat keeps its target.
void carom_bat_step_aside(carom_world *world, carom_id id, carom_vec2 position);

#endif
