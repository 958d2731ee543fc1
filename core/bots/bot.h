// A bot knows no game by name. Its seat decides how it plays, in one of two ways.
//
// A pointer, a paddle or a runner on a flat table foresees one ball's path and works out a stroke:
// goals, pockets, bricks, areas and layers tell it all. The rest try controls on a copy of the
// game, and let its rules say which were best.
#ifndef CAROM_BOTS_BOT_H
#define CAROM_BOTS_BOT_H

#include "core/bots/route.h"
#include "core/bots/script.h"
#include "core/game/game.h"

enum { CUSHIONS_MAX = 4 };

/// Past this many a bot looks at the first ones only, so that a thought stays cheap.
enum { POCKET_BALLS_MAX = 32, POCKET_WALLS_MAX = 64, POCKETS_MAX = 16 };

/// All that sets the three strengths apart.
typedef struct bot_skill {
    double reaction_s;  ///< How long it goes on believing in a path that the ball has left.
    double speed;       ///< The share of the bat's top speed that it uses.
    double power;       ///< The share of the hardest possible shot that it tries for.
    double misjudge;    ///< Its error about where a ball is: see `misjudge` in prediction.c.
    double on_rail;     ///< What multiplies that error if the bat can move along only one axis.
    double settle_s;    ///< The time constant with which that error fades, as it watches the ball.
    double wobble;      ///< Its error in aiming, in radians.
    bool banks;         ///< Whether it plays off cushions.
    bool checks;        ///< Whether it allows for its own errors with a cue.
    double effort;      ///< The share of a runner's acceleration that it uses.
    double thought;     ///< The work that it may spend in a second.
    uint32_t tries;     ///< How many moves it tries for one ball in flight.
    double foresight_s; ///< How long it follows a ball that it has flipped.
    double tremor;      ///< Its error with a cue, in radians.
    double slip;        ///< Its error in where it meets a falling ball, in its radii.
    double timing_s;    ///< Its error in when it presses or swings.
} bot_skill;

typedef struct bot_sample {
    carom_vec2 position, velocity;
    carom_vec2 error; ///< Added to the position that the bot plans by.
} bot_sample;

/// The coming ticks of one ball, from a private world that holds the table and that ball alone.
typedef struct bot_prediction {
    carom_world *world;
    carom_scratch *scratch;
    carom_id stand_in; ///< The ball in that world, or NO_ID.
    carom_id ball;     ///< The ball that it stands for, or NO_ID.
    ball_definition def;
    bot_sample *ring; ///< The sample at `first` is the present.
    size_t capacity, first, count;
    bool ends;            ///< The last sample is where the ball scores or leaves the field.
    bool threatens;       ///< That end is a loss for the bot.
    uint32_t doubt_ticks; ///< Since the ball left the path.
    carom_vec2 error;     ///< Of the next sample.
} bot_prediction;

/// The bat waits behind `contact`, then drives through it along `normal`.
typedef struct bot_stroke {
    bool planned;
    int ticks; ///< Until the contact; below 0 in the follow-through.
    carom_vec2 contact, normal;
    double speed;
    bool is_tap; ///< It stops at the contact, to let the ball back out of a corner.
} bot_stroke;

/// Where to send the ball.
typedef struct bot_shot {
    carom_vec2 point;
    double speed;  ///< INFINITY for as hard as the bot likes.
    double wobble; ///< The angle by which this shot will be off.
} bot_shot;

/// A copy of the game, and the moment that each trial on it starts from.
typedef struct bot_trial {
    carom_game *game; ///< NULL until it is needed.
    void *script;
    ARRAY_OF(uint8_t) start;
    carom_report report; ///< Of the last step.
    bot_advice advice;   ///< As at the start.
    double lead;         ///< At the start, by the score alone.
    int lives;           ///< At the start.
    int tally;           ///< Goals and pots since then, which count where no rules can be run.
} bot_trial;

/// Controls by the tick. The bat goes to `stand`, but from `swing` until `recover` to `through`.
typedef struct bot_move {
    carom_vec2 stand, through;
    double speed; ///< Of a pointer's swing.
    uint64_t swing, recover;
    uint64_t press, release;
    uint32_t buttons;
    uint64_t end; ///< When a trial of it stops.
    double worth;
} bot_move;

/// The search for a move while the game goes on.
typedef struct bot_rehearsal {
    bot_move best, tried;
    bool is_trying;
    uint32_t tries;
    double slip; ///< It will play the best this many radii aside, and `lag_ticks` late.
    int lag_ticks;
} bot_rehearsal;

/// What looking ahead has shown to a seat with buttons.
typedef struct bot_chance {
    bool is_looking;
    uint64_t next_look;
    uint32_t buttons;     ///< Those that may do some good.
    uint64_t first, last; ///< The ticks at which they may.
    double highest;       ///< In a trial, the best height of the lowest ball since the release.
} bot_chance;

/// What a runner keeps in mind.
typedef struct bot_run {
    carom_vec2 aim;
    uint32_t aim_ticks; ///< Until it aims anew.
    carom_vec2 ball_at; ///< Where the ball was when it last got anywhere.
    uint32_t stuck_ticks;
    bool chases;
    carom_vec2 ground; ///< Under gravity, where it last stood.
} bot_run;

typedef struct bot_cue bot_cue;

struct carom_bot {
    const carom_model *scene;
    carom_model *own_scene; ///< The same, if the bot was made from a carom_scene.
    const carom_game *game; ///< Only while it plays in a game at hand.
    const bat_definition *bat;
    carom_id id;
    int team;
    bot_skill skill;
    uint64_t random;
    uint64_t work, allowance; ///< It thinks on while its work is under the allowance.
    const bot_script *script; ///< NULL if there is none.
    carom_box range;
    double dt, table_length, top_speed;
    carom_vec2 gravity;
    const carom_goal *own_goal;                   ///< NULL if there is none to guard.
    const carom_wall_def *cushions[CUSHIONS_MAX]; ///< The longest straight walls, then NULL.

    bot_prediction prediction;
    bot_stroke stroke;
    double offset;       ///< Where along a paddle it means to take the ball, from -1 to 1.
    carom_vec2 hand;     ///< The last target, which a bat across a network has yet to reach.
    uint32_t rest_ticks; ///< Until it looks for a stroke again.
    uint32_t calm_ticks; ///< Since the ball was last turned from its path.
    uint32_t misses;     ///< Strokes in a row that did not get the ball going.

    carom_vec2 blocked_at; ///< Where the bat was when it last fell behind the hand.
    uint32_t blocks;       ///< How often in a row it has fallen behind there.
    bool minds_walls;      ///< It has been held up with a wall between it and the ball.
    carom_vec2 detour;
    uint32_t detour_ticks;

    bot_route *ball_route, *bat_route; ///< NULL until a wall is in the way.
    uint32_t wall_changes;             ///< A route is out of date once this moves on.

    bot_trial trial;
    bot_rehearsal rehearsal;
    bot_chance chance;
    bot_run run;
    bot_cue *cue; ///< NULL until its first shot.

    // The view that it builds of a game at hand.
    carom_ball *balls;
    carom_bat *bats;
    size_t ball_capacity;
    uint64_t scene_version;
};

/// Roughly normal, with a standard deviation of `deviation`, and never beyond three times that.
static inline double random_bell(uint64_t *state, double deviation) {
    double sum = 0.0;
    for (int i = 0; i < 3; i++) sum += random_within(state, deviation);
    return sum;
}

static inline double distance_to_segment(carom_vec2 point, carom_vec2 from, carom_vec2 to) {
    const carom_vec2 along = carom_sub(to, from);
    const double squared = carom_dot(along, along);
    const double t = squared > 0.0 ? carom_dot(carom_sub(point, from), along) / squared : 0.0;
    return distance(point, add_scaled(from, along, clamp(t, 0.0, 1.0)));
}

static inline bot_sample foreseen_at(const bot_prediction *prediction, size_t ticks) {
    const size_t index = prediction->first + ticks;
    return prediction->ring[index < prediction->capacity ? index : index - prediction->capacity];
}

/// The same, as the bot misjudges it.
static inline bot_sample predicted_at(const bot_prediction *prediction, size_t ticks) {
    bot_sample sample = foreseen_at(prediction, ticks);
    sample.position = carom_add(sample.position, sample.error);
    return sample;
}

static inline bool may_think(const carom_bot *bot) {
    return bot->work < bot->allowance;
}

static inline double random_between(uint64_t *state, double low, double high) {
    return 0.5 * (low + high) + random_within(state, 0.5 * (high - low));
}

/// `v` turned by an angle of a few turns at most.
static inline carom_vec2 turned(carom_vec2 v, double angle) {
    const carom_vec2 by = carom_direction(angle);
    return add_scaled(carom_scale(v, by.x), perpendicular(v), by.y);
}

/// The share of its speed that a body with this damping loses, for each second.
static inline double damping_rate(const carom_bot *bot, double damping) {
    return (1.0 - carom_power(damping, bot->dt)) / bot->dt;
}

static inline carom_box table_box(const carom_bot *bot) {
    return box_between(carom_vec(0.0, 0.0), bot->scene->world.size);
}

static inline uint64_t tick_of(const carom_game *game) {
    return carom_world_tick(game->world);
}

// bot.c

/// What the scene says of the view's ball at `index`.
const model_ball *carom_bot_ball_def(const carom_bot *bot, const carom_view *view, size_t index);
bool carom_bot_is_other(const carom_bot *bot, const carom_bat *bat);
bool carom_bot_is_rival(const carom_bot *bot, const carom_bat *bat);

/// The index of the ball to play, or the count if there is none.
size_t carom_bot_choose_ball(const carom_bot *bot, const carom_view *view);

/// Follows that ball for a tick. `calm_ticks` is 0 if the bot has formed a new idea of its path.
void carom_bot_watch(carom_bot *bot, const carom_view *view, size_t index);

// The ways of playing, each in the file of its name. Those that give controls need `game`.

carom_vec2 carom_pointer_play(carom_bot *bot, const carom_view *view);
carom_vec2 carom_paddle_play(carom_bot *bot, const carom_view *view);
carom_controls carom_runner_play(carom_bot *bot, const carom_view *view);
carom_controls carom_cue_play(carom_bot *bot, const carom_view *view);
carom_controls carom_lob_play(carom_bot *bot, const carom_view *view);
carom_controls carom_flippers_play(carom_bot *bot, const carom_view *view);

// trial.c

/// What winning the match or losing a life is worth, beside a point's 1.
static const double DECISIVE = 1e4;

/// Makes the copy, if there is none yet. Returns false if out of memory.
bool carom_trial_open(carom_bot *bot);

/// Makes the present moment of `game`, which may be the copy itself, the start of trials. This and
/// the next two return false if out of memory, or if the script has failed.
bool carom_trial_start_from(carom_bot *bot, const carom_game *game);

/// Takes the copy back to the start.
bool carom_trial_rewind(carom_bot *bot);
bool carom_trial_step(carom_bot *bot);

/// Returns whether the rules allow them.
bool carom_trial_control(carom_bot *bot, carom_id bat, const carom_controls *controls);

/// Whether the score or the lives have changed since the start.
bool carom_trial_has_scored(const carom_bot *bot);

/// What the seat has gained since the start, by the game's own rules.
double carom_trial_gain(carom_bot *bot);

/// Where a ball at `from` should go: the script's place, or else the nearest goal to score in.
bool carom_trial_destination(const carom_bot *bot, carom_vec2 from, carom_vec2 *place);
void carom_trial_destroy(carom_bot *bot);

// rehearsal.c

/// Drops what has been tried. It plays `fallback` until it has found anything else.
void carom_rehearsal_begin(carom_bot *bot, bot_move fallback);

/// Whether there are work, tries and time left to go on trying.
bool carom_rehearsal_is_open(const carom_bot *bot);

/// As carom_trial_step, playing the move that is being tried.
bool carom_rehearsal_step(carom_bot *bot);

/// Ends the trial of that move.
void carom_rehearsal_judge(carom_bot *bot, double worth);

/// The tick that the bot takes it to be, and its controls for that.
uint64_t carom_rehearsal_tick(const carom_bot *bot);
carom_controls carom_rehearsal_play(const carom_bot *bot);

// prediction.c

carom_status carom_prediction_create(carom_bot *bot);
void carom_prediction_destroy(bot_prediction *prediction);

/// Moves on by a tick. Returns true if the bot has had to form a new idea of the path.
bool carom_prediction_follow(carom_bot *bot, const carom_view *view, size_t index);

// aim.c

void carom_aim_find_cushions(carom_bot *bot);
bot_shot carom_aim(carom_bot *bot, const carom_view *view, carom_vec2 from);

/// Whether the ball `struck` could roll from `from` to `to` past every ball but `object`.
bool carom_aim_is_clear(const carom_view *view, const carom_ball *struck, carom_id object,
                        carom_vec2 from, carom_vec2 to);

/// Finds a point in a pocket that a ball has a free way to: the middle if it can, or else a side.
bool carom_aim_find_mouth(const carom_model *scene, const carom_pocket *pocket,
                          const carom_ball *ball, carom_vec2 *mouth);

// stroke.c

/// Looks up to `horizon` ticks along the path for a stroke that the bat can make in time.
bot_stroke carom_stroke_plan(carom_bot *bot, const carom_view *view, size_t horizon);

/// Where the bat waits before the stroke.
carom_vec2 carom_stroke_start(const carom_bot *bot, const bot_stroke *stroke);

/// The next target on the way to `place`, going around the ball.
carom_vec2 carom_stroke_walk(const carom_bot *bot, carom_vec2 place);

/// The next target of the planned stroke.
carom_vec2 carom_stroke_play(carom_bot *bot);

#endif
