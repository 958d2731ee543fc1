"""A trained policy in a room that runs in real time."""

from __future__ import annotations

from ..client import CaromError, Client, Message
from .options import Policy
from .side import Observation, Side
from .wire import is_refused_play


def play(
    policy: Policy,
    client: Client,
    ticks_per_step: int = 4,
    observation: Observation = "usual",
) -> Message:
    """Plays the seat that `client` has joined until a match ends, and returns the `result`.

    Give the last two as they were in training. Without a seat, it waits for one.
    """
    if not client.welcome:
        raise ValueError("the client must join a room first")
    side, due, is_under_way = None, 0, False
    while True:
        try:
            message = client.receive()
        except CaromError as error:
            if is_refused_play(error):
                continue
            raise
        # Whoever joins between two matches is told of the last.
        if message["type"] == "result" and is_under_way:
            return message
        bat = client.welcome.get("bat")
        if message["type"] != "state" or bat is None:
            continue
        is_under_way = message.get("match", {}).get("phase") != "over"
        if side is None or side.bat != bat:
            side = Side(client.scene, bat, observation)
        if any(event["type"] == "reset" for event in message.get("events", ())):
            side.follow(client.scene)
        is_idle = side.control == "cue" and side.chance(message)[0] is None
        # A policy that is slower than the room passes over the states that have piled up.
        if message["tick"] >= due and not is_idle and not client._has_state_waiting():
            due = message["tick"] + ticks_per_step
            client.control(**side.controls(policy(side.observe(message)), message))
