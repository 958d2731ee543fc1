// Turns a stadium that has been laid out into a scene.
#include "protocol/haxball/build.h"

/// Beside bats, a disc's top speed is this multiple of theirs.
#define DISC_PACE 4.0

enum { BACKDROP_MARKINGS_MAX = 8 };

// ---- Discs and joints ---------------------------------------------------------------------------

static void add_ball(builder out, disc *from) {
    model_ball ball = carom_model_ball_defaults();
    ball.id = from->id = (carom_id)out.scene->ball_count;
    const bool is_reset = out.place->resets_all && from != out.place->ball &&
                          (from->inverse_mass > 0 || !vec_is_zero(from->speed));
    if (is_reset && !out.place->as_bats) snprintf(ball.name, sizeof ball.name, "reset");
    out.place->notes[NOTE_RESET] += is_reset && out.place->as_bats;
    ball.scores = from == out.place->ball || (from->layers.group & FLAG_SCORE);
    // HaxBall outlines a transparent disc. Here it would be a game with no ball to be seen.
    const bool hidden = from == out.place->ball && strcmp(from->color, STADIUM_CLEAR) == 0;
    if (!hidden) set_color(ball.color, from->color);
    ball_definition *body = &ball.body;
    body->position = locate(out, from->position);
    body->velocity = tidy_vector(from->speed, TICK_RATE);
    body->radius = from->radius;
    body->restitution = fmax(from->bounce, 0);
    body->layers = from->layers;
    body->mass = INFINITY;
    if (from->inverse_mass > 0) {
        body->mass = tidy(1 / from->inverse_mass);
        body->force = tidy_vector(from->gravity, body->mass * TICK_RATE * TICK_RATE);
        SET_DAMPING(body, from);
        const double usual =
            out.place->as_bats ? DISC_PACE * out.scene->bats[0].body.max_speed : TOP_SPEED;
        body->max_speed = fmax(usual, ceil(2 * carom_length(body->velocity)));
    }
    out.scene->balls[out.scene->ball_count++] = ball;
}

static void add_discs(builder out) {
    const stadium *place = out.place;
    add_ball(out, place->ball);
    for (disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        if (!body->dropped && body != place->ball && body->live) add_ball(out, body);
    }
}

/// A disc that is not a ball of the scene never moves, so it is a fixed point.
static bool find_end(builder out, const disc *body, carom_id *id, carom_vec2 *point) {
    if (body->live && !body->dropped) {
        *id = body->id;
        return true;
    }
    *point = locate(out, body->position);
    return body->inverse_mass == 0;
}

// HaxBall pulls with half of the strength, twice in a tick.
static void add_joint(builder out, const stadium_joint *from) {
    model_joint joint = carom_model_joint_defaults();
    carom_joint_def *def = &joint.body;
    joint.visible = strcmp(from->color, STADIUM_CLEAR) != 0;
    const char *color = from->color[0] ? from->color : "#000000";
    if (joint.visible) set_color(joint.color, color);
    if (!find_end(out, from->ends[0], &def->from, &def->from_point) ||
        !find_end(out, from->ends[1], &def->to, &def->to_point)) {
        out.place->notes[NOTE_JOINT]++;
    } else if (def->from != def->to) {
        joint.id = (carom_id)out.scene->joint_count;
        def->min_length = snap(from->min_length);
        def->max_length = snap(from->max_length);
        if (from->strength < INFINITY)
            def->stiffness = tidy(from->strength * TICK_RATE * TICK_RATE);
        out.scene->joints[out.scene->joint_count++] = joint;
    } else if (joint.visible) {
        paint_line(out, from->ends[0]->position, from->ends[1]->position, color);
    }
}

// ---- The match ----------------------------------------------------------------------------------

/// Returns whether each team has one.
static bool add_goals(builder out) {
    const stadium *place = out.place;
    bool owned[TEAM_COUNT] = {false, false};
    for (const stadium_goal *goal = place->goals; goal < place->goals + place->goal_count; goal++) {
        barrier line = {.kind = BARRIER_LINE, .from = goal->from, .to = goal->to};
        if (goal->dropped || !barrier_clip(&line, place->frame)) continue;
        owned[goal->owner] = true;
        out.scene->goals[out.scene->goal_count++] =
            (carom_goal){locate(out, line.from), locate(out, line.to), 1 - goal->owner};
    }
    return owned[TEAM_RED] && owned[TEAM_BLUE];
}

static bool has_kick_off_barriers(const carom_model *scene) {
    uint32_t groups = 0;
    for (size_t i = 0; i < scene->wall_count; i++) groups |= scene->walls[i].body.layers.group;
    return groups & FLAGS_KICK_OFF;
}

/// Without a goal for each team it is a practice ground, where play never ends.
static void add_rules(builder out, bool is_match) {
    carom_model *scene = out.scene;
    carom_rules *rules = &scene->rules;
    if (is_match) {
        // Three goals or three minutes, as a HaxBall room has it by default.
        rules->points = 3;
        rules->time_s = 180;
        rules->bots = true;
    }
    if (out.place->as_bats) {
        scene->has_rules = is_match;
        rules->idle_s = 20;
        rules->serve.bats = true;
    } else if (scene->goal_count > 0 || has_kick_off_barriers(scene)) {
        scene->has_rules = scene->match.manual = true;
        snprintf(scene->script_name, sizeof scene->script_name, "football");
        rules->players = is_match ? TEAM_COUNT : 1;
        if (is_match) scene->match.team_size = 1;
        if (!is_match) rules->countdown_s = 0;
    }
}

// ---- The scene ----------------------------------------------------------------------------------

static void trim(carom_layers *layers, uint32_t groups) {
    if (layers->mask != UINT32_MAX) layers->mask &= groups;
}

/// Stadiums name flags that nothing has, which in a scene would look like a slip of the pen.
static void trim_masks(carom_model *scene) {
    const uint32_t groups = carom_model_groups(scene);
    for (size_t i = 0; i < scene->ball_count; i++) trim(&scene->balls[i].body.layers, groups);
    for (size_t i = 0; i < scene->bat_count; i++) trim(&scene->bats[i].body.layers, groups);
    for (size_t i = 0; i < scene->wall_count; i++) trim(&scene->walls[i].body.layers, groups);
    for (size_t i = 0; i < scene->booster_count; i++)
        trim(&scene->boosters[i].shape.layers, groups);
}

bool stadium_build(stadium *place, carom_model *scene) {
    const size_t markings =
        BACKDROP_MARKINGS_MAX + place->barrier_count + place->disc_count + place->joint_count;
    *scene = carom_model_defaults();
    scene->bats = calloc(place->player_count, sizeof *scene->bats);
    scene->balls = calloc(place->disc_count, sizeof *scene->balls);
    scene->walls = calloc(place->barrier_count + 1, sizeof *scene->walls);
    scene->goals = calloc(place->goal_count + 1, sizeof *scene->goals);
    scene->markings = calloc(markings, sizeof *scene->markings);
    scene->joints = calloc(place->joint_count + 1, sizeof *scene->joints);
    scene->boosters = calloc(BOOSTERS_MAX, sizeof *scene->boosters);
    if (!scene->bats || !scene->balls || !scene->walls || !scene->goals || !scene->markings ||
        !scene->joints || !scene->boosters) {
        return false;
    }
    const builder out = {place, scene};
    snprintf(scene->title, sizeof scene->title, "%s", place->name);
    scene->world.size = locate(out, carom_vec(place->frame.right, place->frame.bottom));
    for (scene->layer_count = 0; scene->layer_count < FLAG_COUNT; scene->layer_count++) {
        snprintf(scene->layers[scene->layer_count], CAROM_NAME_SIZE, "%s",
                 stadium_flag_names[scene->layer_count]);
    }

    add_players(out);
    add_discs(out);
    paint_backdrop(out);
    add_barriers(out);
    for (size_t i = 0; i < place->joint_count; i++) add_joint(out, &place->joints[i]);
    add_rules(out, add_goals(out));
    paint_discs(out);
    trim_masks(scene);
    return true;
}
