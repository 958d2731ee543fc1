"""Rooms come back after a crash or a restart."""

import os
import random
import subprocess
import time
import unittest

from recordings import (END, RALLY, advance, command, files_in, from_other_physics, is_finished,
                        read_records, replay, write_records)
from support import CAROM, ServerTest, carom, gas, wait_for

KILLS = 50


class RecoveryTest(ServerTest):
    def setUp(self):
        self.data = self.folder() / "made" / "on demand"

    def start(self, *flags):
        return self.serve("--data", self.data, *flags, scenes={"rally": RALLY})

    def lockstep(self, server):
        client = server.lines()
        self.token = client.join(room="a", scene="rally", clock="lockstep", bats=2)["token"]
        client.until("state")
        return client

    def come_back(self, server):
        client = server.lines()
        self.assertEqual(client.join(room="a", token=self.token)["bats"], [0, 1])
        return client, client.until("state")

    def settle(self, server):
        """Returns once all that has happened is on the disk. No room may be ticking."""
        wait_for(lambda: server.metrics()["carom_unwritten_bytes"] == 0, "the disk")

    def play_and_stop(self, ticks, *flags):
        server = self.start(*flags)
        live = advance(self.lockstep(server), ticks, bats=2)
        self.assertEqual(server.stop(), 0)
        return live


class Restart(RecoveryTest):
    def test_after_sigterm_a_room_goes_on_exactly_and_in_the_same_file(self):
        live = self.play_and_stop(130)
        server = self.serve("--data", self.data)  # The scene comes from the recording.
        client, state = self.come_back(server)
        self.assertEqual((state["tick"], state["hash"]), (130, live[-1]["hash"]))
        live += advance(client, 70, bats=2)
        server.stop()
        (path,) = files_in(self.data)
        self.assertEqual([state["hash"] for state in replay(path)[1:]],
                         [state["hash"] for state in live])

    def test_large_rooms_do_not_push_each_other_out(self):
        """Together they are more than sleeping rooms may hold, and they come back asleep."""
        server = self.serve("--data", self.data, "--max-cpu", 1, scenes={"gas": gas(5900)})
        for i in range(45):
            server.lines().join(room=f"r{i}", scene="gas", clock="lockstep", role="spectator")
        self.assertEqual(server.stop(), 0)
        self.assertEqual(self.start().metrics()["carom_rooms"], 45)

    def test_every_built_in_scene_comes_back_and_replays(self):
        server = self.start()
        rooms = {}
        for scene in server.get_json("/api/scenes")["scenes"]:
            client = server.lines()
            welcome = client.join(room=scene["name"], scene=scene["name"], role="spectator",
                                  bots="hard", exact=True)
            rooms[scene["name"]] = client, welcome["token"]
        hashes = {}
        for name, (client, _) in rooms.items():
            client.until("state", where=lambda state: state["tick"] >= 10)
            command(client, "pause")
            client.send("join", room=name, token=rooms[name][1], exact=True)
            client.until("welcome")
            hashes[name] = client.until("state")["hash"]
        server.stop()

        server = self.start()
        for name, (_, token) in rooms.items():
            client = server.lines()
            client.join(room=name, token=token, exact=True)
            self.assertEqual(client.until("state")["hash"], hashes[name], name)
        server.stop()
        replayed = [replay(path, "--every", 10**6)[-1]["hash"] for path in files_in(self.data)]
        self.assertEqual(replayed, list(hashes.values()))

    def test_a_paused_room_comes_back_as_it_stood(self):
        server = self.start()
        host, guest, waiter = server.lines(), server.lines(), server.lines()
        tokens = [client.join(room="a", scene="air-hockey", name=name, queue=True)["token"]
                  for client, name in ((host, "Ada"), (guest, "Bo"), (waiter, "Cy"))]
        command(host, "pause")
        command(host, "set_score", team="right", score=4)
        command(host, "add_ball", ball={"x": 300, "y": 100, "radius": 5})
        self.settle(server)
        server.kill()

        server = self.start("--seat-timeout", 0, "--room-timeout", 0)  # Neither cuts the wait.
        stranger, client = server.lines(), server.lines()
        stranger.send("join", room="a")
        self.assertEqual(stranger.until("error")["code"], "room_full")
        self.assertEqual(client.join(room="a", token=tokens[1])["bat"], 1)
        state, players = client.until("state"), client.until("players")
        self.assertEqual((state["score"]["right"], len(state["balls"])), (4, 2))
        self.assertEqual((players["paused"], players["host"]), ("host", 1))
        places = [(one["name"], one["bat"], one.get("queue")) for one in players["players"]]
        self.assertEqual(places, [("Ada", 0, None), ("Bo", 1, None), ("Cy", None, 1)])

    def test_a_finished_room_does_not_come_back(self):
        server = self.start("--admin-token", "boss")
        self.lockstep(server)
        command(server.lines(), "close", room="a", admin="boss")
        self.settle(server)
        server.kill()
        files_in(self.data)[0].chmod(0o644)  # As a copy or a backup might leave it.
        server = self.start()
        self.assertEqual(server.metrics()["carom_rooms"], 0)
        self.assertTrue(server.get_json("/api/recordings")["recordings"][0]["finished"])

    def test_a_second_server_is_refused(self):
        server = self.start()
        client = self.lockstep(server)
        result = carom("serve", "--port", 0, "--data", self.data)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("another server is using it", result.stderr)
        self.assertEqual(advance(client, 3, bats=2)[-1]["tick"], 3)

    def test_a_folder_that_cannot_be_made_is_refused(self):
        blocker = self.folder() / "file"
        blocker.touch()
        result = carom("serve", "--port", 0, "--data", blocker)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"--data {blocker}: Not a directory", result.stderr)


class Leftovers(RecoveryTest):
    """What a crash can leave on the disk, made to order."""

    def test_a_cut_tail_is_taken_off(self):
        live = self.play_and_stop(100)
        (path,) = files_in(self.data)
        os.truncate(path, path.stat().st_size - 500)
        server = self.start()
        client, state = self.come_back(server)
        self.assertIn(state["tick"], range(80, 100))
        self.assertEqual(state["hash"], live[state["tick"] - 1]["hash"])
        last = advance(client, 50, bats=2)[-1]
        server.stop()
        self.assertEqual(replay(path)[-1]["hash"], last["hash"])

    def test_a_damaged_file_is_kept_and_the_room_goes_on_in_another(self):
        live = self.play_and_stop(100)
        (path,) = files_in(self.data)
        with path.open("ab") as file:
            file.write(bytes(4096))  # As after a power cut.
        before = path.read_bytes()
        server = self.start()
        self.assertEqual(self.come_back(server)[1]["hash"], live[-1]["hash"])
        server.stop()
        self.assertEqual(path.read_bytes(), before)
        self.assertEqual([is_finished(path) for path in files_in(self.data)], [True, False])

    def test_after_an_upgrade_of_the_physics_the_room_goes_on_in_another_file(self):
        live = self.play_and_stop(230)
        (path,) = files_in(self.data)
        path.write_bytes(from_other_physics(path.read_bytes()))
        server = self.start()
        client, state = self.come_back(server)
        self.assertEqual((state["tick"], state["score"]), (230, live[-1]["score"]))
        last = advance(client, 50, bats=2)[-1]
        server.stop()
        self.assertEqual(read_records(path.read_bytes())[-1][0], END)
        self.assertEqual(replay(files_in(self.data)[1])[-1]["hash"], last["hash"])

    def interrupt_rollover(self):
        live = self.play_and_stop(250, "--max-recording", 10000)
        old, new = files_in(self.data)
        old.chmod(0o640)
        old.write_bytes(write_records(read_records(old.read_bytes())[:-1]))
        return live, old, new

    def test_a_crash_before_the_old_file_was_finished(self):
        live, old, new = self.interrupt_rollover()
        server = self.start()
        self.assertEqual(self.come_back(server)[1]["hash"], live[-1]["hash"])
        server.stop()
        self.assertIn(f"continued in {new.name}", carom("replay", old).stderr)

    def test_a_crash_before_the_new_file_was_whole(self):
        live, old, new = self.interrupt_rollover()
        os.truncate(new, 200)
        last = replay(old)[-1]
        self.assertEqual(self.come_back(self.start())[1]["hash"], last["hash"])
        self.assertFalse(new.exists())


class Kills(RecoveryTest):
    def test_no_match_is_lost_to_fifty_kills(self):
        """Small files make rollovers frequent. Some kills come during start-up and recovery."""
        seed = int(os.environ.get("SEED", random.randrange(10**9)))
        print(f"SEED={seed}")
        chance = random.Random(seed)
        flags = ("--max-recording", 1024)
        server = self.start(*flags)
        client = self.lockstep(server)
        players = {name: server.lines() for name in "bcd"}
        tokens = {name: players[name].join(room=name, scene="rally")["token"] for name in players}

        def settle():
            for player in players.values():
                player.close()
            self.settle(server)
        settle()
        hashes, known = {0: None}, dict.fromkeys("abcd", 0)

        for _ in range(KILLS):
            live = advance(client, chance.randrange(1, 80), bats=2)
            hashes.update((state["tick"], (state["hash"], state["score"])) for state in live)
            if chance.random() < 0.2:
                settle()
                known["a"] = live[-1]["tick"]
            time.sleep(chance.choice([0, 0.003, 0.05]) * chance.random())
            server.kill()
            if chance.random() < 0.3:
                doomed = self.spawn(CAROM, "serve", "--port", 0, "--data", self.data, *flags,
                                    "--log-level", "silent", stdout=subprocess.DEVNULL)
                time.sleep(0.015 * chance.random())
                doomed.kill()
                doomed.wait()
            server.close()

            server = self.start(*flags)
            self.assertEqual(server.metrics()["carom_recovered_rooms_total"], 4, server.log())
            client, state = self.come_back(server)
            if state["tick"] > 0:
                self.assertEqual((state["hash"], state["score"]), hashes[state["tick"]])
            ticks = {"a": state["tick"]}
            for name, token in tokens.items():
                player = players[name] = server.lines()
                self.assertEqual(player.join(room=name, token=token)["bat"], 0)
                ticks[name] = player.until("state")["tick"]
            for name, tick in ticks.items():
                self.assertGreaterEqual(tick, known[name])
            known = ticks

        server.stop()
        paths = files_in(self.data)
        self.assertEqual(sum(not is_finished(path) for path in paths), 4)
        self.assertGreater(len(paths), 10)
        for path in paths:
            replay(path, "--every", 1000)

    def test_a_kill_between_ending_a_file_and_sealing_it_is_made_good(self):
        self.play_and_stop(300, "--max-recording", 1024)
        ended = files_in(self.data)[0]
        ended.chmod(0o640)
        self.assertEqual(self.start().metrics()["carom_recovered_rooms_total"], 1)
        self.assertTrue(is_finished(ended))

    def test_play_reaches_the_disk_unasked(self):
        server = self.start()
        client = server.lines()
        token = client.join(room="a", scene="sandbox")["token"]
        wait_for(lambda: files_in(self.data), "a file")
        wait_for(lambda: carom("replay", files_in(self.data)[0]).stdout.count("\n") > 30, "ticks")
        server.kill()
        client = self.start().lines()
        client.join(room="a", token=token)
        self.assertGreaterEqual(client.until("state")["tick"], 30)


if __name__ == "__main__":
    unittest.main()
