"""Keeps a server under churn, and checks that it leaks nothing. Linux only.

Memory is judged on the plain build, since the sanitizers hold on to what is freed.
"""

import argparse
import collections
import contextlib
import os
import random
import socket
import statistics
import struct
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import support
from support import DUEL, LineClient, Server, WebSocketClient, gas, wait_for

VISITS_PER_S = 40
CLIENTS = 40
SAMPLES = 20
GROWTH_MAX_KB = 1024

SCENES = ["duel", "gas", "air-hockey", "pong", "pool", "sandbox", DUEL]
COMMANDS = [("pause", {}), ("resume", {}), ("restart", {}), ("rematch", {}), ("leave", {}),
            ("rooms", {}), ("kick", {"player": 2}), ("data", {"data": [1]}), ("reset", {}),
            ("add_ball", {"ball": {"x": 90, "y": 90, "radius": 5}}), ("remove_ball", {"ball": 1})]
PATHS = ["/", "/carom.js", "/api/rooms", "/api/scenes/pool", "/api/qr?text=a", "/www/",
         "/www/large", "/metrics", "/missing"]


class Churn:
    """Clients that come, play, misbehave and go, and seldom read what they are sent."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.random = random.Random(1)
        self.clients: list[LineClient] = []
        self.places: collections.deque[dict] = collections.deque(maxlen=20)

    def connect(self, *kinds: type) -> LineClient:
        kind = self.random.choice(kinds or (LineClient, WebSocketClient))
        self.clients.append(kind(self.server.port, receive_buffer=8192))
        return self.clients[-1]

    def join(self) -> None:
        choose = self.random.choice
        client = self.connect()
        client.send("join", room=f"room {int(time.monotonic()) // 5 + choose(range(10))}",
                    scene=choose(SCENES), role=choose(["player", "player", "spectator"]),
                    clock=choose(["realtime"] * 4 + ["lockstep"]), queue=choose([True, False]),
                    stream=choose(["full", "changes"]), hits=choose([True, False]))
        answer = client.read()
        if answer and answer["type"] == "welcome":
            self.places.append({"room": answer["room"], "token": answer["token"]})

    def come_back(self) -> None:
        if self.places:
            self.connect().send("join", **self.random.choice(self.places))

    def play(self) -> None:
        for client in self.random.sample(self.clients, min(5, len(self.clients))):
            kind, fields = self.random.choice(COMMANDS)
            with contextlib.suppress(ConnectionError):
                client.send("bat", x=self.random.uniform(0, 800), y=self.random.uniform(0, 600))
                client.send(kind, **fields)

    def misbehave(self) -> None:
        self.connect().socket.sendall(self.random.choice(
            [self.random.randbytes(200), b"GET / HTTP/1.1\r\nHost", b'{"type":', b" " * 70_000]))

    def download(self) -> None:
        path = self.random.choice(PATHS)
        request = f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode()
        self.connect(LineClient).socket.sendall(request * 2)

    def drop(self) -> None:
        client = self.clients.pop(self.random.randrange(len(self.clients)))
        if self.random.random() < 0.3:
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.close()

    def run(self, seconds: float) -> None:
        visits = [self.join, self.join, self.come_back, self.play, self.misbehave, self.download]
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            with contextlib.suppress(ConnectionError):
                self.random.choice(visits)()
            while len(self.clients) > CLIENTS:
                self.drop()
            time.sleep(1 / VISITS_PER_S)


def descriptors(server: Server) -> int:
    return len(os.listdir(f"/proc/{server.process.pid}/fd"))


def soak(program: str, seconds: float, sanitized: bool) -> None:
    name = "sanitized" if sanitized else "plain"
    support.CAROM = program
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        Path(folder, "large").write_bytes(bytes(2_000_000))
        server = Server("--www", folder, "--max-message", 65536, "--max-rooms", 20,
                        "--seat-timeout", 1, "--room-timeout", 2, "--handshake-timeout", 0.5,
                        "--data", Path(folder, "data"), "--data-quota", 2_000_000,
                        "--log-level", "warn", scenes={"duel": DUEL, "gas": gas(100)})
        stack.callback(server.close)  # A leak report makes it exit with a failure.
        at_start, churn, memory_kb = descriptors(server), Churn(server), []
        for _ in range(SAMPLES):
            churn.run(seconds / SAMPLES)
            metrics = server.metrics()
            memory_kb.append(metrics["process_resident_memory_bytes"] / 1024)
            print(f"{name}: {metrics['carom_connects_total']:.0f} connections, "
                  f"{metrics['carom_ticks_total']:.0f} ticks, {memory_kb[-1]:.0f} kB, "
                  f"{descriptors(server)} descriptors", flush=True)
        while churn.clients:
            churn.drop()
        wait_for(lambda: server.metrics()["carom_rooms"] == 0, "the rooms to go")
        wait_for(lambda: descriptors(server) == at_start, "the descriptors to be closed")

    # The first quarter is left out, as the allocator is still finding its level.
    quarter = SAMPLES // 4
    growth = statistics.mean(memory_kb[-quarter:]) - statistics.mean(memory_kb[quarter:2 * quarter])
    if not sanitized and growth > GROWTH_MAX_KB:
        sys.exit(f"{name}: memory grew by {growth:.0f} kB")
    print(f"{name}: passed" + ("" if sanitized else f"; memory changed by {growth:+.0f} kB"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--sanitized", required=True, help="the program under ASan and UBSan")
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(soak, [support.CAROM, args.sanitized], [args.seconds] * 2, [False, True]))


if __name__ == "__main__":
    main()
