#include "protocol/csv/csv.h"

#include <inttypes.h>

#include "protocol/json/json.h"

static void name_bodies(const char *kind, size_t count, buffer *out) {
    static const char *const columns[] = {"x", "y", "vx", "vy"};
    for (size_t i = 0; i < 4 * count; i++) {
        buffer_printf(out, ",%s%zu_%s", kind, i / 4, columns[i % 4]);
    }
}

void csv_write_header(const carom_model *scene, buffer *out) {
    buffer_puts(out, "tick,time,kinetic_energy,potential_energy,energy,momentum_x,momentum_y");
    name_bodies("ball", scene->ball_count, out);
    name_bodies("bat", scene->bat_count, out);
    for (size_t i = 0; i < scene->ball_count; i++) {
        const ball_turning turning = ball_def_turning(&scene->balls[i].body);
        if (turning != TURNS_NEVER) buffer_printf(out, ",ball%zu_spin,ball%zu_angle", i, i);
        if (turning == TURNS_AS_SPHERE) buffer_printf(out, ",ball%zu_roll_x,ball%zu_roll_y", i, i);
    }
    for (size_t i = 0; i < scene->flipper_count; i++) buffer_printf(out, ",flipper%zu_angle", i);
}

static void put_cell(double value, buffer *out) {
    buffer_puts(out, ",");
    if (isfinite(value)) json_append_number(out, value == 0 ? 0 : value);
}

static void put_vec(carom_vec2 v, buffer *out) {
    put_cell(v.x, out);
    put_cell(v.y, out);
}

static bool is_on_table(const carom_world *world, size_t id, carom_ball *ball) {
    return carom_ball_get(world, (carom_id)id, ball) == CAROM_OK && ball->presence != CAROM_OUT;
}

static void put_ball(const carom_world *world, size_t id, buffer *out) {
    carom_ball ball;
    if (is_on_table(world, id, &ball)) {
        put_vec(ball.position, out);
        put_vec(ball.velocity, out);
    } else {
        buffer_puts(out, ",,,,");
    }
}

static void put_rotations(const carom_model *scene, const carom_world *world, buffer *out) {
    for (size_t id = 0; id < scene->ball_count; id++) {
        const ball_turning turning = ball_def_turning(&scene->balls[id].body);
        if (turning == TURNS_NEVER) continue;
        carom_rotation now = {NAN, NAN, {NAN, NAN}};
        if (is_on_table(world, id, &(carom_ball){0}))
            carom_ball_get_rotation(world, (carom_id)id, &now);
        put_cell(now.spin, out);
        put_cell(now.angle, out);
        if (turning == TURNS_AS_SPHERE) put_vec(now.roll, out);
    }
    for (size_t i = 0; i < scene->flipper_count; i++)
        put_cell(carom_world_flipper_angle(world, i), out);
}

void csv_write_row(const carom_game *game, buffer *out) {
    const carom_model *scene = carom_game_model(game);
    const carom_world *world = carom_game_world(game);
    const carom_totals totals = carom_world_totals(world);

    buffer_printf(out, "%" PRIu64, carom_world_tick(world));
    put_cell((double)carom_world_tick(world) / scene->world.tick_rate, out);
    put_cell(totals.kinetic_energy, out);
    put_cell(totals.potential_energy, out);
    put_cell(totals.kinetic_energy + totals.potential_energy, out);
    put_vec(totals.momentum, out);
    for (size_t id = 0; id < scene->ball_count; id++) put_ball(world, id, out);
    for (size_t id = 0; id < scene->bat_count; id++) {
        const carom_bat bat = carom_world_bat_at(world, id);
        put_vec(bat.position, out);
        put_vec(bat.velocity, out);
    }
    put_rotations(scene, world, out);
}

size_t csv_count_added(const carom_game *game) {
    const carom_world *world = carom_game_world(game);
    const size_t count = carom_world_ball_count(world), own = carom_game_model(game)->ball_count;
    const size_t ids = count > 0 ? (size_t)carom_world_ball_at(world, count - 1).id + 1 : 0;
    if (ids <= own) return 0;
    return ids - own < CSV_ADDED_MAX ? ids - own : CSV_ADDED_MAX;
}

void csv_name_extras(const carom_model *scene, size_t added, buffer *out) {
    static const char *const columns[] = {"x", "y", "vx", "vy", "spin", "mass"};
    for (size_t id = 0; id < scene->ball_count; id++) buffer_printf(out, ",ball%zu_mass", id);
    for (size_t i = 0; i < 6 * added; i++) {
        buffer_printf(out, ",ball%zu_%s", scene->ball_count + i / 6, columns[i % 6]);
    }
}

static void put_property(const carom_world *world, size_t id, carom_property key, buffer *out) {
    double value = NAN;
    carom_world_get(world, CAROM_BALL, (carom_id)id, key, &value);
    put_cell(value, out);
}

void csv_write_extras(const carom_game *game, size_t added, buffer *out) {
    const carom_world *world = carom_game_world(game);
    const size_t own = carom_game_model(game)->ball_count;
    for (size_t id = 0; id < own; id++) put_property(world, id, CAROM_PROPERTY_MASS, out);
    for (size_t id = own; id < own + added; id++) {
        put_ball(world, id, out);
        put_property(world, id, CAROM_PROPERTY_SPIN, out);
        put_property(world, id, CAROM_PROPERTY_MASS, out);
    }
}
