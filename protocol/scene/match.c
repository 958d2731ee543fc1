// The keys of a scene that make it a game: match rules, variation, pockets and bricks.
#include "protocol/scene/tables.h"

#define COUNT_RANGE(least) FIELD_RANGE(least, 1e6)

static const field serve_rows[] = {
    {"offset", FIELD_NUMBER, FIELD_AT(carom_serve, offset), FIELD_NOT_NEGATIVE,
     .help = "Moves the ball this far toward the goal of the side that conceded."},
    {"speed", FIELD_NUMBER, FIELD_AT(carom_serve, speed), FIELD_NOT_NEGATIVE,
     .help = "If above 0, sends the ball toward that goal at this speed."},
    {"spread", FIELD_NUMBER, FIELD_AT(carom_serve, spread), FIELD_NOT_NEGATIVE,
     .help = "A moving serve gains a random sideways speed of up to this."},
    {"bats", FIELD_BOOL, FIELD_AT(carom_serve, bats),
     .help = "Whether the bats go back to their starts too."},
};

static const field_table serve_table = {FIELD_ROWS(carom_serve, serve_rows)};

// A model_match begins with its carom_rules, so an offset into one holds for the other.
static const field match_rows[] = {
    {"points", FIELD_INT, FIELD_AT(carom_rules, points), COUNT_RANGE(0),
     .help = "The first team to reach this wins; 0 for no limit."},
    {"time", FIELD_NUMBER, FIELD_AT(carom_rules, time_s), FIELD_NOT_NEGATIVE,
     .help = "The length of a match in seconds; 0 for no limit."},
    {"overtime", FIELD_BOOL, FIELD_AT(carom_rules, overtime),
     .help = "Whether a tie at the time limit plays on."},
    {"lives", FIELD_INT, FIELD_AT(carom_rules, lives), COUNT_RANGE(0),
     .help = "The match ends when this many balls are lost; 0 for no limit."},
    {"players", FIELD_INT, FIELD_AT(carom_rules, players), COUNT_RANGE(0),
     .help = "The fewest bats to play with. Each team needs one in any case."},
    {"bots", FIELD_BOOL, FIELD_AT(carom_rules, bots),
     .help = "Whether built-in bots take the empty seats."},
    {"team_size", FIELD_INT, FIELD_AT(model_match, team_size), COUNT_RANGE(0),
     .help = "Bots fill each team to this, or to match the one with most people; 0 for all seats."},
    {"countdown", FIELD_NUMBER, FIELD_AT(carom_rules, countdown_s), FIELD_NOT_NEGATIVE,
     .help = "Seconds before the first serve."},
    {"pause", FIELD_NUMBER, FIELD_AT(carom_rules, pause_s), FIELD_NOT_NEGATIVE,
     .help = "Seconds before each later serve or turn."},
    {"serve", FIELD_OBJECT, FIELD_AT(carom_rules, serve), .table = &serve_table,
     .help = "How a serve differs from the ball's start."},
    {"play_on", FIELD_BOOL, FIELD_AT(carom_rules, play_on),
     .help = "Whether a ball that has scored stays in play, with no serve."},
    {"field", FIELD_BOX, FIELD_AT(carom_rules, field), FIELD_GIVEN(carom_rules, has_field),
     .help = "A ball whose centre leaves this box costs a life, and is served again."},
    {"pace", FIELD_VEC2, FIELD_AT(carom_rules, pace), FIELD_NOT_NEGATIVE,
     .help = "The least speed of a ball along each axis."},
    {"free_after", FIELD_NUMBER, FIELD_AT(carom_rules, free_after_s), FIELD_NOT_NEGATIVE,
     .help = "Serves a ball that is out of reach for this many seconds; 0 for never."},
    {"idle", FIELD_NUMBER, FIELD_AT(carom_rules, idle_s), FIELD_NOT_NEGATIVE,
     .help = "Serves a ball untouched for this many seconds, or passes the turn; 0 for never."},
    {"turns", FIELD_BOOL, FIELD_AT(carom_rules, turns),
     .help = "Whether teams take one shot at a time."},
    {"rest_speed", FIELD_NUMBER, FIELD_AT(carom_rules, rest_speed), FIELD_NOT_NEGATIVE,
     .help = "A shot is over once no ball is faster; 0 for 1% of the longer side a second."},
    {"manual", FIELD_BOOL, FIELD_AT(model_match, manual),
     .help = "Whether serving and scoring are left to the script or an outside referee."},
    {"lowest_wins", FIELD_BOOL, FIELD_AT(model_match, lowest_wins),
     .help = "Whether the lowest score leads, as in golf. A team at 0 has not played."},
};

static void init_match(void *match) {
    *(model_match *)match = (model_match){carom_rules_defaults()};
}

const field_table scene_match_table = {FIELD_ROWS(model_match, match_rows), .init = init_match};

static const field vary_rows[] = {
    {"ball", FIELD_VEC2, FIELD_AT(carom_variation, ball), FIELD_NOT_NEGATIVE,
     .help = "Of the place of each ball that a bat can strike, either way along each axis."},
    {"velocity", FIELD_VEC2, FIELD_AT(carom_variation, velocity), FIELD_NOT_NEGATIVE,
     .help = "Of the velocity of each such ball."},
    {"bat", FIELD_VEC2, FIELD_AT(carom_variation, bat), FIELD_NOT_NEGATIVE,
     .help = "Of the place of each bat."},
};

const field_table scene_vary_table = {FIELD_ROWS(carom_variation, vary_rows)};

static const field pocket_rows[] = {
    {"x", FIELD_NUMBER, FIELD_AT(carom_pocket, centre.x), .required = true,
     .help = "Its centre, from the left edge."},
    {"y", FIELD_NUMBER, FIELD_AT(carom_pocket, centre.y), .required = true,
     .help = "Its centre, from the top edge."},
    {"radius", FIELD_NUMBER, FIELD_AT(carom_pocket, radius), FIELD_POSITIVE, .required = true,
     .help = "A ball falls in when its centre comes this near."},
};

const field_table scene_pocket_table = {FIELD_ROWS(carom_pocket, pocket_rows)};

static const field brick_rows[] = {
    {"box", FIELD_BOX, FIELD_AT(carom_brick, box), .required = true,
     .help = "[left, top, right, bottom]."},
    {"hits", FIELD_INT, FIELD_AT(carom_brick, hits), COUNT_RANGE(1),
     .help = "How many hits break it."},
    {"points", FIELD_INT, FIELD_AT(carom_brick, points), COUNT_RANGE(0),
     .help = "What breaking it scores."},
    {"color", FIELD_CUSTOM, FIELD_AT(carom_brick, color), .custom = &scene_color,
     .help = "Its colour."},
};

static void init_brick(void *brick) {
    *(carom_brick *)brick = carom_brick_defaults();
}

const field_table scene_brick_table = {FIELD_ROWS(carom_brick, brick_rows), .init = init_brick};

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

/// The name becomes part of a path, and may come from a client.
static bool read_script_name(field_reader *reader, const struct cJSON *value, void *member) {
    static const field row = {.kind = FIELD_TEXT, .size = CAROM_NAME_SIZE, .min = 1};
    const char *name = member;
    if (!fields_read_value(reader, &row, value, member)) return false;
    return name[strspn(name, NAME_LETTERS)] == '\0' ||
           fields_fail(reader, NULL,
                       "must be a script's name without \".lua\": letters, digits, - and _");
}

static void write_script_name(field_writer *writer, const void *member) {
    json_append_string(writer->out, member);
}

const field_custom scene_script_name = {
    read_script_name, write_script_name,
    "\"type\": \"string\", \"pattern\": \"^[A-Za-z0-9_-]{1,63}$\""};
