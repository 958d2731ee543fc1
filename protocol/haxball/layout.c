// HaxBall has no border, and pushes overlapped things apart in its first ticks. A scene has a size
// and must start clean. This file decides on both.
#include "protocol/haxball/model.h"

#define RADIUS_MIN 0.5
#define HALF_FRAME_MIN 60.0
#define PITCH_REACH 2e4 // How far from the ball the walls of its pitch are looked for.
#define WALL_MARGIN 4.0 // Keeps the border, whose bounce is 1, behind the pitch's own walls.

enum { RAY_COUNT = 32, RAY_STEPS = 60, RINGS_FOR_PLAY = 48, RINGS_FOR_OTHERS = 28 };

static void cover(carom_box *box, carom_vec2 point, double margin) {
    box->left = fmin(box->left, floor(point.x - margin));
    box->top = fmin(box->top, floor(point.y - margin));
    box->right = fmax(box->right, ceil(point.x + margin));
    box->bottom = fmax(box->bottom, ceil(point.y + margin));
}

static double shorter_side(carom_box box) {
    return fmin(box.right - box.left, box.bottom - box.top);
}

static bool is_still(const disc *body) {
    return carom_length(body->speed) == 0 && carom_length(body->gravity) == 0;
}

// ---- The view -----------------------------------------------------------------------------------

/// Stands in for a missing camera: the extent of the walls, or else of HaxBall's classic stadium.
static carom_vec2 guess_camera(const stadium *place) {
    carom_vec2 half = {0, 0};
    for (const barrier *wall = place->barriers; wall < place->barriers + place->barrier_count;
         wall++) {
        const carom_vec2 foot = carom_scale(wall->normal, wall->distance);
        const carom_vec2 point = wall->kind == BARRIER_PLANE ? foot
                                 : wall->kind == BARRIER_ARC ? wall->through
                                                             : wall->from;
        if (carom_length(point) > PITCH_REACH) continue;
        half = carom_vec(fmax(half.x, fabs(point.x)), fmax(half.y, fabs(point.y)));
    }
    return carom_vec(half.x < HALF_FRAME_MIN ? 420 : half.x + 30,
                     half.y < HALF_FRAME_MIN ? 200 : half.y + 30);
}

static void frame_the_view(stadium *place) {
    carom_vec2 half = place->camera;
    if (half.x == 0 || half.y == 0) {
        const carom_vec2 guess = guess_camera(place);
        half = carom_vec(half.x > 0 ? half.x : guess.x, half.y > 0 ? half.y : guess.y);
        place->notes[NOTE_NO_CAMERA]++;
    }
    half = carom_vec(fmax(half.x, HALF_FRAME_MIN), fmax(half.y, HALF_FRAME_MIN));
    place->frame = (carom_box){-half.x, -half.y, half.x, half.y};
}

/// Authors park spare things far away. What lies beyond this is taken to be parked.
static carom_box surroundings(const stadium *place) {
    const carom_box view = place->frame;
    return box_grown(view, fmax(300, fmax(view.right - view.left, view.bottom - view.top) / 2));
}

// ---- The ball -----------------------------------------------------------------------------------

/// Ranks a disc as the ball; 0 if it will not do. Scripted stadiums often hide their first disc.
static int ball_merit(const stadium *place, const disc *body) {
    if (body->inverse_mass == 0 || !box_holds(surroundings(place), body->position, 0)) return 0;
    const uint32_t flags = body->layers.group;
    const int role = (flags & FLAG_SCORE ? 2 : 0) + (flags & FLAG_KICK ? 1 : 0);
    if (body != place->discs && role == 0) return 0;
    return 1 + role + (body->radius > 0 ? 4 : 0);
}

static void choose_ball(stadium *place) {
    int best = 0;
    for (disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        const int merit = ball_merit(place, body);
        if (merit > best) place->ball = body;
        if (merit > best) best = merit;
    }
    if (!place->ball) {
        place->ball = &place->discs[place->disc_count++];
        *place->ball = stadium_default_ball();
        place->notes[NOTE_NO_BALL]++;
    }
    if (place->ball->radius <= 0) {
        place->ball->radius = stadium_default_ball().radius;
        place->notes[NOTE_RADIUS]++;
    }
}

/// The ball and both players must fit side by side.
static void limit_radius(stadium *place, disc *body) {
    const double radius = fmax(RADIUS_MIN, fmin(body->radius, shorter_side(place->frame) / 7));
    place->notes[NOTE_MAGNITUDE] += radius != body->radius;
    body->radius = radius;
}

/// A kick ignores masks. Striking takes its place, so bats must touch whatever could be kicked.
static void let_bats_strike(stadium *place) {
    disc *red = &place->players[TEAM_RED], *blue = &place->players[TEAM_BLUE];
    for (disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        const bool kickable = body == place->ball || (body->layers.group & FLAG_KICK);
        const bool touched =
            layers_meet(body->layers, red->layers) && layers_meet(body->layers, blue->layers);
        if (!kickable || touched || body->inverse_mass == 0) continue;
        body->layers.group |= FLAG_STRUCK;
        body->layers.mask |= FLAG_BAT;
        for (disc *player = red; player <= blue; player++) {
            player->layers.group |= FLAG_BAT;
            player->layers.mask |= FLAG_STRUCK;
        }
    }
}

// ---- The frame ----------------------------------------------------------------------------------

/// Rolls the ball straight from its start. Returns whether a barrier stops it, and where.
static bool roll(stadium *place, carom_vec2 direction, carom_vec2 *stop) {
    const disc *ball = place->ball;
    double rolled = 0;
    for (int step = 0; step < RAY_STEPS && rolled < PITCH_REACH; step++) {
        *stop = carom_add(ball->position, carom_scale(direction, rolled));
        const double room = stadium_clearance(place, ball, *stop) - ball->radius;
        if (room < 0.25 && step > 0) return true;
        rolled += fmax(room, 0.5);
    }
    return false;
}

static carom_vec2 goal_mouth(const stadium *place, const stadium_goal *goal) {
    return nearest_on_segment(goal->from, goal->to, place->ball->position);
}

static bool view_holds_a_game(const stadium *place) {
    bool holds = place->goal_count > 0;
    for (size_t i = 0; i < place->goal_count; i++) {
        holds &= box_holds(place->frame, goal_mouth(place, &place->goals[i]), 0);
    }
    return holds;
}

/// The camera is not a wall, and may show less than the pitch. If the ball is enclosed, the frame
/// grows to hold the enclosure. If not, the border will close the gaps, near the edge of the view.
/// A view that shows all the goals grows only a little, and not up to a ceiling far above it.
static void frame_the_pitch(stadium *place) {
    const carom_box view = place->frame;
    const carom_box most =
        box_grown(view, view_holds_a_game(place) ? shorter_side(view) / 4 : PITCH_REACH);
    const double radius = place->ball->radius;
    carom_box whole = view, near = view;
    bool enclosed = true;
    for (int i = 0; i < RAY_COUNT; i++) {
        const double angle = 2 * M_PI * i / RAY_COUNT;
        carom_vec2 stop;
        if (!roll(place, carom_vec(cos(angle), sin(angle)), &stop)) {
            enclosed = false;
        } else if (box_holds(view, stop, 0)) {
            if (box_holds(view, stop, radius + 1)) continue;
            cover(&whole, stop, radius + WALL_MARGIN);
            cover(&near, stop, radius + WALL_MARGIN);
        } else if (box_holds(most, stop, 0)) {
            cover(&whole, stop, radius + 2 * place->players[TEAM_RED].radius);
        }
    }
    place->frame = enclosed ? whole : near;
}

/// A goal needs room behind it for the ball's centre to cross.
static void frame_the_goals(stadium *place, carom_box around) {
    for (stadium_goal *goal = place->goals; goal < place->goals + place->goal_count; goal++) {
        const carom_vec2 nearest = goal_mouth(place, goal);
        const double margin = 1.5 * place->ball->radius;
        if (box_holds(place->frame, nearest, margin)) continue;
        goal->dropped = !box_holds(around, nearest, 0) && !box_holds(place->frame, nearest, 0);
        place->notes[NOTE_OUT_OF_VIEW] += goal->dropped;
        if (!goal->dropped) cover(&place->frame, nearest, 2 * margin);
    }
}

/// Planes along an axis become the bat's area, which steers it along them rather than stopping it.
static carom_box area_of(const stadium *place, const disc *player) {
    const double inset = 0.01; // The bat never quite touches the plane's own wall.
    carom_box area = place->frame;
    for (const barrier *wall = place->barriers; wall < place->barriers + place->barrier_count;
         wall++) {
        if (wall->kind != BARRIER_PLANE || wall->dropped) continue;
        if (!layers_meet(wall->layers, player->layers)) continue;
        carom_box cut = area;
        const double edge = wall->distance + inset;
        if (wall->normal.x == 1) cut.left = fmax(area.left, edge);
        if (wall->normal.x == -1) cut.right = fmin(area.right, -edge);
        if (wall->normal.y == 1) cut.top = fmax(area.top, edge);
        if (wall->normal.y == -1) cut.bottom = fmin(area.bottom, -edge);
        if (shorter_side(cut) > 2 * player->radius + inset) area = cut;
    }
    return area;
}

// ---- The start ----------------------------------------------------------------------------------

static bool settle(stadium *place, disc *body, carom_box box, int rings) {
    const carom_vec2 wanted = body->position;
    body->placed = stadium_find_spot(place, body, box, rings);
    const double shift = carom_length(carom_sub(body->position, wanted));
    place->notes[NOTE_MOVED] += body->placed && shift > 0.1;
    return body->placed;
}

static void settle_ball(stadium *place, carom_box box) {
    if (settle(place, place->ball, box, RINGS_FOR_PLAY)) return;
    stadium_make_room(place, place->ball);
    place->ball->placed = true;
}

/// The last resort. One of the frame's corners is always clear of the ball and the other player.
static void force_player_in(stadium *place, int team) {
    disc *player = &place->players[team];
    const disc *ball = place->ball, *other = &place->players[1 - team];
    const carom_box inner = box_grown(place->frame, -player->radius - 1);
    const carom_vec2 spots[] = {player->position,
                                {inner.left, inner.top},
                                {inner.right, inner.bottom},
                                {inner.left, inner.bottom},
                                {inner.right, inner.top}};
    for (size_t i = 0; i < sizeof spots / sizeof *spots; i++) {
        player->position = spots[i];
        const double to_ball = carom_length(carom_sub(spots[i], ball->position)) - ball->radius;
        const double to_other = carom_length(carom_sub(spots[i], other->position)) - other->radius;
        if (fmin(to_ball, other->placed ? to_other : INFINITY) > player->radius + 1) break;
    }
    stadium_make_room(place, player);
    place->areas[team] = area_of(place, player);
    if (!box_holds(place->areas[team], player->position, player->radius)) {
        place->areas[team] = place->frame;
    }
    player->placed = true;
}

static void settle_player(stadium *place, int team) {
    disc *player = &place->players[team];
    place->areas[team] = area_of(place, player);
    if (!settle(place, player, place->areas[team], RINGS_FOR_PLAY)) force_player_in(place, team);
}

/// Some stadiums start everyone in a pen, and rely on a script to let them out.
static void release_players(stadium *place) {
    const disc *ball = place->ball;
    if (!is_still(ball) || stadium_can_reach_ball(place, TEAM_RED) ||
        stadium_can_reach_ball(place, TEAM_BLUE)) {
        return;
    }
    for (int team = 0; team < TEAM_COUNT; team++) {
        disc *player = &place->players[team];
        const carom_vec2 spawn = player->position;
        const double aside = 2 * (ball->radius + player->radius) * (team == TEAM_RED ? -1 : 1);
        player->position = carom_add(ball->position, carom_vec(aside, 0));
        const bool freed = stadium_find_spot(place, player, place->areas[team], RINGS_FOR_OTHERS) &&
                           stadium_can_reach_ball(place, team);
        if (!freed) player->position = spawn;
        place->notes[NOTE_SHUT_IN] += freed;
    }
}

/// Immovable discs stay where they are, and the rest must keep clear of them.
static void sort_discs(stadium *place) {
    for (disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        // A disc with no size may still hold a joint.
        if (body->jointed && body->radius <= 0) {
            body->radius = RADIUS_MIN;
            memcpy(body->color, STADIUM_CLEAR, sizeof body->color);
        }
        body->dropped = body->radius <= 0;
        place->notes[NOTE_RADIUS] += body->dropped;
        place->notes[NOTE_MAGNITUDE] += !body->dropped && body->radius < RADIUS_MIN;
        body->radius = fmax(body->radius, RADIUS_MIN);
        body->placed = body->inverse_mass == 0;
        // HaxBall slows and accelerates immovable discs too. Ours would keep their speed for ever.
        const bool steady = body->damping == 1 && carom_length(body->gravity) == 0;
        if (!body->placed || steady) continue;
        place->notes[NOTE_FIXED_SPEED] += !is_still(body);
        body->speed = body->gravity = carom_vec(0, 0);
    }
}

/// Brings to life whatever a moving disc can touch, and whatever those can touch in turn.
static void spread_life(stadium *place, const disc *mover) {
    for (disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        if (body->live || body->dropped || !layers_meet(mover->layers, body->layers)) continue;
        body->live = true;
        if (body->inverse_mass > 0) spread_life(place, body);
    }
}

static void find_live_discs(stadium *place) {
    for (int team = 0; team < TEAM_COUNT; team++) {
        spread_life(place, &(disc){.layers = player_reach(place, &place->players[team])});
    }
    for (disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        const bool may_move =
            !place->as_bats && body->inverse_mass > 0 &&
            (body == place->ball || body->jointed || body->layers.group & FLAG_KICK);
        if (body->dropped || (is_still(body) && !may_move)) continue;
        body->live = true;
        spread_life(place, body);
    }
}

static void settle_others(stadium *place) {
    for (disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        if (body->dropped || body == place->ball) continue;
        const bool immovable = body->inverse_mass == 0;
        if (!box_holds(place->frame, body->position, -body->radius)) {
            body->dropped = true;
            place->notes[NOTE_OUT_OF_VIEW] += !(immovable && body->jointed);
        } else if (!immovable && body->live) {
            body->dropped = !settle(place, body, place->frame, RINGS_FOR_OTHERS);
            place->notes[NOTE_NO_ROOM] += body->dropped;
        }
    }
}

/// A seat for which there is no room is left out.
static void settle_team_mates(stadium *place) {
    for (size_t i = TEAM_COUNT; i < place->player_count; i++) {
        disc *player = &place->players[i];
        const disc *captain = &place->players[i % TEAM_COUNT];
        const bool has_point = i / TEAM_COUNT < place->spawn_counts[i % TEAM_COUNT];
        const carom_box area = place->areas[i % TEAM_COUNT];
        player->radius = captain->radius;
        if (place->notes[NOTE_SHUT_IN] > 0) player->position = captain->position;
        player->placed = has_point ? settle(place, player, area, RINGS_FOR_OTHERS)
                                   : stadium_find_spot(place, player, area, RINGS_FOR_OTHERS);
        player->dropped = !player->placed;
        place->notes[NOTE_SEATS] += has_point && player->dropped;
    }
}

void stadium_lay_out(stadium *place) {
    frame_the_view(place);
    const carom_box around = surroundings(place);
    choose_ball(place);
    limit_radius(place, place->ball);
    for (int team = 0; team < TEAM_COUNT; team++) limit_radius(place, &place->players[team]);
    sort_discs(place);
    if (place->as_bats) let_bats_strike(place);
    find_live_discs(place);

    const bool in_view = box_holds(place->frame, place->ball->position, 0);
    settle_ball(place, in_view ? place->frame : around);
    if (!box_holds(place->frame, place->ball->position, place->ball->radius)) {
        cover(&place->frame, place->ball->position, 4 * place->ball->radius);
    }
    frame_the_pitch(place);
    frame_the_goals(place, around);
    for (int team = 0; team < TEAM_COUNT; team++) settle_player(place, team);
    release_players(place);
    settle_others(place);
    settle_team_mates(place);
}
