"""The Python package, installed in each way into a new environment with no `carom` on its PATH."""

import os
import zipfile

from packages import PACKAGES, ROOT, VERSION, PackageTest, run

TRAIN_AND_SERVE = """
import shutil, urllib.request, carom.envs, gymnasium
assert "site-packages" in carom.__file__ and not shutil.which("carom")
env = gymnasium.make("Carom-v0", scene="eight-ball", opponent="random", record=True)
env.reset(seed=1)
for _ in range(3):
    env.step((1, 0, 0, 0, 0, 0))
recording = env.unwrapped.save_recording("runs")
with carom.Server("--data", "runs") as server:
    with urllib.request.urlopen("http://%s:%d/api/recordings" % server.address) as answer:
        assert recording.stem in answer.read().decode()
    room = gymnasium.make("Carom-v0", scene="eight-ball", opponent="random", server=server)
    room.reset(seed=1)
    for _ in range(3):
        room.step((1, 0, 0, 0, 0, 0))
    assert room.unwrapped.state["balls"] == env.unwrapped.state["balls"]
"""


class PythonTest(PackageTest):
    def install_and_use(self, *source):
        """The environment borrows Gymnasium and pip from $GYM_PYTHON. Returns its site-packages."""
        folder = self.folder()
        python = folder / "bin/python"
        lender = ROOT / os.environ["GYM_PYTHON"]
        run(lender, "-m", "venv", "--system-site-packages", "--without-pip", folder)
        run(python, "-m", "pip", "install", "--no-index", "--no-cache-dir", *source, cwd=folder)
        alone = {"cwd": folder, "env": {"PATH": str(self.folder())}}
        run(python, "-W", "error::RuntimeWarning", "-c", TRAIN_AND_SERVE, **alone)
        self.assertIn(VERSION, run(folder / "bin/carom", "--version", **alone))
        (site,) = {path.resolve() for path in folder.glob("lib/python*/site-packages")}
        self.assertTrue((site / "carom/py.typed").exists())
        self.assertTrue((site / f"carom-{VERSION}.dist-info").exists())
        return site


class Checkout(PythonTest):
    def test_it_trains_and_serves(self):
        self.install_and_use(ROOT / "clients/python")


class Distributed(PythonTest):
    def test_the_wheel_needs_only_the_c_library_and_carries_the_notices(self):
        (wheel,) = PACKAGES.glob(f"carom-{VERSION}-*.whl")
        native = self.install_and_use(wheel) / "carom/_native"
        needed = run("objdump", "-p", native / "libcarom-engine.so", native / "carom")
        libraries = {line.split()[1] for line in needed.splitlines() if "NEEDED" in line}
        self.assertEqual(libraries, {"libc.so.6", "libm.so.6"})
        with zipfile.ZipFile(wheel) as archive:
            notices = archive.read("carom/_native/NOTICES.txt").decode()
        for source in "glibc", "cjson", "lua5.4", "utf8proc":
            self.assertIn(f"======== {source} ", notices)

    def test_the_sdist(self):
        self.install_and_use(PACKAGES / f"carom-{VERSION}.tar.gz")

    def test_a_git_url(self):
        if not (ROOT / ".git").exists():
            self.skipTest("this is not a git checkout")
        commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
        self.install_and_use(f"git+{ROOT.as_uri()}@{commit}#subdirectory=clients/python")
