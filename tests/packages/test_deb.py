"""The Debian packages, installed under a root of their own."""

import os
import shutil

from packages import PACKAGES, ROOT, VERSION, PackageTest, run

DEBS = sorted(PACKAGES.glob(f"*_{VERSION}_*.deb"))


class Debian(PackageTest):
    def setUp(self):
        self.root = self.folder()
        (self.root / "var/lib/dpkg").mkdir(parents=True)

    def dpkg(self, *arguments):
        run("unshare", "--map-root-user", "dpkg", f"--root={self.root}", f"--log={os.devnull}",
            "--force-script-chrootless", "--force-depends", *arguments)

    def newer(self, deb):
        tree = self.folder() / "tree"
        run("dpkg-deb", "--raw-extract", deb, tree)
        control = tree / "DEBIAN/control"
        control.write_text(control.read_text().replace(f"Version: {VERSION}", "Version: 99"))
        run("dpkg-deb", "--root-owner-group", "--build", tree)
        return tree.with_suffix(".deb")

    def test_lintian_finds_no_error(self):
        self.assertEqual(len(DEBS), 3)
        run("lintian", "--fail-on", "error", *DEBS)

    def test_an_upgrade_and_a_removal_keep_the_data(self):
        program, data = self.root / "usr/bin/carom", self.root / "var/lib/carom"
        self.dpkg("--install", DEBS[0])
        self.assertTrue((self.root / "usr/share/man/man1/carom.1.gz").exists())
        (unit,) = self.root.rglob("system/carom.service")
        self.assertIn("ExecStart=/usr/bin/carom serve --data", unit.read_text())
        token = None
        for change in ["--install", self.newer(DEBS[0])], ["--purge", "carom"]:
            server, port = self.start(program, "serve", "--data", data)
            welcome = self.play(port, token=token)
            self.assertEqual(welcome["token"], token or welcome["token"])
            token = welcome["token"]
            server.terminate()
            server.wait()
            self.dpkg(*change)
        self.assertFalse(program.exists())
        self.assertTrue(list(data.glob("recordings/*.carom")))

    def test_a_program_builds_against_the_dev_package(self):
        self.dpkg("--install", *DEBS[1:])
        (lib,) = self.root.glob("usr/lib/*-linux-*")
        env = {**os.environ, "PKG_CONFIG_PATH": str(lib / "pkgconfig"), "LD_LIBRARY_PATH": str(lib),
               "PKG_CONFIG_SYSROOT_DIR": str(self.root)}
        work = self.folder()
        for example in (ROOT / "docs/examples").iterdir():
            shutil.copy(example, work)
        run("sh", "-c", "cc rewind.c $(pkg-config --cflags --libs carom-scene)", cwd=work, env=env)
        self.assertTrue(run("./a.out", "table.json", cwd=work, env=env))
