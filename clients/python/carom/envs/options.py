"""What every environment can be given."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from typing import Any, Callable, Literal, Mapping, Sequence, Union, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..client import Message
from ..server import Server
from .side import Array, Observation, Side

#: From the states before and after a step, and the side that is to be rewarded.
Reward = Callable[[Message, Message, Side], float]

#: From an observation to an action.
Policy = Callable[[Array], Any]

#: A built-in scene's name, a file, or the scene itself.
Scene = Union[str, "os.PathLike[str]", Message]

BOTS = ("easy", "medium", "hard")

_NO_LIMIT = 2**62


@dataclass(frozen=True)
class batched:
    """Marks an opponent or a reward that takes every game at once.

    An opponent maps rows of observations to rows of actions, and a reward a Step to a number a row.
    """

    function: Callable[[Any], ArrayLike]


@dataclass(frozen=True)
class Step:
    """What a batched reward is given. Each array has a row for each of your seats in each game."""

    before: Array
    action: NDArray[np.float64]
    after: Array
    score: NDArray[np.float64]  #: The default reward.
    hits: NDArray[np.float64]  #: How often the seat struck or kicked a ball.
    impulse: NDArray[np.float64]  #: The momentum that its bat or flippers gave in those hits.
    terminated: NDArray[np.bool_]


def lives_lost(before: Message, after: Message) -> int:
    """A script takes lives with no event."""
    events: int = sum(event["type"] == "life" for event in after.get("events", ()))
    had, has = (state.get("match", {}).get("lives", 0) for state in (before, after))
    return max(events, int(had - has))


def score_gained(before: Message, after: Message, side: Side) -> float:
    """The default reward: points won, less points conceded and lives lost."""
    gained = 0
    for team, points in after.get("score", {}).items():
        gained += (points - before["score"][team]) * (1 if side.team in (team, None) else -1)
    return float(side.score_sign * gained - lives_lost(before, after))


def check_reset_options(options: dict[str, Any] | None, *known: str) -> None:
    for name in options or ():
        if name not in known:
            takes = " and ".join(map(repr, known)) or "none"
            raise ValueError(f"unknown reset option {name!r}: this environment takes {takes}")


@dataclass(frozen=True)
class Options:
    """The keyword arguments of every environment. docs/python.md describes them."""

    scene: Scene | Sequence[Scene] = "air-hockey"
    ticks_per_step: int = 4
    episode: Literal["point", "match"] = "point"
    max_steps: int | None = None
    reward: Reward | batched = score_gained
    server: tuple[str, int] | Server | None = None
    key: str | None = None
    observation: Observation = "usual"
    randomize: Mapping[str, Mapping[str, tuple[float, float]]] | None = None
    record: bool = False
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.episode not in ("point", "match"):
            raise ValueError(f"episode must be 'point' or 'match', not {self.episode!r}")
        if self.observation not in (kinds := get_args(Observation)):
            raise ValueError(f"observation must be one of {kinds}, not {self.observation!r}")
        if not 1 <= self.ticks_per_step <= 600:
            raise ValueError(f"ticks_per_step must be from 1 to 600, not {self.ticks_per_step!r}")
        # Such as 60 / 15, which is a float.
        object.__setattr__(self, "ticks_per_step", int(self.ticks_per_step))
        if self.threads is not None and self.threads < 1:
            raise ValueError(f"threads must be at least 1, not {self.threads!r}")
        if not self.scenes:
            raise ValueError("scene must not be an empty list")

    @property
    def scenes(self) -> list[Scene]:
        """Game i has scene i, counting round and round."""
        if isinstance(self.scene, (str, os.PathLike, dict)):
            return [self.scene]
        return list(self.scene)

    @property
    def sees_hits(self) -> bool:
        return self.reward is not score_gained

    @property
    def step_limit(self) -> int:
        return math.ceil(min(self.max_steps or _NO_LIMIT, _NO_LIMIT))

    def tick_limit(self, scene: Message) -> int:
        if self.max_steps:
            return _NO_LIMIT
        has_cue = any(bat.get("control") == "cue" for bat in scene["bats"])
        seconds = 30 if self.episode == "point" and not has_cue else 600
        return int(math.ceil(seconds * scene["tick_rate"]))
