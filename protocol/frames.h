// WebSocket frames (RFC 6455), for the server and for its clients. wslay, the usual library, shows
// a header only once some of its payload has come, which is too late to refuse a frame by its size.
#ifndef CAROM_FRAMES_H
#define CAROM_FRAMES_H

#include "protocol/buffer.h"

#include <stdint.h>

enum { OP_CONTINUE = 0, OP_TEXT = 1, OP_BINARY = 2, OP_CLOSE = 8, OP_PING = 9, OP_PONG = 10 };
enum { FRAME_HEADER_MAX = 14, FRAME_MASK_BYTES = 4, FRAME_CONTROL_MAX = 125 };
enum { FRAME_PIECE_MAX = 4096 };

/// Writes the header of a whole message, and returns its size. A server has no `mask`.
size_t frame_write_header(uint8_t *header, uint8_t opcode, uint64_t size, const uint8_t *mask);

/// Masks or unmasks the part of a payload that starts `offset` bytes into it.
void frame_mask(char *out, byte_run in, const uint8_t *mask, uint64_t offset);

/// All zeros is a reader between messages.
typedef struct frame_reader {
    uint8_t header[FRAME_HEADER_MAX], header_done;
    uint8_t message_opcode; ///< Of the unfinished message, or 0.
    uint64_t size, done;    ///< Of this frame's payload.
    char control[FRAME_CONTROL_MAX];
} frame_reader;

typedef struct frame_event {
    enum {
        FRAME_NONE,     ///< The input is used up.
        FRAME_BEGINS,   ///< A frame of a message has announced its `size`, which is in the reader.
        FRAME_PIECE,    ///< Part of a message, or a whole control frame.
        FRAME_MALFORMED ///< Nothing more can be read.
    } kind;
    uint8_t opcode; ///< Of the message or the control frame; never OP_CONTINUE.
    bool is_last;
    byte_run payload; ///< It lasts until the next call.
} frame_event;

/// Consumes input up to the next event. A client's frames are unmasked into `scratch`, which has
/// FRAME_PIECE_MAX bytes. To read a server's frames, which have no mask, pass NULL.
frame_event frame_read(frame_reader *reader, byte_run *input, char *scratch);

#endif
