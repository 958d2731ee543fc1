// The table as a seat sees it. Side.gather in side.py finds the same numbers in a state.
#include "core/base/numeric.h"
#include "core/world/observed.h"
#include "protocol/batch/local.h"

/// A score of this much is seen as a half, and no score as much as 1.
static const double MIDDLING_SCORE = 10.0;

enum { OWN_SCORE, RIVAL_SCORE, IS_OVER, HAS_WON, STANDING_COLUMNS };

void observation_find_balls(batch_game *game) {
    const carom_world *world = carom_game_world(game->sim->game);
    const size_t count = carom_world_ball_count(world);
    for (size_t i = 0; i < (size_t)game->task->ball_count; i++) {
        game->ball_ids[i] = i < count ? carom_world_ball_at(world, i).id : -1;
    }
}

/// Finds a ball that is on the table. Ids rise, so `index` goes on from one call to the next.
static bool seek_ball(const carom_world *world, carom_id id, size_t *index, carom_ball *ball) {
    for (const size_t count = carom_world_ball_count(world); *index < count; ++*index) {
        *ball = carom_world_ball_at(world, *index);
        if (ball->id >= id) return ball->id == id && ball->presence != CAROM_OUT;
    }
    return false;
}

static double *put_vec(double *out, carom_vec2 v) {
    out[0] = v.x;
    out[1] = v.y;
    return out + 2;
}

static double *put_bodies(const batch_game *game, const carom_seat *side, double *out) {
    const carom_model *scene = game->sim->scene;
    const carom_world *world = carom_game_world(game->sim->game);
    for (size_t i = 0; i < scene->bat_count; i++) {
        const carom_bat bat = carom_world_bat_at(world, (size_t)side->bats[i]);
        out = put_vec(put_vec(out, bat.position), bat.velocity);
    }
    for (size_t i = 0, index = 0; i < (size_t)game->task->ball_count; i++) {
        carom_ball ball;
        if (!seek_ball(world, game->ball_ids[i], &index, &ball)) {
            ball = (carom_ball){.position = carom_scale(scene->world.size, 0.5)};
        }
        out = put_vec(put_vec(out, ball.position), ball.velocity);
    }
    return out;
}

static double *put_table(const batch_game *game, double *out) {
    const carom_model *scene = game->sim->scene;
    const carom_world *world = carom_game_world(game->sim->game);
    for (size_t i = 0; i < scene->brick_count; i++) {
        *out++ = carom_game_brick_hits(game->sim->game, i);
    }
    for (size_t i = 0, index = 0; i < (size_t)game->task->ball_count; i++) {
        if (game->task->turning[i] == TURNS_NEVER) continue;
        carom_ball ball;
        const bool is_there = seek_ball(world, game->ball_ids[i], &index, &ball);
        const carom_rotation now =
            is_there ? carom_world_rotation_at(world, index) : (carom_rotation){0};
        *out++ = now.spin;
        if (game->task->turning[i] == TURNS_AS_SPHERE) out = put_vec(out, now.roll);
    }
    for (size_t i = 0; i < scene->flipper_count; i++) *out++ = carom_world_flipper_angle(world, i);
    return out;
}

static double squash(int64_t score) {
    return (double)score / (MIDDLING_SCORE + fabs((double)score));
}

static void put_match(const batch_game *game, size_t bat, const int64_t *standing, double *out) {
    const carom_model *scene = game->sim->scene;
    const observed_bat own = carom_world_observe_bat(carom_game_world(game->sim->game), bat);
    if (scene->bats[bat].body.control == CAROM_BAT_CUE) {
        out[0] = game->chances[bat].ball >= 0;
        out[1] = game->chances[bat].in_hand;
    } else {
        out[0] = own.present && game->match.phase == CAROM_PHASE_PLAYING;
        out[1] = own.armed;
    }
    out[2] = squash(standing[OWN_SCORE]);
    out[3] = squash(standing[RIVAL_SCORE]);
    out[4] = scene->has_rules && scene->rules.lives > 0 ? game->match.lives : 0;
}

static void write_standing(const batch_game *game, size_t bat, int64_t *standing) {
    const carom_model *scene = game->sim->scene;
    const carom_match *match = &game->match;
    const int own = scene->bats[bat].team;
    int rival = CAROM_NO_TEAM;
    for (int team = 0; team < (int)scene->team_count; team++) {
        if (team == own) continue;
        if (rival == CAROM_NO_TEAM ||
            game->task->score_sign * ((double)match->score[team] - match->score[rival]) > 0.0) {
            rival = team;
        }
    }
    standing[OWN_SCORE] = own == CAROM_NO_TEAM ? 0 : match->score[own];
    standing[RIVAL_SCORE] = rival == CAROM_NO_TEAM ? 0 : match->score[rival];
    standing[IS_OVER] = match->phase == CAROM_PHASE_OVER;
    standing[HAS_WON] = standing[IS_OVER] && own != CAROM_NO_TEAM && match->winner == own;
}

void observation_write(batch_worker *worker, size_t index) {
    const carom_batch_def *def = &worker->batch->def;
    const batch_game *game = &worker->batch->games[index];
    const bool has_ended = def->terminated[index] || def->truncated[index];
    for (size_t bat = 0; bat < (size_t)def->seats; bat++) {
        const carom_seat *side = &game->task->sides[bat];
        const size_t row = seat_row(def, index, bat);
        int64_t *standing = def->standings + row * STANDING_COLUMNS;
        if (has_ended || game->task->sees_match) write_standing(game, bat, standing);

        double *end = put_bodies(game, side, worker->numbers);
        if (game->task->sees_table) end = put_table(game, end);
        if (game->task->sees_match) put_match(game, bat, standing, end);
        float *out = def->observations + row * (size_t)def->observation_size;
        for (int32_t i = 0; i < side->observation_size; i++) {
            const double scaled = (worker->numbers[i] - side->offset[i]) * side->scale[i];
            out[i] = (float)clamp(scaled, -1.0, 1.0);
        }
    }
}
