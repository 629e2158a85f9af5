"""paging.py SPEC CATALOGUE: exactly the operations with `x-dropshot-pagination` are paged, and rightly."""

import json
import sys
from pathlib import Path

EXPECTED = {"argument": "page_token", "items": "items", "style": "cursor", "next": "next_page", "size": "limit"}


def main(spec: Path, catalogue: Path) -> int:
    paths = json.loads(spec.read_text())["paths"]
    paged = without_token = wrong = 0
    for file in sorted(catalogue.glob("*.json")):
        tool = json.loads(file.read_text())
        operation = paths[tool["request"]["path"]][tool["request"]["method"].lower()]
        expected = None
        if "x-dropshot-pagination" in operation:
            # A marked operation that returns a bare array hands out no token to page with.
            schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
            expected = None if schema.get("type") == "array" else EXPECTED
            paged += expected is not None
            without_token += expected is None
        if tool.get("paging") != expected:
            wrong += 1
            print(f"{tool['name']}: {tool.get('paging')}, should be {expected}")
    print(f"{paged} marked lists, {without_token} more without a token in the reply, {wrong} disagreements")
    return int(wrong > 0 or paged == 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
