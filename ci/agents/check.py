"""Drives each agent over stdio and HTTP. `run` beside this file sets it up."""

import argparse
import json
import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from agents import AGENTS, Agent, Session
from mocks import Request, Response, serving
from model import Call, Model

KEY = "key-that-the-shell-exports"

PASTE = {"id": 1, "content": "An object", "labels": []}
FILES = [{"id": 1, "name": "first.txt"}, {"id": 2, "name": "second.txt"}]
# A page of fifty is over any budget, even with its strings shortened.
PASTES = [{"id": id, "labels": [f"label-{n}" for n in range(150)]} for id in range(1, 201)]

CALLS = {
    "object": Call("get_paste", {"id": 1}),
    "array": Call("list_files", {}),
    "number": Call("get_paste_text", {"id": 1}),
    "cut page": Call("list_pastes", {"limit": 50}),
    "next page": Call("list_pastes", None),
    "write": Call("create_paste", {"content": "Written"}),
    "approved delete": Call("delete_file", {"id": 1}),
    "unapproved delete": Call("delete_paste", {"id": 1}),
}


@dataclass
class Api:
    """Stands in for the toolbox."""

    requests: list[Request] = field(default_factory=list)

    def respond(self, request: Request) -> Response:
        self.requests.append(request)
        url = urlsplit(request.path)
        match request.method, url.path:
            case "GET", "/pastes/1":
                return Response(json.dumps(PASTE))
            case "GET", "/files":
                return Response(json.dumps(FILES))
            case "GET", "/pastes/1/text":
                return Response("271828", media_type="text/plain")
            case "GET", "/pastes":
                limit = int(parse_qs(url.query)["limit"][0])
                link = f'</pastes?limit={limit}&after={limit}>; rel="next"'
                return Response(json.dumps(PASTES[:limit]), headers={"Link": link})
            case "POST", "/pastes":
                return Response(json.dumps({"id": 201, **request.body}), status=201)
            case "DELETE", _:
                return Response(status=204)
        return Response("{}", status=404)


def check(program: str, agent: Agent, transport: str) -> None:
    api = Api()
    model = Model(list(CALLS.values()), agent.prefix)
    can_be_asked = transport in agent.can_be_asked_over
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        env = {"PATH": os.environ["PATH"], "HOME": home, "TOOLBOX_API_KEY": KEY}
        flags = ["--base-url", stack.enter_context(serving(api.respond))]
        if transport == "http":
            flags += ["--http", str(free_port())]
        command = [program, "client-config", agent.name, *flags]
        setup = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        assert ("own prompt" in setup.stderr) != can_be_asked, setup.stderr
        if transport == "http":
            # The notes name the flags that the server should be started with.
            flags += " ".join(re.findall(r"`(--.*?)`", setup.stderr)).split()
            stack.enter_context(listening([program, *flags]))

        approved = {call.tool for step, call in CALLS.items() if step != "unapproved delete"}
        model_url = stack.enter_context(serving(model.respond))
        output = agent.run(Session(Path(home), env, setup.stdout, model_url, approved))

    assert len(model.results) == len(CALLS), f"The agent stopped early:\n{output}"
    check_results(dict(zip(CALLS, model.results)), can_be_asked)
    check_requests(api.requests, can_be_asked)


def check_results(results: dict[str, str], can_be_asked: bool) -> None:
    """Checks what the model was handed."""
    assert first_json(results["object"]) == PASTE, results["object"]
    assert first_json(results["array"]) == FILES, results["array"]
    assert first_json(results["number"]) == 271828, results["number"]
    assert first_json(results["write"]) == {"id": 201, "content": "Written"}, results["write"]

    # The server cut the page and said how to go on, and the agent cut nothing more.
    items = []
    for result in results["cut page"], results["next page"]:
        page = first_json(result)
        assert isinstance(page, list) and "[toolmill:cut" in page[-1], result[-2000:]
        objects = [item for item in page if isinstance(item, dict)]
        assert objects, result[-2000:]
        items += objects
    assert items == PASTES[: len(items)], [item["id"] for item in items]

    # With no user there, an agent that can be asked cancels the server's question.
    result = results["approved delete"]
    assert ("othing was sent" if can_be_asked else "204") in result, result
    # The agent itself refuses, since it can't show its prompt.
    result = results["unapproved delete"]
    assert re.search("permission|approval|not found", result), result


def check_requests(requests: list[Request], can_be_asked: bool) -> None:
    """Checks what the API received."""
    expected = [
        ("GET", "/pastes/1", None),
        ("GET", "/files", None),
        ("GET", "/pastes/1/text", None),
        ("GET", "/pastes?limit=50", None),
        ("GET", "/pastes?limit=50", None),
        ("POST", "/pastes", {"content": "Written"}),
        *([] if can_be_asked else [("DELETE", "/files/1", None)]),
    ]
    assert [(sent.method, sent.path, sent.body) for sent in requests] == expected, requests
    assert all(sent.authorization == f"Bearer {KEY}" for sent in requests), requests


def first_json(result: str) -> object:
    """Returns the first line that is JSON. Agents put lines of their own around a result."""
    for line in result.splitlines():
        try:
            return json.loads(line)
        except ValueError:
            continue
    return None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
        return port


@contextmanager
def listening(command: list[str]) -> Iterator[None]:
    with subprocess.Popen(command, env={}, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            line = server.stderr.readline()
            assert "listening" in line, line
            yield
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the toolbox's generated server")
    parser.add_argument("agents", nargs="*", help="only these agents")
    options = parser.parse_args()
    if unknown := set(options.agents) - {agent.name for agent in AGENTS}:
        parser.error(f"unknown agents: {unknown}")
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "There is more than loopback."

    for agent in AGENTS:
        if agent.name in options.agents or not options.agents:
            for transport in "stdio", "http":
                print(f"{agent.name} over {transport}: ", end="", flush=True)
                check(options.program, agent, transport)
                print(f"{len(CALLS)} calls end as they should.")


if __name__ == "__main__":
    main()
