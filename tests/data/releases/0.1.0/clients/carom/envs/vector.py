"""A Gymnasium vector environment."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .match import Options, Policy, SoloMatch
from .side import Array


class CaromVectorEnv(VectorEnv[Array, Array, NDArray[Any]]):
    """`num_envs` rooms on one server. One whose episode has ended is reset by the next step.

    All actions are sent before any state is read, so the server works while Python does.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}

    def __init__(
        self,
        num_envs: int = 64,
        opponent: str | Policy = "easy",
        render_mode: None = None,
        **options: Any,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs!r}")
        settings = Options(**options)
        self._matches: list[SoloMatch] = []
        with contextlib.ExitStack() as cleanup:
            address = settings.find_server(cleanup)
            for _ in range(num_envs):
                self._matches.append(SoloMatch(address, settings, opponent))
                cleanup.callback(self._matches[-1].close)
            self._cleanup = cleanup.pop_all()
        self._randoms = [np.random.default_rng() for _ in range(num_envs)]
        self._side = self._matches[0].side
        self.num_envs = num_envs
        self.single_observation_space = self._side.observation_space
        self.single_action_space = self._side.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Room i plays as a CaromEnv with the seed `seed + i`, or `seed[i]`.

        As in Gymnasium's own vector environments, the option `reset_mask` says which to reset.
        """
        rooms = list(range(self.num_envs))
        if options and "reset_mask" in options:
            rooms = np.array(rooms)[np.asarray(options["reset_mask"], bool)].tolist()
        if seed is not None:
            seeds = seed if isinstance(seed, list) else [seed + i for i in range(self.num_envs)]
            if len(seeds) != self.num_envs:
                raise ValueError(f"got {len(seeds)} seeds for {self.num_envs} rooms")
            for room in rooms:
                self._randoms[room] = np.random.default_rng(seeds[room])
        for room in rooms:
            self._matches[room].send_reset(self._randoms[room])
        for room in rooms:
            self._matches[room].receive_reset()
        numbers: list[float] = []
        for match in self._matches:
            self._side.gather(match.latest, numbers)
        return self._side.scale(numbers), {}

    def step(
        self, actions: Array
    ) -> tuple[Array, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        # Checked for all first, since rooms that had stepped could not be taken back.
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs, 2) or not np.isfinite(actions).all():
            raise ValueError(f"actions must be {self.num_envs} rows of two finite numbers")
        matches = self._matches
        for match, action, random in zip(matches, actions.tolist(), self._randoms):
            if match.terminated or match.truncated:
                match.send_reset(random)
            else:
                match.send_action(action, random)

        numbers: list[float] = []
        rewards = []
        for match in matches:
            if match.terminated or match.truncated:
                match.receive_reset()
                rewards.append(0.0)
            else:
                match.receive_step()
                rewards.append(match.reward(match.side))
            self._side.gather(match.latest, numbers)
        terminated = np.array([match.terminated for match in matches])
        truncated = np.array([match.truncated for match in matches])
        return self._side.scale(numbers), np.array(rewards), terminated, truncated, {}

    def close_extras(self, **_: Any) -> None:
        self._cleanup.close()
