"""Where the compiled parts are: the program, the engine's library and the built-in scenes."""

from __future__ import annotations

import os
from pathlib import Path

ENGINE = "libcarom-engine.so"


def find(name: str) -> Path | None:
    """An installed package has them inside. In a checkout, `make python-engine` gathers them."""
    package = Path(__file__).resolve().parent
    program = os.environ.get("CAROM") or package / "../../../build/carom"
    folders = package / "_native", Path(program).resolve().parent / "python"
    return next((folder / name for folder in folders if (folder / name).exists()), None)
