// `files`: the folder that `--files` names.

import { api } from "./api.js";
import { globals } from "./globals.js";

const tools = /** @type {Record<string, (args: unknown) => Promise<unknown>>} */ (api);

export const files = {
  /**
   * Returns a file's text, or its bytes if it isn't UTF-8.
   * @param {string} path
   */
  read: (path) => tools["files.read"]({ path }),
  /**
   * Creates a file. Nothing is overwritten.
   * @param {string} path
   * @param {string | Uint8Array} data
   */
  write: (path, data) => tools["files.write"]({ content: globals.toBase64(data), save_to: path }),
  /**
   * Returns the names in a folder. Those of folders end in `/`.
   * @param {string} path
   */
  list: (path = "") => tools["files.list"]({ path }),
};
