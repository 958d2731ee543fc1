"""Training environments. They need Gymnasium: install `carom[gym]`."""

import gymnasium

from .engine import built_in_scenes
from .games import SavedState
from .live import play
from .options import Policy, Reward, Step, batched, score_gained
from .parallel import CaromParallelEnv
from .side import Side
from .single import CaromEnv
from .vector import CaromVectorEnv

__all__ = [
    "CaromEnv",
    "CaromParallelEnv",
    "CaromVectorEnv",
    "Policy",
    "Reward",
    "SavedState",
    "Side",
    "Step",
    "batched",
    "built_in_scenes",
    "play",
    "score_gained",
]

gymnasium.register(
    "Carom-v0", entry_point="carom.envs:CaromEnv", vector_entry_point="carom.envs:CaromVectorEnv"
)
