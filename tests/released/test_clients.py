"""The client libraries of earlier releases play on today's server."""

import json
import os
import sys
from pathlib import Path

from releases import RELEASES, run
from support import ServerTest

PYTHON = """
import carom, json
with carom.Server() as server, carom.Client(*server.address, timeout=30) as client:
    client.join("a", scene="classic", clock="lockstep", name="Ada")
    try:
        client.request("kick", player=99)
    except carom.CaromError as error:
        code = error.code
    client.move(5, 5, ticks=25)
    state = next(state for state in client.states() if state["tick"] == 25)
    name = client.players["players"][0]["name"]
    print(json.dumps([state["balls"][0]["x"], state["bats"][0]["x"], name, code]))
"""


class Clients(ServerTest):
    def test_python(self):
        for release in RELEASES:
            printed = run(sys.executable, "-B", "-c", PYTHON,
                          env={**os.environ, "PYTHONPATH": str(release / "clients")})
            self.assertEqual(json.loads(printed), [700, 5, "Ada", "bad_message"])

    def test_javascript(self):
        for release in RELEASES:
            printed = run("node", Path(__file__).with_name("play.js"), release / "clients/carom.js",
                          f"http://127.0.0.1:{self.serve().port}/")
            self.assertEqual(json.loads(printed), {
                "bat": [200, 90, "Ada", True], "radii": [10, 7], "speed": 30, "heard": "hello",
                "refusal": "not_host", "orientation": 12})
