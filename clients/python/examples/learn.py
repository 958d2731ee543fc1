"""Learns air hockey against a random player, by the cross-entropy method on a linear policy.

Each room tries one policy. The best few of a generation set the mean and spread of the next.
"""

import argparse
import time

import numpy as np
from numpy.typing import NDArray

from carom.envs import CaromVectorEnv

ROOMS, ELITE = 64, 10
Numbers = NDArray[np.float64]


def play(env: CaromVectorEnv, policies: Numbers, steps: int, seed: int) -> tuple[Numbers, Numbers]:
    """Returns the goals that each room's policy scored and conceded."""
    scored, conceded = np.zeros(ROOMS), np.zeros(ROOMS)
    observations, _ = env.reset(seed=seed)
    for _step in range(steps):
        actions = np.einsum("rao,ro->ra", policies[:, :, :-1], observations) + policies[:, :, -1]
        observations, rewards, *_rest = env.step(np.clip(actions, -1, 1))
        scored += rewards > 0
        conceded += rewards < 0
    return scored, conceded


def report(name: str, env: CaromVectorEnv, policy: Numbers, steps: int) -> None:
    """Measures a policy on seeds that training never uses."""
    scored, conceded = (
        goals.sum() for goals in play(env, np.stack([policy] * ROOMS), steps, 10**9)
    )
    print(f"{name}: {scored:.0f} goals to {conceded:.0f}, {scored / (scored + conceded):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=14)
    parser.add_argument("--steps", type=int, default=1200, help="for each policy to show itself")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    start = time.monotonic()
    env = CaromVectorEnv(ROOMS, opponent="random", ticks_per_step=6)
    mean = np.zeros((2, 3 * 4 + 1))  # From three bodies and a constant to two coordinates.
    spread = np.ones(mean.shape)
    report("before", env, mean, arguments.steps)
    for generation in range(arguments.generations):
        policies = random.normal(mean, spread, (ROOMS, *mean.shape))
        scored, conceded = play(env, policies, arguments.steps, int(random.integers(10**8)))
        best = policies[np.argsort(conceded - scored)[:ELITE]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.05
        print(f"generation {generation + 1}: {scored.sum():.0f} goals to {conceded.sum():.0f}")
    report("after", env, mean, arguments.steps)
    print(f"{time.monotonic() - start:.0f} s in all")
    env.close()


if __name__ == "__main__":
    main()
