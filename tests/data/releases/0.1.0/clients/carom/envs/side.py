"""The table as one bat sees it: scaled, and mirrored so that every side sees the same game."""

from __future__ import annotations

import json
import math
import re
from operator import itemgetter
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from ..client import Message

Array = NDArray[np.float32]

_motion = itemgetter("x", "y", "vx", "vy")
_motions = re.compile(rb'"id":\d+,"x":([^,]+),"y":([^,]+),"vx":([^,]+),"vy":([^,}]+)').findall


def _mirror(team: list[Message], width: float, height: float) -> tuple[int, int]:
    """The signs that put a team on the left, or on an upright table at the bottom."""
    across = sum(bat["x"] for bat in team) / len(team) / width - 0.5
    down = sum(bat["y"] for bat in team) / len(team) / height - 0.5
    if abs(across) >= abs(down):
        return (-1 if across > 0 else 1), 1
    return 1, (-1 if down < 0 else 1)


class Side:
    """Turns states into one bat's observations, and its actions into targets."""

    def __init__(self, scene: Message, bat: int) -> None:
        bats, balls = scene["bats"], scene["balls"]
        width, height = scene["size"]
        self.bat = bat
        self.team: str | None = bats[bat].get("team")
        mates = [i for i, each in enumerate(bats) if self.team and each.get("team") == self.team]
        self.mirror = flip_x, flip_y = _mirror([bats[i] for i in mates or [bat]], width, height)
        self._bats = sorted(range(len(bats)), key=lambda i: (i != bat, i not in mates))
        self._balls = [ball["id"] for ball in balls]
        self._order = [len(balls) + i for i in self._bats] + list(range(len(balls)))

        fastest = max(body.get("max_speed", 3 * max(width, height)) for body in bats + balls)
        bodies = len(bats) + len(balls)
        self._centre = (width / 2, height / 2, 0.0, 0.0)
        self._offset = np.tile(self._centre, bodies)
        self._scale = np.tile(
            (2 * flip_x / width, 2 * flip_y / height, flip_x / fastest, flip_y / fastest), bodies
        )

        left, top, right, bottom = bats[bat].get("area", (0, 0, width, height))
        radius = bats[bat]["radius"]
        self._middle = ((left + right) / 2, (top + bottom) / 2)
        self._reach = (
            flip_x * ((right - left) / 2 - radius),
            flip_y * ((bottom - top) / 2 - radius),
        )

        self.observation_space = Box(-1, 1, (4 * bodies,), np.float32)
        self.action_space = Box(-1, 1, (2,), np.float32)

    def gather(self, state: Message | bytes, numbers: list[float]) -> None:
        """Appends the state's numbers in the order of an observation, still in scene units."""
        if not isinstance(state, bytes):
            self._gather_parsed(state, numbers)
        elif len(motions := _motions(state)) == len(self._order):
            for body in self._order:  # The text has the balls, and then the bats.
                numbers += map(float, motions[body])
        else:
            self._gather_parsed(json.loads(state), numbers)

    def _gather_parsed(self, state: Message, numbers: list[float]) -> None:
        bats, balls = state["bats"], state.get("balls", ())
        for bat in self._bats:
            numbers += _motion(bats[bat])
        if len(balls) == len(self._balls):
            for ball in balls:
                numbers += _motion(ball)
        else:
            on_table = {ball["id"]: _motion(ball) for ball in balls}
            for ball in self._balls:
                numbers += on_table.get(ball, self._centre)

    def scale(self, numbers: list[float]) -> Array:
        """Makes a row of observations from each state's worth of gathered numbers."""
        flat = np.fromiter(numbers, np.float64, len(numbers))
        rows = (flat.reshape(-1, len(self._scale)) - self._offset) * self._scale
        observations: Array = np.minimum(np.maximum(rows, -1), 1).astype(np.float32)
        return observations

    def observe(self, state: Message | bytes) -> Array:
        numbers: list[float] = []
        self.gather(state, numbers)
        return self.scale(numbers).reshape(-1)

    def message(self, action: Any, ticks: int) -> str:
        """The `bat` message for an action. The server keeps the bat within its area."""
        x = self._middle[0] + self._reach[0] * float(action[0])
        y = self._middle[1] + self._reach[1] * float(action[1])
        if not math.isfinite(x + y):
            raise ValueError(f"an action must be two finite numbers, not {action!r}")
        return '{"type":"bat","x":%.9g,"y":%.9g,"bat":%d,"ticks":%d}\n' % (x, y, self.bat, ticks)
