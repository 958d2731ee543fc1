"""Games in this process. The engine steps them all in one call, straight into the arrays."""

from __future__ import annotations

import copy
import ctypes
import datetime
import json
import os
import secrets
import threading
import zlib
from pathlib import Path
from typing import Any, Iterable

import numpy as np
from numpy.typing import NDArray

from ..client import Message
from . import engine
from .engine import Original
from .games import Games, Mask, Opponent, SavedState
from .options import Options, batched
from .side import Side

#: Starting a thread costs as much as stepping some 50 small games.
_GAMES_PER_THREAD = 128

_ARRAYS = "terminated truncated steps ticks actions observations rewards standings hits".split()


class LocalGames(Games):
    def __init__(
        self,
        count: int | None,
        options: Options,
        opponent: Opponent,
        keeps_events: bool,
        originals: list[Original] | None = None,
    ) -> None:
        """`keeps_events` is for a user who may read `state`."""
        self._arguments = count, options, opponent, keeps_events
        self._originals = originals or [Original.load(scene) for scene in options.scenes]
        super().__init__(count, options, opponent, [each.scene for each in self._originals])
        self._engine = engine.library()
        self._lock = threading.Lock()  # The GIL does not keep a second caller out.
        self._lent: list[Any] = []  # What the engine points to.
        self._states: dict[int, Message] = {}
        self._addresses = np.array([engine.address_of(each) for each in self.randoms], np.uintp)
        reads_states = options.sees_hits and not isinstance(options.reward, batched)
        definition = self._define(keeps_events or reads_states)
        self._handle: int = self._engine.carom_batch_create(definition)
        if not self._handle:
            raise MemoryError(f"no room for {self.count} games")
        self._destroy = engine.when_dropped(self, self._engine.carom_batch_destroy, self._handle)
        shape = self.count, self.seats, definition.others, options.observation, self.actions.shape
        texts = [each.texts for each in self._originals]
        self._identity = zlib.crc32(repr((shape, texts)).encode(), engine.build_checksum())

    # ---- Describing the batch to the engine ------------------------------------------------------

    def _lend(self, values: Iterable[Any], kind: Any) -> int:
        values = list(values)
        self._lent.append((kind * len(values))(*values))
        return ctypes.addressof(self._lent[-1])

    def _define_side(self, original: Original, side: Side) -> engine.SideDef:
        bits = [self._engine.carom_sim_button(original.sim, name.encode()) for name in side.buttons]
        return engine.SideDef(
            self._lend(side.bat_order, ctypes.c_int32),
            side.offsets.ctypes.data,
            side.scales.ctypes.data,
            self._lend(bits, ctypes.c_int32),
            len(side.scales),
            side.action_size,
            len(bits),
            side.mirror,
            side.middle,
            side.reach,
            side.shot_speed,
        )

    def _define_task(self, original: Original, sides: list[Side]) -> int:
        task = engine.TaskDef(
            original.sim,
            self._lend((self._define_side(original, side) for side in sides), engine.SideDef),
            self._lend(sides[0].turning, ctypes.c_int32),
            len(sides[0].turning),
            sides[0].sees_table,
            sides[0].sees_match,
            self.waits(sides),
            sides[0].score_sign,
            self.options.tick_limit(original.scene),
        )
        return self._lend([task], engine.TaskDef)

    def _define(self, keeps_events: bool) -> engine.BatchDef:
        options = self.options
        tasks = list(map(self._define_task, self._originals, self.tables))
        usual_threads = min(os.cpu_count() or 1, self.count // _GAMES_PER_THREAD) or 1
        return engine.BatchDef(
            games=self.count,
            threads=min(options.threads or usual_threads, self.count),
            ticks_per_step=options.ticks_per_step,
            seats=self.seats,
            others=engine.PLAYERS["random" if self.has_all_seats else str(self.opponent)],
            observation_size=self.observations.shape[2],
            action_size=self.actions.shape[2],
            options=engine.HITS * options.sees_hits | engine.STATES * keeps_events,
            ends_at_point=options.episode == "point",
            records=options.record,
            max_steps=options.step_limit,
            tasks=self._lend((tasks[i % len(tasks)] for i in range(self.count)), ctypes.c_void_p),
            randoms=self._addresses.ctypes.data,
            **{name: getattr(self, name).ctypes.data for name in _ARRAYS},
        )

    # ---- Playing ---------------------------------------------------------------------------------

    @property
    def _batch(self) -> int:
        if not self._handle:
            raise RuntimeError("the environment is closed")
        return self._handle

    def _sim(self, game: int) -> int:
        return int(self._engine.carom_batch_sim(self._batch, game))

    def set_random(self, game: int, random: np.random.Generator) -> None:
        with self._lock:
            self._addresses[game] = engine.address_of(random)
            self.randoms[game] = random

    def _reset(self, mask: Mask) -> None:
        with self._lock:
            self._check(self._engine.carom_batch_reset(self._batch, mask.ctypes.data))

    def _step(self) -> None:
        with self._lock:
            self._check(self._engine.carom_batch_step(self._batch))

    def _check(self, failed: int) -> None:
        self._states = {}
        if failed == engine.BAD_ACTION:
            raise self._bad_action()
        if failed >= 0:
            raise engine.failure(self._sim(failed), "rules_failed")

    def _command(self, game: int, message: Message) -> None:
        text = json.dumps(message).encode()
        with self._lock:
            if not self._engine.carom_sim_command(self._sim(game), text, len(text)):
                raise engine.failure(self._sim(game), "bad_message")

    def _ball_ids(self, game: int) -> list[int]:
        scene = self.sides(game)[0].scene
        # Only a script removes balls, which changes their ids.
        return super()._ball_ids(game) if "rules" in scene else [*range(len(scene["balls"]))]

    def state(self, game: int) -> Message:
        with self._lock:
            if game not in self._states:
                self._states[game] = json.loads(self._engine.carom_batch_state(self._batch, game))
            return self._states[game]

    def scene(self, game: int) -> Message:
        with self._lock:
            return engine.describe(self._sim(game))

    def close(self) -> None:
        with self._lock:
            self._handle = 0
            self._destroy()

    # ---- Saving ----------------------------------------------------------------------------------

    def _fetch(self, function: Any, *arguments: Any) -> bytes:
        size = ctypes.c_size_t()
        address = function(self._batch, *arguments, size)
        return ctypes.string_at(address, size.value) if address else b""

    def save(self) -> SavedState:
        with self._lock:
            games = [self._fetch(self._engine.carom_batch_save, i) for i in range(self.count)]
            if not all(games):
                raise MemoryError("no room to save the games")
            arrays: dict[str, NDArray[Any]] = {name: getattr(self, name).copy() for name in _ARRAYS}
            randoms = [random.bit_generator.state for random in self.randoms]
            return SavedState(self._identity, games, arrays, randoms)

    def restore(self, saved: SavedState) -> None:
        if saved.identity != self._identity:
            raise ValueError("that state is of another build, scene, opponent or number of games")
        with self._lock:
            self._states = {}
            for game, data in enumerate(saved.games):
                if not self._engine.carom_batch_restore(self._batch, game, data, len(data)):
                    raise engine.failure(self._sim(game), "bad_message")
                self.randoms[game].bit_generator.state = saved.randoms[game]
            for name, array in saved.arrays.items():
                getattr(self, name)[:] = array

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments, self._originals, self.randoms, self.save()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        arguments, originals, randoms, saved = state
        LocalGames.__init__(self, *arguments, originals=originals)  # type: ignore[misc]
        for game, random in enumerate(randoms):
            self.set_random(game, random)
        self.restore(saved)

    def __deepcopy__(self, memo: dict[int, Any]) -> LocalGames:
        """Copies share their scenes, and any functions, such as an opponent's network."""
        twin = memo[id(self)] = LocalGames.__new__(LocalGames)
        randoms = copy.deepcopy(self.randoms, memo)
        twin.__setstate__((self._arguments, self._originals, randoms, self.save()))
        return twin

    def save_recording(self, folder: Path, game: int, previous: bool) -> Path:
        if not self.options.record:
            raise RuntimeError("make the environment with record=True")
        with self._lock:
            data = self._fetch(self._engine.carom_batch_recording, game, previous)
        if not data:
            raise RuntimeError("there has been no such episode yet")
        # A server lists only files that are named as its own are.
        now = datetime.datetime.now(datetime.timezone.utc)
        name = f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}-{secrets.token_hex(12)}.carom"
        path = folder / "recordings" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path
