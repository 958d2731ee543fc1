"""What it costs to bring rooms back at start-up. Fails if each costs more when there are more."""

import json
import os
import sys
import tempfile
from pathlib import Path

from support import LineClient, Server

GROWTH_MAX = 2


def fill(data, count):
    server = Server("--data", data, "--max-cpu", 1, "--log-level", "error")
    for i in range(count):
        client = LineClient(server.port)
        client.join(room=f"r{i}", scene="air-hockey", clock="lockstep")
        client.close()
    server.close()


def cpu_s_to_recover(count):
    with tempfile.TemporaryDirectory() as data:
        fill(data, count)
        server = Server("--data", data, "--log-level", "error")
        times = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
        rooms = server.metrics()["carom_rooms"]
        server.close()
    assert rooms == count, f"{rooms} of {count} rooms came back"
    return sum(map(int, times)) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    few, many = cpu_s_to_recover(1000), cpu_s_to_recover(10000)
    print(json.dumps({"cpu_s_for_1000": few, "cpu_s_for_10000": many}))
    sys.exit(many > GROWTH_MAX * 10 * few)
