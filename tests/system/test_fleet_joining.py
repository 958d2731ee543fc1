"""A fleet in good health: where rooms are made, how they are found, and how a node is set up."""

import json
import re
import shlex
import unittest
from concurrent.futures import ThreadPoolExecutor

from fleet_support import ADMIN, FleetTest, Redis, is_member, rooms_of, side_by_side
from support import DUEL, ROOT, carom, free_port, wait_for


class Placement(FleetTest):
    def race(self, count, **fields):
        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(lambda i: self.join(self.nodes[i % 3], **fields), range(count)))

    def test_racing_joins_meet(self):
        nodes = [self.node() for _ in range(3)]
        for room in ("a", 'é "b" %s\\', "c:d"):
            clients = self.race(6, room=room, queue=True)
            self.assertEqual(len({client.node for client in clients}), 1)
            self.assertEqual({client.welcome["player"] for client in clients}, set(range(1, 7)))
        self.assertEqual(sum(map(rooms_of, nodes)), 3)

        rooms = [client.welcome["room"] for client in self.race(12)]
        self.assertEqual([rooms.count(room) for room in rooms], [2] * 12)

        lonely = self.join(nodes[0], clock="lockstep")
        self.redis.call("DEL", "carom:meeting:lockstep:duel")
        other = next(node for node in nodes if node is not lonely.node)
        found = self.join(other, clock="lockstep")
        self.assertEqual((found.welcome["room"], found.welcome["bat"]), (lonely.welcome["room"], 1))

    def test_rooms_go_where_there_is_space(self):
        small, large = self.node("--max-rooms", 2), self.node("--max-rooms", 6)
        self.node("--max-rooms", 100).stop()
        for i in range(8):
            self.join(small, **({"room": f"r{i}"} if i % 2 else {"scene": DUEL}))
        self.assertEqual((rooms_of(small), rooms_of(large)), (2, 6))
        self.assertEqual(self.refusal(small, room="more")["code"], "server_busy")

    def test_one_entrance_fills_all_nodes(self):
        nodes = [self.node() for _ in range(3)]
        for i in range(30):
            self.join(nodes[0], room=f"r{i}", rate=1)
        self.assertGreaterEqual(min(map(rooms_of, nodes)), 7)

    def test_lists_and_closing_span_the_fleet(self):
        home = self.node()
        player = self.join(home, room="open")
        self.join(home, room="secret", unlisted=True)
        other = self.node()
        (listed,) = other.get_json("/api/rooms")["rooms"]
        self.assertEqual((listed["room"], listed["players"], listed["bats"]), ("open", 1, 2))

        admin = other.lines()
        admin.send("rooms", id=1)
        admin.send("rooms", id=2, admin=ADMIN)
        admin.send("close", id=3, room="open", admin=ADMIN)
        admin.send("close", id=4, room="open", admin=ADMIN)
        admin.send("ping", id=5)
        answers = [admin.read() for _ in range(5)]
        self.assertEqual([answer["id"] for answer in answers], [1, 2, 3, 4, 5])
        self.assertEqual(answers[0]["rooms"], [listed])
        self.assertEqual({room["room"] for room in answers[1]["rooms"]}, {"open", "secret"})
        self.assertEqual((answers[2]["type"], answers[3]["code"]), ("done", "no_such_room"))
        self.assertEqual(player.until_closed()[-1]["code"], "kicked")
        self.assertEqual(home.get_json("/api/rooms")["rooms"], [])
        self.assertEqual(self.refusal(other, room="open", token=player.welcome["token"])["code"],
                         "bad_token")

    def test_redirects_name_the_advertised_address(self):
        plain = self.node("--advertise", "[::1]:9")
        fronted = self.node("--advertise", "localhost", "--node", "b-1",
                            "--public-url", "https://localhost/carom")
        owners = {plain: plain.lines(), fronted: fronted.lines()}
        for node, client in owners.items():
            client.join(room=str(node.port), scene="duel")
        owners[fronted].send("join", room=str(plain.port))
        self.assertEqual(owners[fronted].until("redirect"),
                         {"type": "redirect", "host": "::1", "port": 9, "url": "ws://[::1]:9/ws"})
        owners[plain].send("join", room=str(fronted.port))
        self.assertEqual(owners[plain].until("redirect"),
                         {"type": "redirect", "host": "localhost", "port": fronted.port,
                          "url": "wss://localhost/carom/ws?node=b-1"})
        for node in owners:
            state = json.loads(self.redis.field(node.port, "state"))
            self.assertFalse(state.get("members"), "a seat is held for one who was sent on")

    def test_a_client_may_go_while_it_waits(self):
        node = self.node()
        for i in range(20):
            client = node.lines()
            client.send("join", room=f"r{i}", scene="duel")
            client.close()
        self.join(node, room="after")
        wait_for(lambda: node.metrics()["carom_clients"] == 1)


class Settings(FleetTest):
    def test_passwords_work_and_stay_out_of_the_log(self):
        redis = Redis(self, "--requirepass", "p@ss w%rd", "--user", "ada", "on", ">hunter2",
                      "~carom:*", "+@all")
        urls = [f"redis://{login}@localhost:{redis.port}/3"
                for login in (":p%40ss%20w%25rd", "ada:hunter2", ":hunter3", "p@ss w%25rd")]
        first, second, wrong, raw = (self.node("--log-level", "debug", url=url) for url in urls)
        self.assertTrue(is_member(raw))
        self.assertIs(self.join(first, room="a").node, self.join(second, room="a").node)
        self.assertIn("Redis", self.refusal(wrong, room="a")["message"])
        self.assertIn("password was refused", wrong.log())
        for node in self.nodes:
            self.assertNotRegex(node.log(), "hunter|p@ss|p%40ss")

    def test_the_log_says_why_redis_refuses(self):
        for options, login, cause in [
            (["--requirepass", "hunter2"], "", "wants a password"),
            ([], ":hunter2@", "without any password configured"),
            (["--rename-command", "AUTH", ""], ":hunter2@", "unknown command"),
            (["--requirepass", "hunter2", "--maxclients", "1"], ":hunter2@", "number of clients"),
        ]:
            url = f"redis://{login}localhost:{Redis(self, *options).port}"
            nodes = [self.node(url=url), self.node(url=url)]
            wait_for(lambda: any(cause in node.log() for node in nodes), cause)
            for node in nodes:
                self.assertNotRegex(node.log(), "hunter|was refused|Protocol")
                node.kill()

    def test_the_rights_in_the_manual_are_enough(self):
        manual = (ROOT / "docs/fleet.md").read_text()
        rule = re.search(r"ACL SETUSER (.*?)```", manual, re.S)[1].replace("\\\n", " ")
        self.redis.call("ACL", "SETUSER", *shlex.split(rule))
        script = (ROOT / "server/fleet/registry.lua").read_text()
        for command in re.findall(r"call\('([A-Z]+)'", script):
            self.assertIn(f"+{command.lower()}", rule.split())
        url = f"redis://carom:PASSWORD@localhost:{self.redis.port}/2"
        home = self.node(url=url)
        player = self.join(home)
        self.command(player, "set_score", team="left", score=7)
        other = self.node(url=url)
        self.assertEqual(len(other.get_json("/api/rooms")["rooms"]), 1)
        home.stop()
        self.assertEqual(self.rejoin(other, player).state["score"]["left"], 7)
        self.assertEqual(self.redis.call("ACL", "LOG"), [])

    def test_a_node_may_start_before_redis(self):
        self.redis.kill()
        node = self.node()
        self.assertIn("redis_failed", node.log(), "it was listening before it had tried")
        self.assertEqual(node.get("/readyz").status, 200)
        self.redis.start()
        wait_for(lambda: is_member(node))

    def test_wrong_usage(self):
        good = f"redis://127.0.0.1:{free_port()}"
        for flags, cause in [
            (["--redis", ""], "expected redis://"),
            (["--redis", "rediss://:hunter2@localhost"], "TLS"),
            (["--redis", "redis://:hunter2@localhost:0"], "port"),
            (["--redis", "redis://:hunter2%@localhost"], "%25"),
            (["--redis", "redis://:hunter2@"], "host"),
            (["--redis", "redis://:hunter2@localhost/x"], "database"),
            (["--redis", f"redis://:{'x' * 600}@localhost"], "512"),
            (["--advertise", "localhost"], "needs --redis"),
            (["--redis", good, "--advertise", "ws://localhost"], "HOST:PORT"),
            (["--redis", good, "--node", "a"], "needs --public-url"),
            (["--redis", good, "--node", "a&b", "--public-url", "http://localhost"], "letters"),
        ]:
            done = carom("serve", "--port", 0, *flags)
            self.assertEqual(done.returncode, 2, flags)
            self.assertIn(cause, done.stderr)
            self.assertNotIn("hunter2", done.stderr)


load_tests = side_by_side

if __name__ == "__main__":
    unittest.main()
