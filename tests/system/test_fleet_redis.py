"""A Redis that is slow, stalled, gone, or back with nothing."""

import time
import unittest

from fleet_support import ADMIN, FleetTest, Relay, frozen, is_member, rooms_of, side_by_side
from support import wait_for


class Outages(FleetTest):
    def assert_plays_on(self, client, count=20):
        client.ping()
        tick = client.until("state")["tick"]
        self.assertEqual([client.until("state")["tick"] - tick for _ in range(count)],
                         list(range(1, count + 1)))

    def test_a_stall_longer_than_a_lease_moves_nothing(self):
        home = self.node()
        player, doomed = self.join(home, room="a"), self.join(home, room="ended")
        other = self.node()
        epoch = self.redis.field("a", "epoch")
        with frozen(self.redis):
            lease_end = time.monotonic() + 3.1
            self.assert_plays_on(player)
            refusal = self.refusal(other, room="new")
            self.assertEqual(refusal["code"], "server_busy")
            self.assertIn("Redis", refusal["message"])
            wait_for(lambda: not is_member(home))
            friend = self.join(home, room="a")
            self.command(doomed, "close", room="ended", admin=ADMIN)
            self.assertEqual(len(home.get_json("/api/rooms")["rooms"]), 1)
            self.assertEqual(home.get("/readyz").status, 200)
            while time.monotonic() < lease_end:
                self.assert_plays_on(player)
        wait_for(lambda: is_member(home) and is_member(other))
        self.assertEqual(self.redis.field("a", "epoch"), epoch)
        self.assertIsNone(self.redis.field("ended", "epoch"))
        self.assert_plays_on(player)
        home.stop()
        self.assertEqual(self.rejoin(other, friend).welcome["bat"], 1)

    def test_owners_register_before_an_empty_redis_makes_rooms(self):
        home = self.node()
        player = self.join(home, room="a")
        other = self.node()
        self.redis.kill()
        self.assertIn("Redis", self.refusal(home, room="new")["message"])
        self.assert_plays_on(player)
        with frozen(home):
            self.redis.start()
            wait_for(lambda: is_member(other))
            early = other.lines()
            early.send("join", room="a", scene="duel")
        self.assertEqual(early.until("welcome", "redirect").get("port"), home.port)
        self.assert_plays_on(player)

        self.redis.call("FLUSHALL")
        self.redis.call("SCRIPT", "FLUSH")
        self.assertIs(self.join(other, room="a").node, home)
        self.assertEqual((rooms_of(home), rooms_of(other)), (1, 0))
        home.stop()
        self.assertEqual(self.rejoin(other, player).welcome["bat"], 0)

    def test_a_node_that_wakes_to_a_stalled_redis_plays_on(self):
        node = self.node()
        player = self.join(node, room="a")
        with frozen(self.redis):
            with frozen(node):
                time.sleep(3.1)
            self.assert_plays_on(player, 5)
            self.assertNotIn("redis_failed", node.log(), "it waited until it had given up")

    def test_an_old_dump_brings_back_no_finished_room(self):
        node = self.node()
        player, doomed = self.join(node, room="a"), self.join(node, room="ended")
        self.redis.call("SAVE")
        self.command(doomed, "close", room="ended", admin=ADMIN)
        self.redis.kill()
        wait_for(lambda: not is_member(node))
        self.redis.start()
        wait_for(lambda: is_member(node))
        self.assertIsNone(self.redis.field("ended", "epoch"))
        self.assert_plays_on(player)

    def test_a_full_redis_refuses_only_new_rooms(self):
        home = self.node()
        player, doomed = self.join(home, room="a"), self.join(home, room="ended")
        self.redis.call("CONFIG", "SET", "maxmemory", 1)
        other = self.node()
        wait_for(lambda: all(is_member(node) and "redis_full" in node.log() for node in self.nodes))
        self.assertIn("maxmemory", self.refusal(other, room="new")["message"])
        self.assertIs(self.join(other, room="a").node, home)
        self.command(doomed, "close", room="ended", admin=ADMIN)
        wait_for(lambda: not self.redis.field("ended", "epoch"), "the room to be erased")
        self.command(player, "set_score", team="left", score=7)
        home.kill()
        self.assertEqual(self.rejoin(other, player).state["score"]["left"], 7)
        self.redis.call("CONFIG", "SET", "maxmemory", 0)
        self.join(other, room="new")

    def test_a_slow_redis_holds_up_no_tick(self):
        relay = Relay(self, self.redis)
        node = self.node(url=relay.url)
        player = self.join(node, room="a")
        relay.delay = 0.15
        waiting = node.lines()
        waiting.send("join", room="b", scene="duel")
        waiting.send("bat", x=200, y=200, seq=1)
        self.assert_plays_on(player, 30)
        waiting.until("state", where=lambda state: state["bats"][0].get("ack") == 1)


load_tests = side_by_side

if __name__ == "__main__":
    unittest.main()
