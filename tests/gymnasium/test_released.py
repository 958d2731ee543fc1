"""The environments of earlier releases, which read the text of states, play on today's server."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLAY = """
import carom.envs, numpy
for scene, opponent in ("air-hockey", "random"), ("air-hockey", "hard"), ("pool", "easy"):
    env = carom.envs.CaromVectorEnv(2, opponent, scene=scene, max_steps=60)
    env.reset(seed=1)
    for action in numpy.random.default_rng(1).uniform(-1, 1, (150, 2, 2)):
        print(*(part.tolist() for part in env.step(action)[:4]))
    env.close()
"""


def play(package):
    environment = {**os.environ, "PYTHONPATH": str(package)}
    return subprocess.check_output([sys.executable, "-Bc", PLAY], env=environment).splitlines()


class Released(unittest.TestCase):
    def test_they_give_the_episodes_that_todays_do(self):
        today, released = play(ROOT / "clients/python"), ROOT.glob("tests/data/releases/*/clients")
        self.assertGreater(len(set(today)), 300)
        self.assertEqual({tuple(play(package)) for package in released}, {tuple(today)})
