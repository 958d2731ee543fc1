// carom.js with `heartbeat`: a match waits for it whichever way its traffic is held.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startRelay } from "../browser/relay.js";
import { nodeClient, startServer, until } from "../browser/support.js";

async function match(t, fields) {
  const server = await startServer();
  const relay = await startRelay(server.port);
  const [ada, bo] = [nodeClient(t, server.url), nodeClient(t, relay.url)];
  t.after(() => (relay.stop(), server.stop()));
  await ada.join({ room: "a", scene: "pong" });
  await bo.join({ room: "a", ...fields });
  await until(() => ada.players?.players.every(({ bot }) => !bot) && !ada.players.paused);
  const steering = setInterval(() => bo.move(0, 100 + 100 * Math.random()), 20);
  t.after(() => clearInterval(steering));
  return { relay, ada, bo };
}

for (const way of ["up", "down"]) {
  test(`the match waits while the ${way}link is held, and then goes on`, async (t) => {
    const { relay, ada, bo } = await match(t, { heartbeat: true });
    const { token } = bo.welcome;
    relay.hold(way);
    await until(() => ada.players.paused === "seat");
    assert.ok(!ada.players.players[1].held, "it waited only once the connection was given up");
    relay.release();
    await until(() => ada.players.paused === null);
    assert.equal(bo.welcome.token, token);
  });
}

test("it does not wait for a client that promised nothing", async (t) => {
  const { relay, ada } = await match(t, {});
  const { tick } = ada.state;
  relay.hold();
  await until(() => ada.state.tick > tick + 120 || ada.players.paused);
  assert.equal(ada.players.paused, null);
});
