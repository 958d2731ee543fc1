// The properties of a world's balls and bats, by id.
#include "core/world/world.h"

typedef union body_definition {
    ball_definition ball;
    bat_definition bat;
} body_definition;

static carom_status find_body(const carom_world *world, carom_kind kind, carom_id id,
                              body_definition *found) {
    uint32_t index = (uint32_t)id;
    if (kind == CAROM_BALL && carom_find_ball(world, id, &index)) {
        found->ball = carom_world_ball_def_at(world, index);
    } else if (kind == CAROM_BAT && index < world->bats.count) {
        found->bat = carom_world_bat_def_at(world, index);
    } else {
        return kind != CAROM_BALL && kind != CAROM_BAT ? CAROM_UNSUPPORTED : CAROM_NO_SUCH_ID;
    }
    return CAROM_OK;
}

carom_status carom_world_get(const carom_world *world, carom_kind kind, carom_id id,
                             carom_property property, double *value) {
    body_definition def;
    const carom_status status = find_body(world, kind, id, &def);
    return status == CAROM_OK ? carom_body_get(kind, &def, property, value) : status;
}

carom_status carom_world_set(carom_world *world, carom_kind kind, carom_id id,
                             carom_property property, double value) {
    body_definition def;
    carom_status status = find_body(world, kind, id, &def);
    if (status == CAROM_OK) status = carom_body_set(kind, &def, property, value, world->def.solver);
    if (status != CAROM_OK) return status;
    return kind == CAROM_BALL ? carom_ball_redefine(world, id, &def.ball)
                              : carom_bat_redefine(world, id, &def.bat);
}

bat_definition carom_world_bat_def_at(const carom_world *world, size_t index) {
    return bat_def_of(&world->bats.items[index]);
}

carom_status carom_bat_redefine(carom_world *world, carom_id id, const bat_definition *def) {
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    bat *b = &world->bats.items[id];
    const bat_definition old = bat_def_of(b);
    bat_definition own = *def;
    own.position = old.position, own.has_area = old.has_area, own.area = old.area;
    const carom_status status = carom_body_check(CAROM_BAT, &own, world->def.solver);
    if (status != CAROM_OK || bats_are_alike(&own, &old)) return status;
    carom_bat_configure(world, b, &own);
    if (own.control != old.control) bat_let_go(b);
    world->features |= FEATURE_BATS;
    b->was_present = false; // It arrives anew, so its old contacts mean nothing.
    world->extended = true;
    world_disturb(world);
    return CAROM_OK;
}
