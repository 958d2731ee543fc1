"""Steps a second of the Python environments, beside bare round trips to the same server."""

import time
from functools import partial
from statistics import median

from carom import Client, Server
from carom.envs import CaromEnv, CaromVectorEnv

ROUNDS, SECONDS = 5, 0.6


def rate(step, count=1):
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        step()
        calls += 1
    return calls * count / elapsed


def single(**options):
    with CaromEnv(**options) as env:
        env.reset(seed=1)
        actions = [env.action_space.sample() for _ in range(1000)]

        def step():
            actions.append(actions.pop(0))
            if any(env.step(actions[0])[2:4]):
                env.reset()

        return rate(step)


def vector(rooms=128, **options):
    env = CaromVectorEnv(rooms, **options)
    env.reset(seed=1)
    steps = rate(lambda: env.step(env.action_space.sample()), rooms)
    env.close()
    return steps


def pings():
    with Server() as server, Client(*server.address) as client:
        client.join(scene="classic", clock="lockstep")  # Which lifts the rate limit.
        return rate(lambda: client.request("ping"))


def main():
    cases = {"ping and pong": pings}
    for name, measure in (("one environment", single), ("128 rooms", vector)):
        for opponent, ticks in (("easy", 4), ("easy", 1), ("random", 4), ("hard", 4)):
            label = f"{name}, {opponent} opponent, {ticks} ticks"
            cases[label] = partial(measure, opponent=opponent, ticks_per_step=ticks)
    # The cases take turns, so that a slow spell of the machine falls on all of them.
    rounds = [{label: measure() for label, measure in cases.items()} for _ in range(ROUNDS)]
    for label in cases:
        rates = [each[label] for each in rounds]
        ratio = median(each[label] / each["ping and pong"] for each in rounds)
        print(f"{label:44}{median(rates):8,.0f} a second ({min(rates):,.0f} to {max(rates):,.0f})"
              f"  {ratio:.2f} of a ping's rate")


if __name__ == "__main__":
    main()
