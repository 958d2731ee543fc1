"""One connection to a server, speaking JSON lines. It needs only the standard library."""

from __future__ import annotations

import json
import math
import socket
import time
from collections import deque
from typing import Any, Callable, Iterator

Message = dict[str, Any]

_REDIRECTS_MAX = 40
_RETRY_S = 0.25
_PROBE_S = 0.5
_NO_ANSWER = ("away", "bat", "chat", "data", "rematch", "reset")
_KEPT_MAX = 10_000
_READ_BYTES = 1 << 16
_decode = json.JSONDecoder().raw_decode


def _answers_probe(message: Message) -> bool:
    return message["type"] == "pong" and str(message.get("id")).startswith("probe-")


class CaromError(Exception):
    """The server's `error` message, or with the code `unanswered` one that it dropped."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Client:
    """A blocking client. An `error` raises CaromError, and a closed connection ConnectionError.

    `timeout` is how many seconds any wait may last before TimeoutError; None waits for ever.
    """

    def __init__(
        self, host: str = "127.0.0.1", port: int = 7070, timeout: float | None = None
    ) -> None:
        #: The latest of these messages, or an empty dict.
        self.welcome: Message = {}
        self.scene: Message = {}
        self.players: Message = {}
        self._front = (host, port)
        self._timeout = timeout
        self._join: Message = {}
        self._redirects = 0
        self._requests = 0
        self._kept: deque[Message] = deque(maxlen=_KEPT_MAX)
        self._connect(host, port)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drops the connection. The server holds the seat for a while, unless you `leave` first."""
        self._socket.close()

    def send(self, kind: str, /, **fields: Any) -> None:
        """Sends any message, without waiting for an answer."""
        self.send_text(json.dumps({"type": kind, **fields}, allow_nan=False) + "\n")

    def send_text(self, lines: str) -> None:
        """Sends messages that are JSON already, each ended by a newline."""
        self._socket.sendall(lines.encode())

    def receive(self) -> Message:
        """The next message. Redirects are followed, and show only as another `welcome`."""
        if self._kept:
            return self._kept.popleft()
        while _answers_probe(message := self._read()):
            pass
        return message

    def request(self, kind: str, /, **fields: Any) -> Message:
        """Sends a query or a host's command, and returns its answer.

        The last 10,000 messages that arrive meanwhile are kept for `receive`.
        """
        if kind == "join":
            return self.join(**fields)
        name = self._new_id("request")
        self.send(kind, **fields, id=name)
        return self._wait_for_answer(kind, lambda message: message.get("id") == name)

    def join(self, room: str | None = None, **options: Any) -> Message:
        """Enters a room and returns the `welcome`. The options are the fields of `join`."""
        before, self._join = self._join, {"room": room, **options}
        self._redirects = 0
        try:
            self.send("join", **self._join)
            welcome = self._wait_for_answer("join", lambda m: m.get("type") == "welcome")
        except CaromError:
            self._join = before  # A refused join leaves us where we were.
            raise
        self._kept.clear()
        return welcome

    def leave(self) -> None:
        """Frees the seat at once."""
        self.request("leave")
        self._kept.clear()

    def chat(self, text: str) -> None:
        """Says something to the room. Everyone, this client too, receives it as a `chat`."""
        self.request("chat", text=text)

    def rename(self, name: str) -> None:
        """Changes this player's name. An empty one clears it."""
        self.request("name", name=name)
        self._join["name"] = name

    def choose_team(self, team: str | None) -> None:
        """Takes a free bat on that team, or with None watches. A new `welcome` follows."""
        self.request("team", team=team)

    def move(self, x: float, y: float, **more: int) -> None:
        """Sets the bat's target. `more` may have `seq`, and in lockstep `bat` and `ticks`."""
        self.send("bat", x=float(x), y=float(y), **more)

    def control(self, **controls: Any) -> None:
        """Sends any of `x` and `y`, `move`, `buttons`, `shot`, `place`, and `move()`'s others."""
        self.send("bat", **controls)

    def state(self) -> Message:
        """The next `state`, passing over other messages."""
        while (message := self.receive())["type"] != "state":
            pass
        return message

    def states(self) -> Iterator[Message]:
        """Every `state` from now on."""
        while True:
            yield self.state()

    def _uneventful_state(self) -> bytes | None:
        """For the environments: the next message, unparsed, if it is a state with no events."""
        lines = self._lines
        if self._kept:
            return None
        if not lines:
            self._fill()
        is_one = lines[0].startswith(b'{"type":"state"') and b'"events"' not in lines[0]
        return lines.popleft() if is_one else None

    def _has_state_waiting(self) -> bool:
        return any(line.startswith(b'{"type":"state"') for line in self._lines)

    def _new_id(self, prefix: str) -> str:
        self._requests += 1
        return f"{prefix}-{self._requests}"

    def _wait_for_answer(self, kind: str, is_answer: Callable[[Message], bool]) -> Message:
        """The server answers in order, so the pong to a later ping shows that none is coming."""
        probe = self._new_id("probe")
        start = time.monotonic()
        probe_at = start if kind in _NO_ANSWER else start + _PROBE_S
        deadline = math.inf if self._timeout is None else start + self._timeout
        while (now := time.monotonic()) < deadline:
            if now >= probe_at:
                self.send("ping", id=probe)
                probe_at = now + _PROBE_S
            if not self._fill_within(min(probe_at, deadline) - now):
                continue
            message = self._read()
            if is_answer(message):
                return message
            if not _answers_probe(message):
                self._kept.append(message)
            elif message["id"] == probe:
                if kind in _NO_ANSWER:
                    return {}
                raise CaromError("unanswered", f"the server dropped the {kind!r} message")
        raise TimeoutError(f"no answer to {kind!r} in {self._timeout} s")

    def _fill_within(self, seconds: float) -> bool:
        self._socket.settimeout(seconds)
        try:
            self._fill()
        except TimeoutError:
            return False
        finally:
            self._socket.settimeout(self._timeout)
        return True

    def _connect(self, host: str, port: int) -> None:
        self._socket = socket.create_connection((host, port), self._timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lines: deque[bytes] = deque()
        self._partial = b""

    def _fill(self) -> None:
        """Waits for a whole line. A socket's own file is slower, and is spoiled by a timeout."""
        while not self._lines:
            data = self._socket.recv(_READ_BYTES)
            if not data:
                raise ConnectionError("the server closed the connection")
            self._lines += (self._partial + data).split(b"\n")
            self._partial = self._lines.pop()

    def _read(self) -> Message:
        while True:
            self._fill()
            message: Message = _decode(self._lines.popleft().decode())[0]
            if message["type"] == "state":
                return message
            if message["type"] == "redirect":
                self._follow(message["host"], message["port"])
                continue
            if self._redirects and message.get("code") == "server_busy":
                time.sleep(_RETRY_S)
                self._follow(*self._front)
                continue
            self._note(message)
            return message

    def _note(self, message: Message) -> None:
        kind = message["type"]
        if kind == "error":
            raise CaromError(message["code"], message["message"])
        if kind == "welcome":
            self.welcome = message
            self._join.update(room=message["room"], token=message["token"])
            self._redirects = 0
        if kind in ("welcome", "scene"):
            self.scene = message["scene"]
        if kind == "players":
            self.players = message

    def _follow(self, host: str, port: int) -> None:
        """Joins there. A node that has just died is still named for a while, so ask again."""
        self.close()
        while self._redirects < _REDIRECTS_MAX:
            self._redirects += 1
            try:
                self._connect(host, port)
                self.send("join", **self._join)
                return
            except ConnectionRefusedError:
                time.sleep(_RETRY_S)
                host, port = self._front
        raise ConnectionError(f"found no node for the room in {_REDIRECTS_MAX} tries")
