"""Rule scripts: under `run`, `check` and `test`, in rooms, through a crash, and in the tutorial."""

import json
import os
import re
import signal
import subprocess
import unittest
from pathlib import Path

from fleet_support import FleetTest
from support import CAROM, ROOT, ServerTest, carom, wait_for

SCENE = {
    "size": [100, 100], "rules": "count", "teams": [{"name": "walls"}],
    "balls": [{"x": 50, "y": 50, "vx": 370, "radius": 5}],
    "bats": [{"x": 10, "y": 10, "radius": 2}],
}
COUNT = """
function on_start() state.ticks = 0 end
function on_tick()
  state.ticks = state.ticks + 1
  game.set_score{team = "walls", score = state.ticks}
end
function on_event(event)
  if event.type == "chat" then game.show_message{text = event.name .. ": " .. event.text} end
  if event.text == "break" then error("broken") end
  if event.type == "join" then game.show_message{text = "joined"} end
end
"""


def write_game(test, script=COUNT):
    folder = Path(test.folder())
    (folder / "count.lua").write_text(script, encoding="utf-8")
    (folder / "game.json").write_text(json.dumps(SCENE))
    return folder


def assert_counts(test, state):
    """A script's commands show in the state after the one that it has read."""
    test.assertEqual(state["score"]["walls"], state["tick"] - 1)


class Commands(ServerTest):
    def assert_passes(self, *args):
        done = carom("test", *args)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_calls(self):
        self.assert_passes(ROOT / "tests/data/calls.json", ROOT / "tests/data/calls-test.lua")

    def test_built_in_scripts_can_be_restored_at_every_tick(self):
        scenes = [each for each in (ROOT / "server/scenes").glob("*.json")
                  if '"rules"' in each.read_text()]
        for scene in [ROOT / "tests/data/calls.json", *scenes]:
            with self.subTest(scene.stem):
                self.assert_passes(scene)

    def test_built_in_games(self):
        for tests in (ROOT / "tests/rules").glob("*.lua"):
            with self.subTest(tests.stem):
                self.assert_passes(tests.stem, tests)

    def test_a_value_outside_state_is_found(self):
        folder = write_game(self, "local n = 0\nfunction on_tick() n = n + 1 state.n = n end")
        done = carom("test", folder / "game.json")
        self.assertEqual(done.returncode, 1)
        self.assertIn("at tick 2 the script, once restored, does otherwise", done.stdout)

    def test_a_failure_names_its_line_and_cause(self):
        for body, cause in {
            "local = 1": "expected",
            "while true do pcall(function() while true do end end) end": "budget",
            "local s = 'x' while true do s = s .. s end": "out of memory",
            "local function f() return 1 + f() end f()": "",
            "table.move({}, 1, math.maxinteger - 1, 2)": "budget",
            "local s = (''):rep(1e15)": "budget",
            "game:show_message{text = 'x'}": "as in game.show_message{...}",
            "os.exit()": "'os'",
            "total = 1": "state.total",
            "error({})": "not a text",
            "setmetatable({}, {__gc = print})": "__gc",
            "game.set_score{team = 'nobody', score = 1}": "set_score: team: the scene has no",
            "game.place_ball{ball = 0, x = 0 / 0, y = 1}": "x: must not be",
        }.items():
            with self.subTest(body):
                folder = write_game(self, f"function on_tick()\n  {body}\nend\n")
                done = carom("run", folder / "game.json", "--ticks", 5)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, f"count.lua:2: .*{re.escape(cause)}")

    def test_check_refuses_what_cannot_be_saved_or_loaded(self):
        for script, cause in {
            "function on_start() state.a = {print} end": "state.a[1] is a function",
            "function on_start() state[true] = {[1.5] = print} end": "state[true][1.5] is a",
            "function on_start() state.a = state end": "state.a is a table that state has",
            "function on_start() state.a = ('x'):rep(70000) end": "64 KiB",
            "\n\nfunction (": "count.lua:3:",
            "\x1bLua": "binary chunk",
            "game.restart()": "only inside a handler",
        }.items():
            with self.subTest(script):
                done = carom("check", write_game(self, script) / "game.json")
                self.assertEqual(done.returncode, 1)
                self.assertIn(cause, done.stderr)

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        runs = [carom("run", write_game(self, text) / "game.json", "--ticks", 9).stdout
                for text in (COUNT, "\ufeff" + COUNT.replace("\n", "\r\n"))]
        self.assertEqual(runs[0], runs[1])
        assert_counts(self, json.loads(runs[0].splitlines()[-1]))

    def test_the_tutorial(self):
        folder, text = Path(self.folder()), (ROOT / "docs/tutorial.md").read_text()
        env = {**os.environ, "PATH": f"{Path(CAROM).parent}:{os.environ['PATH']}"}
        for prose, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", text, re.S):
            if language == "sh":
                done = subprocess.run(["sh", "-ec", block], cwd=folder, env=env, text=True,
                                      capture_output=True)
                self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
            else:
                with open(folder / re.findall(r"`([\w.-]+)`:", prose)[-1], "a") as file:
                    file.write(block)
        server = self.serve("--scenes", folder)
        red, blue = server.lines(), server.lines()
        for player in (red, blue):
            player.join(room="a", scene="bowls")
        red.until("state", where=lambda state: state["match"]["phase"] == "playing")
        blue.send("bat", shot={"ball": 0, "velocity": [100, 0]})
        self.assertEqual(blue.until("error")["message"], "shot: it is not your turn")
        red.send("bat", place=[0, 80], shot={"ball": 0, "velocity": [50, 0]})
        state = blue.until("state", where=lambda state: "card" in state)
        self.assertEqual((state["turn_bat"], state["card"]["rows"][1]), (1, ["1", "red", "0"]))
        self.assertEqual(state["balls"][0]["y"], 80)


class Rooms(ServerTest):
    def test_state_survives_a_kill_and_replays_with_no_script(self):
        folder, data, token = write_game(self), Path(self.folder()), None
        for until in (40, 60):
            server = self.serve("--scenes", folder, "--data", data)
            client = server.lines()
            token = client.join(room="a", scene="game", token=token, exact=True)["token"]
            last = client.until("state", where=lambda state: state["tick"] >= until)
            assert_counts(self, last)
            self.assertNotIn("message", last)
            server.kill() if until == 40 else server.stop()
        (folder / "count.lua").unlink()
        done = carom("replay", max(data.glob("recordings/*.carom")))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(last["hash"], done.stdout)

    def test_a_failure_stops_its_own_room_until_a_restart(self):
        server = self.serve("--scenes", write_game(self))
        host, other, late = server.lines(), server.lines(), server.lines()
        host.join(room="a", scene="game", name="Ada")
        other.join(room="b", scene=SCENE)
        host.send("chat", text="hi")
        host.until("state", where=lambda state: state.get("message") == "Ada: hi")
        late.join(room="a", role="spectator")
        self.assertEqual(late.until("state")["message"], "Ada: hi")
        host.send("chat", text="break")
        error = host.until("error")
        self.assertEqual((error["code"], error["message"]), ("rules_failed", "count.lua:9: broken"))
        self.assertIsNone(late.until("state", where=lambda s: "match" in s)["match"]["winner"])
        wait_for(lambda: "count.lua:9: broken" in str(server.log()))
        assert_counts(self, other.until("state", where=lambda state: state["tick"] > 30))
        host.send("restart")
        host.until("state", where=lambda s: "match" not in s and s["score"]["walls"] == 3)

    def test_a_paused_room_shows_what_its_script_does(self):
        host = self.serve("--scenes", write_game(self)).lines()
        host.join(room="a", scene="game", name="Ada")
        host.send("pause")
        host.until("players", where=lambda players: players.get("paused"))
        host.send("chat", text="hi")
        host.until("state", where=lambda state: state.get("message") == "Ada: hi")

    def test_new_rooms_have_what_was_edited(self):
        folder = write_game(self, "function on_start() game.show_message{text = 'one'} end")
        server = self.serve("--scenes", folder)

        def message(room, scene="game"):
            client = server.lines()
            client.join(room=room, scene=scene)
            return client.until("state")["message"]

        self.assertEqual(message("a"), "one")
        (folder / "count.lua").write_text("function on_start() game.show_message{text='two'} end")
        (folder / "new.json").write_text(json.dumps(SCENE))
        self.assertEqual([message("b"), message("c", "new")], ["two", "two"])
        (folder / "count.lua").write_text("function (")
        self.assertEqual(message("d"), "two")
        (folder / "new.json").unlink()
        self.assertNotIn("new", [each["name"] for each in server.get_json("/api/scenes")["scenes"]])

    def test_a_client_may_only_name_a_script_that_the_server_has(self):
        client = self.serve("--scenes", write_game(self)).lines()
        for name in ("absent", "sub/count", "function on_tick() end"):
            client.send("join", scene={**SCENE, "rules": name})
            self.assertIn("rules: ", client.until("error", "welcome")["message"])


class Moves(FleetTest):
    def test_state_moves_with_its_room(self):
        folder = write_game(self)
        old = self.node("--scenes", folder, "--drain-time", 3600)
        host = self.join(old, room="a", scene="game")
        host.until("state", where=lambda state: state["tick"] > 10)
        new = self.node("--scenes", folder)
        old.process.send_signal(signal.SIGTERM)
        self.addCleanup(old.kill)
        list(host.until_closed())
        back = self.rejoin(new, host)
        assert_counts(self, back.until("state", where=lambda s: s["tick"] > back.state["tick"] + 2))


if __name__ == "__main__":
    unittest.main()
