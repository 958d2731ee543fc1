"""Recording, `carom replay`, the limits on the disk, and the routes."""

import json
import resource
import unittest

from recordings import (END, INPUT, KEPT, KEYFRAME, RALLY, TICK, WITH_RULES, advance, command,
                        files_in, is_finished, lasting, play_every_input, read_records, replay,
                        states_of, write_records)
from support import DUEL, ServerTest, carom, gas, wait_for

SCENES = {"rally": RALLY, "duel": DUEL,
          "crowd": gas(1000, bats=[{"x": 635, "y": 635, "radius": 2}])}


def listed(server):
    return server.get_json("/api/recordings")["recordings"]


class RecordingTest(ServerTest):
    def record(self, *flags, **options):
        self.data = self.folder()
        return self.serve("--data", self.data, *flags, scenes=SCENES, **options)

    def lockstep(self, server, room="a", scene="rally", bats=2, **fields):
        client = server.lines()
        client.welcome = client.join(room=room, scene=scene, clock="lockstep", bats=bats, **fields)
        client.until("state")
        return client

    def assert_replays(self, live, paths):
        hashes = {state["tick"]: state["hash"] for path in paths for state in replay(path)}
        self.assertEqual([hashes.get(state["tick"]) for state in live],
                         [state["hash"] for state in live])


class Replay(RecordingTest):
    def altered(self, change):
        """Replays a new recording whose bytes have been through `change`."""
        server = self.record()
        advance(self.lockstep(server), 200, bats=2)
        server.stop()
        (path,) = files_in(self.data)
        path.write_bytes(change(path.read_bytes()))
        return carom("replay", path)

    def test_it_prints_what_clients_saw_after_every_kind_of_input(self):
        server = self.record()
        _, live = play_every_input(server)
        server.stop()
        (path,) = files_in(self.data)
        replayed = replay(path, "--hits")
        for state in replayed:  # Clients had these in a second state for the tick before.
            events = [event for event in state.pop("events", []) if event["type"] != "reset"]
            state.update({"events": events} if events else {})
        self.assertEqual(replayed[1:], live)

        sparse = replay(path, "--every", 100)
        self.assertEqual([state["tick"] for state in sparse], [0, 100, 200, 300, 400, 420])
        self.assertEqual(lasting(sparse)["events"], lasting(replay(path))["events"])

    def test_a_real_time_match_with_a_bot_a_newcomer_and_a_pause(self):
        server = self.record()
        host, guest = server.lines(), server.lines()
        host.join(room="a", scene="air-hockey", exact=True)
        live = {}

        def watch(ticks):
            for _ in range(ticks):
                host.send("bat", x=100 + len(live) / 3, y=200)
                state = host.until("state")
                live.setdefault(state["tick"], state)
        watch(10)
        guest.join(room="a")
        watch(10)
        guest.send("leave")
        watch(10)
        command(host, "pause")
        server.stop()
        self.assert_replays(list(live.values()), files_in(self.data))

    def test_it_stops_at_the_first_tick_that_differs(self):
        def move_a_target(data):
            records = read_records(data)
            tick = [record for record in records if record[0] == TICK][76]
            tick[1] = tick[1][:8] + bytes([tick[1][8] ^ 1]) + tick[1][9:]
            return write_records(records)
        result = self.altered(move_a_target)
        self.assertEqual(result.returncode, 1)
        self.assertIn("tick 77: the hash differs", result.stderr)
        self.assertEqual(states_of(result.stdout)[-1]["tick"], 76)

    def test_a_cut_is_no_failure_but_damage_is(self):
        data = (KEPT / "format-1.carom").read_bytes()
        half, path = len(data) // 2, self.folder() / "copy.carom"
        damaged = data[:half] + bytes([data[half] ^ 4]) + data[half + 1:]
        results = []
        for content in (data[:half], damaged):
            path.write_bytes(content)
            results.append(carom("replay", path))
        self.assertEqual([result.returncode for result in results], [0, 1])
        self.assertIn("is damaged", results[1].stderr)
        self.assertEqual(results[0].stdout, results[1].stdout)
        self.assertGreater(states_of(results[0].stdout)[-1]["tick"], 150)

    def test_what_is_no_recording_is_refused_with_the_cause(self):
        records = read_records((KEPT / "format-1.carom").read_bytes())
        records[0][1] = b"\x63" + records[0][1][1:]
        path = self.folder() / "file"
        for content, cause in [(b'{"size":[1,1]}', "not a Carom recording"), (b"", "cut off"),
                               (write_records(records), "needs a newer Carom")]:
            path.write_bytes(content)
            result = carom("replay", path)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(cause, result.stderr)

    def test_the_kept_recordings_give_their_score_and_events(self):
        expected = json.loads((KEPT / "expected.json").read_text())
        self.assertGreater(sum(event["type"] == "goal" for event in expected["events"]), 2)
        for name in ("format-1", "other-physics"):
            self.assertEqual(lasting(replay(KEPT / f"{name}.carom")), expected, name)

    def test_the_kept_matches_with_rules_still_open(self):
        for scene in WITH_RULES:
            expected = json.loads((KEPT / f"{scene}-1.json").read_text())
            self.assertTrue(expected["events"], scene)
            self.assertEqual(lasting(replay(KEPT / f"{scene}-1.carom")), expected, scene)

    def test_scene_keys_from_a_later_release_are_ignored(self):
        def add_keys(data):
            records = read_records(data)
            scene = json.loads(records[1][1])
            scene["music"] = scene["balls"][0]["texture"] = "new"
            records[1][1] = json.dumps(scene).encode()
            return write_records(records)
        result = self.altered(add_keys)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_an_input_from_a_later_release_is_not_taken_for_damage(self):
        def add_an_input(data):
            return write_records(read_records(data) + [[INPUT, b"\x63"]])
        result = self.altered(add_an_input)
        self.assertEqual(result.returncode, 1)
        self.assertIn("after tick 200, needs a newer Carom", result.stderr)

    def test_under_other_physics_it_is_exact_while_the_hashes_agree(self):
        def of_revision_zero(data):
            records = read_records(data)
            records[0][1] = records[0][1][:1] + b"\0" + records[0][1][2:]
            return write_records(records)
        result = self.altered(of_revision_zero)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(result.stdout, self.altered(lambda data: data).stdout)

    def test_under_other_physics_it_says_so_and_follows_the_keyframes(self):
        result = carom("replay", KEPT / "other-physics.carom")
        self.assertIn("physics revision 0", result.stderr)
        other, own = states_of(result.stdout), replay(KEPT / "format-1.carom")
        self.assertNotEqual([state["balls"] for state in other], [state["balls"] for state in own])
        tick, keyframes = 0, []
        for kind, _ in read_records((KEPT / "other-physics.carom").read_bytes()):
            tick += kind == TICK
            keyframes += [tick] * (kind == KEYFRAME)
        self.assertGreater(len(keyframes), 7)
        for tick in keyframes:
            self.assertEqual(other[tick]["balls"], own[tick]["balls"])


class Disk(RecordingTest):
    def test_five_minutes_of_restless_air_hockey_take_under_a_megabyte(self):
        server = self.record()
        client = self.lockstep(server, scene="air-hockey")
        for _ in range(10):
            live = advance(client, 1800, bats=2)
            if live[-1]["match"]["phase"] == "over":
                client.send("restart")
                client.until("state")
        server.stop()
        (path,) = files_in(self.data)
        self.assertEqual(replay(path, "--every", 18000)[-1]["hash"], live[-1]["hash"])
        self.assertLess(path.stat().st_size, 1_000_000)

    def test_a_large_world_has_fewer_keyframes(self):
        server = self.record()
        client = self.lockstep(server, scene="crowd", bats=1)
        client.send("bat", x=635, y=635, ticks=300)
        client.until("state")
        server.stop()
        kinds = [kind for kind, _ in read_records(files_in(self.data)[0].read_bytes())]
        self.assertEqual((kinds.count(TICK), kinds.count(KEYFRAME)), (300, 1))

    def test_an_endless_room_goes_on_in_new_files(self):
        server = self.record("--max-recording", 10000)
        live = advance(self.lockstep(server), 1000, bats=2)
        server.stop()
        paths = files_in(self.data)
        self.assertGreater(len(paths), 4)
        self.assert_replays(live, paths)
        self.assertLess(max(path.stat().st_size for path in paths), 11000)
        self.assertEqual([is_finished(path) for path in paths], [True] * (len(paths) - 1) + [False])
        self.assertIn(f"continued in {paths[1].name}", carom("replay", paths[0]).stderr)

    def test_the_quota_drops_the_oldest_finished_recordings(self):
        server = self.record("--data-quota", 60000, "--room-timeout", 0)
        self.lockstep(server, "open")
        stranger = self.data / "recordings" / "final.carom"
        stranger.write_bytes(bytes(100000))
        for number in range(8):
            client = self.lockstep(server, f"room-{number}")
            advance(client, 200, bats=2)
            command(client, "leave")
        wait_for(lambda: len(files_in(self.data)) == 6, "four finished files and two others")
        rooms = [entry["summary"]["room"] for entry in listed(server)]
        self.assertEqual(rooms, ["room-7", "room-6", "room-5", "room-4", "open"])
        self.assertEqual(server.log().count("event=recording_dropped"), 4)
        self.assertEqual(server.metrics()["carom_dropped_recordings_total"], 4)
        self.assertTrue(stranger.exists())

    def test_one_endless_room_keeps_within_the_quota(self):
        server = self.record("--data-quota", 50000)
        live = advance(self.lockstep(server), 3000, bats=2)
        wait_for(lambda: server.metrics()["carom_unwritten_bytes"] == 0, "the disk")
        server.stop()
        self.assertLessEqual(sum(path.stat().st_size for path in files_in(self.data)), 50000)
        self.assert_replays(live[-200:], files_in(self.data))

    def test_idle_rooms_that_fill_the_quota_give_up_their_past_and_still_come_back(self):
        server = self.record()
        clients = [self.lockstep(server, room) for room in "abc"]
        last = [advance(client, 350, bats=2)[-1] for client in clients]
        server.stop()
        # Each file is under a quarter of this quota, until other rooms crowd it.
        server = self.serve("--data", self.data, "--data-quota", 90000)
        for number in range(12):
            self.lockstep(server, str(number), scene="classic", bats=1)
        wait_for(lambda: "event=over_quota" in server.log(), "the warning")
        wait_for(lambda: server.metrics()["carom_recorded_bytes"] <= 90000, "the quota")
        server.stop()
        server = self.serve("--data", self.data)
        for room, client, state in zip("abc", clients, last):
            again = server.lines()
            again.join(room=room, token=client.welcome["token"])
            self.assertEqual(again.until("state")["hash"], state["hash"])

    def test_a_file_that_is_removed_during_play_is_begun_anew(self):
        server = self.record()
        client = self.lockstep(server)
        (first,) = wait_for(lambda: files_in(self.data), "a file")
        first.unlink()
        wait_for(lambda: advance(client, 1, bats=2) and files_in(self.data), "another file")
        live = advance(client, 10, bats=2)
        server.stop()
        self.assert_replays(live, files_in(self.data))

    def test_rooms_hold_no_descriptors(self):
        def few_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
        server = self.record(preexec_fn=few_files)
        client = server.lines()
        for number in range(300):
            client.join(room=f"room-{number}", scene="duel")
        wait_for(lambda: len(files_in(self.data)) == 300, "a file for each room")
        self.assertNotIn("recording_failed", server.log())


@unittest.skipUnless(hasattr(resource, "prlimit"), "needs Linux")
class FullDisk(RecordingTest):
    def limit_files(self, server, size=resource.RLIM_INFINITY):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def test_it_is_reported_play_goes_on_and_a_short_spell_loses_nothing(self):
        server = self.record()
        self.limit_files(server, 8000)
        client = self.lockstep(server)
        live = advance(client, 500, bats=2)
        wait_for(lambda: "event=recording_failed" in server.log(), "the report")
        live += advance(client, 500, bats=2)
        self.assertEqual(server.metrics()["carom_failing_recordings"], 1)
        self.assert_replays(live[:100], files_in(self.data))

        self.limit_files(server)
        wait_for(lambda: "event=recording_resumed" in server.log(), "the disk")
        server.stop()
        self.assert_replays(live, files_in(self.data))

    def test_a_long_spell_leaves_a_gap_and_memory_is_bounded(self):
        server = self.record()
        self.limit_files(server, 8000)
        client = self.lockstep(server)
        while "event=recording_gap" not in server.log():
            for bat in [0, 1] * 20:
                client.send("bat", bat=bat, x=100, y=100, ticks=600)
            for _ in range(20):
                client.until("state")
        advance(client, 10, bats=2)
        self.assertLess(server.metrics()["carom_unwritten_bytes"], 5e6)

        self.limit_files(server)
        wait_for(lambda: "event=recording_resumed" in server.log(), "the disk")
        server.stop()
        result = carom("replay", files_in(self.data)[0], "--every", 10**9)
        self.assertEqual(result.returncode, 0)
        self.assertIn("were not recorded", result.stderr)
        self.assertEqual(states_of(result.stdout)[-1]["tick"] % 600, 10)

    def test_a_room_that_finishes_meanwhile_stays_finished(self):
        server = self.record("--room-timeout", 0)
        self.limit_files(server, 8000)
        client = self.lockstep(server)
        advance(client, 500, bats=2)
        command(client, "leave")
        wait_for(lambda: any(map(is_finished, files_in(self.data))), "the end")
        server.kill()
        again = self.serve("--data", self.data)
        self.assertEqual(again.metrics()["carom_rooms"], 0)
        self.assertEqual(len(listed(again)), 1)


class Routes(RecordingTest):
    def finish(self, server, client):
        command(client, "leave")
        wait_for(lambda: all(map(is_finished, files_in(self.data) or [self.data])), "the end")
        return f"/api/recordings/{files_in(self.data)[-1].stem}"

    def test_a_recording_is_listed_described_played_and_downloaded(self):
        server = self.record("--room-timeout", 0)
        client, live = play_every_input(server)
        (entry,) = listed(server)
        self.assertFalse(entry["finished"])
        route = self.finish(server, client)
        summary = {**entry["summary"], "room": "kept", "title": "Rally", "players": ["Zoë", "Zoë"],
                   "first_tick": 0, "last_tick": 420, "score": live[-1]["score"]}
        self.assertEqual(listed(server)[0]["summary"], summary)
        description = server.get_json(route)
        self.assertEqual(description["summary"], summary)
        goals = {event["tick"] for event in lasting(live)["events"] if event["type"] == "goal"}
        self.assertEqual([goal["tick"] for goal in description["goals"]], sorted(goals))

        for start in (140, 300, 7, 415):  # Onward, back, and up to the end.
            messages, states = [], []
            while len(states) < min(20, 421 - start):  # A busy server sends less at a time.
                query = f"from={start + len(states)}&to={start + 19}"
                messages += server.get_json(f"{route}/states?{query}")["messages"]
                states = [message for message in messages if message["type"] == "state"]
            self.assertEqual([message["type"] for message in messages[:2]], ["scene", "players"])
            for state, seen in zip(states, live[start - 1:]):
                self.assertEqual((state["tick"], state["score"]), (seen["tick"], seen["score"]))
                self.assertAlmostEqual(state["balls"][-1]["x"], seen["balls"][-1]["x"], delta=0.001)
            if start == 140:
                scenes = [message["scene"] for message in messages if message["type"] == "scene"]
                self.assertEqual([len(scenes[end]["balls"]) for end in (0, -1)], [1, 2])

        download = server.get(f"{route}.carom").body
        self.assertEqual(download, files_in(self.data)[0].read_bytes())
        self.assertEqual(read_records(download)[-1][0], END)

    def test_unlisted_rooms_are_not_listed_even_after_a_restart(self):
        server = self.record("--room-timeout", 0)
        clients = [self.lockstep(server, "hidden", unlisted=True),
                   self.lockstep(server, "custom", scene=RALLY)]
        self.assertEqual(listed(server), [])
        command(clients[0], "leave")
        server.stop()
        again = self.serve("--data", self.data)
        self.assertEqual(listed(again), [])
        self.assertEqual(again.metrics()["carom_recordings"], 2)

    def test_the_key_applies_and_nothing_gives_away_a_secret(self):
        server = self.record("--key", "open-sesame", "--room-timeout", 0)
        client = self.lockstep(server, key="open-sesame")
        advance(client, 5, bats=2)
        route = self.finish(server, client)
        token = client.welcome["token"]
        for path in ("/api/recordings", route, f"{route}/states", f"{route}.carom"):
            self.assertIn(server.get(path).status, (401, 403))
            response = server.get(f"{path}?key=open-sesame")
            self.assertEqual(response.status, 200)
            for secret in (token.encode(), bytes.fromhex(token), b"open-sesame"):
                self.assertNotIn(secret, response.body)

    def test_other_names_and_bad_numbers_are_refused(self):
        server = self.record("--room-timeout", 0)
        route = self.finish(server, self.lockstep(server))
        (self.data / "recordings" / "mine.carom").write_bytes(b"private")
        absent = route[:-24] + "0" * 24
        for rest in ("mine", "mine.carom", "..%2flock", "%2e%2e/lock", ""):
            self.assertIn(server.get(f"/api/recordings/{rest}").status, (400, 404), rest)
        for path in (absent, f"{absent}.carom", f"{route}/other", f"{route}.carom/states"):
            self.assertEqual(server.get(path).status, 404, path)
        for query in ("from=-1", "from=1.5", "every=0", "from=9&to=8", "to=" + "9" * 30):
            self.assertEqual(server.get(f"{route}/states?{query}").status, 400, query)
        self.assertEqual(self.serve().get("/api/recordings").status, 404)

    def test_the_list_comes_in_pages(self):
        server = self.record()
        client = server.lines()
        for number in range(130):
            client.join(room=str(number), scene="duel")
        first = server.get_json("/api/recordings")
        second = server.get_json(f"/api/recordings?before={first['recordings'][-1]['id']}")
        entries = first["recordings"] + second["recordings"]
        self.assertEqual([int(entry["summary"]["room"]) for entry in entries], [*range(130)][::-1])
        self.assertEqual((first["more"], second["more"]), (True, False))


if __name__ == "__main__":
    unittest.main()
