// What the games on one scene, and their bots, have no need to keep a copy of: the trees over the
// scenery, and scratch memory. That saves a third of their size, and as many trips to memory.
#include "core/bots/bot.h"
#include "core/world/world.h"
#include "protocol/batch/local.h"

/// A tree with no capacity frees nothing. Nothing is ever added to a game's scenery, so it is not
/// built again either.
static void borrow_tree(box_tree *tree, const box_tree *lender) {
    carom_tree_release(tree);
    *tree = *lender;
    tree->nodes.capacity = tree->strips.capacity = 0;
}

static void borrow_trees(carom_world *world, const carom_world *lender) {
    if (world->walls.count != lender->walls.count ||
        world->sensors.count != lender->sensors.count ||
        world->zones.count != lender->zones.count) {
        return;
    }
    borrow_tree(&world->wall_tree, &lender->wall_tree);
    borrow_tree(&world->sensor_tree, &lender->sensor_tree);
    borrow_tree(&world->zone_tree, &lender->zone_tree);
}

bool sharing_start(batch_game *game) {
    const carom_sim *original = game->task->original;
    carom_world *lender = original->game->world;
    // A world builds its trees in its first step.
    if (lender->tick == 0 && carom_world_step(lender, original->scratch, false, NULL) != CAROM_OK) {
        return false;
    }
    borrow_trees(game->sim->game->world, lender);
    return true;
}

void sharing_adopt_bots(batch_game *game) {
    for (size_t bat = 0; bat < game->sim->scene->bat_count; bat++) {
        carom_bot *bot = game->sim->seats[bat].bot;
        if (!bot || !bot->prediction.scratch) continue;
        if (bot->prediction.world) borrow_trees(bot->prediction.world, game->sim->game->world);
        carom_scratch_destroy(bot->prediction.scratch);
        bot->prediction.scratch = NULL;
    }
}

void sharing_lend_scratch(batch_game *game, carom_scratch *scratch) {
    for (size_t bat = 0; bat < game->sim->scene->bat_count; bat++) {
        carom_bot *bot = game->sim->seats[bat].bot;
        if (bot) bot->prediction.scratch = scratch;
    }
}
