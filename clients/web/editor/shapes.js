// The shapes that things have. Each says how it is measured, picked, moved, reshaped and outlined.
import { TAU, arcOf, arcSpans, traceLine } from "../table/arcs.js";
import { traceZone } from "../table/zones.js";
import {
  boxBetween,
  cornersOf,
  distance,
  distanceToLine,
  isNumber,
  isNumbers,
  lineOf,
  mapBox,
  middleOf,
  pairOf,
  plus,
  pointOf,
  roundFinely,
  roundTo,
  tidy,
  unionOf,
} from "./geometry.js";

/** @import { Box, Line, Pair, Point } from "../types.js" */
/** @import { Grip, Json, Shape } from "./types.js" */

/** In screen pixels. Handles keep this far from the middle of a thing, by which it is dragged. */
export const CLEARANCE = 18;

/** @type {(item: Json) => boolean} */
const hasCentre = ({ x, y }) => isNumber(x) && isNumber(y);

/** @type {(item: Json) => boolean} */
const hasEnds = ({ from, to }) => isNumbers(from, 2) && isNumbers(to, 2);

/** @type {Pick<Shape, "anchors" | "map">} */
const BY_CENTRE = { anchors: ({ x, y }) => [{ x, y }], map: ({ x, y }, map) => map({ x, y }) };

/** @type {Pick<Shape, "anchors" | "map">} */
const BY_ENDS = {
  anchors: ({ from, to }) => [pointOf(from), pointOf(to)],
  map: (item, map) =>
    Object.fromEntries(
      ["from", "to", "through"]
        .filter((key) => isNumbers(item[key], 2))
        .map((key) => [key, pairOf(map(pointOf(item[key])))]),
    ),
};

/** @type {(item: Json, across: number, up: number) => Box} */
const boxAround = ({ x, y }, across, up) =>
  boxBetween({ x: x - across, y: y - up }, { x: x + across, y: y + up });

/**
 * For a shape that fills its bounds.
 * @param {Shape["bounds"]} bounds
 * @returns {Pick<Shape, "bounds" | "distance" | "trace">}
 */
const filling = (bounds) => ({
  bounds,
  distance(item, { x, y }) {
    const [left, top, right, bottom] = bounds(item);
    return Math.max(left - x, x - right, top - y, y - bottom);
  },
  trace(context, item) {
    const [left, top, right, bottom] = bounds(item);
    context.rect(left, top, right - left, bottom - top);
  },
});

/**
 * @param {number[]} box
 * @param {(box: number[]) => Json} keysFor
 * @returns {Grip[]}
 */
export function cornerGrips(box, keysFor) {
  const corners = cornersOf(box);
  return corners.map((at, corner) => ({
    at,
    look: "corner",
    drag: (to) => keysFor(boxBetween(to, corners[(corner + 2) % 4])),
  }));
}

/** @type {Shape} */
export const CIRCLE = {
  ...BY_CENTRE,
  fits: (item) => hasCentre(item) && isNumber(item.radius),
  bounds: (item) => boxAround(item, item.radius, item.radius),
  distance: ({ x, y, radius }, point) => distance({ x, y }, point) - Math.abs(radius),
  trace: (context, { x, y, radius }) => context.arc(x, y, Math.abs(radius), 0, TAU),
  grips({ x, y, radius }, scale) {
    const spare = Math.max(0, CLEARANCE / scale - radius);
    const rim = (radius + spare) * Math.SQRT1_2;
    /** @param {Point} to */
    const drag = (to) => ({
      radius: roundFinely(Math.max(1 / scale, distance(to, { x, y }) - spare), scale),
    });
    return [{ at: { x: x + rim, y: y + rim }, look: "corner", free: true, drag }];
  },
};

/** @type {Shape} A line that cannot be bent. */
export const SEGMENT = {
  ...BY_ENDS,
  fits: hasEnds,
  bounds(item) {
    const ends = boxBetween(pointOf(item.from), pointOf(item.to));
    const arc = arcOf(lineOf(item));
    if (!arc) return ends;
    const extremes = [0, 1, 2, 3]
      .map((quarter) => [Math.cos((quarter * TAU) / 4), Math.sin((quarter * TAU) / 4)])
      .filter(([dx, dy]) => arcSpans(arc, dx, dy))
      .map(([dx, dy]) => ({ x: arc.x + arc.radius * dx, y: arc.y + arc.radius * dy }));
    return unionOf([ends, ...extremes.map((point) => boxBetween(point, point))]);
  },
  distance: (item, point) => distanceToLine(lineOf(item), point),
  trace: (context, item) => traceLine(context, lineOf(item)),
  grips: (item) =>
    ["from", "to"].map((key) => ({
      at: pointOf(item[key]),
      look: "corner",
      isEnd: true,
      drag: (to) => ({ [key]: pairOf(to) }),
    })),
};

/** @type {Shape} A segment or an arc. */
export const LINE = {
  ...SEGMENT,
  grips(item, scale) {
    const { from, to, through } = lineOf(item);
    const ends = SEGMENT.grips(item, scale);
    if (!through && distance(pointOf(from), pointOf(to)) * scale < 3 * CLEARANCE) return ends;
    /** @param {Point} point Back on the chord, it makes the line straight again. */
    const drag = (point) => ({
      through: distanceToLine({ from, to }, point) * scale < 4 ? undefined : pairOf(point),
    });
    const at = through ? pointOf(through) : middleOf({ from, to });
    return [...ends, { at, look: "round", drag }];
  },
};

/** @type {Shape} */
export const BOX = {
  ...filling(({ box }) => mapBox(box, (corner) => corner)),
  fits: ({ box }) => isNumbers(box, 4),
  anchors: ({ box }) => cornersOf(box),
  map: ({ box }, map) => ({ box: mapBox(box, map) }),
  grips: ({ box }) => cornerGrips(box, (box) => ({ box })),
};

/** @type {Shape} A box that is given by opposite corners. */
export const RECT = {
  ...BY_ENDS,
  ...filling(({ from, to }) => boxBetween(pointOf(from), pointOf(to))),
  fits: hasEnds,
  grips: (item) =>
    cornerGrips(RECT.bounds(item), (box) => ({ from: box.slice(0, 2), to: box.slice(2) })),
};

/** @type {Shape} */
export const TEXT = {
  ...BY_CENTRE,
  ...filling((item) => {
    const up = isNumber(item.size) ? item.size / 2 : 0;
    return boxAround(item, 0.62 * up * Math.max(1, String(item.text).length), up);
  }),
  fits: hasCentre,
  grips: () => [],
};

/** @type {Shape} */
export const POLYGON = {
  fits: ({ points }) =>
    Array.isArray(points) && points.length > 0 && points.every((point) => isNumbers(point, 2)),
  bounds: (item) => unionOf(POLYGON.anchors(item).map((point) => boxBetween(point, point))),
  anchors: ({ points }) => points.map(pointOf),
  map: (item, map) => ({ points: POLYGON.anchors(item).map((point) => pairOf(map(point))) }),
  trace: (context, { points }) => traceZone(context, { points }),
  distance(item, point) {
    const edges = edgesOf(item);
    const crossed = edges.filter(
      ({ from: [x, y], to: [toX, toY] }) =>
        y > point.y !== toY > point.y && point.x < x + ((toX - x) * (point.y - y)) / (toY - y),
    );
    const gap = Math.min(...edges.map((edge) => distanceToLine(edge, point)));
    return crossed.length % 2 ? -gap : gap;
  },
  // The middle of an edge gives a new corner, and a corner that is dropped on the next one goes.
  grips(item, scale) {
    /** @type {(at: number, count: number) => Grip["drag"]} */
    const replace = (at, count) => (to) => {
      const rest = item.points.toSpliced(at, count);
      const isTaken = rest.some((/** @type {Pair} */ other) => distance(pointOf(other), to) === 0);
      return { points: isTaken && rest.length >= 3 ? rest : rest.toSpliced(at, 0, pairOf(to)) };
    };
    return edgesOf(item).flatMap((edge, at) => {
      const isLong = distance(pointOf(edge.from), pointOf(edge.to)) * scale > 3 * CLEARANCE;
      /** @type {Grip[]} */
      const grips = [
        { at: pointOf(edge.from), look: "corner", drag: replace(at, 1) },
        { at: middleOf(edge), look: "round", drag: replace(at + 1, 0) },
      ];
      return grips.slice(0, isLong ? 2 : 1);
    });
  },
};

/** @type {(item: Json) => Line[]} */
const edgesOf = ({ points }) =>
  points.map((/** @type {Pair} */ from, /** @type {number} */ at) => ({
    from,
    to: points[(at + 1) % points.length],
  }));

/**
 * For everything within `radius` of a segment.
 * @param {(item: Json) => Point[]} endsOf
 * @returns {Pick<Shape, "bounds" | "distance" | "trace">}
 */
const capsule = (endsOf) => ({
  bounds: (item) => unionOf(endsOf(item).map((end) => boxAround(end, item.radius, item.radius))),
  distance(item, point) {
    const [from, to] = endsOf(item).map(pairOf);
    return distanceToLine({ from, to }, point) - Math.abs(item.radius);
  },
  trace(context, item) {
    const [from, to] = endsOf(item);
    const across = Math.atan2(to.y - from.y, to.x - from.x) - TAU / 4;
    context.arc(to.x, to.y, Math.abs(item.radius), across, across + TAU / 2);
    context.arc(from.x, from.y, Math.abs(item.radius), across + TAU / 2, across + TAU);
    context.closePath();
  },
});

/** @type {(item: Json) => Point[]} */
const spanOf = ({ x, y, span }) =>
  [-0.5, 0.5].map((share) => ({ x: x + share * span[0], y: y + share * span[1] }));

/** @type {Shape} */
export const PADDLE = {
  ...BY_CENTRE,
  ...capsule(spanOf),
  fits: (item) => CIRCLE.fits(item) && isNumbers(item.span, 2),
  grips: (item) =>
    spanOf(item).map((at, end) => ({
      at,
      look: "corner",
      drag: ({ x, y }) => ({ span: [x - item.x, y - item.y].map((way) => tidy((end ? 2 : -2) * way)) }),
    })),
};

/** @type {(flipper: Json, angle: number) => Point} */
export const tipOf = ({ x, y, length }, angle) => ({
  x: x + length * Math.cos(angle),
  y: y + length * Math.sin(angle),
});

/** @type {(from: Point, to: Point, near?: number) => number} Rounded, and within half a turn of `near`. */
export function angleOf(from, to, near = 0) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  return roundTo(angle + TAU * Math.round((near - angle) / TAU), 0.001);
}

/** @type {Shape} As it lies at rest. Its tip takes the whole swing along. */
export const FLIPPER = {
  ...BY_CENTRE,
  ...capsule((item) => [{ x: item.x, y: item.y }, tipOf(item, item.rest)]),
  fits: (item) => CIRCLE.fits(item) && isNumber(item.length) && isNumber(item.rest),
  grips(item, scale) {
    const pivot = { x: item.x, y: item.y };
    /** @param {Point} to */
    const drag = (to) => {
      const rest = angleOf(pivot, to, Math.sign(item.rest));
      const length = roundFinely(Math.max(1 / scale, distance(pivot, to)), scale);
      return { length, rest, ...(isNumber(item.raised) && { raised: plus(item.raised, rest - item.rest) }) };
    };
    return [{ at: tipOf(item, item.rest), look: "corner", drag }];
  },
};
