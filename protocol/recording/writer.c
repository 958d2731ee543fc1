#include "protocol/recording/writer.h"

#include <string.h>

#include "protocol/scene/scene.h"

// A small world has a keyframe every second. A larger one has them as often as this many bytes a
// second allow, but not so seldom that seeking and recovery, which step on from one, grow slow.
static const double KEYFRAME_BYTES_PER_S = 4096;
static const double KEYFRAME_PERIOD_MAX_S = 20;

// An event brings the next keyframe forward to this share of the period. Under another physics
// revision, the picture is then right at each goal and serve.
static const double EVENT_PERIOD_SHARE = 0.25;

static uint64_t tick_of(const carom_game *game) {
    return carom_world_tick(carom_game_world(game));
}

void recording_writer_release(recording_writer *writer) {
    buffer_release(&writer->targets);
}

static void write_keyframe(recording_writer *writer, bool is_break, buffer *out) {
    const size_t start = out->length;
    record_put_keyframe(out, writer->game, is_break);
    writer->keyframe_size = out->length - start;
    writer->tick = writer->keyframe_tick = tick_of(writer->game);
    writer->has_match &= !is_break;
    buffer_clear(&writer->targets);
}

void recording_write_break(recording_writer *writer, span room, buffer *out) {
    record_put(out, RECORD_ROOM, room);
    write_keyframe(writer, true, out);
}

void recording_write_start(recording_writer *writer, record_head head, span room, buffer *out) {
    record_put_head(out, head);
    buffer scene = {0};
    scene_append(&scene, carom_game_model(writer->game), CAROM_SCENE_COMPACT);
    out->failed |= scene.failed;
    record_put(out, RECORD_SCENE, span_of(&scene));
    buffer_release(&scene);
    recording_write_break(writer, room, out);
}

void recording_write_input(recording_writer *writer, const game_input *input, buffer *out) {
    if (input->type == CAROM_INPUT_TARGET) {
        record_gather_target(&writer->targets, input);
        out->failed |= writer->targets.failed;
        return;
    }
    span targets = span_of(&writer->targets);
    for (game_input target; record_take_target(&targets, &target);) record_put_input(out, &target);
    buffer_clear(&writer->targets);
    record_put_input(out, input);
}

static bool note_match(recording_writer *writer) {
    const carom_match now = carom_game_match(writer->game), *was = &writer->match;
    const size_t score_size = carom_game_model(writer->game)->team_count * sizeof *now.score;
    const bool is_same = writer->has_match && now.phase == was->phase &&
                         now.winner == was->winner && now.turn == was->turn &&
                         now.lives == was->lives && memcmp(now.score, was->score, score_size) == 0;
    writer->match = now;
    writer->has_match = true;
    return !is_same;
}

static bool keyframe_is_due(const recording_writer *writer, bool is_eventful) {
    const double tick_rate = model_real_tick_rate(carom_game_model(writer->game));
    const double age_s = (double)(writer->tick - writer->keyframe_tick) / tick_rate;
    const double period_s =
        fmin(fmax(writer->keyframe_size / KEYFRAME_BYTES_PER_S, 1), KEYFRAME_PERIOD_MAX_S);
    return age_s >= (is_eventful ? EVENT_PERIOD_SHARE * period_s : period_s);
}

bool recording_write_step(recording_writer *writer, const carom_report *report, buffer *out) {
    if (tick_of(writer->game) != ++writer->tick) {
        write_keyframe(writer, true, out); // A step failed halfway, and went unreported.
        return true;
    }
    const bool match_changed = note_match(writer);
    if (match_changed || report->event_count > 0) record_put_outcome(out, writer->game, report);
    record_put_tick(out, carom_game_hash(writer->game), span_of(&writer->targets));
    buffer_clear(&writer->targets);
    if (keyframe_is_due(writer, report->event_count > 0)) write_keyframe(writer, false, out);
    return match_changed;
}
