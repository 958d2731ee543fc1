// A bot's life, and what it does in each tick: pick a ball, then strike it or stand guard.
#include "core/bots/bot.h"

#include <stdlib.h>

#include "core/world/sized.h"

static const bot_skill SKILLS[] = {
    // reaction_s, speed, power, misjudge, on_rail, settle_s, wobble, banks
    [CAROM_BOT_EASY] = {0.35, 0.20, 0.70, 2.40, 3.0, 0.90, 0.16, false},
    [CAROM_BOT_MEDIUM] = {0.25, 0.35, 0.80, 1.40, 1.0, 0.60, 0.07, true},
    [CAROM_BOT_HARD] = {0.16, 0.70, 1.00, 0.70, 1.0, 0.55, 0.02, true},
};

/// A bat with no `max_speed` is moved no faster than this many table lengths a second.
static const double HAND_SPEED = 2.5;

/// How far ahead it plans while the ball is the other side's to play.
static const double WARY_HORIZON_S = 0.45;

/// After this long it stops leaving a ball to a partner.
static const double COURTESY_S = 1.5;

/// The pause between searches for a stroke.
static const double RETHINK_S = 0.06;

/// How often the bat may be held up in one place before a detour, and how long that lasts on
/// average.
enum { BLOCKS_MAX = 3 };
static const double DETOUR_S = 0.4;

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

static bool is_other_bat(const carom_bot *bot, const carom_bat *bat) {
    return bat->present && bat->id != bot->id && bat->id >= 0 &&
           (size_t)bat->id < bot->scene->bat_count;
}

bool carom_bot_is_rival(const carom_bot *bot, const carom_bat *bat) {
    return is_other_bat(bot, bat) && team_of(bot->scene, bat->id) != bot->team;
}

static bool can_reach(const carom_bot *bot, carom_id bat, carom_vec2 ball) {
    const carom_box range = carom_scene_bat_range(bot->scene, (size_t)bat);
    return distance(box_nearest(range, ball), ball) <
           bot->scene->bats[bat].body.radius + bot->prediction.def.radius;
}

/// The index of the ball to play, or the count if there is none. A ball that scores comes first,
/// then the one nearest to home, with a lean toward the one that the bot is already watching.
static size_t choose_ball(const carom_bot *bot, const carom_view *view) {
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

/// A bat that keeps falling behind in one place is up against a wall or in a scrum. The bot then
/// backs off to one side for a while, and comes again from there.
static void note_block(carom_bot *bot, carom_vec2 at) {
    bot->blocks = distance(at, bot->blocked_at) < 0.5 * bot->bat->radius ? bot->blocks + 1 : 0;
    bot->blocked_at = at;
    if (bot->blocks < BLOCKS_MAX) return;
    const carom_vec2 ahead = unit(carom_sub(bot->hand, at));
    const double side = random_within(&bot->random, 1.0) < 0.0 ? -1.0 : 1.0;
    const double seconds = DETOUR_S * (1.0 + random_within(&bot->random, 0.8));
    const carom_vec2 heading = add_scaled(carom_scale(ahead, -0.5), perpendicular(ahead), side);
    bot->detour = add_scaled(at, heading, fmin(bot->top_speed * seconds, 12.0 * bot->bat->radius));
    bot->detour_ticks = carom_scene_ticks(bot->scene, seconds);
    bot->blocks = 0;
}

/// Keeps the hand within a few ticks' travel of the bat, which may lag, be blocked, or be moved.
/// Returns whether the bat is on the table.
static bool find_bat(carom_bot *bot, const carom_view *view) {
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        if (bat->id != bot->id) continue;
        const double leash = 4.0 * bot->top_speed * bot->dt;
        if (bat->present && distance(bat->position, bot->hand) > leash) {
            note_block(bot, bat->position);
            bot->hand = bat->position;
        }
        return bat->present;
    }
    return false;
}

// ---- Deciding -----------------------------------------------------------------------------------

static bool is_rivals_ball(const carom_bot *bot, const carom_view *view, carom_vec2 ball) {
    if (can_reach(bot, bot->id, ball)) return false;
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        if (carom_bot_is_rival(bot, bat) && can_reach(bot, bat->id, ball)) return true;
    }
    return false;
}

static bool is_partners_ball(const carom_bot *bot, const carom_view *view, carom_vec2 ball) {
    if (bot->prediction.threatens || bot->calm_ticks * bot->dt > COURTESY_S) return false;
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        if (is_other_bat(bot, bat) && !carom_bot_is_rival(bot, bat) &&
            can_reach(bot, bat->id, ball) &&
            distance(bat->position, ball) < distance(bot->hand, ball)) {
            return true;
        }
    }
    return false;
}

static void plan(carom_bot *bot, const carom_view *view) {
    const bool wary = is_rivals_ball(bot, view, predicted_at(&bot->prediction, 0).position);
    const size_t horizon =
        wary ? (size_t)fmin(WARY_HORIZON_S / bot->dt, 1e3) : bot->prediction.capacity;
    bot->stroke = carom_stroke_plan(bot, view, horizon);
    if (bot->stroke.planned && is_partners_ball(bot, view, bot->stroke.contact)) {
        bot->stroke.planned = false;
    }
    bot->rest_ticks = carom_scene_ticks(bot->scene, RETHINK_S);
}

/// Where to be with no stroke in view: on the way to a ball that is too far off to plan for, or
/// else between the ball and the goal, as far out as the scene starts the bat.
static carom_vec2 station(const carom_bot *bot, const carom_view *view) {
    const bot_prediction *prediction = &bot->prediction;
    const carom_vec2 now = predicted_at(prediction, 0).position;
    const carom_vec2 later = predicted_at(prediction, prediction->count - 1).position;
    if (!bot->own_goal) return later;
    const carom_vec2 goal = goal_middle(bot->own_goal);
    if (view->phase == CAROM_PHASE_PLAYING && can_reach(bot, bot->id, now) &&
        can_reach(bot, bot->id, later) && !is_partners_ball(bot, view, later)) {
        const double behind = 1.5 * (bot->bat->radius + prediction->def.radius);
        return add_scaled(later, unit(carom_sub(goal, later)), behind);
    }
    const double out = fmin(distance(bot->bat->position, goal), 0.6 * distance(now, goal));
    return add_scaled(goal, unit(carom_sub(now, goal)), out);
}

static void watch(carom_bot *bot, const carom_view *view, size_t index) {
    bot->calm_ticks += 1;
    if (!carom_prediction_follow(bot, view, index)) return;
    bot->stroke.planned = false;
    bot->rest_ticks = bot->calm_ticks = 0;
    const double lively = 0.15 * bot->top_speed;
    if (carom_length(view->balls[index].velocity) > lively) bot->misses = 0;
}

static carom_vec2 decide(carom_bot *bot, const carom_view *view) {
    const size_t index = choose_ball(bot, view);
    const bool has_turn = view->turn != CAROM_NO_TEAM && view->turn == bot->team;
    const bool is_live = view->phase == CAROM_PHASE_PLAYING;
    const bool may_play = view->turn == CAROM_NO_TEAM ? is_live : has_turn;
    if (!find_bat(bot, view) || index == view->ball_count || !may_play) {
        bot->prediction.count = 0;
        bot->misses = 0;
        bot->stroke.planned = false;
        return carom_stroke_walk(bot, bot->bat->position);
    }
    watch(bot, view, index);
    if (bot->detour_ticks > 0 && !bot->prediction.threatens) {
        bot->detour_ticks -= 1;
        bot->stroke.planned = false;
        return carom_stroke_walk(bot, bot->detour);
    }
    bot->detour_ticks = 0;
    if (!bot->stroke.planned && bot->rest_ticks == 0) plan(bot, view);
    if (bot->rest_ticks > 0) bot->rest_ticks -= 1;
    if (!bot->stroke.planned) return carom_stroke_walk(bot, station(bot, view));
    if (!is_live) return carom_stroke_walk(bot, carom_stroke_start(bot, &bot->stroke));

    const carom_vec2 target = carom_stroke_play(bot);
    if (!bot->stroke.planned) {
        // It knows without delay what its own stroke did.
        bot->misses += 1;
        bot->prediction.count = 0;
    }
    return target;
}

carom_vec2 carom_bot_think(carom_bot *bot, const carom_view *view) {
    const carom_vec2 target = decide(bot, view);
    if (isfinite(target.x) && isfinite(target.y)) bot->hand = target;
    return bot->hand;
}

// ---- Playing in a game at hand ------------------------------------------------------------------

/// A host may have changed the table since the bot's own world was built.
static void copy_table(carom_bot *bot, const carom_game *game) {
    bot->scene_version = carom_game_scene_version(game);
    carom_world_set_gravity(bot->prediction.world, carom_world_gravity(game->world));
    for (carom_id wall = 0; (size_t)wall < bot->scene->wall_count; wall++) {
        carom_wall_set_enabled(bot->prediction.world, wall,
                               carom_wall_is_enabled(game->world, wall));
    }
}

carom_vec2 carom_bot_play(carom_bot *bot, const carom_game *game) {
    if (game->ball_count > bot->ball_capacity) {
        carom_ball *balls = realloc(bot->balls, game->ball_capacity * sizeof *balls);
        if (!balls) return bot->hand;
        bot->balls = balls;
        bot->ball_capacity = game->ball_capacity;
    }
    if (bot->scene_version != carom_game_scene_version(game)) copy_table(bot, game);
    const carom_view view = {
        .balls = bot->balls,
        .bats = bot->bats,
        .ball_count = game->ball_count,
        .bat_count = bot->scene->bat_count,
        .phase = game->state.phase,
        .turn = game->state.turn,
        .brick_hits = game->brick_hits,
    };
    for (size_t i = 0; i < view.ball_count; i++)
        bot->balls[i] = carom_world_ball_at(game->world, i);
    for (size_t i = 0; i < view.bat_count; i++) bot->bats[i] = carom_world_bat_at(game->world, i);
    bot->game = game;
    const carom_vec2 target = carom_bot_think(bot, &view);
    bot->game = NULL;
    return target;
}

void carom_bot_control(carom_bot *bot, const carom_game *game, carom_controls *controls) {
    const carom_controls chosen = controls_toward(carom_bot_play(bot, game));
    sized_copy(controls, &chosen);
}

void carom_bot_use_script(carom_bot *bot, const bot_script *script) {
    bot->script = script;
}

uint64_t carom_bot_work(const carom_bot *bot) {
    return bot->work;
}
