"""Training environments on lockstep rooms. They need Gymnasium: install `carom[gym]`."""

import gymnasium

from .match import Policy, Reward, score_gained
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
    "Side",
    "score_gained",
]

gymnasium.register(
    "Carom-v0", entry_point="carom.envs:CaromEnv", vector_entry_point="carom.envs:CaromVectorEnv"
)
