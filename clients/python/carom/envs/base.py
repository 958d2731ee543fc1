"""What the three environments have in common."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import Any

from .. import native
from . import engine
from .games import Games, Opponent, SavedState
from .local import LocalGames
from .options import Options
from .wire import WireGames


class Environment:
    metadata: dict[str, Any]
    render_mode: str | None
    _games: Games

    def _open(
        self, count: int | None, opponent: Opponent, render_mode: str | None, options: Options
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        self.render_mode = render_mode
        if options.server is None and native.find(native.ENGINE):
            self._games = LocalGames(count, options, opponent, keeps_events=count is None)
        else:
            if options.server is None:
                warnings.warn(f"using a server, since {engine.MISSING}", RuntimeWarning)
            self._games = WireGames(count, options, opponent)
        tick_rate = self._games.sides(0)[0].scene["tick_rate"]
        self.metadata = {**self.metadata, "render_fps": tick_rate / options.ticks_per_step}

    def save_state(self) -> SavedState:
        """All that the future depends on: the games, their bots and the random numbers."""
        return self._games.save()

    def restore_state(self, saved: SavedState) -> None:
        """Goes back to a state of this environment, or of one that was made in the same way."""
        self._games.restore(saved)

    def save_recording(
        self, folder: str | os.PathLike[str], index: int = 0, previous: bool = False
    ) -> Path:
        """Writes the episode so far, or the one before it, for `carom serve --data FOLDER` to show.

        `index` is a row of a vector environment. This needs record=True, and returns the file.
        """
        game = range(self._games.count * self._games.learners)[index] // self._games.learners
        return self._games.save_recording(Path(folder), game, previous)
