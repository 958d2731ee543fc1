"""An environment with an agent for each bat, in PettingZoo's parallel API."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from numpy.typing import NDArray

from .base import Environment
from .games import SavedState
from .options import Options
from .side import Array

try:
    # PettingZoo's wrappers ask for its base class. The API itself needs nothing from it.
    from pettingzoo import ParallelEnv
except ImportError:
    ParallelEnv = object

Infos = dict[str, dict[str, Any]]


class CaromParallelEnv(Environment, ParallelEnv):  # type: ignore[misc]
    """The agents are `bat_0`, `bat_1` and so on. One policy can play them all."""

    metadata = {"name": "carom_v0", "render_modes": ["rgb_array"], "is_parallelizable": True}

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._open(None, "self", render_mode, Options(**options))
        self._sides = {f"bat_{side.bat}": side for side in self._games.sides(0)}
        self.possible_agents = list(self._sides)
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> Space[Any]:
        return self._sides[agent].observation_space

    def action_space(self, agent: str) -> Space[Any]:
        return self._sides[agent].action_space

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], Infos]:
        if options:
            # Not an error, since PettingZoo's own API tests pass an option that they make up.
            warnings.warn(f"unknown reset options {list(options)}: there are none", stacklevel=2)
        if seed is not None:
            self._games.set_random(0, np.random.default_rng(seed))
        self._games.reset()
        self.agents = list(self._sides)
        return self._observe(), {agent: {} for agent in self._sides}

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RuntimeError("no episode is under way: call reset")
        games, sides = self._games, self._sides.items()
        for agent, side in sides:
            if len(actions[agent]) != side.action_size:
                raise ValueError(f"{agent} acts in {side.action_space}, not {actions[agent]!r}")
            games.actions[0, side.bat, : side.action_size] = actions[agent]
        games.step()
        terminated, truncated = games.terminated.item(), games.truncated.item()
        if terminated or truncated:
            self.agents = []
        return (
            self._observe(),
            {agent: games.rewards.item(side.bat) for agent, side in sides},
            dict.fromkeys(self._sides, terminated),
            dict.fromkeys(self._sides, truncated),
            {agent: {} if self.agents else games.outcome(side.bat) for agent, side in sides},
        )

    def restore_state(self, saved: SavedState) -> None:
        super().restore_state(saved)
        has_ended = self._games.terminated[0] or self._games.truncated[0]
        self.agents = [] if has_ended else list(self._sides)

    def render(self) -> NDArray[np.uint8] | None:
        return self._games.render(0) if self.render_mode else None

    def close(self) -> None:
        self._games.close()

    def _observe(self) -> dict[str, Array]:
        seen, sides = self._games.observations[0], self._sides.items()
        return {agent: seen[side.bat, : len(side.scales)].copy() for agent, side in sides}
