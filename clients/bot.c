#include "clients/bot.h"

#include "clients/waiter.h"
#include "protocol/wire/errors.h"
#include "protocol/wire/message_reader.h"

#define CHECK_PERIOD_S 0.25 // Also the pause before each attempt to reconnect.
#define PING_AFTER_S 2.0    // A paused room sends nothing, which must not pass for a dead server.
#define DEAD_AFTER_S 6.0
#define GIVE_UP_AFTER_S 30.0 // As long as a seat is held.

typedef struct player {
    const bot_settings *settings;
    waiter clock;
    connection connection;
    buffer scratch;

    view seen;
    int bat;
    carom_bot *brain; ///< NULL without a bat.
    int64_t seq, matches;
    bool in_match, asked_for_rematch;

    char room[128]; ///< Empty until the first welcome.
    double heard_s; ///< When the server last spoke, or was last dialled.
    double lost_s;  ///< When the place was lost; 0 while it is held.
    bool done, failed;
} player;

static double now_s(void) {
    return (double)uv_hrtime() / 1e9;
}

/// Prints text that came from the server.
static void print_clean(FILE *out, const char *text) {
    char clean[512];
    json_excerpt(clean, sizeof clean, text);
    fputs(clean, out);
}

static void warn(const char *what, const char *why) {
    fputs("carom bot: ", stderr);
    print_clean(stderr, what);
    fputs(": ", stderr);
    print_clean(stderr, why);
    fputs("\n", stderr);
}

static void fail(player *bot, const char *what, const char *why) {
    if (!bot->done) warn(what, why);
    bot->done = bot->failed = true;
}

static void fail_to_read(player *bot, const json_error *error) {
    buffer why = {0};
    json_error_describe(&why, error);
    fail(bot, "cannot read the server's message", why.failed ? error->cause : why.data);
    buffer_release(&why);
}

// ---- Playing ------------------------------------------------------------------------------------

static void take_scene(player *bot, const char *text, size_t size) {
    carom_bot_destroy(bot->brain);
    bot->brain = NULL;
    json_error error;
    const bool read = view_read_scene(&bot->seen, text, size, bot->settings->find_script, &error);
    if (!read) fail_to_read(bot, &error);
    if (!read || bot->bat < 0) return;
    // A script may change the scene often, and a new brain must not repeat the last one's errors.
    const uint64_t seed = bot->settings->seed + (uint64_t)bot->seq;
    const carom_status status =
        rules_make_bot(bot->seen.scene, bot->bat, bot->settings->strength, seed, &bot->brain);
    if (status != CAROM_OK) fail(bot, "cannot play this scene", carom_status_text(status));
}

static void take_welcome(player *bot, const server_message *welcome) {
    snprintf(bot->room, sizeof bot->room, "%s", welcome->room);
    bot->bat = welcome->bat;
    bot->lost_s = 0;
    bot->asked_for_rematch = false;
    if (bot->bat < 0) printf("waiting for a bat in room ");
    if (bot->bat >= 0) printf("playing bat %d in room ", bot->bat);
    print_clean(stdout, bot->room);
    putchar('\n');
    fflush(stdout);
}

static void print_result(const player *bot) {
    const carom_model *scene = bot->seen.scene;
    const carom_match match = carom_game_match(bot->seen.game);
    const bool won = match.winner == scene->bats[bot->bat].team;
    printf("match %lld %s", (long long)bot->matches,
           match.winner == CAROM_NO_TEAM ? "ended" : (won ? "won" : "lost"));
    for (size_t i = 0; i < scene->team_count; i++) {
        fputs(i == 0 ? ": " : ", ", stdout);
        print_clean(stdout, scene->teams[i].name);
        printf(" %d", match.score[i]);
    }
    putchar('\n');
    fflush(stdout);
}

static void follow_match(player *bot) {
    const bool over = carom_game_match(bot->seen.game).phase == CAROM_PHASE_OVER;
    if (over && bot->in_match) {
        bot->matches++;
        print_result(bot);
        bot->done |= bot->matches == bot->settings->matches;
    }
    if (over && !bot->asked_for_rematch && !bot->done) request_bare(&bot->connection, "rematch");
    bot->in_match = !over;
    bot->asked_for_rematch = over;
}

static void take_state(player *bot, const char *text, size_t size) {
    if (!bot->seen.game) return;
    json_error error;
    if (!view_read_state(&bot->seen, text, size, &error)) {
        fail_to_read(bot, &error);
        return;
    }
    if (!bot->brain) return;
    follow_match(bot);
    carom_controls controls = {sizeof controls};
    carom_bot_control(bot->brain, bot->seen.game, &controls);
    // A lockstep room waits for a message from each player, even one that changes nothing.
    if (!controls.given) controls.given = CAROM_CONTROL_BUTTONS;
    request_controls(&bot->connection, &bot->scratch, bot->seen.scene, &controls, ++bot->seq);
}

// ---- Staying connected --------------------------------------------------------------------------

static void on_closed(void *owner, const char *reason) {
    player *bot = owner;
    if (bot->done) return;
    if (!bot->room[0]) {
        char what[320];
        const address *server = &bot->settings->server;
        snprintf(what, sizeof what, "cannot join at %s:%d", server->host, server->port);
        fail(bot, what, reason);
    } else if (bot->lost_s == 0) {
        warn("reconnecting", reason);
        bot->lost_s = now_s();
    }
}

static void hang_up(player *bot, const char *reason) {
    connection_hang_up(&bot->connection);
    on_closed(bot, reason);
}

static void take_error(player *bot, const server_message *error) {
    const bool seated = bot->room[0] && bot->lost_s == 0;
    const bool returning = bot->room[0] && !seated;
    if (seated && !message_is_final(error)) {
        warn(error->code, error->message);
    } else if (returning && message_is_place_lost(error)) {
        join_terms terms = bot->settings->terms;
        terms.room = bot->room;
        request_join(&bot->connection, &terms);
    } else if (returning && strcmp(error->code, error_name(ERROR_SERVER_BUSY)) == 0) {
        hang_up(bot, error->message);
    } else {
        fail(bot, error->code, error->message);
    }
}

static void on_message(void *owner, const char *text, size_t size) {
    player *bot = owner;
    bot->heard_s = now_s();
    if (bot->done) return;
    if (message_is_surely_state(text, size)) {
        take_state(bot, text, size);
        return;
    }
    server_message message;
    message_read(text, size, &message);
    if (message.type == MESSAGE_WELCOME) take_welcome(bot, &message);
    if (message.type == MESSAGE_WELCOME || message.type == MESSAGE_SCENE)
        take_scene(bot, text, size);
    if (message.type == MESSAGE_STATE) take_state(bot, text, size);
    if (message.type == MESSAGE_OTHER) view_read_players(&bot->seen, text, size);
    if (message.type == MESSAGE_ERROR) take_error(bot, &message);
    if (message.type == MESSAGE_REDIRECT && bot->room[0] && bot->lost_s == 0) bot->lost_s = now_s();
    if (message.type == MESSAGE_MALFORMED) fail(bot, "this is no Carom server", "it sent nonsense");
}

static void check_connection(player *bot) {
    const double silent_s = now_s() - bot->heard_s;
    if (bot->lost_s > 0 && now_s() - bot->lost_s > GIVE_UP_AFTER_S) {
        fail(bot, "giving up", "the server has not come back");
    } else if (!bot->connection.link) {
        bot->heard_s = now_s();
        if (!connection_open(&bot->connection)) fail(bot, "cannot connect", "out of memory");
    } else if (silent_s > DEAD_AFTER_S) {
        hang_up(bot, "the server does not answer");
    } else if (silent_s > PING_AFTER_S) {
        request_bare(&bot->connection, "ping");
    }
}

static void play(player *bot) {
    const double seconds = bot->settings->seconds;
    const double end_s = seconds > 0 ? now_s() + seconds : INFINITY;
    request_join(&bot->connection, &bot->settings->terms);
    while (!bot->done && !bot->clock.interrupted && now_s() < end_s) {
        check_connection(bot);
        waiter_start(&bot->clock, fmax(0, fmin(CHECK_PERIOD_S, end_s - now_s())));
        while (!bot->done && waiter_turn(&bot->clock)) continue;
    }
    if (!bot->room[0] && !bot->clock.interrupted) fail(bot, "cannot join", "the time ran out");
    bot->done = true;
}

/// Frees the seat at once, so that nobody waits for the bot to come back.
static void leave(player *bot) {
    request_bare(&bot->connection, "leave");
    if (bot->connection.link) channel_finish(bot->connection.link);
    // Closing with states unread would reset the connection, and the server might miss the message.
    waiter_start(&bot->clock, bot->failed ? 0 : 1);
    while (bot->connection.link && waiter_turn(&bot->clock)) continue;
    connection_close(&bot->connection);
}

bool bot_run(const bot_settings *settings) {
    static const channel_events events = {.message = on_message, .closed = on_closed};
    player bot = {.settings = settings};
    const int status = waiter_init(&bot.clock);
    if (status < 0) {
        warn("cannot start", uv_strerror(status));
        return false;
    }
    bot.connection = (connection){&bot.clock.loop, &settings->server, &events, .owner = &bot};
    play(&bot);
    leave(&bot);

    waiter_release(&bot.clock);
    carom_bot_destroy(bot.brain);
    view_release(&bot.seen);
    buffer_release(&bot.scratch);
    return !bot.failed;
}
