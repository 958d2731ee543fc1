"""Many games behind one set of arrays, which all three environments are built on.

LocalGames plays them in this process, and WireGames in a server's lockstep rooms.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from ..client import Message
from .options import BOTS, Options, Policy, Step, batched, score_gained
from .randomize import Randomizer
from .render import Painter
from .side import Side

#: Who has the seats that are not the learner's. "self" leaves none.
Opponent = str | Policy | batched

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class SavedState:
    """An environment at one moment. It can be pickled, and restored any number of times."""

    identity: int
    games: list[bytes]
    arrays: dict[str, NDArray[Any]]
    randoms: list[Mapping[str, Any]]


class Games:
    """Arrays have a row for each game, and most have in it a row for each seat.

    Of a game's bats, the first `learners` are the user's and the first `seats` take their actions
    from `actions`. Bots or chance play the rest.
    """

    _ONLY_HERE = "needs games in this process: leave out `server`"

    def __init__(
        self, count: int | None, options: Options, opponent: Opponent, scenes: list[Message]
    ) -> None:
        """Game i has scenes[i % len(scenes)]. `count` is of learners' seats, or None for a game."""
        self.options, self.opponent = options, opponent
        bats = {len(scene["bats"]) for scene in scenes}
        if 0 in bats:
            raise ValueError("a scene needs a bat for the learner")
        self.has_all_seats = opponent == "self" or not isinstance(opponent, str)
        if self.has_all_seats and len(bats) > 1:
            raise ValueError("with this opponent, every scene needs the same number of bats")
        self.seats = max(bats) if self.has_all_seats else 1
        self.learners = self.seats if opponent == "self" else 1
        self.count = 1 if count is None else count // self.learners
        if count and count % self.learners:
            raise ValueError(f"num_envs must be a multiple of the scene's {self.seats} bats")

        #: For each scene, a side for each bat.
        self.tables = [
            [Side(scene, bat, options.observation) for bat in range(len(scene["bats"]))]
            for scene in scenes
        ]
        ours = [side for sides in self.tables for side in sides[: self.learners]]
        self.observation_space = _widest([side.observation_space for side in ours])
        self.action_space = _widest([side.action_space for side in ours])
        self._make_arrays()
        self.randoms = [np.random.default_rng() for _ in range(self.count)]
        self._randomizers = [Randomizer(options.randomize or {}, scene) for scene in scenes]
        self._painter = Painter()
        self._is_simple = (
            self.seats == self.learners and options.reward is score_gained and not options.randomize
        )

    def _make_arrays(self) -> None:
        every = [side for sides in self.tables for side in sides]
        rows = self.count, self.seats
        self.actions = np.zeros((*rows, max(side.action_size for side in every)))
        self.observations = np.zeros((*rows, max(len(side.scales) for side in every)), np.float32)
        self.rewards = np.zeros(rows)
        self.standings = np.zeros((*rows, 4), np.int64)
        self.hits = np.zeros((*rows, 2))
        self.terminated, self.truncated = np.zeros(self.count, bool), np.zeros(self.count, bool)
        self.steps, self.ticks = np.zeros(self.count, np.int64), np.zeros(self.count, np.int64)
        assert self.action_space.shape and self.observation_space.shape
        #: The learners' parts of them.
        self.own_actions = self.actions[:, : self.learners, : self.action_space.shape[0]]
        self.own_observations = self.observations[
            :, : self.learners, : self.observation_space.shape[0]
        ]
        self.own_rewards = self.rewards[:, : self.learners]

    def sides(self, game: int) -> list[Side]:
        return self.tables[game % len(self.tables)]

    def waits(self, sides: list[Side]) -> bool:
        """Cues have nothing to do between their shots, so a step lasts until the next."""
        ours = sides[:1] if self.opponent in BOTS else sides
        return all(side.control == "cue" for side in ours)

    def set_random(self, game: int, random: np.random.Generator) -> None:
        self.randoms[game] = random

    # ---- Playing ---------------------------------------------------------------------------------

    def reset(self, mask: Mask | None = None) -> None:
        mask = np.ones(self.count, bool) if mask is None else np.ascontiguousarray(mask)
        self._reset(mask)
        self._randomize(mask)

    def step(self) -> None:
        """Plays `own_actions`. A game whose episode has ended is reset instead."""
        if self._is_simple:
            return self._step()
        if not np.isfinite(self.own_actions).all():
            raise self._bad_action()
        ended = self.terminated | self.truncated
        if self.seats > self.learners:
            self._let_opponent_act(ended)
        reward = self.options.reward
        if isinstance(reward, batched):
            self._step_with_batched_reward(reward, ended)
        elif reward is score_gained:
            self._step()
        else:
            before = {game: self.state(game) for game in np.flatnonzero(~ended).tolist()}
            self._step()
            for game, state in before.items():
                for side in self.sides(game)[: self.learners]:
                    self.rewards[game, side.bat] = reward(state, self.state(game), side)
        self._randomize(ended)

    def _let_opponent_act(self, ended: Mask) -> None:
        if isinstance(self.opponent, batched):
            size = max(side.action_size for sides in self.tables for side in sides[1:])
            actions = self.actions[:, 1:, :size]
            answer = np.asarray(self.opponent.function(_rows(self.observations[:, 1:])))
            if answer.shape != (shape := (self.count * (self.seats - 1), size)):
                raise ValueError(f"the opponent must return the shape {shape}, not {answer.shape}")
            actions[:] = answer.reshape(actions.shape)
            return
        assert callable(self.opponent)
        for game in np.flatnonzero(~ended).tolist():
            for side in self.sides(game)[1:]:
                seen = self.observations[game, side.bat, : len(side.scales)].copy()
                self.actions[game, side.bat, : side.action_size] = self.opponent(seen)

    def _step_with_batched_reward(self, reward: batched, ended: Mask) -> None:
        before = _rows(self.own_observations)
        self._step()
        hits, impulse = _rows(self.hits[:, : self.learners]).T
        step = Step(
            before,
            _rows(self.own_actions),
            _rows(self.own_observations),
            self.own_rewards.flatten(),
            hits,
            impulse,
            self.terminated.repeat(self.learners),
        )
        rewards = np.asarray(reward.function(step))
        if rewards.shape != hits.shape:
            raise ValueError(f"the reward must return the shape {hits.shape}, not {rewards.shape}")
        self.own_rewards[:] = rewards.reshape(self.own_rewards.shape)
        self.rewards[ended] = 0

    def _randomize(self, mask: Mask) -> None:
        for game in np.flatnonzero(mask).tolist() if self.options.randomize else ():
            randomizer = self._randomizers[game % len(self._randomizers)]
            for command in randomizer.draw(self.randoms[game], self._ball_ids(game)):
                self._command(game, command)

    def _bad_action(self) -> ValueError:
        return ValueError("every action must be finite numbers")

    # ---- Reading ---------------------------------------------------------------------------------

    def outcomes(self) -> dict[str, NDArray[Any]]:
        """What `info` has at the end of an episode, with a row for each learner."""
        score, rival, over, won = _rows(self.standings[:, : self.learners]).T
        ticks = self.ticks.repeat(self.learners)
        return dict(score=score, rival_score=rival, over=over > 0, won=won > 0, ticks=ticks)

    def outcome(self, row: int) -> dict[str, Any]:
        return {key: values[row].item() for key, values in self.outcomes().items()}

    def render(self, game: int) -> NDArray[np.uint8]:
        return self._painter.paint(self.scene(game), self.state(game))

    # ---- What each kind of games supplies --------------------------------------------------------

    def _reset(self, mask: Mask) -> None:
        raise NotImplementedError

    def _step(self) -> None:
        raise NotImplementedError

    def _command(self, game: int, message: Message) -> None:
        raise NotImplementedError

    def _ball_ids(self, game: int) -> list[int]:
        return [ball["id"] for ball in self.scene(game)["balls"]]

    def state(self, game: int) -> Message:
        raise NotImplementedError

    def scene(self, game: int) -> Message:
        """As commands have left it."""
        raise NotImplementedError

    def room(self, game: int) -> str:
        return ""

    def close(self) -> None:
        raise NotImplementedError

    def save(self) -> SavedState:
        raise TypeError(f"saving, copying or pickling an environment {self._ONLY_HERE}")

    def restore(self, saved: SavedState) -> None:
        raise TypeError(f"restoring an environment {self._ONLY_HERE}")

    def save_recording(self, folder: Path, game: int, previous: bool) -> Path:
        raise TypeError(f"save_recording {self._ONLY_HERE}, or give the server --data")


def check_opponent(opponent: Opponent, *more: str) -> None:
    names = (*BOTS, "random", *more)
    if not callable(opponent) and not isinstance(opponent, batched) and opponent not in names:
        raise ValueError(f"opponent must be one of {names} or a function, not {opponent!r}")


def _rows(array: NDArray[Any]) -> NDArray[Any]:
    """A copy, with the seats of all games one after another."""
    games, seats, width = array.shape
    return array.copy().reshape(games * seats, width)


def _widest(spaces: list[Space[Any]]) -> Space[Any]:
    if all(space is spaces[0] or space == spaces[0] for space in spaces):
        return spaces[0]
    return Box(-1, 1, max(space.shape or () for space in spaces), np.float32)
