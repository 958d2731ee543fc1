"""Learns air hockey against the medium bot with Stable-Baselines3's PPO, then plays it matches.

With --room it instead takes the saved policy to a server on this machine, to play a person.
"""

import argparse
import time
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

from carom import Client
from carom.envs import CaromVectorEnv, Step, batched, play

Array = NDArray[Any]
GAMES = 512
BAT, PUCK, PUCK_VX = slice(0, 2), slice(8, 10), 10


def features(seen: Array) -> Array:
    """Adds where the puck is from the bat. A hit depends on small differences in that."""
    return np.concatenate([2 * seen, np.tanh(6 * (seen[..., PUCK] - seen[..., BAT]))], axis=-1)


def reward(step: Step) -> Array:
    """Goals are rare at first, so a hit earns a little for the speed that it gives the puck."""
    gained = step.after[:, PUCK_VX] - step.before[:, PUCK_VX]
    return np.asarray(step.score + 0.1 * (step.hits > 0) * gained)


class Games(VecEnv):  # type: ignore[misc]
    """Stable-Baselines3 has a vector API of its own."""

    def __init__(self) -> None:
        self.env = CaromVectorEnv(
            GAMES, "medium", reward=batched(reward), autoreset_mode=AutoresetMode.SAME_STEP
        )
        super().__init__(GAMES, Box(-2, 2, (14,), np.float32), self.env.single_action_space)

    def reset(self) -> Array:
        return features(self.env.reset(seed=self._seeds[0])[0])

    def step_async(self, actions: Array) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        seen, rewards, terminated, truncated, info = self.env.step(self.actions)
        infos: list[dict[str, Any]] = [{}] * GAMES
        for game in np.flatnonzero(truncated):
            last = features(info["final_obs"][game])
            infos[game] = {"TimeLimit.truncated": True, "terminal_observation": last}
        return features(seen), rewards, terminated | truncated, infos

    def close(self) -> None:
        self.env.close()

    def get_attr(self, name: str, indices: object = None) -> list[Any]:
        return [getattr(self.env, name)] * GAMES

    def env_is_wrapped(self, *_: object, **__: object) -> list[bool]:
        return [False] * GAMES

    set_attr = env_method = None


def act(model: PPO, seen: Array) -> Array:
    return np.asarray(model.predict(features(seen), deterministic=True)[0])


def evaluate(model: PPO, matches: int, seed: int, opponent: str = "medium") -> str:
    """Plays whole matches. Training has used only seeds below a million."""
    env = CaromVectorEnv(matches, opponent, episode="match")
    seen, _ = env.reset(seed=seed)
    is_playing = np.ones(matches, bool)
    totals = dict.fromkeys(("won", "over", "score", "rival_score"), 0)
    while is_playing.any():
        seen, _, terminated, truncated, info = env.step(act(model, seen))
        if (ended := is_playing & (terminated | truncated)).any():
            totals = {key: total + info[key][ended].sum() for key, total in totals.items()}
            is_playing &= ~ended
    env.close()
    won, over, scored, conceded = totals.values()
    return f"won {won} and lost {over - won} of {matches} matches, {scored} goals to {conceded}"


class Progress(BaseCallback):  # type: ignore[misc]
    """Prints the curve, lowers the learning rate, and stops when the processor time is used up."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds, self.start, self.reports = seconds, time.process_time(), 0

    def _on_step(self) -> bool:
        used = time.process_time() - self.start
        rate = 2e-3 * max(1 - used / self.seconds, 0)
        self.model.lr_schedule = lambda _: rate
        if used >= self.reports * self.seconds / 6:
            self.reports += 1
            result = evaluate(self.model, 32, 10**6)
            print(f"{used:4.0f} s, {self.num_timesteps:10,} steps: {result}", flush=True)
        return used < self.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180, help="of processor time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", default="air-hockey.zip", help="the policy's file")
    parser.add_argument("--room")
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # The network is too small to gain from more.
    if arguments.room:
        model = PPO.load(arguments.model)
        with Client() as client:
            client.join(arguments.room, scene="air-hockey", name="PPO")
            print(play(lambda seen: act(model, seen), client)["score"])
        return
    model = PPO(
        "MlpPolicy",
        Games(),
        n_steps=32,
        batch_size=2048,
        n_epochs=3,
        gamma=0.98,
        gae_lambda=0.9,
        policy_kwargs={"log_std_init": -0.7},
        seed=arguments.seed,
    )
    model.learn(10**12, Progress(arguments.seconds), log_interval=None)
    model.save(arguments.model)
    for opponent in "easy", "medium", "hard":
        print(f"Against {opponent}: {evaluate(model, 200, 10**9, opponent)}")


if __name__ == "__main__":
    main()
