"""A Gymnasium environment."""

from __future__ import annotations

import contextlib
from typing import Any

import gymnasium

from ..client import Message
from .match import Options, Policy, SoloMatch, check_reset_options
from .side import Array


class CaromEnv(gymnasium.Env[Array, Array]):
    """Plays the scene's first bat against `opponent`."""

    metadata = {"render_modes": []}

    def __init__(
        self, opponent: str | Policy = "easy", render_mode: None = None, **options: Any
    ) -> None:
        settings = Options(**options)
        with contextlib.ExitStack() as cleanup:
            self._match = SoloMatch(settings.find_server(self, cleanup), settings, opponent)
            cleanup.callback(self._match.close)
            self._cleanup = cleanup.pop_all()
        self.observation_space = self._match.side.observation_space
        self.action_space = self._match.side.action_space

    @property
    def state(self) -> Message:
        """The server's latest `state`."""
        return self._match.state

    @property
    def room(self) -> str:
        """The room's name, for watching it at /?room=NAME."""
        return str(self._match.client.welcome["room"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        check_reset_options(options)
        super().reset(seed=seed)
        self._match.send_reset(self.np_random)
        self._match.receive_reset()
        return self._match.side.observe(self.state), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        match = self._match
        match.send_action(action, self.np_random)
        match.receive_step()
        observation = match.side.observe(match.latest)
        return observation, match.reward(match.side), match.terminated, match.truncated, {}

    def close(self) -> None:
        self._cleanup.close()
