"""Carom's own clients, given only the front of a fleet."""

import http.client
import json
import subprocess
import sys
import unittest

from fleet_support import FleetTest, rooms_of, side_by_side
from support import CAROM, LOOPBACK, PATIENCE, ROOT, carom, wait_for

sys.path.insert(0, str(ROOT / "clients/python"))
from carom import Client  # noqa: E402

SCRIPT = """
ada send {"type":"join","room":"ROOM","scene":"duel"}
ada expect {"type":"welcome","bat":0}
bo send {"type":"join","room":"ROOM"}
bo expect {"type":"welcome","bat":1}
cy send {"type":"join","room":"ROOM"}
cy expect {"type":"error","code":"room_full"}
"""


class Clients(FleetTest):
    def setUp(self):
        super().setUp()
        front = self.start_front()
        self.urls = [f"ws://{LOOPBACK}:{front}/ws", f"tcp://{LOOPBACK}:{front}"]

    def status(self, path):
        connection = http.client.HTTPConnection(LOOPBACK, self.front, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request("GET", path)
        return connection.getresponse().status

    def test_script_and_the_front_itself(self):
        for url in self.urls:
            path = self.folder() / "meet.script"
            path.write_text(SCRIPT.replace("ROOM", url[:2]))
            done = carom("script", path, "--connect", url)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual([self.status(path) for path in ("/", "/metrics", "/healthz?node=nobody")],
                         [200, 404, 200])
        named = self.nodes[1]
        before = named.metrics()['carom_http_responses_total{status="4xx"}']
        self.assertEqual([self.status("/nothing?node=b") for _ in range(6)], [404] * 6)
        self.assertEqual(named.metrics()['carom_http_responses_total{status="4xx"}'], before + 6)

    def test_load_rides_out_a_drain(self):
        runs = [self.spawn(CAROM, "load", "--connect", url, "--rooms", 6, "--spectators", 1,
                           "--scene", "duel", "--warmup", 0, "--seconds", 2, "--json",
                           stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
                for url in self.urls]
        wait_for(lambda: sum(map(rooms_of, self.nodes)) == 12)
        wait_for(lambda: all(node.metrics()["carom_ticks_total"] > 60 for node in self.nodes))
        self.assertEqual(self.nodes[0].stop(), 0)
        for run in runs:
            report = json.loads(run.stdout.read())
            self.assertEqual((run.wait(), report["errors"], report["drops"]), (0, 0, 0))
            self.assertGreater(report["redirects"], 0)

    def test_bots_and_python_follow_their_room(self):
        bots = [self.spawn(CAROM, "bot", "--connect", url, "--room", "a", "--scene", "duel",
                           stdout=subprocess.PIPE, text=True) for url in self.urls]
        seats = [bot.stdout.readline() for bot in bots]
        self.assertEqual(sorted(seats), [f"playing bat {bat} in room a\n" for bat in (0, 1)])
        home = next(node for node in self.nodes if rooms_of(node))
        away = next(node for node in self.nodes if node is not home)
        with Client(LOOPBACK, away.port, timeout=PATIENCE) as watcher:
            player = watcher.join("a", role="spectator")["player"]
            self.assertEqual(home.stop(), 0)
            self.assertEqual([bot.stdout.readline() for bot in bots], seats)
            while watcher.receive()["type"] != "welcome":
                continue
            self.assertEqual(watcher.welcome["player"], player)
            self.assertLess(watcher.state()["tick"], watcher.state()["tick"])


load_tests = side_by_side

if __name__ == "__main__":
    unittest.main()
