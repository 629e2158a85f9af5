// typescript_sdk.mjs VERSION TASK: lists the tools and calls one, and prints both results as JSON.

const [version, text] = process.argv.slice(2);
const { command, env, url, headers, tool, arguments: args } = JSON.parse(text);

const modules = {
  1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  2: ["client", "client/stdio"],
}[version];
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

// Version 1 opens with `initialize`, so version 2 is held to the protocol that has none.
const options = version === "2" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "matrix", version: "0" }, options);
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
    : new StdioClientTransport({ command: command[0], args: command.slice(1), env }),
);
console.log(
  JSON.stringify([
    await client.listTools(),
    await client.callTool({ name: tool, arguments: args }),
  ]),
);
await client.close();
