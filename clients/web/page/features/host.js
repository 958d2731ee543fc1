// The host's part of the room's panel, and the way to become one with the admin token.
import { button, byId, element } from "../dom.js";
import { saveSetting } from "../settings.js";

/** @import { Client } from "../../carom.mjs" */
/** @import { Feature, Game } from "../game.js" */
/** @import { Pair, Scene, SceneBall } from "../../types.js" */

const STRENGTHS = ["None", "Easy", "Medium", "Hard"];

/** @type {Feature} */
export function host(game) {
  const admin = adminForm(game);
  const section = element("section", { id: "host-controls", hidden: true });
  section.append(element("h3", {}, "You are the host"), matchControls(game), tableControls(game));
  byId("room-panel").append(admin, section);
  game.client.on("players", () => {
    admin.hidden = game.hosting;
    section.hidden = !game.hosting;
  });
}

/** @param {Game} game */
function adminForm({ session, panels }) {
  const token = element("input", { type: "password", autocomplete: "off", required: true });
  token.placeholder = token.ariaLabel = "Admin token";
  const form = element("form", { className: "row" }, token, element("button", {}, "Become host"));
  form.onsubmit = (event) => {
    event.preventDefault();
    saveSetting("admin", token.value.trim());
    token.value = "";
    panels.close();
    session.join();
  };
  const summary = element("summary", { className: "muted" }, "I run this server");
  return element("details", { id: "admin" }, summary, form);
}

/** @param {Game} game */
function matchControls(game) {
  const { client, panels } = game;
  /** @type {(yes: string, text: string, act: () => unknown) => HTMLButtonElement} */
  const finalButton = (yes, text, act) =>
    button(yes, () => {
      panels.close();
      if (!game.hasPoints) return act();
      game.notices.confirm({ title: `The score is ${game.scoreText}`, text, yes }, act);
    });
  const restart = finalButton("Restart", "Restarting wipes it, for everyone.", async () => {
    if ((await game.command("restart")) && client.players?.paused === "host")
      game.command("resume");
  });
  const end = finalButton("End match", "That becomes the result.", () => game.command("end"));
  const bots = element("select");
  bots.append(...STRENGTHS.map((label) => new Option(label, label.toLowerCase())));
  bots.onchange = () => game.command("bots", { bots: bots.value });
  client.on("scene", ({ match }) => (end.hidden = !match));
  client.on("players", (players) => (bots.value = players.bots ?? "none"));
  const botsField = element("label", { className: "field inline" }, "Bots", bots);
  return element("div", { className: "row" }, restart, end, botsField);
}

/** @param {Game} game */
function tableControls(game) {
  const { client, table } = game;
  const add = button("Add a ball", () =>
    game.command("add_ball", { ball: anotherBall(table.renderer.scene, client.balls) }),
  );
  const remove = button("Remove a ball", () => {
    const ball = spareBall(client);
    if (ball) game.command("remove_ball", { ball: ball.id });
    else game.toasts.say("There is no ball to spare");
  });
  const gravity = element("input", { type: "checkbox" });
  /** @type {Pair | undefined} The scene's own gravity, while it is switched off. */
  let usualGravity;
  gravity.onchange = () => {
    if (!gravity.checked) usualGravity = client.scene?.gravity;
    game.command("set_gravity", {
      gravity: gravity.checked ? (usualGravity ?? [0, client.scene?.size[1]]) : [0, 0],
    });
  };
  const gravityField = element("label", {}, gravity, "Gravity");
  const row = element("div", { className: "row" }, add, remove, gravityField);
  client.on("scene", (scene) => {
    // A script counts on its own balls being there.
    row.hidden = scene.solver === "discrete" || Boolean(scene.rules);
    gravity.checked = scene.gravity?.some(Boolean) ?? false;
  });
  return row;
}

/**
 * Whether a ball is there to be played with, and is not a bumper, a post or the cue ball.
 * @param {SceneBall} ball
 */
const isLoose = ({ mass, scores }) => mass !== "infinite" && scores !== false;

/**
 * The newest loose ball, unless it is a match's last.
 * @param {Client} client
 */
function spareBall({ balls, scene }) {
  const loose = balls.filter(isLoose);
  return loose.slice(scene?.match ? 1 : 0).at(-1);
}

/**
 * A ball like the newest loose one, thrown in from the middle. Where balls attract, it is like the
 * lightest, and goes into orbit round the heaviest.
 * @param {Scene} scene
 * @param {Client["balls"]} now
 */
function anotherBall({ size, balls = [], attraction = 0, time_scale: scale = 1 }, now) {
  const side = Math.min(...size);
  const angle = 2 * Math.PI * Math.random();
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const massOf = (/** @type {SceneBall} */ { mass = 1 }) => Number(mass);
  const byMass = (/** @type {SceneBall} */ a, /** @type {SceneBall} */ b) => massOf(a) - massOf(b);
  const sun = attraction > 0 ? now.filter(isLoose).sort(byMass).at(-1) : undefined;
  const model = sun ? balls.filter(isLoose).sort(byMass)[0] : balls.findLast(isLoose);
  const { id, name, ...like } = model ?? { x: 0, y: 0, radius: side / 30 };
  if (!sun) {
    const speed = side / 2 / scale;
    return { ...like, x: size[0] / 2, y: size[1] / 2, vx: speed * cos, vy: speed * sin };
  }
  const distance = sun.radius + side * (0.15 + 0.2 * Math.random());
  const speed = Math.sqrt((attraction * massOf(sun)) / distance);
  return {
    ...like,
    ...{
      mass: Math.min(massOf(like), massOf(sun) / 1000),
      radius: Math.min(like.radius, sun.radius / 3),
    },
    ...{ x: sun.x + distance * cos, y: sun.y + distance * sin },
    ...{ vx: sun.vx + speed * sin, vy: sun.vy - speed * cos },
  };
}
