// What the sources of a game share. A game never looks inside its world.
#ifndef CAROM_GAME_GAME_H
#define CAROM_GAME_GAME_H

#include "core/base/numeric.h"
#include "core/base/random.h"
#include "core/game/calls.h"

enum {
    WALLS_PER_BRICK = 4,
    NO_GOAL = -1,
    NO_ID = -1,
    SPOT_TESTS_MAX = 1 << 16, ///< In a step or an input. Past it, overlapping balls drift apart.
};

/// What the rules know of a ball. These are in the world's order: the scene's balls, then the rest.
typedef struct game_ball {
    const model_ball *def;
    model_ball *added; ///< The same, from malloc, if it is not in the scene; otherwise NULL.
    carom_id id;
    uint32_t stranded_ticks; ///< Since it was last within a bat's reach.
    uint32_t idle_ticks;     ///< Since a bat or a brick last turned it.
    uint32_t pinned_ticks;   ///< Since a bat struck it at `pinned_at`; 0 once it has got away.
    carom_vec2 pinned_at;
    int8_t team; ///< Whose bat it last came from.
    bool spent;  ///< It has been taken out of play, so the rest of this step's events are void.
} game_ball;

/// The course of one turn.
typedef struct game_shot {
    bool rolling; ///< The shot has been played, and the balls have yet to stop.
    bool scored, fouled;
    uint32_t ticks; ///< Spent aiming, or spent rolling.
} game_shot;

/// All of a match that is not kept for each ball, bat or brick.
typedef struct game_state {
    carom_phase phase;
    uint32_t countdown_ticks;
    uint64_t played_ticks;
    uint64_t random;
    bool seeded;        ///< Since a reset, starts vary and countdowns are skipped.
    bool unannounced;   ///< The match is over, and no step has reported that yet.
    bool opened;        ///< The first serve has been made.
    int32_t serve_goal; ///< The goal of the side that gets the next serve, or NO_GOAL.
    int32_t winner, turn, lives;
    game_shot shot;
    int32_t score[CAROM_TEAMS_MAX];
} game_state;

struct carom_game {
    const carom_model *scene;
    const carom_scene *source; ///< If it was made from one; `own_scene` is then `scene`.
    carom_model *own_scene;
    carom_world *world;
    game_state state;
    game_calls calls;
    game_ball *balls;
    size_t ball_count, ball_capacity;
    bool *seated;                  ///< For each bat.
    int32_t *brick_hits;           ///< For each brick, the hits that it can still take.
    uint64_t first_layout, layout; ///< Digests of what inputs can change in a scene.
    bool is_edited; ///< Since `layout` was worked out, which takes a pass over every ball.

    size_t spot_tests_left;

    // Only for a scene with boosters, and made by its first step.
    struct wall *booster_lines;
    carom_vec2 *booster_starts; ///< Where each bat and then each ball was before this step.
    size_t booster_start_capacity;

    carom_game_event *events;
    size_t event_count, event_capacity;
    bool events_lost;
    impact_records impacts;
};

/// The unit vector along `v`, or zero if it has no length.
static inline carom_vec2 unit(carom_vec2 v) {
    const double length = carom_length(v);
    return length > 0.0 ? carom_vec(v.x / length, v.y / length) : carom_vec(0.0, 0.0);
}

static inline carom_vec2 perpendicular(carom_vec2 v) {
    return carom_vec(-v.y, v.x);
}

static inline double distance(carom_vec2 a, carom_vec2 b) {
    return carom_length(carom_sub(a, b));
}

static inline carom_vec2 goal_middle(const carom_goal *goal) {
    return carom_scale(carom_add(goal->from, goal->to), 0.5);
}

/// A ball that nothing moves is part of the table, so it stays solid while the others are held.
static inline bool is_post(const ball_definition *ball) {
    return isinf(ball->mass) && vec_is_zero(ball->velocity);
}

static inline bool is_out_of_field(const carom_rules *rules, carom_vec2 point) {
    return rules->has_field && distance(box_nearest(rules->field, point), point) > 0.0;
}

static inline bool is_manual(const carom_model *scene) {
    return scene->has_rules && scene->match.manual;
}

/// Whether the match passes the turn by itself.
static inline bool takes_turns(const carom_model *scene) {
    return scene->has_rules && scene->rules.turns && !scene->match.manual;
}

static inline bool hand_holds(const ball_in_hand *hand, carom_id ball) {
    return hand->is_given && hand->ball == ball;
}

// calls.c

carom_status carom_calls_input(carom_game *game, const game_input *input);

/// Puts `added` in place of `removed` bytes, unless the text would then fill `capacity`.
carom_status carom_text_splice(call_text *text, size_t at, size_t removed, input_text added,
                               size_t capacity);

/// Returns false if there is no room for it.
bool carom_calls_signal(carom_game *game, game_signal signal);
void carom_calls_begin_step(game_calls *calls);
void carom_calls_end_step(carom_game *game);

/// Drops the turn, the shot, the ball in hand and the timers. What is showing stays.
void carom_calls_end_play(game_calls *calls);
void carom_calls_restart(game_calls *calls, bool keeps_memo);
void carom_calls_release(game_calls *calls);

// calls_snapshot.c: the two functions of a section.

struct codec;
bool carom_calls_are_made(const void *subject);
void carom_calls_pass(struct codec *c, void *subject);

// controls.c

carom_status carom_controls_apply(carom_game *game, carom_id bat, const carom_controls *controls);

/// Ends a cue's shot once the balls have stopped.
void carom_shot_watch(carom_game *game);
void carom_shot_end(carom_game *game);

/// Whether it has infinite mass or is on a joint, and so may move for ever.
bool carom_ball_is_scenery(const carom_game *game, const carom_ball *ball);

// hand.c

carom_status carom_hand_give(carom_game *game, const game_input *input);
bool carom_hand_is_of(const carom_game *game, carom_id bat);
carom_vec2 carom_hand_nearest(const ball_in_hand *hand, carom_vec2 point);
void carom_hand_place(carom_game *game, carom_id bat, carom_vec2 point);

/// Leaves any ball in hand where it is: in play, or held until play begins.
void carom_hand_put_down(carom_game *game);

/// Something else has been done with this ball, so it is not in hand any more.
void carom_hand_forget(carom_game *game, carom_id ball);

// scene.c

carom_status carom_scene_validate(const carom_model *scene);
bool carom_scene_ball_is_valid(const carom_model *scene, const model_ball *ball);
bool carom_scene_joint_is_valid(const model_joint *joint);

/// Allocates `count` items, copied from `items` unless that is NULL. Clears `ok` on failure.
void *carom_duplicate(const void *items, size_t count, size_t size, bool *ok);

static inline carom_box carom_scene_bat_range(const carom_model *scene, size_t bat) {
    return carom_bat_range(&scene->world, &scene->bats[bat].body);
}

bool carom_scene_team_has_bats(const carom_model *scene, int team);

/// Whether the layers of a bat, or of a flipper that it works, meet the ball's.
bool carom_scene_seat_meets(const carom_model *scene, size_t bat, const model_ball *ball);

/// Whether any of the scene's bats could move this ball.
bool carom_scene_can_strike(const carom_model *scene, const model_ball *ball);

/// Returns NO_GOAL if the scene has none.
int32_t carom_scene_farthest_goal(const carom_model *scene, carom_vec2 point);

/// No ball is faster than this at the end of a shot.
double carom_scene_rest_speed(const carom_model *scene);

// game.c

/// Gives a world a scene's surface, walls, bricks, goals, pockets and zones.
carom_status carom_table_build(carom_world *world, const carom_model *scene);
void carom_table_show_brick(carom_world *world, const carom_model *scene, size_t brick, bool solid);

/// Allocates the lists of a game that has only its scene. There is room for the scene's balls.
carom_status carom_game_make_lists(carom_game *game);
void carom_game_free_lists(carom_game *game);
carom_status carom_game_reserve_balls(carom_game *game, size_t capacity);

/// Returns NULL if there is no such ball.
game_ball *carom_game_find_ball(const carom_game *game, carom_id id);

/// `def` must outlive the ball.
carom_status carom_game_add_ball(carom_game *game, const model_ball *def);

/// Gives the world the scene's joints and no others. The balls must be the scene's.
carom_status carom_game_join_balls(carom_game *game);
void carom_game_drop_ball(carom_game *game, size_t index);
void carom_game_set_brick(carom_game *game, size_t brick, int32_t hits);
void carom_game_emit(carom_game *game, carom_game_event_type type, int team, carom_id ball,
                     carom_id other);

// boosters.c

/// These go before and after the world's step, in a scene that has boosters.
carom_status carom_boosters_start(carom_game *game);
void carom_boosters_finish(carom_game *game);

// edits.c

carom_status carom_edit_push_ball(carom_game *game, carom_id id, carom_vec2 impulse);
carom_status carom_edit_push_bat(carom_game *game, carom_id id, carom_vec2 impulse);
carom_status carom_edit_set_bat(carom_game *game, carom_id id, const bat_definition *def);

/// The joint's ends are the ids of balls.
carom_status carom_edit_add_joint(carom_game *game, const model_joint *joint, carom_id *id);

/// Gives every body the properties that it started with.
void carom_edit_undo(carom_game *game);

/// Writes the present properties, zones and joints into a model whose lists have the right lengths.
void carom_edit_describe(const carom_game *game, carom_model *model);

/// Passes the same to a codec that measures. A scene of the first release gives it nothing.
void carom_edit_digest(const carom_game *game, struct codec *c);

// match.c

/// Starts a match. Walls, gravity and the list of balls must be as in the scene.
void carom_match_open(carom_game *game);
void carom_match_check_seats(carom_game *game);
void carom_match_count_down(carom_game *game, double seconds);

/// Holds the balls for a countdown that a referee has called.
carom_status carom_match_interrupt(carom_game *game, uint32_t ticks);

/// Stops the balls that are in play, scenery aside, and gives them this presence.
void carom_match_stop_balls(carom_game *game, carom_presence presence);

/// Takes a tick off the countdown, if there is one.
void carom_match_wait(carom_game *game);

/// Applies the rules that look at the table after a step, and ends the match if it is decided.
void carom_match_judge(carom_game *game);
bool carom_match_is_decided(const carom_game *game);

void carom_match_end(carom_game *game, int winner);

/// The team with the highest score, or CAROM_NO_TEAM in a tie.
int carom_match_leader(const carom_game *game);

// scoring.c

void carom_score_events(carom_game *game, carom_events events);

/// A ball has left the field, or has gone where it should not.
void carom_score_loss(carom_game *game, game_ball *ball);

// serve.c

/// Whether this is one of the balls that the match is played with.
bool carom_serve_applies(const carom_game *game, const game_ball *ball);

/// Puts every ball and bat where a match starts.
void carom_serve_set_table(carom_game *game);

/// Holds a ball at the spot that it will be served from.
void carom_serve_prepare(carom_game *game, game_ball *ball);

/// Serves a ball anew: after a countdown if play has stopped for want of it, otherwise at once.
void carom_serve_again(carom_game *game, game_ball *ball);
void carom_serve_held_balls(carom_game *game);

/// Stops every ball that can move, and holds it where it is.
void carom_serve_hold_all(carom_game *game);

// spots.c

/// The nearest place to `wanted` where the ball `index` would overlap no other.
carom_vec2 carom_spot_find(carom_game *game, size_t index, carom_vec2 wanted);

/// The free place nearest to `wanted` where the ball may be put, or else just the nearest.
carom_vec2 carom_spot_for_hand(carom_game *game, const ball_in_hand *hand, carom_vec2 wanted);

/// Moves each held ball that lies inside another.
void carom_spot_clear_held(carom_game *game);

// referee.c

/// Whether a seated bat of the team could touch any ball that is on the table.
bool carom_referee_has_shot(const carom_game *game, int team);

/// Looks after each ball in play: keeps its pace, and deals with it if it is out, stuck or idle.
void carom_referee_watch(carom_game *game);

// turns.c

/// The first team after `team` that has a bat.
int carom_turns_next(const carom_model *scene, int team);
void carom_turns_advance(carom_game *game);

/// Puts on the table just those bats that are seated and may play.
void carom_turns_show_bats(carom_game *game);
void carom_turns_show_bat(carom_game *game, size_t bat);

// snapshot.c

/// A digest of all that carom_game_describe_model adds to the scene.
uint64_t carom_game_layout(const carom_game *game);

static inline uint64_t carom_game_current_layout(const carom_game *game) {
    return game->is_edited ? carom_game_layout(game) : game->layout;
}

#endif
