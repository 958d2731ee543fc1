#include "tests/support/worlds.h"

#include <stdio.h>
#include <stdlib.h>

void must_succeed(carom_status status, const char *file, int line) {
    if (status == CAROM_OK) return;
    fprintf(stderr, "%s:%d: %s\n", file, line, carom_status_text(status));
    abort();
}

// SplitMix64. The order in which arguments are evaluated differs between compilers, so no
// expression in this file rolls the dice twice.
uint64_t dice_bits(dice *d) {
    uint64_t z = d->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

double dice_between(dice *d, double low, double high) {
    return low + (high - low) * (double)(dice_bits(d) >> 11) * 0x1p-53;
}

bool dice_chance(dice *d, double probability) {
    return dice_between(d, 0, 1) < probability;
}

carom_vec2 dice_point(dice *d, carom_box box) {
    const double x = dice_between(d, box.left, box.right);
    return carom_vec(x, dice_between(d, box.top, box.bottom));
}

carom_vec2 dice_direction(dice *d) {
    for (;;) {
        const carom_vec2 v = dice_point(d, (carom_box){-1, -1, 1, 1});
        const double length = carom_length(v);
        if (length > 0.1 && length < 1) return carom_scale(v, 1 / length);
    }
}

double dice_octaves(dice *d, double low, int octaves) {
    const int octave = (int)(dice_bits(d) % (uint64_t)octaves);
    return ldexp(low * dice_between(d, 1, 2), octave);
}

carom_world_def table_def(double width, double height) {
    carom_world_def def = carom_world_defaults();
    def.size = carom_vec(width, height);
    return def;
}

carom_world *world_from(carom_world_def def) {
    carom_world *world = NULL;
    MUST(carom_world_create(&def, &world));
    return world;
}

carom_ball_def ball_def(double x, double y, double vx, double vy, double radius) {
    carom_ball_def def = carom_ball_defaults();
    def.position = carom_vec(x, y);
    def.velocity = carom_vec(vx, vy);
    def.radius = radius;
    return def;
}

carom_bat_def bat_def(double x, double y, double radius) {
    carom_bat_def def = carom_bat_defaults();
    def.position = carom_vec(x, y);
    def.radius = radius;
    return def;
}

carom_wall_def segment_def(double from_x, double from_y, double to_x, double to_y) {
    carom_wall_def def = carom_wall_defaults();
    def.from = carom_vec(from_x, from_y);
    def.to = carom_vec(to_x, to_y);
    return def;
}

carom_wall_def arc_def(carom_vec2 from, carom_vec2 through, carom_vec2 to) {
    carom_wall_def def = segment_def(from.x, from.y, to.x, to.y);
    def.is_arc = true;
    def.through = through;
    return def;
}

carom_id put_ball(carom_world *world, carom_ball_def def) {
    carom_id id = 0;
    MUST(carom_world_add_ball(world, &def, &id));
    return id;
}

carom_id put_bat(carom_world *world, carom_bat_def def) {
    carom_id id = 0;
    MUST(carom_world_add_bat(world, &def, &id));
    return id;
}

carom_id put_wall(carom_world *world, carom_wall_def def) {
    carom_id id = 0;
    MUST(carom_world_add_wall(world, &def, &id));
    return id;
}

double gas_side(int count) {
    return sqrt(count * M_PI * DISC_RADIUS * DISC_RADIUS / 0.2);
}

carom_world *gas_world(dice *d, int count) {
    const double side = gas_side(count);
    const int across = (int)ceil(sqrt(count));
    carom_world *world = world_from(table_def(side, side));
    for (int i = 0; i < count; i++) {
        const int column = i % across, row = i / across;
        const carom_vec2 v = carom_scale(dice_direction(d), 7.5);
        put_ball(world, ball_def((column + 0.5) * side / across, (row + 0.5) * side / across, v.x,
                                 v.y, DISC_RADIUS));
    }
    return world;
}

carom_world *pile_world(dice *d, int count) {
    carom_world_def def = table_def(25, 50);
    def.gravity = carom_vec(0, 10);
    carom_world *world = world_from(def);
    for (int i = 0; i < count; i++) {
        const int column = i % 40, row = i / 40;
        const double x = (column + 0.5) * 0.625 + dice_between(d, -0.05, 0.05);
        carom_ball_def ball = ball_def(x, 50 - (row + 0.5) * 0.625, 0, 0, DISC_RADIUS);
        ball.restitution = sqrt(0.3);
        put_ball(world, ball);
    }
    return world;
}

const carom_vec2 RINK_CORNERS[RINK_WALLS] = {
    {100, 0},   {700, 0},   {770, 30}, {800, 100}, {800, 500}, {770, 570},
    {700, 600}, {100, 600}, {30, 570}, {0, 500},   {0, 100},   {30, 30},
};

carom_vec2 rink_target(int bat, uint64_t tick) {
    const double across = fabs((double)((tick + 40 * (uint64_t)bat) % 146) / 73 - 1);
    const double down = fabs((double)((tick + 25 * (uint64_t)bat) % 106) / 53 - 1);
    return carom_vec(bat == 0 ? 100 + 240 * across : 700 - 240 * across, 100 + 400 * down);
}

carom_world *rink_world(void) {
    carom_world_def def = table_def(800, 600);
    def.border = false;
    carom_world *world = world_from(def);
    for (int i = 0; i < RINK_WALLS; i++) {
        const carom_vec2 from = RINK_CORNERS[i], to = RINK_CORNERS[(i + 1) % RINK_WALLS];
        put_wall(world, segment_def(from.x, from.y, to.x, to.y));
    }
    carom_ball_def puck = ball_def(400, 300, 310, 170, 20);
    puck.max_speed = 2000;
    put_ball(world, puck);
    for (int i = 0; i < 2; i++)
        put_bat(world, bat_def(rink_target(i, 0).x, rink_target(i, 0).y, 40));
    return world;
}

// ---- Random worlds ------------------------------------------------------------------------------

static carom_box inner_box(double scale) {
    return (carom_box){2 * scale, 2 * scale, 18 * scale, 18 * scale};
}

/// Four sides joined by tangent arcs.
static void put_ring(carom_world *world, double scale) {
    carom_vec2 out = {10 * scale, 0}, along = {0, 10 * scale};
    const carom_vec2 middle = {10 * scale, 10 * scale};
    for (int side = 0; side < 4; side++) {
        const carom_vec2 edge = carom_add(middle, out), inset = carom_scale(along, 0.7);
        const carom_vec2 from = carom_sub(edge, inset), to = carom_add(edge, inset);
        const carom_vec2 next = carom_add(carom_add(middle, along), carom_scale(out, 0.7));
        const carom_vec2 corner = carom_scale(carom_add(out, along), 0.7 + 0.3 * sqrt(0.5));
        put_wall(world, segment_def(from.x, from.y, to.x, to.y));
        put_wall(world, arc_def(to, carom_add(middle, corner), next));
        const carom_vec2 turned = carom_scale(out, -1);
        out = along;
        along = turned;
    }
}

static void put_random_wall(dice *d, carom_world *world, double scale, unsigned features) {
    const carom_vec2 from = dice_point(d, inner_box(scale));
    const carom_vec2 way = carom_scale(dice_direction(d), 4 * scale);
    const carom_vec2 bulge = carom_scale(dice_direction(d), 2 * scale);
    const carom_vec2 to = dice_chance(d, 0.15) ? from : carom_add(from, way);
    carom_wall_def wall =
        arc_def(from, carom_add(carom_add(from, carom_scale(way, 0.5)), bulge), to);
    wall.is_arc = dice_chance(d, 0.5);
    if (features & WITH_LOSSES) wall.restitution = dice_between(d, 0, 1);
    if (features & WITH_ODDITIES) wall.side = (carom_side)(dice_bits(d) % 3);
    put_wall(world, wall);
}

static void add_oddity(dice *d, carom_ball_def *ball, double scale) {
    switch (dice_bits(d) % 12) {
    case 0:
        ball->mass = INFINITY;
        ball->velocity = carom_scale(ball->velocity, dice_chance(d, 0.5) ? 0 : 0.05);
        break;
    case 1:
        ball->max_speed = 20 * scale;
        ball->restitution = 1.5;
        break;
    case 2:
        ball->force = carom_scale(dice_direction(d), 5 * scale * ball->mass);
        break;
    case 3:
        ball->layers = (carom_layers){3, ~2U};
        break;
    default:
        break;
    }
}

static carom_ball_def random_ball(dice *d, double scale, unsigned features) {
    carom_ball_def ball = carom_ball_defaults();
    ball.position = dice_point(d, inner_box(scale));
    ball.velocity = dice_direction(d);
    ball.velocity = carom_scale(ball.velocity, dice_octaves(d, 0.5 * scale, 8));
    ball.radius = dice_octaves(d, 0.1 * scale, 3);
    ball.mass = dice_octaves(d, 0.25, 4);
    if (features & WITH_LOSSES) {
        ball.restitution = dice_chance(d, 0.2) ? 0 : dice_between(d, 0, 1);
        if (dice_chance(d, 0.3)) ball.damping = dice_between(d, 0.2, 1);
    }
    if (features & WITH_ODDITIES) add_oddity(d, &ball, scale);
    return ball;
}

bool has_overlap(const carom_world *world) {
    carom_overlap overlap;
    bool found = false;
    MUST(carom_world_find_overlap(world, &overlap, &found));
    return found;
}

static void put_random_bat(dice *d, carom_world *world, double scale) {
    carom_bat_def bat = bat_def(0, 0, dice_between(d, 0.4, 1.2) * scale);
    if (dice_chance(d, 0.5)) bat.max_speed = dice_octaves(d, 2 * scale, 7);
    const carom_id id = put_bat(world, bat);
    do {
        MUST(carom_bat_place(world, id, dice_point(d, inner_box(scale))));
    } while (has_overlap(world));
}

carom_world *random_world(dice *d, double scale, int balls, unsigned features) {
    carom_world_def def = table_def(20 * scale, 20 * scale);
    def.border = !(features & WITH_OPEN_SIDES);
    if (features & WITH_GRAVITY) def.gravity = carom_scale(dice_direction(d), 10 * scale);
    if (features & WITH_ATTRACTION) def.attraction = 2 * scale * scale * scale;
    carom_world *world = world_from(def);
    if (features & WITH_WALLS) {
        if (features & WITH_OPEN_SIDES) put_ring(world, scale);
        for (int i = 0; i < 8; i++) put_random_wall(d, world, scale, features);
    }
    for (int i = 0; i < 3 && features & WITH_BATS; i++) put_random_bat(d, world, scale);
    for (int i = 0; i < balls; i++) {
        const carom_id id = put_ball(world, random_ball(d, scale, features));
        if (has_overlap(world)) MUST(carom_ball_remove(world, id));
    }
    return world;
}

void steer_randomly(dice *d, carom_world *world, double scale) {
    for (size_t bat = 0; bat < carom_world_bat_count(world); bat++) {
        if (!dice_chance(d, 0.15)) continue;
        const carom_box beyond = {-3 * scale, -3 * scale, 23 * scale, 23 * scale};
        MUST(carom_bat_set_target(world, (carom_id)bat, dice_point(d, beyond)));
    }
}

// ---- Runners, paddles and flippers --------------------------------------------------------------

void set_property(carom_world *world, carom_kind kind, carom_id id, carom_property property,
                  double value) {
    MUST(carom_world_set(world, kind, id, property, value));
}

carom_id put_runner(carom_world *world, carom_bat_def def, double mass, double acceleration) {
    const carom_id id = put_bat(world, def);
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_CONTROL, CAROM_BAT_RUN);
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_MASS, mass);
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_ACCELERATION, acceleration);
    return id;
}

carom_id put_paddle(carom_world *world, carom_bat_def def, double span_x, double span_y) {
    const carom_id id = put_bat(world, def);
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_SPAN_X, span_x);
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_SPAN_Y, span_y);
    return id;
}

carom_flipper_def flipper_def(carom_vec2 pivot, double length, double radius, double rest,
                              double raised, double speed) {
    carom_flipper_def def;
    carom_flipper_defaults(&def, sizeof def);
    def.pivot = pivot, def.length = length, def.radius = radius;
    def.rest = rest, def.raised = raised, def.speed = speed;
    return def;
}

carom_id put_flipper(carom_world *world, carom_flipper_def def) {
    def.bat = put_bat(world, bat_def(def.pivot.x, def.pivot.y, def.radius));
    set_property(world, CAROM_BAT, def.bat, CAROM_PROPERTY_CONTROL, CAROM_BAT_BUTTONS);
    MUST(carom_world_add_flipper(world, &def, NULL));
    return def.bat;
}

void hold_buttons(carom_world *world, carom_id bat, uint32_t buttons) {
    const carom_controls controls = {sizeof controls, CAROM_CONTROL_BUTTONS, .buttons = buttons};
    MUST(carom_bat_control(world, bat, &controls));
}

void move_runner(carom_world *world, carom_id bat, carom_vec2 move) {
    const carom_controls controls = {sizeof controls, CAROM_CONTROL_MOVE, .move = move};
    MUST(carom_bat_control(world, bat, &controls));
}

/// Takes away each ball that overlaps something.
static void clear_balls_away(carom_world *world) {
    for (;;) {
        carom_overlap overlap;
        bool found = false;
        MUST(carom_world_find_overlap(world, &overlap, &found));
        if (!found) return;
        MUST(carom_ball_remove(world, overlap.kind == CAROM_BALL ? overlap.id : overlap.other));
    }
}

static void find_room_for_bat(dice *d, carom_world *world, carom_id id, double scale) {
    const size_t count = carom_world_ball_count(world);
    for (size_t i = 0; i < count; i++)
        MUST(carom_ball_set_presence(world, carom_world_ball_at(world, i).id, CAROM_HELD));
    do {
        MUST(carom_bat_place(world, id, dice_point(d, inner_box(scale))));
    } while (has_overlap(world));
    for (size_t i = 0; i < count; i++)
        MUST(carom_ball_set_presence(world, carom_world_ball_at(world, i).id, CAROM_IN_PLAY));
}

static void put_random_flipper(dice *d, carom_world *world, double scale) {
    carom_flipper_def def = flipper_def(dice_point(d, inner_box(scale)), 1, 1, 0, 0, 1);
    def.length = dice_between(d, 2, 7) * scale;
    def.radius = dice_octaves(d, 0.05 * scale, 4);
    def.rest = dice_between(d, -7, 7);
    def.raised = def.rest + dice_between(d, -2, 2);
    def.speed = dice_octaves(d, 1, 8);
    def.restitution = dice_chance(d, 0.3) ? 0 : dice_between(d, 0, 1);
    put_flipper(world, def);
}

static carom_id put_random_runner(dice *d, carom_world *world, double scale) {
    carom_bat_def def = bat_def(0, 0, dice_between(d, 0.3, 1) * scale);
    def.restitution = dice_between(d, 0, 1);
    def.has_area = dice_chance(d, 0.5);
    def.area = (carom_box){0, 4 * scale, 13 * scale, 17 * scale};
    const double mass = dice_octaves(d, 0.5, 8);
    const carom_id id = put_runner(world, def, mass, dice_octaves(d, 5 * scale, 6));
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_DAMPING, dice_between(d, 0.05, 1));
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_KICK_REACH, 0.3 * scale);
    set_property(world, CAROM_BAT, id, CAROM_PROPERTY_KICK_IMPULSE, 20 * scale);
    return id;
}

static carom_id put_random_paddle(dice *d, carom_world *world, double scale) {
    carom_bat_def def = bat_def(0, 0, dice_octaves(d, 0.05 * scale, 4));
    if (dice_chance(d, 0.5)) def.max_speed = dice_octaves(d, 2 * scale, 7);
    const carom_vec2 way = dice_direction(d);
    const carom_vec2 span = carom_scale(way, dice_between(d, 1, 5) * scale);
    return put_paddle(world, def, span.x, span.y);
}

void equip_randomly(dice *d, carom_world *world, double scale) {
    for (int i = 0; i < 2; i++) put_random_flipper(d, world, scale);
    for (int i = 0; i < 2; i++) {
        find_room_for_bat(d, world, put_random_runner(d, world, scale), scale);
        find_room_for_bat(d, world, put_random_paddle(d, world, scale), scale);
    }
    clear_balls_away(world);
}

void play_randomly(dice *d, carom_world *world, double scale) {
    steer_randomly(d, world, scale);
    for (carom_id bat = 0; bat < (carom_id)carom_world_bat_count(world); bat++) {
        if (dice_chance(d, 0.1)) move_runner(world, bat, dice_direction(d));
        if (dice_chance(d, 0.15)) hold_buttons(world, bat, dice_chance(d, 0.5));
    }
}

double worst_ball_overlap(const carom_world *world) {
    double worst = 0;
    for (size_t i = 0; i < carom_world_ball_count(world); i++) {
        const carom_ball a = carom_world_ball_at(world, i);
        for (size_t j = 0; j < i; j++) {
            const carom_ball b = carom_world_ball_at(world, j);
            const double depth =
                a.radius + b.radius - carom_length(carom_sub(a.position, b.position));
            if (depth > 0) worst = fmax(worst, depth / fmin(a.radius, b.radius));
        }
    }
    return worst;
}

// ---- Surfaces -----------------------------------------------------------------------------------

const carom_surface POOL_CLOTH = {.sliding = 1.962, .rolling = 0.0981, .spinning = 10.9};

carom_world *pool_world(void) {
    carom_world_def def = table_def(2.54, 1.27);
    def.border = false;
    carom_world *world = world_from(def);
    MUST(carom_world_set_surface(world, POOL_CLOTH));
    const carom_vec2 corners[] = {{0, 0}, {2.54, 0}, {2.54, 1.27}, {0, 1.27}};
    for (int i = 0; i < 4; i++) {
        const carom_vec2 from = corners[i], to = corners[(i + 1) % 4];
        carom_wall_def cushion = segment_def(from.x, from.y, to.x, to.y);
        cushion.restitution = 0.85;
        put_wall(world, cushion);
    }
    return world;
}

carom_id put_pool_ball(carom_world *world, double x, double y, double vx, double vy) {
    carom_ball_def def = ball_def(x, y, vx, vy, POOL_RADIUS);
    def.mass = 0.170097;
    const carom_id id = put_ball(world, def);
    MUST(carom_world_set(world, CAROM_BALL, id, CAROM_PROPERTY_INERTIA, 0.4));
    MUST(carom_world_set(world, CAROM_BALL, id, CAROM_PROPERTY_FRICTION, 0.2));
    MUST(carom_world_set(world, CAROM_BALL, id, CAROM_PROPERTY_ROLLS, 1));
    return id;
}

carom_world *break_world(dice *d) {
    const double pitch = 2.002 * POOL_RADIUS;
    carom_world *world = pool_world();
    put_pool_ball(world, 0.635, 0.635, 8, dice_between(d, -0.05, 0.05));
    for (int row = 0; row < 5; row++) {
        for (int i = 0; i <= row; i++) {
            const double x = 1.905 + row * pitch * sqrt(0.75);
            put_pool_ball(world, x, 0.635 + (i - 0.5 * row) * pitch, 0, 0);
        }
    }
    return world;
}

static carom_surface random_surface(dice *d, double scale) {
    carom_surface surface = {0, 0, 0};
    if (dice_chance(d, 0.8)) surface.sliding = dice_octaves(d, 0.25 * scale, 9);
    if (dice_chance(d, 0.8)) surface.rolling = dice_octaves(d, 0.05 * scale, 8);
    if (dice_chance(d, 0.8)) surface.spinning = dice_octaves(d, 1, 6);
    return surface;
}

static void put_random_zone(dice *d, carom_world *world, double scale, bool slopes) {
    const carom_box table = {0, 0, 20 * scale, 20 * scale};
    carom_zone_def def;
    carom_zone_defaults(&def, sizeof def);
    carom_vec2 points[7];
    if (dice_chance(d, 0.5)) {
        def.centre = dice_point(d, table);
        def.radius = dice_octaves(d, 0.05 * scale, 8);
    } else {
        def.points = points;
        def.point_count = 3 + dice_bits(d) % 5;
        for (size_t i = 0; i < def.point_count; i++) points[i] = dice_point(d, table);
    }
    def.has_surface = dice_chance(d, 0.6);
    if (def.has_surface) def.surface = random_surface(d, scale);
    if (slopes && dice_chance(d, 0.5)) def.gravity = carom_scale(dice_direction(d), 8 * scale);
    MUST(carom_world_add_zone(world, &def, NULL));
}

void cover_randomly(dice *d, carom_world *world, double scale, bool slopes) {
    MUST(carom_world_set_surface(world, random_surface(d, scale)));
    for (uint64_t zones = dice_bits(d) % 6; zones > 0; zones--)
        put_random_zone(d, world, scale, slopes);
    for (size_t i = 0; i < carom_world_ball_count(world); i++) {
        const carom_id id = carom_world_ball_at(world, i).id;
        const double friction = dice_chance(d, 0.5) ? dice_between(d, 0, 1) : 0;
        MUST(carom_world_set(world, CAROM_BALL, id, CAROM_PROPERTY_FRICTION, friction));
        if (dice_chance(d, 0.3)) continue;
        const double inertia = dice_between(d, 0.1, 1);
        MUST(carom_world_set(world, CAROM_BALL, id, CAROM_PROPERTY_INERTIA, inertia));
        MUST(carom_world_set(world, CAROM_BALL, id, CAROM_PROPERTY_ROLLS, 1));
        carom_rotation rotation = {.spin = dice_between(d, -20, 20)};
        rotation.roll = dice_point(d, (carom_box){-9 * scale, -9 * scale, 9 * scale, 9 * scale});
        MUST(carom_ball_set_rotation(world, id, rotation));
    }
}
