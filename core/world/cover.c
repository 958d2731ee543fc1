#include "core/world/cover.h"

#include "core/geometry/capsule.h"
#include "core/world/world.h"

bool carom_flippers_cover(const carom_world *world, const ball_definition *def, carom_vec2 spot) {
    for (uint32_t i = 0; i < world->flippers.count; i++) {
        const flipper *f = &world->flippers.items[i];
        if (!layers_meet(f->def.layers, def->layers)) continue;
        const wall spine = carom_spine_make(f->def.pivot, flipper_tip(&f->def, f->angle));
        if (carom_wall_nearest(&spine, spot).distance < f->def.radius + def->radius) return true;
    }
    return false;
}

bool carom_bats_cover(const carom_world *world, const ball_definition *def, carom_vec2 spot) {
    for (uint32_t id = 0; world->features & FEATURE_BATS && id < world->bats.count; id++) {
        const bat *b = &world->bats.items[id];
        const bool counts = bat_is_disc(b) ? bat_is_capsule(b) : b->control == CAROM_BAT_RUN;
        if (!b->present || !counts || !layers_meet(b->layers, def->layers)) continue;
        const carom_vec2 nearest =
            carom_add(b->position, carom_bat_span_offset(world, (carom_id)id, spot));
        if (carom_length(carom_sub(spot, nearest)) < b->radius + def->radius) return true;
    }
    return false;
}

carom_vec2 carom_bat_span_offset(const carom_world *world, carom_id id, carom_vec2 point) {
    const bat *b = &world->bats.items[id];
    const double squared = length_squared(b->span);
    if (squared == 0.0) return carom_vec(0.0, 0.0);
    const double share = carom_dot(carom_sub(point, b->position), b->span) / squared;
    return carom_scale(b->span, clamp(share, -0.5, 0.5));
}

void carom_bat_step_aside(carom_world *world, carom_id id, carom_vec2 position) {
    const carom_vec2 target = world->bats.items[id].target;
    carom_bat_place(world, id, position);
    world->bats.items[id].target = target;
}
