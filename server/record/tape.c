// What is written of a room: its records, its gaps, and its passage from one file to the next.
#include <stdlib.h>
#include <string.h>

#include "server/log.h"
#include "server/record/local.h"

static tape *tape_create(recorder *recorder) {
    tape *tape = calloc(1, sizeof *tape);
    if (!tape) return NULL;
    tape->recorder = recorder;
    STAILQ_INIT(&tape->waiting);
    STAILQ_INIT(&tape->writing);
    return tape;
}

void tape_free(tape *tape) {
    recording_writer_release(&tape->writer);
    buffer_release(&tape->room_json);
    free(tape);
}

static uint64_t tick_of(const tape *tape) {
    return carom_world_tick(carom_game_world(tape->room->game));
}

void tape_write_summary(tape *tape, buffer *out) {
    if (tape->room && !tape->is_broken) {
        tape->summary.last_tick = tick_of(tape);
        tape->summary.match = carom_game_match(tape->room->game);
    }
    recording_summary_write(&tape->summary, out);
}

// ---- Records

static buffer *begin_records(const tape *tape) {
    buffer_clear(&tape->recorder->records);
    return &tape->recorder->records;
}

static disk_write *queue_records(tape *tape, archive_file *file) {
    const buffer *records = &tape->recorder->records;
    return records->failed ? NULL : disk_append(tape, file, span_of(records));
}

static void break_off(tape *tape) {
    if (tape->is_broken) return;
    tape->is_broken = true;
    tape->summary.last_tick = tick_of(tape);
    tape->recorder->stats.gaps++;
    log_event(LOG_WARN, "recording_gap", LOG_TEXT("room", tape->room->settings.name),
              LOG_NUMBER("tick", tick_of(tape)), LOG_NUMBER("unwritten", tape->unwritten));
    disk_schedule(tape, false);
}

/// Whether what happens now can be recorded.
static bool is_running(tape *tape) {
    if (!tape->is_broken && !disk_has_room(tape)) break_off(tape);
    return !tape->is_broken;
}

/// Brings `room_json` up to date. Returns whether it has changed, which spectators do not make it.
static bool read_room(tape *tape) {
    buffer now = {0};
    room_write_state(tape->room, &now);
    const buffer was = tape->room_json;
    const bool changed = now.failed || !was.data || strcmp(now.data, was.data) != 0;
    buffer_release(&tape->room_json);
    tape->room_json = now;
    tape->room_changed = false;
    tape->recorder->records.failed |= now.failed;
    if (changed && !now.failed) recording_summary_note_room(&tape->summary, span_of(&now));
    return changed;
}

static void write_room_change(tape *tape, buffer *out) {
    if (tape->room_changed && read_room(tape)) {
        record_put(out, RECORD_ROOM, span_of(&tape->room_json));
    }
}

// ---- Files

/// A damaged file gets no end record, since no reader would come that far.
static void finish_file(tape *tape, archive_file *file, record_end end, buffer summary,
                        bool is_damaged) {
    end.summary = span_of(&summary);
    buffer *out = begin_records(tape);
    if (!is_damaged && !summary.failed) record_put_end(out, end, file->size);
    disk_write *write = queue_records(tape, file);
    if (write) write->seals = true;
    if (summary.failed) buffer_release(&summary);
    file->summary = summary.data;
    file->tape = NULL;
    disk_schedule(tape, true);
}

/// Starts a file with the room as it stands, and only then finishes `old` (which may be NULL). A
/// crash at any moment thus leaves at least one unfinished file that has the whole room.
static bool start_file(tape *tape, archive_file *old, bool old_is_damaged) {
    const room *room = tape->room;
    record_head head = {.format = RECORDING_FORMAT,
                        .physics = CAROM_PHYSICS_REVISION,
                        .unlisted = room->settings.unlisted};
    if (old) memcpy(head.previous, old->id, sizeof head.previous);
    archive_file *file = archive_new_file(tape->recorder, &head);
    if (!file) return false;
    buffer *out = begin_records(tape);
    read_room(tape);
    recording_write_start(&tape->writer, head, span_of(&tape->room_json), out);
    disk_write *write = queue_records(tape, file);
    if (!write) {
        archive_remove(tape->recorder, file);
        return false;
    }
    write->syncs = old != NULL;
    tape->start_size = out->length;
    if (old) {
        record_end end = {.fate = RECORDING_CONTINUED};
        memcpy(end.next, file->id, sizeof end.next);
        buffer summary = {0};
        tape_write_summary(tape, &summary);
        finish_file(tape, old, end, summary, old_is_damaged);
    }
    tape->file = file;
    tape->file_is_gone = tape->is_broken = false;
    tape->summary.started_ms = head.started_ms;
    tape->summary.first_tick = tick_of(tape);
    file->tape = tape;
    disk_schedule(tape, true);
    log_event(LOG_INFO, "recording", LOG_TEXT("room", room->settings.name),
              LOG_TEXT("id", file->id));
    return true;
}

/// The quota can drop only finished files, so files are kept well within it, and are finished
/// sooner still while open rooms alone fill it. None is all start and no play.
bool tape_file_is_full(const tape *tape) {
    const recorder *recorder = tape->recorder;
    const uint64_t shares = recorder->is_over_quota ? 2 * recorder->stats.files : 4;
    const uint64_t size = tape->file->size;
    return size >= 2 * tape->start_size &&
           (size >= (uint64_t)recorder->config.file_bytes ||
            size * shares >= (uint64_t)recorder->config.quota_bytes);
}

static void commit_records(tape *tape) {
    const buffer *records = &tape->recorder->records;
    if (records->length == 0 && !records->failed) return;
    if (!queue_records(tape, tape->file) ||
        (tape_file_is_full(tape) && !start_file(tape, tape->file, false))) {
        break_off(tape);
    }
}

static void mend(tape *tape) {
    if (!tape->file || tape->file_is_gone) {
        tape->is_broken = !start_file(tape, tape->file, false);
        return;
    }
    buffer *out = begin_records(tape);
    read_room(tape);
    recording_write_break(&tape->writer, span_of(&tape->room_json), out);
    tape->is_broken = !queue_records(tape, tape->file);
}

void tape_catch_up(tape *tape) {
    if (tape->is_broken || tape->file_is_gone) {
        // Mending any sooner would break again at once, and spend the disk on keyframes.
        const bool has_drained = tape->unwritten == 0 || !tape->is_broken;
        if (has_drained && disk_has_room(tape)) mend(tape);
    } else if (tape->room_changed && is_running(tape)) {
        write_room_change(tape, begin_records(tape));
        commit_records(tape);
    } else if (tape_file_is_full(tape) && disk_has_room(tape)) {
        start_file(tape, tape->file, false);
    }
}

// ---- Following a room

/// A room goes on in its old file if this release would have written the same one.
static void resume(tape *tape, const resumption *from) {
    const playback *past = from->playback;
    const bool is_damaged = past->stop == RECORD_DAMAGED;
    tape->summary = past->summary;
    tape->summary.scene = tape->room->scene;
    tape->start_size = past->scene_json.size + carom_game_snapshot(past->game, NULL, 0);
    if (is_damaged || past->head.format != RECORDING_FORMAT ||
        past->head.physics != CAROM_PHYSICS_REVISION) {
        start_file(tape, from->file, is_damaged);
        return;
    }
    tape->file = from->file;
    tape->file->tape = tape;
    mend(tape);
}

static void *on_opened(void *context, room *room) {
    recorder *recorder = context;
    tape *tape = tape_create(recorder);
    if (!tape) return NULL;
    tape->room = room;
    tape->writer.game = room->game;
    tape->summary = (recording_summary){.scene = room->scene, .settings = room->settings};
    if (recorder->resuming) {
        resume(tape, recorder->resuming);
    } else if (disk_has_room(tape)) {
        start_file(tape, NULL, false);
    }
    if (!tape->file) break_off(tape);
    return tape;
}

static void on_applied(void *observed, const game_input *input) {
    tape *tape = observed;
    if (!is_running(tape)) return;
    recording_write_input(&tape->writer, input, begin_records(tape));
    commit_records(tape);
}

static void on_stepped(void *observed, const carom_report *report) {
    tape *tape = observed;
    if (!is_running(tape)) return;
    buffer *out = begin_records(tape);
    write_room_change(tape, out);
    const bool match_changed = recording_write_step(&tape->writer, report, out);
    commit_records(tape);
    // Players would mind losing a goal to a crash, but not a quarter of a second.
    if (match_changed && tape->room->settings.clock != ROOM_LOCKSTEP) disk_schedule(tape, true);
}

/// A new token is of no use after a crash until it is on the disk, so this is urgent.
static void on_state_changed(void *observed) {
    tape *tape = observed;
    tape->room_changed = true;
    disk_schedule(tape, true);
}

static void part_from_room(tape *tape) {
    tape->room = NULL;
    tape->summary.scene = NULL;
    disk_schedule(tape, true);
}

void tape_detach(tape *tape) {
    // The disk may have room again by now, and this is the last chance to say how the room stands.
    if (tape->is_broken || tape->file_is_gone) mend(tape);
    tape_catch_up(tape);
    if (tape->file) tape->file->tape = NULL;
    part_from_room(tape);
}

/// While the server runs, a room is interrupted only to move to another.
static void on_closed(void *observed, room_end how) {
    tape *tape = observed;
    tape_catch_up(tape);
    tape->is_finished = true;
    if (tape->file) {
        buffer summary = {0};
        tape_write_summary(tape, &summary);
        const record_end end = {.fate =
                                    how == ROOM_FINISHED ? RECORDING_FINISHED : RECORDING_MOVED};
        finish_file(tape, tape->file, end, summary, false);
    }
    tape->file = NULL;
    part_from_room(tape);
}

static bool is_behind(void *observed) {
    return disk_is_behind(observed);
}

const room_observer tape_observer = {
    .opened = on_opened,
    .applied = on_applied,
    .stepped = on_stepped,
    .state_changed = on_state_changed,
    .closed = on_closed,
    .is_behind = is_behind,
};

void tape_finish_orphan(recorder *recorder, const resumption *orphan, record_end end) {
    tape *tape = tape_create(recorder);
    if (!tape) return;
    tape->summary.settings = orphan->playback->summary.settings;
    tape->is_finished = true;
    buffer summary = {0};
    recording_summary_write(&orphan->playback->summary, &summary);
    finish_file(tape, orphan->file, end, summary, orphan->playback->stop == RECORD_DAMAGED);
}
