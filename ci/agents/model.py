"""A model that makes a fixed list of tool calls, one a turn, in each vendor's streaming API."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from mocks import Json, Request, Response


@dataclass
class Call:
    tool: str
    # `None` stands for those that the last result gave for the next page.
    arguments: Json | None


@dataclass
class Model:
    calls: list[Call]
    # What the agent puts before a tool's name.
    prefix: str
    # The text that the agent has handed back for each call so far.
    results: list[str] = field(default_factory=list)

    def respond(self, request: Request) -> Response:
        path = request.path.partition("?")[0]
        if path.endswith("/messages"):
            events = self.anthropic(request.body)
        elif path.endswith("/responses"):
            events = self.openai(request.body)
        elif path.endswith(":streamGenerateContent"):
            events = self.gemini(request.body)
        else:
            return Response("{}", status=404)
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        return Response(stream, media_type="text/event-stream")

    def next_call(self, request: Json, results: list[Any]) -> Call | None:
        # A request without tools is a side task, such as giving the conversation a title.
        if not request.get("tools"):
            return None
        self.results = [text_of(result) for result in results]
        if len(results) == len(self.calls):
            return None
        call = self.calls[len(results)]
        if call.arguments is not None:
            return call
        line = re.search(r"^Next: (.*)", self.results[-1], re.MULTILINE)
        return Call(call.tool, json.loads(line[1])) if line else None

    def call_id(self) -> str:
        return f"call_{len(self.results)}"

    def anthropic(self, request: Json) -> list[Json]:
        contents = (message["content"] for message in request["messages"])
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        results = [block["content"] for block in blocks if block["type"] == "tool_result"]
        start: Json
        if call := self.next_call(request, results):
            name = self.prefix + call.tool
            start = {"type": "tool_use", "id": self.call_id(), "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        else:
            start = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": "Done."}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"message_{len(results)}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": usage,
        }
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": start},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]

    def openai(self, request: Json) -> list[Json]:
        outputs = [item for item in request["input"] if item.get("type") == "function_call_output"]
        item: Json
        if call := self.next_call(request, [output["output"] for output in outputs]):
            item = {
                "type": "function_call",
                "call_id": self.call_id(),
                "namespace": self.prefix,
                "name": call.tool,
                "arguments": json.dumps(call.arguments),
            }
        else:
            content = [{"type": "output_text", "text": "Done."}]
            item = {"type": "message", "role": "assistant", "content": content}
        response = {"id": f"response_{len(outputs)}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]

    def gemini(self, request: Json) -> list[Json]:
        parts = [part for content in request["contents"] for part in content["parts"]]
        responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
        results = [list(response["response"].values()) for response in responses]
        part: Json = {"text": "Done."}
        if call := self.next_call(request, results):
            part = {"functionCall": {"name": self.prefix + call.tool, "args": call.arguments}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return [{"candidates": [candidate]}]


def text_of(result: Any) -> str:
    """Returns the text of a tool's result, which is a string, a block or a list of those."""
    if isinstance(result, list):
        return "\n".join(map(text_of, result))
    if isinstance(result, dict):
        return str(result.get("text", json.dumps(result)))
    return str(result)
