// A bot's life, what it sees, and which way of playing suits its seat.
#include "core/bots/bot.h"

#include <stdlib.h>

#include "core/world/observed.h"
#include "core/world/sized.h"

// clang-format off
static const bot_skill SKILLS[] = {
    [CAROM_BOT_EASY] = {
        .reaction_s = 0.35, .speed = 0.20, .power = 0.70, .misjudge = 2.40, .on_rail = 3.0,
        .settle_s = 0.90, .wobble = 0.16, .banks = false, .checks = false,
        .effort = 0.72, .thought = 20e3, .tries = 6, .foresight_s = 0.6, .tremor = 0.045, .slip = 0.22, .timing_s = 0.060},
    [CAROM_BOT_MEDIUM] = {
        .reaction_s = 0.25, .speed = 0.35, .power = 0.80, .misjudge = 1.40, .on_rail = 1.0,
        .settle_s = 0.60, .wobble = 0.07, .banks = true, .checks = true,
        .effort = 0.88, .thought = 50e3, .tries = 12, .foresight_s = 1.5, .tremor = 0.009, .slip = 0.11, .timing_s = 0.030},
    [CAROM_BOT_HARD] = {
        .reaction_s = 0.16, .speed = 0.70, .power = 1.00, .misjudge = 0.70, .on_rail = 1.0,
        .settle_s = 0.55, .wobble = 0.02, .banks = true, .checks = true,
        .effort = 1.00, .thought = 120e3, .tries = 24, .foresight_s = 4.0, .tremor = 0.0015, .slip = 0.04, .timing_s = 0.010},
};
// clang-format on

/// A bat with no `max_speed` is moved no faster than this many table lengths a second.
static const double HAND_SPEED = 2.5;

static const carom_goal *nearest_goal_against(const carom_bot *bot) {
    const carom_goal *nearest = NULL;
    const carom_vec2 start = bot->bat->position;
    for (size_t i = 0; i < bot->scene->goal_count; i++) {
        const carom_goal *goal = &bot->scene->goals[i];
        if (goal->team == bot->team) continue;
        if (!nearest ||
            distance(goal_middle(goal), start) < distance(goal_middle(nearest), start)) {
            nearest = goal;
        }
    }
    return nearest;
}

/// A bat with no team plays toward the goal farthest from its start.
static int team_of(const carom_model *scene, carom_id bat) {
    if (scene->bats[bat].team != CAROM_NO_TEAM) return scene->bats[bat].team;
    const int32_t goal = carom_scene_farthest_goal(scene, scene->bats[bat].body.position);
    return goal == NO_GOAL ? CAROM_NO_TEAM : scene->goals[goal].team;
}

carom_status carom_bot_from_model(const carom_model *model, carom_id bat, carom_strength strength,
                                  uint64_t seed, carom_bot **bot) {
    const carom_model *scene = model;
    *bot = NULL;
    if (bat < 0 || (size_t)bat >= scene->bat_count) return CAROM_NO_SUCH_ID;
    if ((size_t)strength >= sizeof SKILLS / sizeof *SKILLS) return CAROM_OUT_OF_RANGE;
    carom_bot *made = malloc(sizeof *made);
    if (!made) return CAROM_NO_MEMORY;
    *made = (carom_bot){
        .scene = scene,
        .bat = &scene->bats[bat].body,
        .id = bat,
        .team = team_of(scene, bat),
        .skill = SKILLS[strength],
        .random = scramble(seed) + scramble((uint64_t)bat),
        .range = carom_scene_bat_range(scene, (size_t)bat),
        .dt = 1.0 / scene->world.tick_rate,
        .table_length = fmax(scene->world.size.x, scene->world.size.y),
        .hand = scene->bats[bat].body.position,
        .gravity = scene->world.gravity,
        .run.ground = scene->bats[bat].body.position,
        .bats = calloc(scene->bat_count, sizeof *made->bats),
    };
    made->top_speed =
        fmin(made->bat->max_speed, made->skill.speed * HAND_SPEED * made->table_length);
    // A slow bat is handicap enough, so a weak bot loses less of its speed.
    made->top_speed = fmin(made->top_speed, sqrt(made->skill.speed) * made->bat->max_speed);
    // On a rail it has the whole table's length to judge a ball in, and would hardly ever miss.
    if (made->range.left == made->range.right || made->range.top == made->range.bottom) {
        made->skill.misjudge *= made->skill.on_rail;
    }
    made->own_goal = nearest_goal_against(made);
    carom_aim_find_cushions(made);
    const carom_status status = made->bats ? carom_prediction_create(made) : CAROM_NO_MEMORY;
    if (status == CAROM_OK) {
        *bot = made;
    } else {
        carom_bot_destroy(made);
    }
    return status;
}

carom_status carom_bot_create(const carom_scene *scene, carom_id bat, carom_strength strength,
                              uint64_t seed, carom_bot **bot) {
    carom_model *model = NULL;
    *bot = NULL;
    carom_status status = carom_model_create(scene, &model);
    if (status == CAROM_OK) status = carom_bot_from_model(model, bat, strength, seed, bot);
    if (status == CAROM_OK) (*bot)->own_scene = model;
    if (status != CAROM_OK) carom_model_destroy(model);
    return status;
}

void carom_bot_destroy(carom_bot *bot) {
    if (!bot) return;
    carom_prediction_destroy(&bot->prediction);
    carom_trial_destroy(bot);
    carom_route_destroy(bot->ball_route);
    carom_route_destroy(bot->bat_route);
    free(bot->cue);
    free(bot->balls);
    free(bot->bats);
    carom_model_destroy(bot->own_scene);
    free(bot);
}

// ---- Reading the view ---------------------------------------------------------------------------

static int compare_ids(const void *id, const void *ball) {
    const carom_id a = *(const carom_id *)id, b = ((const model_ball *)ball)->id;
    return (a > b) - (a < b);
}

const model_ball *carom_bot_ball_def(const carom_bot *bot, const carom_view *view, size_t index) {
    static const model_ball newcomer = {.body = BALL_DEFAULTS, .scores = true};
    if (bot->game) return bot->game->balls[index].def;
    const carom_model *scene = bot->scene;
    const carom_id id = view->balls[index].id;
    if (scene->ball_count == 0 || id < 0) return &newcomer;
    // Only a scene that was described from a game need have its ids filled in.
    if (scene->balls[scene->ball_count - 1].id <= 0) {
        return (size_t)id < scene->ball_count ? &scene->balls[id] : &newcomer;
    }
    const model_ball *found =
        bsearch(&id, scene->balls, scene->ball_count, sizeof *scene->balls, compare_ids);
    return found ? found : &newcomer;
}

bool carom_bot_is_other(const carom_bot *bot, const carom_bat *bat) {
    return bat->present && bat->id != bot->id && bat->id >= 0 &&
           (size_t)bat->id < bot->scene->bat_count;
}

bool carom_bot_is_rival(const carom_bot *bot, const carom_bat *bat) {
    return carom_bot_is_other(bot, bat) && team_of(bot->scene, bat->id) != bot->team;
}

// A ball that scores comes first, then the one nearest to home, with a lean toward the one that the
// bot is already watching.
size_t carom_bot_choose_ball(const carom_bot *bot, const carom_view *view) {
    const carom_vec2 home = bot->own_goal ? goal_middle(bot->own_goal) : bot->hand;
    size_t best = view->ball_count;
    double least = INFINITY;
    for (size_t i = 0; i < view->ball_count; i++) {
        const carom_ball *ball = &view->balls[i];
        const model_ball *def = carom_bot_ball_def(bot, view, i);
        if (ball->presence == CAROM_OUT || isinf(def->body.mass) ||
            !layers_meet(def->body.layers, bot->bat->layers)) {
            continue;
        }
        const double lean = ball->id == bot->prediction.ball ? 0.6 : 1.0;
        const double cost =
            lean * distance(ball->position, home) + (def->scores ? 0.0 : 4.0 * bot->table_length);
        if (cost < least) best = i;
        least = fmin(least, cost);
    }
    return best;
}

void carom_bot_watch(carom_bot *bot, const carom_view *view, size_t index) {
    bot->calm_ticks += 1;
    if (!carom_prediction_follow(bot, view, index)) return;
    bot->stroke.planned = false;
    bot->rest_ticks = bot->calm_ticks = 0;
    const double lively = 0.15 * bot->top_speed;
    if (carom_length(view->balls[index].velocity) > lively) bot->misses = 0;
}

// ---- Playing ------------------------------------------------------------------------------------

/// Each tick adds to what a bot may spend. What it has not used is lost, and a debt is kept.
static void earn_work(carom_bot *bot) {
    const uint64_t from = bot->allowance < bot->work ? bot->allowance : bot->work;
    bot->allowance = from + (uint64_t)clamp(bot->skill.thought * bot->dt, 1.0, 1e6);
}

static bool is_paddle(const carom_bot *bot) {
    return bot->bat->control == CAROM_BAT_POINTER && !vec_is_zero(bot->bat->span);
}

static carom_vec2 choose_target(carom_bot *bot, const carom_view *view) {
    const carom_vec2 target = (is_paddle(bot) ? carom_paddle_play : carom_pointer_play)(bot, view);
    if (isfinite(target.x) && isfinite(target.y)) bot->hand = target;
    return bot->hand;
}

carom_vec2 carom_bot_think(carom_bot *bot, const carom_view *view) {
    earn_work(bot);
    return choose_target(bot, view);
}

/// A host or a script may have changed the table since the bot's own world was built.
static void copy_table(carom_bot *bot, const carom_game *game) {
    bot->scene_version = carom_game_scene_version(game);
    bot->gravity = carom_world_gravity(game->world);
    carom_world_set_gravity(bot->prediction.world, bot->gravity);
    for (carom_id wall = 0; (size_t)wall < bot->scene->wall_count; wall++) {
        const bool enabled = carom_wall_is_enabled(game->world, wall);
        bot->wall_changes += enabled != carom_wall_is_enabled(bot->prediction.world, wall);
        carom_wall_set_enabled(bot->prediction.world, wall, enabled);
    }
    for (carom_id zone = 0; (size_t)zone < bot->scene->zone_count; zone++) {
        carom_zone_set_enabled(bot->prediction.world, zone,
                               carom_zone_is_enabled(game->world, zone));
    }
}

/// Returns false if out of memory.
static bool look_at(carom_bot *bot, const carom_game *game, carom_view *view) {
    if (game->ball_count > bot->ball_capacity) {
        carom_ball *balls = realloc(bot->balls, game->ball_capacity * sizeof *balls);
        if (!balls) return false;
        bot->balls = balls;
        bot->ball_capacity = game->ball_capacity;
    }
    if (bot->scene_version != carom_game_scene_version(game)) copy_table(bot, game);
    *view = (carom_view){
        .balls = bot->balls,
        .bats = bot->bats,
        .ball_count = game->ball_count,
        .bat_count = bot->scene->bat_count,
        .phase = game->state.phase,
        .turn = game->state.turn,
        .brick_hits = game->brick_hits,
    };
    for (size_t i = 0; i < view->ball_count; i++)
        bot->balls[i] = carom_world_ball_at(game->world, i);
    for (size_t i = 0; i < view->bat_count; i++) bot->bats[i] = carom_world_bat_at(game->world, i);
    return true;
}

/// A ball that falls is played by trying strokes, if there is an outcome to judge them by.
static bool plays_lobs(const carom_bot *bot) {
    const carom_model *scene = bot->scene;
    const bool has_aim = scene->goal_count > 0 || bot->script || scene->rules.has_field;
    return !vec_is_zero(bot->gravity) && has_aim && !is_paddle(bot);
}

static carom_controls choose_controls(carom_bot *bot, const carom_view *view, carom_bat_kind kind) {
    if (kind == CAROM_BAT_CUE) return carom_cue_play(bot, view);
    if (kind == CAROM_BAT_BUTTONS) return carom_flippers_play(bot, view);
    if (plays_lobs(bot) && kind == bot->bat->control) return carom_lob_play(bot, view);
    if (kind == CAROM_BAT_RUN) return carom_runner_play(bot, view);
    return controls_toward(choose_target(bot, view));
}

static carom_controls play_as(carom_bot *bot, const carom_game *game, carom_bat_kind kind) {
    carom_view view;
    if (!look_at(bot, game, &view)) return controls_toward(bot->hand);
    earn_work(bot);
    bot->game = game;
    const carom_controls controls = choose_controls(bot, &view, kind);
    bot->game = NULL;
    return controls;
}

carom_vec2 carom_bot_play(carom_bot *bot, const carom_game *game) {
    return play_as(bot, game, CAROM_BAT_POINTER).target;
}

/// Controls hold until they are given again, so a recording needs only those that change.
static void drop_repeats(const carom_bot *bot, const carom_game *game, carom_controls *controls) {
    const observed_bat seat = carom_world_observe_bat(game->world, (size_t)bot->id);
    if (controls->buttons == seat.buttons) controls->given &= ~(uint32_t)CAROM_CONTROL_BUTTONS;
    if (!seat.has_target && vec_equal(controls->move, seat.move))
        controls->given &= ~(uint32_t)CAROM_CONTROL_MOVE;
}

void carom_bot_control(carom_bot *bot, const carom_game *game, carom_controls *controls) {
    carom_controls chosen = play_as(bot, game, bot->bat->control);
    if (chosen.given != CAROM_CONTROL_TARGET) drop_repeats(bot, game, &chosen);
    // Only a cue has a use for a ball in hand. Any other seat puts it down where it is.
    carom_ball held;
    if (bot->bat->control != CAROM_BAT_CUE && carom_hand_is_of(game, bot->id) &&
        carom_ball_get(game->world, game->calls.hand.ball, &held) == CAROM_OK &&
        carom_game_spot_is_free(game, held.id, held.position)) {
        chosen.given |= CAROM_CONTROL_PLACE;
        chosen.place = held.position;
    }
    sized_copy(controls, &chosen);
}

void carom_bot_use_script(carom_bot *bot, const bot_script *script) {
    bot->script = script;
}

uint64_t carom_bot_work(const carom_bot *bot) {
    return bot->work;
}
