"""Every client against every server, mode and transport. `run` beside this file sets it up."""

import argparse
import asyncio
import hashlib
import json
import os
import re
import subprocess
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

Json = dict[str, Any]
# The results of tools/list and tools/call, as the client hands them to its user.
Results = tuple[Json, Json]

parser = argparse.ArgumentParser(description=__doc__)
for option in "toolbox", "render", "github", "npm", "home", "toolbox-url", "key":
    parser.add_argument(f"--{option}")
OPTIONS = parser.parse_args()

# A tool, its arguments, and text that the API replies with only if it got those and the key.
CALLS: dict[str, tuple[str, Json, str]] = {
    "toolbox": ("hash_text", {"text": "abc"}, hashlib.sha256(b"abc").hexdigest()),
    "render": (
        "render_list_deploys",
        {"serviceId": "s", "limit": 3},
        "/services/s/deploys?limit=3",
    ),
    "github": ("issues_get", {"owner": "o", "repo": "r", "issue_number": 7}, "/repos/o/r/issues/7"),
}
SEARCH_TOOLS = {"search_tools", "describe_tools", "reveal_secret"} | {
    f"call_{effect}_tool" for effect in ("read", "write", "destructive")
}


@dataclass
class Task:
    """A call, and its server: a command with its environment, or a URL with its headers."""

    tool: str
    arguments: Json
    command: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)


async def python_sdk(mode: str, task: Task) -> Results:
    async with httpx2.AsyncClient(headers=task.headers, trust_env=False, timeout=60) as http:
        server = (
            streamable_http_client(task.url, http_client=http)
            if task.url
            else StdioServerParameters(command=task.command[0], args=task.command[1:], env=task.env)
        )
        async with Client(server, mode=mode) as client:
            listing = await client.list_tools()
            result = await client.call_tool(task.tool, task.arguments)
    return listing.model_dump(by_alias=True), result.model_dump(by_alias=True)


async def typescript_sdk(version: str, task: Task) -> Results:
    script = f"{OPTIONS.npm}/typescript_sdk.mjs"
    listing, result = await printed("node", script, version, json.dumps(asdict(task)))
    return listing, result


async def inspector(task: Task) -> Results:
    command = [f"{OPTIONS.npm}/node_modules/.bin/mcp-inspector", "--cli"]
    if task.url:
        command += [task.url, *(f"--header={name}: {text}" for name, text in task.headers.items())]
    else:
        command += [*task.command, "--", *(f"-e{name}={text}" for name, text in task.env.items())]
    call = ["--method", "tools/call", "--tool-name", task.tool]
    for name, value in task.arguments.items():
        call += ["--tool-arg", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    return await printed(*command, "--method=tools/list", "--strict"), await printed(
        *command, *call
    )


CLIENTS: dict[str, Callable[[Task], Awaitable[Results]]] = {
    "TypeScript 1": partial(typescript_sdk, "1"),
    "TypeScript 2": partial(typescript_sdk, "2"),
    "Python": partial(python_sdk, "auto"),
    "Python with initialize": partial(python_sdk, "legacy"),
    "Inspector": inspector,
}


async def check(name: str, program: str, api: str, mode: str) -> None:
    tool, arguments, expected = CALLS[name]
    command = [program, "--base-url", api, "--expose", mode]
    manifest = (await printed(*command, "manifest"))["tools"]
    if mode == "list":
        names = {entry["name"] for entry in manifest} | {"list_toolsets", "reveal_secret"}
        call = Task(tool, arguments)
    else:
        names = {entry["name"] for entry in manifest if entry["method"] is None} | SEARCH_TOOLS
        call = Task("call_read_tool", {"name": tool, "arguments": arguments})

    env = {f"{name.upper()}_API_KEY": OPTIONS.key, f"{name.upper()}_MCP_LOG": "off"}
    with serving(command) as url:
        tasks = {
            "stdio": replace(call, command=command, env=env),
            "HTTP": replace(call, url=url, headers={"Authorization": f"Bearer {OPTIONS.key}"}),
        }
        for transport, task in tasks.items():
            where = f"{name}, {mode} mode, {transport}"
            results = await asyncio.gather(*(client(task) for client in CLIENTS.values()))
            for client, (listing, result) in zip(CLIENTS, results):
                differing = names ^ {entry["name"] for entry in listing["tools"]}
                assert not differing, f"{where}: {client} is wrong about {differing}"
                is_right = not result.get("isError") and expected in result["content"][0]["text"]
                assert is_right, f"{where}: {client} got {result}"
            print(
                f"{where}: {len(CLIENTS)} clients list {len(names)} tools and call one.", flush=True
            )


async def printed(*command: str) -> Any:
    env = {"PATH": os.environ["PATH"], "HOME": OPTIONS.home}
    run = partial(subprocess.run, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    done = await asyncio.to_thread(run, command, env=env, timeout=120)
    assert done.returncode == 0, f"{command}\n{done.stdout[:2000]}\n{done.stderr}"
    return json.loads(done.stdout)


@contextmanager
def serving(command: list[str]) -> Iterator[str]:
    command = [*command, "--http", "0"]
    with subprocess.Popen(command, env={}, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            line = server.stderr.readline()
            url = re.search(r"http://[\d.:]+/mcp", line)
            assert url, line
            yield url[0]
        finally:
            server.kill()


class Echo(BaseHTTPRequestHandler):
    """Stands in for Render and GitHub."""

    def do_GET(self) -> None:
        self.send_response(200 if self.headers["Authorization"] == f"Bearer {OPTIONS.key}" else 401)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"asked": self.path}).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


async def main() -> None:
    echo = ThreadingHTTPServer(("127.0.0.1", 0), Echo)
    threading.Thread(target=echo.serve_forever, daemon=True).start()
    for name in CALLS:
        api = OPTIONS.toolbox_url if name == "toolbox" else f"http://127.0.0.1:{echo.server_port}"
        if program := getattr(OPTIONS, name):
            for mode in "list", "search":
                await check(name, program, api, mode)


asyncio.run(main())
