// Depths of overlap that mean something to the solver. Each is a share of the smaller radius of the
// two bodies, so that a scene behaves alike at every scale.
#ifndef CAROM_SOLVER_TOLERANCES_H
#define CAROM_SOLVER_TOLERANCES_H

/// Bodies that overlap by less than this are touching, and a scene may start so.
#define TOUCH_DEPTH 1e-9

/// A path that would cut no deeper than this is a miss. It lets a ball that touches one wall slide
/// past the end of the next.
#define GRAZE_DEPTH 2e-9

/// An approach of less than this in a tick is what rounding leaves of an inelastic impact.
#define CREEP_DEPTH 1e-12

/// Resting bodies sink into each other, but meet a hard core at this depth.
#define CORE_DEPTH 0.1

/// Motion never leads this deep, so one of the bodies must have been put there.
#define TANGLE_DEPTH 0.15

#endif
