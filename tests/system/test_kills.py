"""The games with scripts lose nothing to kills. `make soak-kills` runs this at length.

Each game is played in lockstep on a server that is killed at random moments. A twin, which never
is, gets those inputs that have outlived the kill. The two must then have the same state, whose hash
covers the script's. Bots play each game in real time beside them.
"""

import json
import os
import random
import subprocess
import time
import unittest
from collections import Counter

from recordings import files_in, is_finished, replay
from support import CAROM, ServerTest, wait_for

KILLS = int(os.environ.get("KILLS", 8))
GAMES = ("carrom", "eight-ball", "football", "minigolf", "pinball", "volley")

# It is costly enough to be stepped on a worker, and its script changes the game all through each
# tick. So a kill that leaves half of a tick shows.
TALLY = {"size": [100, 100], "teams": [{"name": "a"}], "rules": "tally",
         "bats": [{"x": 50, "y": 50, "radius": 5, "team": "a"}]}
TALLY_SCRIPT = """
function on_tick()
  state.ticks = (state.ticks or 0) + 1
  game.set_score{team = "a", score = state.ticks % 1000}
  local sum = 0
  for i = 1, 20000 do sum = sum + i % 7 end
end
"""


def skip_to(client, kind):
    """Shots out of turn are refused, so errors are passed over too."""
    start = b'{"type":"%s"' % kind.encode()
    while not (line := client.read_text()).startswith(start):
        assert line, f"closed while waiting for {kind}"
    return json.loads(line)


def state_at_rest(client, room, token):
    """The state after all that the client has sent, and all that the script has made of that."""
    client.send("join", room=room, token=token)
    skip_to(client, "welcome")
    state = skip_to(client, "state")
    state.pop("events", None)
    return state


def random_controls(chance, scene, seat):
    bat, (width, height) = scene["bats"][seat], scene["size"]
    if bat.get("control") == "cue":
        ball = next(index for index, ball in enumerate(scene["balls"])
                    if set(ball.get("group", [])) & set(bat["mask"]))
        velocity = [chance.uniform(-0.7, 0.7) * bat["max_speed"] for _ in "xy"]
        return {"shot": {"ball": ball, "velocity": velocity}}
    buttons = scene.get("buttons", ["kick"] if "kick" in bat else [])
    controls = {"buttons": [name for name in buttons if chance.random() < 0.4]}
    if bat.get("control") != "buttons":
        controls.update(x=chance.uniform(0, width), y=chance.uniform(0, height))
    return controls


class Match:
    """A lockstep room, on the server that is killed and on its twin."""

    def __init__(self, name, server, twin):
        self.name = name
        self.client, self.twin = server.lines(), twin.lines()
        self.scene = server.get_json(f"/api/scenes/{name}")
        self.tokens = [client.join(room=name, scene=name, clock="lockstep", bots="none",
                                   bats=len(self.scene["bats"]))["token"]
                       for client in (self.client, self.twin)]
        self.moves = []  # Since the last comparison: for how many ticks, and each seat's controls.

    def reset(self, seed):
        for client in self.client, self.twin:
            client.send("reset", seed=seed)
        self.state = state_at_rest(self.client, self.name, self.tokens[0])

    @staticmethod
    def send(client, ticks, seats):
        client.send_text("\n".join(json.dumps({"type": "bat", "bat": bat, "ticks": ticks, **given})
                                   for bat, given in enumerate(seats)).encode())

    def play(self, chance):
        seats = [random_controls(chance, self.scene, seat)
                 for seat in range(len(self.scene["bats"]))]
        self.moves.append((chance.randrange(1, 12 if self.name == "tally" else 40), seats))
        self.send(self.client, *self.moves[-1])

    def come_back(self, server):
        """Returns the ticks that were kept, and the twin's state after as many."""
        self.client, was = server.lines(), self.state["tick"]
        self.state = state_at_rest(self.client, self.name, self.tokens[0])
        left = kept = self.state["tick"] - was
        for ticks, seats in self.moves:
            if left > 0:
                self.send(self.twin, min(ticks, left), seats)
            left -= ticks
        self.moves.clear()
        return kept, state_at_rest(self.twin, self.name, self.tokens[1])

    def last_hash(self):
        """Plays one more tick on both. A replay must end in the twin's state."""
        for client in self.client, self.twin:
            self.send(client, 1, [{"buttons": []}] * len(self.scene["bats"]))
            state = skip_to(client, "state")
        return state["hash"]


class ScriptedKills(ServerTest):
    def setUp(self):
        seed = int(os.environ.get("SEED", random.randrange(10**9)))
        print(f"SEED={seed}")
        self.chance = random.Random(seed)
        self.data, self.scenes = self.folder(), self.folder()
        (self.scenes / "tally.json").write_text(json.dumps(TALLY))
        (self.scenes / "tally.lua").write_text(TALLY_SCRIPT)
        self.flags = ("--scenes", self.scenes, "--data", self.data, "--max-recording", 20000)

    def settle(self, server):
        """Returns once a write has begun and ended since now. Bots keep the disk from resting."""
        for _ in range(2):
            size = self.bytes_written(server)
            wait_for(lambda: self.bytes_written(server) > size, "the disk")
        time.sleep(0.5)

    @staticmethod
    def bytes_written(server):
        metrics = server.metrics()
        return metrics["carom_recorded_bytes"] - metrics["carom_unwritten_bytes"]

    def kill(self, server):
        """The next start is sometimes killed too, in the midst of its recovery."""
        server.kill()
        self.assertNotRegex(server.log(), "rules_failed|recovery_failed|recording_(skipped|gap)")
        server.close()
        if self.chance.random() < 0.1:
            doomed = subprocess.Popen(
                list(map(str, [CAROM, "serve", "--port", 0, *self.flags, "--log-level", "silent"])),
                stdout=subprocess.DEVNULL)
            time.sleep(0.05 * self.chance.random())
            doomed.kill()
            doomed.wait()

    def watch_bots(self, server, tokens, ticks):
        for game, token in tokens.items():
            state = state_at_rest(server.lines(), f"bots-{game}", token)
            self.assertGreaterEqual(state["tick"], ticks[game], game)
            ticks[game] = state["tick"]

    def test_no_match_is_lost(self):
        chance, totals, bots_ticks = self.chance, Counter(), Counter()
        twin = self.serve("--scenes", self.scenes, "--max-message-rate", 10**6)
        server = self.serve(*self.flags)
        matches = [Match(name, server, twin) for name in (*GAMES, "tally")]
        for match in matches:
            match.reset(chance.randrange(10**6))
        tokens = {game: server.lines().join(room=f"bots-{game}", scene=game, role="spectator",
                                            bots="easy")["token"] for game in GAMES}
        self.settle(server)

        for kill in range(1, KILLS + 1):
            end = time.monotonic() + 0.35 * chance.random()
            while time.monotonic() < end:
                chance.choice(matches).play(chance)
                time.sleep(0.004)
            self.kill(server)

            server = self.serve(*self.flags)
            self.assertEqual(server.metrics()["carom_recovered_rooms_total"],
                             len(matches) + len(tokens), server.log())
            for match in matches:
                kept, expected = match.come_back(server)
                self.assertGreaterEqual(kept, 0, f"{match.name} after kill {kill}")
                self.assertEqual(match.state, expected, f"{match.name} after kill {kill}")
                totals["ticks"] += kept
            self.watch_bots(server, tokens, bots_ticks)
            over = [match for match in matches
                    if match.state.get("match", {}).get("phase") == "over"]
            for match in over:
                totals[f"matches of {match.name}"] += 1
                match.reset(chance.randrange(10**6))
            if over:
                self.settle(server)
            if kill % 50 == 0:
                print(f"{kill} kills: {dict(totals)}", flush=True)

        last_hashes = {match.name: match.last_hash() for match in matches}
        self.assertEqual(server.stop(), 0)
        paths = files_in(self.data)
        ends = [replay(path, "--every", 10**6)[-1]["hash"] for path in paths]
        open_ends = [end for end, path in zip(ends, paths) if not is_finished(path)]
        self.assertEqual(len(open_ends), len(matches) + len(tokens))
        for name, last_hash in last_hashes.items():
            self.assertIn(last_hash, open_ends, name)
        print(f"{KILLS} kills, {totals['ticks']} ticks compared, {sum(bots_ticks.values())} ticks "
              f"of bots, {len(paths)} recordings replayed")


if __name__ == "__main__":
    unittest.main()
