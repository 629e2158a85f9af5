"""examples.py SPEC CRATE: prints `[TOOL, REPLY]` for each reply example that meets its schema."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator


def with_null_branches(value: Any) -> Any:
    """Rewrites OpenAPI 3.0's `nullable`, which JSON Schema doesn't have."""
    if isinstance(value, list):
        return [with_null_branches(item) for item in value]
    if not isinstance(value, dict):
        return value
    rewritten = {key: with_null_branches(entry) for key, entry in value.items()}
    return {"anyOf": [{"type": "null"}, rewritten]} if value.get("nullable") is True else rewritten


def resolved(spec: dict[str, Any], node: Any) -> Any:
    if "$ref" not in node:
        return node
    target = spec
    for key in node["$ref"].split("/")[1:]:
        target = target[key]
    return resolved(spec, target)


def examples(spec: dict[str, Any], operation: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """Yields the schema and the value of each example of a successful reply in JSON."""
    for status, response in operation["responses"].items():
        media = resolved(spec, response).get("content", {}).get("application/json", {})
        if not status.startswith("2") or "schema" not in media:
            continue
        if "example" in media:
            yield media["schema"], media["example"]
        for example in media.get("examples", {}).values():
            if "value" in (example := resolved(spec, example)):
                yield media["schema"], example["value"]


def main(spec_file: str, crate: str) -> None:
    spec = json.loads(Path(spec_file).read_bytes())
    components = {"schemas": with_null_branches(spec["components"]["schemas"])}
    total = valid = 0
    for file in sorted(Path(crate, "src/generated/catalogue").glob("*.json")):
        tool = json.loads(file.read_bytes())
        operation = spec["paths"][tool["request"]["path"]][tool["request"]["method"].lower()]
        for schema, example in examples(spec, operation):
            total += 1
            root = {"allOf": [with_null_branches(schema)], "components": components}
            if Draft4Validator(root).is_valid(example):
                valid += 1
                print(json.dumps([tool["name"], example]))
    print(f"{valid} of the spec's {total} reply examples meet their schema.", file=sys.stderr)


main(*sys.argv[1:])
