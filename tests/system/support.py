"""A real server and plain clients for it, for the tests in this folder.

    class Example(ServerTest):
        def test_join(self):
            server = self.serve("--max-rooms", 5, scenes={"duel": DUEL})
            client = server.lines()  # Or server.websocket().
            client.join(room="a", scene="duel")
            client.until("state", where=lambda state: state["tick"] > 3)

Whatever a test starts is stopped after it, and a server must then exit with 0.
"""

import base64
import hashlib
import http.client
import json
import os
import re
import select
import signal
import socket
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CAROM = os.environ.get("CAROM", str(ROOT / "build" / "carom"))
LOOPBACK = "127.0.0.1"

# Seconds to wait for anything that should happen. Only a failing test waits that long.
PATIENCE = 30

DUEL = {
    "size": [800, 600],
    "balls": [{"x": 400, "y": 300, "vx": 300, "vy": 170, "radius": 15}],
    "bats": [{"x": 100, "y": 300, "radius": 30}, {"x": 700, "y": 300, "radius": 30}],
}


def gas(count, **more):
    """A scene of `count` moving balls."""
    side = int(count**0.5) + 1
    balls = [
        {"x": 10 + 20 * (i % side), "y": 10 + 20 * (i // side), "radius": 3,
         "vx": i * 37 % 101 - 50.5, "vy": i * 53 % 103 - 51.5}
        for i in range(count)
    ]
    return {"size": [20 * side, 20 * side], "balls": balls, **more}


def wait_for(condition, what="the condition", seconds=PATIENCE):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value


def free_port():
    """For programs that cannot pick a port themselves."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def carom(*args, **options):
    """Runs a command to its end."""
    command = [CAROM, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


class LineClient:
    """Speaks one JSON object a line."""

    def __init__(self, port, host=LOOPBACK, receive_buffer=0):
        self.socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.settimeout(PATIENCE)
        try:
            self.socket.connect((host, port))
        except OSError:
            self.socket.close()
            raise
        self.stream = self.socket.makefile("rb")

    def send_text(self, text):
        self.socket.sendall(text + b"\n")

    def read_text(self):
        """The next message as bytes, or b"" once the server has closed."""
        return self.stream.readline()

    def send(self, kind, **fields):
        self.send_text(json.dumps({"type": kind, **fields}).encode())

    def read(self):
        """The next message, or None once the server has closed."""
        text = self.read_text()
        return json.loads(text) if text else None

    def until(self, *kinds, where=lambda message: True):
        """The next message of one of these types. An error that was not asked for fails."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            message = self.read()
            assert message, f"closed while waiting for {kinds}"
            if message["type"] in kinds and where(message):
                return message
            assert message["type"] != "error", f"waiting for {kinds}, got {message}"
        raise AssertionError(f"gave up waiting for {kinds}")

    def until_closed(self):
        """All the messages up to the server's close."""
        return list(iter(self.read, None))

    def join(self, **fields):
        self.send("join", **fields)
        return self.until("welcome")

    def ping(self):
        """Returns once all that was sent before has been handled."""
        self.send("ping", id="sync")
        self.until("pong", where=lambda pong: pong.get("id") == "sync")

    def close(self):
        self.stream.close()
        self.socket.close()


class WebSocketClient(LineClient):
    """Speaks WebSocket, and answers pings while it reads."""

    TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10

    def __init__(self, port, host=LOOPBACK, receive_buffer=0, path="/ws", origin=None):
        super().__init__(port, host, receive_buffer)
        name = f"[{host}]" if ":" in host else host
        self.close_status = None
        key = base64.b64encode(os.urandom(16)).decode()
        lines = [f"GET {path} HTTP/1.1", f"Host: {name}:{port}", "Upgrade: websocket",
                 "Connection: Upgrade", "Sec-WebSocket-Version: 13", f"Sec-WebSocket-Key: {key}"]
        lines += [f"Origin: {origin}"] if origin else []
        self.socket.sendall("\r\n".join(lines + ["", ""]).encode())
        status = self.stream.readline().decode().strip()
        headers = http.client.parse_headers(self.stream)
        if " 101 " not in status:
            self.close()
            raise ConnectionError(status)
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        assert headers["Sec-WebSocket-Accept"] == base64.b64encode(digest).decode()

    def send_frame(self, opcode, payload):
        size = len(payload)
        if size < 126:
            length = struct.pack("!B", 128 | size)
        elif size < 65536:
            length = struct.pack("!BH", 254, size)
        else:
            length = struct.pack("!BQ", 255, size)
        # A mask of zeros leaves the payload as it is.
        self.socket.sendall(bytes([128 | opcode]) + length + bytes(4) + payload)

    def read_frame(self):
        head = self.stream.read(2)
        if len(head) < 2:
            return self.CLOSE, b""
        size = head[1]
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
        return head[0] & 15, self.stream.read(size)

    def send_text(self, text):
        self.send_frame(self.TEXT, text)

    def read_text(self):
        while True:
            opcode, payload = self.read_frame()
            if opcode == self.TEXT:
                return payload
            if opcode == self.PING:
                self.send_frame(self.PONG, payload)
            elif opcode == self.CLOSE:
                self.close_status = int.from_bytes(payload[:2], "big") or self.close_status
                return b""


class Server:
    """`carom serve` on a free port. `scenes` maps names to scenes; `options` go to Popen."""

    def __init__(self, *args, scenes=None, env=None, **options):
        self.clients = []
        self.folder = tempfile.TemporaryDirectory()
        self.log_path = Path(self.folder.name, "log")
        command = [CAROM, "serve", "--port", "0"]
        if scenes:
            for name, scene in scenes.items():
                Path(self.folder.name, f"{name}.json").write_text(json.dumps(scene))
            command += ["--scenes", self.folder.name]
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                command + list(map(str, args)), stdout=subprocess.PIPE, text=True,
                env={**os.environ, **(env or {})}, **{"stderr": log, **options})
        ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
        self.first_line = self.process.stdout.readline() if ready else ""
        found = re.fullmatch(r"listening on http://\S+:(\d+)\n", self.first_line)
        if not found:
            log = self.log()
            self.kill()
            self.close()
            raise AssertionError(f"the server did not start: {log}")
        self.port = int(found[1])

    def lines(self, **options):
        self.clients.append(LineClient(self.port, **options))
        return self.clients[-1]

    def websocket(self, **options):
        self.clients.append(WebSocketClient(self.port, **options))
        return self.clients[-1]

    def request(self, method, path, body=None, headers=None):
        """Returns a response with `status`, `headers` and `body`."""
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def get_json(self, path):
        response = self.get(path)
        assert response.status == 200, f"{path}: {response.status} {response.body[:200]}"
        return json.loads(response.body)

    def metrics(self):
        """Maps each sample's name, with its labels, to its value."""
        rows = (line.rpartition(" ") for line in self.get("/metrics").body.decode().splitlines())
        return {name: float(value) for name, _, value in rows if not name.startswith("#")}

    def log(self):
        return self.log_path.read_text()

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        """Closes its clients, and stops it unless the test has. It must not have crashed."""
        for client in self.clients:
            client.close()
        try:
            if self.process.returncode is None:
                status = self.stop()
                assert status == 0, f"the server exited with {status}: {self.log()[-3000:]}"
        finally:
            self.kill()
            self.process.stdout.close()
            self.folder.cleanup()


class ServerTest(unittest.TestCase):
    def serve(self, *args, **options):
        server = Server(*args, **options)
        self.addCleanup(server.close)
        return server

    def folder(self):
        """A temporary folder."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def file(self, name, content):
        """A temporary file of bytes, or of JSON."""
        path = self.folder() / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def spawn(self, *command, **options):
        """Starts another program, which is ended after the test."""
        process = subprocess.Popen(list(map(str, command)), **options)
        self.addCleanup(process.communicate, timeout=PATIENCE)
        self.addCleanup(process.terminate)
        return process
