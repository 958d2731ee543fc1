"""What the tests of recordings share, with a reader that is written from the documents alone.

Run it to make the kept recordings of a format that has not been released yet. Those of a released
format stand for the files that users have, and are never made anew.

    python3 tests/system/recordings.py
"""

import json
import math
import struct
import tempfile
from pathlib import Path

from support import ROOT, Server, carom

KEPT = ROOT / "tests" / "data" / "recordings"
MAGIC = b"\x89CAROM\r\n"
HEAD, SCENE, ROOM, KEYFRAME, INPUT, OUTCOME, TICK, END = range(1, 9)

# The ball scores at each end in turn, unless a bat is in its way.
RALLY = {
    "title": "Rally",
    "size": [800, 400],
    "teams": [{"name": "left"}, {"name": "right"}],
    "balls": [{"x": 400, "y": 200, "vx": 900, "vy": 410, "radius": 10}],
    "bats": [{"x": 100, "y": 200, "radius": 20, "team": "left"},
             {"x": 700, "y": 200, "radius": 20, "team": "right"}],
    "walls": [{"from": [0, 20], "to": [800, 20]}, {"from": [0, 380], "to": [800, 380]}],
    "goals": [{"from": [760, 100], "to": [760, 300], "team": "left"},
              {"from": [40, 100], "to": [40, 300], "team": "right"}],
}

# Between them, these have every part of a snapshot and most of what a scene can say.
WITH_RULES = ("air-hockey", "breakout", "pool")


def checksum(data, value=0x811C9DC5, prime=0x01000193, bits=32):
    for byte in data:
        value = (value ^ byte) * prime % 2**bits
    return value


def read_uint(data, at):
    value = shift = 0
    while data[at] & 128:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def write_uint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + write_uint(value >> 7)


def frame(kind, body):
    lead = bytes([kind]) + write_uint(len(body))
    summed = lead + bytes([checksum(lead) & 255]) + body
    return summed + checksum(summed).to_bytes(4, "little")


def read_records(data):
    """The [type, body] of each record of a sound file."""
    assert data.startswith(MAGIC)
    records, at = [], len(MAGIC)
    while at < len(data):
        size, check = read_uint(data, at + 1)
        records.append([data[at], data[check + 1:check + 1 + size]])
        assert data.startswith(frame(*records[-1]), at), f"the record at byte {at} is unsound"
        at = check + 1 + size + 4
    return records


def write_records(records):
    data = MAGIC
    for kind, body in records:
        data += frame(kind, body[:-8] + len(data).to_bytes(8, "little") if kind == END else body)
    return data


def find_world(snapshot, scene):
    """Where the world's snapshot starts within a game's."""
    _, balls, bats, _, _, pockets, bricks, teams, removed = struct.unpack_from("<B8I", snapshot)
    at = 33 + 4 * removed
    (added,) = struct.unpack_from("<I", snapshot, at)
    at += 4 + 106 * added + 36 + 4 * teams + bats + 4 * bricks
    tracks_balls = "match" in scene or pockets or bricks
    return at + (9 * (balls - removed + added) if tracks_balls else 0) + 8


def with_other_memory(world):
    """A world's snapshot as a solver of revision 0 might have left it."""
    magic, balls, bats, walls = struct.unpack_from("<4s29x3I", world)
    assert magic == b"CRMW"
    at = 45
    for _ in range(balls):
        at += 37 + (64 if world[at + 4] & 16 else 0)
    world = world[:at + 57 * bats + (walls + 7) // 8] + bytes(4) + b"what another solver knew"
    return world + checksum(world, 0xCBF29CE484222325, 0x100000001B3, 64).to_bytes(8, "little")


def from_other_physics(data, **walls):
    """Makes a recording one of revision 0, and gives its walls these members."""
    records = read_records(data)
    head, scene = records[0][1], json.loads(records[1][1])
    records[0][1] = head[:1] + write_uint(0) + head[read_uint(head, 1)[1]:]
    for wall in scene.get("walls", []):
        wall.update(walls)
    records[1][1] = json.dumps(scene).encode()
    for record in (record for record in records if record[0] == KEYFRAME):
        body = record[1]
        lead = read_uint(body, read_uint(body, 0)[1])[1] + 8
        snapshot = body[read_uint(body, lead)[1]:]
        split = find_world(snapshot, scene)
        snapshot = snapshot[:split] + with_other_memory(snapshot[split:])
        record[1] = body[:lead] + write_uint(len(snapshot)) + snapshot
    return write_records(records)


def files_in(data):
    """The oldest comes first."""
    return sorted(Path(data).glob("recordings/*.carom"))


def is_finished(path):
    return not path.stat().st_mode & 0o200


def states_of(text):
    return [json.loads(line) for line in text.splitlines()]


def replay(path, *flags):
    result = carom("replay", path, *flags)
    assert result.returncode == 0, result.stderr
    return states_of(result.stdout)


def lasting(states):
    """What must stay the same under any solver: the score at each tick, and the events."""
    scores = [[state["tick"], state.get("score")] for state in states]
    return {
        "ticks": [states[0]["tick"], states[-1]["tick"]],
        "scores": [now for was, now in zip([[0, None]] + scores, scores) if was[1] != now[1]],
        "events": [event for state in states for event in state.get("events", [])
                   if event["type"] != "hit"],
    }


def advance(client, ticks, bats=1):
    """Plays a lockstep room with restless bats, and returns its states."""
    states = []
    for first in range(0, ticks, 100):
        steps = range(first, min(first + 100, ticks))
        client.send_text("\n".join(
            json.dumps({"type": "bat", "bat": bat, "x": 250 + 500 * bat + 190 * math.sin(step / 17),
                        "y": 300 + 250 * math.cos(step / (11 + 2 * bat))})
            for step in steps for bat in range(bats)).encode())
        states += [client.until("state") for _ in steps]
    return states


def command(client, kind, **fields):
    client.send(kind, **fields)
    return client.until("done")


def play_every_input(server):
    """Uses each kind of input in a room of RALLY. Returns the client and the state of each step."""
    client = server.lines()
    client.join(room="kept", scene="rally", clock="lockstep", bats=2, name="Zoë", hits=True)
    client.until("state")
    states = advance(client, 150, bats=2)
    changes = [
        ("add_ball", {"ball": {"x": 300, "y": 100, "vx": -500, "radius": 8, "color": "#f00"}}),
        ("place_ball", {"ball": 0, "x": 700, "y": 120, "vx": 600, "vy": 0}),
        ("set_gravity", {"gravity": [0, 98.1]}),
        ("switch_wall", {"wall": 0, "enabled": False}),
        ("remove_ball", {"ball": 1}),
        ("set_score", {"team": "right", "score": 40}),
        ("restart", {}),
        ("reset", {"seed": 7}),
        ("end", {"winner": "left"}),
    ]
    for kind, fields in changes:
        client.send(kind, **fields)
        client.until("state")
        states += advance(client, 30, bats=2)
    return client, states


def play_by_the_rules(server, scene):
    """Chases the first ball for ten seconds, and returns the client."""
    client = server.lines()
    client.join(scene=scene, clock="lockstep", bots="hard")
    client.send("reset", seed=1)
    state = client.until("state", where=lambda state: "events" in state)
    for _ in range(40):
        ball = (state.get("balls") or state["bats"])[0]
        client.send("bat", x=ball["x"], y=ball["y"], ticks=15)
        state = client.until("state")
    return client


def record(play):
    """Returns the file of a finished room, and what must last of it."""
    with tempfile.TemporaryDirectory() as data:
        server = Server("--data", data, "--room-timeout", 0, scenes={"rally": RALLY})
        client = play(server)
        command(client, "leave")
        client.ping()
        server.close()
        (path,) = files_in(data)
        return path.read_bytes(), lasting(replay(path))


def remake():
    data, expected = record(lambda server: play_every_input(server)[0])
    (KEPT / "format-1.carom").write_bytes(data)
    (KEPT / "other-physics.carom").write_bytes(from_other_physics(data, restitution=0.3))
    (KEPT / "expected.json").write_text(json.dumps(expected) + "\n")
    for scene in WITH_RULES:
        data, expected = record(lambda server: play_by_the_rules(server, scene))
        (KEPT / f"{scene}-1.carom").write_bytes(from_other_physics(data))
        (KEPT / f"{scene}-1.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    remake()
