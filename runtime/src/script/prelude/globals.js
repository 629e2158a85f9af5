// What a script has beside `api` and standard JavaScript.

import { forget, request, send } from "./channel.js";
import { MissingAwait } from "./errors.js";
import { encode } from "./json.js";

/**
 * The time in milliseconds, if the clock is fixed. Only sleeping advances it.
 * @type {number | undefined}
 */
let fixedTime;

/** @param {...unknown} values */
function log(...values) {
  const show = (/** @type {unknown} */ value) =>
    typeof value === "object" && !(value instanceof Error) ? encode(value) : String(value);
  send({ log: values.map(show).join(" ").toWellFormed() });
}

/**
 * @param {(...values: unknown[]) => void} callback
 * @param {number} delay In milliseconds.
 * @param {...unknown} values
 * @returns {number}
 */
function setTimeout(callback, delay = 0, ...values) {
  const milliseconds = Math.min(Math.max(Math.ceil(delay) || 0, 0), Number.MAX_SAFE_INTEGER);
  const due = (fixedTime ?? 0) + milliseconds;
  // As an async function, it reports what the callback throws as an unhandled rejection.
  return request("sleep", { milliseconds }, async () => {
    if (fixedTime !== undefined) fixedTime = Math.max(fixedTime, due);
    callback(...values);
  });
}

/**
 * @param {number} milliseconds
 * @returns {Promise<unknown>}
 */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Returns the base64 of bytes, or of a text's UTF-8.
 * @param {string | Uint8Array} data
 * @returns {string}
 */
function toBase64(data) {
  return data instanceof Uint8Array ? data.toBase64() : btoa(unescape(encodeURIComponent(data)));
}

/**
 * Returns the UTF-8 text in base64 of either alphabet. Throws if it isn't text.
 * @param {string} base64
 * @returns {string}
 */
function fromBase64(base64) {
  const bytes = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  return decodeURIComponent(escape(bytes));
}

class TextEncoder {
  /** @param {string} text */
  encode(text = "") {
    return Uint8Array.fromBase64(toBase64(text));
  }
}

class TextDecoder {
  /** @param {string} encoding */
  constructor(encoding = "utf-8") {
    if (!/^utf-?8$/i.test(encoding)) throw new RangeError("only UTF-8 can be decoded");
  }

  /** @param {ArrayLike<number> | ArrayBuffer} bytes */
  decode(bytes) {
    return fromBase64(new Uint8Array(bytes).toBase64());
  }
}

export const globals = {
  console: { log, debug: log, info: log, warn: log, error: log },
  sleep,
  setTimeout,
  clearTimeout: forget,
  toBase64,
  fromBase64,
  TextEncoder,
  TextDecoder,
};

/**
 * Fixes `Date` and `Math.random`.
 * @param {Replay} replay
 */
export function fixClockAndSeed({ now, seed }) {
  fixedTime = now;
  Date.now = () => fixedTime ?? now;
  globalThis.Date = new Proxy(Date, {
    apply: (RealDate) => new RealDate(RealDate.now()).toString(),
    construct: (RealDate, values, subclass) =>
      Reflect.construct(RealDate, values.length > 0 ? values : [RealDate.now()], subclass),
  });
  Object.assign(globalThis, { performance: { now: () => Date.now() - now } });
  // A counter through MurmurHash3's finalizer.
  Math.random = () => {
    seed = (seed + 0x9e3779b9) | 0;
    let bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

// Reading a property that no promise has would give `undefined`, and a wrong result in silence.
Object.setPrototypeOf(
  Promise.prototype,
  new Proxy(Object.create(Object.prototype), {
    get(target, key, receiver) {
      if (key in target || key === Symbol.isConcatSpreadable) {
        return Reflect.get(target, key, receiver);
      }
      throw new MissingAwait(
        "A promise was used as if it were its value: `await` is missing. " +
          "An array of promises needs `await Promise.all(…)`.",
      );
    },
  }),
);
