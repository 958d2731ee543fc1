// Worlds with friction and joints, for the same users as worlds.h and under the same rules.
#ifndef TESTS_SUPPORT_MECHANISMS_H
#define TESTS_SUPPORT_MECHANISMS_H

#include "tests/support/worlds.h"

void set_ball(carom_world *world, carom_id id, carom_property property, double value);

/// Gives every ball this coefficient of friction, and returns the world.
carom_world *roughened(carom_world *world, double friction);

/// Rods as long as their ends are apart when they are added.
carom_joint_def rod_def(carom_id from, carom_id to);
carom_joint_def tether_def(carom_id from, double x, double y);
carom_id put_joint(carom_world *world, carom_joint_def def);

/// Chains of rods that hang from points of their own, out of each other's reach. Each starts
/// straight, up to 60 degrees from the vertical. Gravity is 10.
enum { CHAIN_LINKS = 10 };
#define LINK_LENGTH 0.6
carom_world *chains_world(dice *d, int chains);

/// How far the worst rigid joint is out of its range, as a share of its greatest length.
double worst_stretch(const carom_world *world);

/// Gives most balls of a random world friction, spin and an inertia, and with `drag` some that too.
void roughen_randomly(dice *d, carom_world *world, double scale, bool drag);

enum random_joints { WITH_RODS = 1, WITH_ROPES = 2, WITH_SPRINGS = 4, WITH_ANCHORS = 8 };

/// Joins balls of a random world to near ones, in chains, trees and loops. None starts stretched.
void join_randomly(dice *d, carom_world *world, double scale, unsigned kinds);

#endif
