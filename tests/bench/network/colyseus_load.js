// What `carom load --json` does, in the protocol of Colyseus. It counts patches without decoding
// them, so that it keeps up, and therefore reports no latency.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import WebSocket from "ws";
import { TICK_RATE } from "./game.js";

const [JOIN_ROOM, ROOM_DATA, ROOM_STATE_PATCH] = [10, 13, 15];
const names = ["port", "rooms", "players", "spectators", "seconds", "warmup"];
const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
const { values } = parseArgs({ options: { ...options, spin: { type: "boolean" } } });
const [port, rooms, players, spectators, seconds, warmup] = names.map((name) => +values[name]);

const movers = [];
let states = 0;

async function join(method, spectator) {
  const response = await fetch(`http://127.0.0.1:${port}/matchmake/${method}`, {
    method: "POST",
    body: JSON.stringify({ spectator }),
  });
  const { room, sessionId } = await response.json();
  const url = `ws://127.0.0.1:${port}/${room.processId}/${room.roomId}?sessionId=${sessionId}`;
  const socket = new WebSocket(url, { perMessageDeflate: false });
  socket.on("message", (data) => (states += data[0] === ROOM_STATE_PATCH));
  await once(socket, "message");
  socket.send(Buffer.of(JOIN_ROOM));
  if (!spectator) movers.push(socket);
  return room.roomId;
}

async function fillRoom() {
  const id = await join("create/duel", players === 0);
  const seats = Array.from({ length: players + spectators - 1 }, (_, i) => i + 1 >= players);
  while (seats.length) {
    await Promise.all(seats.splice(0, 50).map((spectator) => join(`joinById/${id}`, spectator)));
  }
}

/** Message 0, with [x, y, seq] in MessagePack. */
function input(seq) {
  const bytes = Buffer.from([ROOM_DATA, 0, 0x93, 0xca, 0, 0, 0, 0, 0xca, 0, 0, 0, 0, 0xcd, 0, 0]);
  const angle = (2 * Math.PI * seq) / 150;
  bytes.writeFloatBE(400 - 280 * Math.cos(angle), 4);
  bytes.writeFloatBE(300 + 210 * Math.sin(angle), 9);
  bytes.writeUInt16BE(seq & 0xffff, 14);
  return bytes;
}

/** Spreads the inputs over the tick. */
function keepMoving() {
  const start = performance.now();
  let sent = 0;
  const again = values.spin ? setImmediate : setTimeout;
  (function send() {
    const due = ((performance.now() - start) / 1000) * TICK_RATE * movers.length;
    for (; sent < due; sent++) {
      movers[sent % movers.length].send(input(Math.floor(sent / movers.length)));
    }
    again(send);
  })();
}

for (let made = 0; made < rooms; made += 25) {
  await Promise.all(Array.from({ length: Math.min(25, rooms - made) }, fillRoom));
}
keepMoving();
await sleep(1000 * warmup);
console.error(`measuring for ${seconds} s`);
states = 0;
await sleep(1000 * seconds);
console.log(JSON.stringify({ states, states_per_second: states / seconds }));
await sleep(100);
process.exit();
