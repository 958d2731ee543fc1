// The life of a simulation: making it, stepping it, and saving it.
#include <stdio.h>
#include <stdlib.h>

#include "core/game/observed.h"
#include "protocol/scene/scene.h"
#include "protocol/simulation/local.h"

bool sim_fail(carom_sim *sim, const json_error *why) {
    buffer_clear(&sim->error);
    json_error_describe(&sim->error, why);
    return false;
}

bool sim_check(carom_sim *sim, carom_status status, const char *place) {
    if (status == CAROM_OK) return true;
    json_error why;
    fields_fail(&(field_reader){.error = &why}, place, "%s", carom_status_text(status));
    return sim_fail(sim, &why);
}

const char *carom_sim_error(const carom_sim *sim) {
    if (sim->error.failed) return carom_status_text(CAROM_NO_MEMORY);
    return sim->error.data ? sim->error.data : "";
}

static bool read_scene(carom_sim *sim, const char *text, size_t size) {
    sim->scene = sim->own_scene = calloc(1, sizeof *sim->own_scene);
    sim->scratch = carom_scratch_create();
    if (!sim->scene || !sim->scratch) return sim_check(sim, CAROM_NO_MEMORY, NULL);
    json_error why;
    if (!(sim->options & CAROM_SIM_RUNNING)) {
        return scene_parse(text, size, NULL, sim->own_scene, &why) || sim_fail(sim, &why);
    }
    struct cJSON *json = json_parse(text, size, JSON_STRICT, JSON_DEPTH_MAX, &why);
    const bool read = json && scene_from_running_game(json, sim->own_scene, &why);
    json_release(json);
    return read || sim_fail(sim, &why);
}

static carom_status start(carom_sim *sim) {
    sim->seats = calloc(sim->scene->bat_count + 1, sizeof *sim->seats);
    sim->stream = state_stream_create(sim->scene, STATE_EXACT, sim->options & CAROM_SIM_HITS);
    if (!sim->seats || !sim->stream) return CAROM_NO_MEMORY;
    for (size_t i = 0; i < sim->scene->bat_count; i++) sim->seats[i].player = CAROM_SIM_CALLER;
    const carom_status status = carom_game_from_model(sim->scene, &sim->game);
    const bool keeps_ids = status == CAROM_OK && sim->options & CAROM_SIM_RUNNING;
    return keeps_ids ? carom_game_keep_ids(sim->game) : status;
}

carom_sim *carom_sim_create(const char *scene, size_t size, uint32_t options, char *error,
                            size_t error_size) {
    carom_sim *sim = calloc(1, sizeof *sim);
    if (sim) sim->options = options;
    if (sim && read_scene(sim, scene, size) && sim_check(sim, start(sim), NULL)) return sim;
    const char *cause = sim ? carom_sim_error(sim) : carom_status_text(CAROM_NO_MEMORY);
    if (error_size > 0) json_excerpt(error, error_size, cause);
    carom_sim_destroy(sim);
    return NULL;
}

void carom_sim_destroy(carom_sim *sim) {
    if (!sim) return;
    for (size_t i = 0; sim->seats && i < sim->scene->bat_count; i++) {
        carom_bot_destroy(sim->seats[i].bot);
    }
    free(sim->seats);
    free(sim->events.items);
    state_stream_destroy(sim->stream);
    rules_destroy(sim->rules);
    carom_game_destroy(sim->game);
    carom_scratch_destroy(sim->scratch);
    carom_model_destroy(sim->own_scene);
    buffer_release(&sim->text);
    buffer_release(&sim->error);
    free(sim);
}

// ---- The script ---------------------------------------------------------------------------------

static carom_status apply_for_script(void *sim, const game_input *input) {
    return sim_apply(sim, input);
}

static bool make_rules(carom_sim *sim) {
    sim->rules = rules_create(sim->game, &(rules_host){sim, apply_for_script});
    return sim_check(sim, sim->rules ? CAROM_OK : CAROM_NO_MEMORY, NULL);
}

static bool fail_by_script(carom_sim *sim) {
    buffer_clear(&sim->error);
    buffer_puts(&sim->error, rules_error(sim->rules));
    return false;
}

bool sim_settle_rules(carom_sim *sim) {
    if (!sim->rules) return true;
    for (carom_id bat = 0; (size_t)bat < sim->scene->bat_count; bat++) {
        const sim_seat *seat = &sim->seats[bat];
        const rules_occupant bot = {-1, "Bot"}, caller = {seat->player == CAROM_SIM_CALLER};
        if (!rules_seat(sim->rules, bat, seat->bot ? &bot : &caller)) return fail_by_script(sim);
    }
    return rules_start(sim->rules) || fail_by_script(sim);
}

const char *carom_sim_script(const carom_sim *sim) {
    return sim->scene->script_name;
}

bool carom_sim_attach(carom_sim *sim, const char *source, size_t size) {
    if (!*sim->scene->script_name || sim->rules) return sim_check(sim, CAROM_UNSUPPORTED, "rules");
    json_error why;
    if (!rules_attach(sim->own_scene, (byte_run){source, size}, &why)) return sim_fail(sim, &why);
    return make_rules(sim) && sim_settle_rules(sim);
}

carom_sim *sim_share(const carom_sim *original, uint32_t options) {
    carom_sim *sim = malloc(sizeof *sim);
    if (!sim) return NULL;
    *sim = (carom_sim){.scene = original->scene, .options = options};
    if (start(sim) == CAROM_OK && (!original->rules || make_rules(sim))) return sim;
    carom_sim_destroy(sim);
    return NULL;
}

// ---- Stepping -----------------------------------------------------------------------------------

static bool keep_world_event(carom_sim *sim, double tick, const carom_event *event) {
    sim_event row = {0, tick, event->ball, event->other, CAROM_NO_TEAM, -1, -1};
    switch (event->type) {
    case CAROM_EVENT_HIT:
    case CAROM_EVENT_BUMP:
        if (!(sim->options & CAROM_SIM_HITS)) return true;
        row.type = event->type == CAROM_EVENT_HIT ? CAROM_SIM_HIT : CAROM_SIM_BUMP;
        row.with = event->with;
        row.impulse = event->impulse;
        break;
    case CAROM_EVENT_ENTER:
        row.type = CAROM_SIM_ENTER;
        break;
    case CAROM_EVENT_LEAVE:
        row.type = CAROM_SIM_LEAVE;
        break;
    case CAROM_EVENT_KICK:
        row.type = CAROM_SIM_KICK;
        break;
    default:
        return true; // The rules report goals and pockets, with their teams.
    }
    return ARRAY_PUSH(sim->events, row);
}

static bool keep_events(carom_sim *sim, const carom_report *report) {
    const uint64_t tick = carom_world_tick(carom_game_world(sim->game));
    for (size_t i = 0; i < report->world.count; i++) {
        if (!keep_world_event(sim, (double)tick, &report->world.items[i])) return false;
    }
    for (size_t i = 0; i < report->event_count; i++) {
        const carom_game_event *event = &report->events[i];
        const sim_event row = {event->type, (double)tick, event->ball, event->other,
                               event->team, -1,           -1};
        if (!ARRAY_PUSH(sim->events, row)) return false;
    }
    return true;
}

static void steer(carom_sim *sim, carom_id bat, const carom_controls *controls) {
    const game_input input = controls_input(bat, controls);
    sim_apply(sim, &input);
}

/// A shot or a placing is tried once. If it is refused, the other controls still count.
static void repeat_held(carom_sim *sim, carom_id bat, carom_controls *held) {
    const uint32_t once = CAROM_CONTROL_SHOT | CAROM_CONTROL_PLACE;
    const char *field = NULL;
    if (held->given & once && carom_game_fault(sim->game, bat, held, &field)) held->given &= ~once;
    steer(sim, bat, held);
    held->given &= ~once;
}

static void play_seats(carom_sim *sim) {
    for (carom_id bat = 0; (size_t)bat < sim->scene->bat_count; bat++) {
        sim_seat *seat = &sim->seats[bat];
        if (seat->bot) {
            carom_controls controls = {sizeof controls};
            carom_bot_control(seat->bot, sim->game, &controls);
            if (controls.given) steer(sim, bat, &controls);
        } else if (seat->held.given) {
            repeat_held(sim, bat, &seat->held);
        }
    }
}

bool sim_tick(carom_sim *sim, carom_scratch *scratch, carom_report *report) {
    if (sim->rules && rules_error(sim->rules)) return fail_by_script(sim);
    play_seats(sim);
    const bool hits = sim->options & CAROM_SIM_HITS || (sim->rules && rules_want_hits(sim->rules));
    const carom_status status = carom_game_step(sim->game, scratch, hits, report);
    if (status != CAROM_OK) return sim_check(sim, status, NULL);
    if (sim->options & CAROM_SIM_STATES) state_stream_note_step(sim->stream, sim->game, report);
    return true;
}

bool sim_follow(carom_sim *sim, const carom_report *report) {
    return !sim->rules || rules_after_step(sim->rules, report) || fail_by_script(sim);
}

bool carom_sim_step(carom_sim *sim, uint32_t ticks) {
    sim->events.count = 0;
    for (uint32_t i = 0; i < ticks; i++) {
        carom_report report;
        if (!sim_tick(sim, sim->scratch, &report)) return false;
        if (!keep_events(sim, &report)) return sim_check(sim, CAROM_NO_MEMORY, NULL);
        if (!sim_follow(sim, &report)) return false;
    }
    return true;
}

// ---- Snapshots ----------------------------------------------------------------------------------

size_t carom_sim_save(const carom_sim *sim, void *bytes, size_t capacity) {
    return carom_game_snapshot(sim->game, bytes, capacity);
}

bool carom_sim_restore(carom_sim *sim, const void *bytes, size_t size) {
    if (!sim_check(sim, carom_game_restore(sim->game, bytes, size), NULL)) return false;
    sim->events.count = 0;
    state_stream_skip(sim->stream);
    return sim_renew_bots(sim);
}
