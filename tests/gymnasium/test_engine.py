"""Games in the process: the same as in rooms, on any number of threads, and after a copy."""

import copy
import json
import pickle
import subprocess
import tempfile
import threading
import unittest
import warnings
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

from carom import CaromError, Server, native
from carom.envs import (
    CaromEnv, CaromParallelEnv, CaromVectorEnv, batched, built_in_scenes, engine,
)
from test_envs import ROLLING

SCENES = {name: engine.Original.load(name).scene for name in built_in_scenes()}
GAMES = [name for name, scene in SCENES.items() if scene["bats"] and "match" in scene]
COUNT = 'function on_tick() state.n = (state.n or 0) + 1\n%s end'
SCORING = COUNT % 'game.set_score{team = "left", score = state.n // 4}'
RANGES = {"balls": {"mass": (0.5, 2), "radius": (10, 25), "friction": (0, 0.5)},
          "bats[1]": {"restitution": (0.5, 1)}}


def is_slow(name):
    return any(bat.get("control") == "cue" for bat in SCENES[name]["bats"])


def chase(seen):
    return np.clip(2 * seen[..., 8:10] + (1, 0), -1, 1)


def touches(before, after, side):
    return sum(e["type"] == "hit" and (e["with"], e["other"]) == ("bat", side.bat)
               for e in after.get("events", ()))


class EngineTest(unittest.TestCase):
    def make(self, kind, *args, **options):
        env = kind(*args, **options)
        self.addCleanup(env.close)
        return env

    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def scripted(self, script):
        path = self.folder() / "mine.json"
        scene = json.dumps({**ROLLING, "goals": [], "rules": "count"})
        path.write_text(f"\ufeff// Mine\r\n{scene}")
        path.with_name("count.lua").write_text(script)
        return path

    def assert_same_play(self, first, second, steps):
        """Returns the rewards."""
        first.action_space.seed(1)
        rewards = []
        for step in range(steps):
            action = first.action_space.sample()
            got, want = first.step(action), second.step(action)
            np.testing.assert_equal(got, want, f"at step {step}")
            rewards.append(got[1])
        return np.array(rewards)


class BothPaths(EngineTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-cpu", "1")
        cls.addClassCleanup(cls.server.close)

    def compare(self, steps, rows=2, server=None, **options):
        here = self.make(CaromVectorEnv, rows, **options)
        there = self.make(CaromVectorEnv, rows, server=server or self.server, **options)
        self.assertEqual(here.observation_space, there.observation_space)
        self.assertEqual(here.action_space, there.action_space)
        np.testing.assert_equal(here.reset(seed=3), there.reset(seed=3))
        return self.assert_same_play(here, there, steps)

    def test_every_game(self):
        for name in GAMES:
            for opponent in "easy", "random":
                with self.subTest(name, opponent=opponent):
                    steps, ticks = (3, 30) if is_slow(name) else (90, 7)
                    self.compare(steps, 1, scene=name, opponent=opponent, ticks_per_step=ticks,
                                 max_steps=steps * 2 // 3)

    def test_goals_whole_matches_and_self_play(self):
        rewards = self.compare(150, 4, opponent="self", episode="match", ticks_per_step=50)
        self.assertTrue(rewards.any())
        np.testing.assert_equal(rewards[:, ::2], -rewards[:, 1::2])

    def test_functions_that_see_hits_one_game_at_a_time_or_all_at_once(self):
        each = self.compare(200, opponent=chase, reward=touches)
        whole = self.compare(200, opponent=batched(chase), reward=batched(lambda step: step.hits))
        self.assertGreater(each.sum(), 3)
        np.testing.assert_equal(each, whole)
        self.assertTrue(self.compare(200, reward=batched(lambda step: step.impulse)).any())

    def test_randomized_bodies_and_a_scene_for_each_game(self):
        self.compare(100, 3, scene=["air-hockey", "doubles"], randomize=RANGES, max_steps=30)

    def test_a_script_of_ones_own(self):
        path = self.scripted(SCORING)
        path.write_text(path.read_text().partition("\n")[2])
        with Server("--scenes", str(path.parent)) as server:
            rewards = self.compare(4, 1, server, scene=path, opponent="random")
        self.assertEqual(rewards.ravel().tolist(), [0, 1, 1, 1])

    def test_targets_of_any_size_are_rounded_as_on_the_wire(self):
        scene = {"size": [1e6, 1e-3], "bats": [{"x": 1, "y": 5e-4, "radius": 1e-9}]}
        pair = [self.make(CaromEnv, "random", scene=scene, server=s) for s in (None, self.server)]
        random = np.random.default_rng(1)
        for env in pair:
            env.reset(seed=1)
        for action in [*(10 ** random.uniform(-12, 0.3, (200, 2)) - 1), (2**-10, 2**-11)]:
            for env in pair:
                env.step(action)
            self.assertEqual(*(env.state["hash"] for env in pair))

    def test_what_a_room_cannot_do_is_explained(self):
        env = self.make(CaromEnv, server=self.server)
        self.assertRaisesRegex(TypeError, "leave out `server`", pickle.dumps, env)
        self.assertRaisesRegex(ValueError, "--data", CaromEnv, server=self.server, record=True)


class InProcess(EngineTest):
    def test_every_game_passes_gymnasiums_own_check(self):
        self.assertGreaterEqual(len(GAMES), 6)
        for name in GAMES:
            with self.subTest(name), warnings.catch_warnings():
                warnings.simplefilter("error", UserWarning)
                with gymnasium.make("Carom-v0", scene=name) as env:
                    check_env(env.unwrapped)

    def test_threads_change_nothing(self):
        pair = [self.make(CaromVectorEnv, 50, threads=n, max_steps=40) for n in (1, 3)]
        np.testing.assert_equal(*(env.reset(seed=1) for env in pair))
        self.assert_same_play(*pair, 100)

    def test_python_runs_during_a_step(self):
        env = self.make(CaromVectorEnv, 400, ticks_per_step=600, threads=1)
        env.reset(seed=1)
        stepping = threading.Thread(target=env.step, args=[np.zeros((400, 2))])
        stepping.start()
        counts = set()
        while stepping.is_alive():
            counts.add(int(env._games.steps.sum()))
        self.assertTrue(counts - {0, 400})

    def test_a_copy_goes_on_as_the_original_does_in_every_game(self):
        for name in GAMES:
            before, after = (1, 2) if is_slow(name) else (50, 60)
            with self.subTest(name):
                env = self.make(CaromVectorEnv, 2, "medium", scene=name, max_steps=before + 30)
                env.reset(seed=2)
                for twin in copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env)):
                    for _ in range(before):
                        env.step(env.action_space.sample())
                    self.assert_same_play(env, self.make(twin, env), after)

    def test_a_state_can_be_restored_again_and_again(self):
        for opponent in "hard", "random":
            env = self.make(CaromEnv, opponent, randomize=RANGES, reward=touches, episode="match")
            seen, _ = env.reset(seed=1)
            for _ in range(30):
                seen, *_ = env.step(chase(seen))
            saved, twin = env.save_state(), self.make(copy.deepcopy, env)
            futures = []
            for each in env, env, twin:
                each.restore_state(saved)
                futures.append([(each.step((0, 0)), each.state, each.reset()) for _ in range(3)])
            np.testing.assert_equal(futures[1:], futures[:1] * 2)
        self.assertRaisesRegex(ValueError, "another", CaromEnv(scene="pong").restore_state, saved)

    def test_a_pickle_needs_no_files_and_works_in_a_subprocess(self):
        path = self.scripted(SCORING)
        data = pickle.dumps(self.make(CaromEnv, scene=path))
        path.unlink()
        workers = gymnasium.vector.AsyncVectorEnv([lambda: pickle.loads(data)], context="spawn")
        self.addCleanup(workers.close)
        workers.reset(seed=1)
        self.assertEqual([workers.step(np.zeros((1, 2)))[1][0] for _ in range(3)], [0, 1, 1])

    def test_spaces_fit_the_controls(self):
        runner = {"x": 20, "y": 50, "radius": 5, "control": "run", "acceleration": 60,
                  "kick": {"reach": 4, "impulse": 30}}
        flipper = {"x": 40, "y": 90, "length": 9, "radius": 1, "rest": 0, "raised": -1, "speed": 99,
                   "bat": 2, "button": "left"}
        scene = {
            "size": [100, 100], "balls": [{"x": 28, "y": 50, "radius": 2}], "flippers": [flipper],
            "bats": [runner, {**runner, "x": 80},
                     {"x": 9, "y": 9, "radius": 1, "control": "buttons"}],
        }
        env = self.make(CaromParallelEnv, scene=scene)
        self.assertEqual(env.action_space("bat_0").shape, (3,))
        self.assertEqual(env.action_space("bat_2"), gymnasium.spaces.MultiBinary(1))
        env.reset()
        seen = env.step({"bat_0": (0, 0, 1), "bat_1": (1, 0, 0), "bat_2": (1,)})[0]["bat_0"]
        np.testing.assert_allclose(seen[[2, 6, 14, 16]], (0, -4 / 300, 30 / 300, 1), atol=1e-6)

    def test_a_step_of_a_cue_is_a_shot(self):
        env = self.make(CaromEnv, scene="eight-ball", opponent="random")
        env.reset(seed=1)
        start, *_ = env.step(np.zeros(6))
        self.assertEqual(start[-5:-3].tolist(), [1, 1])  # Its turn, with the ball in hand.
        seen, *_ = env.step((1, 0, 0, 0, 0, 0))
        events = [event["type"] for event in env.state["events"]]
        self.assertEqual((events.count("shot"), events.count("rest")), (1, 1))
        self.assertGreater(abs(seen - start)[12:72].max(), 0.2)

    def test_bricks_are_seen_to_go(self):
        env = self.make(CaromEnv, scene="breakout", episode="match", observation="full")
        seen, _ = env.reset(seed=1)
        self.assertEqual(seen[8:].tolist(), [1] * len(env.scene["bricks"]))
        for _ in range(300):
            seen, *_ = env.step((seen[4], 0))
        full = [brick.get("hits", 1) for brick in env.scene["bricks"]]
        np.testing.assert_allclose(seen[8:] * full, env.state["bricks"])
        self.assertLess(seen[8:].min(), 1)
        self.assertEqual(CaromEnv(scene="breakout").reset()[0].shape, (8,))

    def test_info_says_how_a_match_ended(self):
        env = self.make(CaromParallelEnv, scene={**ROLLING, "match": {"points": 1}},
                        ticks_per_step=600)
        env.reset(seed=1)
        infos = env.step(dict.fromkeys(env.agents, (0, 0)))[4]
        ours = {"score": 1, "rival_score": 0, "over": True, "won": True, "ticks": 600}
        theirs = {**ours, "score": 0, "rival_score": 1, "won": False}
        self.assertEqual(infos, {"bat_0": ours, "bat_1": theirs})

    def test_each_episode_has_its_own_bodies(self):
        env = self.make(CaromEnv, randomize=RANGES)
        radii = [env.reset(seed=n) and env.scene["balls"][0]["radius"] for n in (1, 2, None, 1)]
        self.assertEqual((len(set(radii)), radii[0]), (3, radii[3]))
        self.assertTrue(all(10 <= radius <= 25 for radius in radii))

    def test_a_picture_has_the_ball_where_it_is(self):
        env = self.make(CaromEnv, render_mode="rgb_array")
        env.reset(seed=1)
        for _ in range(2):
            frame, ball = env.render(), env.state["balls"][0]
            ys, xs = np.nonzero((frame == (0xFD, 0xE0, 0x47)).all(axis=2))
            self.assertEqual(frame.shape, (384, 640, 3))
            np.testing.assert_allclose((xs.mean(), ys.mean()), (0.64 * ball["x"], 0.64 * ball["y"]),
                                       atol=1)
            for _ in range(8):
                env.step((-1, 0))

    def test_episodes_are_saved_as_recordings_that_replay_exactly(self):
        for options in {"randomize": RANGES}, {"scene": self.scripted(SCORING)}:
            env = self.make(CaromEnv, record=True, **options)
            folder, hashes = self.folder(), []
            for seed in 1, 2:
                env.reset(seed=seed)
                for _ in range(40):
                    env.step(env.action_space.sample())
                hashes.append(env.state["hash"])
            for previous, want in zip((True, False), hashes):
                path = env.save_recording(folder, previous=previous)
                states = subprocess.check_output([native.find("carom"), "replay", path])
                self.assertIn(want, states.splitlines()[-1].decode())

    def test_a_script_that_fails_is_named_and_a_reset_mends_it(self):
        env = self.make(CaromEnv, scene=self.scripted(COUNT % "assert(state.n < 6, 'boom')"))
        for _ in range(2):
            env.reset()
            env.step((0, 0))
            self.assertRaisesRegex(CaromError, r"count.lua:2: .*boom", env.step, (0, 0))

    def test_bad_input_is_named(self):
        for cause, options in {
            r"balls\[0\]": {"scene": {**ROLLING, "balls": [{"x": 1}]}},
            "no script absent.lua": {"scene": {**ROLLING, "rules": "absent"}},
            "count.lua:2": {"scene": self.scripted(COUNT % "end")},
            "needs a bat": {"scene": {"size": [9, 9]}},
            "threads": {"threads": 0},
            "render_mode": {"render_mode": "human"},
            "'weight'": {"randomize": {"balls": {"weight": (1, 2)}}},
            "low, high": {"randomize": {"balls": {"mass": (2, 1)}}},
            "dict of ranges": {"randomize": {"balls": (1, 2)}},
            r"no bats\[2\]": {"randomize": {"bats[2]": {}}},
            "multiple": {"opponent": "self"},
        }.items():
            self.assertRaisesRegex((CaromError, ValueError), cause, CaromVectorEnv, 3, **options)
        env = self.make(CaromVectorEnv, 3, reward=batched(lambda step: 0))
        env.reset()
        self.assertRaisesRegex(ValueError, "finite", env.step, np.full((3, 2), np.inf))
        self.assertRaisesRegex(ValueError, r"shape \(3,\)", env.step, np.zeros((3, 2)))
        env.close()
        self.assertRaisesRegex(RuntimeError, "closed", env.reset)

    def test_the_library_keeps_lua_and_cjson_to_itself(self):
        out = subprocess.check_output(["nm", "-gPD", "--defined-only", engine.library()._name])
        self.assertRegex(out.decode(), r"\A(carom_(sim|batch)_.*\n)+\Z")
