"""Steps a second of the Python environments, in the process and through sockets; then memory."""

import itertools
import os
import resource
import subprocess
import sys
import time
from statistics import median

from carom import Server
from carom.envs import CaromEnv, CaromVectorEnv

ROUNDS, SECONDS = int(os.environ.get("ROUNDS", 5)), float(os.environ.get("SECONDS_EACH", 0.6))
GAMES, ROOMS = 1024, 128


def stepper(count, opponent, **options):
    """Returns a function that takes a step, and how many steps of a game that is."""
    env = CaromVectorEnv(count, opponent, **options) if count > 1 else CaromEnv(opponent, **options)
    env.reset(seed=1)
    actions = itertools.cycle([env.action_space.sample() for _ in range(97)])

    def step():
        _, _, terminated, truncated, _ = env.step(next(actions))
        if count == 1 and (terminated or truncated):
            env.reset()

    return step, count


def rate(step, count):
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        step()
        calls += 1
    return calls * count / elapsed


def compare(opponent, server):
    wire = f"{ROOMS} rooms on a server"
    cases = {
        "one room on a server": (stepper(1, opponent, server=server), None),
        "one game": (stepper(1, opponent), "one room on a server"),
        wire: (stepper(ROOMS, opponent, server=server), None),
        f"{GAMES:,} games, one thread": (stepper(GAMES, opponent, threads=1), wire),
        f"{GAMES:,} games, two threads": (stepper(GAMES, opponent, threads=2), wire),
    }
    # The cases take turns, so that a slow spell of the machine falls on all of them. The first
    # round only lets the episodes drift apart.
    rounds = [{name: rate(*case) for name, (case, _) in cases.items()} for _ in range(ROUNDS + 1)]
    del rounds[0]
    for name, (_, peer) in cases.items():
        rates = [each[name] for each in rounds]
        line = f"{opponent:7}{name:26}{median(rates):10,.0f} a second"
        line += f" ({min(rates):,.0f} to {max(rates):,.0f})"
        if peer:
            line += f", {median(each[name] / each[peer] for each in rounds):.1f} times the server's"
        print(line, flush=True)


def peak_bytes(count, scene, opponent):
    command = [sys.executable, __file__, str(count), scene, opponent]
    return int(subprocess.check_output(command)) * (1 if sys.platform == "darwin" else 1024)


def weigh(count, scene, opponent):
    env = CaromVectorEnv(int(count), opponent, scene=scene)
    env.reset(seed=1)
    for _ in range(30):
        env.step(env.action_space.sample())
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def main():
    # A child starts from its parent's peak, so this comes first.
    for case in ("air-hockey", "random"), ("air-hockey", "easy"), ("football", "random"):
        more = peak_bytes(2 * GAMES, *case) - peak_bytes(GAMES, *case)
        print(f"{case[0]} against {case[1]}: {more / GAMES / 1000:.1f} kB a game", flush=True)
    with Server("--max-cpu", "1") as server:
        for opponent in os.environ.get("OPPONENTS", "random easy hard").split():
            compare(opponent, server)


if __name__ == "__main__":
    weigh(*sys.argv[1:]) if sys.argv[1:] else main()
