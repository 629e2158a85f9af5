"""errands.py SERVER GITEA_URL: does everyday work on a real Gitea in code mode."""

import asyncio
import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters, types

# 120 issues, which is three pages, and two files.
FILL = r"""
await api.org_create({username: "acme"});
await api.create_org_repo({org: "acme", name: "site", auto_init: true, default_branch: "main"});
const labels = {};
for (const name of ["bug", "stale"]) {
    labels[name] = (await api.issue_create_label({...repo, name, color: "#cccccc"})).id;
}
for (let n = 1; n <= 120; n++) {
    const label = n % 10 ? labels.bug : labels.stale;
    await api.issue_create_issue({...repo, title: `Issue ${n}`, labels: [label]});
    if (n % 20 == 0) await api.issue_create_comment({...repo, index: n, body: "Still true."});
}
const log = Array.from({length: 9000}, (_, n) => n == 7000 ? "ERROR no space" : `INFO step ${n}`);
const files = {"docs/guide.md": "Grüße\nteh end\n", "logs/build.log": log.join("\n")};
for (const [filepath, text] of Object.entries(files)) {
    await api.repo_create_file({...repo, filepath, content: toBase64(text)});
}
"""

COUNT = """
const counts = {};
for await (const issue of api.issue_list_issues.items({...repo, type: "issues"})) {
    for (const {name} of issue.labels) counts[name] = (counts[name] ?? 0) + 1;
}
return counts;
"""

CLOSE = """
const stale = await api.issue_list_issues.all({...repo, labels: "stale"});
const quiet = stale.filter(issue => issue.comments == 0).map(issue => issue.number).reverse();
for (const index of quiet) await api.issue_edit_issue({...repo, index, state: "closed"});
return quiet;
"""

FIX = """
const filepath = "docs/guide.md";
const {sha, content} = await api.repo_get_contents({...repo, filepath});
const fixed = toBase64(fromBase64(content).replace("teh", "the"));
await api.repo_update_file({...repo, filepath, sha, content: fixed, new_branch: "typo"});
return (await api.repo_create_pull_request({...repo, head: "typo", base: "main", title: "Typo"})).number;
"""

# Gitea answers 405 until it has checked that the branches merge.
MERGE = """
for (let tries = 1; ; tries++) {
    try {
        await api.repo_merge_pull_request({...repo, index: 121, Do: "squash"});
        return [await api.repo_get_raw_file({...repo, filepath: "docs/guide.md"})];
    } catch (error) {
        if (error.status != 405 || tries == 120) throw error;
        await sleep(500);
    }
}
"""

FIND = r"""
const log = await api.repo_get_raw_file({...repo, filepath: "logs/build.log"});
return log.split("\n").filter(line => line.includes("ERROR"));
"""

# An archive goes down to the folder, and from there up to a release.
TRANSFER = """
await api.repo_get_archive({...repo, archive: "main.zip", save_to: "main.zip"});
const {id} = await api.repo_create_release({...repo, tag_name: "v1"});
return (await api.repo_create_release_attachment({...repo, id, attachment: "file:main.zip"})).size;
"""

# What a model might search for, and the signature that it should get.
QUERIES = {
    "list issues": "issue_list_issues.all({owner,repo,",
    "close issue": "issue_edit_issue({index:int,owner,repo,",
    "update file": "repo_update_file({content:base64,",
    "approve pull request": "repo_create_pull_review(",
    "add ssh key": "user_current_post_key",
}


async def main(program: str, gitea: str, folder: str) -> None:
    questions: list[str] = []

    async def agree(_: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={"confirm": True})

    flags = ["--base-url", f"{gitea}/api/v1", "--expose", "code", "--log", "off"]
    flags += ["--files", folder]
    key = {"GITEA_API_KEY": os.environ["GITEA_API_KEY"]}
    server = StdioServerParameters(command=program, args=flags, env=key)
    async with Client(server, elicitation_callback=agree) as client:

        async def call(tool: str, **arguments: Any) -> list[str]:
            result = await client.call_tool(tool, arguments)
            texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
            assert not result.is_error, texts
            return texts

        async def run(effect: str, script: str) -> list[str]:
            repo = 'const repo = {owner: "acme", repo: "site"};'
            return await call(f"run_{effect}_script", script=repo + script)

        [hits] = await call("search_tools", query=list(QUERIES))
        for block, signature in zip(hits.split("\n\n"), QUERIES.values(), strict=True):
            assert signature in block, hits

        await run("write", FILL)
        assert json.loads((await run("read", COUNT))[0]) == {"bug": 108, "stale": 12}
        closed, writes = await run("write", CLOSE)
        assert json.loads(closed) == [10, 30, 50, 70, 90, 110]
        assert "6 issue_edit_issue done, index: 10; 30;" in writes, writes
        assert json.loads((await run("read", COUNT))[0]) == {"bug": 108, "stale": 6}
        assert not questions

        assert (await run("destructive", FIX))[0] == "121"
        assert all("the end" in question for question in questions), questions
        assert json.loads((await run("destructive", MERGE))[0]) == ["Grüße\nthe end\n"]
        assert json.loads((await run("read", FIND))[0]) == ["ERROR no space"]

        archive = Path(folder, "main.zip")
        assert int((await run("write", TRANSFER))[0]) == archive.stat().st_size
        assert "site/docs/guide.md" in zipfile.ZipFile(archive).namelist()
    print("Gitea in code mode: every errand came out right.")


with tempfile.TemporaryDirectory() as files:
    asyncio.run(main(sys.argv[1], sys.argv[2], files))
