"""The program's flags, and `carom run`, as users type them."""

import csv
import json
import os
import pty
import re
import select
import subprocess
import unittest

from support import CAROM, DUEL, PATIENCE, ROOT, ServerTest, carom, gas

FALLING = {
    "size": [10, 100],
    "gravity": [0, 10],
    "balls": [{"x": 5, "y": 1, "vx": 1, "radius": 0.5, "mass": 2}],
}


class Usage(ServerTest):
    def test_version(self):
        self.assertRegex(carom("--version").stdout, r"^carom \d+\.\d+\.\d+ \(physics \d+\)\n$")

    def test_help_fits_a_terminal_and_the_manuals_have_every_flag(self):
        names = re.findall(r"^  (\w+) ", carom("--help").stdout, re.M)
        self.assertLessEqual({"serve", "run", "check", "script", "bot", "load"}, set(names))
        manuals = [
            (ROOT / "docs/commands.md").read_text() + (ROOT / "docs/operating.md").read_text(),
            (ROOT / "docs/carom.1").read_text().replace("\\-", "-"),
        ]
        for name in names:
            done = carom(name, "--help")
            self.assertEqual(done.returncode, 0)
            self.assertLessEqual(max(map(len, done.stdout.splitlines())), 80, name)
            flags = re.findall(r"^  (--[\w-]+)", done.stdout, re.M)
            for word in [name, *flags]:
                self.assertTrue(all(word in manual for manual in manuals), f"{name} {word}")

    def test_wrong_usage_names_the_cause(self):
        for line, cause in [
            ("", "Usage"),
            ("dance", "unknown command 'dance'"),
            ("run --ticks 1", "SCENE is missing"),
            ("run classic", "--ticks is required"),
            ("run classic --ticks", "--ticks needs a value"),
            ("run classic sandbox --ticks 1", "unexpected argument 'sandbox'"),
            ("serve redis://:secret@host", "unexpected argument '...@host'"),
            ("run classic --ticks 1.5", "--ticks: expected a whole number from 0"),
            ("run classic --ticks 1 --every 0", "--every: expected a whole number from 1"),
            ("run classic --ticks 1 --hits=1", "--hits takes no value"),
            ("run classic --ticks 1 --format xml", "expected json|csv, not 'xml'"),
            ("run classic --ticks 1 --format csv --hits", "--hits needs --format json"),
            ("run classic --tick 1", "unknown flag --tick\n"),
            ("run --tick=1 classic", "unknown flag --tick\n"),
            ("run classic --ticks 1 --hit", "unknown flag --hit\n"),
            ("run classic -x", "unknown flag -x"),
            ("load --seconds nan", "--seconds: expected a number"),
            ("load --players 0", "that makes 0 clients"),
            ("bot --connect 127.0.0.1", "expected tcp://HOST:PORT"),
        ]:
            with self.subTest(line):
                done = carom(*line.split())
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(cause, done.stderr)

    def test_secrets_are_not_echoed(self):
        for args in (["--key", "hunter2", "--help"], ["--keyy=hunter2"]):
            done = carom("serve", *args, env={**os.environ, "CAROM_ADMIN_TOKEN": "hunter2"})
            self.assertIn("--key", done.stdout + done.stderr)
            self.assertNotIn("hunter2", done.stdout + done.stderr)

    def test_the_environment_stands_in_for_flags_that_are_not_given(self):
        done = carom("serve", "--port", 0, env={**os.environ, "CAROM_MAX_ROOMS": "many"})
        self.assertEqual(done.returncode, 2)
        self.assertIn("CAROM_MAX_ROOMS: expected a whole number", done.stderr)
        client = self.serve(env={"CAROM_PORT": "overridden", "CAROM_KEY": "k"}).lines()
        client.send("join")
        self.assertEqual(client.read()["code"], "bad_key")


class Run(ServerTest):
    def states(self, scene, *args, **options):
        done = carom("run", self.file("scene.json", scene), *args, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_prints_the_first_every_kth_and_last_tick(self):
        for ticks, printed in [(0, [0]), (8, [0, 4, 8]), (9, [0, 4, 8, 9])]:
            states = self.states(DUEL, "--ticks", ticks, "--every", 4)
            self.assertEqual([state["tick"] for state in states], printed)

    def test_a_target_steers_its_tick_however_the_file_was_saved(self):
        first, second = '{"tick":2,"bat":1,"x":650,"y":50}', '{"tick":4,"bat":1,"x":600,"y":50}'
        clean = self.states(DUEL, "--ticks", 5, "--inputs", "-", input=f"{first}\n{second}\n")
        self.assertEqual([round(s["bats"][1]["x"]) for s in clean], [700, 700, 650, 650, 600, 600])
        overruled = first.replace("650", "1")
        text = f"\ufeff// my moves\r\n{second}\r\n\r\n  {overruled} // no\r\n{first}"
        path = self.file("moves", text.encode())
        self.assertEqual(self.states(DUEL, "--ticks", 5, "--inputs", path), clean)

    def test_bad_inputs_are_refused_before_any_output(self):
        scene = self.file("scene.json", DUEL)
        for line, cause in [
            (b'{"tick":1,"bat":2,"x":1,"y":1}', "line 2: bat: the scene's last bat is 1"),
            (b'{"tick":1.5,"bat":0,"x":1,"y":1}', "line 2: tick"),
            (b'{"tick":1,"bat":0,"x":1e999,"y":1}', "line 2: x"),
            (b'{"tick":1,"bat":0,"x":1}', "line 2: y"),
            (b'{"tick":1,\r\n', "line 2, column 11"),
            (b"\0", "line 2, column 1"),
            (b" " * 70000, "line 2: the line is longer than"),
        ]:
            with self.subTest(cause):
                path = self.file("moves", b"\n" + line)
                done = carom("run", scene, "--ticks", 1, "--inputs", path)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn(f"{path}: {cause}", done.stderr)
        for path, cause in [(scene.parent, "directory"), (scene.parent / "none", "No such file")]:
            self.assertIn(cause, carom("run", scene, "--ticks", 1, "--inputs", path).stderr)

    def test_no_hit_is_lost_between_lines(self):
        def hits(every):
            states = self.states(gas(900), "--ticks", 600, "--every", every, "--hits")
            return [event for state in states for event in state.get("events", [])]

        all_at_once = hits(600)
        self.assertGreater(len(all_at_once), 4096)
        self.assertTrue(all_at_once == hits(50))

    def test_csv_has_motion_energy_and_momentum(self):
        done = carom("run", self.file("s.json", FALLING), "--ticks=120", "--every=60",
                     "--format=csv")
        rows = [{key: float(cell) for key, cell in row.items()}
                for row in csv.DictReader(done.stdout.splitlines())]
        self.assertEqual([row["time"] for row in rows], [0, 1, 2])
        for row in rows:
            time = row["time"]
            self.assertAlmostEqual(row["ball0_y"], 1 + 5 * time**2)
            self.assertAlmostEqual(row["ball0_vx"], 1)
            self.assertAlmostEqual(row["momentum_y"], 20 * time)
            self.assertAlmostEqual(row["kinetic_energy"], 1 + 100 * time**2)
            self.assertAlmostEqual(row["energy"], 1 - 20)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_disk_is_reported(self):
        for ticks in ("0", "1000000000000"):
            with open("/dev/full", "w") as full:
                done = subprocess.run([CAROM, "run", "classic", "--ticks", ticks], stdout=full,
                                      stderr=subprocess.PIPE, text=True, timeout=PATIENCE)
            self.assertEqual(done.returncode, 1)
            self.assertIn("No space left", done.stderr)

    def test_stops_quietly_when_its_reader_does(self):
        command = [CAROM, "run", "classic", "--ticks", str(10**12)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            self.addCleanup(process.kill)
            process.stdout.close()
            self.assertEqual(process.wait(PATIENCE), 1)
            self.assertEqual(process.stderr.read(), b"")

    def test_shows_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.spawn(CAROM, "run", "classic", "--ticks", 10**12, "--every", 10**12,
                   stdout=subprocess.DEVNULL, stderr=terminal)
        self.assertTrue(select.select([screen], [], [], PATIENCE)[0])
        self.assertRegex(os.read(screen, 200), rb"tick \d+ of 1000000000000 \(0%\)")
