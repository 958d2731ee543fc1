#include "protocol/haxball/values.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WORD_SIZE = 64 };

#define BOUNCE_MAX 100.0
#define DAMPING_MIN 0.5 // A tick, which leaves 1e-18 after a second.
#define DAMPING_MAX 2.0 // Which brings anything to its top speed at once.

const char *const stadium_flag_names[FLAG_COUNT] = {"default", "ball", "red",   "blue",  "redKO",
                                                    "blueKO",  "kick", "score", "c0",    "c1",
                                                    "c2",      "c3",   "bat",   "struck"};

const cJSON *hbs_first_item(const cJSON *list) {
    return list && cJSON_IsArray(list) ? list->child : NULL;
}

const cJSON *hbs_member(const cJSON *object, const char *key) {
    const cJSON *found = NULL;
    if (!object || !cJSON_IsObject(object)) return NULL;
    for (const cJSON *item = object->child; item; item = item->next) {
        if (strcmp(item->string, key) == 0) found = item;
    }
    return cJSON_IsNull(found) ? NULL : found;
}

const cJSON *hbs_get(element from, const char *key) {
    const cJSON *own = hbs_member(from.own, key);
    return own ? own : hbs_member(from.trait, key);
}

const char *hbs_text(element from, const char *key) {
    const char *text = cJSON_GetStringValue(hbs_get(from, key));
    return text ? text : "";
}

/// A string short enough to be a number or a colour, or else "". A trait's values are read again
/// for each element that has it, so a long one must not be scanned.
static const char *to_word(const cJSON *value) {
    const char *text = cJSON_GetStringValue(value);
    return text && strnlen(text, WORD_SIZE) < WORD_SIZE ? text : "";
}

static double to_number(stadium *place, const cJSON *value, double otherwise) {
    if (!value || cJSON_IsNull(value)) return otherwise;
    if (cJSON_IsNumber(value)) return value->valuedouble;
    if (cJSON_IsBool(value)) return cJSON_IsTrue(value);
    const char *word = to_word(value);
    char *end;
    const double number = strtod(word, &end);
    if (end > word && !end[strspn(end, " ")] && !isnan(number)) return number;
    place->notes[NOTE_UNREADABLE]++;
    return otherwise;
}

double hbs_number(element from, const char *key, double otherwise) {
    return to_number(from.place, hbs_get(from, key), otherwise);
}

double hbs_clamp(stadium *place, double value, double least, double most) {
    if (value < least || value > most) place->notes[NOTE_MAGNITUDE]++;
    return fmax(least, fmin(value, most));
}

double hbs_length(element from, const char *key, double otherwise) {
    return hbs_clamp(from.place, hbs_number(from, key, otherwise), -STADIUM_REACH, STADIUM_REACH);
}

carom_vec2 hbs_to_vector(stadium *place, const cJSON *value, double most) {
    if (value && !cJSON_IsArray(value)) place->notes[NOTE_UNREADABLE]++;
    if (!cJSON_IsArray(value)) return carom_vec(0, 0);
    const double x = to_number(place, cJSON_GetArrayItem(value, 0), 0);
    const double y = to_number(place, cJSON_GetArrayItem(value, 1), 0);
    return carom_vec(hbs_clamp(place, x, -most, most), hbs_clamp(place, y, -most, most));
}

carom_vec2 hbs_vector(element from, const char *key, double most) {
    return hbs_to_vector(from.place, hbs_get(from, key), most);
}

double hbs_bounce(element from, double otherwise) {
    const double bounce = hbs_number(from, "bCoef", otherwise);
    if (bounce < 0 && !from.place->as_bats) return fmax(bounce, -BOUNCE_MAX);
    if (bounce < 0) from.place->notes[NOTE_NEGATIVE_BOUNCE]++;
    return bounce <= 0 ? 0 : hbs_clamp(from.place, bounce, 0, BOUNCE_MAX);
}

double hbs_damping(element from, double otherwise) {
    const double damping = hbs_number(from, "damping", otherwise);
    if (damping > 1 && !from.place->as_bats) return fmin(damping, DAMPING_MAX);
    if (damping > 1) from.place->notes[NOTE_DAMPING]++;
    return damping > 1 ? 1 : hbs_clamp(from.place, damping, DAMPING_MIN, 1);
}

static uint32_t to_flag(const cJSON *value) {
    const char *name = cJSON_GetStringValue(value);
    if (!name) return 0;
    if (strcmp(name, "all") == 0) return FLAG_ALL;
    if (strcmp(name, "wall") == 0) return FLAG_WALL;
    for (int bit = 1; bit < HAXBALL_FLAG_COUNT; bit++) {
        if (strcmp(name, stadium_flag_names[bit]) == 0) return UINT32_C(1) << bit;
    }
    return 0;
}

uint32_t hbs_flags(element from, const char *key, uint32_t otherwise) {
    const cJSON *value = hbs_get(from, key);
    if (cJSON_IsString(value)) return to_flag(value);
    if (value && !cJSON_IsArray(value)) from.place->notes[NOTE_UNREADABLE]++;
    if (!cJSON_IsArray(value)) return otherwise;
    uint32_t flags = 0;
    for (const cJSON *item = hbs_first_item(value); item; item = item->next) flags |= to_flag(item);
    return flags;
}

carom_layers hbs_layers(element from, carom_layers usual) {
    return (carom_layers){hbs_flags(from, "cGroup", usual.group),
                          hbs_flags(from, "cMask", usual.mask)};
}

void hbs_color(element from, carom_color color) {
    const cJSON *value = hbs_get(from, "color");
    const char *text = to_word(value);
    text += text[0] == '#';
    unsigned long rgb = 0;
    if (strcasecmp(text, "transparent") == 0 || strcmp(text, "-1") == 0) {
        snprintf(color, sizeof(carom_color), "%s", STADIUM_CLEAR);
        return;
    }
    if (cJSON_IsArray(value)) {
        for (int i = 0; i < 3; i++) {
            const double level = to_number(from.place, cJSON_GetArrayItem(value, i), 0);
            rgb = rgb << 8 | (unsigned long)fmax(0, fmin(level, 255));
        }
    } else if (strspn(text, "0123456789abcdefABCDEF") > 0) {
        rgb = strtoul(text, NULL, 16);
    } else {
        from.place->notes[NOTE_UNREADABLE] +=
            value && !(cJSON_IsString(value) && !value->valuestring[0]);
        return;
    }
    snprintf(color, sizeof(carom_color), "#%06lx", rgb & 0xffffff);
}
