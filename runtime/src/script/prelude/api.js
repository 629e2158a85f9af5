// `api.TOOL(arguments)`, `api.TOOL.all(arguments)` and `api.TOOL.items(arguments)`.

import { request } from "./channel.js";
import { ApiError, MissingAwait, rememberReply } from "./errors.js";
import { SAMPLED_ITEMS, encodeArguments } from "./json.js";

/** What a placeholder turns into as text. ../rehearsal.rs looks for it in arguments. */
const PLACEHOLDER_TEXT = "[toolmill:unknown until the script runs]";

/**
 * The reply to a call that a rehearsal held back. Each of its properties is a placeholder too, so
 * that the script can go on to its later calls.
 * @type {unknown}
 */
const placeholder = new Proxy(() => {}, {
  apply: () => placeholder,
  get(_, key) {
    if (key === "then" || key === Symbol.asyncIterator) return undefined;
    if (key === Symbol.iterator) return () => [placeholder].values();
    if (key === "toJSON" || key === Symbol.toPrimitive) return () => PLACEHOLDER_TEXT;
    return placeholder;
  },
  set: () => true,
});

/** Properties that throw where the result of `items` is taken for an array. */
const NO_ARRAY = Object.fromEntries(
  ["0", "length", "filter", "find", "forEach", "map", "toJSON", Symbol.iterator].map((key) => {
    const get = () => {
      throw new MissingAwait("`items` needs `for await`. For an array, use `await api.TOOL.all`.");
    };
    return [key, { get }];
  }),
);

let lastList = 0;

/** Any name is accepted here. The server knows the tools, and offers the nearest names. */
export const api = new Proxy(
  {},
  { get: (_, name) => (typeof name === "string" && name !== "then" ? tool(name) : undefined) },
);

/**
 * Returns the function that calls a tool.
 * @param {string} name
 */
function tool(name) {
  // Each call makes its error before it waits, while the stack still has the script's line.
  const whole = async (/** @type {unknown} */ args) => {
    const answer = await call(name, argumentsText(args), null, new ApiError());
    if (answer.held) return placeholder;
    const reply = answer.bytes === undefined ? answer.value : Uint8Array.fromBase64(answer.bytes);
    rememberReply(`api.${name}`, reply);
    return reply;
  };
  const all = async (/** @type {unknown} */ args) => {
    const list = [];
    for await (const page of pages(name, argumentsText(args), new ApiError())) list.push(page);
    const items = list.flat();
    rememberReply(`api.${name}.all`, items.slice(0, SAMPLED_ITEMS));
    return items;
  };
  const items = (/** @type {unknown} */ args) =>
    Object.defineProperties(each(name, pages(name, argumentsText(args), new ApiError())), NO_ARRAY);
  return Object.assign(whole, { all, items });
}

/**
 * @param {unknown} args
 * @returns {string}
 */
function argumentsText(args) {
  return encodeArguments(args ?? {}) ?? "null";
}

/**
 * @param {string} name
 * @param {AsyncIterable<unknown[]>} list
 * @returns {AsyncGenerator<unknown>}
 */
async function* each(name, list) {
  for await (const page of list) {
    if (page.length > 0) rememberReply(`api.${name}.items`, page[0]);
    for (const item of page) yield item;
  }
}

/**
 * Yields the items of each page. A page is fetched only when it is asked for.
 * @param {string} name
 * @param {string} args
 * @param {ApiError} error
 * @returns {AsyncGenerator<unknown[]>}
 */
async function* pages(name, args, error) {
  const list = ++lastList;
  let answer;
  do {
    answer = await call(name, args, list, error);
    if (!answer.held) yield /** @type {unknown[]} */ (answer.value);
  } while (answer.hasMore);
}

/**
 * @param {string} name
 * @param {string} args
 * @param {number | null} list The list whose next page is wanted, if one is.
 * @param {ApiError} error What to throw, once filled in, if the call fails.
 * @returns {Promise<Answer>}
 */
function call(name, args, list, error) {
  return new Promise((resolve, reject) => {
    request("call", { tool: name.toWellFormed(), arguments: args, list }, (answer) => {
      if (!answer.error) return resolve(answer);
      error.message = answer.error.message;
      error.status = answer.error.status ?? undefined;
      reject(error);
    });
  });
}
