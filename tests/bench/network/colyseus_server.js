// Colyseus, at its fastest on the ws transport: binary patches of 32-bit floats, sent straight after
// each step from one timer for all rooms, with no pings and no UTF-8 check.
import { Room, Server } from "@colyseus/core";
import { schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { everyTick, stepBall, stepBat } from "./game.js";

const Body = schema({ x: "float32", y: "float32", vx: "float32", vy: "float32", ack: "uint32" });
const State = schema({ tick: "uint32", ball: Body, bats: [Body] });
const body = (values) => Object.assign(new Body(), { x: 0, y: 0, vx: 0, vy: 0 }, values);

const rooms = new Set();

class Duel extends Room {
  inputs = [];

  onCreate() {
    this.patchRate = null;
    this.state = Object.assign(new State(), {
      tick: 0,
      ball: body({ x: 400, y: 300, vx: 420, vy: 180 }),
      bats: [body(), body()],
    });
    this.onMessage(0, (client, [x, y, seq]) => (this.inputs[client.userData] = { x, y, seq }));
    rooms.add(this);
  }

  onJoin(client, { spectator }) {
    if (!spectator) client.userData = this.inputs.push({ x: 0, y: 0, seq: 0 }) - 1;
  }

  onDispose() {
    rooms.delete(this);
  }

  step() {
    this.state.tick++;
    stepBall(this.state.ball);
    this.inputs.forEach((input, bat) => stepBat(this.state.bats[bat], input));
    this.broadcastPatch();
  }
}

everyTick(() => rooms.forEach((room) => room.step()));

const transport = new WebSocketTransport({ pingInterval: 0, skipUTF8Validation: true });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("duel", Duel);
await server.listen(0, "127.0.0.1", 4096);
console.log(`listening on http://127.0.0.1:${transport.server.address().port}`);
