"""What the tests of packages share. $PACKAGES is the folder that `make packages` fills."""

import os
import re
import subprocess
import tarfile
from pathlib import Path

from support import LineClient, ServerTest, free_port, is_listening, wait_for

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.search(r'CAROM_VERSION "(.*)"', (ROOT / "core/carom.h").read_text())[1]
PORTABLE = f"carom-{VERSION}-linux-{os.uname().machine}"
PACKAGES = Path(os.environ["PACKAGES"])


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


class PackageTest(ServerTest):
    def unpack(self, name):
        folder = self.folder()
        with tarfile.open(PACKAGES / f"{name}.tar.gz") as archive:
            archive.extractall(folder)
        return folder / name

    def start(self, *command, **options):
        """Runs a command that ends in `serve` and its flags. Returns the process and its port."""
        port = free_port()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = self.spawn(*command, "--port", port, **quiet, **options)
        wait_for(lambda: is_listening(port), "the server")
        return process, port

    def play(self, port, **join):
        """Plays for half a second, and returns the welcome."""
        client = LineClient(port)
        self.addCleanup(client.close)
        welcome = client.join(room="a", scene="air-hockey", **join)
        first = client.until("state")["tick"]
        client.until("state", where=lambda state: state["tick"] > first + 30)
        return welcome
