"""SIGTERM: rooms of every kind go to another node just as they are."""

import json
import signal
import unittest

from fleet_support import FleetTest, Relay, frozen, last_tick, rooms_of, side_by_side
from support import DUEL, ROOT, carom, wait_for

GAME = json.loads((ROOT / "tests/protocol/scenes/game.json").read_text())


class Draining(FleetTest):
    def test_rooms_move_with_no_tick_lost(self):
        old = self.node("--drain-time", 3600)
        host = self.join(old, room="a", exact=True, name="Ada")
        watcher = self.join(old, room="a", role="spectator")
        self.command(host, "set_score", team="left", score=3)
        players = [self.join(old, room="match", scene=GAME) for _ in range(2)]
        self.command(self.join(old, room="asleep"), "leave")
        steps = self.join(old, room="steps", clock="lockstep", bats=2)
        for bat in (0, 1):
            steps.send("bat", bat=bat, x=400, y=100, ticks=5)
        stepped = steps.until("state", where=lambda state: state["tick"] == 5)

        new = self.node()
        old.process.send_signal(signal.SIGTERM)
        self.addCleanup(old.kill)
        *_, last, redirect = (each for each in host.until_closed() if each["type"] != "players")
        self.assertEqual((redirect["type"], redirect["port"]), ("redirect", new.port))
        self.assertEqual(old.get("/readyz").status, 503)
        back = self.rejoin(old, host, exact=True)
        self.assertEqual([back.state[key] for key in ("tick", "balls", "score")],
                         [last["tick"], last["balls"], {"left": 3, "right": 0}])
        self.assertEqual(back.until("state")["tick"], last["tick"] + 1)
        roster = self.rejoin(new, watcher).until("players")
        self.assertEqual((roster["host"], roster["players"][0]["name"]), (1, "Ada"))

        tick, _ = last_tick(players[0])
        players = [self.rejoin(new, player) for player in players]
        self.assertEqual(players[0].state["tick"], tick)
        self.assertEqual(players[0].until("state")["tick"], tick + 1)

        steps = self.rejoin(new, steps)
        self.assertEqual((steps.state["hash"], steps.welcome["bats"]), (stepped["hash"], [0, 1]))
        wait_for(lambda: rooms_of(new) == 4, "the sleeping room")
        self.assertIs(self.join(old, room="later").node, new)

    def test_identities_bans_and_a_password_move_with_their_room(self):
        old = self.node()
        ada, bo = ({"room": "a", "identity": name * 8} for name in ("ada", "bo"))
        host = self.join(old, **ada, scene=GAME, password="sesame")
        self.join(old, **bo, password="sesame")
        self.command(host, "ban", player=2)
        new = self.node()
        self.assertEqual(old.stop(), 0)
        self.assertEqual(self.join(new, **ada, create=False).welcome["player"], 1)
        self.assertEqual(self.refusal(new, **bo, password="sesame")["code"], "banned")
        self.assertEqual(self.refusal(new, room="a")["code"], "bad_password")
        self.assertEqual(self.refusal(new, room="b", create=False)["code"], "no_such_room")
        self.join(new, room="a", password="sesame")

    def test_the_last_node_leaves_its_rooms_in_redis(self):
        old = self.node()
        player = self.join(old, room="a", scene=DUEL)
        player.until("state", where=lambda state: state["tick"] > 3)
        self.assertEqual(old.stop(), 0)
        tick, farewell = last_tick(player)
        self.assertNotEqual(farewell.get("type"), "redirect")
        new = self.node()
        wait_for(lambda: rooms_of(new) == 1, "the room, with nobody asking")
        self.assertEqual(self.rejoin(new, player).state["tick"], tick)

    def test_a_drain_outlasts_a_stalled_redis(self):
        old = self.node()
        player = self.join(old, room="a")
        new = self.node()
        with frozen(self.redis):
            old.process.send_signal(signal.SIGTERM)
            wait_for(lambda: old.get("/readyz").status == 503)
            ticks = old.metrics()["carom_ticks_total"]
            wait_for(lambda: old.metrics()["carom_ticks_total"] > ticks + 10, "play to go on")
            self.assertNotIn("redis_failed", old.log(), "it waited until it had given up")
            wait_for(lambda: "redis_failed" in old.log())
        tick, farewell = last_tick(player)
        self.assertEqual((farewell["port"], old.process.wait()), (new.port, 0))
        back = self.rejoin(new, player)
        self.assertEqual((back.welcome["bat"], back.state["tick"]), (0, tick))

    def test_a_drain_through_a_slow_link_loses_no_tick(self):
        relay = Relay(self, self.redis)
        old = self.node(url=relay.url)
        player = self.join(old, room="a")
        new = self.node()
        relay.delay = 0.1
        self.assertEqual(old.stop(), 0)
        tick, _ = last_tick(player)
        self.assertEqual(self.rejoin(new, player).state["tick"], tick)

    def test_a_drain_gives_up_on_a_missing_redis(self):
        node = self.node()
        self.join(node, room="a")
        self.redis.kill()
        self.assertEqual(node.stop(), 0)
        self.assertIn("event=drain_failed rooms=1", node.log())

    def test_a_room_that_a_node_cannot_read_is_kept(self):
        """As when a later release has written it."""
        first = self.node()
        player = self.join(first, room="a")
        first.stop()
        game = self.redis.field("a", "game")
        self.redis.call("HSET", "carom:room:a", "game", b"\xff" + game[1:])
        older = self.node()
        wait_for(lambda: "room_declined" in older.log())
        refusal = self.refusal(older, room="a", token=player.welcome["token"])
        self.assertIn("waiting for a node", refusal["message"])
        self.redis.call("HSET", "carom:room:a", "game", game)
        newer = self.node()
        self.assertIs(self.rejoin(older, player).node, newer)

    def test_each_node_records_its_own_part(self):
        disks = [self.folder(), self.folder()]
        old = self.node("--data", disks[0])
        player = self.join(old, room="a")
        player.until("state", where=lambda state: state["tick"] > 10)
        new = self.node("--data", disks[1])
        old.stop()
        tick, _ = last_tick(player)
        self.rejoin(new, player).until("state", where=lambda state: state["tick"] > tick + 10)
        self.assertEqual(rooms_of(self.node("--data", disks[0])), 0)
        new.stop()
        parts = []
        for disk in disks:
            done = carom("replay", min(disk.glob("recordings/*.carom"), key=self.first_tick))
            self.assertEqual(done.returncode, 0, done.stderr)
            parts.append([json.loads(line) for line in done.stdout.splitlines()])
        self.assertEqual((parts[0][-1]["tick"], parts[1][0]["tick"]), (tick, tick))
        self.assertEqual(parts[0][-1]["balls"], parts[1][0]["balls"])

    def first_tick(self, recording):
        return json.loads(carom("replay", recording).stdout.partition("\n")[0])["tick"]


load_tests = side_by_side

if __name__ == "__main__":
    unittest.main()
