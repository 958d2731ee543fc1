// The values in a .hbs file, read as forgivingly as HaxBall does, and more so: one that makes no
// sense is counted in the stadium's notes and replaced, never refused.
#ifndef CAROM_HAXBALL_VALUES_H
#define CAROM_HAXBALL_VALUES_H

#include "protocol/haxball/model.h"

/// An object of the file, and the trait that fills its gaps. Either may be NULL.
typedef struct element {
    stadium *place;
    const struct cJSON *own, *trait;
} element;

/// The first item of a list, or NULL for anything else.
const struct cJSON *hbs_first_item(const struct cJSON *list);

/// As in JavaScript, the last of two equal keys counts. null is the same as absent.
const struct cJSON *hbs_member(const struct cJSON *object, const char *key);

/// The element's own value, or else its trait's.
const struct cJSON *hbs_get(element from, const char *key);

/// Gives "" for anything but a string.
const char *hbs_text(element from, const char *key);

/// Counts a value that had to be changed.
double hbs_clamp(stadium *place, double value, double least, double most);

double hbs_number(element from, const char *key, double otherwise);
double hbs_length(element from, const char *key, double otherwise);
double hbs_bounce(element from, double otherwise);
double hbs_damping(element from, double otherwise);

/// Zero if absent. Each coordinate is clamped to `most` either way.
carom_vec2 hbs_vector(element from, const char *key, double most);
carom_vec2 hbs_to_vector(stadium *place, const struct cJSON *value, double most);

uint32_t hbs_flags(element from, const char *key, uint32_t otherwise);
carom_layers hbs_layers(element from, carom_layers usual);

/// Leaves `color` as it is unless the element has one that can be read.
void hbs_color(element from, carom_color color);

#endif
