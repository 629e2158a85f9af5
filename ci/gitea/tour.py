"""tour.py SERVER GITEA_URL FILE: uses a real Gitea through MCP, with the official Python SDK.

It writes each reply in JSON to FILE, as a line `[TOOL, REPLY]`.
"""

import asyncio
import base64
import json
import os
import re
import sys
import tempfile
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters, types

KEY = os.environ["GITEA_API_KEY"]
NOTE = "Grüße, 100% sure & done.\n"
ATTACHMENT = bytes(range(256)) + b"\r\n--\r\n"
# The server's --files.
FOLDER = tempfile.TemporaryDirectory()

# What a model might search for, to find each tool.
QUERIES = {
    "create_current_user_repo": "create repository",
    "repo_create_file": "create file",
    "repo_get_raw_file": "get raw file",
    "repo_get_contents": "get directory contents",
    "issue_create_label": "create label",
    "issue_create_issue": "create issue",
    "issue_create_issue_attachment": "attach file to issue",
    "issue_list_issues": "list repository issues",
    "repo_get_archive": "download repository archive",
    "repo_delete": "delete repository",
    "repo_get": "get repository",
}


@dataclass
class User:
    """Answers the server's requests for confirmation."""

    agrees: bool = False
    questions: list[str] = field(default_factory=list)

    async def answer(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        self.questions.append(params.message)
        if self.agrees:
            return types.ElicitResult(action="accept", content={"confirm": True})
        return types.ElicitResult(action="decline")


@dataclass
class Model:
    """Calls tools as the mode wants: by name, or through search and the tool for their effect."""

    client: Client
    mode: str
    replies: list[str]

    async def attempt(self, tool: str, /, **arguments: Any) -> types.CallToolResult:
        if self.mode == "list":
            return await self.client.call_tool(tool, arguments)
        hits = texts(await self.client.call_tool("search_tools", {"query": QUERIES[tool]}))[0]
        hit = re.search(rf"^{tool} \[(\w+)\]", hits, re.MULTILINE)
        assert hit, f"{QUERIES[tool]!r} doesn't find {tool}:\n{hits}"
        call = {"name": tool, "arguments": arguments}
        return await self.client.call_tool(f"call_{hit[1]}_tool", call)

    async def call(self, tool: str, /, **arguments: Any) -> list[str]:
        result = await self.attempt(tool, **arguments)
        assert not result.is_error, texts(result)
        reply = texts(result)[0]
        if reply.startswith(("{", "[")) and "save_to" not in arguments:
            self.replies.append(json.dumps([tool, json.loads(reply)]))
        return texts(result)

    async def read(self, tool: str, /, **arguments: Any) -> Any:
        return json.loads((await self.call(tool, **arguments))[0])


async def tour(model: Model, user: User, gitea: str) -> None:
    created = await model.read(
        "create_current_user_repo", name="tour", private=True, auto_init=True
    )
    assert created["private"]
    repo = {"owner": created["owner"]["login"], "repo": "tour"}

    path = "docs/notes/first #1.md"
    await model.call("repo_create_file", **repo, filepath=path, content=encoded(NOTE.encode()))
    folder = await model.read("repo_get_contents", **repo, filepath="docs/notes")
    assert [entry["path"] for entry in folder] == [path]
    assert (await model.call("repo_get_raw_file", **repo, filepath=path))[0] == NOTE

    label = await model.read("issue_create_label", **repo, name="bug", color="#ee0701")
    issue = await model.read("issue_create_issue", **repo, title="issue 1", labels=[label["id"]])
    assert [it["name"] for it in issue["labels"]] == ["bug"]
    attached = await model.read(
        "issue_create_issue_attachment",
        **repo,
        index=issue["number"],
        attachment=encoded(ATTACHMENT),
        attachment_filename="trace.zip",
    )
    assert attached["name"] == "trace.zip"
    assert download(f"{gitea}/attachments/{attached['uuid']}") == ATTACHMENT

    large = Path(FOLDER.name, "dump.zip")
    large.write_bytes(ATTACHMENT * 4000)
    attached = await model.read(
        "issue_create_issue_attachment", **repo, index=issue["number"], attachment="file:dump.zip"
    )
    assert attached["name"] == large.name
    assert download(f"{gitea}/attachments/{attached['uuid']}") == large.read_bytes()

    saved = await model.read(
        "repo_get_archive", **repo, archive="main.zip", save_to=f"{model.mode}.zip"
    )
    archive = download(f"{gitea}/api/v1/repos/{repo['owner']}/tour/archive/main.zip")
    assert Path(FOLDER.name, saved["path"]).read_bytes() == archive

    for number in range(2, 6):
        await model.call("issue_create_issue", **repo, title=f"issue {number}")
    pages, page = [], repo | {"limit": 2}
    while page:
        reply, *notes = await model.call("issue_list_issues", **page)
        pages.append([it["number"] for it in json.loads(reply)])
        following = re.search(r"^Next: ({.*})", "\n".join(notes), re.MULTILINE)
        call = json.loads(following[1]) if following else {}
        page = call.get("arguments", call)
    assert pages == [[5, 4], [3, 2], [1]], pages

    assert (await model.attempt("repo_delete", **repo)).is_error
    await model.call("repo_get", **repo)
    user.agrees = True
    await model.call("repo_delete", **repo)
    assert "404" in texts(await model.attempt("repo_get", **repo))[0]
    request = f"DELETE {gitea}/api/v1/repos/{repo['owner']}/tour"
    assert [request in it and KEY not in it for it in user.questions] == [True, True]


def texts(result: types.CallToolResult) -> list[str]:
    return [block.text for block in result.content if isinstance(block, types.TextContent)]


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def download(url: str) -> bytes:
    request = urllib.request.Request(url, headers={"Authorization": f"token {KEY}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return bytes(reply.read())


async def main(program: str, gitea: str) -> list[str]:
    replies: list[str] = []
    for mode in "list", "search":
        flags = ["--base-url", f"{gitea}/api/v1", "--expose", mode, "--log", "off"]
        flags += ["--files", FOLDER.name]
        server = StdioServerParameters(command=program, args=flags, env={"GITEA_API_KEY": KEY})
        user = User()
        async with Client(server, elicitation_callback=user.answer) as client:
            tools = (await client.list_tools()).tools
            await tour(Model(client, mode, replies), user, gitea)
        print(f"Gitea in {mode} mode, {len(tools)} tools listed: every step passed.")
    return replies


Path(sys.argv[3]).write_text("\n".join(asyncio.run(main(*sys.argv[1:3]))))
