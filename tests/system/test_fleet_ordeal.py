"""Three nodes and a hundred matches behind HAProxy, through one mishap after another."""

import unittest

from fleet_support import FleetTest, Player, frozen, is_member, rooms_of
from support import wait_for

ROOMS = 100


class Ordeal(FleetTest):
    def all_play_on(self, *nodes):
        """Waits until each room has one owner among `nodes`, and every player sees it tick."""
        wait_for(lambda: all(map(is_member, nodes)) and sum(map(rooms_of, nodes)) == ROOMS,
                 "every room to have one owner")
        marks = [len(player.ticks) + 3 for player in self.players]
        wait_for(lambda: all(player.fault or len(player.ticks) > mark
                             for player, mark in zip(self.players, marks)), "every match to go on")
        self.assertEqual([player.fault for player in self.players], [None] * ROOMS)

    def longest_setback(self):
        """The most ticks that anyone has gone back by, since this was last asked."""
        logs = [player.ticks[mark:] for player, mark in zip(self.players, self.marks)]
        self.marks = [mark + len(log) - 1 for mark, log in zip(self.marks, logs)]
        return max(before - after for log in logs for before, after in zip(log, log[1:]))

    def test_no_match_is_lost(self):
        front = self.start_front()
        a, b, c = self.nodes
        self.players = [Player(front, room=f"r{i}", scene="duel", rate=5) for i in range(ROOMS)]
        self.marks = [0] * ROOMS
        for player in self.players:
            self.addCleanup(player.stop)
        self.all_play_on(a, b, c)
        self.assertGreater(min(map(rooms_of, self.nodes)), 20)
        for score, player in enumerate(self.players):
            player.client.send("set_score", team="left", score=score)
        wait_for(lambda: all(player.state["score"]["left"] == score
                             for score, player in enumerate(self.players)))
        ticks = [player.ticks[-1] for player in self.players]
        wait_for(lambda: all(player.ticks[-1] > tick + 60
                             for player, tick in zip(self.players, ticks)))

        a.kill()
        self.all_play_on(b, c)
        self.assertLessEqual(self.longest_setback(), 60)
        a = self.replace(a)

        with frozen(b):
            wait_for(lambda: rooms_of(a) + rooms_of(c) == ROOMS, "the takeover")
        self.all_play_on(a, b, c)
        self.assertLessEqual(self.longest_setback(), 60)

        self.assertEqual(c.stop(), 0)
        c = self.replace(c)
        self.all_play_on(a, b, c)

        self.redis.kill()
        wait_for(lambda: not any(map(is_member, (a, b, c))))
        self.redis.start()
        self.all_play_on(a, b, c)

        # Only what the nodes have registered anew can carry these rooms over.
        self.assertEqual(a.stop(), 0)
        self.all_play_on(b, c)
        self.assertLessEqual(self.longest_setback(), 0)

        self.assertEqual([player.state["score"]["left"] for player in self.players],
                         list(range(ROOMS)))
        owners = [self.redis.field(f"r{i}", "owner") for i in range(ROOMS)]
        self.assertEqual(sorted(map(owners.count, set(owners))), sorted(map(rooms_of, (b, c))))
        self.assertEqual(len(b.get_json("/api/rooms")["rooms"]), ROOMS)


if __name__ == "__main__":
    unittest.main()
