"""What a fleet costs a node, Redis and HAProxy, and how long its rooms take to move. Linux only."""

import contextlib
import json
import resource
import signal
import subprocess
import time
from pathlib import Path

from fleet_support import FleetTest, last_tick, rooms_of
from support import CAROM, LOOPBACK, wait_for

SCENE = "air-hockey"
PLAYED_ROOMS = 150
MANY_ROOMS = 2000
SECONDS = 4


def cpu_seconds(process):
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def rates(*meters):
    """How much each meter gains in a second."""
    start, before = time.monotonic(), [meter() for meter in meters]
    time.sleep(SECONDS)
    after, span = [meter() for meter in meters], time.monotonic() - start
    return [(last - first) / span for first, last in zip(before, after)]


def report(what, value, unit):
    print(f"{what:<58}{value:>10.2f} {unit}", flush=True)


class Bench(FleetTest):
    def info(self, name):
        lines = self.redis.call("INFO").decode().split()
        return int(next(line for line in lines if line.startswith(f"{name}:")).split(":")[1])

    def play(self, ports, nodes, processes):
        """Returns the microseconds of CPU that each player takes in a second, of each process."""
        loads = [subprocess.Popen(
            [CAROM, "load", "--connect", f"ws://{LOOPBACK}:{port}/ws", "--scene", SCENE, "--rooms",
             str(PLAYED_ROOMS), "--warmup", "0", "--seconds", str(SECONDS + 1.5), "--json"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for port in ports]
        wait_for(lambda: sum(map(rooms_of, nodes)) == PLAYED_ROOMS * len(ports))
        time.sleep(1)
        shares = rates(*(lambda process=process: cpu_seconds(process) for process in processes))
        for load in loads:
            result = json.loads(load.communicate()[0])
            assert result["errors"] == result["drops"] == 0, result
        return [1e6 * share / (2 * PLAYED_ROOMS) for share in shares]

    def node_cost(self):
        """The two run side by side, so that the machine's mood is the same for both."""
        servers = self.serve("--log-level", "warn"), self.node("--log-level", "warn")
        costs = self.play([server.port for server in servers], servers,
                          [server.process for server in servers])
        report("A server alone, for each player", costs[0], "µs/s")
        report("A node, for each player", costs[1], "µs/s")

    def front_cost(self):
        front = self.start_front()
        (cost,) = self.play([front], self.nodes, [self.haproxy])
        report("HAProxy, for each player", cost, "µs/s")

    def idle_cost(self):
        self.node()
        (share,) = rates(lambda: cpu_seconds(self.redis.process))
        report("Redis, with one idle node", 1e3 * share, "ms/s")

    def fill(self, node):
        """Bots play in each room, watched by one client that asks for few states."""
        # Low descriptors are kept free for select(), with which a server's start is awaited.
        with contextlib.ExitStack() as spares:
            for _ in range(32):
                spares.enter_context(open("/dev/null"))
            clients = [node.lines() for _ in range(MANY_ROOMS - 1)]
        for i, client in enumerate(clients):
            client.send("join", room=f"r{i}", scene=SCENE, role="spectator", bots="easy", rate=0.1)
        for client in clients:
            client.until("welcome")

    def move(self, player, old, new, how):
        """Stops `old`. Reports what one player sees, and when the last room is on `new`."""
        player = self.rejoin(old, player)
        start = time.monotonic()
        old.process.send_signal(how)
        tick, _ = last_tick(player)
        parted = time.monotonic()
        back = self.rejoin(new, player)
        back.until("state")
        report(f"{how.name}: a player has no states for", 1e3 * (time.monotonic() - parted), "ms")
        report(f"{how.name}: their room goes back by", tick - back.state["tick"], "ticks")
        wait_for(lambda: rooms_of(new) == MANY_ROOMS)
        report(f"{how.name}: all {MANY_ROOMS} rooms have moved in", time.monotonic() - start, "s")
        old.process.wait()

    def many_rooms(self, how):
        memory, cpu = self.info("used_memory"), cpu_seconds(self.redis.process)
        old = self.node("--log-level", "warn")
        player = self.join(old, room="first", scene=SCENE)
        self.fill(old)
        if how == signal.SIGKILL:
            cpu = cpu_seconds(self.redis.process) - cpu
            report("Redis, to make a room and join it", 1e6 * cpu / MANY_ROOMS, "µs")
            time.sleep(4)  # Every match leaves its countdown at once, as in no real fleet.
            cpu, traffic = rates(lambda: cpu_seconds(self.redis.process),
                                 lambda: self.info("total_net_input_bytes"))
            report("Redis, for each running room", 1e6 * cpu / MANY_ROOMS, "µs/s")
            report("  its input", traffic / MANY_ROOMS, "B/s")
            report("  its memory", (self.info("used_memory") - memory) / MANY_ROOMS, "B")
        self.move(player, old, self.node("--log-level", "warn"), how)


@contextlib.contextmanager
def fresh():
    bench = Bench()
    bench.setUp()
    try:
        yield bench
    finally:
        bench.doCleanups()


def main():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * MANY_ROOMS), most))
    for measure in (Bench.node_cost, Bench.front_cost, Bench.idle_cost):
        with fresh() as bench:
            measure(bench)
    for how in (signal.SIGKILL, signal.SIGTERM):
        with fresh() as bench:
            bench.many_rooms(how)


if __name__ == "__main__":
    main()
