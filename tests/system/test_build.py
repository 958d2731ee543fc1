"""The build's own scripts: embedding files, and finding and installing what is missing."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENV = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}

PRINT_ASSET = r"""
#include "server/assets.h"
#include <stdio.h>
int main(int argc, char **argv) {
    const asset *found = asset_find(argv[1]);
    buffer content = {0};
    if (found) asset_append(&content, found);
    const char *bytes = found && found->bytes ? found->bytes : content.data;
    return !found || !fwrite(bytes, found->size + 1, 1, stdout);
}
"""


class InScratchDirectory(unittest.TestCase):
    def setUp(self):
        self.work = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.work)

    def write(self, name, content):
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path


class Embedding(InScratchDirectory):
    def embed(self, *built):
        subprocess.run([ROOT / ".make/embed", "out/table.c", *built], cwd=self.work, check=True)
        self.write("main.c", PRINT_ASSET.encode())
        subprocess.run(["cc", f"-I{ROOT}", "main.c", "out/table.c", ROOT / "server/assets.c",
                        ROOT / "protocol/buffer.c", "-lz"], cwd=self.work, check=True)

    def find(self, path):
        done = subprocess.run([self.work / "a.out", path], capture_output=True)
        return done.stdout if done.returncode == 0 else None

    def test_any_bytes_under_any_name_come_back_with_a_terminator(self):
        contents = {"all.bin": bytes(range(256)) + bytes(64), "empty": b"", 'a "b" é.js': b"??/",
                    "a/b.js": b"1", "a-b.js": b"2", "Z.js": b"3", "long.js": 999 * b"ab\0"}
        for name, content in contents.items():
            self.write(f"clients/web/{name}", content)
        self.write("server/scenes/pool.json", b"{}")
        self.write("clients/web/.index.html.swp", b"draft")
        self.embed()
        for name, content in contents.items():
            self.assertEqual(self.find(f"web/{name}"), content + b"\0", name)
        self.assertEqual(self.find("scenes/pool.json"), b"{}\0")
        self.assertIsNone(self.find("web/.index.html.swp"))

    def test_built_files_take_their_place_and_only_what_is_new_is_compressed(self):
        for name in ("server/scenes/s.json", "clients/web/a", "clients/web/z", "out/web/m.wasm"):
            self.write(name, 99 * name.encode())
        self.embed("out/web/m.wasm")
        kept = {path: path.stat().st_ino for path in self.work.glob("out/embedded/*-web-*")}
        self.assertEqual(len(kept), 3)
        self.write("out/web/m.wasm", bytes(999))
        self.embed("out/web/m.wasm")
        self.assertEqual({path: path.stat().st_ino for path in kept}, kept)
        self.assertEqual(self.find("web/m.wasm"), bytes(1000))
        self.assertEqual(self.find("web/z"), 99 * b"clients/web/z" + b"\0")

    def test_table_follows_the_files_and_otherwise_rests(self):
        gone = self.write("server/scenes/gone.json", b"1")
        self.write("clients/web/page", b"old")
        self.embed()
        written = (self.work / "out/table.c").stat().st_ino
        self.embed()
        self.assertEqual((self.work / "out/table.c").stat().st_ino, written)
        self.write("clients/web/page", b"new")
        self.embed()
        self.assertEqual(self.find("web/page"), b"new\0")
        gone.rename(gone.with_name("come.json"))
        self.embed()
        self.assertIsNone(self.find("scenes/gone.json"))
        self.assertEqual(self.find("scenes/come.json"), b"1\0")


class Cycles(InScratchDirectory):
    def lint(self, **files):
        for name, included in files.items():
            self.write(name.replace("_", "/") + ".c", f'#include "{included}"\n'.encode())
        return subprocess.run([ROOT / ".make/cycles", *os.listdir(self.work)], cwd=self.work,
                              capture_output=True, text=True)

    def test_a_circle_of_folders_fails_and_its_includes_are_named(self):
        layers = self.lint(s_a_one="s/b/x.h", s_b_two="s/c/x.h", s_c_own="s/c/x.h",
                           s_d_top="s/a/x.h")
        self.assertEqual((layers.returncode, layers.stdout), (0, ""))
        circle = self.lint(s_c_back="s/a/x.h")
        self.assertEqual(circle.returncode, 1)
        self.assertEqual(sorted(line.split(":")[0] for line in circle.stdout.splitlines()),
                         ["s/a/one.c", "s/b/two.c", "s/c/back.c"])

    def test_top_level_folders_count_as_wholes(self):
        self.assertEqual(self.lint(s_a_one="t/a/x.h", t_b_two="s/b/x.h").returncode, 1)


class Dependencies(InScratchDirectory):
    """Stand-ins on the path play the package manager, so nothing is really installed."""

    def setUp(self):
        super().setUp()
        self.calls = self.write("calls", b"")
        self.stand_in("id", "echo 1000")
        self.stand_in("sudo", f'echo "$*" >>{self.calls}; touch {self.work}/$1-ran')
        self.stand_in("apt-get", f'echo "apt-get $*" >>{self.calls}')
        self.stand_in("apt-cache", "echo '  Candidate: 1.0'")

    def stand_in(self, name, script):
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n".encode()).chmod(0o755)

    def call(self, *command):
        env = {**ENV, "PATH": f"{self.work}/bin:{ENV['PATH']}"}
        return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)

    def test_plain_make_names_what_is_missing_and_installs_nothing(self):
        self.stand_in("old-cc", 'case "$*" in *-lcjson* | *-luv*) exit 1 ;; esac')
        done = self.call("make", f"BUILD={self.work}/build", "CC=old-cc")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("Missing: libuv cjson\n", done.stderr)
        self.assertIn("make deps FOR='build'", done.stderr)
        self.assertEqual(self.calls.read_text(), "")

    def test_only_what_does_not_work_is_installed_and_through_sudo(self):
        self.stand_in("node", "true")
        self.stand_in("promtool", f"test -e {self.work}/sh-ran")
        self.stand_in("apt-cache", 'test "$2" = prometheus && echo "  Candidate: 2.42"')
        done = self.call("make", "deps", "FOR=node promtool")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(self.calls.read_text().splitlines(),
                         ["apt-get -qq update", "sh .make/apt-install prometheus"])

    def test_nothing_is_asked_of_root_when_all_works(self):
        self.stand_in("node", "true")
        self.assertEqual(self.call("make", "deps", "FOR=node").returncode, 0)
        self.assertEqual(self.calls.read_text(), "")

    def test_a_package_that_does_not_help_is_reported(self):
        self.stand_in("node", "false")
        done = self.call("make", "deps", "FOR=node")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("Still missing: node", done.stderr)
