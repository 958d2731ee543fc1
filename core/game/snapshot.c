// Hashes and snapshots of games.
//
// Recordings hold snapshots, so every version of this layout must stay readable. Integers are
// little-endian, signed ones in two's complement; f64 is the bits of an IEEE double as a u64.
//
//   u8 version (1)
//   u32 x 7  the scene's balls, bats, walls, goals, pockets, bricks and teams, to catch a mix-up
//   u32      how many of the scene's balls have been removed, then for each, rising: u32 its index
//   u32      how many balls have been added, then for each:
//              f64 x, y, vx, vy, radius, mass, force x, force y, damping, restitution, max_speed
//              u32 group, mask; u8 scores; 9 bytes of colour, padded with zeros
//   u8       phase
//   u8       flags, from bit 0: seeded, unannounced, opened, rolling, scored, fouled
//   i8       winner, turn
//   i32      lives, serve_goal
//   u32      countdown_ticks, shot ticks
//   u64      played_ticks, random
//   i32      for each team, its score
//   u8       for each bat, whether it is seated
//   i32      for each brick, the hits that it can still take
//   If the scene has rules, pockets or bricks, for each ball: i8 team; u32 stranded, idle ticks
//   u64      a digest of the values above
//   The rest is the snapshot of the world.
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION = 1, COLOR_BYTES = 9 };

/// One pass over the layout. It writes if it has `out`, reads if it has `in`, and always digests,
/// so a single function describes each part for all three uses.
typedef struct stream {
    uint8_t *out;
    const uint8_t *in;
    size_t size, at;
    uint64_t digest;
    bool failed;
} stream;

/// Returns the value read, or else the one given.
static uint64_t pass(stream *s, uint64_t value, size_t width) {
    const bool fits = s->at + width <= s->size;
    if (s->in) {
        s->failed |= !fits;
        value = 0;
        for (size_t i = 0; fits && i < width; i++) value |= (uint64_t)s->in[s->at + i] << (8 * i);
    } else if (s->out && fits) {
        for (size_t i = 0; i < width; i++) s->out[s->at + i] = (uint8_t)(value >> (8 * i));
    }
    s->at += width;
    s->digest = scramble(s->digest ^ value) + width;
    return value;
}

static uint32_t pass_u32(stream *s, uint32_t value) {
    return (uint32_t)pass(s, value, 4);
}

static int32_t pass_i32(stream *s, int32_t value) {
    return (int32_t)pass_u32(s, (uint32_t)value);
}

/// A team's index, or CAROM_NO_TEAM.
static int8_t pass_team(stream *s, const carom_scene *scene, int team) {
    const uint64_t byte = pass(s, (uint8_t)team, 1);
    s->failed |= byte != UINT8_MAX && byte >= scene->team_count;
    return (int8_t)byte;
}

static void pass_f64(stream *s, double *value) {
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    bits = pass(s, bits, 8);
    memcpy(value, &bits, sizeof bits);
}

static void expect(stream *s, uint64_t value, size_t width) {
    s->failed |= pass(s, value, width) != value;
}

static void pass_header(stream *s, const carom_scene *scene) {
    const size_t counts[] = {scene->ball_count, scene->bat_count,    scene->wall_count,
                             scene->goal_count, scene->pocket_count, scene->brick_count,
                             scene->team_count};
    expect(s, VERSION, 1);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) expect(s, counts[i], 4);
}

static carom_scene_ball pass_added_ball(stream *s, carom_scene_ball ball) {
    carom_ball_def *b = &ball.body;
    double *const numbers[] = {&b->position.x, &b->position.y,  &b->velocity.x, &b->velocity.y,
                               &b->radius,     &b->mass,        &b->force.x,    &b->force.y,
                               &b->damping,    &b->restitution, &b->max_speed};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) pass_f64(s, numbers[i]);
    b->layers.group = pass_u32(s, b->layers.group);
    b->layers.mask = pass_u32(s, b->layers.mask);
    ball.scores = pass(s, ball.scores, 1);
    const size_t length = strlen(ball.color);
    for (size_t i = 0; i < COLOR_BYTES; i++) {
        ball.color[i] = (char)pass(s, i < length ? (uint8_t)ball.color[i] : 0, 1);
    }
    return ball;
}

static void pass_flags(stream *s, game_state *state) {
    bool *const flags[] = {&state->seeded,       &state->unannounced, &state->opened,
                           &state->shot.rolling, &state->shot.scored, &state->shot.fouled};
    const size_t count = sizeof flags / sizeof *flags;
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) bits |= (uint64_t)*flags[i] << i;
    bits = pass(s, bits, 1);
    for (size_t i = 0; i < count; i++) *flags[i] = (bits >> i) & 1U;
}

static game_state pass_state(stream *s, const carom_scene *scene, game_state state) {
    const uint64_t phase = pass(s, state.phase, 1);
    state.phase = phase > CAROM_PHASE_OVER ? CAROM_PHASE_OVER : (carom_phase)phase;
    pass_flags(s, &state);
    state.winner = (int32_t)pass_team(s, scene, state.winner);
    state.turn = (int32_t)pass_team(s, scene, state.turn);
    state.lives = pass_i32(s, state.lives);
    state.serve_goal = pass_i32(s, state.serve_goal);
    state.countdown_ticks = pass_u32(s, state.countdown_ticks);
    state.shot.ticks = pass_u32(s, state.shot.ticks);
    state.played_ticks = pass(s, state.played_ticks, 8);
    state.random = pass(s, state.random, 8);
    for (size_t i = 0; i < scene->team_count; i++) state.score[i] = pass_i32(s, state.score[i]);
    s->failed |= phase > CAROM_PHASE_OVER || state.lives < 0 || state.serve_goal < NO_GOAL ||
                 state.serve_goal >= (int64_t)scene->goal_count;
    return state;
}

/// The lists are written to only when reading, so that hashing leaves a game untouched.
static game_state pass_match(stream *s, const carom_game *game) {
    const carom_scene *scene = game->scene;
    const game_state state = pass_state(s, scene, game->state);
    for (size_t i = 0; i < scene->bat_count; i++) {
        const bool seated = pass(s, game->seated[i], 1);
        if (s->in) game->seated[i] = seated;
    }
    for (size_t i = 0; i < scene->brick_count; i++) {
        const int32_t hits = pass_i32(s, game->brick_hits[i]);
        s->failed |= hits < 0 || hits > scene->bricks[i].hits;
        if (s->in) game->brick_hits[i] = hits;
    }
    const bool tracks_balls = scene->has_rules || scene->pocket_count > 0 || scene->brick_count > 0;
    for (size_t i = 0; tracks_balls && i < game->ball_count; i++) {
        game_ball ball = game->balls[i];
        ball.team = pass_team(s, scene, ball.team);
        ball.stranded_ticks = pass_u32(s, ball.stranded_ticks);
        ball.idle_ticks = pass_u32(s, ball.idle_ticks);
        if (s->in) game->balls[i] = ball;
    }
    return state;
}

// ---- Writing ------------------------------------------------------------------------------------

static void write_balls(stream *s, const carom_game *game) {
    const carom_scene *scene = game->scene;
    size_t kept = game->ball_count;
    while (kept > 0 && game->balls[kept - 1].added) kept--;
    pass(s, scene->ball_count - kept, 4);
    for (size_t i = 0, next = 0; kept < scene->ball_count && i < scene->ball_count; i++) {
        if (next < kept && game->balls[next].def == &scene->balls[i]) {
            next++;
        } else {
            pass(s, i, 4);
        }
    }
    pass(s, game->ball_count - kept, 4);
    for (size_t i = kept; i < game->ball_count; i++) pass_added_ball(s, *game->balls[i].def);
}

uint64_t carom_game_layout(const carom_game *game) {
    stream s = {0};
    carom_vec2 gravity = carom_world_gravity(game->world);
    pass_f64(&s, &gravity.x);
    pass_f64(&s, &gravity.y);
    write_balls(&s, game);
    for (size_t i = 0; i < game->ball_count; i++) pass_i32(&s, game->balls[i].id);
    for (size_t i = 0; i < game->scene->wall_count; i++) {
        pass(&s, carom_wall_is_enabled(game->world, (carom_id)i), 1);
    }
    return s.digest;
}

uint64_t carom_game_hash(const carom_game *game) {
    stream s = {.digest = carom_world_hash(game->world)};
    pass(&s, game->layout, 8);
    pass_match(&s, game);
    return s.digest;
}

size_t carom_game_snapshot(const carom_game *game, void *bytes, size_t capacity) {
    stream s = {.out = bytes, .size = capacity};
    pass_header(&s, game->scene);
    write_balls(&s, game);
    pass_match(&s, game);
    pass(&s, s.digest, 8);
    if (!bytes || s.at > capacity) return s.at + carom_world_snapshot(game->world, NULL, 0);
    return s.at + carom_world_snapshot(game->world, s.out + s.at, capacity - s.at);
}

// ---- Reading ------------------------------------------------------------------------------------

static void read_scene_balls(stream *s, carom_game *draft) {
    const carom_scene *scene = draft->scene;
    size_t next = 0;
    for (uint32_t removed = pass_u32(s, 0); removed > 0 && !s->failed; removed--) {
        const size_t index = pass_u32(s, 0);
        s->failed |= index < next || index >= scene->ball_count;
        for (; !s->failed && next < index; next++) {
            draft->balls[draft->ball_count++] = (game_ball){.def = &scene->balls[next]};
        }
        next++;
    }
    for (; next < scene->ball_count; next++) {
        draft->balls[draft->ball_count++] = (game_ball){.def = &scene->balls[next]};
    }
}

static carom_status read_added_balls(stream *s, carom_game *draft) {
    for (uint32_t added = pass_u32(s, 0); added > 0 && !s->failed; added--) {
        const carom_scene_ball ball = pass_added_ball(s, carom_scene_ball_defaults());
        s->failed |= !carom_scene_ball_is_valid(&ball);
        if (s->failed) break;
        if (draft->ball_count == draft->ball_capacity &&
            carom_game_reserve_balls(draft, 2 * draft->ball_capacity) != CAROM_OK) {
            return CAROM_NO_MEMORY;
        }
        carom_scene_ball *def = malloc(sizeof *def);
        if (!def) return CAROM_NO_MEMORY;
        *def = ball;
        draft->balls[draft->ball_count++] = (game_ball){.def = def, .added = def};
    }
    return CAROM_OK;
}

/// Reads all but the world into `draft`, which gets lists of its own.
static carom_status read_draft(stream *s, carom_game *draft) {
    carom_status status = carom_game_make_lists(draft);
    if (status != CAROM_OK) return status;
    pass_header(s, draft->scene);
    read_scene_balls(s, draft);
    status = read_added_balls(s, draft);
    if (status != CAROM_OK) return status;
    for (size_t i = 0; i < draft->ball_count; i++) draft->balls[i].team = CAROM_NO_TEAM;
    draft->state = pass_match(s, draft);
    expect(s, s->digest, 8);
    return s->failed ? CAROM_BAD_SNAPSHOT : CAROM_OK;
}

/// Whether the two halves agree shows only once the world is loaded, so a way back is kept.
static carom_status restore_world(carom_world *world, const uint8_t *bytes, size_t size,
                                  size_t ball_count) {
    const size_t backup_size = carom_world_snapshot(world, NULL, 0);
    void *backup = malloc(backup_size);
    if (!backup) return CAROM_NO_MEMORY;
    carom_world_snapshot(world, backup, backup_size);
    carom_status status = carom_world_restore(world, bytes, size);
    if (status == CAROM_OK && carom_world_ball_count(world) != ball_count) {
        status = CAROM_BAD_SNAPSHOT;
        carom_world_restore(world, backup, backup_size);
    }
    free(backup);
    return status;
}

carom_status carom_game_restore(carom_game *game, const void *bytes, size_t size) {
    if (!bytes) return CAROM_BAD_SNAPSHOT;
    stream s = {.in = bytes, .size = size};
    carom_game draft = {
        .scene = game->scene, .world = game->world, .first_layout = game->first_layout};
    carom_status status = read_draft(&s, &draft);
    if (status == CAROM_OK) {
        status = restore_world(game->world, s.in + s.at, size - s.at, draft.ball_count);
    }
    if (status != CAROM_OK) {
        carom_game_free_lists(&draft);
        return status;
    }
    for (size_t i = 0; i < draft.ball_count; i++) {
        draft.balls[i].id = carom_world_ball_at(draft.world, i).id;
    }
    draft.layout = carom_game_layout(&draft);
    carom_game_free_lists(game);
    *game = draft;
    return CAROM_OK;
}
