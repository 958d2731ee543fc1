#include "tests/support/physics.h"

#include <stdlib.h>

long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

void check_between(double value, double low, double high, const char *text, const char *file,
                   int line) {
    if (value >= low && value <= high) return;
    print_error("%s is %.17g, outside [%.17g, %.17g]\n", text, value, low, high);
    _fail(file, line);
}

// One scratch serves every world of a suite, which tests that it carries nothing between them.
carom_events step_once(carom_world *world) {
    static carom_scratch *scratch;
    if (!scratch) scratch = carom_scratch_create();
    carom_events events;
    MUST(carom_world_step(world, scratch, true, &events));
    return events;
}

int count_events(carom_world *world, int ticks, carom_event_type type) {
    int count = 0;
    for (int tick = 0; tick < ticks; tick++) {
        const carom_events events = step_once(world);
        for (size_t i = 0; i < events.count; i++) count += events.items[i].type == type;
    }
    return count;
}

void step_times(carom_world *world, int ticks) {
    for (int tick = 0; tick < ticks; tick++) step_once(world);
}

carom_world *open_world(double gravity) {
    carom_world_def def = table_def(100, 100);
    def.border = false;
    def.gravity = carom_vec(0, gravity);
    return world_from(def);
}

carom_ball ball_at(const carom_world *world, size_t index) {
    return carom_world_ball_at(world, index);
}

double speed_at(const carom_world *world, size_t index) {
    return carom_length(ball_at(world, index).velocity);
}

double total_energy(const carom_world *world) {
    const carom_totals totals = carom_world_totals(world);
    return totals.kinetic_energy + totals.potential_energy;
}

void steer(carom_world *world, carom_id bat, double x, double y) {
    MUST(carom_bat_set_target(world, bat, carom_vec(x, y)));
}

double gap_to_bat(const carom_world *world, size_t ball, size_t bat) {
    const carom_ball a = ball_at(world, ball);
    const carom_bat b = carom_world_bat_at(world, bat);
    return carom_length(carom_sub(a.position, b.position)) - a.radius - b.radius;
}
