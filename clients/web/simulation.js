// The server's own engine, compiled to WebAssembly. docs/simulation.md describes it.
//
//   const game = await Simulation.create({ size: [8, 6], balls: [{ x: 1, y: 1, radius: 0.2 }] });
//   game.step(60);
//   console.log(game.state.balls);

/** @import { Controls, Scene, SimulationOptions, State } from "./types.js" */

// These are numbered by their places, as in protocol/simulation/simulation.h.
const TABLES = /** @type {const} */ ([
  "balls",
  "bats",
  "flippers",
  "bricks",
  "scores",
  "match",
  "totals",
  "events",
]);
const PLAYERS = /** @type {const} */ (["nobody", "caller", "easy", "medium", "hard"]);
const [HITS, STATES, RUNNING] = [1, 2, 4];
const CONTROL_COLUMNS = 10;

const NODE_FILES = "node:fs/promises"; // By a name, so that bundlers for browsers leave it alone.
const ERROR_SIZE = 512;
const ADVANCE_MAX_S = 0.25; // A tab that has slept does not race to catch up.

/** The compiled module, with the means to pass it text and bytes. All simulations share one. */
class Engine {
  #encoder = new TextEncoder();
  #decoder = new TextDecoder();
  #memory;

  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.c = /** @type {Record<string, (...numbers: number[]) => number>} */ (exports);
    this.c._initialize();
    this.cleaner = new FinalizationRegistry(this.c.carom_sim_destroy);
  }

  /**
   * A view of the engine's memory, which lasts until the next call into it.
   * @param {number} at
   * @param {number} [size]
   */
  bytesAt(at, size) {
    return new Uint8Array(this.#memory.buffer, at >>> 0, size);
  }

  /**
   * @param {number} at
   * @param {number} count
   */
  numbersAt(at, count) {
    return new Float64Array(this.#memory.buffer, at >>> 0, count);
  }

  /** @param {number} at */
  textAt(at) {
    const bytes = this.bytesAt(at);
    return this.#decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /**
   * Lends `use` so many bytes of the engine's memory.
   * @template Result
   * @param {number} size
   * @param {(at: number) => Result} use
   */
  lend(size, use) {
    const at = this.c.malloc(size + 1);
    if (!at) throw new Error("out of memory");
    try {
      return use(at);
    } finally {
      this.c.free(at);
    }
  }

  /**
   * Lends `use` a copy of some text or bytes.
   * @template Result
   * @param {string | Uint8Array} data
   * @param {(at: number, size: number) => Result} use
   */
  pass(data, use) {
    const bytes = typeof data === "string" ? this.#encoder.encode(data) : data;
    return this.lend(bytes.length, (at) => {
      this.bytesAt(at).set(bytes);
      return use(at, bytes.length);
    });
  }
}

/** @type {Engine | undefined} */ let engine;
/** @type {Promise<void> | undefined} */ let loading;

/** @param {URL} url */
async function download(url) {
  if (url.protocol === "file:") {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ NODE_FILES)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.arrayBuffer();
}

/** @param {URL} url */
async function instantiate(url) {
  const module = await WebAssembly.compile(await download(url));
  // The C library asks for a few system calls. The engine has no files and no environment.
  const calls = WebAssembly.Module.imports(module).map(({ name }) => [name, () => 0]);
  const imports = { wasi_snapshot_preview1: Object.fromEntries(calls) };
  engine = new Engine(await WebAssembly.instantiate(module, imports));
}

/**
 * Loads the engine, once. After that, `new Simulation` needs no waiting.
 * @param {string | URL} [address] Of carom.wasm, if it is not beside this file.
 */
export function loadEngine(address) {
  // Bundlers know this very expression, and copy the file.
  const url = new URL(address ?? new URL("./carom.wasm", import.meta.url), import.meta.url);
  return (loading ??= instantiate(url).catch((cause) => {
    loading = undefined;
    throw new Error(`the engine did not load: ${cause.message}`, { cause });
  }));
}

export class Simulation {
  #engine;
  #handle;
  #tickRate;
  #ticksOwed = 0;
  /** @type {State | null} */ #state = null;
  /** @type {Scene | null} */ #scene = null;

  /**
   * Loads the engine if need be, and starts a game.
   * @param {Scene | string} scene A scene, or the text of a scene file.
   * @param {SimulationOptions} [options]
   */
  static async create(scene, options = {}) {
    await loadEngine(options.engine);
    return new Simulation(scene, options);
  }

  /**
   * @param {Scene | string} scene
   * @param {SimulationOptions} [options]
   */
  constructor(scene, { hits = false, running = false } = {}) {
    if (!engine) throw new Error("the engine has not loaded: use `await Simulation.create(scene)`");
    const loaded = (this.#engine = engine);
    const options = STATES | (hits ? HITS : 0) | (running ? RUNNING : 0);
    this.#handle = loaded.lend(ERROR_SIZE, (error) => {
      const handle = loaded.pass(typeof scene === "string" ? scene : JSON.stringify(scene), (at, size) =>
        loaded.c.carom_sim_create(at, size, options, error, ERROR_SIZE),
      );
      if (!handle) throw new Error(loaded.textAt(error));
      return handle;
    });
    loaded.cleaner.register(this, this.#handle, this);
    this.#tickRate = (this.scene.tick_rate ?? 60) * (this.scene.time_scale ?? 1);
  }

  /**
   * The scene as commands have left it, with an `id` on each ball.
   * @returns {Scene}
   */
  get scene() {
    return (this.#scene ??= JSON.parse(this.#engine.textAt(this.#call("scene"))));
  }

  /**
   * The present tick as an exact `state` message, with the events since the one last read.
   * @returns {State}
   */
  get state() {
    return (this.#state ??= JSON.parse(this.#engine.textAt(this.#call("state"))));
  }

  /** The balls on the table, each with what the scene says of it. */
  get balls() {
    const definitions = new Map(this.scene.balls?.map((ball) => [ball.id, ball]));
    return this.state.balls.map((ball) => ({ radius: 0, ...definitions.get(ball.id), ...ball }));
  }

  /** The bats in play, each with what the scene says of it. */
  get bats() {
    const present = this.state.bats.filter((bat) => bat.present !== false);
    return present.map((bat) => ({ radius: 0, ...this.scene.bats?.[bat.id], ...bat }));
  }

  /** @param {number} [ticks] */
  step(ticks = 1) {
    if (ticks !== ticks >>> 0) throw new TypeError(`step needs a whole number, not ${ticks}`);
    if (ticks > 0) this.#state = null;
    this.#call("step", ticks);
  }

  /**
   * Steps as many ticks as fall due in this much more real time, and returns their number.
   * @param {number} seconds
   */
  advance(seconds) {
    if (!(seconds >= 0)) throw new TypeError(`advance needs a time in seconds, not ${seconds}`);
    this.#ticksOwed += Math.min(seconds, ADVANCE_MAX_S) * this.#tickRate;
    const ticks = Math.floor(this.#ticksOwed);
    this.#ticksOwed -= ticks;
    this.step(ticks);
    return ticks;
  }

  /**
   * Steers a bat toward a point.
   * @param {number} x
   * @param {number} y
   */
  move(x, y, bat = 0) {
    if (!Number.isFinite(x + y)) throw new TypeError(`move needs two numbers, not ${x} and ${y}`);
    this.#engine.lend(8 * CONTROL_COLUMNS, (at) => {
      this.#engine.numbersAt(at, CONTROL_COLUMNS).fill(NaN).set([x, y]);
      this.#call("control", idOf(bat), at);
    });
  }

  /** @param {Controls} controls The fields of a `bat` message. */
  control(controls, bat = 0) {
    this.#send({ ...controls, type: "bat", bat });
    if (controls.shot) this.#state = null;
  }

  /**
   * Applies one of a host's commands, or `reset`.
   * @param {string} type
   * @param {object} [fields]
   */
  command(type, fields) {
    this.#send({ ...fields, type });
    this.#state = this.#scene = null;
  }

  /**
   * Says who plays a bat: nobody, the caller, or a bot of some strength.
   * @param {number} bat
   * @param {(typeof PLAYERS)[number]} player
   */
  seat(bat, player) {
    this.#call("seat", idOf(bat), indexIn(PLAYERS, player));
    this.#state = null;
  }

  /**
   * One of the engine's tables, row after row. This is much quicker than `state`.
   * @param {(typeof TABLES)[number]} name
   */
  read(name) {
    const { c } = this.#engine;
    const [handle, table] = [this.#open(), indexIn(TABLES, name)];
    const count = c.carom_sim_read(handle, table, 0, 0) * c.carom_sim_columns(table);
    return this.#engine.lend(8 * count, (at) => {
      c.carom_sim_read(handle, table, at, count);
      return this.#engine.numbersAt(at, count).slice();
    });
  }

  /** A snapshot, from which `restore` goes on bit for bit. */
  save() {
    const size = this.#call("save", 0, 0);
    return this.#engine.lend(size, (at) => {
      this.#call("save", at, size);
      return this.#engine.bytesAt(at, size).slice();
    });
  }

  /** @param {Uint8Array} snapshot */
  restore(snapshot) {
    this.#engine.pass(snapshot, (at, size) => this.#call("restore", at, size));
    this.#state = this.#scene = null;
  }

  /**
   * Takes on a state of the same scene, such as a room's. What it leaves out is off the table.
   * @param {Partial<State>} state
   */
  load(state) {
    this.#engine.pass(JSON.stringify(state), (at, size) => this.#call("load", at, size));
    this.#state = null;
  }

  /** Frees the game's memory now, which the garbage collector would do in its own time. */
  close() {
    this.#engine.cleaner.unregister(this);
    this.#engine.c.carom_sim_destroy(this.#handle);
    this.#handle = 0;
  }

  #open() {
    if (!this.#handle) throw new Error("the simulation is closed");
    return this.#handle;
  }

  /**
   * Calls a function that gives 0 when it fails.
   * @param {string} name
   * @param {number[]} numbers
   */
  #call(name, ...numbers) {
    const { c } = this.#engine;
    const result = c[`carom_sim_${name}`](this.#open(), ...numbers);
    if (!result) throw new Error(this.#engine.textAt(c.carom_sim_error(this.#handle)));
    return result;
  }

  /** @param {object} message */
  #send(message) {
    this.#engine.pass(JSON.stringify(message), (at, size) => this.#call("command", at, size));
  }
}

/** @param {number} id WebAssembly would turn any value into some id, so it gets one of nothing. */
const idOf = (id) => (id === (id | 0) ? id : -1);

/**
 * @param {readonly string[]} names
 * @param {string} name
 */
function indexIn(names, name) {
  if (!names.includes(name)) throw new TypeError(`${name} is not one of ${names.join(", ")}`);
  return names.indexOf(name);
}
