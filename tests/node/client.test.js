// carom.js against the real server, and against stand-ins where a fleet or a count is needed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, describe, test } from "node:test";
import { WebSocketServer } from "ws";
import { startRelay } from "../browser/relay.js";
import { nodeClient, startServer, until } from "../browser/support.js";

/** A WebSocket server that keeps what it is sent, and answers each join with `answer()`. */
async function startStandIn(t, answer) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const received = [];
  server.on("connection", (socket) =>
    socket.on("message", (text) => {
      const message = JSON.parse(text);
      received.push(message);
      const reply = message.type === "join" && answer(message, socket);
      if (reply) socket.send(JSON.stringify(reply));
      if (message.type === "ping") socket.send(JSON.stringify({ type: "pong", id: message.id }));
    }),
  );
  await once(server, "listening");
  t.after(() => server.close());
  return {
    url: `ws://127.0.0.1:${server.address().port}/ws`,
    tell: (message) => server.clients.forEach((socket) => socket.send(JSON.stringify(message))),
    sent: (type) => received.filter((message) => message.type === type),
  };
}

describe("carom.js", { concurrency: true }, () => {
  let server;
  before(async () => (server = await startServer()));
  after(() => server.stop());

  test("rebuilds the changes stream into the states that an exact client gets", async (t) => {
    const [client, exact] = [nodeClient(t, server.url), nodeClient(t, server.url)];
    const [rebuilt, truth] = [new Map(), new Map()];
    const balls = [0, 1, 2].map((n) => ({ x: 100 + 100 * n, y: 50, vx: 300 * n, radius: 10 }));
    await client.join({
      room: "paths",
      scene: { size: [800, 200], gravity: [0, 900], balls },
      role: "spectator",
    });
    await exact.join({ room: "paths", role: "spectator", exact: true });
    client.on("state", (state) => rebuilt.set(state.tick, state));
    exact.on("state", (state) => truth.set(state.tick, state));
    await until(() => truth.size > 20);
    const { ball } = await client.request("add_ball", { ball: { x: 700, y: 20, radius: 7 } });
    await client.request("remove_ball", { ball: 1 });
    const end = client.state.tick + 40;
    await until(() => client.state.tick > end && exact.state.tick > end);

    const shared = [...truth.values()].filter(({ tick }) => rebuilt.has(tick));
    assert.ok(shared.length > 20);
    for (const { tick, balls } of shared) {
      const ours = rebuilt.get(tick).balls;
      assert.deepEqual(
        ours.map(({ id }) => id),
        balls.map(({ id }) => id),
      );
      for (const [index, ball] of balls.entries()) {
        for (const key of ["x", "y", "vx", "vy"])
          assert.ok(Math.abs(ours[index][key] - ball[key]) <= 0.001, `${key} at tick ${tick}`);
      }
    }
    assert.deepEqual(
      client.balls.map(({ id, radius }) => [id, radius]),
      [
        [0, 10],
        [2, 10],
        [ball, 7],
      ],
    );
  });

  test("sends the first move at once, and of a burst only the last", async (t) => {
    const welcome = { type: "welcome", room: "a", bat: 0, token: "t", scene: { size: [1, 1] } };
    const standIn = await startStandIn(t, () => welcome);
    const client = nodeClient(t, standIn.url);
    await client.join();
    client.move(0, 0);
    client.send({ type: "bat", x: -1 });
    for (let x = 1; x <= 1000; x++) client.move(x, 0);
    await until(() => standIn.sent("bat").at(-1)?.x === 1000);
    assert.deepEqual(
      standIn
        .sent("bat")
        .slice(0, 2)
        .map(({ x }) => x),
      [0, -1],
    );
    assert.ok(standIn.sent("bat").length < 500);
    assert.throws(() => client.move(undefined, 1), /two numbers/);
  });

  test("goes back to its earlier token when the room that it made afresh gives way", async (t) => {
    let valid = "match";
    const standIn = await startStandIn(t, ({ id, token = valid }) =>
      token === valid
        ? { type: "welcome", room: "a", bat: 0, token, scene: { size: [1, 1] } }
        : { type: "error", id, code: "bad_token" },
    );
    const client = nodeClient(t, standIn.url);
    await client.join({ room: "a" });
    for (valid of ["blank", "match"]) {
      standIn.tell({ type: "redirect", url: standIn.url });
      await until(() => client.welcome.token === valid);
    }
    assert.deepEqual(
      standIn.sent("join").map(({ token }) => token),
      [undefined, "match", undefined, "blank", "match"],
    );
  });

  test("takes its seat back after a drop, and steers to where it last asked", async (t) => {
    const relay = await startRelay(server.port);
    t.after(relay.stop);
    const client = nodeClient(t, relay.url);
    const statuses = [];
    client.on("status", (status) => statuses.push(status));
    const { token, player } = await client.join({ room: "drop", name: "Ada" });
    relay.cut();
    await until(() => statuses.includes("reconnecting"));
    client.move(200, 90);
    await until(() => client.bats[0]?.x === 200 && client.players);
    assert.deepEqual([client.welcome.token, client.welcome.player], [token, player]);
    assert.deepEqual(statuses, ["open", "reconnecting", "open"]);
    assert.deepEqual([client.bats[0].name, client.bats[0].mine], ["Ada", true]);
  });

  test("joining its own room again keeps the place and changes the name", async (t) => {
    const client = nodeClient(t, server.url);
    const { player } = await client.join({ room: "rename", name: "Ada" });
    assert.equal((await client.join({ room: "rename", name: "Bo" })).player, player);
    await until(() => client.players?.players[0].name === "Bo");
  });

  test("follows a redirect, and returns to the front when that node dies", async (t) => {
    const nodes = await Promise.all([startServer(), startServer()]);
    t.after(() => Promise.all(nodes.map((node) => node.stop())));
    let owner = nodes[0];
    const front = await startStandIn(t, () => ({
      type: "redirect",
      url: `ws://127.0.0.1:${owner.port}/ws`,
    }));
    const client = nodeClient(t, front.url);
    const statuses = [];
    client.on("status", (status) => statuses.push(status));
    const { token, room } = await client.join({ scene: "classic" });
    assert.deepEqual(statuses, ["open"]);

    owner = nodes[1];
    await nodes[0].stop("SIGKILL");
    // This node has never heard of the token, so the client falls back on a plain join.
    await until(() => client.welcome.token !== token);
    assert.equal(front.sent("join").at(-1).token, token);
    assert.deepEqual(
      [client.welcome.room, client.welcome.scene_name, client.status],
      [room, "classic", "open"],
    );
  });

  const endings = {
    kicked: (client, host) => host.request("kick", { player: client.welcome.player }),
    replaced: ({ welcome: { room, token } }, host) => host.join({ room, token }),
    too_large: (client) => client.send({ type: "ping", padding: "x".repeat(5_000_000) }),
  };
  for (const [code, cause] of Object.entries(endings)) {
    test(`stays closed after ${code}`, async (t) => {
      const [host, client] = [nodeClient(t, server.url), nodeClient(t, server.url)];
      await host.join({ room: code });
      await client.join({ room: code });
      client.on("error", () => {});
      await cause(client, host);
      await until(() => client.status === "closed");
      assert.equal(client.error.code, code);
      await assert.rejects(client.request("ping"), { code: "closed" });
    });
  }

  test("answers queries before joining, and fails with the server's errors", async (t) => {
    const [host, guest] = [nodeClient(t, server.url), nodeClient(t, server.url)];
    const { value } = await guest.request("geometry", {
      op: "orient",
      a: [0, 0],
      b: [4, 0],
      c: [1, 3],
    });
    assert.equal(value, 12);
    await host.join({ room: "errors" });
    await guest.join({ room: "errors" });
    await assert.rejects(guest.request("pause"), { code: "not_host" });
    await assert.rejects(guest.join({ room: "elsewhere", scene: "nothing" }), {
      code: "no_such_scene",
    });
    await assert.rejects(
      guest.join({ scene: { size: [9, 9], balls: [{ x: 4, y: 4, radius: -1 }] } }),
      { place: "balls[0].radius" },
    );
    await host.request("pause");
    await until(() => guest.players.paused === "host");
    assert.ok((await until(() => guest.ping)) > 0);
  });

  test("settles every call, whatever the server makes of it", async (t) => {
    const client = nodeClient(t, server.url);
    client.on("error", () => {});
    await assert.rejects(client.join({ rate: 1n }), TypeError);
    await Promise.allSettled([client.join({ room: "odd", name: "\ud83d" })]);
    await assert.rejects(client.join({ room: "odd", name: "\0" }), { code: "bad_json" });
    await assert.rejects(client.request("rooms", { key: "\0" }), { code: "bad_json" });
    assert.equal((await client.request("join", { room: "even" })).room, "even");
    assert.deepEqual(await client.request("bat", { x: 1, y: 2 }), {});
  });

  test("settles every request of a burst past the rate limit", async (t) => {
    const strict = await startServer("--max-message-rate", "20");
    const client = nodeClient(t, strict.url);
    t.after(() => strict.stop());
    client.on("error", () => {});
    const burst = Array.from({ length: 100 }, () => client.request("ping"));
    const failed = (await Promise.allSettled(burst)).filter(({ reason }) => reason);
    assert.ok(failed.length > 0 && failed.length < 100);
    for (const { reason } of failed) assert.match(reason.code, /rate_limited|unanswered/);
  });

  const withoutId = { type: "error", code: "bad_json", message: "no" };
  const refusals = {
    "an error with no id": ["bad_json", () => withoutId],
    "an error and a close": [
      "bad_json",
      (_, socket) => socket.send(JSON.stringify(withoutId), () => socket.close()),
    ],
    "no answer": ["unanswered", () => null],
  };
  for (const [what, [code, answer]] of Object.entries(refusals)) {
    test(`a join that gets ${what} fails`, async (t) => {
      const client = nodeClient(t, (await startStandIn(t, answer)).url);
      client.on("error", () => {});
      await assert.rejects(client.join(), { code });
    });
  }

  test("an error about something else does not fail a join", async (t) => {
    const standIn = await startStandIn(t, (_, socket) => {
      socket.send(JSON.stringify(withoutId));
      return { type: "welcome", room: "a", bat: 0, token: "t", scene: { size: [1, 1] } };
    });
    const client = nodeClient(t, standIn.url);
    client.on("error", () => {});
    assert.equal((await client.join()).room, "a");
    await until(() => standIn.sent("ping").length > 9);
    assert.equal(client.status, "open");
  });

  test("sends every move in a lockstep room, as one tick each", async (t) => {
    const client = nodeClient(t, server.url);
    await client.join({ room: "lockstep", scene: "classic", clock: "lockstep" });
    for (let n = 0; n < 25; n++) client.move(5, 5);
    await until(() => client.state?.tick === 25);
    assert.deepEqual([client.bats[0].x, client.balls[0].x], [5, 700]);
  });
});
