// The built Worker under workerd. ci/worker builds it, starts the toolbox and runs this.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

const { TOOLBOX_URL, TOOLBOX_KEY, PATH } = process.env;

async function startWorker(API_URL) {
  const flags = ["--socket-addr", "http=127.0.0.1:0", "--control-fd", "3"];
  const workerd = spawn("workerd", ["serve", "workerd.capnp", ...flags], {
    env: { PATH, API_URL },
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  after(() => workerd.kill("SIGKILL"));
  const [listening] = await once(workerd.stdio[3], "data");
  return `http://127.0.0.1:${JSON.parse(listening).port}/mcp`;
}

let script = [];
const received = [];
const scripted = createServer(async (request, response) => {
  received.push({ headers: request.headers, body: await text(request) });
  const [status, headers, body] = script.shift();
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(body);
});
await once(scripted.listen(0, "127.0.0.1").unref(), "listening");

const overToolbox = await startWorker(TOOLBOX_URL);
const overScript = await startWorker(`http://127.0.0.1:${scripted.address().port}`);

async function post(method, params, { url = overToolbox, headers } = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", "x-api-key": TOOLBOX_KEY, ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  return { status: response.status, ...(await response.json()) };
}

// A request of protocol 2026-07-28, from a client that can ask its user.
function ask(method, params = {}, { url, headers } = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "0" },
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  const repeated = { "mcp-protocol-version": "2026-07-28", "mcp-method": method };
  if (params.name) repeated["mcp-name"] = params.name;
  return post(method, { ...params, _meta }, { url, headers: { ...repeated, ...headers } });
}

async function call(name, args, options) {
  const { result } = await ask("tools/call", { name, arguments: args }, options);
  return { isError: result.isError ?? false, text: result.content[0].text };
}

test("it lists and calls tools", async () => {
  assert.ok((await ask("server/discover")).result.supportedVersions.includes("2026-07-28"));
  assert.ok((await ask("tools/list")).result.tools.some((tool) => tool.name === "hash_text"));
  assert.match((await call("hash_text", { text: "abc" })).text, /ba7816bf8f01cfea/);
});

test("it serves clients that open with initialize", async () => {
  const clientInfo = { name: "test", version: "0" };
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
  assert.equal((await post("initialize", hello)).result.protocolVersion, "2025-06-18");
  const body = JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" });
  assert.equal((await fetch(overToolbox, { method: "POST", body })).status, 202);
  const { result } = await post("tools/call", { name: "hash_text", arguments: { text: "abc" } });
  assert.match(result.content[0].text, /ba7816bf8f01cfea/);
});

test("the API gets each caller's own key", async () => {
  const keys = [TOOLBOX_KEY, "another-key", "", TOOLBOX_KEY];
  const calls = keys.map((key) => call("list_pastes", {}, { headers: { "x-api-key": key } }));
  const results = await Promise.all(calls);
  assert.deepEqual(
    results.map((it) => it.isError),
    [false, true, true, false],
  );
  assert.match(results[1].text, /401/);
});

test("wrong arguments are refused", async () => {
  assert.match((await call("hash_text", { txet: "abc" })).text, /Did you mean `text`/);
});

test("a delete waits for the user's confirmation", async () => {
  const { id } = JSON.parse((await call("create_paste", { content: "x" })).text);
  const params = { name: "delete_paste", arguments: { id } };
  const { requestState } = (await ask("tools/call", params)).result;
  assert.equal((await call("get_paste", { id })).isError, false);

  const inputResponses = { confirm: { action: "accept", content: { confirm: true } } };
  await ask("tools/call", { ...params, requestState, inputResponses });
  assert.match((await call("get_paste", { id })).text, /404/);
});

test("requests that aren't right are turned away", async () => {
  assert.equal(
    (await ask("tools/list", {}, { headers: { origin: "https://example.com" } })).status,
    403,
  );
  assert.equal((await ask("tools/list", {}, { headers: { "mcp-method": "ping" } })).status, 400);
  assert.equal((await ask("no/such")).status, 404);
  assert.equal((await fetch(overToolbox)).status, 405);
  assert.equal((await fetch(overToolbox, { method: "POST", body: "{" })).status, 400);
  assert.equal(
    (await fetch(overToolbox, { method: "POST", body: " ".repeat(5 << 20) })).status,
    413,
  );
});

test("it retries, and reads a compressed reply", async () => {
  script = [[503], [200, { "content-encoding": "gzip" }, gzipSync("[1]")]];
  assert.deepEqual(await call("list_pastes", {}, { url: overScript }), {
    isError: false,
    text: "[1]",
  });
});

test("a write goes out whole, and a redirect doesn't turn it into a read", async () => {
  script = [[302, { location: "/elsewhere" }]];
  const result = await call("create_paste", { content: "x" }, { url: overScript });
  assert.ok(result.isError);
  assert.match(result.text, /\/elsewhere/);
  const { headers, body } = received.at(-1);
  assert.equal(headers["content-length"], String(body.length));
});
