// Plays bots against each other in the built-in games, and prints the table in docs/matches.md.
// Every figure is a count, so the table is the same on any machine.
#include <stdio.h>

#include "tests/support/table.h"

enum { MATCHES = 100 };

typedef struct tally {
    int wins, returns;
    double seconds;
} tally;

/// A return is a touch by the side that did not make the one before.
static int play_match(table *t) {
    int returns = 0, last_team = CAROM_NO_TEAM;
    while (table_match(t).phase != CAROM_PHASE_OVER) {
        table_step(t, 1);
        for (size_t i = 0; i < t->report.world.count; i++) {
            const carom_event *event = &t->report.world.items[i];
            if (event->type != CAROM_EVENT_HIT || event->with != CAROM_BAT) continue;
            returns += t->scene.bats[event->other].team != last_team;
            last_team = t->scene.bats[event->other].team;
        }
    }
    return returns;
}

/// The two strengths change sides after each match. The wins are those of `first`.
static tally play(table *t, carom_strength first, carom_strength second) {
    tally sum = {0};
    for (int match = 0; match < MATCHES; match++) {
        table_apply(t, RESTART, .id = 0);
        for (size_t bat = 0; bat < t->scene.bat_count; bat++) {
            const bool is_first = t->scene.bats[bat].team == match % 2;
            table_seat_bot(t, (carom_id)bat, is_first ? first : second, match);
        }
        sum.returns += play_match(t);
        sum.wins += table_match(t).winner == match % 2;
    }
    sum.seconds = (double)carom_world_tick(carom_game_world(t->game)) / t->scene.world.tick_rate;
    return sum;
}

static void print_row(const char *name) {
    table *t = table_open_built_in(name);
    t->hits = true;
    const tally even = play(t, CAROM_BOT_MEDIUM, CAROM_BOT_MEDIUM);
    const double points = t->counts[CAROM_GAME_GOAL] + t->counts[CAROM_GAME_POCKET];
    printf("| `%s` | %.0f s | %.1f | %.1f |", name, even.seconds / MATCHES,
           60.0 * points / even.seconds, even.returns / points);
    printf(" %d |", play(t, CAROM_BOT_MEDIUM, CAROM_BOT_EASY).wins);
    printf(" %d |", play(t, CAROM_BOT_HARD, CAROM_BOT_MEDIUM).wins);
    printf(" %d |", play(t, CAROM_BOT_HARD, CAROM_BOT_EASY).wins);
    printf(" %d |\n", t->counts[CAROM_GAME_FREED]);
    table_close(t);
}

int main(void) {
    puts("| Game | Match | Goals or pots a minute | Returns for each | Medium beats easy "
         "| Hard beats medium | Hard beats easy | Freed |\n|---|---|---|---|---|---|---|---|");
    print_row("air-hockey");
    print_row("doubles");
    print_row("pong");
    print_row("pool");
    return 0;
}
