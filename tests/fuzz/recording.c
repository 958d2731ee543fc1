// Recordings. Random bytes would never pass a checksum, so the input is a list of edits to the kept
// recording, whose records are then framed anew. The input is also tried as a file's tail.
#include "tests/fuzz/fuzz.h"

#include "protocol/recording/clip.h"
#include "protocol/scene/scene.h"

enum { EDIT_SIZE = 6 };

static span kept_recording(void) {
    static buffer file;
    json_error error;
    if (!file.data) {
        REQUIRE(scene_slurp("tests/data/recordings/format-1.carom", SIZE_MAX, &file, &error));
    }
    return span_of(&file);
}

/// An edit is a record's index in two bytes, what to do, a place in two bytes, and a value.
static void apply_edit(const uint8_t *edit, record_type *type, buffer *body) {
    const size_t place = (size_t)(edit[3] | edit[4] << 8) % (body->length + 1);
    if (edit[2] == 0) {
        *type = (record_type)edit[5];
    } else if (edit[2] == 1) {
        body->length = place;
    } else if (place == body->length) {
        buffer_append(body, &edit[5], 1);
    } else {
        body->data[place] = (char)edit[5];
    }
}

static void write_edited(const uint8_t *edits, size_t size, buffer *file) {
    span rest = kept_recording();
    buffer_append(file, rest.data, RECORDING_MAGIC_SIZE);
    rest = (span){rest.data + RECORDING_MAGIC_SIZE, rest.size - RECORDING_MAGIC_SIZE};
    buffer body = {0};
    record next;
    for (int index = 0; record_take(&rest, &next) == RECORD_READ; index++) {
        buffer_clear(&body);
        buffer_append(&body, next.body.data, next.body.size);
        for (const uint8_t *edit = edits; edit + EDIT_SIZE <= edits + size; edit += EDIT_SIZE) {
            if ((edit[0] | (edit[1] & 1) << 8) == index) apply_edit(edit, &next.type, &body);
        }
        if (next.type != RECORD_END) record_put(file, next.type, span_of(&body));
    }
    buffer_release(&body);
}

static bool is_never_late(void *timer) {
    (void)timer;
    return false;
}

static void exercise(playback *p) {
    buffer out = {0};
    recording_describe(p, &(recording_notes){.id = "", .next = ""}, &out);
    REQUIRE(recording_summary_is_sound(span_of(&out)));
    buffer_clear(&out);
    const clip_request clip = {100, 400, 50, .size_max = SIZE_MAX, .is_late = is_never_late};
    if (recording_write_clip(p, &clip, &out)) REQUIRE(recording_summary_is_sound(span_of(&out)));
    if (playback_finish(p)) REQUIRE(p->tick == p->summary.last_tick);
    buffer_release(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    buffer file = {0};
    write_edited(data, size, &file);
    buffer_append(&file, data, size);
    char *exact = malloc(file.length);
    memcpy(exact, file.data, file.length);
    playback p;
    if (playback_open(&p, (span){exact, file.length})) exercise(&p);
    playback_close(&p);
    free(exact);
    buffer_release(&file);
    return 0;
}
