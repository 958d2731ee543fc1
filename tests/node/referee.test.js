import assert from "node:assert/strict";
import { test } from "node:test";
import { referee } from "../../clients/web/examples/hot-potato.js";
import { nodeClient, startServer, until } from "../browser/support.js";

test("the example referee runs a match of hot potato to its end", async (t) => {
  const server = await startServer();
  const [host, ...players] = [0, 1, 2].map(() => nodeClient(t, server.url));
  t.after(() => server.stop());
  const said = [];
  players[0].on("data", ({ data }) => said.push(data.say));

  const match = referee(host, { room: "potato", points: 2, fuseSeconds: 0.1 });
  await until(() => host.state);
  for (const player of players) await player.join({ room: "potato" });
  const winner = await match;

  const { state } = await until(() => players[0].state.match?.phase === "over" && players[0]);
  const points = state.score.left + state.score.right;
  assert.equal(state.match.winner, winner);
  assert.equal(state.score[winner], 2);
  assert.equal(state.balls.length, points);
  assert.equal(said.filter((text) => text.startsWith("Boom")).length, points);

  for (const player of players) player.send({ type: "rematch" });
  await until(() => host.state.match?.phase !== "over");
  const second = await referee(host, { room: "potato", points: 1, fuseSeconds: 0.1 });
  await until(() => host.state.match?.winner === second);
  assert.equal(host.state.balls.length, 1);
});

test("a potato on the centre line blows up only once it is in a half", async (t) => {
  const server = await startServer();
  const [host, ...players] = [0, 1, 2].map(() => nodeClient(t, server.url));
  t.after(() => server.stop());
  const request = host.request.bind(host);
  const sent = {};
  host.request = (type, fields) => {
    sent[type] = fields;
    return request(type, type === "add_ball" ? { ball: { ...fields.ball, vx: 0 } } : fields);
  };

  const match = referee(host, { room: "potato", points: 1, fuseSeconds: 0.01 });
  await until(() => host.state);
  for (const player of players) await player.join({ room: "potato" });
  const { tick } = await until(() => host.balls.length && host.state);
  await until(() => host.state.tick > tick + 15);
  assert.deepEqual(host.state.score, { left: 0, right: 0 });

  await request("place_ball", { ball: host.balls[0].id, x: 449, y: 100 });
  assert.equal(await match, "right");
  assert.ok(sent.place_ball.vx > 0, "the ball comes back on its way off the line");
});
