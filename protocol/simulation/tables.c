// Reading a simulation, as tables of doubles or as JSON.
#include <string.h>

#include "protocol/scene/scene.h"
#include "protocol/simulation/local.h"

#define PUT_ROW(row, ...)                                                                          \
    memcpy(row, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))

static void put_ball(const carom_sim *sim, size_t index, double *row) {
    const carom_world *world = carom_game_world(sim->game);
    const carom_ball ball = carom_world_ball_at(world, index);
    const carom_rotation turning = carom_world_rotation_at(world, index);
    PUT_ROW(row, ball.id, ball.presence, ball.position.x, ball.position.y, ball.velocity.x,
            ball.velocity.y, turning.spin, turning.angle, turning.roll.x, turning.roll.y);
}

static void put_bat(const carom_sim *sim, size_t index, double *row) {
    const carom_bat bat = carom_world_bat_at(carom_game_world(sim->game), index);
    PUT_ROW(row, bat.id, bat.present, bat.position.x, bat.position.y, bat.velocity.x,
            bat.velocity.y);
}

static void put_flipper(const carom_sim *sim, size_t index, double *row) {
    *row = carom_world_flipper_angle(carom_game_world(sim->game), index);
}

static void put_brick(const carom_sim *sim, size_t index, double *row) {
    *row = carom_game_brick_hits(sim->game, index);
}

static void put_score(const carom_sim *sim, size_t index, double *row) {
    *row = carom_game_match(sim->game).score[index];
}

static void put_match(const carom_sim *sim, size_t index, double *row) {
    (void)index;
    const carom_match match = carom_game_match(sim->game);
    PUT_ROW(row, (double)carom_world_tick(carom_game_world(sim->game)), match.phase, match.clock_s,
            match.countdown_s, match.winner, match.turn, match.lives);
}

static void put_totals(const carom_sim *sim, size_t index, double *row) {
    (void)index;
    const carom_totals totals = carom_world_totals(carom_game_world(sim->game));
    PUT_ROW(row, totals.kinetic_energy, totals.potential_energy, totals.momentum.x,
            totals.momentum.y);
}

static void put_event(const carom_sim *sim, size_t index, double *row) {
    memcpy(row, &sim->events.items[index], sizeof(sim_event));
}

static const struct {
    size_t columns;
    void (*put)(const carom_sim *sim, size_t index, double *row);
} tables[] = {
    [CAROM_SIM_BALLS] = {10, put_ball},
    [CAROM_SIM_BATS] = {6, put_bat},
    [CAROM_SIM_FLIPPERS] = {1, put_flipper},
    [CAROM_SIM_BRICKS] = {1, put_brick},
    [CAROM_SIM_SCORES] = {1, put_score},
    [CAROM_SIM_MATCH] = {7, put_match},
    [CAROM_SIM_TOTALS] = {4, put_totals},
    [CAROM_SIM_EVENTS] = {sizeof(sim_event) / sizeof(double), put_event},
};

static size_t count_rows(const carom_sim *sim, int32_t table) {
    switch (table) {
    case CAROM_SIM_BALLS:
        return carom_world_ball_count(carom_game_world(sim->game));
    case CAROM_SIM_BATS:
        return sim->scene->bat_count;
    case CAROM_SIM_FLIPPERS:
        return sim->scene->flipper_count;
    case CAROM_SIM_BRICKS:
        return sim->scene->brick_count;
    case CAROM_SIM_SCORES:
        return sim->scene->team_count;
    case CAROM_SIM_EVENTS:
        return sim->events.count;
    default:
        return 1;
    }
}

size_t carom_sim_columns(int32_t table) {
    return (size_t)table < sizeof tables / sizeof *tables ? tables[table].columns : 0;
}

size_t carom_sim_read(const carom_sim *sim, int32_t table, double *rows, size_t capacity) {
    const size_t columns = carom_sim_columns(table);
    if (columns == 0) return 0;
    const size_t count = count_rows(sim, table);
    for (size_t i = 0; i < count && i < capacity / columns; i++) {
        tables[table].put(sim, i, rows + i * columns);
    }
    return count;
}

uint64_t carom_sim_hash(const carom_sim *sim) {
    return carom_game_hash(sim->game);
}

static const char *finish_text(carom_sim *sim) {
    return sim_check(sim, sim->text.failed ? CAROM_NO_MEMORY : CAROM_OK, NULL) ? sim->text.data
                                                                               : NULL;
}

const char *carom_sim_state(carom_sim *sim) {
    buffer_clear(&sim->text);
    state_stream_next(sim->stream, sim->game, NULL, &sim->text);
    return finish_text(sim);
}

const char *carom_sim_scene(carom_sim *sim) {
    carom_model scene;
    if (!sim_check(sim, carom_game_describe_model(sim->game, &scene), NULL)) return NULL;
    buffer_clear(&sim->text);
    scene_append(&sim->text, &scene, CAROM_SCENE_COMPACT);
    carom_model_release(&scene);
    return finish_text(sim);
}
