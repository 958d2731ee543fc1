#include "protocol/frames.h"

#include <string.h>

enum { FINAL = 0x80, RESERVED = 0x70, OPCODE = 0x0f, CONTROL = 0x08 }; // Of a header's first byte.
enum { MASKED = 0x80, LENGTH = 0x7f, LENGTH_16 = 126, LENGTH_64 = 127 }; // Of its second.

/// The size of a header without its mask.
static size_t header_size(uint64_t payload_size) {
    if (payload_size < LENGTH_16) return 2;
    return payload_size <= UINT16_MAX ? 4 : 10;
}

size_t frame_write_header(uint8_t *header, uint8_t opcode, uint64_t size, const uint8_t *mask) {
    const size_t end = header_size(size);
    header[0] = FINAL | opcode;
    header[1] = (mask ? MASKED : 0) | (end == 2 ? size : end == 4 ? LENGTH_16 : LENGTH_64);
    for (size_t i = 2; i < end; i++) header[i] = size >> 8 * (end - 1 - i);
    if (mask) memcpy(header + end, mask, FRAME_MASK_BYTES);
    return end + (mask ? FRAME_MASK_BYTES : 0);
}

void frame_mask(char *out, byte_run in, const uint8_t *mask, uint64_t offset) {
    uint8_t turned[FRAME_MASK_BYTES];
    for (size_t i = 0; i < sizeof turned; i++) turned[i] = mask[(offset + i) % sizeof turned];
    uint32_t key, word;
    memcpy(&key, turned, sizeof key);
    size_t at = 0;
    for (; at + sizeof word <= in.size; at += sizeof word) {
        memcpy(&word, in.bytes + at, sizeof word);
        memcpy(out + at, &(uint32_t){word ^ key}, sizeof word);
    }
    for (; at < in.size; at++) out[at] = (char)(in.bytes[at] ^ turned[at % sizeof turned]);
}

/// Whether a frame that starts with the header's first two bytes may come next.
static bool is_in_order(const frame_reader *reader, bool masked) {
    const uint8_t first = reader->header[0], opcode = first & OPCODE;
    const uint8_t length = reader->header[1] & LENGTH;
    if ((first & RESERVED) || masked != ((reader->header[1] & MASKED) != 0)) return false;
    if (opcode == OP_TEXT || opcode == OP_BINARY) return reader->message_opcode == 0;
    if (opcode == OP_CONTINUE) return reader->message_opcode != 0;
    if (!(first & FINAL) || length > FRAME_CONTROL_MAX) return false;
    return opcode == OP_PING || opcode == OP_PONG || (opcode == OP_CLOSE && length != 1);
}

/// Where the length ends and any mask starts. It is at least 2, whatever has come so far.
static size_t length_end(const frame_reader *reader) {
    const uint8_t length = reader->header[1] & LENGTH;
    return length < LENGTH_16 ? 2 : length == LENGTH_16 ? 4 : 10;
}

/// A length must be in its shortest form, and have its top bit clear.
static bool read_length(frame_reader *reader) {
    const size_t end = length_end(reader);
    reader->size = end == 2 ? reader->header[1] & LENGTH : 0;
    for (size_t i = 2; i < end; i++) reader->size = reader->size << 8 | reader->header[i];
    return header_size(reader->size) == end && reader->size <= INT64_MAX;
}

static frame_event read_payload(frame_reader *reader, byte_run *input, char *scratch) {
    const uint64_t done = reader->done, left = reader->size - done;
    byte_run piece = {input->bytes, input->size < left ? input->size : (size_t)left};
    if (piece.size == 0 && left > 0) return (frame_event){FRAME_NONE};
    if (scratch) {
        if (piece.size > FRAME_PIECE_MAX) piece.size = FRAME_PIECE_MAX;
        frame_mask(scratch, piece, reader->header + length_end(reader), done);
        piece.bytes = scratch;
    }
    *input = (byte_run){input->bytes + piece.size, input->size - piece.size};
    reader->done += piece.size;
    const uint8_t first = reader->header[0];
    const bool frame_ends = piece.size == left, is_last = frame_ends && (first & FINAL);
    if (frame_ends) reader->done = reader->header_done = 0;

    if (first & CONTROL) {
        memcpy(reader->control + done, piece.bytes, piece.size);
        const byte_run whole = {reader->control, (size_t)reader->size};
        return (frame_event){frame_ends ? FRAME_PIECE : FRAME_NONE, first & OPCODE, true, whole};
    }
    const frame_event event = {FRAME_PIECE, reader->message_opcode, is_last, piece};
    if (is_last) reader->message_opcode = 0;
    return event;
}

frame_event frame_read(frame_reader *reader, byte_run *input, char *scratch) {
    // Each part of the header is judged as soon as it is whole.
    while (reader->header_done < length_end(reader) + (scratch ? FRAME_MASK_BYTES : 0)) {
        if (input->size == 0) return (frame_event){FRAME_NONE};
        reader->header[reader->header_done++] = (uint8_t)*input->bytes++;
        input->size -= 1;
        if (reader->header_done == 2 && !is_in_order(reader, scratch != NULL)) {
            return (frame_event){FRAME_MALFORMED};
        }
        if (reader->header_done != length_end(reader)) continue;
        if (!read_length(reader)) return (frame_event){FRAME_MALFORMED};
        if (reader->header[0] & CONTROL) continue;
        if (!reader->message_opcode) reader->message_opcode = reader->header[0] & OPCODE;
        return (frame_event){FRAME_BEGINS};
    }
    return read_payload(reader, input, scratch);
}
