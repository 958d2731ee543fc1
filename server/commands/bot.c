// `carom bot`: plays on a server over the network.
#include "clients/bot.h"

#include <stdlib.h>

#include "server/catalog.h"
#include "server/commands/commands.h"
#include "server/options.h"

int command_bot(int argc, char **argv) {
    static const char *const strengths[] = {
        [CAROM_BOT_EASY] = "easy", [CAROM_BOT_MEDIUM] = "medium", [CAROM_BOT_HARD] = "hard", NULL};
    bot_settings settings = {.terms = {.scene = "air-hockey", .name = "Bot", .hits = true},
                             .find_script = catalog_attach_built_in};
    join_terms *terms = &settings.terms;
    const char *url = CONNECT_DEFAULT_URL;
    int strength = CAROM_BOT_MEDIUM;
    int64_t seed = -1;
    const flag flags[] = {
        {"connect", "URL", "The server, as tcp://HOST:PORT or ws://HOST:PORT/ws.", .text = &url},
        {"room", "NAME", "The room to join or make. By default, any with a free bat.",
         .text = &terms->room},
        {"scene", "NAME", "The scene to look for, or to make the room from.",
         .text = &terms->scene},
        {"strength", NULL, "How well to play.", .choice = &strength, .choices = strengths},
        {"name", "NAME", "What the others see.", .text = &terms->name},
        {"queue", NULL, "If the room is full, wait for a seat.", .on = &terms->queue},
        {"matches", "N", "Leave after so many matches.", .integer = &settings.matches, .min = 1,
         .max = 1e9},
        {"seconds", "S", "Leave after so long.", .number = &settings.seconds, .min = 0.1,
         .max = 1e9},
        {"seed", "N", "Fixes the bot's whims, which otherwise differ from run to run.",
         .integer = &seed, .max = 1e15},
        {"key", "KEY", "The server's access key.", .text = &terms->key, .secret = true},
        {0},
    };
    const command_line line = {
        .usage = "[FLAG]...",
        .description = "Takes a bat on a server and plays, until it is stopped. It asks for a "
                       "rematch after each match, and takes its seat back after a lost connection.",
        .flags = flags,
    };
    options_parse(&line, argc, argv);
    settings.server = connect_address(argv[0], url);
    settings.strength = (carom_strength)strength;
    settings.seed = seed >= 0 ? (uint64_t)seed : uv_hrtime();
    return bot_run(&settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}
