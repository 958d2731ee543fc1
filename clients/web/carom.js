// The Carom client library. A script tag gives the global `Carom`; modules import carom.mjs.
//
//   const game = Carom.join({ room: "class", scene: "playground", name: "Ada" });
//   game.move(x, y);
//   for (const ball of game.balls) circle(ball.x, ball.y, 2 * ball.radius);

/** @import * as T from "./types.js" */
/** @typedef {typeof Carom} Library */

const Carom = (() => {
  "use strict";

  /** @typedef {{ resolve: (answer: any) => void, reject: (error: Error) => void }} Waiter */
  /** @typedef {Waiter & { type: string, text: string, sentAt: number }} Request */
  /** @typedef {{ code: string, message: string, place?: string }} Refusal */
  /** @typedef {{ server: string, room: string, role: string, token: string, asked: string }} Seat */

  const MOVE_GAP_MS = 4; // A quarter of a tick: a 1,000 Hz mouse costs 250 messages a second.
  const HEARTBEAT_MS = 250; // Half of what `heartbeat` promises. Other clients skip every other one.
  // Silence is counted in heartbeats, so that a sleeping tab does not blame the link.
  const MISSED_HEARTBEATS_STALLED = 5;
  const MISSED_HEARTBEATS_MAX = 20;
  const ROUND_TRIPS_KEPT = 20;
  const ROUND_TRIPS_AT_ONCE = 8; // The first follow each other closely, for an early estimate.
  const RETRY_MAX_MS = 2000;
  const TOKENS_KEPT = 4;
  const FINAL_ERRORS = ["too_large", "kicked", "replaced"];
  const NO_ANSWER = ["bat", "data", "rematch", "reset", "chat", "away"];
  const SEATS_KEY = "carom.seats";

  const script = /** @type {HTMLScriptElement | null} */ (globalThis.document?.currentScript);

  /** @param {string | URL} server */
  function socketUrl(server) {
    const url = new URL(server, globalThis.location?.href);
    if (url.protocol.startsWith("ws")) return url.href;
    return `${url.origin.replace("http", "ws")}${url.pathname.replace(/\/?$/, "/ws")}`;
  }

  /** @param {Refusal} refusal */
  function failure({ code, message, place }) {
    return Object.assign(new Error(message), { code, place });
  }

  const closedError = () => failure({ code: "closed", message: "the client is closed" });

  /**
   * Removes and returns the first of this tab's stored seats that matches, and stores `added`.
   * @param {(seat: Seat) => boolean} matches
   * @param {Seat[]} added
   */
  function swapSeat(matches, ...added) {
    try {
      /** @type {Seat[]} */
      const seats = JSON.parse(sessionStorage.getItem(SEATS_KEY) ?? "[]");
      const found = seats.find(matches);
      const kept = [...added, ...seats.filter((seat) => seat !== found)];
      sessionStorage.setItem(SEATS_KEY, JSON.stringify(kept.slice(0, 64)));
      return found;
    } catch {
      return undefined; // Node and sandboxed frames have no storage, so a reload joins afresh.
    }
  }

  /**
   * The secret by which a server knows this browser. Each server gets its own, so that none can
   * pass for us at another. So does each program, or a sketch would take its author's seat.
   * @param {string} server
   * @param {T.JoinFields} fields
   */
  function identityFor(server, { program, name = "" }) {
    if (!globalThis.document) return undefined;
    try {
      const key = `carom.identity ${server}`;
      const secret = localStorage.getItem(key) ?? crypto.getRandomValues(new Uint32Array(4)).join();
      localStorage.setItem(key, secret);
      return program ? `${secret} ${name}` : secret;
    } catch {
      return undefined; // Storage is blocked, so only the token brings us back.
    }
  }

  /** Rebuilds whole lists of balls from the changes stream. */
  class Paths {
    /** @type {Map<number, number[]>} As on the wire, but with the tick it began for its age. */
    #paths = new Map();

    /**
     * @param {{ tick: number, complete?: boolean, paths?: number[][], gone?: number[] }} state
     * @param {number} tickRate
     */
    balls({ tick, complete, paths = [], gone = [] }, tickRate) {
      if (complete) this.#paths.clear();
      for (const id of gone) this.#paths.delete(id);
      const known = this.#paths.size;
      for (const [id, x, y, vx, vy, flags = 0, ax = 0, ay = 0, age = 0, ...rotation] of paths) {
        this.#paths.set(id, [id, x, y, vx, vy, flags, ax, ay, tick - age, ...rotation]);
      }
      if (this.#paths.size > known) {
        this.#paths = new Map([...this.#paths].sort((a, b) => a[0] - b[0]));
      }
      return Array.from(this.#paths.values(), (path) => {
        const [id, x, y, vx, vy, flags, ax, ay, began] = path;
        const t = (tick - began) / tickRate;
        /** @type {T.Ball} */
        const ball = {
          id,
          x: x + vx * t + (ax * t * t) / 2,
          y: y + vy * t + (ay * t * t) / 2,
          vx: vx + ax * t,
          vy: vy + ay * t,
        };
        if (flags & 1) ball.colliding = true;
        if (flags & 2) ball.handled = true;
        if (flags & 4) ball.held = true;
        if (flags & 8) {
          const [spin = 0, angle = 0, rollX = 0, rollY = 0] = path.slice(9);
          Object.assign(ball, { spin, angle: angle + spin * t });
          if (flags & 16) ball.roll = [rollX, rollY];
        }
        return ball;
      });
    }
  }

  /** A connection to a server, which reconnects by itself until it is closed. */
  class Client {
    /** @type {T.Status} */ status = "connecting";
    /** @type {T.Welcome | null} */ welcome = null;
    /** @type {T.Scene | null} */ scene = null;
    /** @type {T.State | null} */ state = null;
    /** @type {T.Players | null} */ players = null;
    /** @type {T.Result | null} Of the latest match to end in this room. */ result = null;
    /** @type {T.ClientEvents["error"] | null} The latest error. */ error = null;
    /** @type {number | null} The typical recent round trip, in milliseconds. */ ping = null;

    #front;
    #Socket;
    /** @type {WebSocket | null} */ #socket = null;
    /** @type {Map<string, Set<(value: any) => void>>} */ #listeners = new Map();
    /** @type {Map<number, Request>} */ #requests = new Map();
    /** @type {T.JoinFields | null} What to send to get in, or back in. */ #fields = null;
    /** @type {(Waiter & { fields: T.JoinFields }) | null} */ #joining = null;
    /** @type {Seat | null} */ #seat = null;
    /** @type {T.JoinFields[]} Tokens that were refused, the latest first. */ #refused = [];
    /** @type {T.Point | null} */ #target = null;
    /** @type {Pick<T.Controls, "move" | "buttons">} */ #held = {};
    /** @type {number[]} */ #roundTrips = [];
    /** @type {Map<number, T.SceneBall>} */ #sceneBalls = new Map();
    /** @type {Record<string, ReturnType<typeof setTimeout> | undefined>} */ #timers = {};
    /** @type {(Refusal & { at: number }) | null} The latest error with no id. */ #strayError = null;
    #paths = new Paths();
    #asked = "";
    #lastId = 0;
    #joinId = 0;
    #joinSentAt = Infinity; // Like a request's `sentAt`, it is Infinity unless an answer is due.
    #movedAt = -Infinity;
    #away = false; // As the server was last told.
    #heartbeats = 0;
    #missedHeartbeats = 0;
    #attempts = 0;

    /** @param {T.ClientOptions} [options] */
    constructor({ server, WebSocket: Socket = globalThis.WebSocket } = {}) {
      if (!Socket)
        throw new Error("there is no global WebSocket: pass one, as from the ws package");
      server ??= new URL(".", script?.src || globalThis.location?.href || "http://127.0.0.1:7070");
      this.#front = socketUrl(server);
      this.#Socket = Socket;
      this.#open(this.#front);
      this.#timers.heartbeat = setInterval(() => this.#heartbeat(), HEARTBEAT_MS);
      globalThis.addEventListener?.("pagehide", this.#storeSeat);
      globalThis.addEventListener?.("visibilitychange", this.#onVisibility, true);
    }

    /** The id of our bat, or null. */
    get bat() {
      return this.welcome?.bat ?? null;
    }

    /** Whether the connection is open, but nothing has come through it for over a second. */
    get stalled() {
      return this.status === "open" && this.#missedHeartbeats >= MISSED_HEARTBEATS_STALLED;
    }

    /** The balls on the table, each with what the scene says of it, such as `radius`. */
    get balls() {
      const balls = this.state?.balls ?? [];
      return balls.map((ball) => ({ radius: 0, ...this.#sceneBalls.get(ball.id), ...ball }));
    }

    /** The bats in play, each with what the scene says of it, its player's `name`, and `mine`. */
    get bats() {
      const present = (this.state?.bats ?? []).filter((bat) => bat.present !== false);
      return present.map((bat) => ({
        radius: 0,
        ...this.scene?.bats?.[bat.id],
        ...bat,
        name: this.players?.players.find((player) => player.bat === bat.id)?.name ?? "",
        mine: bat.id === this.bat,
      }));
    }

    /**
     * Adds a listener, and returns the function that removes it.
     * @template {keyof T.ClientEvents} Name
     * @param {Name} name
     * @param {(value: T.ClientEvents[Name]) => void} listener
     */
    on(name, listener) {
      const listeners = this.#listeners.get(name) ?? new Set();
      this.#listeners.set(name, listeners.add(listener));
      return () => void listeners.delete(listener);
    }

    /**
     * Enters a room. Joining our own room in the same role keeps our place, with the new fields.
     * @param {T.JoinFields} [fields]
     * @returns {Promise<T.Welcome>}
     */
    async join(fields = {}) {
      if (this.status === "closed") throw closedError();
      JSON.stringify(fields); // What cannot be sent must fail here, and not once the socket opens.
      fields = { program: true, ...fields };
      if (fields.identity === undefined) fields.identity = identityFor(this.#front, fields);
      const seat = fields.token ? undefined : this.#findSeat(fields);
      const toSend = { ...fields, ...(seat && { room: seat.room, token: seat.token }) };
      this.#joining?.reject(
        failure({ code: "superseded", message: "another join came after this" }),
      );
      return new Promise((resolve, reject) => {
        const before = this.#fields;
        this.#fields = toSend;
        this.#joining = {
          fields,
          resolve,
          reject: (error) => {
            this.#fields = before; // A refused join leaves us where we were.
            reject(error);
          },
        };
        this.#sendJoin();
      });
    }

    /**
     * Changes the fields with which we come back after a drop, as when a request has changed our
     * name, our role or the room's password. It sends nothing.
     * @param {T.JoinFields} fields
     */
    rejoinWith(fields) {
      if (this.#fields) this.#fields = { ...this.#fields, ...fields };
      if (this.#seat && fields.role) this.#seat.role = fields.role;
    }

    /**
     * Steers our bat. It may be called at any rate: a move goes out at once, unless one went in
     * the last few milliseconds. In a lockstep room every call is one tick's input.
     * @param {number} x
     * @param {number} y
     */
    move(x, y) {
      if (!Number.isFinite(x + y)) throw new TypeError(`move needs two numbers, not ${x} and ${y}`);
      if (this.welcome?.clock === "lockstep") return void this.send({ type: "bat", x, y });
      if (this.#target?.x === x && this.#target.y === y) return;
      this.#target = { x, y };
      delete this.#held.move;
      const wait = this.#movedAt + MOVE_GAP_MS - performance.now();
      if (wait <= 0) this.#sendControls();
      else this.#timers.move ??= setTimeout(() => this.#sendControls(), wait);
    }

    /**
     * Works our seat's other controls. `move` and `buttons` hold until they are given again, through
     * a reconnection too, and are sent only when they change. A `shot` is played once.
     * @param {T.Controls} controls
     */
    control({ x, y, move, buttons, ...once }) {
      if (this.welcome?.clock === "lockstep")
        return void this.send({ type: "bat", x, y, move, buttons, ...once });
      if (x !== undefined && y !== undefined) this.move(x, y);
      if (move) this.#target = null;
      const held = { ...this.#held, ...(move && { move }), ...(buttons && { buttons }) };
      const changed = JSON.stringify(held) !== JSON.stringify(this.#held);
      this.#held = structuredClone(held);
      if (this.bat === null || this.status !== "open") return;
      if (Object.keys(once).length > 0) this.send({ type: "bat", ...held, ...once });
      else if (changed && !this.#away) this.send({ type: "bat", ...held });
    }

    /**
     * Sends a message that has no answer. Returns false if the connection is down.
     * @param {object} message
     */
    send(message) {
      if (this.#socket?.readyState !== 1) return false;
      this.#socket.send(JSON.stringify(message));
      return true;
    }

    /**
     * Sends a host command or a query once the connection is up, and gives its answer. It fails
     * with the server's error, with the code "disconnected" if the answer was lost, or with
     * "unanswered" if the server dropped the message.
     * @param {string} type
     * @param {object} [fields]
     * @returns {Promise<any>}
     */
    request(type, fields = {}) {
      if (type === "join") return this.join(fields);
      return new Promise((resolve, reject) => {
        if (this.status === "closed") throw closedError();
        const id = ++this.#lastId;
        const text = JSON.stringify({ ...fields, type, id });
        const request = { resolve, reject, type, text, sentAt: Infinity };
        this.#requests.set(id, request);
        if (this.status === "open" && !this.#joining) this.#sendRequest(request);
      });
    }

    /** Frees our seat, and closes the connection for good. */
    close() {
      if (this.#fields) this.send({ type: "leave" });
      this.#end(closedError());
    }

    /**
     * The place that we hold for such a join, or that this tab held before it was reloaded. Of
     * several sketches in one tab, each finds its own by its name.
     * @param {T.JoinFields} fields
     */
    #findSeat({ room, scene, name, role = "player" }) {
      const asked = (this.#asked = JSON.stringify([room ?? { scene }, name]));
      /** @type {(seat: Seat) => boolean} */
      const usable = (seat) => seat.server === this.#front && seat.role === role;
      if (this.#seat)
        return usable(this.#seat) && this.#seat.room === room ? this.#seat : undefined;
      return (
        swapSeat((seat) => usable(seat) && seat.asked === asked) ??
        swapSeat((seat) => usable(seat) && seat.room === room)
      );
    }

    // The seat is in storage only while the page is away, or a duplicate of the tab would take it.
    #storeSeat = (/** @type {Event} */ event) => {
      const ours = this.#seat;
      const away = event.type === "pagehide" || document.hidden;
      if (ours) swapSeat((seat) => seat.token === ours.token, ...(away ? [ours] : []));
    };

    #onVisibility = (/** @type {Event} */ event) => {
      this.#storeSeat(event);
      this.#reportAway();
    };

    /**
     * A heartbeat shows only that the server hears us. So a client that promised one also says when
     * it cannot play: its tab is hidden, or it hears nothing. Meanwhile it sends no controls, which
     * would say that it is back.
     */
    #reportAway() {
      const away = Boolean(this.#fields?.heartbeat && (globalThis.document?.hidden || this.stalled));
      if (away === this.#away || !this.welcome || this.status !== "open") return;
      this.send({ type: "away", away: (this.#away = away) });
      this.#sendControls();
    }

    /** @type {<Name extends keyof T.ClientEvents>(name: Name, value: T.ClientEvents[Name]) => void} */
    #emit = (name, value) => this.#listeners.get(name)?.forEach((listener) => listener(value));

    /** @param {T.Status} status */
    #setStatus(status) {
      if (status !== this.status) this.#emit("status", (this.status = status));
    }

    /** @param {string} url */
    #open(url) {
      /** @type {WebSocket} */
      const socket = (this.#socket = new this.#Socket(url));
      this.#missedHeartbeats = 0;
      socket.onopen = () => (this.#fields ? this.#sendJoin() : this.#ready());
      socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
      socket.onclose = () => this.#onClose();
      socket.onerror = () => {}; // A close follows.
    }

    /** A server that gives an error and hangs up on a newcomer has refused the join. */
    #onClose() {
      const refusal = this.#errorSince(this.#joinSentAt);
      if (refusal && this.#joining && !this.#fields?.token) {
        this.#joining.reject(failure(refusal));
        this.#joining = null;
      }
      this.#reconnect();
    }

    #hangUp() {
      const socket = this.#socket;
      this.#socket = null;
      if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
      this.#joinSentAt = Infinity;
      for (const [id, { sentAt, reject }] of this.#requests) {
        if (sentAt === Infinity) continue;
        this.#requests.delete(id);
        reject(
          failure({ code: "disconnected", message: "the connection dropped before the answer" }),
        );
      }
    }

    /**
     * Follows a redirect, or else starts again from the front address, as the node may be gone.
     * @param {string} [redirect]
     */
    #reconnect(redirect) {
      this.#hangUp();
      const backoff = Math.min(RETRY_MAX_MS, 50 * 2 ** this.#attempts) * (0.5 + Math.random() / 2);
      const wait = redirect && this.#attempts < 3 ? 0 : backoff;
      this.#attempts++;
      this.#timers.retry = setTimeout(() => this.#open(redirect ?? this.#front), wait);
      if (!redirect) this.#setStatus("reconnecting");
    }

    /** @param {Error} error */
    #end(error) {
      this.#hangUp();
      Object.values(this.#timers).forEach(clearTimeout);
      globalThis.removeEventListener?.("pagehide", this.#storeSeat);
      globalThis.removeEventListener?.("visibilitychange", this.#onVisibility, true);
      swapSeat((seat) => seat.token === this.#seat?.token);
      for (const waiter of [this.#joining, ...this.#requests.values()]) waiter?.reject(error);
      this.#requests.clear();
      this.#joining = this.#fields = this.#seat = null;
      this.#setStatus("closed");
    }

    #ready() {
      this.#attempts = 0;
      for (const request of this.#requests.values()) {
        if (request.sentAt === Infinity) this.#sendRequest(request);
      }
      this.#sendPing();
      this.#setStatus("open");
    }

    #heartbeat() {
      if (this.#socket && ++this.#missedHeartbeats > MISSED_HEARTBEATS_MAX) this.#reconnect();
      else if (++this.#heartbeats % 2 || this.#fields?.heartbeat) this.#sendPing();
      this.#reportAway();
    }

    #sendPing() {
      this.send({ type: "ping", id: `t${performance.now()}` });
    }

    /** @param {Request} request */
    #sendRequest(request) {
      if (this.#socket?.readyState !== 1) return;
      request.sentAt = performance.now();
      this.#socket.send(request.text);
    }

    #sendJoin() {
      this.#joinId = ++this.#lastId;
      const join = { stream: "changes", ...this.#fields, type: "join", id: this.#joinId };
      if (this.send(join)) this.#joinSentAt = performance.now();
    }

    #sendControls() {
      clearTimeout(this.#timers.move);
      this.#timers.move = undefined;
      const controls = { ...this.#held, ...this.#target };
      if (!Object.keys(controls).length || this.bat === null || this.status !== "open") return;
      if (this.#away) return;
      this.#movedAt = performance.now();
      this.send({ type: "bat", ...controls });
    }

    /** @param {any} message */
    #receive(message) {
      this.#missedHeartbeats = 0;
      if (this.#away) this.#reportAway();
      const request = this.#requests.get(message.id);
      if (request) {
        this.#requests.delete(message.id);
        return message.type === "error"
          ? request.reject(failure(message))
          : request.resolve(message);
      }
      switch (message.type) {
        case "state":
          return this.#onState(message);
        case "welcome":
          return this.#onWelcome(message);
        case "scene":
          this.#setScene(message.scene);
          return this.#emit("scene", message.scene);
        case "players":
          return this.#emit("players", (this.players = message));
        case "result":
          return this.#emit("result", (this.result = message));
        case "data":
        case "chat":
        case "notice":
          return this.#emit(message.type, message);
        case "pong":
          return this.#onPong(message.id);
        case "redirect":
          return this.#reconnect(message.url);
        case "error":
          return this.#onError(message);
      }
    }

    /** @param {T.Scene} scene */
    #setScene(scene) {
      this.scene = scene;
      this.#sceneBalls = new Map(scene.balls?.map((ball, index) => [ball.id ?? index, ball]));
    }

    /** @param {T.Welcome} welcome */
    #onWelcome(welcome) {
      const { room, token, scene, scene_name: sceneName } = welcome;
      if (room !== this.welcome?.room) this.state = this.players = this.result = null;
      if (this.welcome && room !== this.welcome.room) this.#held = {};
      this.welcome = welcome;
      this.#joinSentAt = Infinity;
      this.#paths = new Paths();
      this.#setScene(scene);
      // The scene is there to make the room anew, should the server have forgotten it.
      this.#fields = { ...this.#fields, room, token, ...(sceneName && { scene: sceneName }) };
      const { role = "player" } = this.#fields;
      this.#seat = { server: this.#front, room, role, token, asked: this.#asked };
      this.#joining?.resolve(welcome);
      this.#joining = null;
      this.#ready();
      this.#away = false;
      this.#sendControls();
      this.#reportAway();
      this.#emit("welcome", welcome);
      this.#emit("scene", scene);
    }

    /** @param {any} message */
    #onState({ paths, gone, complete, ...state }) {
      const changes = { tick: state.tick, paths, gone, complete };
      state.balls ??= this.#paths.balls(changes, this.scene?.tick_rate ?? 60);
      state.bats ??= [];
      this.#emit("state", (this.state = state));
      for (const event of state.events ?? []) {
        if (event.type === "reset") this.#sendControls(); // The server has forgotten them.
        this.#emit("event", event);
      }
    }

    /** @param {unknown} id */
    #onPong(id) {
      if (typeof id !== "string") return;
      const sentAt = Number(id.slice(1));
      this.#settleUnanswered(sentAt);
      const roundTrip = performance.now() - sentAt;
      this.#roundTrips = [roundTrip, ...this.#roundTrips].slice(0, ROUND_TRIPS_KEPT);
      // The mean of the middle half is steady under jitter, and ignores a stall.
      const count = this.#roundTrips.length;
      const middle = [...this.#roundTrips]
        .sort((a, b) => a - b)
        .slice(count >> 2, count - (count >> 2));
      this.ping = middle.reduce((sum, ms) => sum + ms) / middle.length;
      if (count < ROUND_TRIPS_AT_ONCE) this.#sendPing();
    }

    /**
     * Notes that a token was refused, and returns the one that we had in that room before it. A
     * fleet that lost track of a match may have found it again, and closed the room made meanwhile.
     * @param {T.JoinFields} fields
     */
    #tokenBefore({ room, token }) {
      const ours = this.#refused.filter((each) => each.room === room);
      const index = ours.findIndex((each) => each.token === token);
      if (index < 0) this.#refused = [{ room, token }, ...ours].slice(0, TOKENS_KEPT);
      return ours[index + 1]?.token;
    }

    /**
     * The server answers in order. So once a ping is answered, nothing more will come for what was
     * sent before it: that was refused by an error with no id, or dropped, or needs no answer.
     * @param {number} pingSentAt
     */
    #settleUnanswered(pingSentAt) {
      const dropped = { code: "unanswered", message: "the server dropped the message" };
      for (const [id, { resolve, reject, type, sentAt }] of this.#requests) {
        if (!(sentAt < pingSentAt)) continue;
        this.#requests.delete(id);
        if (NO_ANSWER.includes(type)) resolve({});
        else reject(failure(this.#errorSince(sentAt) ?? dropped));
      }
      if (this.#joinSentAt < pingSentAt) {
        this.#onError({ ...(this.#errorSince(this.#joinSentAt) ?? dropped), id: this.#joinId });
      }
    }

    /** @param {number} time */
    #errorSince(time) {
      return this.#strayError && this.#strayError.at >= time ? this.#strayError : null;
    }

    /** @param {Refusal & { id?: number }} message */
    #onError(message) {
      if (message.id == null) this.#strayError = { ...message, at: performance.now() };
      if (message.id === this.#joinId) this.#joinSentAt = Infinity;
      const fields = message.id === this.#joinId ? this.#fields : null;
      if (fields?.token && ["bad_token", "no_such_room"].includes(message.code)) {
        const token = this.#tokenBefore(fields);
        this.#fields = { ...(token ? fields : (this.#joining?.fields ?? fields)), token };
        return this.#sendJoin();
      }
      if (fields?.token && message.code === "server_busy") return this.#reconnect();
      const error = (this.error = failure(message));
      const joining = fields && this.#joining;
      if (FINAL_ERRORS.includes(error.code) || (fields && !joining)) {
        this.#end(error);
      } else if (joining) {
        this.#joining = null;
        joining.reject(error);
        // The way here may have led through a redirect, away from the room that we were in.
        return this.#fields && this.status !== "open" ? this.#sendJoin() : this.#ready();
      }
      if (this.#listeners.get("error")?.size) this.#emit("error", error);
      else console.error(`Carom: ${error.message} (${error.code})`);
    }
  }

  /** @param {T.ClientOptions} [options] */
  function connect(options) {
    return new Client(options);
  }

  /**
   * Connects and joins in one call, for sketches. A refusal is printed on the console.
   * @param {T.ClientOptions & T.JoinFields} [options]
   */
  function join({ server, WebSocket, ...fields } = {}) {
    const client = new Client({ server, WebSocket });
    client.join(fields).catch((error) => {
      if (error === client.error) console.error(`Carom: ${error.message} (${error.code})`);
    });
    return client;
  }

  /** A game that runs right here, with no server. Its code loads when the first is made. */
  const Simulation = {
    /**
     * @param {T.Scene | string} scene A scene, or the text of a scene file.
     * @param {T.SimulationOptions} [options]
     */
    async create(scene, options) {
      // A script from another origin cannot import by a relative address, and a bundler needs one.
      /** @type {typeof import("./simulation.js")} */
      const module = await (script
        ? import(/* webpackIgnore: true */ /* @vite-ignore */ new URL("simulation.js", script.src).href)
        : import("./simulation.js"));
      return module.Simulation.create(scene, options);
    },
  };

  /** @type {Promise<unknown> | undefined} */ let loadingDrawing;
  /** @type {typeof import("./table/sketch.js") | undefined} */ let drawing;

  /**
   * Draws a client's room, a Simulation or a bare scene, as large as the canvas allows. The first
   * call loads the code for it. Until that and the scene have come, it gives null.
   * @param {HTMLCanvasElement | CanvasRenderingContext2D} target
   * @param {{ scene: T.Scene | null, state?: T.State | null, bat?: number | null, players?: T.Players | null }} game
   * @returns {T.Drawing | null}
   */
  function draw(target, { scene, state, bat, players }) {
    loadingDrawing ??= (
      script
        ? import(/* webpackIgnore: true */ /* @vite-ignore */ new URL("table/sketch.js", script.src).href)
        : import("./table/sketch.js")
    ).then((module) => (drawing = module));
    if (!drawing || !scene) return null;
    const names = new Map(players?.players.map((player) => [player.bat ?? -1, player.name]));
    const canvas = "canvas" in target ? target.canvas : target;
    return drawing.drawOn(canvas, scene, state ?? undefined, { own: bat, names });
  }

  return { connect, join, draw, Simulation };
})();

globalThis.Carom = Carom; // For when this file is imported as a module.
