// Hot potato: a game that a scene's rules cannot express, refereed through host messages.
//
// There are no goals. One of the balls burns a hidden fuse, and when that runs out, the half that
// it is in loses the point. Each point adds another ball. It runs in a page or in Node:
//
//   await referee(connect({ server, WebSocket }), { room: "potato" });

/** @import { Client } from "../carom.mjs" */
/** @import { Scene, State } from "../types.js" */

const [WIDTH, HEIGHT] = [900, 540];
const POTATO = { radius: 22, damping: 0.7, max_speed: 1300, color: "#ffb347" };

/** @type {Scene} */
const TABLE = {
  title: "Hot potato",
  description: "One of the balls is about to blow. Keep them all in the other half.",
  size: [WIDTH, HEIGHT],
  colors: { background: "#2b1d1a" },
  teams: [{ name: "left" }, { name: "right" }],
  bats: [
    { x: 120, y: 270, radius: 40, team: "left", area: [0, 0, 450, 540], max_speed: 2200 },
    { x: 780, y: 270, radius: 40, team: "right", area: [450, 0, 900, 540], max_speed: 2200 },
  ],
  markings: [{ shape: "line", from: [450, 0], to: [450, 540], dashed: true }],
};

/**
 * A ball that is exactly on the centre line is in neither half, so it cannot blow up yet.
 * @param {State} state
 */
const ballsInAHalf = ({ balls }) => balls.filter(({ x }) => x !== WIDTH / 2);

/**
 * Waits for a state that satisfies `test`. Time is thus the room's, and stops while it is paused.
 * @param {Client} client
 * @param {(state: State) => boolean} test
 * @returns {Promise<State>}
 */
function stateWhen(client, test) {
  return new Promise((resolve) => {
    const stop = client.on("state", (state) => {
      if (!test(state)) return;
      stop();
      resolve(state);
    });
  });
}

/**
 * Makes the room, which makes us its host, and referees its match. Returns the winner. All that it
 * needs is in the room's state, so a referee that comes back carries on where it stopped.
 * @param {Client} client
 * @param {{ room: string, key?: string, points?: number, fuseSeconds?: number }} options
 */
export async function referee(client, { room, key, points = 5, fuseSeconds = 5 }) {
  const say = (/** @type {string} */ text) => client.send({ type: "data", data: { say: text } });
  await client.join({ room, key, scene: TABLE, role: "spectator", name: "Referee" });
  let state = await stateWhen(client, ({ bats }) => bats.every(({ present }) => present !== false));

  const score = { left: 0, right: 0, ...state.score };
  if (!state.balls.length) say("Keep the balls out of your half!");
  while (Math.max(score.left, score.right) < points) {
    const round = score.left + score.right;
    const ball = { ...POTATO, x: WIDTH / 2, y: HEIGHT / 2, vx: round % 2 ? 250 : -250, vy: 150 };
    if (state.balls.length <= round) await client.request("add_ball", { ball });
    const blowsAt = state.tick + 60 * fuseSeconds * (1 + Math.random());
    state = await stateWhen(client, (now) => now.tick >= blowsAt && ballsInAHalf(now).length > 0);

    const balls = ballsInAHalf(state);
    const blown = balls[Math.floor(Math.random() * balls.length)];
    const team = blown.x < WIDTH / 2 ? "right" : "left";
    await client.request("set_score", { team, score: ++score[team] });
    // The ball comes back on the line, and drifts toward the team that has just scored.
    const serve = { x: WIDTH / 2, y: HEIGHT / 6, vx: team === "left" ? -100 : 100, vy: 200 };
    await client.request("place_ball", { ball: blown.id, ...serve });
    say(`Boom! A point for ${team}.`);
  }
  const winner = score.left > score.right ? "left" : "right";
  if (state.match?.phase !== "over") await client.request("end", { winner });
  return winner;
}
