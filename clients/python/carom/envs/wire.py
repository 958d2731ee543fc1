"""Games in a server's lockstep rooms. protocol/batch/episode.c judges steps in the same way.

Sending and receiving are separate steps, so that many rooms can be played at once. Most states
are wanted only for their positions, so they are kept as text until something asks for more.
"""

from __future__ import annotations

import contextlib
import copy
import json
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from ..client import CaromError, Client, Message
from ..server import Server
from .engine import is_file
from .games import Games, Mask, Opponent
from .options import BOTS, Options, Scene, lives_lost, score_gained
from .side import Side

#: A step that waits for a turn gives up after this long.
_WAIT_MAX_S = 60


def _parsed(state: Message | bytes) -> Message:
    parsed: Message = json.loads(state) if isinstance(state, bytes) else state
    return parsed


def is_refused_play(error: CaromError) -> bool:
    """Such as a ball in hand that was put on another. The game goes on."""
    return error.code == "bad_message" and error.message.startswith(("shot:", "place:"))


class Room:
    """Holds the first bat against built-in `bots`, or with None every bat."""

    def __init__(
        self, address: tuple[str, int], options: Options, scene: Scene, bots: str | None
    ) -> None:
        self.options = options
        self.client = Client(*address)
        try:
            self._join(scene, bots)
            self.latest: Message | bytes = self.client.state()
        except BaseException:
            self.client.close()
            raise
        self.before: Message | bytes = self.latest
        self.sides: list[Side] = []
        self._welcome = self.client.welcome
        self._sent = ""
        # A command brings the state again, and a script scores with no event.
        self._is_plain = not options.randomize and "rules" not in self.client.scene

    @property
    def state(self) -> Message:
        self.latest = _parsed(self.latest)
        return self.latest

    def _join(self, scene: Scene, bots: str | None) -> None:
        if not isinstance(scene, dict) and is_file(scene):
            scene = json.loads(Path(scene).read_bytes())
        fields: Message = {
            "key": self.options.key,
            "clock": "lockstep",
            "unlisted": True,
            "timeout": 0,
            "hits": self.options.sees_hits,
        }
        room = self.client.join(scene=scene, bots=bots, **fields)["room"]
        bats = len(self.client.scene["bats"])
        if bots is None and bats > 1:
            self.client.join(room, bats=bats, **fields)

    def close(self) -> None:
        with contextlib.suppress(OSError, CaromError), self.client:
            self.client.send("leave")

    def send_reset(self, random: np.random.Generator) -> None:
        self._send('{"type":"reset","seed":%d}\n' % random.integers(2**53))

    def receive_reset(self) -> None:
        # An interrupted step may have left its state unread.
        state: Message = {}
        while not any(event["type"] == "reset" for event in state.get("events", ())):
            state = self._next_state(resetting=True)
        self.before = self.latest = state
        for side in self.sides:
            side.follow(self.client.scene)

    def send_step(self, actions: list[Any], may_shoot: bool = True) -> None:
        """Takes an action for each of `sides`."""
        ticks, lines = self.options.ticks_per_step, ""
        for side, action in zip(self.sides, actions):
            state = self.state if may_shoot and side.control == "cue" else None
            lines += side.message(action, ticks, state)
        self._send(lines)

    def receive_step(self) -> None:
        text = self.client._uneventful_state() if self._is_plain else None
        state = text or self._next_state(resetting=False)
        while not self._is_plain and _parsed(state)["tick"] == self.state["tick"]:
            state = self._next_state(resetting=False)
        self.before, self.latest = self.latest, state

    def ends_episode(self) -> bool:
        before, after = _parsed(self.before), self.state
        events = {event["type"] for event in after.get("events", ())}
        if "over" in events or self.options.episode == "match":
            return "over" in events
        scene = self.client.scene
        if not scene.get("match", {}).get("manual"):
            return bool(events & {"goal", "life"})
        if scene["match"].get("lives"):
            return lives_lost(before, after) > 0
        return bool(scene.get("goals")) and before.get("score") != after.get("score")

    def _read_state(self) -> Message:
        while True:
            try:
                return self.client.state()
            except CaromError as error:
                if not is_refused_play(error):
                    raise

    def _send(self, lines: str) -> None:
        self._sent = lines
        self.client.send_text(lines)

    def _next_state(self, resetting: bool) -> Message:
        state = self._read_state()
        # When a fleet moves the room, what the old node had not yet played is lost.
        while self.client.welcome is not self._welcome:
            self._welcome = self.client.welcome
            ticks = self.options.ticks_per_step
            left = self.state["tick"] + ticks - state["tick"]
            if resetting or left > 0:
                rest = self._sent.replace(f'"ticks":{ticks}', f'"ticks":{min(left, ticks)}')
                self.client.send_text(rest)
                state = self._read_state()
        return state


class WireGames(Games):
    """Without a `server` it starts one, which lasts until this is closed or dropped."""

    def __init__(self, count: int | None, options: Options, opponent: Opponent) -> None:
        if options.record:
            raise ValueError(f"record=True {self._ONLY_HERE}, or give the server --data")
        scenes = options.scenes
        bots = opponent if isinstance(opponent, str) and opponent in BOTS else None
        self.rooms: list[Room] = []
        with contextlib.ExitStack() as cleanup:
            address = self._find_server(options, cleanup)

            def open_rooms(count: int) -> None:
                for game in range(len(self.rooms), count):
                    self.rooms.append(Room(address, options, scenes[game % len(scenes)], bots))
                    cleanup.callback(self.rooms[-1].close)

            open_rooms(len(scenes))
            super().__init__(count, options, opponent, [room.client.scene for room in self.rooms])
            open_rooms(self.count)
            self._cleanup = cleanup.pop_all()
        del self.rooms[self.count:]
        for game, room in enumerate(self.rooms):
            room.sides = [copy.copy(side) for side in self.sides(game)[: 1 if bots else None]]
        self._waits = [self.waits(self.sides(game)) for game in range(self.count)]
        self._tick_limits = np.array([options.tick_limit(room.client.scene) for room in self.rooms])

    def _find_server(self, options: Options, cleanup: contextlib.ExitStack) -> tuple[str, int]:
        if options.server is None:
            # Training uses all the processor that it can get, which is no reason to refuse rooms.
            server = Server("--max-cpu", "1")
            cleanup.callback(weakref.finalize(self, server.close))
            return server.address
        return options.server.address if isinstance(options.server, Server) else options.server

    def _reset(self, mask: Mask) -> None:
        games = np.flatnonzero(mask).tolist()
        for game in games:
            self.rooms[game].send_reset(self.randoms[game])
        for game in games:
            self._receive_reset(game)
        self.rewards[mask] = self.hits[mask] = 0
        self._observe()

    def _receive_reset(self, game: int) -> None:
        self.rooms[game].receive_reset()
        self.terminated[game] = self.truncated[game] = False
        self.steps[game] = self.ticks[game] = 0

    def _step(self) -> None:
        # Checked for all first, since rooms that had stepped could not be taken back.
        if not np.isfinite(self.actions).all():
            raise self._bad_action()
        ended = (self.terminated | self.truncated).tolist()
        all_actions = self.actions.tolist()
        for room, actions, random, has_ended in zip(self.rooms, all_actions, self.randoms, ended):
            if has_ended:
                room.send_reset(random)
                continue
            for side in room.sides[self.seats:]:
                actions.append([2 * random.random() - 1 for _ in range(side.action_size)])
            room.send_step(actions)

        self.rewards.fill(0)
        self.hits.fill(0)
        self.steps += 1
        self.ticks += self.options.ticks_per_step
        for game, (room, has_ended) in enumerate(zip(self.rooms, ended)):
            if has_ended:
                self._receive_reset(game)
                continue
            room.receive_step()
            if self._waits[game]:
                self._wait_for_turn(game, all_actions[game])
            elif not isinstance(room.latest, bytes):
                self._judge(game)
        is_late = (self.ticks >= self._tick_limits) | (self.steps >= self.options.step_limit)
        np.greater(is_late, self.terminated, out=self.truncated)
        self._observe()

    def _judge(self, game: int) -> None:
        room = self.rooms[game]
        before, after = _parsed(room.before), room.state
        for side in room.sides[: self.seats]:
            self.rewards[game, side.bat] += score_gained(before, after, side)
        self.terminated[game] = room.ends_episode()
        for event in after.get("events", ()) if self.options.sees_hits else ():
            bat = event["bat"] if event["type"] == "kick" else None
            if event["type"] == "hit" and event["with"] == "bat":
                bat = event["other"]
            elif event["type"] == "hit" and event["with"] == "flipper":
                bat = room.client.scene["flippers"][event["other"]]["bat"]
            if bat is not None and bat < self.seats:
                self.hits[game, bat] += 1, event.get("impulse", 0)

    def _wait_for_turn(self, game: int, actions: list[Any]) -> None:
        """Plays on until a cue can shoot. The last state gets the events of them all."""
        room, ticks = self.rooms[game], self.options.ticks_per_step
        patience = int(_WAIT_MAX_S * room.client.scene["tick_rate"])
        give_up = min(self.ticks[game] - ticks + patience, self._tick_limits[game])
        events = []
        while True:
            self._judge(game)
            events += room.state.get("events", ())
            can_shoot = any(side.chance(room.state)[0] is not None for side in room.sides)
            if can_shoot or self.terminated[game] or self.ticks[game] >= give_up:
                break
            room.send_step(actions, may_shoot=False)
            room.receive_step()
            self.ticks[game] += ticks
        if events:
            room.state["events"] = events

    def _observe(self) -> None:
        tables = len(self.tables)
        for first, sides in enumerate(self.tables[: self.count]):
            for seat, side in enumerate(sides[: self.seats]):
                numbers: list[float] = []
                for room in self.rooms[first::tables]:
                    room.sides[seat].gather(room.latest, numbers)
                self.observations[first::tables, seat, : len(side.scales)] = side.scale(numbers)

    def outcomes(self) -> dict[str, Any]:
        for game in np.flatnonzero(self.terminated | self.truncated).tolist():
            room = self.rooms[game]
            self.standings[game] = [side.standing(room.state) for side in room.sides[: self.seats]]
        return super().outcomes()

    def _command(self, game: int, message: Message) -> None:
        self.rooms[game].client.request(message.pop("type"), **message)

    def state(self, game: int) -> Message:
        return self.rooms[game].state

    def scene(self, game: int) -> Message:
        return self.rooms[game].client.scene

    def room(self, game: int) -> str:
        return str(self.rooms[game].client.welcome["room"])

    def close(self) -> None:
        self._cleanup.close()

    def __getstate__(self) -> object:
        return self.save()
