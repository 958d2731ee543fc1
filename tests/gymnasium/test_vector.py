"""The vector environment, held to Gymnasium's own SyncVectorEnv of single environments."""

import gc
import sys
import unittest
from unittest import mock

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from carom import Client, Server
from carom.envs import CaromEnv, CaromParallelEnv, CaromVectorEnv
from test_envs import ROLLING


def flatten(infos):
    for key, value in infos.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in flatten(value))
        else:
            yield key, value


class VectorTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-cpu", "1")
        cls.addClassCleanup(cls.server.close)

    def make(self, **options):
        env = gymnasium.make_vec("Carom-v0", 3, opponent="random", **options)
        self.addCleanup(env.close)
        return env

    def make_both(self, mode=AutoresetMode.NEXT_STEP, **options):
        return (
            self.make(autoreset_mode=mode, **options),
            self.make(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options),
        )

    def assert_same(self, pair, call):
        ours, theirs = map(call, pair)
        np.testing.assert_equal(ours[:-1], theirs[:-1])
        self.assertEqual([x.dtype for x in ours[:-1]], [x.dtype for x in theirs[:-1]])
        self.assertEqual(*(
            {key: repr(value) for key, value in flatten(each[-1])} for each in (ours, theirs)
        ))
        return ours

    def test_every_autoreset_mode_under_a_time_limit(self):
        for mode in AutoresetMode:
            pair = self.make_both(mode, max_episode_steps=4)
            self.assertIs(pair[0].metadata["autoreset_mode"], mode)
            self.assert_same(pair, lambda env: env.reset(seed=3))
            ends = 0
            for step in range(14):
                actions = pair[0].action_space.sample()
                truncated = self.assert_same(pair, lambda env: env.step(actions))[3]
                ends += truncated.sum()
                # One reset out of turn makes the rooms' episodes end at different steps.
                mask = np.array([False, True, False]) if step == 1 else truncated
                if step == 1 or (mode is AutoresetMode.DISABLED and mask.any()):
                    self.assert_same(pair, lambda env: env.reset(options={"reset_mask": mask}))
            self.assertGreaterEqual(ends, 6)

    def test_a_goal_at_the_time_limit_both_terminates_and_truncates(self):
        pair = self.make_both(AutoresetMode.DISABLED, scene=ROLLING, ticks_per_step=40,
                              max_episode_steps=1)
        self.assert_same(pair, lambda env: env.reset(seed=1))
        _, _, terminated, truncated, _ = self.assert_same(pair, lambda e: e.step(np.zeros((3, 2))))
        self.assertTrue(terminated.all() and truncated.all())
        with self.assertRaisesRegex(RuntimeError, "call reset"):
            pair[0].step(np.zeros((3, 2)))

    def test_seeds_in_any_sequence_and_none_keeps_a_stream(self):
        pair = self.make_both()
        for seed in (7, (4, 5, 6), [None, 9, None], range(3), None, (None, None, None)):
            self.assert_same(pair, lambda env: env.reset(seed=seed))
        for seed in (np.int64(7), np.array([7, 8, 9])):
            np.testing.assert_equal(pair[0].reset(seed=seed)[0], pair[1].reset(seed=7)[0])

    def test_a_seed_reaches_np_random(self):
        env = self.make()
        for seed in (7, (None, 7, 1)):
            env.reset(seed=seed)
            self.assertEqual(env.np_random_seed, 7)
            self.assertEqual(env.np_random.random(), np.random.default_rng(7).random())

    def test_is_made_again_from_its_spec_and_takes_wrappers(self):
        env = RecordEpisodeStatistics(gymnasium.make_vec(self.make(max_episode_steps=2).spec))
        self.addCleanup(env.close)
        env.reset(seed=1)
        infos = [env.step(env.action_space.sample())[4] for _ in range(2)]
        self.assertEqual(infos[1]["episode"]["l"].tolist(), [2, 2, 2])

    def test_a_bad_reset_is_named_and_changes_nothing(self):
        pair = self.make_both()
        self.assert_same(pair, lambda env: env.reset(seed=1))
        for cause, arguments in {
            "2 seeds": {"seed": (1, 2)},
            "negative": {"seed": (1, 2, -3)},
            "shape": {"seed": 5, "options": {"reset_mask": [True]}},
            "'mask'.*'reset_mask'": {"seed": 5, "options": {"mask": [True] * 3}},
        }.items():
            self.assertRaisesRegex(ValueError, cause, pair[0].reset, **arguments)
        self.assert_same(pair, lambda env: env.reset())

    def test_the_other_environments_name_an_unknown_reset_option(self):
        with CaromEnv(server=self.server) as env:
            self.assertRaisesRegex(ValueError, "'speed'", env.reset, options={"speed": 2})
        env = CaromParallelEnv(server=self.server)
        self.addCleanup(env.close)
        self.assertWarnsRegex(UserWarning, "'speed'", env.reset, options={"speed": 2})

    def test_a_bad_option_raises_one_error(self):
        cases = [{"episode": "set"}, {"colour": 1}, {"num_envs": 0}, {"max_episode_steps": 0},
                 {"autoreset_mode": "never"}, {"opponent": "brutal"}]
        with mock.patch.object(sys, "unraisablehook") as second_error:
            for options in cases:
                env = CaromVectorEnv.__new__(CaromVectorEnv)
                with self.assertRaises((TypeError, ValueError)):
                    env.__init__(server=self.server, **options)
                env.close()
            gc.collect()
        second_error.assert_not_called()

    def test_without_the_engine_it_has_a_server_until_it_is_dropped(self):
        with mock.patch("carom.native.ENGINE", "none.so"):
            with self.assertWarnsRegex(RuntimeWarning, "make python-engine"):
                env = CaromEnv()
        client = env._games.rooms[0].client
        self.addCleanup(client.close)
        del env
        gc.collect()
        self.assertRaises(ConnectionRefusedError, Client, *client._front)
