"""A Redis that loses writes: it comes back empty or from an old dump, or a late replica takes over.

The node with the real match is frozen meanwhile, so the fleet has time to get it wrong."""

import signal
import unittest

from fleet_support import ADMIN, FleetTest, Redis, frozen, is_member, rooms_of, side_by_side
from support import LOOPBACK, wait_for


class Rollbacks(FleetTest):
    def start_match(self, node):
        player = self.join(node, room="a")
        self.command(player, "set_score", team="left", score=7)
        self.wait_for_heartbeats()
        return player

    def wait_for_heartbeats(self):
        start = int(self.redis.call("HGET", "carom:fleet", "clock"))
        wait_for(lambda: int(self.redis.call("HGET", "carom:fleet", "clock")) > start + 600)

    def restart_redis(self, *awake):
        self.redis.kill()
        wait_for(lambda: not any(map(is_member, awake)))
        self.redis.start()

    def assert_match_is_back(self, player, home, other):
        wait_for(lambda: is_member(home) and (rooms_of(home), rooms_of(other)) == (1, 0),
                 "the real match to win")
        back = self.rejoin(other, player)
        self.assertEqual((back.node, back.state["score"]["left"]), (home, 7))
        home.stop()
        self.assertEqual(self.rejoin(other, player).state["score"]["left"], 7)

    def test_a_match_wins_over_a_room_made_afresh(self):
        home = self.node()
        player = self.start_match(home)
        other = self.node()
        with frozen(home):
            self.restart_redis(other)
            wait_for(lambda: is_member(other))
            refusal = self.refusal(other, room="a", token=player.welcome["token"])
            self.assertEqual(refusal["code"], "bad_token")
            blank = self.join(other, room="a")
        self.assertEqual(blank.until_closed()[-1]["port"], home.port)
        self.assert_match_is_back(player, home, other)

    def test_it_wins_even_if_the_new_room_has_moved_and_registers_last(self):
        home = self.node()
        player = self.start_match(home)
        first = self.node()
        with frozen(home):
            self.restart_redis(first)
            blank = self.join(first, room="a")
            other = self.node()
            first.stop()
            self.rejoin(other, blank)
            self.redis.kill()
            other.process.send_signal(signal.SIGSTOP)
            self.addCleanup(other.process.send_signal, signal.SIGCONT)
            self.redis.start()
        wait_for(lambda: self.redis.field("a", "owner"))
        other.process.send_signal(signal.SIGCONT)
        self.assert_match_is_back(player, home, other)

    def test_an_empty_room_does_not_win_over_a_match(self):
        old = self.node()
        self.join(old, room="a").send("leave")
        wait_for(lambda: b"token_hash" not in self.redis.field("a", "state"))
        home = self.node()
        with frozen(old):
            self.restart_redis(home)
            player = self.start_match(home)
        self.assert_match_is_back(player, home, old)

    def test_a_match_wins_over_its_own_old_checkpoint(self):
        home = self.node()
        self.join(home, room="a", role="spectator").send("leave")
        other = self.node()
        self.redis.call("SAVE")
        player = self.start_match(home)
        with frozen(home):
            self.restart_redis(other)
            wait_for(lambda: rooms_of(other) == 1, "the takeover")
        self.assert_match_is_back(player, home, other)

    def test_a_match_wins_over_a_finished_room_of_its_name(self):
        gone = self.node()
        earlier = self.join(gone, room="a")
        self.redis.call("SAVE")
        self.command(earlier, "close", room="a", admin=ADMIN)
        gone.stop()
        home = self.node()
        player = self.start_match(home)
        other = self.node()
        with frozen(home):
            self.restart_redis(other)
            wait_for(lambda: rooms_of(other) == 1, "the takeover")
        self.assert_match_is_back(player, home, other)

    def test_a_rightful_takeover_stands_when_redis_forgets_it(self):
        old = self.node()
        player = self.join(old, room="a")
        home = self.node()
        with frozen(old):
            wait_for(lambda: rooms_of(home) == 1, "the takeover")
            self.command(self.rejoin(home, player), "set_score", team="left", score=7)
            self.restart_redis(home)
            wait_for(lambda: is_member(home))
        self.assert_match_is_back(player, home, old)

    def test_owners_have_time_to_register_with_a_late_replica(self):
        self.redis.call("CONFIG", "SET", "repl-diskless-sync-delay", 0)
        replica = Redis(self, "--replicaof", LOOPBACK, str(self.redis.port))
        home, other = self.node(), self.node()
        self.join(home, room="settled")
        wait_for(lambda: b"link_status:up" in replica.call("INFO", "replication"))
        wait_for(lambda: replica.field("settled", "scene"))
        replica.call("REPLICAOF", "NO", "ONE")
        player = self.start_match(home)
        home, other = player.node, other if player.node is home else home
        with frozen(home):
            self.redis.kill()
            wait_for(lambda: not is_member(other))
            replica.call("CONFIG", "SET", "port", self.redis.port)
            wait_for(lambda: is_member(other))
            early = other.lines()
            early.send("join", room="a", token=player.welcome["token"])
        self.assertEqual(early.until("welcome", "redirect").get("port"), home.port)


load_tests = side_by_side

if __name__ == "__main__":
    unittest.main()
