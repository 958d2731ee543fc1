"""A server of one's own."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import weakref

from . import native


def _stop(process: subprocess.Popen[str], owner: int) -> None:
    # A forked worker inherits this object, and must not stop its parent's server.
    if os.getpid() == owner:
        process.terminate()
        process.communicate()


class Server:
    """Runs `carom serve` on a free loopback port until `close`, or until this process ends.

    Nothing else stops it: not the end of a thread or a forked child, nor a Ctrl+C that is caught.
    `flags` go to `carom serve`. The program is the first there is of `program`, $CAROM, the one
    inside this package, and `carom` on the PATH.
    """

    host = "127.0.0.1"

    def __init__(self, *flags: str, program: str | None = None) -> None:
        wanted = program or os.environ.get("CAROM") or str(native.find("carom") or "carom")
        path = shutil.which(wanted)
        if path is None:
            raise FileNotFoundError(
                f"found no program {wanted!r}: run 'make install', or set CAROM to build/carom"
            )
        # Settings meant for a public server, such as its access key, do not apply to this one.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("CAROM_")}
        command = [path, "serve", "--host", self.host, "--port", "0", "--log-level", "warn"]
        process = subprocess.Popen(
            [*command, "--owner", str(os.getpid()), *flags],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
            start_new_session=True,  # Out of reach of the terminal's signals.
        )
        # Tied to the class, since a caller may keep the address and drop this object.
        self._stop = weakref.finalize(Server, _stop, process, os.getpid())
        assert process.stdout is not None
        found = re.match(r"listening on http://\S+:(\d+)", process.stdout.readline())
        if found is None:
            self.close()
            raise RuntimeError("carom serve did not start, and gave the cause on standard error")
        self.port = int(found[1])

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port

    def close(self) -> None:
        self._stop()
