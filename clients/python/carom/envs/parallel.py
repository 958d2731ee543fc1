"""An environment with an agent for each bat, in PettingZoo's parallel API."""

from __future__ import annotations

import contextlib
import warnings
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from .match import Match, Options
from .side import Array

try:
    # PettingZoo's wrappers ask for its base class. The API itself needs nothing from it.
    from pettingzoo import ParallelEnv
except ImportError:
    ParallelEnv = object

Infos = dict[str, dict[str, Any]]


class CaromParallelEnv(ParallelEnv):  # type: ignore[misc]
    """The agents are `bat_0`, `bat_1` and so on. One policy can play them all."""

    metadata = {"name": "carom_v0", "render_modes": [], "is_parallelizable": True}
    render_mode = None

    def __init__(self, **options: Any) -> None:
        settings = Options(**options)
        with contextlib.ExitStack() as cleanup:
            self._match = Match(settings.find_server(self, cleanup), settings, bots=None)
            cleanup.callback(self._match.close)
            self._cleanup = cleanup.pop_all()
        self._sides = {f"bat_{side.bat}": side for side in self._match.sides}
        self._random = np.random.default_rng()
        self.possible_agents = list(self._sides)
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> Box:
        return self._sides[agent].observation_space

    def action_space(self, agent: str) -> Box:
        return self._sides[agent].action_space

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], Infos]:
        if options:
            # Not an error, since PettingZoo's own API tests pass an option that they make up.
            warnings.warn(f"unknown reset options {list(options)}: there are none", stacklevel=2)
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._match.send_reset(self._random)
        self._match.receive_reset()
        self.agents = list(self._sides)
        return self._observe(), {agent: {} for agent in self._sides}

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RuntimeError("no episode is under way: call reset")
        match = self._match
        match.send_step([actions[agent] for agent in self._sides])
        match.receive_step()
        if match.terminated or match.truncated:
            self.agents = []
        return (
            self._observe(),
            {agent: match.reward(side) for agent, side in self._sides.items()},
            dict.fromkeys(self._sides, match.terminated),
            dict.fromkeys(self._sides, match.truncated),
            {agent: {} for agent in self._sides},
        )

    def close(self) -> None:
        self._cleanup.close()

    def _observe(self) -> dict[str, Array]:
        return {agent: side.observe(self._match.latest) for agent, side in self._sides.items()}
