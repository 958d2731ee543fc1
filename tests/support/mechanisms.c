#include "tests/support/mechanisms.h"

void set_ball(carom_world *world, carom_id id, carom_property property, double value) {
    MUST(carom_world_set(world, CAROM_BALL, id, property, value));
}

carom_world *roughened(carom_world *world, double friction) {
    for (size_t i = 0; i < carom_world_ball_count(world); i++)
        set_ball(world, carom_world_ball_at(world, i).id, CAROM_PROPERTY_FRICTION, friction);
    return world;
}

carom_joint_def rod_def(carom_id from, carom_id to) {
    carom_joint_def def;
    carom_joint_defaults(&def, sizeof def);
    def.from = from;
    def.to = to;
    return def;
}

carom_joint_def tether_def(carom_id from, double x, double y) {
    carom_joint_def def = rod_def(from, CAROM_FIXED);
    def.to_point = carom_vec(x, y);
    return def;
}

carom_id put_joint(carom_world *world, carom_joint_def def) {
    carom_id id = 0;
    MUST(carom_world_add_joint(world, &def, &id));
    return id;
}

carom_world *chains_world(dice *d, int chains) {
    carom_world_def def = table_def(130, 130);
    def.border = false;
    def.gravity = carom_vec(0, 10);
    carom_world *world = world_from(def);
    for (int i = 0; i < chains; i++) {
        const int column = i % 10, row = i / 10;
        const carom_vec2 top = {13 * (column + 0.5), 13 * (row + 0.5)};
        const double sine = dice_between(d, -0.866, 0.866);
        const carom_vec2 link = {LINK_LENGTH * sine, LINK_LENGTH * sqrt(1 - sine * sine)};
        for (int j = 1; j <= CHAIN_LINKS; j++) {
            const carom_vec2 at = carom_add(top, carom_scale(link, j));
            const carom_id id = put_ball(world, ball_def(at.x, at.y, 0, 0, DISC_RADIUS));
            put_joint(world, j == 1 ? tether_def(id, top.x, top.y) : rod_def(id, id - 1));
        }
    }
    return world;
}

static carom_vec2 end_point(const carom_world *world, carom_id id, carom_vec2 fixed) {
    carom_ball ball = {.position = fixed};
    if (id != CAROM_FIXED) MUST(carom_ball_get(world, id, &ball));
    return ball.position;
}

static double length_of(const carom_world *world, const carom_joint_def *def) {
    return carom_length(carom_sub(end_point(world, def->from, def->from_point),
                                  end_point(world, def->to, def->to_point)));
}

double worst_stretch(const carom_world *world) {
    double worst = 0;
    for (size_t i = 0; i < carom_world_joint_count(world); i++) {
        carom_joint_def def = {.size = sizeof def};
        carom_world_joint_at(world, i, &def);
        const double length = length_of(world, &def);
        if (def.stiffness < INFINITY) continue;
        worst =
            fmax(worst, fmax(length - def.max_length, def.min_length - length) / def.max_length);
    }
    return worst;
}

void roughen_randomly(dice *d, carom_world *world, double scale, bool drag) {
    for (size_t i = 0; i < carom_world_ball_count(world); i++) {
        const carom_ball ball = carom_world_ball_at(world, i);
        if (dice_chance(d, 0.15)) continue;
        set_ball(world, ball.id, CAROM_PROPERTY_FRICTION, dice_octaves(d, 0.1, 4));
        set_ball(world, ball.id, CAROM_PROPERTY_ROLLS, dice_chance(d, 0.2));
        if (dice_chance(d, 0.1)) {
            set_ball(world, ball.id, CAROM_PROPERTY_INERTIA, INFINITY);
            continue;
        }
        set_ball(world, ball.id, CAROM_PROPERTY_INERTIA, dice_between(d, 0.2, 1));
        set_ball(world, ball.id, CAROM_PROPERTY_SPIN, dice_between(d, -30, 30));
        if (drag && dice_chance(d, 0.2))
            set_ball(world, ball.id, CAROM_PROPERTY_DRAG, dice_octaves(d, 0.01, 8) / scale);
    }
}

/// The nearest of a few balls chosen at random, or CAROM_FIXED.
static carom_id near_ball(dice *d, const carom_world *world, const carom_ball *ball) {
    carom_id nearest = CAROM_FIXED;
    double least = INFINITY;
    for (int i = 0; i < 8; i++) {
        const carom_ball other =
            carom_world_ball_at(world, dice_bits(d) % carom_world_ball_count(world));
        const double distance = carom_length(carom_sub(other.position, ball->position));
        if (other.id != ball->id && distance < least) nearest = other.id, least = distance;
    }
    return nearest;
}

void join_randomly(dice *d, carom_world *world, double scale, unsigned kinds) {
    const size_t count = carom_world_ball_count(world);
    const double density = dice_between(d, 0.2, 1.3);
    for (size_t i = 0; i < 4 * count; i++) {
        const carom_ball ball = carom_world_ball_at(world, i % count);
        const unsigned kind = 1U << dice_bits(d) % 3;
        carom_joint_def def = rod_def(ball.id, near_ball(d, world, &ball));
        def.to_point = carom_add(ball.position, carom_scale(dice_direction(d), 2 * scale));
        if (kinds & WITH_ANCHORS && dice_chance(d, 0.15)) def.to = CAROM_FIXED;
        if (!(kinds & kind) || !dice_chance(d, density / 4)) continue;
        if (def.to == CAROM_FIXED && !(kinds & WITH_ANCHORS)) continue;
        if (kind == WITH_ROPES || (kind == WITH_SPRINGS && dice_chance(d, 0.3))) {
            def.min_length = dice_chance(d, 0.7) ? 0 : 0.8 * length_of(world, &def);
            def.max_length = dice_between(d, 1, 1.3) * length_of(world, &def);
        }
        if (kind == WITH_SPRINGS) {
            def.stiffness = dice_octaves(d, 1, 18);
            if (dice_chance(d, 0.5)) def.damper = dice_octaves(d, 0.1, 10);
        }
        put_joint(world, def);
    }
}
