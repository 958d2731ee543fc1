// What is written of a room: its records, its gaps, and its passage from one file to the next.
#include <stdlib.h>
#include <string.h>

#include "server/log.h"
#include "server/record/local.h"

static session *session_create(recorder *recorder) {
    session *session = calloc(1, sizeof *session);
    if (!session) return NULL;
    session->recorder = recorder;
    STAILQ_INIT(&session->waiting);
    STAILQ_INIT(&session->ready);
    STAILQ_INIT(&session->writing);
    return session;
}

void session_free(session *session) {
    recording_writer_release(&session->writer);
    buffer_release(&session->room_json);
    free(session);
}

static uint64_t tick_of(const session *session) {
    return carom_world_tick(carom_game_world(session->room->game));
}

static void update_summary(session *session) {
    if (session->room && !session->has_gap) {
        session->summary.last_tick = tick_of(session);
        session->summary.match = carom_game_match(session->room->game);
    }
}

void session_write_summary(session *session, buffer *out) {
    if (session->room && !room_is_lent(session->room)) update_summary(session);
    recording_summary_write(&session->summary, out);
}

static bool is_private(const room *room) {
    return room->settings.unlisted || *room->settings.password;
}

/// A file is listed whole or not at all, so setting or removing a password calls for a new one.
static bool privacy_has_changed(const session *session) {
    return session->file->unlisted != is_private(session->room);
}

// ---- Records

static buffer *begin_records(const session *session) {
    buffer_clear(&session->recorder->records);
    return &session->recorder->records;
}

static disk_write *queue_records(session *session, archive_file *file) {
    const buffer *records = &session->recorder->records;
    return records->failed ? NULL : disk_append(session, file, span_of(records));
}

static void begin_gap(session *session) {
    if (session->has_gap) return;
    session->has_gap = true;
    session->summary.last_tick = tick_of(session);
    session->recorder->stats.gaps++;
    log_event(LOG_WARN, "recording_gap", LOG_TEXT("room", session->room->settings.name),
              LOG_NUMBER("tick", tick_of(session)), LOG_NUMBER("unwritten", session->unwritten));
    disk_schedule(session, false);
}

/// Whether what happens now can be recorded.
static bool is_running(session *session) {
    if (!session->has_gap && !disk_has_room(session)) begin_gap(session);
    return !session->has_gap;
}

/// Brings `room_json` up to date. Returns whether it has changed, which spectators do not make it.
static bool read_room(session *session) {
    buffer now = {0};
    room_write_state(session->room, &now);
    const buffer was = session->room_json;
    const bool changed = now.failed || !was.data || strcmp(now.data, was.data) != 0;
    buffer_release(&session->room_json);
    session->room_json = now;
    session->room_changed = false;
    session->recorder->records.failed |= now.failed;
    if (changed && !now.failed) recording_summary_note_room(&session->summary, span_of(&now));
    return changed;
}

static void write_room_change(session *session, buffer *out) {
    if (session->room_changed && !privacy_has_changed(session) && read_room(session)) {
        record_put(out, RECORD_ROOM, span_of(&session->room_json));
    }
}

// ---- Files

/// A damaged file gets no end record, since no reader would come that far.
static void finish_file(session *session, archive_file *file, record_end end, bool is_damaged) {
    buffer summary = {0};
    update_summary(session);
    session_write_summary(session, &summary);
    end.summary = span_of(&summary);
    buffer *out = begin_records(session);
    if (!is_damaged && !summary.failed) record_put_end(out, end, file->size);
    disk_write *write = queue_records(session, file);
    if (write) write->seals = true;
    if (summary.failed) buffer_release(&summary);
    file->summary = summary.data;
    file->session = NULL;
    disk_schedule(session, true);
}

/// Starts a file with the room as it stands, and only then finishes `old` (which may be NULL). A
/// crash at any moment thus leaves at least one unfinished file that has the whole room.
static bool start_file(session *session, archive_file *old, bool old_is_damaged) {
    room *room = session->room;
    record_head head = {.format = RECORDING_FORMAT,
                        .physics = CAROM_PHYSICS_REVISION,
                        .unlisted = is_private(room)};
    // An id opens its file, so a listed file never names an unlisted one.
    if (old && old->unlisted && !head.unlisted) room_forget_recording(room);
    // A room that has come from another node has no `old`, but still continues a file.
    memcpy(head.previous, room->recording, sizeof head.previous);
    archive_file *file = archive_new_file(session->recorder, &head);
    if (!file) return false;
    room_set_recording(room, file->id);
    buffer *out = begin_records(session);
    read_room(session);
    recording_write_start(&session->writer, head, span_of(&session->room_json), out);
    disk_write *write = queue_records(session, file);
    if (!write) {
        archive_remove(session->recorder, file);
        room_set_recording(room, head.previous);
        return false;
    }
    write->syncs = old != NULL;
    session->start_size = out->length;
    if (old) {
        record_end end = {.fate = RECORDING_CONTINUED};
        if (old->unlisted || !file->unlisted) memcpy(end.next, file->id, sizeof end.next);
        finish_file(session, old, end, old_is_damaged);
    }
    session->file = file;
    session->file_is_gone = session->has_gap = false;
    session->summary.started_ms = head.started_ms;
    session->summary.first_tick = tick_of(session);
    file->session = session;
    disk_schedule(session, true);
    log_event(LOG_INFO, "recording", LOG_TEXT("room", room->settings.name),
              LOG_TEXT("id", file->id));
    return true;
}

/// The quota can drop only finished files, so files are kept well within it, and are finished
/// sooner still while open rooms alone fill it. None is all start and no play.
bool session_file_is_full(const session *session) {
    const recorder *recorder = session->recorder;
    const uint64_t shares = recorder->is_over_quota ? 2 * recorder->stats.files : 4;
    const uint64_t size = session->file->size;
    return size >= 2 * session->start_size &&
           (size >= (uint64_t)recorder->config.file_bytes ||
            size * shares >= (uint64_t)recorder->config.quota_bytes);
}

static bool needs_new_file(const session *session) {
    return session_file_is_full(session) || privacy_has_changed(session);
}

static void commit_records(session *session) {
    const buffer *records = &session->recorder->records;
    if (records->length == 0 && !records->failed) return;
    if (!queue_records(session, session->file)) begin_gap(session);
}

/// A crash can come between the writes to two files, so this is never done within a tick or a call
/// of the script.
static void roll_over(session *session) {
    if (needs_new_file(session) && is_running(session) &&
        !start_file(session, session->file, false))
        begin_gap(session);
}

static void resync(session *session) {
    if (!session->file || session->file_is_gone || privacy_has_changed(session)) {
        session->has_gap = !start_file(session, session->file, false);
        return;
    }
    buffer *out = begin_records(session);
    read_room(session);
    recording_write_break(&session->writer, span_of(&session->room_json), out);
    session->has_gap = !queue_records(session, session->file);
}

void session_catch_up(session *session) {
    session->is_put_off = room_is_lent(session->room);
    if (session->is_put_off) return;
    if (session->has_gap || session->file_is_gone) {
        // Resyncing any sooner would open a gap again at once, and spend the disk on keyframes.
        const bool has_drained = session->unwritten == 0 || !session->has_gap;
        if (has_drained && disk_has_room(session)) resync(session);
    } else if (session->room_changed && !privacy_has_changed(session) && is_running(session)) {
        write_room_change(session, begin_records(session));
        commit_records(session);
        roll_over(session);
    } else if (needs_new_file(session) && disk_has_room(session)) {
        start_file(session, session->file, false);
    }
}

// ---- Following a room

/// A room goes on in its old file if this release would have written the same one.
static void resume(session *session, const recovered_file *from) {
    const playback *past = from->playback;
    const bool is_damaged = past->stop == RECORD_DAMAGED;
    room_set_recording(session->room, from->file->id);
    session->summary = past->summary;
    session->summary.scene = session->room->scene;
    session->start_size = past->scene_json.size + carom_game_snapshot(past->game, NULL, 0);
    if (is_damaged || past->head.format != RECORDING_FORMAT ||
        past->head.physics != CAROM_PHYSICS_REVISION) {
        start_file(session, from->file, is_damaged);
        return;
    }
    session->file = from->file;
    session->file->session = session;
    resync(session);
}

static void *on_opened(void *context, room *room) {
    recorder *recorder = context;
    session *session = session_create(recorder);
    if (!session) return NULL;
    session->room = room;
    session->writer.game = room->game;
    session->summary = (recording_summary){.scene = room->scene, .settings = room->settings};
    if (recorder->recovering) {
        resume(session, recorder->recovering);
    } else if (disk_has_room(session)) {
        start_file(session, NULL, false);
    }
    if (!session->file) begin_gap(session);
    return session;
}

static void on_applied(void *observed, const game_input *input) {
    session *session = observed;
    if (!is_running(session)) return;
    recording_write_input(&session->writer, input, begin_records(session));
    commit_records(session);
}

static void on_stepped(void *observed, const carom_report *report) {
    session *session = observed;
    if (!is_running(session)) return;
    buffer *out = begin_records(session);
    write_room_change(session, out);
    const carom_phase phase = session->writer.match.phase;
    const bool match_changed = recording_write_step(&session->writer, report, out);
    if (session->writer.match.phase != phase) record_put_clock(out, archive_time_ms());
    commit_records(session);
    // Players would mind losing a goal to a crash, but not a quarter of a second.
    if (match_changed && session->room->settings.clock != ROOM_LOCKSTEP)
        disk_schedule(session, true);
}

static void on_ticked(void *observed) {
    session *session = observed;
    if (!session->has_gap) roll_over(session);
}

/// A new token is of no use after a crash until it is on the disk, so this is urgent.
static void on_state_changed(void *observed) {
    session *session = observed;
    session->room_changed = true;
    disk_schedule(session, true);
}

static void on_returned(void *observed) {
    session *session = observed;
    update_summary(session);
    if (!session->is_put_off) return;
    session_catch_up(session);
    disk_take_put_off(session);
}

static void leave_room(session *session) {
    session->room = NULL;
    session->summary.scene = NULL;
    disk_schedule(session, true);
}

void session_detach(session *session) {
    // The disk may have room again by now, and this is the last chance to say how the room stands.
    if (session->has_gap || session->file_is_gone) resync(session);
    session_catch_up(session);
    if (session->file) session->file->session = NULL;
    leave_room(session);
}

/// While the server runs, a room is interrupted only to move to another.
static void on_closed(void *observed, room_end how) {
    session *session = observed;
    session_catch_up(session);
    session->is_finished = true;
    const record_end end = {.fate = how == ROOM_FINISHED ? RECORDING_FINISHED : RECORDING_MOVED};
    if (session->file) finish_file(session, session->file, end, false);
    session->file = NULL;
    leave_room(session);
}

const room_observer session_observer = {
    .opened = on_opened,
    .applied = on_applied,
    .stepped = on_stepped,
    .ticked = on_ticked,
    .state_changed = on_state_changed,
    .closed = on_closed,
    .returned = on_returned,
    .is_behind = disk_is_behind,
};

void session_finish_orphan(recorder *recorder, const recovered_file *orphan, record_end end) {
    session *session = session_create(recorder);
    if (!session) return;
    session->summary = orphan->playback->summary;
    session->is_finished = true;
    finish_file(session, orphan->file, end, orphan->playback->stop == RECORD_DAMAGED);
    session->summary.scene = NULL;
}
