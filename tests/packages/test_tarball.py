"""The self-contained program, in a root that holds nothing else."""

import shutil
from urllib.request import urlopen

from packages import PORTABLE, PackageTest, run
from support import carom


class Tarball(PackageTest):
    def setUp(self):
        self.unpacked, self.root = self.unpack(PORTABLE), self.folder()
        shutil.copy(self.unpacked / "carom", self.root)
        self.carom = ["unshare", "--map-root-user", "--root", self.root, "/carom"]

    def test_it_serves_and_keeps_a_match_in_an_empty_root(self):
        server, port = self.start(*self.carom, "serve", "--data", "/data")
        token = self.play(port)["token"]
        for path in "", "carom.wasm", "api/qr?text=a":
            with urlopen(f"http://127.0.0.1:{port}/{path}") as answer:
                self.assertTrue(answer.read())
        server.terminate()
        self.assertEqual(server.wait(), 0)
        _, port = self.start(*self.carom, "serve", "--data", "/data")
        self.assertEqual(self.play(port, token=token)["bat"], 0)

    def test_it_plays_as_the_ordinary_build_does(self):
        for scene in "air-hockey", "galton":
            flags = "run", scene, "--ticks", 600, "--every", 600
            self.assertEqual(run(*self.carom, *flags), carom(*flags).stdout)

    def test_host_names_resolve_whatever_the_host_has_set_up(self):
        (self.root / "etc").mkdir()
        (self.root / "etc/hosts").write_text("127.0.0.1 table.test\n")
        (self.root / "etc/nsswitch.conf").write_text("hosts: mdns4_minimal [UNAVAIL=return] dns\n")
        _, port = self.start(*self.carom, "serve", "--host", "table.test")
        answer = run(*self.carom, "ping", "--connect", f"tcp://table.test:{port}")
        self.assertEqual(answer, "pong\n")

    def test_it_carries_the_notices_of_what_is_inside(self):
        notices = (self.unpacked / "NOTICES.txt").read_text()
        for source in ("glibc libuv1 cjson nettle qrencode openssl wasi-libc lua5.4 zlib cjose "
                       "jansson hiredis libevent utf8proc").split():
            self.assertIn(f"======== {source} ", notices)
        self.assertIn("GNU LESSER GENERAL PUBLIC LICENSE", notices)
