// Paints what stands still: the surface, zones, markings, pockets, goals, walls and bricks.
import { TAU, traceLine } from "./arcs.js";
import { shade } from "./colors.js";
import { paintZones } from "./zones.js";

/** @import { Marking, Scene } from "../types.js" */
/** @import { Palette } from "./colors.js" */
/** @import { View } from "./view.js" */

export const FONT = 'Inter, system-ui, -apple-system, "Segoe UI", sans-serif';

/**
 * The width of a wall on the screen, which grows with the table.
 * @param {Scene} scene
 * @param {View} view
 */
export function wallPixels(scene, view) {
  return Math.min(4, Math.max(1.25, (Math.max(...scene.size) * view.scale) / 280));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Palette} palette
 * @param {View} view
 * @param {number[]} [bricks] The hits that each brick can still take.
 */
export function paintTable(context, scene, palette, view, bricks) {
  const line = wallPixels(scene, view) / view.scale;
  view.useScene(context);
  context.lineCap = context.lineJoin = "round";
  paintSurface(context, scene, palette, line);
  paintZones(context, scene, palette, line);
  for (const marking of scene.markings ?? []) {
    context.save();
    if (marking.shape === "text") paintText(context, marking, palette, view);
    else paintShape(context, marking, palette, line / 2, 0.75 / view.scale);
    context.restore();
  }
  paintPockets(context, scene, line);
  paintGoals(context, scene, palette, line);
  paintBoosters(context, scene, line);
  paintWalls(context, scene, palette, line);
  paintBricks(context, scene, palette, line, bricks);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Palette} palette
 * @param {number} line
 */
function paintSurface(context, { size: [width, height], border = true, solver }, palette, line) {
  const plain = solver === "discrete";
  if (border && !plain) {
    const rail = 1.75 * line;
    context.beginPath();
    context.roundRect(-rail, -rail, width + 2 * rail, height + 2 * rail, 1.5 * rail);
    context.fillStyle = palette.walls;
    context.fill();
    context.fillStyle = "#0006";
    context.fill();
  }
  context.fillStyle = palette.background;
  context.fillRect(0, 0, width, height);
  if (plain) return;
  const [x, y] = [width / 2, height / 2];
  const lamp = context.createRadialGradient(x, y, 0, x, y, Math.hypot(x, y));
  lamp.addColorStop(0.4, "#00000000");
  lamp.addColorStop(1, "#00000024");
  context.fillStyle = lamp;
  context.fillRect(0, 0, width, height);
}

/**
 * Text is set in screen pixels, since browsers round the sizes of fonts, and a scene may be tiny.
 * @param {CanvasRenderingContext2D} context
 * @param {Marking} marking
 * @param {Palette} palette
 * @param {View} view
 */
function paintText(context, { x = 0, y = 0, size, text = "", color, fill }, palette, view) {
  const at = view.toScreen({ x, y });
  view.useScreen(context);
  context.translate(at.x, at.y);
  context.rotate((view.turn * TAU) / 4);
  context.font = `700 ${size ? size * view.scale : 16}px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillStyle = color || fill || `${palette.ink}40`;
  context.fillText(text, 0, 0);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Marking} marking
 * @param {Palette} palette
 * @param {number} usualWidth
 * @param {number} leastWidth
 */
function paintShape(context, marking, palette, usualWidth, leastWidth) {
  const {
    shape,
    x = 0,
    y = 0,
    radius = 0,
    from = [0, 0],
    to = [0, 0],
    through,
    color,
    fill,
  } = marking;
  context.beginPath();
  if (shape === "circle") context.arc(x, y, Math.abs(radius), 0, TAU);
  else if (shape === "rect")
    context.roundRect(...from, to[0] - from[0], to[1] - from[1], Math.abs(radius));
  else traceLine(context, { from, to, through });
  if (fill) {
    context.fillStyle = fill;
    context.fill();
    if (!color) return;
  }
  const width = Math.max(leastWidth, marking.width || usualWidth);
  if (marking.dashed) context.setLineDash([4 * width, 4 * width]);
  context.lineCap = "butt";
  context.lineWidth = width;
  context.strokeStyle = color || `${palette.ink}40`;
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number} line
 */
function paintPockets(context, { pockets = [] }, line) {
  context.fillStyle = "#05080a";
  context.strokeStyle = "#0005";
  context.lineWidth = 2 * line;
  for (const { x, y, radius } of pockets) {
    context.beginPath();
    context.arc(x, y, Math.abs(radius), 0, TAU);
    context.stroke();
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number} line
 */
function paintBoosters(context, { boosters = [] }, line) {
  context.save();
  context.lineCap = "butt";
  context.lineWidth = 3 * line;
  context.setLineDash([line, line]);
  for (const booster of boosters) {
    if (!booster.color) continue;
    context.strokeStyle = booster.color;
    context.beginPath();
    traceLine(context, booster);
    context.stroke();
  }
  context.restore();
}

/**
 * Between two teams a goal has the colour of the one that defends it, and otherwise of the scorer.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Palette} palette
 * @param {number} line
 */
function paintGoals(context, { goals = [] }, { teams, walls }, line) {
  context.save();
  context.lineCap = "butt";
  for (const goal of goals) {
    const owner =
      teams.size === 2 ? [...teams.keys()].find((name) => name !== goal.team) : goal.team;
    context.strokeStyle = teams.get(owner ?? "") ?? walls;
    context.beginPath();
    traceLine(context, goal);
    for (const [width, alpha] of [
      [4, 0.2],
      [1.25, 1],
    ]) {
      context.lineWidth = width * line;
      context.globalAlpha = alpha;
      context.stroke();
    }
  }
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Palette} palette
 * @param {number} line
 */
function paintWalls(context, { walls = [] }, palette, line) {
  context.save();
  context.lineWidth = line;
  for (const wall of walls) {
    if (wall.visible === false) continue;
    const off = wall.enabled === false;
    context.globalAlpha = off ? 0.25 : 1;
    context.setLineDash(off ? [line, 3 * line] : []);
    context.strokeStyle = context.fillStyle = wall.color || palette.walls;
    context.beginPath();
    if (wall.from[0] === wall.to[0] && wall.from[1] === wall.to[1]) {
      context.arc(...wall.from, 0.75 * line, 0, TAU);
      context.fill();
    } else {
      traceLine(context, wall);
      context.stroke();
    }
  }
  context.restore();
}

/**
 * A brick that takes several hits shows a dot for each that is left.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Palette} palette
 * @param {number} line
 * @param {number[]} [hitsLeft]
 */
function paintBricks(context, { bricks = [] }, palette, line, hitsLeft) {
  bricks.forEach(({ box: [left, top, right, bottom], hits = 1, color }, index) => {
    const remaining = hitsLeft?.[index] ?? hits;
    if (remaining <= 0) return;
    const [width, height] = [right - left, bottom - top];
    const face = context.createLinearGradient(0, top, 0, bottom);
    const wear = 0.45 * (1 - remaining / hits);
    face.addColorStop(0, shade(color || palette.walls, 0.15 - wear));
    face.addColorStop(1, shade(color || palette.walls, -0.12 - wear));
    context.fillStyle = face;
    context.beginPath();
    context.roundRect(left + line / 4, top + line / 4, width - line / 2, height - line / 2, line);
    context.fill();
    const dots = hits > 1 ? Math.min(remaining, 5) : 0;
    const radius = Math.abs(Math.min(width / 20, height / 9));
    context.fillStyle = "#0007";
    for (let dot = 0; dot < dots; dot++) {
      context.beginPath();
      context.arc(
        left + width / 2 + (dot - (dots - 1) / 2) * 3.5 * radius,
        top + height / 2,
        radius,
        0,
        TAU,
      );
      context.fill();
    }
  });
}
