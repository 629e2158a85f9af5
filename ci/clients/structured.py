"""structured.py PROGRAM NPM_FOLDER: the official SDKs accept every kind of structured result.

Each SDK validates `structuredContent` against the tool's `outputSchema`, and fails the call if it
doesn't match. PROGRAM is the toolbox's server, here in front of an API that sends anything.
"""

import asyncio
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from mcp import Client, StdioServerParameters

Json = dict[str, Any]
JSON = "application/json"
PASTE = {"id": 1, "content": "a"}

# What the API sends, by `id` or `limit`: the status, the media type and the body.
REPLIES: dict[int, tuple[int, str, str]] = {
    1: (200, JSON, json.dumps(PASTE)),
    2: (200, JSON, json.dumps([PASTE])),
    3: (200, JSON, json.dumps([{"id": n, "content": "a" * 900} for n in range(100)])),
    4: (204, JSON, ""),
    5: (200, "text/plain", "Hello"),
    6: (200, JSON, json.dumps({"id": 1, "password": "hunter2-hunter2"})),
    7: (200, JSON, json.dumps({"id": "one", "labels": [None], "language": "new", "more": 1})),
}
# The kind of reply, the tool, its arguments, and text that the structured content must hold.
CASES: list[tuple[str, str, Json, str]] = [
    ("object", "get_paste", {"id": 1}, '"content": "a"'),
    ("array", "list_pastes", {"limit": 2}, '"result": [{'),
    ("cut", "list_pastes", {"limit": 3}, "[toolmill:cut"),
    ("narrowed", "get_paste", {"id": 1, "reply_fields": ["id"]}, '{"id": 1}'),
    ("empty", "get_paste", {"id": 4}, '{"result": null}'),
    ("text", "get_paste", {"id": 5}, '{"result": "Hello"}'),
    ("sealed", "get_paste", {"id": 6}, "[toolmill:secret:"),
    ("with wrong types", "get_paste", {"id": 7}, '"id": "one"'),
    ("array for an object", "get_paste", {"id": 2}, '"result": [{'),
    ("object for an array", "list_pastes", {"limit": 1}, '"content": "a"'),
]


class Api(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status, media_type, body = REPLIES[int(self.path[-1])]
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def check(client: str, case: tuple[str, str, Json, str], listing: Json, result: Json) -> None:
    kind, tool, _, expected = case
    listed = next(entry for entry in listing["tools"] if entry["name"] == tool)
    assert listed.get("outputSchema"), f"{client}: {tool} has no output schema"
    content = json.dumps(result.get("structuredContent"))
    assert not result.get("isError") and expected in content, f"{client}, {kind}: {result}"


async def python_sdk(mode: str, command: list[str], env: dict[str, str]) -> None:
    server = StdioServerParameters(command=command[0], args=command[1:], env=env)
    async with Client(server, mode=mode) as client:
        listing = (await client.list_tools()).model_dump(by_alias=True)
        for case in CASES:
            result = await client.call_tool(case[1], case[2])
            check(f"Python, {mode}", case, listing, result.model_dump(by_alias=True))


async def typescript_sdk(version: str, script: str, command: list[str], env: dict[str, str]) -> None:
    for case in CASES:
        task = json.dumps({"command": command, "env": env, "tool": case[1], "arguments": case[2]})
        node = await asyncio.create_subprocess_exec(
            "node", script, version, task, stdout=asyncio.subprocess.PIPE
        )
        printed, _ = await node.communicate()
        assert node.returncode == 0, f"TypeScript {version} failed a call: {case[0]}"
        check(f"TypeScript {version}", case, *json.loads(printed))


async def main(program: str, npm_folder: str) -> None:
    api = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    command = [program, "--base-url", f"http://127.0.0.1:{api.server_port}", "--structured-output"]
    env = {"TOOLBOX_API_KEY": "key-for-the-api", "TOOLBOX_MCP_LOG": "off"}
    for mode in "auto", "legacy":
        await python_sdk(mode, command, env)
    for version in "1", "2":
        await typescript_sdk(version, f"{npm_folder}/typescript_sdk.mjs", command, env)
    print(f"Structured output: 4 clients accept {len(CASES)} kinds of reply.")


asyncio.run(main(*sys.argv[1:]))
