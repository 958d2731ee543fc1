"""Pictures of a game, drawn with NumPy alone. A shape is each pixel's distance from its edge."""

from __future__ import annotations

import math
from typing import Any, Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..client import Message

LONGER_SIDE = 640

Field = NDArray[Any]
Point = Sequence[float]

# Three pixels by five, a row for each octal digit.
_GLYPHS = dict(
    zip("0123456789-", "75557 26227 71747 71717 55711 74717 74757 71111 75757 75717 00700".split())
)
_SCENERY = "size", "colors", "markings", "zones", "pockets", "walls", "goals"


def _rgba(color: str) -> NDArray[np.float32]:
    digits = "".join(2 * digit for digit in color[1:]) if len(color) == 4 else color[1:]
    return np.array(list(bytes.fromhex(digits.ljust(8, "f"))), np.float32)


def _from_segment(x: Field, y: Field, start: Point, end: Point) -> Field:
    dx, dy, x, y = end[0] - start[0], end[1] - start[1], x - start[0], y - start[1]
    along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy or 1), 0, 1)
    distance: Field = np.hypot(x - along * dx, y - along * dy)
    return distance


def _points_of(line: Message) -> list[Point]:
    """A segment, or an arc as many."""
    points = line["from"], line["to"], line.get("through") or line["from"]
    start, end, through = (complex(x, y) for x, y in points)
    ratio = (end - start) / (through - start) if through != start else 0j
    if abs(ratio.imag) < 1e-9:
        return [line["from"], line["to"]]
    centre = start + (through - start) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    sweep = np.angle((end - centre) / (start - centre)) % math.tau - math.tau * (ratio.imag < 0)
    arc = centre + (start - centre) * np.exp(1j * np.linspace(0, sweep, 25))
    return [(point.real, point.imag) for point in arc]


class Canvas:
    """Shows the box `view` of a scene. Lengths are in the scene's units."""

    def __init__(self, size: Point, view: Point, background: str) -> None:
        # Video encoders want even sides.
        width, height = (2 * math.ceil(LONGER_SIDE / 2 * side / max(size)) for side in size)
        left, top, right, bottom = view
        self.pixel = max((right - left) / width, (bottom - top) / height)
        self._x = (left + right) / 2 + (np.arange(width) - (width - 1) / 2) * self.pixel
        self._y = (top + bottom) / 2 + (np.arange(height) - (height - 1) / 2) * self.pixel
        self.pixels: Field = np.full((height, width, 3), _rgba(background)[:3], np.uint8)

    def _draw(
        self,
        points: Sequence[Point],
        margin: float,
        distance: Callable[[Field, Field], Field],
        color: str | None,
        width: float | None = None,
    ) -> None:
        """Fills a shape that lies within `margin` of `points`, or with a `width` outlines it."""
        if not color:
            return
        half = None if width is None else max(width, self.pixel) / 2
        margin += self.pixel + (half or 0)
        columns, rows = (
            slice(*np.searchsorted(axis, (min(values) - margin, max(values) + margin)))
            for axis, values in zip((self._x, self._y), zip(*points))
        )
        outside = distance(self._x[None, columns], self._y[rows, None])
        if half is not None:
            outside = abs(outside) - half
        rgba, area = _rgba(color), self.pixels[rows, columns]
        cover = np.clip(0.5 - outside / self.pixel, 0, 1)[..., None] * (rgba[3] / 255)
        area[:] = area + (rgba[:3] - area) * cover + 0.5

    def capsule(
        self, start: Point, end: Point, radius: float, color: str | None, width: float | None = None
    ) -> None:
        radius = max(radius, self.pixel / 2)
        ends = start, end
        self._draw(ends, radius, lambda x, y: _from_segment(x, y, *ends) - radius, color, width)

    def disc(self, thing: Message, color: str | None, width: float | None = None) -> None:
        centre = thing["x"], thing["y"]
        self.capsule(centre, centre, thing["radius"], color, width)

    def line(self, line: Message, width: float, color: str | None) -> None:
        points = _points_of(line)
        for start, end in zip(points, points[1:]):
            self.capsule(start, end, width / 2, color)

    def box(self, box: Message, color: str | None, width: float | None = None) -> None:
        (x0, y0), (x1, y1) = corners = box["from"], box["to"]
        radius = min(box.get("radius", 0), abs(x1 - x0) / 2, abs(y1 - y0) / 2)

        def distance(x: Field, y: Field) -> Field:
            dx = abs(x - (x0 + x1) / 2) - abs(x1 - x0) / 2 + radius
            dy = abs(y - (y0 + y1) / 2) - abs(y1 - y0) / 2 + radius
            beyond = np.hypot(np.maximum(dx, 0), np.maximum(dy, 0))
            return np.asarray(beyond + np.minimum(np.maximum(dx, dy), 0) - radius)

        self._draw(corners, 0, distance, color, width)

    def polygon(self, points: list[Point], color: str | None) -> None:
        def distance(x: Field, y: Field) -> Field:
            nearest, inside = np.full((y.size, x.size), np.inf), np.zeros((y.size, x.size), bool)
            for a, b in zip(points, points[1:] + points[:1]):
                nearest = np.minimum(nearest, _from_segment(x, y, a, b))
                crossing = a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1] or 1)
                inside ^= ((a[1] > y) != (b[1] > y)) & (x < crossing)
            return np.where(inside, -nearest, nearest)

        self._draw(points, 0, distance, color)

    def numbers(self, numbers: list[tuple[int, str]]) -> None:
        """Writes each in its colour, along the top."""
        glyphs = [(_GLYPHS.get(c, "00000"), color) for n, color in numbers for c in f" {n} "]
        left = self.pixels.shape[1] // 2 - 6 * len(glyphs)
        for i, (glyph, color) in enumerate(glyphs):
            rows, columns = np.nonzero([[int(row) & bit for bit in (4, 2, 1)] for row in glyph])
            for y, x in zip(4 + 3 * rows, left + 12 * i + 3 * columns):
                self.pixels[y:y + 3, max(x, 0):max(x + 3, 0)] = _rgba(color)[:3]


class Painter:
    """Keeps the scenery of the last few pictures, which seldom changes."""

    def __init__(self) -> None:
        self._kept: list[tuple[list[Any], Canvas, NDArray[np.uint8]]] = []

    def paint(self, scene: Message, state: Message) -> NDArray[np.uint8]:
        view = state.get("view") or [0, 0, *scene["size"]]
        key = [view, *map(scene.get, _SCENERY)]
        kept = next((each for each in self._kept if each[0] == key), None)
        if kept is None:
            canvas = _paint_scenery(scene, view)
            kept = key, canvas, canvas.pixels
            self._kept = [kept, *self._kept[:7]]
        _, canvas, scenery = kept
        canvas.pixels = scenery.copy()
        _paint_play(canvas, scene, state)
        return canvas.pixels


def _paint_scenery(scene: Message, view: Point) -> Canvas:
    colors = scene.get("colors", {})
    canvas = Canvas(scene["size"], view, colors.get("background", "#101820"))
    for mark in scene.get("markings", ()):
        stroke = mark.get("color", None if "fill" in mark else "#ffffff40")
        width = mark.get("width", canvas.pixel)
        if mark["shape"] == "line":
            canvas.line(mark, width, stroke)
        elif draw := {"rect": canvas.box, "circle": canvas.disc}.get(mark["shape"]):
            draw(mark, mark.get("fill"), None)
            draw(mark, stroke, width)
    for zone in scene.get("zones", ()):
        if zone.get("enabled", True) and "points" in zone:
            canvas.polygon(zone["points"], zone.get("color"))
        elif zone.get("enabled", True):
            canvas.disc(zone, zone.get("color"))
    for pocket in scene.get("pockets", ()):
        canvas.disc(pocket, "#050505")
    for goal in scene.get("goals", ()):
        canvas.line(goal, canvas.pixel, "#ffffff60")
    for wall in scene.get("walls", ()):
        if wall.get("visible", True) and wall.get("enabled", True):
            canvas.line(wall, 3 * canvas.pixel, wall.get("color", colors.get("walls", "#b6c8e2")))
    return canvas


def _paint_play(canvas: Canvas, scene: Message, state: Message) -> None:
    colors = {"balls": "#fde047", "bats": "#38bdf8", **scene.get("colors", {})}
    teams = {team["name"]: team.get("color") for team in scene.get("teams", ())}
    for brick, hits in zip(scene.get("bricks", ()), state.get("bricks", ())):
        if hits:
            corners = {"from": brick["box"][:2], "to": brick["box"][2:]}
            canvas.box(corners, brick.get("color", "#b6c8e2"))
    balls = {ball["id"]: ball for ball in state["balls"]}
    places = {ball["id"]: (ball["x"], ball["y"]) for ball in state["balls"]}
    for joint in scene.get("joints", ()):
        start, end = (
            places.get(each) if isinstance(each, int) else each
            for each in (joint["from"], joint["to"])
        )
        if joint.get("visible", True) and start and end:
            canvas.capsule(start, end, canvas.pixel, joint.get("color", "#94a3b8"))
    for flipper, now in zip(scene.get("flippers", ()), state.get("flippers", ())):
        x, y, length = flipper["x"], flipper["y"], flipper["length"]
        tip = x + length * math.cos(now["angle"]), y + length * math.sin(now["angle"])
        canvas.capsule((x, y), tip, flipper["radius"], flipper.get("color", colors["bats"]))
    for bat, now in zip(scene["bats"], state["bats"]):
        if now.get("present", True) and bat.get("control") not in ("cue", "buttons"):
            dx, dy = (each / 2 for each in bat.get("span", (0, 0)))
            start, end = (now["x"] - dx, now["y"] - dy), (now["x"] + dx, now["y"] + dy)
            color = bat.get("color") or teams.get(bat.get("team")) or colors["bats"]
            canvas.capsule(start, end, bat["radius"], color)
    for ball in scene["balls"]:
        if now := balls.get(ball["id"]):
            disc = {**now, "radius": ball["radius"]}
            canvas.disc(disc, ball.get("color", colors["balls"]))
            if ball.get("striped"):
                canvas.disc({**disc, "radius": ball["radius"] / 2}, "#ffffff")
    scores = state.get("score", {}).items()
    canvas.numbers([(score, teams.get(team) or "#ffffff") for team, score in scores])
