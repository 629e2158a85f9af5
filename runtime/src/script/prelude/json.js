// JSON in both directions, with every integer exact.

const { parse, stringify, rawJSON } = JSON;

export const SAMPLED_ITEMS = 10;

/**
 * Parses JSON, with a BigInt for each integer that a number can't hold.
 * @param {string} text
 * @param {boolean} hasLargeInteger Whether the reviver is needed. It more than doubles the time.
 * @returns {unknown}
 */
export function decode(text, hasLargeInteger) {
  if (!hasLargeInteger) return parse(text);
  return parse(text, (_, value, { source = "" }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : value,
  );
}

/**
 * Returns the JSON of a value that a script returns or logs.
 * @param {unknown} value
 * @returns {string | undefined}
 */
export function encode(value) {
  return stringify(value, (_, part) => plain(part));
}

/**
 * Returns the JSON of a value with its shape and little of its data.
 * @param {unknown} value
 * @returns {string}
 */
export function sample(value) {
  return stringify(value, (_, part) => {
    if (typeof part === "string" || part instanceof Uint8Array) return "";
    return Array.isArray(part) ? part.slice(0, SAMPLED_ITEMS) : part;
  });
}

/**
 * Returns the JSON of a call's arguments. Throws on a number that would arrive changed.
 * @param {unknown} value
 * @returns {string}
 */
export function encodeArguments(value) {
  return stringify(value, function (key, part) {
    const original = this[key];
    if (typeof part === "number" && !Number.isFinite(part)) {
      throw new RangeError(`\`${key}\` is ${part}`);
    }
    if (Number.isInteger(part) && !Number.isSafeInteger(part) && Math.abs(part) <= 2 ** 64) {
      throw new RangeError(`\`${key}\` is over 2^53 and may be rounded: write a BigInt, as in 123n`);
    }
    if (typeof original === "bigint" && (original >= 2n ** 64n || original < -(2n ** 63n))) {
      throw new RangeError(`\`${key}\` doesn't fit in 64 bits`);
    }
    return plain(part);
  });
}

/**
 * Converts the built-in types that JSON would show as `{}`.
 * @param {unknown} value
 * @returns {unknown}
 */
function plain(value) {
  if (typeof value !== "object") return value;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set || value instanceof Iterator) return [.../** @type {Set<unknown>} */ (value)];
  if (value instanceof Uint8Array) return value.toBase64();
  if (value instanceof Error) return { ...value, message: value.message };
  return value;
}

// The script's own `JSON.stringify` gains from this as well.
Object.defineProperty(BigInt.prototype, "toJSON", {
  /** @this {bigint} */
  value() {
    return rawJSON(String(this));
  },
});
