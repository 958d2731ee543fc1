// Usage: node play.js CAROM_JS SERVER_URL. Plays with that library, and prints what it saw.
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
import WebSocket from "ws";

const [library, server] = process.argv.slice(2);
runInThisContext(readFileSync(library, "utf8"));
const [host, guest] = [0, 1].map(() => globalThis.Carom.connect({ server, WebSocket }));
const when = (client, name, test = () => true) =>
  new Promise((resolve) => client.on(name, (value) => test() && resolve(value)));

const scene = {
  size: [800, 600],
  balls: [{ x: 400, y: 500, vx: 30, radius: 10 }],
  bats: [{ x: 100, y: 100, radius: 20 }],
};
await host.join({ room: "a", scene, role: "spectator" });
await guest.join({ room: "a", name: "Ada" });
await host.request("add_ball", { ball: { x: 700, y: 20, radius: 7 } });
guest.move(200, 90);
await when(guest, "state", () => guest.players && guest.balls[1] && guest.bats[0]?.x === 200);
guest.send({ type: "data", data: "hello" });
const heard = (await when(host, "data")).data;

const [{ x, y, name, mine }] = guest.bats;
const triangle = { a: [0, 0], b: [4, 0], c: [1, 3] };
console.log(
  JSON.stringify({
    bat: [x, y, name, mine],
    radii: guest.balls.map(({ radius }) => radius),
    speed: Math.abs(guest.balls[0].vx),
    heard,
    refusal: await guest.request("pause").catch(({ code }) => code),
    orientation: (await guest.request("geometry", { op: "orient", ...triangle })).value,
  }),
);
host.close();
guest.close();
