"""Nodes that are killed, frozen or cut off."""

import unittest

from fleet_support import (ADMIN, FleetTest, Relay, frozen, is_member, last_tick, rooms_of,
                           side_by_side)
from support import DUEL, wait_for

NEAR_GOAL = {**DUEL, "goals": [{"from": [402, 0], "to": [402, 600], "team": "left"}]}


class Failures(FleetTest):
    def test_rooms_outlive_a_kill(self):
        disk = self.folder()
        old = self.node("--data", disk)
        player = self.join(old, room="a")
        unasked = self.join(old, room="unasked", scene=DUEL, clock="lockstep")
        scorer = self.join(old, room="goal", scene=NEAR_GOAL, clock="lockstep", bats=2)
        closed = self.join(old, room="closed")
        self.command(closed, "close", room="closed", admin=ADMIN)
        new = self.node()
        player.until("state", where=lambda state: state["tick"] == 90)
        newcomer = old.lines()
        newcomer.welcome = newcomer.join(room="a")
        self.command(player, "set_score", team="right", score=2)
        for bat in (0, 1):
            scorer.send("bat", bat=bat, x=400, y=100)
        self.assertEqual(scorer.until("state")["score"], {"left": 1})
        old.kill()
        tick, _ = last_tick(player)

        # The address is in use again at once, by a node that is not the owner.
        heir = self.node("--port", old.port, "--data", disk)
        self.assertEqual(rooms_of(heir), 0, "a room came back from the disk")
        back = self.rejoin(heir, player)
        self.assertGreaterEqual(back.state["tick"], tick - 60)
        self.assertEqual((back.welcome["bat"], back.state["score"]["right"]), (0, 2))
        self.assertEqual(self.rejoin(new, newcomer).welcome["bat"], 1)
        self.assertEqual(self.rejoin(new, scorer).state["score"], {"left": 1})
        wait_for(lambda: rooms_of(new) + rooms_of(heir) == 3, "the room that nobody asks for")
        self.assertEqual(self.rejoin(new, unasked).welcome["clock"], "lockstep")
        self.assertIsNone(self.redis.field("closed", "epoch"))

    def test_a_frozen_node_gives_way(self):
        relay = Relay(self, self.redis)
        old = self.node(url=relay.url)
        player, doomed = self.join(old, room="a"), self.join(old, room="ended")
        latecomer = old.lines()
        new = self.node()
        with frozen(old):
            wait_for(lambda: rooms_of(new) == 2, "the takeover")
            back = self.rejoin(new, player)
            self.command(back, "pause")
            self.command(back, "set_score", team="left", score=7)
            self.command(back, "close", room="ended", admin=ADMIN)
            epoch = self.redis.field("a", "epoch")
            latecomer.send("join", room="a")
            relay.delay = 0.02
        self.assertEqual(latecomer.until("welcome", "redirect").get("port"), new.port)
        self.assertEqual(player.until_closed()[-1]["port"], new.port)
        self.assertEqual(doomed.until_closed()[-1]["code"], "kicked")
        wait_for(lambda: is_member(old))
        self.assertEqual((rooms_of(old), rooms_of(new)), (0, 1))
        self.assertEqual(self.redis.field("a", "epoch"), epoch)
        self.assertIsNone(self.redis.field("ended", "epoch"))

        new.stop()
        self.assertEqual(self.rejoin(old, player).state["score"]["left"], 7)

    def test_a_node_that_was_cut_off_loses_to_the_higher_epoch(self):
        relay = Relay(self, self.redis)
        old = self.node(url=relay.url)
        player = self.join(old, room="a", rate=10)
        new = self.node()
        relay.is_cut = True
        wait_for(lambda: rooms_of(new) == 1, "the takeover")
        self.assertIs(self.join(new, room="a").node, new)
        self.command(player, "set_score", team="left", score=9)
        relay.is_cut = False
        self.assertEqual(player.until_closed()[-1]["port"], new.port)
        self.assertEqual(self.rejoin(old, player).state["score"]["left"], 0)
        self.assertEqual((rooms_of(old), rooms_of(new)), (0, 1))


load_tests = side_by_side

if __name__ == "__main__":
    unittest.main()
