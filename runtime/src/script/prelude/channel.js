// Requests to the server, and their answers.

const { stringify } = JSON;
const write = sendToServer;

/** @type {Map<number, (answer: Answer) => void>} */
const pending = new Map();
/** @type {string[]} */
const outbox = [];
let lastId = 0;

/**
 * Sends a message at once.
 * @param {unknown} message
 */
export function send(message) {
  write(stringify(message));
}

/**
 * Queues a request and returns its id. It goes out when the script next waits, so a loop that
 * never does so sends nothing.
 * @param {"call" | "sleep"} kind
 * @param {object} fields
 * @param {(answer: Answer) => void} onAnswer
 * @returns {number}
 */
export function request(kind, fields, onAnswer) {
  const id = ++lastId;
  pending.set(id, onAnswer);
  outbox.push(stringify({ [kind]: { id, ...fields } }));
  return id;
}

/**
 * Stops waiting for an answer.
 * @param {number} id
 */
export function forget(id) {
  pending.delete(id);
}

/** @param {Answer} answer */
export function deliver(answer) {
  const onAnswer = pending.get(answer.id);
  pending.delete(answer.id);
  onAnswer?.(answer);
}

/**
 * Sends the queued requests.
 * @returns {boolean} Whether any answer is awaited.
 */
export function flush() {
  if (outbox.length > 0) write(outbox.splice(0).join("\n"));
  return pending.size > 0;
}
