// What the stroke of a cue does to a ball.
#include "core/world/controls.h"
#include "core/world/world.h"

carom_status carom_bat_shoot(carom_world *world, const bat *cue, const carom_shot *shot) {
    uint32_t index = 0;
    if (!carom_find_ball(world, shot->ball, &index)) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(shot->velocity) || !tip_is_valid(shot->tip)) return CAROM_OUT_OF_RANGE;
    ball *b = &world->balls.items[index];
    const ball_properties *properties = &world->properties.items[index];
    if (cue->control != CAROM_BAT_CUE || !cue->present || b->presence != CAROM_IN_PLAY ||
        b->inverse_mass == 0.0 || !layers_meet(cue->layers, properties->layers)) {
        return CAROM_UNSUPPORTED;
    }
    // An impulse m v that passes d radii from the centre gives I w = m v d r, so w r = v d / k.
    const double k = properties->inertia;
    const carom_vec2 velocity = limit_length(shot->velocity, cue->max_speed);
    const double spin = 0.0 - shot->tip.x * carom_length(velocity) / (k * b->radius);
    carom_rotation *rotation = &world->rotations.items[index];
    b->velocity = velocity;
    rotation->spin = clamp(spin, -CAROM_MAGNITUDE_MAX, CAROM_MAGNITUDE_MAX);
    rotation->roll = carom_vec(0.0, 0.0);
    if (properties->rolls) rotation->roll = vec_into_range(carom_scale(velocity, shot->tip.y / k));
    if (!rotation_is_zero(*rotation)) world->features |= FEATURE_SPIN;
    ball_wake(world, index);
    return CAROM_OK;
}
