// The engine's own scenes and inputs. The structs of carom.h lie in other people's programs and can
// never change; these have the same members and are free to grow. released.c converts between them.
#ifndef CAROM_GAME_MODEL_H
#define CAROM_GAME_MODEL_H

#include <string.h>

#include "core/world/controls.h"
#include "core/world/impacts.h"
#include "core/world/properties.h"

enum { LABEL_SIZE = 13, THING_NAME_SIZE = 24 };

typedef struct model_ball {
    ball_definition body;
    carom_id id;
    bool scores;
    carom_color color;
    bool striped;
    char label[LABEL_SIZE];
    char name[THING_NAME_SIZE];
} model_ball;

/// Whether it has more than the first release's layouts hold, and that rest.
static inline bool model_ball_is_extended(const model_ball *ball) {
    return carom_ball_is_extended(&ball->body) || ball->striped || *ball->label || *ball->name;
}
void carom_pass_model_ball_extension(struct codec *c, model_ball *ball, carom_solver solver);

typedef struct model_bat {
    bat_definition body;
    int team;
    carom_color color;
} model_bat;

typedef struct model_wall {
    carom_wall_def body;
    bool visible;
    carom_color color;
    double friction;
    char name[THING_NAME_SIZE];
} model_wall;

enum { BOOSTERS_MAX = 1024 };

typedef struct model_booster {
    carom_wall_def shape;
    double factor, speed; ///< A speed across it is multiplied by the one, and raised to the other.
    carom_color color;
} model_booster;

typedef struct model_zone {
    carom_zone_def body; ///< Its `points` is NULL: they are in the model's `zone_points`.
    size_t first_point;
    char name[CAROM_NAME_SIZE];
    carom_color color;
} model_zone;

typedef struct model_joint {
    carom_joint_def body; ///< Its ends are indices into the model's balls.
    carom_id id;
    bool visible;
    carom_color color;
} model_joint;

typedef struct model_flipper {
    carom_flipper_def body;
    carom_color color;
} model_flipper;

typedef struct model_button {
    char name[CAROM_NAME_SIZE];
} model_button;

typedef struct model_match {
    carom_rules rules;
    bool manual; ///< Serving and scoring are left to a script or an outside referee.
    bool lowest_wins;
    int team_size; ///< How far bots fill a team, unless another has more people; 0 for all the way.
} model_match;

/// What the lab shows beside a scene. The engine only carries it.
typedef struct model_experiment {
    char question[512], definitions[512], plot[128], speed_density[128];
    bool si;
    double duration_s;
} model_experiment;

typedef struct model_measurement {
    char name[64], unit[24], measured[256], theory[256], law[128];
} model_measurement;

/// X(type, items, count) for each array of a model. They come from malloc and belong to it.
#define EACH_MODEL_LIST(X)                                                                         \
    X(model_ball, balls, ball_count)                                                               \
    X(model_bat, bats, bat_count)                                                                  \
    X(model_wall, walls, wall_count)                                                               \
    X(model_booster, boosters, booster_count)                                                      \
    X(model_zone, zones, zone_count)                                                               \
    X(carom_vec2, zone_points, zone_point_count)                                                   \
    X(model_joint, joints, joint_count)                                                            \
    X(model_flipper, flippers, flipper_count)                                                      \
    X(carom_goal, goals, goal_count)                                                               \
    X(carom_pocket, pockets, pocket_count)                                                         \
    X(carom_brick, bricks, brick_count)                                                            \
    X(char, script, script_size) /* Compiled, once `script_name` has been looked up. */            \
    X(model_measurement, measurements, measurement_count)                                          \
    X(carom_marking, markings, marking_count)

#define DECLARE_LIST(type, items, count)                                                           \
    type *items; /* NOLINT(bugprone-macro-parentheses): it is a type. */                           \
    size_t count;

/// How a lobby lists a scene.
typedef struct model_lobby {
    int rank; ///< 0 if it has none.
    char replaces[CAROM_NAME_SIZE];
    bool has_picture;
    carom_box picture;
} model_lobby;

struct carom_model {
    carom_world_def world;
    char title[2 * CAROM_NAME_SIZE];
    char description[8 * CAROM_NAME_SIZE];
    char how_to_play[12 * CAROM_NAME_SIZE];
    bool has_lobby;
    model_lobby lobby;
    double time_scale; ///< Seconds of the scene in each real one.
    bool has_experiment;
    model_experiment experiment;
    carom_palette colors;
    bool has_rules;
    union {
        model_match match;
        carom_rules rules; ///< Short for `match.rules`.
    };
    char script_name[CAROM_NAME_SIZE];
    carom_variation vary;
    carom_team teams[CAROM_TEAMS_MAX];
    char layers[CAROM_LAYERS_MAX][CAROM_NAME_SIZE];
    model_button buttons[CAROM_BUTTONS_MAX]; ///< The name of each bit; 0 is "kick".
    size_t team_count, layer_count, button_count;
    size_t implied_team_count; ///< The last so many teams were named only by their members.
    carom_surface surface;
    double border_friction;
    EACH_MODEL_LIST(DECLARE_LIST)
};

carom_model carom_model_defaults(void);
model_ball carom_model_ball_defaults(void);
model_bat carom_model_bat_defaults(void);
model_wall carom_model_wall_defaults(void);
model_zone carom_model_zone_defaults(void);
model_joint carom_model_joint_defaults(void);
model_flipper carom_model_flipper_defaults(void);

/// Steps in a real second. The world's `tick_rate` counts those in a second of the scene.
static inline double model_real_tick_rate(const carom_model *model) {
    return model->world.tick_rate * model->time_scale;
}

/// The bit of the button with this name, or `button_count` if there is none.
static inline size_t model_find_button(const carom_model *model, const char *name) {
    size_t bit = 0;
    while (bit < model->button_count && strcmp(model->buttons[bit].name, name) != 0) bit++;
    return bit;
}

/// The layers that something is in, and the default one, which a ball added in play gets.
uint32_t carom_model_groups(const carom_model *model);

/// Frees the arrays of a model that is held by value, and leaves it empty.
void carom_model_release(carom_model *model);

/// Fills `scene` with a copy. Returns CAROM_UNSUPPORTED if that would lose something.
carom_status carom_model_export(const carom_model *model, carom_scene *scene);

/// As carom_game_describe. Release the result with carom_model_release.
carom_status carom_game_describe_model(const carom_game *game, carom_model *model);

/// Later kinds of input, which a carom_input has no room for. Recordings hold the numbers.
enum {
    CAROM_INPUT_CONTROLS = 11,     ///< Gives the bat `id` its `controls`.
    CAROM_INPUT_PUSH_BALL = 12,    ///< Gives the ball `id` the impulse `velocity`.
    CAROM_INPUT_SET_BALL = 13,     ///< Gives the ball `id` the body of `ball`, where it is.
    CAROM_INPUT_SET_BAT = 14,      ///< Gives the bat `id` the properties of `bat`.
    CAROM_INPUT_PLACE_BAT = 15,    ///< Puts the bat `id` at `point`, at rest.
    CAROM_INPUT_ADD_JOINT = 16,    ///< Adds `joint`, whose ends are the ids of balls.
    CAROM_INPUT_REMOVE_JOINT = 17, ///< Removes the joint `id`.
    CAROM_INPUT_SWITCH_ZONE = 18,  ///< Switches the zone `id` `on` or off.
    CAROM_INPUT_PUSH_BAT = 19,     ///< Gives the runner `id` the impulse `velocity`.
};

/// Room for whatever an input points at.
typedef union input_payload {
    model_ball ball;
    bat_definition bat;
    model_joint joint;
} input_payload;

typedef struct input_text {
    const char *bytes;
    size_t size;
} input_text;

typedef struct game_input {
    unsigned type; ///< A carom_input_type, or a later kind.
    carom_id id;
    bool on;
    int32_t score;
    uint64_t seed;
    carom_vec2 point, velocity;
    union {
        const model_ball *ball;
        const bat_definition *bat;
        const model_joint *joint;
        const input_payload *payload;
    };
    carom_controls controls;
    carom_vec2 corner;
    input_text text;
} game_input;

/// The input that gives a bat these controls. A target alone takes less room in a recording.
static inline game_input controls_input(carom_id bat, const carom_controls *controls) {
    return controls->given == CAROM_CONTROL_TARGET
               ? (game_input){CAROM_INPUT_TARGET, bat, .point = controls->target}
               : (game_input){CAROM_INPUT_CONTROLS, bat, .controls = *controls};
}

/// As carom_game_apply.
carom_status carom_game_input(carom_game *game, const game_input *input);

/// After inputs that may have changed its scene, a game's hash and scene version each take a pass
/// over every ball, until its next step or carom_game_digest_edits.
bool carom_game_is_edited(const carom_game *game);
void carom_game_digest_edits(carom_game *game);

/// The id of the ball or the joint that an input of this type has just added, or else -1.
carom_id carom_game_last_added(const carom_game *game, unsigned input_type);

/// Those of the last step. They last as long as its report.
impact_records carom_game_impacts(const carom_game *game);

/// The body of a ball as it is now, with default looks.
carom_status carom_game_get_ball(const carom_game *game, carom_id id, model_ball *ball);

#endif
