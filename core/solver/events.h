// The events of a step.
#ifndef CAROM_SOLVER_EVENTS_H
#define CAROM_SOLVER_EVENTS_H

#include "core/solver/discs.h"

void carom_events_add(step *s, const carom_event *event);

/// Reports the goals and pockets on a straight piece of a ball's path, between two times.
void carom_events_trace(step *s, carom_id id, carom_vec2 from, carom_vec2 to, double start,
                        double end);

/// Counts, up to `budget`, the work of tracing the paths as they stand, if it could come to that.
/// Tracing cannot be cut short once the balls have moved, or goals would be lost.
void carom_events_estimate(step *s, uint64_t budget);

/// These do the same for zones. The piece runs from the origin of the ball's present path.
void carom_visits_trace(step *s, uint32_t slot, carom_vec2 to, double end);
void carom_visits_estimate(step *s, uint64_t budget);

void carom_events_sort(step *s);

#endif
