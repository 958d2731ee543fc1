// The thresholds that several phases share. Each depth is a share of the smaller radius of the two
// bodies, so that a scene behaves alike at every scale.
#ifndef CAROM_SOLVER_TOLERANCES_H
#define CAROM_SOLVER_TOLERANCES_H

/// Bodies that overlap by less than this are touching, and a scene may start so.
#define TOUCH_DEPTH 1e-9

/// A path that would cut no deeper than this is a miss. It lets a ball that touches one wall slide
/// past the end of the next.
#define GRAZE_DEPTH 2e-9

/// An approach of less than this in a tick is what rounding leaves of an inelastic impact.
#define CREEP_DEPTH 1e-12

/// A ball that ran out of impacts is in contact with whatever is this near.
#define JAMMED_DEPTH 0.05

/// Resting bodies sink into each other, but meet a hard core at this depth.
#define CORE_DEPTH 0.1

/// Motion never leads this deep, so one of the bodies was put there. They pass through each other.
#define PASS_DEPTH 0.15

/// A ball that moves for less than this share of a tick is getting nowhere.
#define STALL_SHARE 0.01

/// How many ticks a ball remembers the touch of a bat.
enum { TOUCH_TICKS = 8 };

/// Balls whose masses are within this ratio hold each other up with ease.
#define LIKE_MASS_RATIO 16.0

#endif
