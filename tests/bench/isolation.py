"""How evenly a quiet air hockey room gets its states, beside costly neighbours.

The room is measured alone, and then on a new server for each row of neighbours, who are played by
a process of a lower priority. docs/network-performance.md has the figures.
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import resource
import selectors
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing.synchronize import Event
from typing import Any

from support import LineClient, Server, gas

TARGET = 1.5
ADD_BALL = b'{"type":"add_ball","ball":{"x":500,"y":500,"radius":5}}\n'


class Crowd:
    """The neighbours' connections. It throws away all that they are sent."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.selector = selectors.DefaultSelector()
        self.stalled: list[Any] = []
        self.paused: list[Any] = []

    def host(self, scene: dict[str, Any], **fields: Any) -> Any:
        """The host of a new room, which stays paused until all are made."""
        client = LineClient(self.port)
        client.socket.settimeout(None)
        client.send("join", scene=scene, role="spectator", **fields)
        client.send("pause")
        self.await_done(client, 1)
        self.paused.append(client)
        return client

    @staticmethod
    def await_done(client: Any, count: int) -> None:
        while count > 0:
            line = client.read_text()
            assert line and not line.startswith(b'{"type":"error"'), line[:200]
            count -= line.startswith(b'{"type":"done"')

    def resume(self) -> None:
        for client in self.paused:
            client.send("resume")
            self.selector.register(client.socket, selectors.EVENT_READ)

    def drain(self, stop: Event) -> None:
        space = bytearray(1 << 20)
        while not stop.is_set():
            for key, _ in self.selector.select(0.1):
                assert isinstance(key.fileobj, socket.socket)
                assert key.fileobj.recv_into(space), "a neighbour was cut off"


def heaps(crowd: Crowd, count: int, attraction: float = 0) -> None:
    hosts = [crowd.host({"size": [1000, 1000], "attraction": attraction}) for _ in range(count)]

    def fill(host: Any) -> None:
        # The rate limit allows 5,000 messages at once, and then 2,500 a second.
        for balls in (4500, 1500):
            threading.Thread(target=host.socket.sendall, args=[ADD_BALL * balls]).start()
            crowd.await_done(host, balls)
            time.sleep(0.6)
    threads = [threading.Thread(target=fill, args=[host]) for host in hosts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def diagonals(crowd: Crowd) -> None:
    """A thousand lanes from corner to corner, with a ball in each."""
    walls = [{"from": [20 * i, 0], "to": [20 * i + 20000, 20000]} for i in range(1000)]
    balls = [{"x": 20 * i + 10010, "y": 10000, "vx": 500, "vy": 100, "radius": 3}
             for i in range(999)]
    for _ in range(5):
        crowd.host({"size": [40000, 20000], "walls": walls, "balls": balls})


def senders(crowd: Crowd) -> None:
    """Each sends as fast as its rate limit lets it be heard."""
    message = json.dumps({"type": "ping", "padding": [0] * 130000}, separators=(",", ":")).encode()

    def flood(client: Any) -> None:
        with contextlib.suppress(OSError):
            while True:
                client.send_text(message)
                time.sleep(0.11)
    for _ in range(20):
        client = LineClient(crowd.port)
        crowd.selector.register(client.socket, selectors.EVENT_READ)
        threading.Thread(target=flood, args=[client], daemon=True).start()


def clouds(crowd: Crowd) -> None:
    for _ in range(5):
        crowd.host(gas(2000, attraction=5000))


def spectators(crowd: Crowd) -> None:
    """They watch a thousand balls, and never read."""
    host = crowd.host(gas(1000), room="watched")
    host.send("resume")
    crowd.paused.remove(host)
    threading.Thread(target=lambda: all(iter(host.read_text, b"")), daemon=True).start()
    for _ in range(2000):
        crowd.stalled.append(LineClient(crowd.port, receive_buffer=4096))
        crowd.stalled[-1].send("join", room="watched", role="spectator")
    for client in crowd.stalled:
        client.socket.recv(1, socket.MSG_PEEK)


ROWS: dict[str, list[Callable[[Crowd], None]]] = {
    "attraction": [lambda crowd: heaps(crowd, 1, attraction=5000)],
    "ten": [lambda crowd: heaps(crowd, 10)],
    "twenty": [lambda crowd: heaps(crowd, 20)],
    "diagonals": [diagonals],
    "senders": [senders],
    "clouds": [clouds],
    "spectators": [spectators],
}
ROWS["all"] = [part for name in ("attraction", "twenty", "diagonals", "clouds", "spectators",
                                 "senders") for part in ROWS[name]]


def play_neighbours(port: int, row: str, ready: Event, stop: Event) -> None:
    os.nice(10)
    crowd = Crowd(port)
    for part in ROWS[row]:
        part(crowd)
    crowd.resume()
    ready.set()
    crowd.drain(stop)


def gaps_ms(server: Any, seconds: float) -> tuple[float, float]:
    """The 99th percentile and the largest, in a new room. So the server must still admit one."""
    quiet = server.lines()
    quiet.join(scene="air-hockey", unlisted=True)
    times = [time.monotonic()]
    while times[-1] - times[0] < seconds:
        if quiet.read_text().startswith(b'{"type":"state"'):
            times.append(time.monotonic())
    quiet.send("leave")
    gaps = sorted(1000 * (b - a) for a, b in zip(times, times[1:]))
    return gaps[int(0.99 * len(gaps))], gaps[-1]


def measure(row: str, seconds: float, idle: float) -> bool:
    with contextlib.closing(Server()) as server:
        memory = server.metrics()["process_resident_memory_bytes"]
        ready, stop = multiprocessing.Event(), multiprocessing.Event()
        neighbours = multiprocessing.Process(
            target=play_neighbours, args=[server.port, row, ready, stop], daemon=True)
        neighbours.start()
        while not ready.wait(0.1):
            assert neighbours.is_alive()
        before = server.metrics()
        p99, worst = gaps_ms(server, seconds)
        after = server.metrics()
        stop.set()
        neighbours.join()
        assert neighbours.exitcode == 0
    ticks = (after["carom_worker_ticks_total"] - before["carom_worker_ticks_total"]) / seconds
    grown = (after["process_resident_memory_bytes"] - memory) / 1e6
    print(f"| {row} | {p99:.1f} ms | {p99 / idle:.2f} | {worst:.0f} ms "
          f"| {ticks:.0f} | {grown:.0f} MB |", flush=True)
    return p99 < TARGET * idle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--seconds", type=float, default=8)
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    with contextlib.closing(Server()) as server:
        idle, worst = gaps_ms(server, options.seconds)
    print("| Neighbours | p99 | Ratio | Longest | Costly ticks a second | Memory |")
    print("|---|---|---|---|---|---|")
    print(f"| none | {idle:.1f} ms | 1.00 | {worst:.0f} ms | | |", flush=True)
    missed = [row for row in options.rows or ROWS if not measure(row, options.seconds, idle)]
    if missed:
        print(f"Over {TARGET} times the idle server: {', '.join(missed)}")


if __name__ == "__main__":
    main()
