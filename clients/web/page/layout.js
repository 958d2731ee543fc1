// How the table sits on the game page's canvas.
import { hasCues } from "../table/cues.js";

/** @import { LiveTable } from "./live.js" */
/** @import { Scene } from "../types.js" */

export const TOUCH = matchMedia("(pointer: coarse)");

/** The bat's edge stays this far above a finger, in screen pixels. */
export const FINGER_CLEARANCE = 30;

/** A fingertip reaches this far below the point that it touches. */
const FINGER_RADIUS = 18;

/**
 * Pixels to keep above a cue's table for the rules' message, which stays up while a shot is lined up.
 * On an upright pitch it would cover the far goal.
 * @param {import("../table/renderer.js").Renderer} renderer
 */
export function captionRoom({ scene, canvas }) {
  const upright = canvas.clientHeight > canvas.clientWidth;
  if (scene.rules && hasCues(scene)) return upright ? 80 : 60;
  return scene.rules && hasRunners(scene) && upright ? 36 : 0;
}

/** @param {Scene} scene */
const hasRunners = ({ bats = [] }) => bats.some(({ control }) => control === "run");

/**
 * An imported stadium has its gravity as a force on the ball or on the runners.
 * @param {Scene} scene
 */
function hasGravity(scene) {
  const bodies = hasRunners(scene) ? [scene.balls?.[0], ...(scene.bats ?? [])] : [];
  return [scene.gravity, ...bodies.map((body) => body?.force)].some((pull) => pull?.some(Boolean));
}

/**
 * The way to turn a table on an upright screen, which puts our own end at the bottom. A table with
 * gravity is never turned, since things should fall down, nor is a game for one, which faces them.
 * @param {Scene} scene
 * @param {number | null} bat
 */
function turnFor(scene, bat) {
  const { size: [width, height], match, bats = [], experiment } = scene;
  if (experiment && !bats.length) return 0; // A class must agree on which way x points.
  if (hasGravity(scene) || (match && bats.length === 1) || height > width) return 0;
  return (bats[bat ?? -1]?.x ?? 0) > width / 2 ? 1 : -1;
}

/**
 * Leaves canvas below the table for the finger that takes a bat to its edge.
 * @param {LiveTable} table
 * @param {number | null} bat
 * @param {number} elapsedMs
 */
export function fitTable({ renderer, camera, frame }, bat, elapsedMs) {
  const { clientWidth, clientHeight } = renderer.canvas;
  const margin = Math.min(20, 0.025 * Math.min(clientWidth, clientHeight));
  const upright = clientHeight > clientWidth;
  let bottom = TOUCH.matches ? FINGER_CLEARANCE : margin;
  if (upright) bottom = FINGER_CLEARANCE + FINGER_RADIUS;
  // A panel may leave an upright canvas on a wide screen. The table must not turn under the mouse.
  const turn = innerHeight > innerWidth ? turnFor(renderer.scene, bat) : 0;
  const margins = { top: margin, right: margin, bottom, left: margin };
  // No finger lies under a cue or a runner, or where there is no bat.
  if (hasCues(renderer.scene) || hasRunners(renderer.scene) || !renderer.scene.bats?.length)
    margins.bottom = margin;
  margins.top = Math.max(margins.top, captionRoom(renderer));
  camera.aim(renderer, frame, { own: bat, margins, turn, elapsedMs });
}
