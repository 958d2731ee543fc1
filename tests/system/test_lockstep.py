"""Lockstep players who send far ahead, over real sockets."""

import unittest

from support import DUEL, ServerTest, wait_for

TICKS = 1000


class SendingAhead(ServerTest):
    def send_ahead(self, server):
        """Returns two players who have sent all their inputs and read no state."""
        players = [server.lines(receive_buffer=4096), server.websocket(receive_buffer=4096)]
        for player in players:
            player.join(room="a", scene="duel", clock="lockstep")
        for player in players:
            for seq in range(TICKS):
                player.send("bat", x=seq % 800, y=seq % 600, seq=seq)
        return players

    def test_one_socket_may_be_read_before_the_other(self):
        for player in self.send_ahead(self.serve(scenes={"duel": DUEL})):
            ticks = [player.until("state")["tick"] for _ in range(TICKS + 1)]
            self.assertEqual(ticks, list(range(TICKS + 1)))

    def test_the_room_waits_rather_than_cut_off_a_player_who_is_far_behind(self):
        server = self.serve("--max-backlog", 20_000, scenes={"duel": DUEL})
        players = self.send_ahead(server)
        wait_for(lambda: server.metrics()["carom_buffered_bytes"] > 10_000)
        self.assertLess(server.metrics()["carom_ticks_total"], TICKS)
        for tick in range(TICKS + 1):
            self.assertEqual([player.until("state")["tick"] for player in players], [tick, tick])


if __name__ == "__main__":
    unittest.main()
