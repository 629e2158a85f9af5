// The entry points that ../engine/mod.rs calls.

import { api } from "./api.js";
import { deliver, flush, send } from "./channel.js";
import { describeError } from "./errors.js";
import { files } from "./files.js";
import { fixClockAndSeed, globals } from "./globals.js";
import { decode, encode } from "./json.js";

Object.assign(globalThis, globals, { api, files });

/** @type {string | undefined} */
let script;
/** @type {{value: unknown} | {error: unknown} | undefined} */
let outcome;
/**
 * The reason of each rejected promise that has no handler yet.
 * @type {Map<unknown, unknown>}
 */
const unhandled = new Map();

/**
 * Handles a line from the server: first the script, and then answers.
 * @param {string} line
 * @param {boolean} hasLargeInteger
 */
export function receive(line, hasLargeInteger) {
  const message = decode(line, hasLargeInteger);
  if (script === undefined) start(/** @type {Start} */ (message));
  else deliver(/** @type {Answer} */ (message));
}

/** @param {Start} message */
async function start(message) {
  script = message.script;
  if (message.replay) fixClockAndSeed(message.replay);
  try {
    // An indirect `eval` sees only globals. The script starts on line 1, so that lines match.
    outcome = { value: await globalThis.eval(`(async () => {${script}\n})`)() };
  } catch (error) {
    outcome = { error };
  }
}

/**
 * @param {unknown} promise
 * @param {unknown} reason
 * @param {boolean} isHandled
 */
export function trackRejection(promise, reason, isHandled) {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

/**
 * Sends the script's requests, or its outcome. Calls that were never awaited still finish first.
 * @returns {boolean} Whether the script has ended.
 */
export function endTurn() {
  if (outcome && "error" in outcome) return fail(outcome.error);
  if (flush()) return false;
  for (const reason of unhandled.values()) {
    return fail(reason, "\nNothing caught this error: an `await` is probably missing.");
  }
  if (!outcome) return fail(new Error("the script awaits a promise that nothing will resolve"));
  try {
    send({ returned: encode(outcome.value) ?? null });
    return true;
  } catch (error) {
    return fail(error);
  }
}

/**
 * Ends the script with an uncaught error.
 * @param {unknown} error
 * @param {string} advice
 * @returns {true}
 */
export function fail(error, advice = "") {
  // QuickJS throws null when it has no memory left for an error.
  if (error === null || (error instanceof Error && error.message === "out of memory")) {
    send("outOfMemory");
  } else {
    const { message, misread } = describeError(error, script ?? "");
    send({ threw: { message: (message + advice).toWellFormed(), misread } });
  }
  return true;
}
