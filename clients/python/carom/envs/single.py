"""A Gymnasium environment."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np

from ..client import Message
from .base import Environment
from .games import Opponent, SavedState, check_opponent
from .options import Options, check_reset_options
from .side import Array


class CaromEnv(Environment, gymnasium.Env[Array, Array]):
    """Plays the scene's first bat against `opponent`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 15}

    def __init__(
        self, opponent: Opponent = "easy", render_mode: str | None = None, **options: Any
    ) -> None:
        check_opponent(opponent)
        self._open(None, opponent, render_mode, Options(**options))
        self.observation_space = self._games.observation_space
        self.action_space = self._games.action_space

    @property
    def state(self) -> Message:
        """The latest `state` message."""
        return self._games.state(0)

    @property
    def scene(self) -> Message:
        """The scene, with the values that `randomize` has drawn."""
        return self._games.scene(0)

    @property
    def room(self) -> str:
        """On a server, the room's name, for watching it at /?room=NAME. Otherwise it is empty."""
        return self._games.room(0)

    def _share_random(self) -> None:
        if self._np_random is not self._games.randoms[0]:
            self._games.set_random(0, self.np_random)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        check_reset_options(options)
        super().reset(seed=seed)
        self._share_random()
        self._games.reset()
        return self._games.own_observations[0, 0].copy(), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        games = self._games
        if len(action) != games.own_actions.shape[2]:
            raise ValueError(f"an action must be in {self.action_space}, not {action!r}")
        self._share_random()
        games.own_actions[0, 0] = action
        # An episode that has ended goes on, if it is stepped.
        was_terminated = games.terminated.item()
        games.terminated[0] = games.truncated[0] = False
        games.step()
        if was_terminated:
            games.terminated[0], games.truncated[0] = True, False
        terminated, truncated = games.terminated.item(), games.truncated.item()
        info = games.outcome(0) if terminated or truncated else {}
        observation = games.own_observations[0, 0].copy()
        return observation, games.rewards.item(0), terminated, truncated, info

    def restore_state(self, saved: SavedState) -> None:
        self._share_random()
        super().restore_state(saved)

    def render(self) -> np.ndarray[Any, Any] | None:
        return self._games.render(0) if self.render_mode else None

    def close(self) -> None:
        self._games.close()
