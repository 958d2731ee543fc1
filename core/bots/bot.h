// A bot foresees one ball's path, picks something to aim at, and plans the stroke that sends the
// ball there. It knows no game by name: goals, pockets, bricks, areas and layers tell it all.
#ifndef CAROM_BOTS_BOT_H
#define CAROM_BOTS_BOT_H

#include "core/bots/script.h"
#include "core/game/game.h"

enum { CUSHIONS_MAX = 4 };

/// All that sets the three strengths apart.
typedef struct bot_skill {
    double reaction_s; ///< How long it goes on believing in a path that the ball has left.
    double speed;      ///< The share of the bat's top speed that it uses.
    double power;      ///< The share of the hardest possible shot that it tries for.
    double misjudge;   ///< Its error about where a ball is: see `misjudge` in prediction.c.
    double on_rail;    ///< What multiplies that error if the bat can move along only one axis.
    double settle_s;   ///< The time constant with which that error fades, as it watches the ball.
    double wobble;     ///< Its error in aiming, in radians.
    bool banks;        ///< Whether it plays off cushions.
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
} bot_stroke;

/// Where to send the ball.
typedef struct bot_shot {
    carom_vec2 point;
    double speed;  ///< INFINITY for as hard as the bot likes.
    double wobble; ///< The angle by which this shot will be off.
} bot_shot;

struct carom_bot {
    const carom_model *scene;
    carom_model *own_scene; ///< The same, if the bot was made from a carom_scene.
    const carom_game *game; ///< Only during carom_bot_play.
    const bat_definition *bat;
    carom_id id;
    int team;
    bot_skill skill;
    uint64_t random;
    uint64_t work;
    const bot_script *script; ///< NULL if there is none.
    carom_box range;
    double dt, table_length, top_speed;
    const carom_goal *own_goal;                   ///< NULL if there is none to guard.
    const carom_wall_def *cushions[CUSHIONS_MAX]; ///< The longest straight walls, then NULL.

    bot_prediction prediction;
    bot_stroke stroke;
    carom_vec2 hand;     ///< The last target, which a bat across a network has yet to reach.
    uint32_t rest_ticks; ///< Until it looks for a stroke again.
    uint32_t calm_ticks; ///< Since the ball was last turned from its path.
    uint32_t misses;     ///< Strokes in a row that did not get the ball going.

    carom_vec2 blocked_at; ///< Where the bat was when it last fell behind the hand.
    uint32_t blocks;       ///< How often in a row it has fallen behind there.
    carom_vec2 detour;
    uint32_t detour_ticks;

    // The view that carom_bot_play builds.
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

static inline bot_sample predicted_at(const bot_prediction *prediction, size_t ticks) {
    const size_t index = prediction->first + ticks;
    bot_sample sample =
        prediction->ring[index < prediction->capacity ? index : index - prediction->capacity];
    sample.position = carom_add(sample.position, sample.error);
    return sample;
}

// bot.c

/// What the scene says of the view's ball at `index`.
const model_ball *carom_bot_ball_def(const carom_bot *bot, const carom_view *view, size_t index);
bool carom_bot_is_rival(const carom_bot *bot, const carom_bat *bat);

// prediction.c

carom_status carom_prediction_create(carom_bot *bot);
void carom_prediction_destroy(bot_prediction *prediction);

/// Moves on by a tick. Returns true if the bot has had to form a new idea of the path.
bool carom_prediction_follow(carom_bot *bot, const carom_view *view, size_t index);

// aim.c

void carom_aim_find_cushions(carom_bot *bot);
bot_shot carom_aim(carom_bot *bot, const carom_view *view, carom_vec2 from);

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
