#include "tests/support/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/scene/scene.h"

static table *start(bool was_read, const carom_model *scene, const json_error *error) {
    if (!was_read) fail_msg("%s: %s", error->place, error->cause);
    table *t = test_calloc(1, sizeof *t);
    t->scene = *scene;
    t->scratch = carom_scratch_create();
    assert_int_equal(carom_game_from_model(&t->scene, &t->game), CAROM_OK);
    return t;
}

table *table_open(const char *json) {
    const size_t size = strlen(json);
    char *text = test_malloc(size);
    for (size_t i = 0; i < size; i++) text[i] = json[i] == '\'' ? '"' : json[i];
    carom_model scene;
    json_error error;
    const bool was_read = scene_parse(text, size, NULL, &scene, &error);
    test_free(text);
    return start(was_read, &scene, &error);
}

table *table_open_built_in(const char *name) {
    char path[128];
    snprintf(path, sizeof path, "server/scenes/%s.json", name);
    carom_model scene;
    json_error error;
    return start(scene_parse_file(path, NULL, &scene, &error), &scene, &error);
}

void table_close(table *t) {
    for (size_t i = 0; i < TABLE_BOTS_MAX; i++) carom_bot_destroy(t->bots[i]);
    carom_game_destroy(t->game);
    carom_scratch_destroy(t->scratch);
    carom_model_release(&t->scene);
    test_free(t);
}

void table_seat_bot(table *t, carom_id bat, carom_strength strength, uint64_t seed) {
    carom_bot_destroy(t->bots[bat]);
    assert_int_equal(carom_bot_from_model(&t->scene, bat, strength, seed, &t->bots[bat]), CAROM_OK);
}

void table_step(table *t, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        for (carom_id bat = 0; bat < TABLE_BOTS_MAX; bat++) {
            if (!t->bots[bat]) continue;
            table_apply(t, TARGET, .id = bat, .point = carom_bot_play(t->bots[bat], t->game));
        }
        assert_int_equal(carom_game_step(t->game, t->scratch, t->hits, &t->report), CAROM_OK);
        for (size_t i = 0; i < t->report.event_count; i++) {
            t->counts[t->report.events[i].type] += 1;
            t->last[t->report.events[i].type] = t->report.events[i];
        }
    }
}

int table_step_until(table *t, carom_game_event_type type, int most_ticks) {
    const int before = t->counts[type];
    int ticks = 0;
    for (; t->counts[type] == before && ticks < most_ticks; ticks++) table_step(t, 1);
    if (t->counts[type] == before) fail_msg("no event of type %d in %d ticks", type, most_ticks);
    return ticks;
}

carom_match table_match(const table *t) {
    return carom_game_match(t->game);
}

carom_ball table_ball(const table *t, size_t index) {
    return carom_world_ball_at(carom_game_world(t->game), index);
}

carom_bat table_bat(const table *t, size_t index) {
    return carom_world_bat_at(carom_game_world(t->game), index);
}
