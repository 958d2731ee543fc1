// Finding room for a ball whose spot is taken by another.
#include "core/game/game.h"
#include "core/geometry/wall.h"
#include "core/world/cover.h"

/// Spots are tried on rings around the first, a quarter of a radius apart.
enum { RINGS = 64, RINGS_PER_RADIUS = 4, SPOTS_PER_RING = 16 };

/// The cosine and the sine of a sixteenth of a turn.
static const carom_vec2 NEXT_SPOT = {0.92387953251128674, 0.38268343236508977};

/// Balls that overlap by less than this share of their reach are touching, as in a rack.
static const double TOUCHING = 1e-6;

static bool spend(carom_game *game, size_t tests) {
    if (game->spot_tests_left < tests) return false;
    game->spot_tests_left -= tests;
    return true;
}

/// Held balls count only if they come earlier, so that of two on one spot the first keeps it.
static bool is_taken(const carom_game *game, size_t index, carom_vec2 spot, bool by_any) {
    const ball_definition *def = &game->balls[index].def->body;
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball other = carom_world_ball_at(game->world, i);
        const bool yields = other.presence == CAROM_HELD && i > index && !by_any;
        if (i != index && other.presence != CAROM_OUT && !yields &&
            layers_meet(def->layers, game->balls[i].def->body.layers) &&
            distance(other.position, spot) < (1.0 - TOUCHING) * (def->radius + other.radius)) {
            return true;
        }
    }
    // Bats step back from a held ball when it is served.
    const bool bats_stay = by_any || carom_world_ball_at(game->world, index).presence != CAROM_HELD;
    return carom_flippers_cover(game->world, def, spot) ||
           (bats_stay && carom_bats_cover(game->world, def, spot));
}

static bool is_on_table(const carom_model *scene, carom_vec2 spot, double radius) {
    const carom_vec2 size = scene->world.size;
    const carom_box inside = {radius, radius, size.x - radius, size.y - radius};
    return (!scene->world.border || vec_equal(box_nearest(inside, spot), spot)) &&
           !is_out_of_field(&scene->rules, spot);
}

/// Whether a ball could be pushed from one spot to the other, meeting and scoring nothing.
static bool is_open_way(const carom_game *game, const ball_definition *def, carom_vec2 from,
                        carom_vec2 to) {
    const carom_model *scene = game->scene;
    const probe way = {from, carom_sub(to, from), def->radius};
    const carom_box swept = box_grown(box_between(from, to), def->radius);
    bool open = is_on_table(scene, to, def->radius);
    for (size_t i = 0; open && i < scene->wall_count; i++) {
        const wall w = carom_wall_make(&scene->walls[i].body);
        open = !carom_wall_is_enabled(game->world, (carom_id)i) ||
               !layers_meet(w.layers, def->layers) || carom_wall_time(&w, &way) > 1.0;
    }
    for (size_t i = 0; open && i < scene->brick_count; i++)
        open = game->brick_hits[i] == 0 || !boxes_meet(&swept, &scene->bricks[i].box);
    for (size_t i = 0; open && i < scene->goal_count; i++)
        open = !carom_intersect(from, to, scene->goals[i].from, scene->goals[i].to).meet;
    for (size_t i = 0; open && i < scene->pocket_count; i++)
        open = distance(to, scene->pockets[i].centre) > scene->pockets[i].radius;
    return open;
}

bool carom_game_spot_is_free(const carom_game *game, carom_id ball, carom_vec2 spot) {
    const carom_model *scene = game->scene;
    const game_ball *found = carom_game_find_ball(game, ball);
    if (!found) return false;
    const ball_definition *def = &found->def->body;
    const double reach = (1.0 - TOUCHING) * def->radius;
    bool is_free = is_on_table(scene, spot, def->radius) &&
                   !is_taken(game, (size_t)(found - game->balls), spot, true);
    for (size_t i = 0; is_free && i < scene->wall_count; i++) {
        if (!carom_wall_is_enabled(game->world, (carom_id)i)) continue;
        const wall w = carom_wall_make(&scene->walls[i].body);
        is_free =
            !layers_meet(w.layers, def->layers) || carom_wall_nearest(&w, spot).distance >= reach;
    }
    for (size_t i = 0; is_free && i < scene->brick_count; i++) {
        is_free = game->brick_hits[i] == 0 ||
                  distance(box_nearest(scene->bricks[i].box, spot), spot) >= reach;
    }
    for (size_t i = 0; is_free && i < scene->pocket_count; i++)
        is_free = distance(spot, scene->pockets[i].centre) > scene->pockets[i].radius;
    return is_free;
}

/// A ball in hand may be lifted over things, but must stay in its region. Any other is pushed.
static carom_vec2 search_rings(carom_game *game, size_t index, carom_vec2 wanted,
                               const ball_in_hand *hand) {
    const carom_model *scene = game->scene;
    const ball_definition *def = &game->balls[index].def->body;
    const size_t tests = game->ball_count + scene->flipper_count + scene->wall_count +
                         scene->brick_count + scene->goal_count + scene->pocket_count;
    for (int ring = 1; ring <= RINGS; ring++) {
        carom_vec2 offset = carom_vec(-def->radius * ring / RINGS_PER_RADIUS, 0.0);
        for (int i = 0; i < SPOTS_PER_RING; i++) {
            if (!spend(game, tests)) return wanted;
            carom_vec2 spot = carom_add(wanted, offset);
            if (hand) spot = carom_hand_nearest(hand, spot);
            if (hand ? carom_game_spot_is_free(game, hand->ball, spot)
                     : !is_taken(game, index, spot, true) && is_open_way(game, def, wanted, spot))
                return spot;
            offset = add_scaled(carom_scale(offset, NEXT_SPOT.x), turn_left(offset), NEXT_SPOT.y);
        }
    }
    return wanted;
}

carom_vec2 carom_spot_find(carom_game *game, size_t index, carom_vec2 wanted) {
    const ball_definition *def = &game->balls[index].def->body;
    if (isinf(def->mass) || !spend(game, game->ball_count) || !is_taken(game, index, wanted, false))
        return wanted;
    return search_rings(game, index, wanted, NULL);
}

carom_vec2 carom_spot_for_hand(carom_game *game, const ball_in_hand *hand, carom_vec2 wanted) {
    wanted = carom_hand_nearest(hand, wanted);
    if (carom_game_spot_is_free(game, hand->ball, wanted)) return wanted;
    const size_t index = (size_t)(carom_game_find_ball(game, hand->ball) - game->balls);
    return search_rings(game, index, wanted, hand);
}

void carom_spot_clear_held(carom_game *game) {
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball body = carom_world_ball_at(game->world, i);
        if (body.presence != CAROM_HELD) continue;
        const carom_vec2 spot = carom_spot_find(game, i, body.position);
        if (!vec_equal(spot, body.position))
            carom_ball_place(game->world, body.id, spot, body.velocity);
    }
}
