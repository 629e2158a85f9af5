// Descriptions of errors, with the line and the likely cause.

import { encode, sample } from "./json.js";

/** Syntax that TypeScript has and JavaScript lacks. */
const TYPESCRIPT = [
  /\b(const|let|var)\s+([\w$]+|\{[^}]*\}|\[[^\]]*\])\s*:/,
  /[(,]\s*[\w$]+\??\s*:\s*[\w$<>[\]| ]+(,[^()]*)?\)\s*(=>|\{|:)/,
  /\)\s*:\s*[\w$<>[\]| ,]+\s*(=>|\{)/,
  /\s(as|satisfies)\s+(any|const|unknown|string|number|boolean|[A-Z{])/,
  /\b(interface|enum)\s+[A-Z]|\btype\s+[A-Z]\w*\s*=/,
  /[\w$]<[\w$[\]|, ]+>\(/,
  /[\w$)\]]![.;,)[]/,
];

/** @type {[RegExp, string][]} */
const MISSING_GLOBALS = [
  [/^Buffer /, "Use toBase64(text) and fromBase64(base64)."],
  [/^(fetch|require|process|XMLHttpRequest) /, "A script reaches nothing but `api`."],
];

const MAX_QUOTE = 120;

/**
 * The latest reply to each kind of call, such as `api.list_users.all`, with the newest last.
 * @type {Map<string, unknown>}
 */
const replies = new Map();

/** A failed call. `status` is the HTTP status, if the API answered. */
export class ApiError extends Error {
  /** @type {number | undefined} */
  status;
}

/** A use of a promise as if it were its value. */
export class MissingAwait extends Error {}

/**
 * Keeps a reply, whose shape may explain a later error.
 * @param {string} call
 * @param {unknown} reply
 */
export function rememberReply(call, reply) {
  replies.delete(call);
  replies.set(call, reply);
}

/**
 * Describes an uncaught error for the author of the script.
 * @param {unknown} error
 * @param {string} script
 * @returns {Thrown}
 */
export function describeError(error, script) {
  if (!(error instanceof Error)) return { message: `The script threw ${encode(error)}.` };
  const lines = script.split("\n");
  // The innermost frame that isn't the prelude's. Code from `eval` is named `<input>`.
  const [, line, column] = /<input>:(\d+)(?::(\d+))?/.exec(error.stack ?? "") ?? [];
  const number = Math.min(Number(line), lines.length);
  const source = lines[number - 1] ?? "";
  const isOurs = error instanceof ApiError || error instanceof MissingAwait;
  const parts = [
    isOurs ? error.message : `${error.name}: ${error.message}`,
    line && `At line ${number}: ${quote(source, Number(column ?? 0))}`,
    hint(error, source),
  ];
  const call = error instanceof TypeError ? misreadCall(source, script) : undefined;
  return {
    message: parts.filter(Boolean).join("\n"),
    misread: call === undefined ? undefined : { call, sample: sample(replies.get(call)) },
  };
}

/**
 * Returns the part of a line around a column.
 * @param {string} line
 * @param {number} column
 * @returns {string}
 */
function quote(line, column) {
  const start = Math.max(0, Math.min(column - MAX_QUOTE / 2, line.length - MAX_QUOTE));
  return line.slice(start, start + MAX_QUOTE).trim();
}

/**
 * @param {Error} error
 * @param {string} line The line that threw.
 * @returns {string | undefined}
 */
function hint(error, line) {
  if (error instanceof SyntaxError) {
    if (/^\s*(import|export)\b/.test(line)) return "A script is a function's body, not a module.";
    if (TYPESCRIPT.some((syntax) => syntax.test(line))) {
      return "This looks like TypeScript. Write plain JavaScript, without types.";
    }
  }
  if (error instanceof ReferenceError) {
    return MISSING_GLOBALS.find(([name]) => name.test(error.message))?.[1];
  }
  return undefined;
}

/**
 * Returns the call whose reply a line reads: one that it makes, or that a variable in it was
 * assigned from, or else the latest.
 * @param {string} line
 * @param {string} script
 * @returns {string | undefined}
 */
function misreadCall(line, script) {
  const names = new Set(line.match(/[\w$]+/g));
  const assignments = [...script.matchAll(/([\w$]+)\s*(?:=|of)\s*\(?(?:await\s+)?(api[\w$.]+)/g)];
  const assigned = assignments.filter(([, name]) => names.has(name)).map(([, , call]) => call);
  const calls = [...replies.keys()];
  const isRead = (/** @type {string} */ call) => line.includes(`${call}(`) || assigned.includes(call);
  return calls.findLast(isRead) ?? calls.at(-1);
}
