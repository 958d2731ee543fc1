// Stand-ins for what lies between a page and its server, on loopback.
import { once } from "node:events";
import { createServer as createHttpServer, request as httpRequest } from "node:http";
import { connect, createServer } from "node:net";

/** Numbers from 0 to 1 that are the same for the same seed. */
export function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Gives `{ url, cut, stop }`. `cut` drops every connection, and `stop` also refuses new ones. */
async function listen(server, path = "/") {
  const sockets = new Set();
  server.on("connection", (socket) =>
    sockets.add(socket.on("close", () => sockets.delete(socket))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return {
    url: `http://127.0.0.1:${server.address().port}${path}`,
    cut,
    stop: () => (server.close(), cut()),
  };
}

/** One direction of a connection. What comes is passed on in order, and so is its end. */
class Pipe {
  #queue = [];
  #timer;
  #dropping = false;
  #to;
  #link;

  constructor(from, to, link = { delayMs: () => 0, held: false }) {
    [this.#to, this.#link] = [to, link];
    const add = (bytes) => {
      if (!this.#dropping) this.#queue.push({ bytes, dueMs: performance.now() + link.delayMs() });
      this.flush();
    };
    from.on("data", add).on("close", () => add(null));
    from.on("error", () => {}); // A close follows.
  }

  flush() {
    clearTimeout(this.#timer);
    if (this.#link.held) return;
    while (this.#queue[0]?.dueMs <= performance.now()) {
      const { bytes } = this.#queue.shift();
      if (bytes) this.#to.write(bytes);
      else this.#to.end();
    }
    const next = this.#queue[0];
    if (next) this.#timer = setTimeout(() => this.flush(), next.dueMs - performance.now());
  }

  drop() {
    this.#dropping = true;
    this.#queue = [];
  }
}

/**
 * Relays TCP to `port`, delaying each chunk by `delayMs()` in each direction. Besides `cut`:
 *
 * - `hold()` keeps back all traffic with the sockets left open, until `release()` delivers it.
 *   `hold("up")` and `hold("down")` keep back only what goes to the server, or comes from it.
 * - `drop()` loses all further traffic of the connections that are open, and tells neither end, as
 *   when a phone changes networks. New connections work.
 */
export async function startRelay(port, delayMs = () => 0) {
  const links = { up: { delayMs, held: false }, down: { delayMs, held: false } };
  const setHeld = (held, way) =>
    (way ? [links[way]] : Object.values(links)).forEach((link) => (link.held = held));
  const pipes = [];
  const onward = [];
  const relay = await listen(
    createServer({ noDelay: true }, (near) => {
      const far = connect({ port, host: "127.0.0.1", noDelay: true });
      onward.push(far);
      pipes.push(new Pipe(near, far, links.up), new Pipe(far, near, links.down));
    }),
  );
  const drop = () => pipes.forEach((pipe) => pipe.drop());
  const cut = () => (drop(), relay.cut(), onward.forEach((socket) => socket.destroy()));
  return {
    url: relay.url,
    hold: (way) => setHeld(true, way),
    release: () => (setHeld(false), pipes.forEach((pipe) => pipe.flush())),
    drop,
    cut,
    stop: () => (cut(), relay.stop()),
  };
}

/** A reverse proxy that serves `port` under `prefix`. `strays` collects requests outside it. */
export async function startPrefixProxy(port, prefix) {
  const strays = [];
  const proxy = createHttpServer((request, response) => {
    if (!request.url.startsWith(prefix))
      return (strays.push(request.url), response.writeHead(404).end());
    const { method, headers } = request;
    const path = request.url.slice(prefix.length - 1);
    const onward = httpRequest({ host: "127.0.0.1", port, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  });
  proxy.on("upgrade", (request, near) => {
    if (!request.url.startsWith(prefix)) return (strays.push(request.url), near.destroy());
    const far = connect(port, "127.0.0.1");
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    far.write(`GET ${request.url.slice(prefix.length - 1)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    new Pipe(near, far);
    new Pipe(far, near);
  });
  return { ...(await listen(proxy, prefix)), strays };
}
