"""A real Redis, a real HAProxy and nodes, all on loopback, and clients that follow rooms."""

import contextlib
import os
import signal
import socket
import subprocess
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from support import (DUEL, LOOPBACK, PATIENCE, ROOT, LineClient, ServerTest, WebSocketClient,
                     free_port, is_listening, wait_for)

ADMIN = "sesame"

# The ball stays away from the goals, so the score is what the host makes it.
GOALS = [{"from": [1, 1], "to": [2, 1], "team": "left"},
         {"from": [3, 1], "to": [4, 1], "team": "right"}]
SCENES = {"duel": {**DUEL, "goals": GOALS}}


class SideBySide(unittest.TestSuite):
    """Each test has a fleet of its own, and spends most of its time waiting on leases."""

    def run(self, result, debug=False):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda test: test(result), self))
        return result


def side_by_side(loader, classes, pattern):
    """A module's `load_tests`."""
    return SideBySide(test for tests in classes for test in tests)


class Redis:
    """Keeps nothing over a restart, unless it is told to SAVE."""

    def __init__(self, test, *options):
        self.port = free_port()
        self.url = f"redis://{LOOPBACK}:{self.port}"
        self.command = ["redis-server", "--bind", LOOPBACK, "--port", str(self.port), "--save", "",
                        "--dir", str(test.folder()), *options]
        self.start()
        test.addCleanup(self.kill)

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port), "Redis")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def call(self, *words):
        with socket.create_connection((LOOPBACK, self.port), PATIENCE) as connection:
            words = [word if isinstance(word, bytes) else str(word).encode() for word in words]
            connection.sendall(b"*%d\r\n" % len(words) +
                               b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words))
            with connection.makefile("rb") as stream:
                return self._read(stream)

    def _read(self, stream):
        line = stream.readline().strip()
        kind, rest = line[:1], line[1:]
        assert kind != b"-", rest
        if kind == b"*":
            return [self._read(stream) for _ in range(int(rest))]
        if kind == b"$":
            return None if rest == b"-1" else stream.read(int(rest) + 2)[:-2]
        return int(rest) if kind == b":" else rest

    def field(self, room, name):
        return self.call("HGET", f"carom:room:{room}", name)


class Relay:
    """Stands between one node and Redis. It can lose all that passes, or hold it up."""

    def __init__(self, test, redis):
        self.is_cut = False
        self.delay = 0
        listener = socket.create_server((LOOPBACK, 0))
        self.url = f"redis://{LOOPBACK}:{listener.getsockname()[1]}"
        test.addCleanup(listener.close)
        threading.Thread(target=self._accept, args=(listener, redis.port), daemon=True).start()

    def _accept(self, listener, port):
        with contextlib.suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection((LOOPBACK, port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        is_broken = False  # A stream with a hole in it is of no more use.
        with contextlib.suppress(OSError), source:
            while data := source.recv(1 << 20):
                is_broken |= self.is_cut
                time.sleep(self.delay)
                if not is_broken:
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def frozen(owner):
    owner.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        owner.process.send_signal(signal.SIGCONT)


def rooms_of(node):
    return node.metrics()["carom_rooms"]


def is_member(node):
    """Whether the last that the node has said of the fleet is that it joined."""
    log = node.log()
    return log.rfind("fleet_joined") > max(log.rfind("redis_failed"), log.rfind("lease_lost"))


class Guest(LineClient):
    """Remembers the tick of the last state that it has read."""

    def read(self):
        message = super().read()
        if message and message["type"] == "state":
            self.tick = message["tick"]
        return message


def ask(port, **fields):
    """Joins over TCP and follows redirects. Returns the client, and its welcome or error."""
    for _ in range(8):
        client = Guest(port)
        client.port = port
        try:
            client.send("join", **fields)
            answer = client.until("welcome", "redirect", "error")
        except BaseException:
            client.close()
            raise
        if answer["type"] != "redirect":
            return client, answer
        client.close()
        port = answer["port"]
    raise AssertionError("redirected in a circle")


def last_tick(client):
    """Reads up to the server's close. Returns the last tick, and the last message."""
    messages = client.until_closed()
    return client.tick, messages[-1] if messages else {}


class FleetTest(ServerTest):
    def setUp(self):
        self.redis = Redis(self)
        self.nodes = []

    def node(self, *args, url=None):
        self.nodes.append(self.serve("--redis", url or self.redis.url, "--admin-token", ADMIN,
                                     "--drain-time", 0, *args, scenes=SCENES))
        return self.nodes[-1]

    def join(self, node, **fields):
        """Joins as a client that tries again would. It gains `welcome`, `state` and `node`."""
        def attempt():
            with contextlib.suppress(ConnectionError):
                client, answer = ask(node.port, **{"scene": "duel", **fields})
                self.addCleanup(client.close)
                return answer.get("code") != "server_busy" and (client, answer)

        client, client.welcome = wait_for(attempt, "a welcome")
        self.assertEqual(client.welcome["type"], "welcome", client.welcome)
        client.state = client.until("state")
        client.node = next(node for node in reversed(self.nodes) if node.port == client.port)
        return client

    def rejoin(self, node, client, **fields):
        return self.join(node, room=client.welcome["room"], token=client.welcome["token"], **fields)

    def refusal(self, node, **fields):
        client, answer = ask(node.port, **{"scene": "duel", **fields})
        client.close()
        self.assertEqual(answer["type"], "error")
        return answer

    def command(self, client, kind, **fields):
        client.send(kind, **fields)
        client.until("done")

    def start_front(self):
        """Three nodes behind the configuration that ships. Returns the front's port."""
        self.front = free_port()
        environment = {**os.environ, "CAROM_FRONT": f"{LOOPBACK}:{self.front}"}
        for name in "abc":
            environment[f"CAROM_NODE_{name.upper()}"] = f"{LOOPBACK}:{self.named_node(name).port}"
        self.haproxy = self.spawn("haproxy", "-db", "-q", "-f", ROOT / "server/deploy/haproxy.cfg",
                                  env=environment)
        wait_for(lambda: is_listening(self.front), "HAProxy")
        return self.front

    def named_node(self, name, *args):
        node = self.node("--node", name, "--public-url", f"http://{LOOPBACK}:{self.front}", *args)
        node.name = name
        return node

    def replace(self, node):
        """Starts a node where one has stopped."""
        return self.named_node(node.name, "--port", node.port)


class Player(threading.Thread):
    """Keeps to one room as a browser does: by WebSocket, and through the front alone.

    It notes every state's tick, and any place that it loses as `fault`."""

    def __init__(self, front, **fields):
        super().__init__(daemon=True)
        self.front, self.fields = front, fields
        self.client = self.state = self.fault = None
        self.ticks = []
        self.is_wanted = True
        self.start()

    def run(self):
        path = "/ws"
        while self.is_wanted and not self.fault:
            with contextlib.suppress(OSError, ValueError):
                with contextlib.closing(WebSocketClient(self.front, path=path)) as self.client:
                    path = self._play()
                    continue
            path = "/ws"
            time.sleep(0.1)

    def _play(self):
        """Returns where to connect next."""
        self.client.socket.settimeout(5)
        self.client.send("join", **self.fields)
        while self.is_wanted and (message := self.client.read()):
            if message["type"] == "welcome":
                self.fields["token"] = message["token"]
            elif message["type"] == "state":
                self.state = message
                self.ticks.append(message["tick"])
            elif message["type"] == "redirect":
                url = urlsplit(message["url"])
                self.fault = None if url.port == self.front else message
                return f"{url.path}?{url.query}"
            elif message["type"] == "error":
                self.fault = None if message["code"] == "server_busy" else message
                break
        raise ConnectionError

    def stop(self):
        self.is_wanted = False
