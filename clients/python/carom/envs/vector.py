"""A Gymnasium vector environment."""

from __future__ import annotations

import contextlib
import operator
from typing import Any, Iterable

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .match import Options, Policy, SoloMatch, check_reset_options
from .side import Array


def _seed_each(seed: int | Iterable[int | None] | None, count: int) -> list[int | None]:
    if seed is None:
        return [None] * count
    given = seed if isinstance(seed, Iterable) else range(seed, seed + count)
    seeds = [None if each is None else operator.index(each) for each in given]
    if len(seeds) != count:
        raise ValueError(f"got {len(seeds)} seeds for {count} rooms")
    if any(each is not None and each < 0 for each in seeds):
        raise ValueError(f"a seed must not be negative: got {seed!r}")
    return seeds


class CaromVectorEnv(VectorEnv[Array, Array, NDArray[Any]]):
    """`num_envs` rooms on one server, which behave as Gymnasium's SyncVectorEnv of CaromEnvs.

    All actions are sent before any state is read, so the server works while Python does.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}

    # Gymnasium closes an environment when it is dropped, even one whose __init__ has failed.
    _cleanup: contextlib.ExitStack | None = None

    def __init__(
        self,
        num_envs: int = 64,
        opponent: str | Policy = "easy",
        render_mode: None = None,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs!r}")
        # As in gymnasium.make, -1 is no limit.
        self.max_episode_steps = None if max_episode_steps == -1 else max_episode_steps
        if self.max_episode_steps is not None and self.max_episode_steps < 1:
            raise ValueError(f"max_episode_steps must be at least 1, not {max_episode_steps!r}")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        settings = Options(**options)
        self._matches: list[SoloMatch] = []
        with contextlib.ExitStack() as cleanup:
            address = settings.find_server(self, cleanup)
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
        self,
        *,
        seed: int | Iterable[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Room i plays as a CaromEnv with the seed `seed + i`, or `seed[i]`.

        A room whose seed is None keeps its random stream. `np_random` takes the first seed given.
        As in Gymnasium's own vector environments, the option `reset_mask` says which to reset.
        """
        check_reset_options(options, "reset_mask")
        mask = np.asarray((options or {}).get("reset_mask", [True] * self.num_envs), bool)
        if mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have the shape ({self.num_envs},), not {mask.shape}")
        rooms = np.flatnonzero(mask).tolist()
        seeds = _seed_each(seed, self.num_envs)
        super().reset(seed=next((each for each in seeds if each is not None), None))
        for room in rooms:
            if seeds[room] is not None:
                self._randoms[room] = np.random.default_rng(seeds[room])
        self._reset_rooms(rooms)
        return self._observe(), {}

    def step(
        self, actions: Array
    ) -> tuple[Array, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        # Checked for all first, since rooms that had stepped could not be taken back.
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs, 2) or not np.isfinite(actions).all():
            raise ValueError(f"actions must be {self.num_envs} rows of two finite numbers")
        if self.autoreset_mode is AutoresetMode.DISABLED and (ended := self._ended_rooms()):
            raise RuntimeError(f"the episodes in rooms {ended} have ended: call reset")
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
                # As under Gymnasium's TimeLimit, a step may both terminate and truncate.
                if self.max_episode_steps and match.steps >= self.max_episode_steps:
                    match.truncated = True
                rewards.append(match.reward(match.side))
            self._side.gather(match.latest, numbers)
        observations = self._side.scale(numbers)
        terminated = np.array([match.terminated for match in matches])
        truncated = np.array([match.truncated for match in matches])

        infos: dict[str, Any] = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := self._ended_rooms()):
            self._reset_rooms(ended)
            for room in ended:
                final = {"final_obs": observations[room].copy(), "final_info": {}}
                infos = self._add_info(infos, final, room)
                observations[room] = self._side.observe(matches[room].latest)
        return observations, np.array(rewards, np.float64), terminated, truncated, infos

    def close_extras(self, **_: Any) -> None:
        if self._cleanup:
            self._cleanup.close()

    def _ended_rooms(self) -> list[int]:
        return [i for i, match in enumerate(self._matches) if match.terminated or match.truncated]

    def _reset_rooms(self, rooms: list[int]) -> None:
        for room in rooms:
            self._matches[room].send_reset(self._randoms[room])
        for room in rooms:
            self._matches[room].receive_reset()

    def _observe(self) -> Array:
        numbers: list[float] = []
        for match in self._matches:
            self._side.gather(match.latest, numbers)
        return self._side.scale(numbers)
