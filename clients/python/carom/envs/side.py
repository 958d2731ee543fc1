"""The table as one bat sees it: scaled, and mirrored so that every side sees the same game."""

from __future__ import annotations

import json
import math
import re
from operator import itemgetter
from typing import Any, Literal

import numpy as np
from gymnasium.spaces import Box, MultiBinary, Space
from numpy.typing import NDArray

from ..client import Message

Array = NDArray[np.float32]
Observation = Literal["usual", "full", "bodies"]

# The engine does all this too, in protocol/batch/observation.c and action.c, and has these two.
_TIP_REACH = 0.35
_MIDDLING_SCORE = 10.0

#: How many numbers of an action come before its buttons.
_STEERING = {"pointer": 2, "run": 2, "cue": 6, "buttons": 0}

_TARGET = '{"type":"bat","x":%.9g,"y":%.9g,"bat":%d,"ticks":%d}\n'
_motion = itemgetter("x", "y", "vx", "vy")
_motions = re.compile(rb'"id":\d+,"x":([^,]+),"y":([^,]+),"vx":([^,]+),"vy":([^,}]+)').findall


def _mirror(team: list[Message], width: float, height: float) -> tuple[int, int]:
    """The signs that put a team on the left, or on an upright table at the bottom."""
    across = sum(bat["x"] for bat in team) / len(team) / width - 0.5
    down = sum(bat["y"] for bat in team) / len(team) / height - 0.5
    if abs(across) >= abs(down):
        return (-1 if across > 0 else 1), 1
    return 1, (-1 if down < 0 else 1)


def _buttons(scene: Message, bat: int) -> list[str]:
    """A seat's kick, its flippers, and the buttons that are there only for a script."""
    flippers = scene.get("flippers", ())
    others = {each["button"] for each in flippers} - {
        each["button"] for each in flippers if each["bat"] == bat
    }
    names = [name for name in scene.get("buttons", ()) if name not in others]
    has_kick = "kick" in scene["bats"][bat] or any(
        (each["bat"], each["button"]) == (bat, "kick") for each in flippers
    )
    return ["kick"] * has_kick + names


def _turning(ball: Message) -> int:
    """0 if its rotation is of no account, 1 if its spin is, and 2 if its roll is too."""
    if ball.get("mass") == "infinite":
        return 0
    grips = ball.get("friction") and ball.get("inertia") != "infinite"
    return 2 if ball.get("rolls") else int(bool(grips or ball.get("spin")))


def _meet(a: Message, b: Message) -> bool:
    return all(
        any(layer in one.get("mask", (layer,)) for layer in other.get("group", ("default",)))
        for one, other in ((a, b), (b, a))
    )


def _cut(value: float) -> float:
    return min(max(value, -1.0), 1.0)


class Side:
    """Turns states into one bat's observations, and its actions into controls.

    `scene` is as a `welcome` gives it, and `observation` is the environments' option.
    """

    def __init__(self, scene: Message, bat: int, observation: Observation = "usual") -> None:
        bats, balls = scene["bats"], scene["balls"]
        width, height = scene["size"]
        self.scene = scene
        self.bat = bat
        self.team: str | None = bats[bat].get("team")
        self.control: str = bats[bat].get("control", "pointer")
        self.buttons = _buttons(scene, bat)
        self.score_sign = -1 if scene.get("match", {}).get("lowest_wins") else 1
        mates = [i for i, each in enumerate(bats) if self.team and each.get("team") == self.team]
        self.mirror = flip_x, flip_y = _mirror([bats[i] for i in mates or [bat]], width, height)
        self.bat_order = sorted(range(len(bats)), key=lambda i: (i != bat, i not in mates))
        self._balls = [ball["id"] for ball in balls]
        self._order = [len(balls) + i for i in self.bat_order] + list(range(len(balls)))
        self._centre = (width / 2, height / 2, 0.0, 0.0)

        self.turning = [_turning(ball) for ball in balls]
        self.is_plain = "rules" not in scene and all(
            each.get("control", "pointer") == "pointer" for each in bats
        )
        # Version 0.1 showed no bricks, and its policies must still fit the scenes that it had.
        sees_bricks = scene.get("bricks") and (observation == "full" or not self.is_plain)
        has_table = any(self.turning) or scene.get("flippers") or sees_bricks
        self.sees_table = observation != "bodies" and bool(has_table)
        self.sees_match = observation != "bodies" and not self.is_plain
        fastest = max(body.get("max_speed", 3 * max(width, height)) for body in bats + balls)
        if self.control == "cue":
            fastest = bats[bat].get("max_speed", fastest)
        self.shot_speed: float = fastest
        self.offsets, self.scales = np.array(self._lay_out(fastest)).T.copy()

        left, top, right, bottom = bats[bat].get("area", (0, 0, width, height))
        half_x, half_y = (
            bats[bat]["radius"] + abs(each) / 2 for each in bats[bat].get("span", (0, 0))
        )
        self.middle = ((left + right) / 2, (top + bottom) / 2)
        self.reach = flip_x * ((right - left) / 2 - half_x), flip_y * ((bottom - top) / 2 - half_y)

        self.action_size = _STEERING[self.control] + len(self.buttons)
        self.observation_space = Box(-1, 1, self.scales.shape, np.float32)
        self.action_space: Space[Any] = Box(-1, 1, (self.action_size,), np.float32)
        if self.control == "buttons" and self.buttons:
            self.action_space = MultiBinary(self.action_size)

    def _lay_out(self, fastest: float) -> list[tuple[float, float]]:
        """The offset and the scale of each number in an observation."""
        scene, (flip_x, flip_y) = self.scene, self.mirror
        width, height = scene["size"]
        velocity = [(0.0, flip_x / fastest), (0.0, flip_y / fastest)]
        body = [(width / 2, 2 * flip_x / width), (height / 2, 2 * flip_y / height), *velocity]
        layout = body * len(self._order)
        if self.sees_table:
            layout += [(0, 1 / brick.get("hits", 1)) for brick in scene.get("bricks", ())]
            for ball, turning in zip(scene["balls"], self.turning):
                spin = [(0, flip_x * flip_y * ball["radius"] / fastest)]
                layout += ([], spin, spin + velocity)[turning]
            for flipper in scene.get("flippers", ()):
                layout.append((flipper["rest"], 1 / (flipper["raised"] - flipper["rest"] or 1)))
        if self.sees_match:
            layout += [(0, 1)] * 4 + [(0, 1 / (scene.get("match", {}).get("lives") or 1))]
        return layout

    def follow(self, scene: Message) -> None:
        """Takes the ids of the balls anew, since a restart renumbers those that were removed."""
        ids = [ball["id"] for ball in scene["balls"]]
        self._balls = (ids + [-1] * len(self._balls))[: len(self._balls)]
        self.scene = scene

    # ---- Observations ----------------------------------------------------------------------------

    def gather(self, state: Message | bytes, numbers: list[float]) -> None:
        """Appends the state's numbers in the order of an observation, still in scene units."""
        if isinstance(state, bytes):
            motions = _motions(state) if self.is_plain and not self.sees_table else ()
            if len(motions) != len(self._order):
                return self.gather(json.loads(state), numbers)
            for body in self._order:  # The text has the balls, and then the bats.
                numbers += map(float, motions[body])
            return
        for bat in self.bat_order:
            numbers += _motion(state["bats"][bat])
        on_table = {ball["id"]: ball for ball in state.get("balls", ())}
        balls = [on_table.get(ball) for ball in self._balls]
        for ball in balls:
            numbers += _motion(ball) if ball else self._centre
        if self.sees_table:
            self._gather_table(state, [ball or {} for ball in balls], numbers)
        if self.sees_match:
            self._gather_match(state, numbers)

    def _gather_table(self, state: Message, balls: list[Message], numbers: list[float]) -> None:
        numbers += state.get("bricks", ())
        for ball, turning in zip(balls, self.turning):
            rotation = ball.get("spin", 0), *ball.get("roll", (0, 0))
            numbers += rotation[: (0, 1, 3)[turning]]
        numbers += (flipper["angle"] for flipper in state.get("flippers", ()))

    def _gather_match(self, state: Message, numbers: list[float]) -> None:
        if self.control == "cue":
            ball, area = self.chance(state)
            numbers += ball is not None, area is not None
        else:
            numbers += self._may_play(state), state["bats"][self.bat].get("armed", False)
        numbers += (score / (_MIDDLING_SCORE + abs(score)) for score in self.standing(state)[:2])
        numbers.append(state.get("match", {}).get("lives", 0))

    def scale(self, numbers: list[float]) -> Array:
        """Makes a row of observations from each state's worth of gathered numbers."""
        flat = np.fromiter(numbers, np.float64, len(numbers))
        rows = (flat.reshape(-1, len(self.scales)) - self.offsets) * self.scales
        observations: Array = np.minimum(np.maximum(rows, -1), 1).astype(np.float32)
        return observations

    def observe(self, state: Message | bytes) -> Array:
        numbers: list[float] = []
        self.gather(state, numbers)
        return self.scale(numbers).reshape(-1)

    def standing(self, state: Message) -> tuple[int, int, bool, bool]:
        """Its team's score, the best of the others, whether the match is over, whether it won."""
        scores, match = state.get("score", {}), state.get("match", {})
        others = (score for team, score in scores.items() if team != self.team)
        rival = max(others, key=lambda score: self.score_sign * score, default=0)
        won = self.team is not None and match.get("winner") == self.team
        return scores.get(self.team, 0), rival, match.get("phase") == "over", won

    # ---- Actions ---------------------------------------------------------------------------------

    def _may_play(self, state: Message) -> bool:
        is_playing = state.get("match", {}).get("phase", "playing") == "playing"
        return bool(is_playing and state["bats"][self.bat].get("present", True))

    def chance(self, state: Message) -> tuple[int | None, list[float] | None]:
        """The ball that a cue may strike now, and if that is in its hand, where it may go."""
        if self.control != "cue" or not self._may_play(state):
            return None, None
        hand = state.get("hand")
        if hand and hand.get("bat", self.bat) == self.bat:
            x0, y0, x1, y1 = hand.get("area") or (*hand["from"], *hand["to"])
            return hand["ball"], [min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)]
        in_play = {ball["id"] for ball in state["balls"] if not ball.get("held")}
        cue = self.scene["bats"][self.bat]
        for ball in self.scene["balls"]:
            if ball["id"] in in_play and ball.get("mass") != "infinite" and _meet(cue, ball):
                return ball["id"], None
        return None, None

    def controls(self, action: Any, state: Message | None = None) -> Message:
        """The fields of a `bat` message. A cue needs the latest state, to find its ball."""
        values = [float(value) for value in action][: self.action_size]
        if len(values) < self.action_size or not all(map(math.isfinite, values)):
            raise ValueError(f"an action must be {self.action_size} finite numbers, not {action!r}")
        fields: Message = {}
        if self.buttons or self.control != "pointer":
            presses = values[_STEERING[self.control]:]
            fields["buttons"] = [name for name, press in zip(self.buttons, presses) if press > 0]
        if self.control == "pointer":
            for key, middle, reach, value in zip("xy", self.middle, self.reach, values):
                fields[key] = float("%.9g" % (middle + reach * value))
        elif self.control == "run":
            fields["move"] = self._mirrored(values)
        elif self.control == "cue" and state:
            fields.update(self._shot(values, state))
        return fields

    def _mirrored(self, values: list[float]) -> list[float]:
        return [flip * _cut(value) for flip, value in zip(self.mirror, values)]

    def _shot(self, values: list[float], state: Message) -> Message:
        ball, area = self.chance(state)
        if ball is None:
            return {}
        handedness = self.mirror[0] * self.mirror[1]
        velocity = [share * self.shot_speed for share in self._mirrored(values)]
        tip = [_TIP_REACH * handedness * _cut(values[2]), _TIP_REACH * _cut(values[3])]
        fields: Message = {"shot": {"ball": ball, "velocity": velocity, "tip": tip}}
        if area:
            ranges = zip(area[:2], area[2:], self._mirrored(values[4:]))
            fields["place"] = [low + (high - low) * (share + 1) / 2 for low, high, share in ranges]
        return fields

    def message(self, action: Any, ticks: int, state: Message | None = None) -> str:
        """The `bat` message of a lockstep room. The server keeps the bat within its area."""
        if self.control == "pointer" and not self.buttons:
            x = self.middle[0] + self.reach[0] * float(action[0])
            y = self.middle[1] + self.reach[1] * float(action[1])
            if math.isfinite(x + y):
                return _TARGET % (x, y, self.bat, ticks)
        fields = {"type": "bat", **self.controls(action, state), "bat": self.bat, "ticks": ticks}
        return json.dumps(fields, separators=(",", ":")) + "\n"
