"""The container image. Buildah builds and runs it with no engine, on this machine's network."""

import json
import os
import signal
import unittest
from pathlib import Path

from packages import PORTABLE, PackageTest, run


def innermost(pid):
    """The last in a line of processes, each started by the one before."""
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return innermost(int(children.split()[-1])) if children.split() else pid


@unittest.skipUnless(os.geteuid() == 0, "running as another user needs root")
class Container(PackageTest):
    def test_it_is_healthy_is_not_root_and_goes_on_from_its_volume(self):
        store, volume = self.folder(), self.folder()
        os.chown(volume, 65532, 65532)
        buildah = ["buildah", "--storage-driver=vfs", f"--root={store}/a", f"--runroot={store}/b"]
        run(*buildah, "build", "--format=docker", "--isolation=chroot", "--tag=carom",
            "--file=Containerfile", ".", cwd=self.unpack(PORTABLE))
        config = json.loads(run(*buildah, "inspect", "--type=image", "carom"))["Docker"]["config"]
        self.assertEqual(config["Volumes"], {"/data": {}})
        name = run(*buildah, "from", "--pull=false", "carom").strip()
        inside = [*buildah, "run", "--isolation=chroot", f"--volume={volume}:/data", name, "--"]
        token = None
        for _ in range(2):
            server, port = self.start(*inside, *config["Entrypoint"], *config["Cmd"], "--host",
                                      "127.0.0.1")
            check = *config["Healthcheck"]["Test"][1:], "--connect", f"tcp://127.0.0.1:{port}"
            self.assertEqual(run(*inside, *check), "pong\n")
            welcome = self.play(port, token=token)
            self.assertEqual(welcome["token"], token or welcome["token"])
            token = welcome["token"]
            program = innermost(server.pid)
            self.assertEqual(os.stat(f"/proc/{program}").st_uid, 65532)
            os.kill(program, signal.SIGTERM)
            self.assertEqual(server.wait(), 0)
