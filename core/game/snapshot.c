// Hashes and snapshots of games. docs/snapshots.md gives the layout.
#include "core/base/codec.h"
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

enum { COLOR_BYTES = 9 };

/// A team's index, or CAROM_NO_TEAM.
static int8_t pass_team(codec *c, const carom_model *scene, int team) {
    const uint64_t byte = pass_fixed(c, (uint8_t)team, 1);
    c->is_wrong |= byte != UINT8_MAX && byte >= scene->team_count;
    return (int8_t)byte;
}

/// Returns whether there are sections.
static bool pass_header(codec *c, const carom_model *scene, bool has_sections) {
    const size_t counts[] = {scene->ball_count, scene->bat_count,    scene->wall_count,
                             scene->goal_count, scene->pocket_count, scene->brick_count,
                             scene->team_count};
    const uint64_t format = pass_fixed(c, has_sections ? 2 : 1, 1);
    codec_require(c, format == 1 || format == 2);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) pass_expected(c, counts[i], 4);
    return format == 2;
}

static model_ball pass_added_ball(codec *c, model_ball ball) {
    carom_pass_ball(c, &ball.body);
    ball.scores = pass_fixed(c, ball.scores, 1);
    const size_t length = strlen(ball.color);
    for (size_t i = 0; i < COLOR_BYTES; i++) {
        ball.color[i] = (char)pass_fixed(c, i < length ? (uint8_t)ball.color[i] : 0, 1);
    }
    return ball;
}

static void pass_flags(codec *c, game_state *state) {
    bool *const flags[] = {&state->seeded,       &state->unannounced, &state->opened,
                           &state->shot.rolling, &state->shot.scored, &state->shot.fouled};
    const size_t count = sizeof flags / sizeof *flags;
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) bits |= (uint64_t)*flags[i] << i;
    bits = pass_fixed(c, bits, 1);
    for (size_t i = 0; i < count; i++) *flags[i] = (bits >> i) & 1U;
}

static game_state pass_state(codec *c, const carom_model *scene, game_state state) {
    const uint64_t phase = pass_fixed(c, state.phase, 1);
    state.phase = phase > CAROM_PHASE_OVER ? CAROM_PHASE_OVER : (carom_phase)phase;
    pass_flags(c, &state);
    state.winner = (int32_t)pass_team(c, scene, state.winner);
    state.turn = (int32_t)pass_team(c, scene, state.turn);
    state.lives = pass_i32(c, state.lives);
    state.serve_goal = pass_i32(c, state.serve_goal);
    state.countdown_ticks = pass_u32(c, state.countdown_ticks);
    state.shot.ticks = pass_u32(c, state.shot.ticks);
    state.played_ticks = pass_fixed(c, state.played_ticks, 8);
    state.random = pass_fixed(c, state.random, 8);
    for (size_t i = 0; i < scene->team_count; i++) state.score[i] = pass_i32(c, state.score[i]);
    c->is_wrong |= phase > CAROM_PHASE_OVER || state.lives < 0 || state.serve_goal < NO_GOAL ||
                   state.serve_goal >= (int64_t)scene->goal_count;
    return state;
}

/// The lists are written to only when reading, so that hashing leaves a game untouched.
static game_state pass_match(codec *c, const carom_game *game) {
    const carom_model *scene = game->scene;
    const game_state state = pass_state(c, scene, game->state);
    for (size_t i = 0; i < scene->bat_count; i++) {
        const bool seated = pass_fixed(c, game->seated[i], 1);
        if (codec_reads(c)) game->seated[i] = seated;
    }
    for (size_t i = 0; i < scene->brick_count; i++) {
        const int32_t hits = pass_i32(c, game->brick_hits[i]);
        c->is_wrong |= hits < 0 || hits > scene->bricks[i].hits;
        if (codec_reads(c)) game->brick_hits[i] = hits;
    }
    const bool tracks_balls = scene->has_rules || scene->pocket_count > 0 || scene->brick_count > 0;
    for (size_t i = 0; tracks_balls && i < game->ball_count; i++) {
        game_ball ball = game->balls[i];
        ball.team = pass_team(c, scene, ball.team);
        ball.stranded_ticks = pass_u32(c, ball.stranded_ticks);
        ball.idle_ticks = pass_u32(c, ball.idle_ticks);
        if (codec_reads(c)) game->balls[i] = ball;
    }
    return state;
}

// ---- Sections -----------------------------------------------------------------------------------

static bool has_pinned_balls(const void *subject) {
    const carom_game *game = subject;
    for (size_t i = 0; i < game->ball_count; i++) {
        if (game->balls[i].pinned_ticks > 0) return true;
    }
    return false;
}

static void pass_pins(codec *c, void *subject) {
    const carom_game *game = subject;
    for (size_t i = 0; i < game->ball_count; i++) {
        game_ball ball = game->balls[i];
        ball.pinned_ticks = pass_u32(c, ball.pinned_ticks);
        if (ball.pinned_ticks > 0) ball.pinned_at = pass_vec(c, ball.pinned_at);
        codec_require(c, vec_in_range(ball.pinned_at));
        if (codec_reads(c)) game->balls[i] = ball;
    }
}

static void pass_letters(codec *c, char *text, size_t size) {
    const size_t length = strlen(text);
    for (size_t i = 0; i < size - 1; i++) {
        const char letter = (char)pass_fixed(c, i < length ? (uint8_t)text[i] : 0, 1);
        if (codec_reads(c)) text[i] = letter;
    }
}

void carom_pass_model_ball_extension(codec *c, model_ball *ball, carom_solver solver) {
    carom_pass_ball_extension(c, &ball->body, solver);
    const bool striped = pass_fixed(c, ball->striped, 1);
    pass_letters(c, ball->label, sizeof ball->label);
    pass_letters(c, ball->name, sizeof ball->name);
    if (codec_reads(c)) ball->striped = striped;
}

static bool has_extended_balls(const void *subject) {
    const carom_game *game = subject;
    for (size_t i = game->ball_count; i > 0 && game->balls[i - 1].added; i--) {
        if (model_ball_is_extended(game->balls[i - 1].added)) return true;
    }
    return false;
}

static void pass_ball_extensions(codec *c, void *subject) {
    const carom_game *game = subject;
    for (size_t i = 0; i < game->ball_count; i++) {
        model_ball *added = game->balls[i].added;
        if (added) carom_pass_model_ball_extension(c, added, game->scene->world.solver);
    }
}

/// Snapshots hold the tags, so they never change.
static const section sections[] = {
    {1, has_pinned_balls, pass_pins},
    {2, has_extended_balls, pass_ball_extensions},
    {8, carom_calls_are_made, carom_calls_pass},
    {0},
};

/// Every stroke starts a pin, so hashing them would change the hashes in all older recordings.
static const section *const hashed_sections = &sections[1];

// ---- Writing ------------------------------------------------------------------------------------

static void write_balls(codec *c, const carom_game *game) {
    const carom_model *scene = game->scene;
    size_t kept = game->ball_count;
    while (kept > 0 && game->balls[kept - 1].added) kept--;
    pass_fixed(c, scene->ball_count - kept, 4);
    for (size_t i = 0, next = 0; kept < scene->ball_count && i < scene->ball_count; i++) {
        if (next < kept && game->balls[next].def == &scene->balls[i]) {
            next++;
        } else {
            pass_fixed(c, i, 4);
        }
    }
    pass_fixed(c, game->ball_count - kept, 4);
    for (size_t i = kept; i < game->ball_count; i++) pass_added_ball(c, *game->balls[i].def);
}

uint64_t carom_game_layout(const carom_game *game) {
    codec c = {CODEC_MEASURE, .is_game = true};
    pass_vec(&c, carom_world_gravity(game->world));
    write_balls(&c, game);
    if (has_extended_balls(game)) pass_ball_extensions(&c, (void *)game);
    for (size_t i = 0; i < game->ball_count; i++) pass_i32(&c, game->balls[i].id);
    for (size_t i = 0; i < game->scene->wall_count; i++) {
        pass_fixed(&c, carom_wall_is_enabled(game->world, (carom_id)i), 1);
    }
    carom_edit_digest(game, &c);
    return c.digest;
}

__attribute__((flatten)) uint64_t carom_game_hash(const carom_game *game) {
    codec c = {CODEC_MEASURE, .is_game = true, .digest = carom_world_hash(game->world)};
    pass_fixed(&c, carom_game_current_layout(game), 8);
    pass_match(&c, game);
    if (sections_are_needed(hashed_sections, game))
        pass_sections(&c, hashed_sections, (void *)game);
    return c.digest;
}

size_t carom_game_snapshot(const carom_game *game, void *bytes, size_t capacity) {
    codec c = {bytes ? CODEC_WRITE : CODEC_MEASURE, .is_game = true, .out = bytes,
               .size = capacity};
    const bool has_sections = pass_header(&c, game->scene, sections_are_needed(sections, game));
    write_balls(&c, game);
    pass_match(&c, game);
    if (has_sections) pass_sections(&c, sections, (void *)game);
    pass_fixed(&c, c.digest, 8);
    if (!bytes || c.at > capacity) return c.at + carom_world_snapshot(game->world, NULL, 0);
    return c.at + carom_world_snapshot(game->world, c.out + c.at, capacity - c.at);
}

// ---- Reading ------------------------------------------------------------------------------------

static void read_scene_balls(codec *c, carom_game *draft) {
    const carom_model *scene = draft->scene;
    size_t next = 0;
    for (uint32_t removed = pass_u32(c, 0); removed > 0 && codec_is_sound(c); removed--) {
        const size_t index = pass_u32(c, 0);
        c->is_wrong |= index < next || index >= scene->ball_count;
        for (; codec_is_sound(c) && next < index; next++) {
            draft->balls[draft->ball_count++] = (game_ball){.def = &scene->balls[next]};
        }
        next++;
    }
    for (; next < scene->ball_count; next++) {
        draft->balls[draft->ball_count++] = (game_ball){.def = &scene->balls[next]};
    }
}

static carom_status read_added_balls(codec *c, carom_game *draft) {
    for (uint32_t added = pass_u32(c, 0); added > 0 && codec_is_sound(c); added--) {
        const model_ball ball = pass_added_ball(c, carom_model_ball_defaults());
        c->is_wrong |= !carom_scene_ball_is_valid(draft->scene, &ball);
        if (!codec_is_sound(c)) break;
        if (draft->ball_count == draft->ball_capacity &&
            carom_game_reserve_balls(draft, 2 * draft->ball_capacity) != CAROM_OK) {
            return CAROM_NO_MEMORY;
        }
        model_ball *def = malloc(sizeof *def);
        if (!def) return CAROM_NO_MEMORY;
        *def = ball;
        draft->balls[draft->ball_count++] = (game_ball){.def = def, .added = def};
    }
    return CAROM_OK;
}

/// Reads all but the world into `draft`, which gets lists of its own.
static carom_status read_draft(codec *c, carom_game *draft) {
    carom_status status = carom_game_make_lists(draft);
    if (status != CAROM_OK) return status;
    const bool has_sections = pass_header(c, draft->scene, false);
    read_scene_balls(c, draft);
    status = read_added_balls(c, draft);
    if (status != CAROM_OK) return status;
    for (size_t i = 0; i < draft->ball_count; i++) draft->balls[i].team = CAROM_NO_TEAM;
    draft->state = pass_match(c, draft);
    if (has_sections) pass_sections(c, sections, draft);
    pass_expected(c, c->digest, 8);
    return codec_is_sound(c) ? CAROM_OK : CAROM_BAD_SNAPSHOT;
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
    codec c = {CODEC_READ, .is_game = true, .in = bytes, .size = size};
    carom_game draft = {.scene = game->scene,
                        .source = game->source,
                        .own_scene = game->own_scene,
                        .world = game->world,
                        .first_layout = game->first_layout};
    carom_status status = read_draft(&c, &draft);
    if (status == CAROM_OK) {
        status = restore_world(game->world, c.in + c.at, size - c.at, draft.ball_count);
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
