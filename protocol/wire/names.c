#include "protocol/wire/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/// Each row is how a skeleton spells a letter, and the characters that look like it: digits,
/// Cyrillic, Greek, Armenian and small capitals. Capital I looks like l, so i goes with them both.
static const struct {
    const char *letter, *alikes;
} look_alikes[] = {
    {"a", "АаΑαɑᴀ"},    {"b", "ВвЬьΒβʙ"},        {"c", "Ссϲςᴄ"},
    {"d", "Ԁԁᴅ"},       {"e", "ЕеΕᴇ"},           {"g", "Ԍɡɢց"},
    {"h", "НнҺһΗʜհ"},   {"j", "Јјϳᴊ"},           {"k", "КкΚκᴋ"},
    {"rn", "MmМмΜᴍ"},   {"l", "Ii1|ІіӀӏΙιıɩɪǀ"}, {"n", "Νηոɴ"},
    {"o", "0ОоΟοσՕօᴏ"}, {"p", "РрΡρᴘ"},          {"q", "Ԛԛզ"},
    {"r", "гʀ"},        {"s", "ЅѕՏꜱ"},           {"t", "ТтΤτᴛ"},
    {"u", "υՍսᴜ"},      {"v", "Ѵѵνᴠ"},           {"vv", "WwԜԝᴡ"},
    {"x", "ХхΧχ"},      {"y", "УуҮүΥγʏ"},        {"z", "Ζᴢ"},
};

enum { CHARACTER_SIZE = 5, BRAILLE_BLANK = 0x2800 };

/// Takes the next character off the text.
static utf8proc_int32_t take(const char **text) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &code);
    *text += length > 0 ? length : 1;
    return code;
}

static const char *encode(utf8proc_int32_t code, char character[CHARACTER_SIZE]) {
    character[utf8proc_encode_char(code, (utf8proc_uint8_t *)character)] = '\0';
    return character;
}

static void append(char *text, size_t size, const char *more) {
    const size_t length = strlen(text);
    if (length + strlen(more) < size) memcpy(text + length, more, strlen(more) + 1);
}

/// The embeddings, overrides and isolates of Unicode's bidirectional algorithm.
static bool reorders_text(utf8proc_int32_t code) {
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

void name_clean(const char *name, char clean[NAME_SIZE]) {
    char character[CHARACTER_SIZE];
    *clean = '\0';
    while (*name) {
        const utf8proc_int32_t code = take(&name);
        if (!reorders_text(code)) append(clean, NAME_SIZE, encode(code, character));
    }
}

static bool is_easily_missed(utf8proc_int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    const bool is_accent = code >= 0x300 && code <= 0x36f;
    return is_accent || code == BRAILLE_BLANK ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF);
}

static const char *spell(utf8proc_int32_t code, char character[CHARACTER_SIZE]) {
    encode(code, character);
    for (size_t i = 0; i < sizeof look_alikes / sizeof *look_alikes; i++) {
        if (strstr(look_alikes[i].alikes, character)) return look_alikes[i].letter;
    }
    return encode(utf8proc_tolower(code), character);
}

uint64_t name_skeleton(const char *name) {
    utf8proc_uint8_t *plain = NULL;
    utf8proc_map((const utf8proc_uint8_t *)name, 0, &plain,
                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE |
                     UTF8PROC_LUMP);
    char character[CHARACTER_SIZE];
    uint64_t hash = 0;
    for (const char *rest = plain ? (const char *)plain : name; *rest;) {
        const utf8proc_int32_t code = take(&rest);
        if (is_easily_missed(code)) continue;
        for (const char *byte = spell(code, character); *byte; byte++)
            hash = (hash ^ (uint8_t)*byte) * UINT64_C(0x100000001b3); // As in FNV-1a.
    }
    free(plain);
    return hash;
}

void name_with_number(const char *name, int32_t number, char numbered[NAME_SIZE]) {
    char suffix[16], character[CHARACTER_SIZE];
    const size_t space = NAME_SIZE - (size_t)snprintf(suffix, sizeof suffix, " %" PRId32, number);
    *numbered = '\0';
    while (*name) append(numbered, space, encode(take(&name), character));
    append(numbered, NAME_SIZE, suffix);
}
