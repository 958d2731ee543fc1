// Throughout, a NULL value is a member that is absent.
#include "protocol/patterns/pattern.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/fields.h"

enum { EXCERPT_SIZE = 80 };

static pattern_result match(pattern_matcher *matcher, const cJSON *pattern, const cJSON *value);

static bool is_word(const cJSON *pattern, const char *word) {
    const char *text = cJSON_GetStringValue(pattern);
    return text && strcmp(text, word) == 0;
}

// ---- Saying why ---------------------------------------------------------------------------------

static void excerpt(const cJSON *value, char text[EXCERPT_SIZE]) {
    buffer whole = {0};
    if (value) json_append_value(&whole, value);
    json_excerpt(text, EXCERPT_SIZE, whole.data ? whole.data : "nothing");
    buffer_release(&whole);
}

/// Says "expected RELATION WANTED, found VALUE". `wanted` may be NULL if the relation says it all.
static pattern_result differs(pattern_matcher *matcher, const char *relation, const cJSON *wanted,
                              const cJSON *value) {
    char wanted_text[EXCERPT_SIZE] = "", value_text[EXCERPT_SIZE];
    if (wanted) excerpt(wanted, wanted_text);
    excerpt(value, value_text);
    fields_fail(&(field_reader){.error = &matcher->why}, NULL, "expected %s%s, found %s", relation,
                wanted_text, value_text);
    return PATTERN_DIFFERS;
}

/// Puts a key, or else an index, before the place of a difference, as the search unwinds.
static pattern_result under(pattern_matcher *matcher, const char *key, int index,
                            pattern_result result) {
    if (result == PATTERN_MATCHED) return result;
    const char *inner = matcher->why.place, *dot = inner[0] && inner[0] != '[' ? "." : "";
    char place[2 * sizeof matcher->why.place];
    if (key) snprintf(place, sizeof place, "%s%s%s", key, dot, inner);
    if (!key) snprintf(place, sizeof place, "[%d]%s%s", index, dot, inner);
    json_excerpt(matcher->why.place, sizeof matcher->why.place, place);
    return result;
}

// ---- Plain values -------------------------------------------------------------------------------

static bool equal(const cJSON *a, const cJSON *b, double tolerance) {
    if (!b || (a->type & 0xff) != (b->type & 0xff)) return false;
    if (cJSON_IsNumber(a)) return fabs(a->valuedouble - b->valuedouble) <= tolerance;
    if (cJSON_IsString(a)) return is_word(b, a->valuestring);
    const cJSON *item = a->child, *other = b->child;
    for (; item && other; item = item->next, other = other->next) {
        const cJSON *twin =
            item->string ? cJSON_GetObjectItemCaseSensitive(b, item->string) : other;
        if (!equal(item, twin, tolerance)) return false;
    }
    return !item && !other;
}

static pattern_result match_equal(pattern_matcher *matcher, const cJSON *pattern,
                                  const cJSON *value) {
    json_error fault;
    cJSON *wanted = variables_fill(matcher->scope, pattern, &fault);
    if (!wanted) {
        matcher->why = fault;
        return PATTERN_FAULTY;
    }
    const bool same = equal(wanted, value, matcher->tolerance);
    const pattern_result result = same ? PATTERN_MATCHED : differs(matcher, "", wanted, value);
    cJSON_Delete(wanted);
    return result;
}

static pattern_result capture(pattern_matcher *matcher, const char *name, const cJSON *value) {
    if (!value) return differs(matcher, "a value", NULL, value);
    if (variables_set(matcher->scope, name, value, matcher->line)) return PATTERN_MATCHED;
    matcher->why = (json_error){.cause = "out of memory"};
    return PATTERN_FAULTY;
}

static bool is_name(const char *text) {
    return text && text[0] && variables_name_length(text) == strlen(text);
}

static pattern_result match_text(pattern_matcher *matcher, const cJSON *pattern,
                                 const cJSON *value) {
    const char *text = pattern->valuestring;
    if (is_word(pattern, "$any")) {
        return value ? PATTERN_MATCHED : differs(matcher, "a value", NULL, value);
    }
    if (is_word(pattern, "$absent")) {
        return value ? differs(matcher, "nothing", NULL, value) : PATTERN_MATCHED;
    }
    if (text[0] == '$' && is_name(text + 1) && !variables_get(matcher->scope, text + 1)) {
        return capture(matcher, text + 1, value);
    }
    return match_equal(matcher, pattern, value);
}

// ---- Operators ----------------------------------------------------------------------------------
// Each gets its own member of the pattern, whose key is its name.

static pattern_result read_number(pattern_matcher *matcher, const cJSON *term, double *number) {
    cJSON *filled = variables_fill(matcher->scope, term, &matcher->why);
    const bool known = cJSON_IsNumber(filled);
    *number = cJSON_GetNumberValue(filled);
    if (filled && !known) differs(matcher, "a number to compare with", NULL, filled);
    cJSON_Delete(filled);
    return known ? PATTERN_MATCHED : PATTERN_FAULTY;
}

static pattern_result match_bound(pattern_matcher *matcher, const cJSON *term, const cJSON *value) {
    double bound;
    if (read_number(matcher, term, &bound) != PATTERN_MATCHED) return PATTERN_FAULTY;
    const bool above = term->string[1] == 'g', or_equal = term->string[3] == 'e';
    const double number = cJSON_GetNumberValue(value); // NaN, unless it is a number.
    if ((above ? number > bound : number < bound) || (or_equal && number == bound)) {
        return PATTERN_MATCHED;
    }
    static const char *const relations[2][2] = {{"below ", "at most "}, {"above ", "at least "}};
    const cJSON wanted = {.type = cJSON_Number, .valuedouble = bound};
    return differs(matcher, relations[above][or_equal], &wanted, value);
}

/// $within has set the tolerance for its whole object already.
static pattern_result match_within(pattern_matcher *matcher, const cJSON *term,
                                   const cJSON *value) {
    (void)matcher, (void)term, (void)value;
    return PATTERN_MATCHED;
}

static pattern_result match_not(pattern_matcher *matcher, const cJSON *term, const cJSON *value) {
    const size_t known = matcher->scope->count;
    const pattern_result result = match(matcher, term, value);
    variables_truncate(matcher->scope, known);
    if (result == PATTERN_MATCHED) return differs(matcher, "anything but ", term, value);
    return result == PATTERN_DIFFERS ? PATTERN_MATCHED : result;
}

// As match, but a difference leaves no captures behind.
pattern_result pattern_match(pattern_matcher *matcher, const cJSON *pattern, const cJSON *message) {
    const size_t known = matcher->scope->count;
    const pattern_result result = match(matcher, pattern, message);
    if (result != PATTERN_MATCHED) variables_truncate(matcher->scope, known);
    return result;
}

static pattern_result match_or(pattern_matcher *matcher, const cJSON *term, const cJSON *value) {
    for (const cJSON *option = term->child; option; option = option->next) {
        const pattern_result result = pattern_match(matcher, option, value);
        if (result != PATTERN_DIFFERS) return result;
    }
    return differs(matcher, "one of ", term, value);
}

static pattern_result match_part_of_text(pattern_matcher *matcher, const cJSON *term,
                                         const cJSON *value) {
    cJSON *part = variables_fill(matcher->scope, term, &matcher->why);
    if (!part) return PATTERN_FAULTY;
    const bool found = cJSON_IsString(part) && strstr(value->valuestring, part->valuestring);
    const pattern_result result =
        found ? PATTERN_MATCHED : differs(matcher, "text that contains ", part, value);
    cJSON_Delete(part);
    return result;
}

static pattern_result match_contains(pattern_matcher *matcher, const cJSON *term,
                                     const cJSON *value) {
    if (cJSON_IsString(value)) return match_part_of_text(matcher, term, value);
    for (const cJSON *item = cJSON_IsArray(value) ? value->child : NULL; item; item = item->next) {
        const pattern_result result = pattern_match(matcher, term, item);
        if (result != PATTERN_DIFFERS) return result;
    }
    return differs(matcher, "something that contains ", term, value);
}

static pattern_result match_every(pattern_matcher *matcher, const cJSON *term, const cJSON *value) {
    if (!cJSON_IsArray(value)) return differs(matcher, "a list", NULL, value);
    int index = 0;
    for (const cJSON *item = value->child; item; item = item->next, index++) {
        const pattern_result result = match(matcher, term, item);
        if (result != PATTERN_MATCHED) return under(matcher, NULL, index, result);
    }
    return PATTERN_MATCHED;
}

static pattern_result match_length(pattern_matcher *matcher, const cJSON *term,
                                   const cJSON *value) {
    const bool is_text = cJSON_IsString(value);
    if (!is_text && !cJSON_IsArray(value) && !cJSON_IsObject(value)) {
        return differs(matcher, "something with a length", NULL, value);
    }
    const double count = is_text ? (double)strlen(value->valuestring) : cJSON_GetArraySize(value);
    const cJSON length = {.type = cJSON_Number, .valuedouble = count};
    return under(matcher, term->string, 0, match(matcher, term, &length));
}

static const char *type_name(const cJSON *value) {
    return cJSON_IsNumber(value)   ? "number"
           : cJSON_IsString(value) ? "string"
           : cJSON_IsBool(value)   ? "boolean"
           : cJSON_IsArray(value)  ? "array"
           : cJSON_IsObject(value) ? "object"
                                   : "null";
}

static pattern_result match_type(pattern_matcher *matcher, const cJSON *term, const cJSON *value) {
    if (value && is_word(term, type_name(value))) return PATTERN_MATCHED;
    return differs(matcher, "a value of type ", term, value);
}

static pattern_result match_as(pattern_matcher *matcher, const cJSON *term, const cJSON *value) {
    return capture(matcher, term->valuestring, value);
}

static bool takes_bound(const cJSON *term) {
    return cJSON_IsNumber(term) || (cJSON_IsString(term) && term->valuestring[0] == '$');
}

static bool takes_distance(const cJSON *term) {
    return cJSON_GetNumberValue(term) >= 0;
}

static bool takes_list(const cJSON *term) {
    return cJSON_IsArray(term);
}

static bool takes_type(const cJSON *term) {
    static const char *const names[] = {"number", "string", "boolean", "array", "object", "null"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (is_word(term, names[i])) return true;
    }
    return false;
}

static bool takes_name(const cJSON *term) {
    return is_name(cJSON_GetStringValue(term));
}

typedef struct operator_row {
    const char *name;
    pattern_result (*match)(pattern_matcher *matcher, const cJSON *term, const cJSON *value);
    bool (*takes)(const cJSON *term); ///< NULL for anything.
    const char *argument;
} operator_row;

static const operator_row *find_operator(const char *name) {
    static const operator_row rows[] = {
        {"$eq", match_equal, NULL, NULL},
        {"$gt", match_bound, takes_bound, "a number"},
        {"$gte", match_bound, takes_bound, "a number"},
        {"$lt", match_bound, takes_bound, "a number"},
        {"$lte", match_bound, takes_bound, "a number"},
        {"$within", match_within, takes_distance, "a number, 0 or more"},
        {"$not", match_not, NULL, NULL},
        {"$or", match_or, takes_list, "a list of patterns"},
        {"$contains", match_contains, NULL, NULL},
        {"$every", match_every, NULL, NULL},
        {"$length", match_length, NULL, NULL},
        {"$type", match_type, takes_type, "number, string, boolean, array, object or null"},
        {"$as", match_as, takes_name, "a variable's name, without the $"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (strcmp(rows[i].name, name) == 0) return &rows[i];
    }
    return NULL;
}

bool pattern_check(const cJSON *pattern, json_error *error) {
    field_reader reader = {.error = error};
    for (const cJSON *term = pattern->child; term; term = term->next) {
        if (term->string && term->string[0] == '$') {
            const operator_row *row = find_operator(term->string);
            if (!row) return fields_fail(&reader, term->string, "no such operator");
            if (row->takes && !row->takes(term))
                return fields_fail(&reader, row->name, "takes %s", row->argument);
        }
        if (!pattern_check(term, error)) return false;
    }
    return true;
}

// ---- Lists and objects --------------------------------------------------------------------------

static pattern_result match_list(pattern_matcher *matcher, const cJSON *pattern,
                                 const cJSON *value) {
    if (!value || !cJSON_IsArray(value)) return differs(matcher, "a list", NULL, value);
    const cJSON *item = value->child;
    int index = 0;
    for (const cJSON *term = pattern->child; term; term = term->next, index++) {
        if (!term->next && is_word(term, "...")) return PATTERN_MATCHED;
        const pattern_result result = match(matcher, term, item);
        if (result != PATTERN_MATCHED) return under(matcher, NULL, index, result);
        if (item) item = item->next;
    }
    if (!item) return PATTERN_MATCHED;
    return under(matcher, NULL, index, differs(matcher, "the end of the list", NULL, item));
}

static pattern_result match_member(pattern_matcher *matcher, const cJSON *term,
                                   const cJSON *value) {
    const char *key = term->string;
    if (key[0] == '$') return find_operator(key)->match(matcher, term, value);
    if (cJSON_IsArray(value) && isdigit((unsigned char)key[0])) {
        const int index = (int)fmin(strtod(key, NULL), INT32_MAX);
        return under(matcher, NULL, index, match(matcher, term, cJSON_GetArrayItem(value, index)));
    }
    if (!cJSON_IsObject(value)) return differs(matcher, "an object", NULL, value);
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(value, key);
    return under(matcher, key, 0, match(matcher, term, member));
}

static pattern_result match_object(pattern_matcher *matcher, const cJSON *pattern,
                                   const cJSON *value) {
    if (!pattern->child && !cJSON_IsObject(value))
        return differs(matcher, "an object", NULL, value);
    const double outer_tolerance = matcher->tolerance;
    const cJSON *within = cJSON_GetObjectItemCaseSensitive(pattern, "$within");
    if (within) matcher->tolerance = within->valuedouble;

    pattern_result result = PATTERN_MATCHED;
    for (const cJSON *term = pattern->child; term && result == PATTERN_MATCHED; term = term->next) {
        result = match_member(matcher, term, value);
    }
    matcher->tolerance = outer_tolerance;
    return result;
}

static pattern_result match(pattern_matcher *matcher, const cJSON *pattern, const cJSON *value) {
    if (cJSON_IsObject(pattern)) return match_object(matcher, pattern, value);
    if (cJSON_IsArray(pattern)) return match_list(matcher, pattern, value);
    if (cJSON_IsString(pattern)) return match_text(matcher, pattern, value);
    return match_equal(matcher, pattern, value);
}
