"""A program written for an earlier release gives the same episodes with today's package.

The released packages read the text of states, and play on today's server.
"""

import os
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLAY = """
import carom.envs, json, math, numpy, pathlib, sys
def stored(name):
    return json.loads(pathlib.Path(sys.argv[1], name + ".json").read_text())
def chase(seen):
    return seen[-4], seen[-3]
def near(before, after, side):
    return carom.envs.score_gained(before, after, side) - abs(side.observe(after)[-3].item())
for opponent, options in (
    ("random", {"scene": "air-hockey"}),
    ("hard", {"scene": "air-hockey", "ticks_per_step": 60 / 15}),
    ("easy", {"scene": "pool"}),
    ("easy", {"scene": stored("breakout"), "max_steps": math.inf}),
    ("easy", {"scene": stored("breakout"), "episode": "match", "reward": near}),
    ("medium", {"scene": stored("pong")}),
    (chase, {"scene": "doubles"}),
    ("random", {"scene": stored("every-key")}),
):
    env = carom.envs.CaromVectorEnv(2, opponent, **{"max_steps": 60, **options})
    env.reset(seed=1)
    for action in numpy.random.default_rng(1).uniform(-1, 1, (150, 2, 2)):
        print(*(part.tolist() for part in env.step(action)[:4]))
    env.close()
"""


def play(package, release):
    environment = {**os.environ, "PYTHONPATH": str(package)}
    command = [sys.executable, "-Bc", PLAY, release / "scenes"]
    return subprocess.check_output(command, env=environment).splitlines()


class Released(unittest.TestCase):
    def test_they_give_the_episodes_that_todays_do(self):
        releases = [path.parent for path in ROOT.glob("tests/data/releases/*/clients")]
        self.assertTrue(releases)
        for release in releases:
            today, then = play(ROOT / "clients/python", release), play(release / "clients", release)
            self.assertGreater(len(set(today)), 900)
            for step, (ours, theirs) in enumerate(zip(today, then, strict=True)):
                self.assertEqual(ours, theirs, f"step {step}")
