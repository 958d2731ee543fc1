"""A node takes over the rooms that an earlier release's node left in Redis."""

from fleet_support import FleetTest, side_by_side
from releases import RELEASES, assert_holds, read_json

load_tests = side_by_side


class Upgrade(FleetTest):
    def take_over(self, name):
        for release in RELEASES:
            kept = read_json(release / "fleet" / f"{name}.json")
            self.redis.call("FLUSHALL")
            for words in kept["redis"]:
                self.redis.call(*(word.encode("latin-1") for word in words))
            node = self.node()
            for room, was in kept["rooms"].items():
                client = self.join(node, **was["join"])
                assert_holds(client.welcome, was["welcome"], room)
                assert_holds(client.state, was["state"], room)
                assert_holds(client.until("players"), was["players"], room)
            self.assertEqual(node.stop(), 0)

    def test_from_a_node_that_was_killed(self):
        self.take_over("killed")

    def test_from_a_node_that_was_stopped(self):
        self.take_over("stopped")
