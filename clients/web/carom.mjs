// carom.js as a module. Its default server is the one that served this file.
import "./carom.js";

/** @import { ClientOptions, JoinFields } from "./types.js" */
/** @typedef {ReturnType<typeof Carom.connect>} Client */

const server = import.meta.url.startsWith("http") ? new URL(".", import.meta.url) : undefined;

/** @param {ClientOptions} [options] */
export const connect = (options) => globalThis.Carom.connect({ server, ...options });

/** @param {ClientOptions & JoinFields} [options] */
export const join = (options) => globalThis.Carom.join({ server, ...options });

export const { draw, Simulation } = globalThis.Carom;
