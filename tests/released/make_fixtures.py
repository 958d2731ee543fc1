"""Keeps what a release writes, for later releases to be tested on. See `make release-fixtures`.

    make_fixtures.py SOURCE_TREE NEW_FOLDER

The program in $CAROM and the libraries in $CAROM_LIBRARIES must have been built from that tree.
"""

import json
import shutil
import signal
import sys
from pathlib import Path

from fleet_support import Redis
from recordings import RALLY, advance, command, files_in, play_every_input
from releases import (build_program, checksums, look_in, names_in_use, play_on, play_scene, run,
                      states_from)
from support import ServerTest, carom, wait_for

SCENE_BYTES_MAX = 6000
WHOLE_VALUE = {b"hash": ["HGETALL"], b"set": ["SMEMBERS"], b"zset": ["ZRANGE", 0, -1, "WITHSCORES"]}
WRITER = {b"hash": "HSET", b"set": "SADD", b"zset": "ZADD"}


def write_json(path, value):
    """With a line for each member or item."""
    if isinstance(value, dict):
        lines, ends = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in value.items()], "{}"
    else:
        lines, ends = map(json.dumps, value), "[]"
    path.parent.mkdir(exist_ok=True)
    path.write_text(ends[0] + "\n" + ",\n".join(lines) + "\n" + ends[1] + "\n")


def copy(paths, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        shutil.copyfile(path, folder / path.name)


def keep_scenes(tree, out):
    built_in = [path for path in tree.glob("server/scenes/*.json")
                if path.stat().st_size <= SCENE_BYTES_MAX]
    copy([*built_in, tree / "tests/data/every-key.json"], out / "scenes")
    imported = carom("import", tree / "tests/data/stadiums/meadow.hbs", check=True).stdout
    (out / "scenes/meadow.json").write_text(imported)
    (out / "inputs.jsonl").write_text("".join(
        json.dumps({"tick": tick, "bat": 0, "x": tick * 37 % 900, "y": tick * 53 % 600}) + "\n"
        for tick in range(1, 600, 20)))
    names = sorted(path.name for path in out.glob("scenes/*"))
    write_json(out / "scenes.json", {name: play_scene(out, name)[1:] for name in names})


def keep_library(tools, tree, out):
    copy([tree / "core/carom.h"], out / "include")
    header = (tree / "protocol/carom_scene.h").read_text()
    (out / "include/carom_scene.h").write_text(header.replace('include "core/', 'include "'))
    copy([Path(__file__).with_name("program.c")], out)
    program = build_program(out, tools.folder())
    (out / "snapshots").mkdir()
    run(program, "save", cwd=out)
    (out / "program.txt").write_text(run(program, cwd=out))


def keep_clients(tree, out):
    copy([tree / "clients/web/carom.js"], out / "clients")
    shutil.copytree(tree / "clients/python/carom", out / "clients/carom",
                    ignore=shutil.ignore_patterns("__pycache__", "py.typed"))


def keep_recording(tools, out):
    data = tools.folder()
    server = tools.serve("--data", data, "--room-timeout", 0, scenes={"rally": RALLY})
    client, _ = play_every_input(server)
    command(client, "leave")
    client.ping()
    server.stop()
    shutil.copyfile(*files_in(data), out / "recording.carom")
    write_json(out / "recording.json", states_from("replay", out / "recording.carom",
                                                   "--every", 30))


def open_rooms(server):
    """Leaves two rooms standing still. Returns how to join each, and what one then sees."""
    trainer, host, guest, waiter = (server.lines() for _ in range(4))
    fields = {"lockstep": trainer.join(room="lockstep", scene="rally", clock="lockstep", bats=2)}
    trainer.until("state")
    advance(trainer, 130, bats=2)

    for client, name in ((host, "Ada"), (guest, "Zoë"), (waiter, "Cy")):
        welcome = client.join(room="paused", scene="air-hockey", name=name, queue=True)
        fields.setdefault("paused", welcome)
    host.send("bat", x=200, y=120)
    host.until("state", where=lambda state: state["tick"] >= 20)
    command(host, "pause")
    command(host, "set_score", team="right", score=4)
    command(host, "add_ball", ball={"x": 300, "y": 100, "vx": 40, "radius": 5, "color": "#0f0"})

    rooms = {}
    for room, client in (("lockstep", trainer), ("paused", host)):
        join = {"room": room, "token": fields[room]["token"], "exact": True}
        welcome = client.join(**join)
        rooms[room] = {"join": join, **look_in(client),
                       "welcome": {key: welcome[key] for key in ("player", "bats", "scene_name")}}
    return rooms


def keep_data_folder(tools, out):
    data = tools.folder()
    server = tools.serve("--data", data, scenes={"rally": RALLY})
    rooms = open_rooms(server)
    wait_for(lambda: server.metrics()["carom_unwritten_bytes"] == 0, "the disk")
    server.kill()
    copy(files_in(data), out / "data/recordings")

    client = tools.serve("--data", data).lines()
    client.join(**rooms["lockstep"]["join"])
    look_in(client)
    write_json(out / "data.json", {"rooms": rooms, "played_on": play_on(client)})


def dump(redis):
    """The commands that would put back all that Redis holds, with each byte as one character."""
    for key in sorted(redis.call("KEYS", "*")):
        kind = redis.call("TYPE", key)
        reader, *arguments = WHOLE_VALUE[kind]
        values = redis.call(reader, key, *arguments)
        values = values[::-1] if kind == b"zset" else values  # ZADD takes each score first.
        yield [WRITER[kind], *(word.decode("latin-1") for word in [key, *values])]


def keep_fleet(tools, out, name, how):
    redis = Redis(tools)
    node = tools.serve("--redis", redis.url, "--drain-time", 0, scenes={"rally": RALLY})
    wait_for(lambda: redis.call("EXISTS", "carom:fleet"), "the node")
    rooms = open_rooms(node)
    # Games are saved on the node's heartbeats, each of which moves this clock.
    start = int(redis.call("HGET", "carom:fleet", "clock"))
    wait_for(lambda: int(redis.call("HGET", "carom:fleet", "clock")) > start + 2000, "a checkpoint")
    node.stop(how)
    write_json(out / f"fleet/{name}.json", {"redis": list(dump(redis)), "rooms": rooms})


def main(tree, out):
    out.mkdir(parents=True)  # Fails for a release that has its fixtures: they are never remade.
    tools = ServerTest()
    try:
        write_json(out / "names.json", names_in_use(tools.serve("--data", tools.folder())))
        keep_scenes(tree, out)
        keep_library(tools, tree, out)
        keep_clients(tree, out)
        keep_recording(tools, out)
        keep_data_folder(tools, out)
        keep_fleet(tools, out, "killed", signal.SIGKILL)
        keep_fleet(tools, out, "stopped", signal.SIGTERM)
    finally:
        tools.doCleanups()
    (out / "SHA256SUMS").write_text("\n".join(checksums(out)) + "\n")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
