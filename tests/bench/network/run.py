"""Measures Carom's server beside a bare epoll loop, Node ws and Colyseus, on loopback.

Linux only. The server has one core, and the load another. docs/network-performance.md explains
the rows.
"""

import argparse
import contextlib
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Optional

HERE = Path(__file__).resolve().parent
CAROM = os.environ.get("CAROM", "build/carom")
CORES = sorted(os.sched_getaffinity(0))
SECONDS = 2
ROUNDS = 5
PEERS = ["epoll", "carom", "ws", "colyseus"]
COMMANDS = {
    # The rows find the limits of the machine, so the server's own must not come first.
    "carom": [CAROM, "serve", "--port", "0", "--scenes", str(HERE / "scenes"), "--max-cpu", "1",
              "--log-level", "warn"],
    "ws": ["node", str(HERE / "ws_server.js")],
    "colyseus": ["node", str(HERE / "colyseus_server.js")],
}


class Load(NamedTuple):
    rooms: int
    players: int = 2
    spectators: int = 0
    spin: bool = False  # Whether inputs come one by one, or in a bunch each millisecond.
    rate: int = 60  # Of ticks and of inputs. Only Carom can change it.

    @property
    def clients(self) -> int:
        return self.rooms * (self.players + self.spectators)


class Result(NamedTuple):
    cpu_us: float  # For each state delivered.
    cpu_share: float
    delivered: float  # The share of the states that were due.
    p50_ms: Optional[float]
    p99_ms: Optional[float]
    kb: float  # Growth of resident memory, for each connection.


@contextlib.contextmanager
def running(command: list[str], core: int, **options) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "NODE_ENV": "production"},
                          preexec_fn=lambda: os.sched_setaffinity(0, {core}), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def scheduler_total(pid: int, column: int) -> int:
    """Over all threads: column 0 is CPU time in nanoseconds, and 2 the number of wake-ups."""
    paths = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[column]) for path in paths)


def resident_kb(pid: int) -> int:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() // 1024


def load_command(peer: str, port: str, load: Load) -> list[str]:
    flags = [f"--{name}={getattr(load, name)}" for name in ("rooms", "players", "spectators")]
    flags += ["--spin"] if load.spin else []
    # Node's compiler needs a while to warm up.
    flags += [f"--seconds={SECONDS}", f"--warmup={2 if peer in ('ws', 'colyseus') else 0.6}"]
    if peer == "colyseus":
        return ["node", str(HERE / "colyseus_load.js"), f"--port={port}", *flags]
    flags += [f"--scene=duel-{load.rate}", f"--input-rate={load.rate}", "--json"]
    return [CAROM, "load", f"--connect=ws://127.0.0.1:{port}/ws", *flags]


def measure(peer: str, load: Load) -> Result:
    with running(COMMANDS[peer], CORES[0]) as server:
        port = server.stdout.readline().strip().rpartition(":")[2]
        idle_kb = resident_kb(server.pid)
        with running(load_command(peer, port, load), CORES[-1], stderr=subprocess.PIPE) as driver:
            while not (line := driver.stderr.readline()).startswith("measuring"):
                if not line:
                    raise ConnectionError(f"{peer}: the load did not start")
                sys.stderr.write(line)
            start_ns, start = scheduler_total(server.pid, 0), time.monotonic()
            line = driver.stdout.readline()
            cpu_s = (scheduler_total(server.pid, 0) - start_ns) / 1e9
            share = cpu_s / (time.monotonic() - start)
            kb = (resident_kb(server.pid) - idle_kb) / load.clients
    report = json.loads(line)
    rate = report["states_per_second"]
    return Result(1e6 * share / rate, share, rate / (load.rate * load.clients),
                  report.get("latency_p50_ms") or None, report.get("latency_p99_ms") or None, kb)


def show(label: str, result: Result, base: Result) -> None:
    latency = " ".join(f"{ms:6.1f}" if ms else "     -" for ms in (result.p50_ms, result.p99_ms))
    print(f"  {label:<18} {result.cpu_us:8.2f} {result.cpu_us / base.cpu_us:6.2f} "
          f"{result.cpu_share:5.0%} {result.delivered:9.1%} {latency} {result.kb:8.1f}", flush=True)


def heading(title: str) -> None:
    print(f"{title}\n  {'':<18} us/state  ratio   CPU delivered p50 ms p99 ms  kB/conn", flush=True)


def compare(title: str, load: Load, peers: list[str] = PEERS) -> None:
    """The two that are close take turns several times, and each shows its median run."""
    heading(title)
    runs: dict[str, list[Result]] = {peer: [] for peer in peers}
    for peer in peers + (ROUNDS - 1) * peers[:2]:
        runs[peer].append(measure(peer, load))
    for peer in peers:
        show(peer, statistics.median_low(runs[peer]), statistics.median_low(runs["epoll"]))


def rooms() -> None:
    compare("200 rooms of 2, inputs spread over the tick (ratio to epoll)", Load(200, spin=True))


def bunched() -> None:
    compare("200 rooms of 2, inputs in a bunch each millisecond (ratio to epoll)", Load(200),
            PEERS[:2])


def spectators() -> None:
    compare("1,000 spectators in one room (ratio to epoll)", Load(1, 0, 1000))


def capacity() -> None:
    heading("Carom with more and more rooms of 2, until p99 passes 2 ticks (ratio to the first)")
    base, most = None, 0
    # A server with no time left refuses the rooms, which also ends the search.
    with contextlib.suppress(ConnectionError):
        for count in (400, 500, 600, 700, 800, 1000, 1400, 2000):
            load = Load(count)
            result = measure("carom", load)
            base = base or result
            show(f"{count} rooms", result, base)
            if result.delivered < 0.99 or (result.p99_ms or 0) >= 2 * 1000 / load.rate:
                break
            most = count
    print(f"  most rooms: {most or 'under 400'}")


def scale() -> None:
    heading("Carom with ten times the rooms (ratio to the smaller)")
    for count, rate in ((40, 60), (200, 6)):
        base = measure("carom", Load(count, rate=rate))
        show(f"{count} at {rate} Hz", base, base)
        show(f"{10 * count} at {rate} Hz", measure("carom", Load(10 * count, rate=rate)), base)


def idle() -> None:
    with running(COMMANDS["carom"], CORES[0]) as server:
        server.stdout.readline()
        time.sleep(0.2)
        before = scheduler_total(server.pid, 2)
        time.sleep(2)
        print(f"Idle Carom: {scheduler_total(server.pid, 2) - before} wake-ups in 2 s, "
              f"{resident_kb(server.pid)} kB resident")


ROWS: dict[str, Callable[[], None]] = {
    row.__name__: row for row in (rooms, bunched, spectators, capacity, scale, idle)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epoll", required=True, help="the program built from epoll_server.c")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    COMMANDS["epoll"] = [args.epoll]
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(files, 16384), files))
    for name in args.rows or ROWS:
        ROWS[name]()


if __name__ == "__main__":
    main()
