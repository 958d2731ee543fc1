"""Whole games of pinball. `make soak-pinball` plays many more."""

import json
import os
import unittest
from pathlib import Path
from random import Random

from support import ROOT, ServerTest, carom

GAMES = int(os.environ.get("PINBALL_GAMES", 8))
TICKS = 24_000
SCENES = ROOT / "server/scenes"
WITH_MULTIBALL = """
local start = on_start
function on_start() start() start_multiball() end
"""


def presses(seed):
    """Some players rattle the buttons, and some hold them for long enough to cradle a ball."""
    random, tick = Random(seed), 0
    longest = random.choice([8, 30, 200])
    while tick < TICKS:
        tick += random.randint(1, longest)
        buttons = [name for name in ("left", "right", "launch") if random.random() < 0.4]
        yield json.dumps({"tick": tick, "bat": 0, "buttons": buttons})


class Pinball(ServerTest):
    def play(self, scene, seed, lines):
        done = carom("run", scene, "--seed", seed, "--ticks", TICKS, "--every", TICKS,
                     "--inputs", "-", input="\n".join(lines))
        self.assertEqual(done.returncode, 0, done.stderr)
        last = json.loads(done.stdout.splitlines()[-1])
        self.assertEqual((last["match"]["phase"], last["match"]["lives"]), ("over", 0))
        shakes = [event for event in last["events"] if event.get("name") == "thud"]
        self.assertEqual(shakes, [], "a ball came to rest")

    def test_a_game_ends_if_the_player_does_nothing(self):
        self.play("pinball", 0, [])

    def test_no_ball_sticks_in_random_games(self):
        folder = Path(self.folder())
        (folder / "three.json").write_bytes((SCENES / "pinball.json").read_bytes())
        script = (SCENES / "pinball.lua").read_text(encoding="utf-8")
        (folder / "pinball.lua").write_text(script + WITH_MULTIBALL, encoding="utf-8")
        for seed in range(GAMES):
            with self.subTest(seed):
                self.play(folder / "three.json" if seed % 2 else "pinball", seed, presses(seed))

    def test_high_scores_outlast_a_rematch_and_a_crash(self):
        data, token = self.folder(), None
        for name, score, rows in [
            ("Ada", 7000, [["1. Ada", "7,000"]]),
            ("Bo", 9000, [["1. Bo", "9,000"], ["2. Ada", "7,000"]]),
        ]:
            server = self.serve("--data", data)
            player = server.lines()
            token = player.join(room="a", scene="pinball", name=name, token=token)["token"]
            if player.until("state")["match"]["phase"] == "over":
                player.send("rematch")
            player.until("state", where=lambda state: state["match"]["phase"] == "playing")
            player.send("bat", buttons=["launch"])
            player.send("bat", buttons=[])
            player.until("state", where=lambda state: "message" not in state)
            player.send("set_score", team="player", score=score)
            player.send("end")
            state = player.until("state", where=lambda state: "card" in state)
            self.assertEqual(state["card"]["rows"][1:], rows)
            player.until("state", where=lambda later: later["tick"] > state["tick"] + 70)
            server.kill()


if __name__ == "__main__":
    unittest.main()
