"""The training environments. These need Gymnasium: see `make test-gymnasium`."""

import subprocess
import sys
import unittest
import warnings
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

from carom import CaromError, Client, Server
from carom.envs import CaromEnv, CaromParallelEnv, CaromVectorEnv, Side, play

PACKAGE = Path(__file__).resolve().parents[2] / "clients" / "python"

# The ball rolls into the right-hand goal, and no bat can reach it.
ROLLING = {
    "size": [100, 100],
    "balls": [{"x": 50, "y": 90, "vx": 60, "radius": 2}],
    "bats": [
        {"x": 10, "y": 20, "radius": 5, "area": [0, 0, 50, 50], "team": "left"},
        {"x": 90, "y": 20, "radius": 5, "area": [50, 0, 100, 50], "team": "right"},
    ],
    "goals": [{"from": [80, 0], "to": [80, 100], "team": "left"}],
}


class EnvironmentTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-cpu", "1")
        cls.addClassCleanup(cls.server.close)

    def make(self, kind, *args, **options):
        env = kind(*args, server=self.server, **options)
        self.addCleanup(env.close)
        return env

    def test_passes_gymnasiums_own_check(self):
        cases = [
            {},
            {"opponent": "random"},
            {"scene": "breakout"},
            {"scene": "pool"},
            {"scene": "doubles", "opponent": "hard", "episode": "match"},
        ]
        for options in cases:
            with self.subTest(**options), warnings.catch_warnings():
                warnings.simplefilter("error", UserWarning)
                with gymnasium.make("Carom-v0", **options) as env:
                    check_env(env.unwrapped)

    def test_a_goal_ends_the_episode_and_rewards_each_side(self):
        env = self.make(CaromParallelEnv, scene=ROLLING, ticks_per_step=20)
        env.reset()
        still = dict.fromkeys(env.agents, (0, 0))
        self.assertEqual(env.step(still)[1], {"bat_0": 0, "bat_1": 0})
        _, rewards, terminated, truncated, _ = env.step(still)
        self.assertEqual(rewards, {"bat_0": 1, "bat_1": -1})
        self.assertTrue(all(terminated.values()) and not any(truncated.values()))
        self.assertEqual(env.agents, [])

    def test_both_sides_see_the_same_game(self):
        env = self.make(CaromParallelEnv, scene=ROLLING)
        env.reset()
        seen, *_ = env.step(dict.fromkeys(env.agents, (-1, 1)))
        np.testing.assert_allclose(seen["bat_0"][:8], seen["bat_1"][:8], atol=1e-6)
        np.testing.assert_allclose(seen["bat_0"][:2], (-0.9, -0.1), atol=1e-6)
        np.testing.assert_allclose(seen["bat_0"][8:], seen["bat_1"][8:] * (-1, 1, -1, 1))

    def test_the_reward_and_the_opponent_can_be_functions(self):
        env = self.make(
            CaromEnv,
            scene=ROLLING,
            max_steps=2,
            opponent=lambda seen: (-1, -1),
            reward=lambda before, after, side: after["bats"][1]["x"] - before["bats"][1]["x"],
        )
        env.reset()
        self.assertEqual(env.step((0, 0))[1:4], (5, False, False))
        self.assertEqual(env.step((0, 0))[1:4], (0, False, True))

    def test_each_room_of_a_vector_plays_as_a_single_environment(self):
        for opponent in ("medium", "random"):
            options = {"opponent": opponent, "max_steps": 25}
            vector = self.make(CaromVectorEnv, 3, **options)
            make_one = [lambda: CaromEnv(server=self.server, **options)] * 3
            singles = gymnasium.vector.SyncVectorEnv(make_one)
            self.addCleanup(singles.close)
            np.testing.assert_array_equal(vector.reset(seed=5)[0], singles.reset(seed=5)[0])
            vector.action_space.seed(1)
            for _ in range(120):
                actions = vector.action_space.sample()
                for got, want in zip(vector.step(actions)[:4], singles.step(actions)):
                    np.testing.assert_array_equal(got, want)

    def test_observations_from_text_are_those_of_the_parsed_state(self):
        for scene in ("air-hockey", "doubles", "pool"):
            env = self.make(CaromEnv, scene=scene, opponent="hard", episode="match")
            env.reset(seed=1)
            side = Side(env.scene, 0)
            for _ in range(200):
                seen, *_ = env.step(env.action_space.sample())
                np.testing.assert_array_equal(seen, side.observe(env.state))

    def test_a_mask_resets_only_some_rooms(self):
        vector = self.make(CaromVectorEnv, 2)
        start, _ = vector.reset(seed=1)
        moved, *_ = vector.step(np.ones((2, 2)))
        seen, _ = vector.reset(seed=1, options={"reset_mask": np.array([False, True])})
        np.testing.assert_array_equal(seen, [moved[0], start[1]])
        self.assertFalse(np.array_equal(moved[0], start[0]))

    def test_bad_input_is_named_and_loses_nothing(self):
        with self.assertRaisesRegex(CaromError, "no_such_scene"):
            CaromEnv(scene="nothing")
        with self.assertRaisesRegex(ValueError, "opponent"):
            CaromEnv(opponent="brutal", server=self.server)
        env = self.make(CaromEnv)
        env.reset()
        with self.assertRaisesRegex(ValueError, "finite"):
            env.step((np.nan, 0))
        env.step((0, 0))
        self.assertEqual(env.state["tick"], 4)

    def test_a_policy_plays_a_match_in_real_time(self):
        scene = {**ROLLING, "tick_rate": 120, "match": {"points": 1, "countdown": 0}}
        seen = []
        with Client(*self.server.address, timeout=20) as person, \
                Client(*self.server.address, timeout=20) as client:
            person.join("live", scene=scene)
            client.join("live")
            result = play(lambda observation: seen.append(observation) or (-1, 1), client)
        self.assertEqual(result["winner"], "left")
        # It has the right-hand bat, and sees it go to its own corner on the left.
        np.testing.assert_allclose(seen[-1][:2], (-0.9, -0.1), atol=1e-4)


class ExampleTest(unittest.TestCase):
    def test_the_example_runs(self):
        command = [
            sys.executable,
            PACKAGE / "examples/learn.py",
            "--generations",
            "1",
            "--steps",
            "300",
        ]
        self.assertRegex(subprocess.check_output(command, text=True), r"after: \d+ goals to \d+")
