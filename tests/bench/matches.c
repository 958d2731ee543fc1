// Plays bots against each other in the built-in games, and prints the table in docs/bots.md. Every
// figure is a count, so the table is the same on any machine.
//
// Usage: matches [COUNT [GAME]...]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/contest.h"

typedef struct row {
    const char *game;
    int team_size;
    bool is_solo;
} row;

static const row ROWS[] = {
    {"air-hockey", 1}, {"doubles", 2},    {"pong", 1},   {"breakout", 1, true},
    {"pool", 1},       {"eight-ball", 1}, {"carrom", 1}, {"minigolf", 1},
    {"football", 1},   {"football", 4},   {"volley", 1}, {"pinball", 1, true},
};

typedef struct tally {
    int wins, unfinished;
    double ticks, work;
} tally;

static carom_match play(contest *c, const row *r, int first, int second, int seed, tally *sum) {
    contest_begin(c, r->team_size, first, second, (uint64_t)seed);
    const carom_match match = contest_finish(c);
    sum->unfinished += match.phase != CAROM_PHASE_OVER;
    sum->ticks += c->ticks;
    sum->work += (double)c->work;
    if (getenv("EACH_MATCH")) {
        fprintf(stderr, "%s, strengths %d and %d, seed %d: %d to %d in %d ticks, %llu work\n",
                r->game, first, second, seed, match.score[0], match.score[1], c->ticks,
                (unsigned long long)c->work);
    }
    return match;
}

/// The two change sides after each match. In a game for one, the higher score wins.
static tally compare(contest *c, const row *r, int stronger, int weaker, int matches) {
    tally sum = {0};
    for (int seed = 0; seed < matches; seed++) {
        const int side = seed % 2;
        if (r->is_solo) {
            const int32_t score = play(c, r, stronger, NO_BOT, seed, &sum).score[0];
            sum.wins += score > play(c, r, weaker, NO_BOT, seed, &sum).score[0];
        } else {
            sum.wins +=
                play(c, r, side ? weaker : stronger, side ? stronger : weaker, seed, &sum).winner ==
                side;
        }
    }
    return sum;
}

static void print_row(const row *r, int matches) {
    contest *c = contest_open_built_in(r->game);
    const int fewer = (matches + 4) / 5, seats = r->is_solo ? 1 : 2 * r->team_size;
    const tally wide = compare(c, r, CAROM_BOT_HARD, CAROM_BOT_EASY, matches);
    const tally upper = compare(c, r, CAROM_BOT_HARD, CAROM_BOT_MEDIUM, fewer);
    const tally lower = compare(c, r, CAROM_BOT_MEDIUM, CAROM_BOT_EASY, fewer);
    printf("| `%s` | %d | %d of %d | %d of %d | %d of %d | %.0f s | %.0f | %d |\n", r->game, seats,
           wide.wins, matches, upper.wins, fewer, lower.wins, fewer,
           upper.ticks / c->scene.world.tick_rate / fewer / (r->is_solo ? 2 : 1),
           upper.work / upper.ticks / seats, wide.unfinished + upper.unfinished + lower.unfinished);
    fflush(stdout);
    contest_close(c);
}

int main(int argc, char **argv) {
    const int matches = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 100;
    puts("| Game | Seats | Hard beats easy | Hard beats medium | Medium beats easy | Match | Work "
         "| Unfinished |\n|---|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS && matches > 0; i++) {
        bool is_wanted = argc <= 2;
        for (int arg = 2; arg < argc; arg++) is_wanted |= strcmp(argv[arg], ROWS[i].game) == 0;
        if (is_wanted) print_row(&ROWS[i], matches);
    }
    return 0;
}
