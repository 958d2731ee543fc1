// Uses the libraries as a user's program would, and prints all that they tell it. Each release
// keeps a copy with what it printed, and later libraries must make that copy print the same.
//
// It runs in a release's folder. With the argument "save" it first writes the snapshots there.
// Hashes and a bot's choices are free to change, so they are compared and never printed.
#include "carom_scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(fact) ((fact) ? (void)0 : fail(#fact, __LINE__))
#define OK(call) CHECK((call) == CAROM_OK)
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define XY(v) (v).x, (v).y
#define VEC " (%.17g, %.17g)"

static carom_scratch *scratch;
static bool is_saving;

static void fail(const char *fact, int line) {
    fprintf(stderr, "line %d: %s\n", line, fact);
    exit(1);
}

// ---- Printing

static void print_world(const char *label, const carom_world *world) {
    const carom_totals totals = carom_world_totals(world);
    printf("%s: tick %d, gravity" VEC ", energy %.9g + %.9g\n", label, (int)carom_world_tick(world),
           XY(carom_world_gravity(world)), totals.kinetic_energy, totals.potential_energy);
    for (size_t i = 0; i < carom_world_ball_count(world); i++) {
        const carom_ball b = carom_world_ball_at(world, i);
        printf("  ball %d, presence %d," VEC VEC " %g %g %d %d\n", b.id, b.presence, XY(b.position),
               XY(b.velocity), b.radius, b.inverse_mass, b.colliding, b.handled);
    }
    for (size_t i = 0; i < carom_world_bat_count(world); i++) {
        const carom_bat b = carom_world_bat_at(world, i);
        printf("  bat %d, present %d," VEC VEC VEC " %g\n", b.id, b.present, XY(b.position),
               XY(b.velocity), XY(b.target), b.radius);
    }
}

static void print_game(const char *label, const carom_game *game) {
    const carom_match m = carom_game_match(game);
    print_world(label, carom_game_world(game));
    printf("  phase %d, clock %g, countdown %g, winner %d, turn %d, lives %d, %d-%d, seated %d\n",
           m.phase, m.clock_s, m.countdown_s, m.winner, m.turn, m.lives, m.score[0], m.score[1],
           carom_game_bat_is_seated(game, 0));
    for (size_t i = 0; i < carom_game_scene(game)->brick_count; i++) {
        printf("%d", carom_game_brick_hits(game, i));
    }
    printf("\n");
}

/// Reads the last item of each array, which is where a change of size would show.
static void print_scene(const carom_scene *s) {
    printf("scene %s:" VEC " %g Hz, %zu teams, %zu layers, to %d points\n", s->title,
           XY(s->world.size), s->world.tick_rate, s->team_count, s->layer_count, s->rules.points);
    if (s->ball_count) {
        const carom_scene_ball b = s->balls[s->ball_count - 1];
        printf("  ball %d" VEC " %g %g %d %s\n", b.id, XY(b.body.position), b.body.radius,
               b.body.mass, b.scores, b.color);
    }
    if (s->bat_count) {
        const carom_scene_bat b = s->bats[s->bat_count - 1];
        printf("  bat" VEC " %g %d %s\n", XY(b.body.position), b.body.area.right, b.team, b.color);
    }
    if (s->wall_count) {
        const carom_scene_wall w = s->walls[s->wall_count - 1];
        printf("  wall" VEC " %d %d %d\n", XY(w.body.to), w.body.is_arc, w.body.side, w.visible);
    }
    if (s->goal_count) printf("  goal" VEC "\n", XY(s->goals[s->goal_count - 1].to));
    if (s->pocket_count) printf("  pocket" VEC "\n", XY(s->pockets[s->pocket_count - 1].centre));
    if (s->brick_count) printf("  brick %g\n", s->bricks[s->brick_count - 1].box.bottom);
    if (s->marking_count) {
        const carom_marking m = s->markings[s->marking_count - 1];
        printf("  marking %d" VEC " %s\n", m.shape, XY(m.at), m.text);
    }
}

// ---- Snapshot files

typedef struct snapshot {
    unsigned char bytes[1 << 14];
    size_t size;
} snapshot;

/// Replaces a snapshot with the one that the release saved under this name.
static void swap_for_saved(snapshot *s, const char *name) {
    char path[64];
    CHECK(s->size <= sizeof s->bytes);
    snprintf(path, sizeof path, "snapshots/%s", name);
    FILE *file = fopen(path, is_saving ? "wb" : "rb");
    CHECK(file);
    s->size =
        is_saving ? fwrite(s->bytes, 1, s->size, file) : fread(s->bytes, 1, sizeof s->bytes, file);
    CHECK(fclose(file) == 0);
}

// ---- Worlds

/// A ball in flight, a stack at rest on a floor, a bat, an arc, a goal and a pocket.
static carom_world *build_world(void) {
    carom_world_def def = carom_world_defaults();
    def.size = carom_vec(400, 300);
    def.gravity = carom_vec(0, 200);
    carom_world *world;
    OK(carom_world_create(&def, &world));

    carom_ball_def balls[5];
    for (size_t i = 0; i < COUNT(balls); i++) {
        balls[i] = carom_ball_defaults();
        balls[i].position = carom_vec(380, 290 - 20.0 * (double)i);
        balls[i].radius = 10;
        balls[i].restitution = 0;
    }
    balls[4] = (carom_ball_def){{50, 100}, {90, -20}, 8, 2.5, {1, 0}, 0.9, 0.95, 500, {1, 3}};
    for (size_t i = 0; i < COUNT(balls); i++) OK(carom_world_add_ball(world, &balls[i], NULL));

    carom_bat_def bat = carom_bat_defaults();
    bat.position = carom_vec(30, 250);
    bat.radius = 20;
    bat.max_speed = 60;
    OK(carom_world_add_bat(world, &bat, NULL));

    carom_wall_def walls[] = {carom_wall_defaults(), carom_wall_defaults()};
    walls[0].from = carom_vec(340, 0);
    walls[0].to = carom_vec(340, 300);
    walls[1].from = carom_vec(120, 290);
    walls[1].to = carom_vec(220, 290);
    walls[1].through = carom_vec(170, 260);
    walls[1].is_arc = true;
    for (size_t i = 0; i < COUNT(walls); i++) OK(carom_world_add_wall(world, &walls[i], NULL));
    OK(carom_world_add_goal(world, carom_vec(100, 0), carom_vec(100, 300), NULL));
    OK(carom_world_add_pocket(world, carom_vec(70, 100), 10, NULL));
    return world;
}

static void step_world(carom_world *world, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        carom_events events;
        OK(carom_world_step(world, scratch, true, &events));
        for (size_t i = 0; i < events.count; i++) {
            const carom_event e = events.items[i];
            if (e.ball != 4) continue;
            printf("  event %d, other %d, at %.17g" VEC, e.type, e.other, e.time, XY(e.point));
            if (e.type == CAROM_EVENT_HIT) printf(" %d" VEC " %g", e.with, XY(e.normal), e.impulse);
            printf("\n");
        }
    }
}

static void use_worlds(void) {
    carom_world *world = build_world(), *copy = build_world();
    carom_overlap overlap;
    bool found;
    OK(carom_bat_place(copy, 0, carom_vec(50, 100)));
    OK(carom_world_find_overlap(copy, &overlap, &found));
    CHECK(found && overlap.kind + overlap.other_kind == CAROM_BALL + CAROM_BAT);
    CHECK(overlap.id + overlap.other == 4);

    carom_ball ball;
    OK(carom_ball_remove(world, 3));
    CHECK(carom_ball_get(world, 3, &ball) == CAROM_NO_SUCH_ID);
    OK(carom_ball_set_presence(world, 2, CAROM_HELD));
    OK(carom_bat_set_target(world, 0, carom_vec(60, 30)));
    step_world(world, 100);
    OK(carom_wall_set_enabled(world, 1, false));
    print_world("world", world);

    snapshot s;
    s.size = carom_world_snapshot(world, s.bytes, sizeof s.bytes);
    OK(carom_world_restore(copy, s.bytes, s.size));
    CHECK(carom_world_hash(copy) == carom_world_hash(world));
    carom_world_destroy(world);
    carom_world_destroy(copy);

    world = build_world();
    swap_for_saved(&s, "world");
    CHECK(carom_world_restore(world, s.bytes, s.size - 1) == CAROM_BAD_SNAPSHOT);
    OK(carom_world_restore(world, s.bytes, s.size));
    CHECK(carom_wall_is_enabled(world, 0) && !carom_wall_is_enabled(world, 1));
    print_world("saved world", world);
    step_world(world, 120);
    print_world("saved world, played on", world);
    carom_world_destroy(world);
}

// ---- Scenes and games

static carom_scene read_scene(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "scenes/%s.json", name);
    const carom_scene_limits limits = carom_scene_limits_defaults();
    carom_scene scene;
    carom_scene_error error;
    CHECK(carom_scene_read_file(path, &limits, &scene, &error));
    return scene;
}

static void use_scene_files(void) {
    carom_scene scene = read_scene("every-key");
    carom_scene_error error;
    char *text = carom_scene_write(&scene, CAROM_SCENE_COMPACT);
    carom_scene_release(&scene);
    CHECK(carom_scene_read(text, strlen(text), NULL, &scene, &error));
    print_scene(&scene);
    carom_scene_release(&scene);

    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.bodies = 1;
    CHECK(!carom_scene_read(text, strlen(text), &limits, &scene, &error) && error.over_limit);
    free(text);
    const char bad[] = "{\"size\":[9,9],\"balls\":[{\"x\":4,\"y\":4,\"radius\":-1}]}";
    CHECK(!carom_scene_read(bad, strlen(bad), NULL, &scene, &error) && !error.over_limit);
    printf("refused at %s\n", error.place);
}

static void step_game(carom_game *game, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        const carom_input chase = {
            .type = CAROM_INPUT_TARGET,
            .point = carom_world_ball_at(carom_game_world(game), 0).position,
        };
        if (tick % 20 == 0) OK(carom_game_apply(game, &chase));
        carom_report report;
        OK(carom_game_step(game, scratch, false, &report));
        for (size_t i = 0; i < report.event_count; i++) {
            const carom_game_event e = report.events[i];
            printf("  event %d, team %d, ball %d, other %d\n", e.type, e.team, e.ball, e.other);
        }
    }
}

static void use_game(const char *name, carom_scene scene) {
    print_scene(&scene);
    carom_scene_ball added = carom_scene_ball_defaults();
    added.body.position = carom_scale(scene.world.size, 0.7);
    added.body.radius = scene.balls[0].body.radius / 2;
    strcpy(added.color, "#123456");
    const carom_input inputs[] = {
        {.type = CAROM_INPUT_RESET, .seed = 7},
        {.type = CAROM_INPUT_ADD_BALL, .ball = &added},
        {.type = CAROM_INPUT_PLACE_BALL,
         .id = (carom_id)scene.ball_count,
         .point = added.body.position,
         .velocity = {30, 10}},
        {.type = CAROM_INPUT_SCORE, .id = 0, .score = 2},
    };
    carom_game *game;
    OK(carom_game_create(&scene, &game));
    for (size_t i = 0; i < COUNT(inputs); i++) OK(carom_game_apply(game, &inputs[i]));
    step_game(game, 200);
    print_game(name, game);

    snapshot s;
    s.size = carom_game_snapshot(game, s.bytes, sizeof s.bytes);
    carom_game_destroy(game);
    swap_for_saved(&s, name);
    OK(carom_game_create(&scene, &game));
    OK(carom_game_restore(game, s.bytes, s.size));
    carom_scene described;
    OK(carom_game_describe(game, &described));
    CHECK(carom_game_scene_version(game) != 0);
    print_scene(&described);
    carom_scene_release(&described);
    step_game(game, 200);
    print_game("saved game, played on", game);
    carom_game_destroy(game);
    carom_scene_release(&scene);
}

/// Its arrays are the program's own, and exactly as long as the program's header makes them.
static carom_scene build_scene(void) {
    carom_scene s = carom_scene_defaults();
    s.world.size = carom_vec(400, 200);
    s.has_rules = true;
    s.rules = carom_rules_defaults();
    s.rules.points = 9;
    s.team_count = s.ball_count = s.bat_count = s.wall_count = s.goal_count = s.brick_count = 2;
    s.balls = malloc(2 * sizeof *s.balls);
    s.bats = malloc(2 * sizeof *s.bats);
    s.walls = malloc(2 * sizeof *s.walls);
    s.goals = malloc(2 * sizeof *s.goals);
    s.bricks = malloc(2 * sizeof *s.bricks);
    CHECK(s.balls && s.bats && s.walls && s.goals && s.bricks);
    for (int i = 0; i < 2; i++) {
        strcpy(s.teams[i].name, i ? "right" : "left");
        s.balls[i] = carom_scene_ball_defaults();
        s.balls[i].body.position = carom_vec(200, 60 + 80 * i);
        s.balls[i].body.velocity = carom_vec(170 - 300 * i, 45);
        s.balls[i].body.radius = 6;
        s.bats[i] = carom_scene_bat_defaults();
        s.bats[i].body.position = carom_vec(60 + 280 * i, 100);
        s.bats[i].body.radius = 12;
        s.bats[i].body.max_speed = 80;
        s.bats[i].team = i;
        s.walls[i] = carom_scene_wall_defaults();
        s.walls[i].body.from = carom_vec(0, 10 + 180 * i);
        s.walls[i].body.to = carom_vec(400, 10 + 180 * i);
        s.goals[i] = (carom_goal){{380 - 360 * i, 10}, {380 - 360 * i, 190}, i};
        s.bricks[i] = carom_brick_defaults();
        s.bricks[i].box = (carom_box){100 + 160 * i, 160, 140 + 160 * i, 175};
    }
    return s;
}

// ---- Bots

/// One bot reads the game, and its twin the program's own arrays. They must agree, and strike.
static void use_bots(void) {
    carom_scene scene = read_scene("air-hockey");
    carom_game *game;
    carom_bot *bot, *twin;
    OK(carom_game_create(&scene, &game));
    OK(carom_bot_create(&scene, 1, CAROM_BOT_HARD, 5, &bot));
    OK(carom_bot_create(&scene, 1, CAROM_BOT_HARD, 5, &twin));
    const carom_input inputs[] = {
        {.type = CAROM_INPUT_RESET},
        {.type = CAROM_INPUT_PLACE_BALL, .point = carom_scale(scene.world.size, 0.65)},
    };
    for (size_t i = 0; i < COUNT(inputs); i++) OK(carom_game_apply(game, &inputs[i]));

    const carom_world *world = carom_game_world(game);
    int strikes = 0;
    for (int tick = 0; tick < 300; tick++) {
        const carom_ball balls[] = {carom_world_ball_at(world, 0)};
        const carom_bat bats[] = {carom_world_bat_at(world, 0), carom_world_bat_at(world, 1)};
        const carom_match match = carom_game_match(game);
        const carom_view view = {balls, bats, 1, 2, match.phase, match.turn, NULL};
        const carom_vec2 target = carom_bot_play(bot, game), same = carom_bot_think(twin, &view);
        CHECK(target.x == same.x && target.y == same.y);
        const carom_input steer = {.type = CAROM_INPUT_TARGET, .id = 1, .point = target};
        carom_report report;
        OK(carom_game_apply(game, &steer));
        OK(carom_game_step(game, scratch, true, &report));
        for (size_t i = 0; i < report.world.count; i++) {
            const carom_event e = report.world.items[i];
            strikes += e.type == CAROM_EVENT_HIT && e.with == CAROM_BAT && e.other == 1;
        }
    }
    CHECK(strikes > 0);
    carom_bot_destroy(bot);
    carom_bot_destroy(twin);
    carom_game_destroy(game);
    carom_scene_release(&scene);
}

int main(int argc, char **argv) {
    is_saving = argc > 1 && strcmp(argv[1], "save") == 0;
    scratch = carom_scratch_create();
    CHECK(scratch);
    const carom_vec2 a = {0, 0}, b = {4, 0}, c = {1, 3}, d = {1, -1};
    const carom_intersection crossing = carom_intersect(a, b, c, d);
    CHECK(crossing.meet == CAROM_MEET_POINT && crossing.t_last == 0.25);
    CHECK(carom_orient(a, b, c) == 12);

    use_worlds();
    use_scene_files();
    use_game("built", build_scene());
    use_game("breakout", read_scene("breakout"));
    use_game("pool", read_scene("pool"));
    use_bots();
    carom_scratch_destroy(scratch);
    return 0;
}
