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

function forward(from, to, delayMs) {
  const queue = [];
  const deliver = () => {
    while (queue[0]?.dueMs <= performance.now()) to.write(queue.shift().bytes);
    if (queue.length) setTimeout(deliver, queue[0].dueMs - performance.now());
    else if (from.destroyed) to.end();
  };
  from.on(
    "data",
    (bytes) => queue.push({ bytes, dueMs: performance.now() + delayMs() }) === 1 && deliver(),
  );
  from.on("error", () => {}).on("close", () => queue.length || to.end());
}

/** Relays TCP to `port`, holding each chunk for `delayMs()` in each direction, in order. */
export function startRelay(port, delayMs = () => 0) {
  return listen(
    createServer({ noDelay: true }, (near) => {
      const far = connect({ port, host: "127.0.0.1", noDelay: true });
      forward(near, far, delayMs);
      forward(far, near, delayMs);
    }),
  );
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
    forward(near, far, () => 0);
    forward(far, near, () => 0);
  });
  return { ...(await listen(proxy, prefix)), strays };
}
