"""What the tests of earlier releases share with the script that makes their fixtures."""

import hashlib
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

from support import PATIENCE, ROOT, carom

#: One folder for each release, named by its version.
RELEASES = sorted((ROOT / "tests/data/releases").glob("*/"))
LIBRARIES = Path(os.environ.get("CAROM_LIBRARIES", ROOT / "build/lib"))
CC = shlex.split(os.environ.get("CC", "cc"))

#: Each header, and the library that a program which uses it asks the loader for.
SONAMES = {"carom.h": "libcarom.so.0", "carom_scene.h": "libcarom-scene.so.0"}
COMMANDS = ("serve", "run", "replay", "check", "import", "bot", "script", "load")


def run(*command, **options):
    """Returns the output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          timeout=4 * PATIENCE, **options)
    assert done.returncode == 0, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def read_json(path):
    return json.loads(path.read_text())


def checksums(release):
    """In the format of sha256sum."""
    files = (path for path in sorted(release.rglob("*")) if path.is_file())
    return [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(release)}"
            for path in files if path.name != "SHA256SUMS" and path.suffix != ".pyc"]


def without_hash(state):
    """A hash belongs to one physics revision. The rest of a state must last."""
    return {key: value for key, value in state.items() if key != "hash"}


def states_from(*args):
    done = carom(*args)
    assert done.returncode == 0, done.stderr
    return [without_hash(json.loads(line)) for line in done.stdout.splitlines()]


def play_scene(release, name):
    return states_from("run", release / "scenes" / name, "--ticks", 600, "--every", 300,
                       "--inputs", release / "inputs.jsonl")


def assert_holds(actual, expected, place="it"):
    """All of `expected` must be there, exactly. An object may have gained members since."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{place} has lost {key!r}"
            assert_holds(actual[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), f"{place} has {len(actual)}, not {len(expected)}"
        for index, value in enumerate(expected):
            assert_holds(actual[index], value, f"{place}[{index}]")
    else:
        assert actual == expected, f"{place} is {actual!r}, not {expected!r}"


def names_in_use(server):
    """The flags, metrics and built-in scenes that scripts and dashboards refer to."""
    names = [f"{command} {flag}" for command in COMMANDS
             for flag in re.findall(r"^ +(--[a-z-]+)", carom(command, "--help").stdout, re.M)]
    names += re.findall(r"^# TYPE (.*)", server.get("/metrics").body.decode(), re.M)
    names += [f"scene {scene['name']}, {scene['bats']} bats"
              for scene in server.get_json("/api/scenes")["scenes"]]
    return names


def link_libraries(folder):
    """Puts the shared libraries in `folder`, under the names that old programs know them by."""
    for soname in SONAMES.values():
        (folder / soname).symlink_to(max(LIBRARIES.glob(f"{soname}.*"), key=os.path.getmtime))
    return [folder / soname for soname in SONAMES.values()]


def build_program(release, folder):
    """Compiles a release's program with that release's headers, for the shared libraries."""
    run(*CC, "-std=c11", "-Wall", "-Werror", "-I", release / "include", release / "program.c",
        *link_libraries(folder), "-lm", f"-Wl,-rpath,{folder}", "-o", folder / "program")
    return folder / "program"


def look_in(client):
    """What a client that has just been welcomed is told of its room."""
    return {"state": without_hash(client.until("state")), "players": client.until("players")}


def play_on(client):
    """Plays two more seconds in a lockstep room of two bats, and returns the last state."""
    for bat in (0, 1):
        client.send("bat", bat=bat, x=200 + 400 * bat, y=150, ticks=120)
    return without_hash(client.until("state"))
