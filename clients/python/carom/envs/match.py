"""One lockstep room and its episodes, which all three environments are built on.

Sending and receiving are separate steps, so that many rooms can be played at once. Most states
are wanted only for their positions, so they are kept as text until something asks for more.
"""

from __future__ import annotations

import contextlib
import json
import weakref
from dataclasses import dataclass
from typing import Any, Callable, Literal

import numpy as np

from ..client import CaromError, Client, Message
from ..server import Server
from .side import Array, Side

#: From the states before and after a step, and the side that is to be rewarded.
Reward = Callable[[Message, Message, Side], float]

#: From an observation to an action.
Policy = Callable[[Array], Any]

BOTS = ("easy", "medium", "hard")


def score_gained(before: Message, after: Message, side: Side) -> float:
    """The default reward: points won, less points conceded and lives lost."""
    gained = -sum(event["type"] == "life" for event in after.get("events", ()))
    for team, points in after.get("score", {}).items():
        gained += (points - before["score"][team]) * (1 if side.team in (team, None) else -1)
    return float(gained)


def check_reset_options(options: dict[str, Any] | None, *known: str) -> None:
    for name in options or ():
        if name not in known:
            takes = " and ".join(map(repr, known)) or "none"
            raise ValueError(f"unknown reset option {name!r}: this environment takes {takes}")


def _parsed(state: Message | bytes) -> Message:
    parsed: Message = json.loads(state) if isinstance(state, bytes) else state
    return parsed


@dataclass(frozen=True)
class Options:
    """What every environment takes as keyword arguments. docs/python.md describes them."""

    scene: str | Message = "air-hockey"
    ticks_per_step: int = 4
    episode: Literal["point", "match"] = "point"
    max_steps: int | None = None
    reward: Reward = score_gained
    server: tuple[str, int] | Server | None = None
    key: str | None = None

    def __post_init__(self) -> None:
        if self.episode not in ("point", "match"):
            raise ValueError(f"episode must be 'point' or 'match', not {self.episode!r}")
        if not 1 <= self.ticks_per_step <= 600:
            raise ValueError(f"ticks_per_step must be from 1 to 600, not {self.ticks_per_step!r}")

    def find_server(self, env: object, cleanup: contextlib.ExitStack) -> tuple[str, int]:
        """Starts one if none was given, which lasts until `cleanup` closes or `env` is dropped."""
        if self.server is None:
            # Training uses all the processor that it can get, which is no reason to refuse rooms.
            server = Server("--max-cpu", "1")
            cleanup.callback(weakref.finalize(env, server.close))
            return server.address
        return self.server.address if isinstance(self.server, Server) else self.server


class Match:
    """Holds the first bat against built-in `bots`, or with None every bat."""

    def __init__(self, address: tuple[str, int], options: Options, bots: str | None) -> None:
        self.options = options
        self.client = Client(*address)
        try:
            self._join(bots)
        except BaseException:
            self.client.close()
            raise
        self.sides = [Side(self.client.scene, bat) for bat in self.client.welcome["bats"]]
        self.latest: Message | bytes = self.client.state()
        self._before: Message | bytes = self.latest
        self.terminated = self.truncated = False
        self._welcome = self.client.welcome
        self._sent = ""
        self.steps = 0
        seconds = 30 if options.episode == "point" else 600
        steps = seconds * self.client.scene["tick_rate"] / options.ticks_per_step
        self._max_steps = options.max_steps or steps

    @property
    def state(self) -> Message:
        self.latest = _parsed(self.latest)
        return self.latest

    def _join(self, bots: str | None) -> None:
        fields: Message = {
            "key": self.options.key,
            "clock": "lockstep",
            "unlisted": True,
            "timeout": 0,
        }
        room = self.client.join(scene=self.options.scene, bots=bots, **fields)["room"]
        bats = len(self.client.scene["bats"])
        if bots is None and bats > 1:
            self.client.join(room, bats=bats, **fields)

    def close(self) -> None:
        with contextlib.suppress(OSError, CaromError), self.client:
            self.client.send("leave")

    def send_reset(self, random: np.random.Generator) -> None:
        self._send('{"type":"reset","seed":%d}\n' % random.integers(2**53))

    def receive_reset(self) -> None:
        # An interrupted step may have left its state unread.
        state: Message = {}
        while not any(event["type"] == "reset" for event in state.get("events", ())):
            state = self._next_state(resetting=True)
        self._before = self.latest = state
        self.terminated = self.truncated = False
        self.steps = 0

    def send_step(self, actions: list[Any]) -> None:
        """Takes an action for each of `sides`."""
        ticks = self.options.ticks_per_step
        self._send(
            "".join([side.message(action, ticks) for side, action in zip(self.sides, actions)])
        )

    def receive_step(self) -> None:
        text = self.client._uneventful_state()
        self._before, self.latest = self.latest, text or self._next_state(resetting=False)
        self.steps += 1
        if not text and "events" in self.state:
            ends = ("over", "goal", "life") if self.options.episode == "point" else ("over",)
            self.terminated = any(event["type"] in ends for event in self.state["events"])
        self.truncated = not self.terminated and self.steps >= self._max_steps

    def reward(self, side: Side) -> float:
        reward = self.options.reward
        if reward is score_gained and isinstance(self.latest, bytes):
            return 0.0
        return reward(_parsed(self._before), self.state, side)

    def _send(self, lines: str) -> None:
        self._sent = lines
        self.client.send_text(lines)

    def _next_state(self, resetting: bool) -> Message:
        state = self.client.state()
        # When a fleet moves the room, what the old node had not yet played is lost.
        while self.client.welcome is not self._welcome:
            self._welcome = self.client.welcome
            ticks = self.options.ticks_per_step
            left = self.state["tick"] + ticks - state["tick"]
            if resetting or left > 0:
                rest = self._sent.replace(f'"ticks":{ticks}', f'"ticks":{min(left, ticks)}')
                self.client.send_text(rest)
                state = self.client.state()
        return state


class SoloMatch(Match):
    """A match in which the learner has the first bat, and `opponent` all the others."""

    def __init__(self, address: tuple[str, int], options: Options, opponent: str | Policy) -> None:
        if not callable(opponent) and opponent not in (*BOTS, "random"):
            raise ValueError(
                f"opponent must be one of {BOTS}, 'random' or a function, not {opponent!r}"
            )
        bots = opponent if isinstance(opponent, str) and opponent in BOTS else None
        super().__init__(address, options, bots)
        self.side, *self._opponents = self.sides
        self._policy = opponent if callable(opponent) else None

    def send_action(self, action: Any, random: np.random.Generator) -> None:
        if not self._opponents:
            self._send(self.side.message(action, self.options.ticks_per_step))
            return
        actions = [action]
        for side in self._opponents:
            if self._policy:
                actions.append(self._policy(side.observe(self.latest)))
            else:
                actions.append((2 * random.random() - 1, 2 * random.random() - 1))
        self.send_step(actions)
