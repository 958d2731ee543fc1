// Players, as teams of runners or as two bats.
#include "protocol/haxball/build.h"

#define KICK_REACH 4.0

/// A pointer asks for more than a keyboard does: at a player's own pace a bat feels stuck.
#define BAT_PACE 3.0
#define BAT_SPEED_MIN 150.0
#define BAT_SPEED_MAX 1500.0
#define BAT_BOUNCE_MIN 0.5

/// Fast enough to feel direct, and to send the ball off as a kick on the run would.
static double bat_speed(const stadium *place, double bounce) {
    const double run_speed = place->acceleration / fmax(1 - place->players[0].damping, 1e-6);
    const double kicked = run_speed + fabs(place->kick_strength) * place->ball->inverse_mass;
    const double striking = kicked / (1 + bounce * place->ball->bounce);
    const double speed = TICK_RATE * fmax(BAT_PACE * run_speed, striking);
    return rint(fmax(BAT_SPEED_MIN, fmin(speed, BAT_SPEED_MAX)));
}

static void make_bat(builder out, int team, bat_definition *body) {
    const disc *player = &out.place->players[team];
    const carom_box area = out.place->areas[team];
    const carom_vec2 first = locate(out, carom_vec(area.left, area.top));
    const carom_vec2 last = locate(out, carom_vec(area.right, area.bottom));
    body->area = (carom_box){first.x, first.y, last.x, last.y};
    body->has_area = true;
    body->restitution = fmax(player->bounce, BAT_BOUNCE_MIN);
    body->max_speed = bat_speed(out.place, body->restitution);
    out.place->notes[NOTE_DEAD_BAT] = player->bounce < BAT_BOUNCE_MIN;
}

static void set_armed_running(const stadium *place, const disc *player, bat_definition *body) {
    const double damping = fmin(player->damping, 1);
    body->armed_damping = tidy(pow(place->kicking_damping / damping, TICK_RATE));
    if (place->acceleration < 1e-9) return;
    const double armed = place->kicking_acceleration * even_gain(place->kicking_damping);
    body->armed_acceleration = tidy(armed / (place->acceleration * even_gain(damping)));
}

// In a tick, HaxBall accelerates a player, moves them, adds gravity, and then damps.
static void make_runner(stadium *place, const disc *player, bat_definition *body) {
    const double gain = TICK_RATE * TICK_RATE * even_gain(player->damping);
    body->control = CAROM_BAT_RUN;
    body->mass = tidy(1 / player->inverse_mass);
    body->restitution = fmax(player->bounce, 0);
    body->max_speed = TOP_SPEED;
    body->acceleration = tidy(gain * place->acceleration);
    body->force = tidy_vector(player->gravity, body->mass * gain * player->damping);
    SET_DAMPING(body, player);
    set_armed_running(place, player, body);
    const double impulse = TICK_RATE * place->kick_strength * even_gain(place->ball->damping);
    if (impulse < 1e-6) return;
    body->kick = (kick_definition){KICK_REACH, tidy(impulse)};
    body->kicks = FLAG_KICK;
}

void add_players(builder out) {
    static const carom_team teams[] = {{"red", "#e56e56"}, {"blue", "#5689e5"}};
    stadium *place = out.place;
    for (int team = 0; team < TEAM_COUNT; team++)
        out.scene->teams[out.scene->team_count++] = teams[team];
    place->notes[NOTE_NEGATIVE_BOUNCE] += place->players[0].bounce < 0;
    for (size_t i = 0; i < place->player_count; i++) {
        const disc *player = &place->players[i];
        if (player->dropped) continue;
        model_bat bat = carom_model_bat_defaults();
        bat.team = (int)(i % TEAM_COUNT);
        bat.body.position = locate(out, player->position);
        bat.body.radius = player->radius;
        bat.body.layers = player->layers;
        if (place->as_bats) {
            make_bat(out, bat.team, &bat.body);
        } else {
            make_runner(place, player, &bat.body);
        }
        out.scene->bats[out.scene->bat_count++] = bat;
    }
}
