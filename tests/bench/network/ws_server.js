// Node with ws, at its fastest: no compression, no UTF-8 check, native unmasking, and one encoding
// of each state for its whole room.
import { WebSocketServer } from "ws";
import { everyTick, stepBall, stepBat } from "./game.js";

const AS_TEXT = { binary: false };
const rooms = new Map();

function createRoom(name) {
  const bats = [0, 1].map((id) => ({ id, x: 0, y: 0, vx: 0, vy: 0, ack: 0 }));
  const balls = [{ id: 0, x: 400, y: 300, vx: 420, vy: 180 }];
  const room = { state: { type: "state", tick: 0, balls, bats }, inputs: [], members: new Set() };
  rooms.set(name, room);
  return room;
}

function serve(socket) {
  let room, bat;
  socket.on("message", (data) => {
    const message = JSON.parse(data);
    if (message.type === "bat") room.inputs[bat] = message;
    if (message.type !== "join") return;
    room = rooms.get(message.room) ?? createRoom(message.room);
    bat = message.role === "spectator" ? null : room.inputs.push({ x: 0, y: 0, seq: 0 }) - 1;
    room.members.add(socket);
    socket.send(JSON.stringify({ type: "welcome", bat, scene: { size: [800, 600] } }));
  });
  socket.on("close", () => room?.members.delete(socket));
  socket.on("error", () => socket.terminate());
}

everyTick(() => {
  for (const { state, inputs, members } of rooms.values()) {
    state.tick++;
    stepBall(state.balls[0]);
    inputs.forEach((input, bat) => stepBat(state.bats[bat], input));
    const bytes = Buffer.from(JSON.stringify(state));
    for (const socket of members) socket.send(bytes, AS_TEXT);
  }
});

const server = new WebSocketServer({
  host: "127.0.0.1",
  port: 0,
  backlog: 4096,
  clientTracking: false,
  perMessageDeflate: false,
  skipUTF8Validation: true,
});
server.on("connection", serve);
server.on("listening", () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
