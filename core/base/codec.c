#include "core/base/codec.h"

const void *carom_codec_bytes(codec *c, const void *bytes, size_t size) {
    const bool fits = c->at <= c->size && size <= c->size - c->at;
    if (c->mode == CODEC_READ) {
        c->ran_out |= !fits;
        if (c->ran_out) return NULL;
        bytes = c->in + c->at;
    }
    if (c->mode == CODEC_WRITE && fits) memcpy(c->out + c->at, bytes, size);
    if (c->mode == CODEC_APPEND) c->append(c->out, bytes, size);
    c->at += size;
    return bytes;
}

uint64_t carom_codec_number(codec *c, uint64_t value, size_t width) {
    // Spelled out, this is one instruction on a little-endian machine.
    const uint8_t bytes[] = {value,       value >> 8,  value >> 16, value >> 24,
                             value >> 32, value >> 40, value >> 48, value >> 56};
    const uint8_t *passed = carom_codec_bytes(c, bytes, width);
    if (c->mode != CODEC_READ) return value;
    value = 0;
    for (size_t i = 0; passed && i < width; i++) value |= (uint64_t)passed[i] << (8 * i);
    return value;
}

static void write_sections(codec *c, const section *list, void *subject) {
    for (; list->tag; list++) {
        if (!list->is_needed(subject)) continue;
        codec body = {CODEC_MEASURE};
        if (c->mode != CODEC_MEASURE) list->pass(&body, subject);
        pass_fixed(c, list->tag, 1);
        carom_codec_number(c, body.at, 4);
        list->pass(c, subject);
    }
    pass_fixed(c, 0, 1);
}

static void read_sections(codec *c, const section *list, void *subject) {
    for (uint64_t tag; (tag = pass_fixed(c, 0, 1)) != 0; list++) {
        while (list->tag && list->tag != tag) list++;
        const size_t length = (size_t)carom_codec_number(c, 0, 4), start = c->at;
        codec_require(c, list->tag != 0);
        if (!codec_is_sound(c)) return;
        list->pass(c, subject);
        codec_require(c, c->at - start == length);
    }
}

codec carom_pass_sections(codec c, const section *list, void *subject) {
    (codec_reads(&c) ? read_sections : write_sections)(&c, list, subject);
    return c;
}
