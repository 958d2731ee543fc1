"""The LGPL lets a user link the self-contained program with changed libraries."""

from packages import PORTABLE, PackageTest, run


class Relink(PackageTest):
    def test_the_kit_has_the_sources_and_links_a_working_program(self):
        kit = self.unpack(f"{PORTABLE}-relink")
        for source in "glibc-source_*.deb", "nettle_*.orig.tar.*", "qrencode_*.orig.tar.*":
            self.assertTrue(list(kit.glob(f"sources/{source}")), source)
        run("./relink", cwd=kit)
        _, port = self.start(kit / "carom", "serve")
        self.assertEqual(self.play(port)["bat"], 0)
