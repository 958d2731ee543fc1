"""Costly rooms and long messages on worker threads. `make test-threads` runs this file too."""

import json
import signal
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from random import Random

from fleet_support import ADMIN, FleetTest, last_tick, rooms_of
from recordings import command, files_in, is_finished, replay, states_of
from support import DUEL, ServerTest, carom, gas, wait_for

BATS = [{"x": 20, "y": 20, "radius": 6}, {"x": 60, "y": 60, "radius": 6}]

# Its ticks take about a millisecond, so it is nearly always lent in lockstep and at a high rate.
CLOUD = gas(390, attraction=2000, bats=BATS)
HURRIED = {**CLOUD, "tick_rate": 240}

SCRIPTED = {**DUEL, "rules": "ponder", "teams": [{"name": "ticks"}]}
PONDER = """
function on_start() state.ticks = 0 end
function on_tick()
  for _ = 1, state.rests and 0 or 200000 do end
  state.ticks = state.ticks + 1
  game.set_score{team = "ticks", score = state.ticks}
end
function on_event(event)
  if event.text == "rest" then state.rests = true end
  if event.text == "spoil" then state.ticks = "many" end
end
"""


def lent_ticks(server):
    return server.metrics()["carom_worker_ticks_total"]


def step(client, ticks):
    """Plays both bats of a lockstep room, and returns the last state."""
    for bat in (0, 1):
        client.send("bat", bat=bat, x=100 + 50 * bat, y=120, ticks=ticks)
    return client.until("state")


class CostlyRooms(ServerTest):
    def serve_scripted(self, *args):
        folder = self.folder()
        (folder / "ponder.lua").write_text(PONDER)
        (folder / "scripted.json").write_text(json.dumps(SCRIPTED))
        return self.serve("--scenes", folder, *args)

    def test_a_lent_room_plays_bit_for_bit_as_a_run_does(self):
        scene = gas(390, attraction=2000)
        expected = states_of(carom("run", self.file("a.json", scene), "--ticks", 90).stdout)
        server = self.serve()
        host = server.lines()
        host.join(scene=scene, role="spectator", clock="lockstep")
        host.send("step", ticks=90)
        state = host.until("state", where=lambda state: state["tick"] == 90)
        self.assertEqual(state["hash"], expected[-1]["hash"])
        self.assertGreater(lent_ticks(server), 15)

    def test_a_trainer_gets_one_state_for_each_command_and_all_before_the_close(self):
        client = self.serve().lines()
        client.join(scene=CLOUD, clock="lockstep", bats=2)
        client.until("state")
        step(client, 30)
        for _ in range(3):
            client.send("add_ball", ball={"x": 5, "y": 5, "radius": 1})
            client.send("ping")
            for bat in (0, 1):
                client.send("bat", bat=bat, x=50, y=50)
        client.socket.shutdown(1)
        kinds = [each["type"] for each in client.until_closed()]
        self.assertEqual(kinds, 3 * ["done", "scene", "state", "pong", "state"])

    def test_a_script_makes_a_room_costly_until_it_rests(self):
        server = self.serve_scripted()
        client = server.lines()
        client.join(scene="scripted", clock="lockstep", bats=2)
        client.until("state")
        state = step(client, 60)
        self.assertEqual((state["tick"], state["score"]["ticks"]), (60, 59))
        self.assertGreater(lent_ticks(server), 20)
        client.send("chat", text="rest")

        def stays_on_the_loop():
            before = lent_ticks(server)
            state = step(client, 50)
            self.assertEqual(state["score"]["ticks"], state["tick"] - 1)
            return lent_ticks(server) == before
        wait_for(stays_on_the_loop, "the room to come back to the loop")

    def test_a_script_that_fails_on_a_worker_stops(self):
        server = self.serve_scripted()
        client = server.lines()
        client.join(scene="scripted")
        wait_for(lambda: lent_ticks(server) > 0, "a worker")
        client.send("chat", text="spoil")
        self.assertEqual(client.until("error")["code"], "rules_failed")
        client.until("state", where=lambda state: "failed" in state.get("message", ""))

    def test_a_kill_leaves_no_step_without_its_script(self):
        data = self.folder()
        server = self.serve_scripted("--data", data)
        client = server.lines()
        token = client.join(room="a", scene="scripted", clock="lockstep", bats=2)["token"]
        for bat in 20 * (0, 1):
            client.send("bat", bat=bat, x=50, y=50, ticks=600)
        wait_for(lambda: lent_ticks(server) > 0, "a worker")
        for _ in range(2):
            size = sum(path.stat().st_size for path in files_in(data))
            wait_for(lambda: sum(path.stat().st_size for path in files_in(data)) > size, "a write")
        server.kill()
        client = self.serve_scripted("--data", data).lines()
        client.join(room="a", token=token)
        state = client.until("state")
        self.assertGreater(state["tick"], 0)
        self.assertEqual(state["score"]["ticks"], state["tick"])

    def test_small_rooms_stay_on_the_loop(self):
        server = self.serve()
        client = server.lines()
        client.join(scene=DUEL)
        client.until("state", where=lambda state: state["tick"] > 30)
        self.assertEqual(lent_ticks(server), 0)

    def test_costly_rooms_share_the_workers_and_leave_the_budget_to_small_ones(self):
        server = self.serve("--workers", 1, "--max-cpu", 0.3)
        hosts = [server.lines() for _ in range(6)]
        for host in hosts:
            host.join(scene=HURRIED, role="spectator", rate=10)
        for host in hosts:
            host.until("state", where=lambda state: state["tick"] >= 72)
        server.lines().join(scene="air-hockey")

    def test_people_come_and_go_and_the_recording_still_replays(self):
        data = self.folder()
        server = self.serve("--data", data, "--admin-token", ADMIN, "--seat-timeout", 0.05,
                            "--max-recording", 100000)
        host = server.lines()
        host.join(room="a", scene=HURRIED, role="spectator", bots="hard", rate=5)

        def visit(seed):
            random = Random(seed)
            guest = server.websocket() if seed % 2 else server.lines()
            guest.join(room="a", queue=True, stream=random.choice(["full", "changes"]),
                       rate=random.choice([20, 60]), hits=seed % 3 == 0)
            guest.send("bat", x=random.uniform(20, 300), y=random.uniform(20, 300))
            guest.send(random.choice(["leave", "ping", "rooms"]))
            guest.read()
            server.get_json("/api/recordings")
            guest.close()

        with ThreadPoolExecutor(3) as pool:
            visits = pool.map(visit, range(18))
            for i in range(8):
                command(host, "add_ball", ball={"x": 20 + 20 * i, "y": 20, "radius": 2})
                command(host, "pause" if i % 4 == 1 else "resume")
            list(visits)
        admin = server.lines()
        command(admin, "close", room="a", admin=ADMIN)
        self.assertEqual(host.until_closed()[-1]["code"], "kicked")
        self.assertGreater(lent_ticks(server), 0)
        wait_for(lambda: all(map(is_finished, files_in(data))), "the files to be finished")
        for path in files_in(data):
            result = carom("replay", path, "--every", 1000)
            self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(len(replay(files_in(data)[-1], "--every", 1000)[-1]["balls"]), 398)

    def test_the_server_stops_in_mid_tick_and_the_room_comes_back(self):
        data = self.folder()
        server = self.serve("--data", data)
        client = server.lines()
        welcome = client.join(room="a", scene=HURRIED, rate=20)
        seen = client.until("state", where=lambda state: state["tick"] > 20)["tick"]
        self.assertEqual(server.stop(), 0, server.log())
        client = self.serve("--data", data).lines()
        client.join(room="a", token=welcome["token"])
        self.assertGreaterEqual(client.until("state")["tick"], seen)


class LongMessages(ServerTest):
    def test_answers_keep_their_order(self):
        client = self.serve().lines()
        padding = b" " * 20000
        client.send_text(b"\n".join([
            b'{"type":"ping","id":0}', b'{"type":"ping","id":1}' + padding,
            b'{"type":"ping","id":2,"x":[' + padding, b'{"type":"ping","id":3}',
            json.dumps({"type": "join", "id": 4, "scene": {"size": [0, 0]}}).encode(),
            json.dumps({"type": "join", "id": 5, "scene": gas(200), "role": "spectator"}).encode(),
        ]))
        answers = [client.read() for _ in range(6)]
        self.assertEqual([each["type"] for each in answers],
                         ["pong", "pong", "error", "pong", "error", "welcome"])
        self.assertEqual([answers[i]["id"] for i in (0, 1, 3, 4, 5)], [0, 1, 3, 4, 5])
        self.assertEqual(len(answers[5]["scene"]["balls"]), 200)

    def test_senders_may_go_while_their_messages_are_parsed(self):
        server = self.serve("--workers", 1)
        body = json.dumps({"type": "join", "role": "spectator", "scene": gas(1000)}).encode()

        def send_and_go():
            client = server.websocket()
            client.send_text(body)
            client.send_frame(client.CLOSE, b"")
            client.close()
        senders = [threading.Thread(target=send_and_go) for _ in range(8)]
        for sender in senders:
            sender.start()
        self.assertEqual(server.request("POST", "/api/check", json.dumps(gas(500))).status, 200)
        for sender in senders:
            sender.join()
        wait_for(lambda: server.metrics()["carom_clients"] == 0, "the senders to be gone")


class InAFleet(FleetTest):
    def test_a_costly_room_is_saved_and_handed_over_with_no_tick_lost(self):
        old = self.node()
        host = self.join(old, room="a", scene=HURRIED, exact=True)
        (games,) = wait_for(lambda: self.redis.call("KEYS", "carom:games:*"), "a checkpoint")
        first = self.redis.call("HGET", games, "a")
        wait_for(lambda: self.redis.call("HGET", games, "a") != first, "another")
        host.close()
        host = self.rejoin(old, host, stream="changes")
        new = self.node()
        old.process.send_signal(signal.SIGTERM)
        tick, redirect = last_tick(host)
        self.assertEqual(redirect["type"], "redirect")
        self.assertGreaterEqual(self.rejoin(new, host).state["tick"], tick)
        self.assertEqual(old.process.wait(), 0, old.log())

    def test_another_node_closes_a_costly_room(self):
        owner = self.node()
        host = self.join(owner, room="a", scene=HURRIED, rate=5)
        wait_for(lambda: lent_ticks(owner) > 10, "a worker")
        self.command(self.node().lines(), "close", room="a", admin=ADMIN)
        self.assertEqual(host.until_closed()[-1]["code"], "kicked")
        self.assertEqual(rooms_of(owner), 0)


if __name__ == "__main__":
    unittest.main()
