// The events of a step: finding goals and pockets along a path, and keeping all in order of time.
#include <string.h>

#include "core/solver/events.h"

void carom_events_add(step *s, const carom_event *event) {
    if (!ARRAY_MAKE_ROOM(s->events)) {
        s->out_of_memory = true;
        return;
    }
    const uint32_t at = s->events.count++;
    if (at > 0 && event->time < s->events.items[at - 1].time) s->events_unsorted = true;
    s->events.items[at] = *event;
}

// A crossing counts on the piece that reaches the line, and not on the one that leaves it. Each
// piece starts on the very bits where the last one ended, and orientation is exact, so none is
// counted twice or missed.
static bool crosses_goal(const sensor *goal, carom_vec2 from, carom_vec2 to, double *share) {
    if (carom_orient(goal->from, goal->to, from) == 0.0) return false;
    const carom_intersection crossing = carom_intersect(from, to, goal->from, goal->to);
    *share = crossing.t_first;
    return crossing.meet == CAROM_MEET_POINT;
}

/// Whether the piece passes through an end of the goal that is also an end of an earlier goal,
/// which then has the crossing.
static bool crosses_at_joint(const carom_world *world, const sensor *goal, carom_vec2 from,
                             carom_vec2 to) {
    const carom_vec2 end = carom_orient(from, to, goal->from) == 0.0 ? goal->from : goal->to;
    if (carom_orient(from, to, end) != 0.0) return false;
    tree_search search = tree_search_box(&world->sensor_tree, box_around(end, 0.0));
    for (int32_t i = 0; tree_next(&search, &i);) {
        const sensor *other = &world->sensors.items[i];
        if (other->radius > 0.0 || other->id >= goal->id) continue;
        const carom_vec2 far = vec_equal(goal->from, end) ? goal->to : goal->from;
        const bool joined = (vec_equal(other->from, end) && !vec_equal(other->to, far)) ||
                            (vec_equal(other->to, end) && !vec_equal(other->from, far));
        double share = 0.0;
        if (joined && crosses_goal(other, from, to, &share)) return true;
    }
    return false;
}

static bool in_pocket(const sensor *pocket, carom_vec2 point) {
    return length_squared(carom_sub(point, pocket->from)) <= square(pocket->radius);
}

static bool enters_pocket(const sensor *pocket, carom_vec2 from, carom_vec2 to, double *share) {
    if (in_pocket(pocket, from)) return false;
    const probe path = {.position = from, .velocity = carom_sub(to, from)};
    *share = lesser(time_to_circle(&path, pocket->from, pocket->radius), 1.0);
    if (in_pocket(pocket, to)) return true;
    // It may have gone in and out again, but then it is leaving by the end of the piece.
    return *share < 1.0 && carom_dot(carom_sub(to, pocket->from), path.velocity) > 0.0;
}

/// As next_wall, and for the same reason.
static bool next_sensor(step *s, tree_search *search, int32_t *index) {
    if (search->next >= search->tree->nodes.count) return false;
    if (s->work <= work_budget(s) / 2) return tree_next(search, index);
    return carom_tree_next_by_strip(search, index, &s->work);
}

void carom_events_trace(step *s, carom_id id, carom_vec2 from, carom_vec2 to, double start,
                        double end) {
    const carom_world *world = s->world;
    if (vec_equal(from, to)) return;
    tree_search search = tree_search_box(&world->sensor_tree, box_between(from, to));
    for (int32_t i = 0; next_sensor(s, &search, &i);) {
        const sensor *each = &world->sensors.items[i];
        const bool is_pocket = each->radius > 0.0;
        double share = 0.0;
        s->work += WORK_PER_TEST;
        if (is_pocket ? !enters_pocket(each, from, to, &share)
                      : !crosses_goal(each, from, to, &share) ||
                            crosses_at_joint(world, each, from, to)) {
            continue;
        }
        const carom_event event = {
            .type = is_pocket ? CAROM_EVENT_POCKET : CAROM_EVENT_GOAL,
            .ball = id,
            .other = each->id,
            .time = lesser((start + (end - start) * share) / world->dt, 1.0),
            .point = add_scaled(from, carom_sub(to, from), share),
        };
        carom_events_add(s, &event);
    }
}

void carom_events_estimate(step *s, uint64_t budget) {
    const carom_world *world = s->world;
    if ((uint64_t)world->sensors.count * s->discs.count * WORK_PER_TEST < budget) return;
    for (uint32_t slot = 0; slot < s->discs.count && s->work < budget; slot++) {
        if (vec_is_zero(velocity_of(s, slot))) continue;
        const carom_box path = box_between(origin_of(s, slot), position_at(s, slot, world->dt));
        tree_search search = tree_search_box(&world->sensor_tree, path);
        for (int32_t i = 0; next_sensor(s, &search, &i);) s->work += WORK_PER_TEST;
    }
}

static void merge(const carom_event *from, carom_event *to, size_t first, size_t middle,
                  size_t end) {
    for (size_t at = first, left = first, right = middle; at < end; at++) {
        const bool take_left =
            left < middle && (right == end || from[left].time <= from[right].time);
        to[at] = from[take_left ? left++ : right++];
    }
}

// A merge sort, because qsort may allocate, and orders ties differently from library to library.
void carom_events_sort(step *s) {
    const size_t count = s->events.count;
    if (!ARRAY_RESERVE(s->spare_events, s->events.capacity)) {
        s->out_of_memory = true;
        return;
    }
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t first = 0; first < count; first += 2 * run) {
            const size_t middle = first + run < count ? first + run : count;
            const size_t end = middle + run < count ? middle + run : count;
            merge(s->events.items, s->spare_events.items, first, middle, end);
        }
        memcpy(s->events.items, s->spare_events.items, count * sizeof(carom_event));
    }
}
