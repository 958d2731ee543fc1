"""Environments whose rooms a fleet moves while they play."""

import sys
from pathlib import Path

import numpy as np

from carom.envs import CaromVectorEnv

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))
from fleet_support import FleetTest, is_member, rooms_of  # noqa: E402
from support import DUEL, LOOPBACK, PATIENCE, wait_for  # noqa: E402


class Moves(FleetTest):
    def test_episodes_go_on_as_if_nothing_had_happened(self):
        home = self.node()
        # Steps are long, so that rooms move in the middle of one.
        options = {"num_envs": 8, "scene": DUEL, "opponent": "random", "ticks_per_step": 600,
                   "max_steps": 7}
        moved = CaromVectorEnv(server=(LOOPBACK, home.port), **options)
        self.addCleanup(moved.close)
        still = CaromVectorEnv(**options)
        self.addCleanup(still.close)
        np.testing.assert_array_equal(moved.reset(seed=1)[0], still.reset(seed=1)[0])

        def step():
            actions = moved.action_space.sample()
            for got, want in zip(moved.step(actions)[:4], still.step(actions)):
                np.testing.assert_array_equal(got, want)

        for _ in range(2):
            away = self.node()
            wait_for(lambda: is_member(away), "the next node")
            home.process.terminate()
            while home.process.poll() is None:
                step()
            self.assertEqual(home.process.wait(PATIENCE), 0)
            step()
            self.assertEqual(rooms_of(away), 8)
            home = away
