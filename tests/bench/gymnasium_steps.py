"""Steps a second of the Python environments, beside bare round trips to the same server."""

import time

from carom import Client, Server
from carom.envs import CaromEnv, CaromVectorEnv

SECONDS = 3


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


def main():
    with Server() as server, Client(*server.address) as client:
        client.join(scene="classic", clock="lockstep")  # Which lifts the rate limit.
        pings = rate(lambda: client.request("ping"))
    print(f"{'ping and pong':48}{pings:8,.0f} a second")
    for name, measure in (("one environment", single), ("128 rooms", vector)):
        for opponent, ticks in (("easy", 1), ("easy", 4), ("random", 4), ("hard", 4)):
            steps = measure(opponent=opponent, ticks_per_step=ticks)
            label = f"{name}, {opponent} opponent, {ticks} ticks"
            print(f"{label:48}{steps:8,.0f} a second  {steps / pings:.2f} of that", flush=True)


if __name__ == "__main__":
    main()
