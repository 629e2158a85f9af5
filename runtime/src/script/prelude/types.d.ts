// The messages of ../protocol.rs, and what the engine has beyond TypeScript's standard library.

/** The clock and the random seed, fixed so that a run repeats its rehearsal. */
interface Replay {
  now: number;
  seed: number;
}

/** The server's first message. */
interface Start {
  script: string;
  replay: Replay | null;
}

/** The server's answer to a call or a sleep. */
interface Answer {
  id: number;
  value?: unknown;
  hasMore?: boolean;
  bytes?: string;
  held?: true;
  error?: { message: string; status: number | null };
}

/** An uncaught error. */
interface Thrown {
  message: string;
  /** The call whose reply the script may have misread, and a sample of that reply as JSON. */
  misread?: { call: string; sample: string };
}

/** Writes a line to the server. It is removed before the script starts. */
declare function sendToServer(line: string): void;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;

interface JSON {
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source?: string }) => unknown,
  ): unknown;
  rawJSON(text: string): unknown;
}

interface Uint8Array {
  toBase64(): string;
}

interface Uint8ArrayConstructor {
  fromBase64(base64: string): Uint8Array;
}
