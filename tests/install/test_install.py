"""Builds the tarball away from the checkout, installs it, and uses what was installed."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The make that runs this test must not pass its settings to the ones that the test runs.
ENV = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}


def run(*command, cwd="/", **env):
    done = subprocess.run(command, cwd=cwd, env={**ENV, **env}, capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def files(directory):
    return sorted(str(p.relative_to(directory)) for p in directory.rglob("*") if not p.is_dir())


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.work)
        run("make", "dist", f"BUILD={cls.work}", cwd=ROOT)
        (cls.tarball,) = cls.work.glob("carom-*.tar.gz")
        run("tar", "-xzf", cls.tarball, cwd=cls.work)
        cls.source = cls.work / cls.tarball.name.removesuffix(".tar.gz")
        cls.examples = cls.source / "docs/examples"
        cls.prefix = cls.work / "a prefix"
        cls.make("install", f"PREFIX={cls.prefix}")

    @classmethod
    def make(cls, *arguments):
        # Optimising would only take longer.
        run("make", "BUILD=build", "CFLAGS=-O0", "LDCONFIG=true", *arguments, cwd=cls.source)

    def flags(self, prefix, *arguments):
        path = str(prefix / "lib/pkgconfig")
        return shlex.split(
            run("pkg-config", "--cflags", "--libs", *arguments, PKG_CONFIG_PATH=path))

    def needed(self, binary):
        return re.findall(r"NEEDED +(\S+)", run("objdump", "-p", binary))

    def check_example(self, program, **env):
        """The example must repeat itself, and agree with the program on where the ball is."""
        scene = self.examples / "table.json"
        before, played, replayed = run(program, scene, **env).splitlines()
        self.assertEqual(played.split()[1:], replayed.split()[1:])
        self.assertNotEqual(before.split()[4], played.split()[4])
        states = run(self.prefix / "bin/carom", "run", scene, "--ticks", "600", "--every", "600")
        ball = json.loads(states.splitlines()[-1])["balls"][0]
        self.assertIn(f"({ball['x']:.3f}, {ball['y']:.3f})", played)

    def test_example_with_shared_libraries(self):
        program = self.work / "shared"
        flags = self.flags(self.prefix, "carom-scene")
        run("cc", "-std=c99", "-Wall", "-Werror", self.examples / "rewind.c", *flags, "-o", program)
        self.assertLessEqual({"libcarom.so.0", "libcarom-scene.so.0"}, set(self.needed(program)))
        self.check_example(program, LD_LIBRARY_PATH=str(self.prefix / "lib"))

    def test_example_with_static_libraries(self):
        prefix, program = self.work / "static-only", self.work / "static"
        self.make("install", f"PREFIX={prefix}")
        for library in prefix.glob("lib/*.so*"):
            library.unlink()
        flags = self.flags(prefix, "--static", "carom-scene")
        run("cc", self.examples / "rewind.c", *flags, "-o", program)
        self.assertFalse([name for name in self.needed(program) if "carom" in name])
        self.check_example(program)

    def test_physics_needs_only_libm(self):
        for name in self.needed(self.prefix / "lib/libcarom.so"):
            self.assertRegex(name, r"^(libm\.|libc\.|ld-)")

    def test_libraries_export_the_declared_functions_and_nothing_else(self):
        code = "".join(header.read_text() for header in self.prefix.glob("include/*.h"))
        code = re.sub(r"//.*", "", code)
        declared = set(re.findall(r"^(?!static|typedef)\w[\w *]*\b(carom_\w+)\(", code, re.M))
        self.assertIn("carom_world_step", declared)
        for suffix, table in ((".so", "--dynamic"), (".a", "--extern-only")):
            libraries = self.prefix.glob(f"lib/*{suffix}")
            symbols = run("nm", table, "--defined-only", *libraries)
            self.assertEqual(set(re.findall(r"^\w+ \w (\S+)$", symbols, re.M)), declared, suffix)

    def test_each_header_compiles_alone_as_c_and_cpp(self):
        for header in self.prefix.glob("include/*.h"):
            for language in ("c", "c++"):
                run("cc", "-x", language, "-Wall", "-Werror", "-fsyntax-only", header)

    def test_program_carries_its_scenes(self):
        self.assertIn('"state"', run(self.prefix / "bin/carom", "run", "classic", "--ticks", "1"))

    def test_staging_and_uninstalling(self):
        stage = self.work / "stage"
        self.make("install", f"DESTDIR={stage}", "PREFIX=/opt/carom")
        self.assertEqual(files(stage), [f"opt/carom/{name}" for name in files(self.prefix)])
        self.assertIn("opt/carom/share/man/man1/carom.1", files(stage))
        self.assertIn("-I/opt/carom/include", self.flags(stage / "opt/carom", "carom"))
        (stage / "opt/carom/bin/other").touch()
        self.make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/carom")
        self.assertEqual(files(stage), ["opt/carom/bin/other"])

    def test_tarball_holds_nothing_built_or_fetched(self):
        listing = run("tar", "-tzf", self.tarball)
        self.assertIn("/tests/package-lock.json\n", listing)
        self.assertNotRegex(listing, r"node_modules|__pycache__|/\.git/|\.o\n")
