// Choosing what to aim at: a goal past its keepers, a ball toward a pocket, or a brick.
#include "core/bots/bot.h"

typedef struct choice {
    bot_shot shot;
    double worth;
} choice;

static void consider(choice *best, carom_vec2 point, double speed, double worth) {
    if (worth > best->worth) *best = (choice){{.point = point, .speed = speed}, worth};
}

static double wall_length(const carom_wall_def *wall) {
    return wall ? distance(wall->from, wall->to) : 0.0;
}

void carom_aim_find_cushions(carom_bot *bot) {
    for (size_t i = 0; i < bot->scene->wall_count; i++) {
        const carom_wall_def *wall = &bot->scene->walls[i].body;
        if (wall->is_arc || !wall->enabled || wall_length(wall) < 0.25 * bot->table_length)
            continue;
        for (size_t rank = 0; rank < CUSHIONS_MAX && wall; rank++) {
            if (wall_length(wall) <= wall_length(bot->cushions[rank])) continue;
            const carom_wall_def *shorter = bot->cushions[rank];
            bot->cushions[rank] = wall;
            wall = shorter;
        }
    }
}

// ---- Goals --------------------------------------------------------------------------------------

/// How well a leg of the ball's way clears the other side's bats: 0 through one, up to 2.
static double clearance(const carom_bot *bot, const carom_view *view, carom_vec2 from,
                        carom_vec2 to) {
    double least = 2.0;
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        if (!carom_bot_is_rival(bot, bat)) continue;
        const double reach = bot->scene->bats[bat->id].body.radius + bot->prediction.def.radius;
        least = fmin(least, distance_to_segment(bat->position, from, to) / reach);
    }
    return least;
}

// A ball keeps its speed along a cushion, and e times its speed across it. So from heights a and b
// above the line that its centre turns on, it bounces a share ea / (ea + b) of the way along.
static bool find_bounce(const carom_bot *bot, const carom_wall_def *wall, carom_vec2 from,
                        carom_vec2 to, carom_vec2 *bounce) {
    const ball_definition *ball = &bot->prediction.def;
    const double e = fmin(ball->restitution * wall->restitution, 1.0);
    if (e < 0.7 || !layers_meet(wall->layers, ball->layers)) return false;
    carom_vec2 up = perpendicular(unit(carom_sub(wall->to, wall->from)));
    if (carom_dot(carom_sub(from, wall->from), up) < 0.0) up = carom_scale(up, -1.0);
    const double a = carom_dot(carom_sub(from, wall->from), up) - ball->radius;
    const double b = carom_dot(carom_sub(to, wall->from), up) - ball->radius;
    if (a < ball->radius || b < ball->radius) return false;
    const carom_vec2 near = add_scaled(from, up, -a), far = add_scaled(to, up, -b);
    *bounce = add_scaled(near, carom_sub(far, near), e * a / (e * a + b));
    return distance_to_segment(*bounce, wall->from, wall->to) < 1.01 * ball->radius;
}

/// Weighs a shot at `to` by way of `via`, which for a straight shot is `to` itself.
static void consider_way(carom_bot *bot, const carom_view *view, carom_vec2 from, carom_vec2 via,
                         carom_vec2 to, choice *best) {
    const double open = fmin(clearance(bot, view, from, via), clearance(bot, view, via, to));
    const double length = (distance(from, via) + distance(via, to)) / bot->table_length;
    consider(best, via, INFINITY, open - 1.5 * length + random_within(&bot->random, 0.5));
}

/// The direction from a goal to the middle of the table.
static carom_vec2 out_of(const carom_bot *bot, const carom_goal *goal) {
    return unit(carom_sub(carom_scale(bot->scene->world.size, 0.5), goal_middle(goal)));
}

static void aim_at_goal(carom_bot *bot, const carom_view *view, carom_vec2 from,
                        const carom_goal *goal, choice *best) {
    const carom_vec2 middle = goal_middle(goal), along = unit(carom_sub(goal->to, goal->from));
    const double half = 0.5 * distance(goal->from, goal->to);
    const carom_vec2 offset = carom_sub(from, middle);
    const ball_definition *ball = &bot->prediction.def;
    const carom_vec2 mouth = add_scaled(middle, out_of(bot, goal), fmin(half, 2.0 * ball->radius));
    const bot_journey journey = {mouth, ball->radius, ball->layers, table_box(bot)};
    const carom_vec2 next = carom_route_heading(bot, &bot->ball_route, &journey, from);
    if (!vec_equal(next, mouth) && fabs(carom_cross(offset, along)) > half) {
        consider(best, next, INFINITY, -9.0);
        return;
    }
    if (fabs(carom_dot(offset, along)) - half > 2.5 * fabs(carom_cross(offset, along))) {
        // From beside the goal there is no shot, so the ball is centred first.
        consider(best, add_scaled(middle, out_of(bot, goal), 1.5 * half), INFINITY, -10.0);
        return;
    }
    const double corner = fmax(half - 1.6 * bot->prediction.def.radius, 0.0);
    for (int side = -1; side <= 1; side++) {
        const carom_vec2 to = add_scaled(middle, along, side * corner);
        consider_way(bot, view, from, to, to, best);
        for (size_t i = 0; bot->skill.banks && i < CUSHIONS_MAX && bot->cushions[i]; i++) {
            carom_vec2 bounce;
            if (find_bounce(bot, bot->cushions[i], from, to, &bounce)) {
                consider_way(bot, view, from, bounce, to, best);
            }
        }
    }
}

// ---- Pockets ------------------------------------------------------------------------------------

bool carom_aim_is_clear(const carom_view *view, const carom_ball *struck, carom_id object,
                        carom_vec2 from, carom_vec2 to) {
    for (size_t i = 0; i < view->ball_count && i < POCKET_BALLS_MAX; i++) {
        const carom_ball *ball = &view->balls[i];
        if (ball->presence == CAROM_OUT || ball->id == object || ball->id == struck->id) {
            continue;
        }
        if (distance_to_segment(ball->position, from, to) < ball->radius + struck->radius) {
            return false;
        }
    }
    return true;
}

/// The speed that a ball loses for each unit that it rolls: -ln(damping), by its Pade approximant.
static double drag(const ball_definition *ball) {
    return 2.0 * (1.0 - ball->damping) / (1.0 + ball->damping);
}

/// Whether a ball can roll from `from` to `to` without clipping the end of a wall, such as a jaw.
static bool clears_jaws(const carom_model *scene, carom_vec2 from, carom_vec2 to, double radius) {
    for (size_t i = 0; i < scene->wall_count && i < POCKET_WALLS_MAX; i++) {
        const carom_wall_def *wall = &scene->walls[i].body;
        if (distance_to_segment(wall->from, from, to) < radius ||
            distance_to_segment(wall->to, from, to) < radius)
            return false;
    }
    return true;
}

bool carom_aim_find_mouth(const carom_model *scene, const carom_pocket *pocket,
                          const carom_ball *ball, carom_vec2 *mouth) {
    static const double SIDES[] = {0.0, 0.55, -0.55};
    const carom_vec2 across = perpendicular(unit(carom_sub(pocket->centre, ball->position)));
    for (size_t i = 0; i < sizeof SIDES / sizeof *SIDES; i++) {
        *mouth = add_scaled(pocket->centre, across, SIDES[i] * pocket->radius);
        if (clears_jaws(scene, ball->position, *mouth, ball->radius)) return true;
    }
    return false;
}

/// The struck ball is sent to where it would touch `object` on the far side from the pocket.
static void aim_through(carom_bot *bot, const carom_view *view, carom_vec2 from,
                        const carom_ball *object, choice *best) {
    const carom_ball struck = {bot->prediction.ball, .radius = bot->prediction.def.radius};
    for (size_t i = 0; i < bot->scene->pocket_count && i < POCKETS_MAX; i++) {
        carom_vec2 pocket;
        const bool is_open =
            carom_aim_find_mouth(bot->scene, &bot->scene->pockets[i], object, &pocket);
        const carom_vec2 onward = unit(carom_sub(pocket, object->position));
        const double touch = object->radius + bot->prediction.def.radius;
        const carom_vec2 ghost = add_scaled(object->position, onward, -touch);
        const double cut = carom_dot(unit(carom_sub(ghost, from)), onward);
        const double first = distance(from, ghost), second = distance(object->position, pocket);
        const double noise = random_within(&bot->random, 0.05);
        if (!is_open || cut < 0.3 || !carom_aim_is_clear(view, &struck, object->id, from, ghost) ||
            !carom_aim_is_clear(view, &struck, object->id, object->position, pocket)) {
            // With nothing on, a hard shot at least stirs the table.
            consider(best, object->position, INFINITY, noise - 10.0);
            continue;
        }
        const double speed =
            drag(&bot->prediction.def) * (first + 1.5 * second / cut) + 0.3 * bot->table_length;
        consider(best, ghost, speed, cut - (0.5 * first + second) / bot->table_length + noise);
    }
}

static void aim_at_pockets(carom_bot *bot, const carom_view *view, carom_vec2 from, choice *best) {
    const carom_model *scene = bot->scene;
    for (size_t i = 0; i < view->ball_count && i < POCKET_BALLS_MAX; i++) {
        const carom_ball *ball = &view->balls[i];
        const model_ball *def = carom_bot_ball_def(bot, view, i);
        if (ball->presence == CAROM_OUT || !def->scores || isinf(def->body.mass)) continue;
        if (ball->id != bot->prediction.ball) {
            aim_through(bot, view, from, ball, best);
            continue;
        }
        for (size_t p = 0; p < scene->pocket_count; p++) {
            const carom_vec2 pocket = scene->pockets[p].centre;
            consider(best, pocket, INFINITY, 1.0 - distance(from, pocket) / bot->table_length);
        }
    }
}

// ---- Bricks, and the choice among all -----------------------------------------------------------

static void aim_at_bricks(carom_bot *bot, const carom_view *view, carom_vec2 from, choice *best) {
    for (size_t i = 0; i < bot->scene->brick_count; i++) {
        if (view->brick_hits && view->brick_hits[i] == 0) continue;
        const carom_box box = bot->scene->bricks[i].box;
        const carom_vec2 middle = {0.5 * (box.left + box.right), 0.5 * (box.top + box.bottom)};
        const double length = distance(from, middle) / bot->table_length;
        consider(best, middle, INFINITY, random_within(&bot->random, 0.3) - length - 5.0);
    }
}

bot_shot carom_aim(carom_bot *bot, const carom_view *view, carom_vec2 from) {
    const carom_model *scene = bot->scene;
    choice best = {{carom_scale(scene->world.size, 0.5), INFINITY, 0.0}, -INFINITY};
    for (size_t i = 0; i < scene->goal_count; i++) {
        if (scene->goals[i].team == bot->team)
            aim_at_goal(bot, view, from, &scene->goals[i], &best);
    }
    if (scene->pocket_count > 0) aim_at_pockets(bot, view, from, &best);
    aim_at_bricks(bot, view, from, &best);
    // With a turn to itself, a bot takes its time and aims more finely.
    const double care = view->turn == CAROM_NO_TEAM ? 1.0 : 0.3;
    best.shot.wobble = random_bell(&bot->random, care * bot->skill.wobble);
    return best.shot;
}
