// Draws a game on somebody else's canvas, such as a p5.js sketch's, and leaves that as it was set up.
import { Renderer } from "./renderer.js";

/** @import { Scene, State } from "../types.js" */
/** @import { Extras } from "./renderer.js" */

/** @type {WeakMap<HTMLCanvasElement, Renderer>} */
const renderers = new WeakMap();

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {State | undefined} state
 * @param {Extras} extras
 * @returns {import("../types.js").Drawing}
 */
export function drawOn(canvas, scene, state, extras) {
  const renderer = renderers.get(canvas) ?? new Renderer(canvas);
  const { view, context } = renderer;
  renderers.set(canvas, renderer);
  if (renderer.scene !== scene) renderer.setScene(scene);
  const density = canvas.width / (canvas.clientWidth || canvas.width);
  Object.assign(view, { density, width: canvas.width / density, height: canvas.height / density });
  view.show(state?.view ?? [0, 0, ...scene.size]);
  context.save();
  renderer.draw(state, extras);
  context.restore();
  return {
    scale: view.scale,
    toScene: (x, y) => view.toScene({ x, y }),
    toCanvas: (x, y) => view.toScreen({ x, y }),
  };
}
