"""The engine's library, as protocol/simulation/simulation.h and protocol/batch/batch.h declare it.

ctypes lets go of the GIL for the length of each call.
"""

from __future__ import annotations

import ctypes
import functools
import json
import os
import weakref
import zlib
from ctypes import c_bool, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from .. import native
from ..client import CaromError, Message
from .options import Scene

HITS, STATES = 1, 2
PLAYERS = {"random": 1, "easy": 2, "medium": 3, "hard": 4}
BAD_ACTION = -2


def _members(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class SideDef(ctypes.Structure):
    _fields_ = _members(
        (c_void_p, "bats offset scale buttons"),
        (c_int32, "observation_size action_size button_count"),
        (c_double * 2, "mirror middle reach"),
        (c_double, "shot_speed"),
    )


class TaskDef(ctypes.Structure):
    _fields_ = _members(
        (c_void_p, "original sides turning"),
        (c_int32, "ball_count"),
        (c_bool, "sees_table sees_match waits"),
        (c_double, "score_sign"),
        (c_int64, "max_ticks"),
    )


class BatchDef(ctypes.Structure):
    _fields_ = _members(
        (c_int32, "games threads ticks_per_step seats others observation_size action_size"),
        (c_uint32, "options"),
        (c_bool, "ends_at_point records"),
        (c_int64, "max_steps"),
        (c_void_p, "tasks randoms terminated truncated steps ticks"),
        (c_void_p, "actions observations rewards standings hits"),
    )


_SIZE = ctypes.POINTER(c_size_t)
_FUNCTIONS: dict[str, list[Any]] = {  # The result, and then the arguments.
    "sim_create": [c_void_p, c_char_p, c_size_t, c_uint32, c_char_p, c_size_t],
    "sim_destroy": [None, c_void_p],
    "sim_error": [c_char_p, c_void_p],
    "sim_script": [c_char_p, c_void_p],
    "sim_attach": [c_bool, c_void_p, c_char_p, c_size_t],
    "sim_command": [c_bool, c_void_p, c_char_p, c_size_t],
    "sim_button": [c_int32, c_void_p, c_char_p],
    "sim_scene": [c_char_p, c_void_p],
    "batch_create": [c_void_p, ctypes.POINTER(BatchDef)],
    "batch_destroy": [None, c_void_p],
    "batch_sim": [c_void_p, c_void_p, c_int32],
    "batch_reset": [c_int32, c_void_p, c_void_p],
    "batch_step": [c_int32, c_void_p],
    "batch_state": [c_char_p, c_void_p, c_int32],
    "batch_save": [c_void_p, c_void_p, c_int32, _SIZE],
    "batch_restore": [c_bool, c_void_p, c_int32, c_char_p, c_size_t],
    "batch_recording": [c_void_p, c_void_p, c_int32, c_bool, _SIZE],
}

MISSING = (
    "this package has no engine: in a checkout run 'make python-engine', or else install what"
    " 'make deps FOR=build' names, and then the package again"
)


def _find(name: str) -> Path:
    path = native.find(name)
    if path is None:
        raise FileNotFoundError(MISSING)
    return path


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(_find(native.ENGINE)))
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(loaded, f"carom_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


@functools.cache
def build_checksum() -> int:
    return zlib.crc32(_find(native.ENGINE).read_bytes())


_open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def address_of(random: np.random.Generator) -> int:
    """Of its bitgen_t, through which C draws from the same stream."""
    return int(_open_capsule(random.bit_generator.capsule, b"BitGenerator"))


def when_dropped(owner: object, destroy: Any, handle: int) -> Any:
    """Returns a function that does it sooner. At exit it is not done: a thread may be stepping."""
    finalizer: Any = weakref.finalize(owner, destroy, handle)
    finalizer.atexit = False
    return finalizer


def failure(sim: int, code: str) -> CaromError:
    return CaromError(code, library().carom_sim_error(sim).decode())


def describe(sim: int) -> Message:
    scene: Message = json.loads(library().carom_sim_scene(sim))
    return scene


def built_in_scenes() -> list[str]:
    """The names that `scene` takes."""
    return sorted(file.stem for file in _find("scenes").glob("*.json"))


def is_file(scene: Scene) -> bool:
    return isinstance(scene, os.PathLike) or (isinstance(scene, str) and scene.endswith(".json"))


class Original:
    """A scene with its script, loaded once for all the games on it. It pickles as their texts."""

    def __init__(self, text: bytes, script: bytes | None, folder: Path | None = None) -> None:
        engine = library()
        error = ctypes.create_string_buffer(512)
        self.sim: int = engine.carom_sim_create(text, len(text), 0, error, len(error))
        if not self.sim:
            raise CaromError("bad_message", f"scene: {error.value.decode()}")
        when_dropped(self, engine.carom_sim_destroy, self.sim)
        if name := engine.carom_sim_script(self.sim).decode():
            script = script or self._read_script(f"{name}.lua", folder)
            if not engine.carom_sim_attach(self.sim, script, len(script)):
                raise failure(self.sim, "rules_failed")
        self.texts = text, script
        self.scene = describe(self.sim)

    def __reduce__(self) -> tuple[Any, ...]:
        return Original, self.texts

    @staticmethod
    def _read_script(name: str, folder: Path | None) -> bytes:
        for place in filter(None, (folder, _find("scenes"))):
            if (place / name).is_file():
                return (place / name).read_bytes()
        raise CaromError("bad_message", f"rules: there is no script {name}")

    @classmethod
    def load(cls, scene: Scene) -> Original:
        """A file's script lies beside it, and a dict's in the working folder, unless built in."""
        if isinstance(scene, dict):
            return cls(json.dumps(scene, allow_nan=False).encode(), None, Path())
        if is_file(scene):
            return cls(Path(scene).read_bytes(), None, Path(scene).parent)
        if scene not in (names := built_in_scenes()):
            raise CaromError("no_such_scene", f"there is no scene {scene!r}: try one of {names}")
        return cls(_find(f"scenes/{scene}.json").read_bytes(), None)
