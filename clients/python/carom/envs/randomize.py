"""New masses, sizes and the like for each episode, as a host's commands."""

from __future__ import annotations

import math
import re
from typing import Mapping

import numpy as np

from ..client import Message

_BOTH = ("mass", "radius", "friction", "restitution", "damping", "max_speed")
_KEYS = {"balls": (*_BOTH, "inertia", "drag"), "bats": (*_BOTH, "acceleration")}


class Randomizer:
    """`ranges` is such as {"balls": {"mass": (0.5, 2)}, "bats[1]": {"radius": (20, 40)}}."""

    def __init__(self, ranges: Mapping[str, Mapping[str, tuple[float, float]]], scene: Message):
        self._bodies: list[tuple[str, int, Mapping[str, tuple[float, float]]]] = []
        for which, keys in ranges.items():
            found = re.fullmatch(r"(balls|bats)(?:\[(\d+)\])?", which)
            if not found:
                raise ValueError(f"randomize takes 'balls', 'bats' or as 'balls[0]', not {which!r}")
            kind, bodies = found[1], scene[found[1]]
            if not isinstance(keys, Mapping):
                raise ValueError(f"randomize: {which} needs a dict of ranges, not {keys!r}")
            for key, bounds in keys.items():
                if key not in _KEYS[kind]:
                    raise ValueError(f"randomize: {which} takes {_KEYS[kind]}, not {key!r}")
                if np.shape(bounds) != (2,) or not 0 <= bounds[0] <= bounds[1] < math.inf:
                    raise ValueError(f"randomize: {which} {key} needs (low, high), not {bounds!r}")
            if found[2] and int(found[2]) >= len(bodies):
                raise ValueError(f"randomize: there is no {which}")
            movable = [i for i, body in enumerate(bodies) if body.get("mass") != "infinite"]
            self._bodies += [(kind, i, keys) for i in ([int(found[2])] if found[2] else movable)]

    def draw(self, random: np.random.Generator, ball_ids: list[int]) -> list[Message]:
        """Each body has a draw of its own."""
        commands = []
        for kind, index, keys in self._bodies:
            values = {key: random.uniform(*bounds) for key, bounds in keys.items()}
            if kind == "bats":
                commands.append({"type": "set_bat", "bat": index, **values})
            else:
                commands.append({"type": "set_ball", "ball": ball_ids[index], **values})
        return commands
