"""A Gymnasium vector environment."""

from __future__ import annotations

import operator
from typing import Any, Iterable

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .base import Environment
from .games import Mask, Opponent, check_opponent
from .options import Options, check_reset_options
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


class CaromVectorEnv(Environment, VectorEnv[Array, Array, NDArray[Any]]):
    """`num_envs` games, which behave as Gymnasium's SyncVectorEnv of CaromEnvs.

    With the opponent "self", each row is a seat instead, and a game's seats are next to each other.
    """

    metadata = {
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["rgb_array"],
        "render_fps": 15,
    }

    def __init__(
        self,
        num_envs: int = 64,
        opponent: Opponent = "easy",
        render_mode: str | None = None,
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
        check_opponent(opponent, "self")
        self._open(num_envs, opponent, render_mode, Options(**options))
        self.num_envs = num_envs
        self.single_observation_space = self._games.observation_space
        self.single_action_space = self._games.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Iterable[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Game i plays as a CaromEnv with the seed `seed + i`, or `seed[i]`.

        A game whose seed is None keeps its random stream. `np_random` takes the first seed given.
        As in Gymnasium's own vector environments, the option `reset_mask` says which to reset.
        """
        check_reset_options(options, "reset_mask")
        games = self._games
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), bool)
        if mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have the shape ({self.num_envs},), not {mask.shape}")
        seeds = _seed_each(seed, self.num_envs)
        super().reset(seed=next((each for each in seeds if each is not None), None))
        mask = np.asarray(mask.reshape(games.count, -1).any(axis=1))
        for game in np.flatnonzero(mask).tolist():
            if (own_seed := seeds[game * games.learners]) is not None:
                games.set_random(game, np.random.default_rng(own_seed))
        games.reset(mask)
        return self._observe(), {}

    def step(
        self, actions: Array
    ) -> tuple[Array, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        games = self._games
        actions = np.asarray(actions)
        size = games.own_actions.shape[2]
        if actions.shape != (self.num_envs, size):
            raise ValueError(f"actions must be {self.num_envs} rows of {size} finite numbers")
        if self.autoreset_mode is AutoresetMode.DISABLED:
            if waiting := np.flatnonzero(games.terminated | games.truncated).tolist():
                raise RuntimeError(f"the episodes in rooms {waiting} have ended: call reset")
        games.own_actions[:] = actions.reshape(games.own_actions.shape)
        games.step()
        ended = games.terminated | games.truncated
        infos = self._outcomes(ended)
        if self.max_episode_steps:
            # As under Gymnasium's TimeLimit, a step may both terminate and truncate.
            games.truncated |= games.steps >= self.max_episode_steps
            ended |= games.truncated

        observations, rewards = self._observe(), games.own_rewards.flatten()
        terminated, truncated = self._by_row(games.terminated), self._by_row(games.truncated)
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            rows = self._by_row(ended)
            final = np.full(self.num_envs, None)
            for row in np.flatnonzero(rows).tolist():
                final[row] = observations[row]
            infos = {"final_obs": final, "_final_obs": rows, "final_info": infos}
            infos["_final_info"] = rows.copy()
            games.reset(ended)
            observations = self._observe()
        return observations, rewards, terminated, truncated, infos

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        games = self._games
        if not self.render_mode:
            return None
        frames = map(games.render, range(games.count))
        return tuple(frame for frame in frames for _seat in range(games.learners))

    def close_extras(self, **_: Any) -> None:
        # Gymnasium closes an environment when it is dropped, even one whose __init__ has failed.
        if hasattr(self, "_games"):
            self._games.close()

    def _by_row(self, mask: Mask) -> Mask:
        return mask.copy() if self._games.learners == 1 else mask.repeat(self._games.learners)

    def _outcomes(self, ended: Mask) -> dict[str, Any]:
        """In Gymnasium's form: an array for each key, and a mask under the key with a "_"."""
        infos: dict[str, Any] = {}
        if ended.any():
            rows = self._by_row(ended)
            for key, values in self._games.outcomes().items():
                infos[key], infos[f"_{key}"] = values * rows, rows.copy()
        return infos

    def _observe(self) -> Array:
        return self._games.own_observations.copy().reshape(self.num_envs, -1)
