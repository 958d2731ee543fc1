"""What earlier releases stored on disk opens whole, and plays as it did."""

import shutil

from recordings import files_in
from releases import (RELEASES, assert_holds, checksums, look_in, names_in_use, play_on, play_scene,
                      read_json, states_from)
from support import ServerTest


class Files(ServerTest):
    def test_the_fixtures_are_as_they_were_made(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            self.assertEqual(checksums(release), (release / "SHA256SUMS").read_text().splitlines())

    def test_scenes_play_as_they_did(self):
        for release in RELEASES:
            for name, states in read_json(release / "scenes.json").items():
                with self.subTest(release=release.name, scene=name):
                    assert_holds(play_scene(release, name)[1:], states, "states")

    def test_a_recording_of_every_input_replays(self):
        for release in RELEASES:
            states = states_from("replay", release / "recording.carom", "--every", 30)
            assert_holds(states, read_json(release / "recording.json"), release.name)

    def test_the_rooms_of_a_killed_server_come_back_and_play_on(self):
        for release in RELEASES:
            kept = read_json(release / "data.json")
            data = shutil.copytree(release / "data", self.folder() / "data",
                                   copy_function=shutil.copyfile)
            server = self.serve("--data", data)
            clients = {}
            for name, room in kept["rooms"].items():
                client = clients[name] = server.lines()
                assert_holds(client.join(**room["join"]), room["welcome"], name)
                for kind, message in look_in(client).items():
                    assert_holds(message, room[kind], f"{name}.{kind}")
            assert_holds(play_on(clients["lockstep"]), kept["played_on"])
            self.assertEqual(server.stop(), 0)

            ends = [states_from("replay", path)[-1]["tick"] for path in files_in(data)]
            self.assertIn(kept["played_on"]["tick"], ends)

    def test_no_flag_metric_or_built_in_scene_has_gone(self):
        server = self.serve("--data", self.folder())
        for release in RELEASES:
            gone = set(read_json(release / "names.json")) - set(names_in_use(server))
            self.assertEqual(gone, set())
