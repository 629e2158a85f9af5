"""How each agent takes the output of `client-config`, is pointed at a mock model, and runs.

Nobody is there to answer an agent's approval prompt. So each function approves some tools
beforehand, as a user would at the prompt, and the agent refuses the others that it would ask about.
"""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PROMPT = "Follow your script."
# Long, since a loaded machine can take a minute to start an agent.
TIMEOUT_SECONDS = 300


@dataclass
class Session:
    home: Path
    env: dict[str, str]
    setup: str
    model_url: str
    approved: set[str]

    def write(self, path: str, text: str) -> None:
        file = self.home / path
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)

    def run(self, *command: str) -> str:
        """Runs a command in the home folder, and returns what it printed."""
        done = subprocess.run(
            command,
            cwd=self.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        output = done.stdout + done.stderr
        assert done.returncode == 0, f"{command} failed:\n{output}"
        return output


def claude_code(session: Session) -> str:
    session.env |= {
        "ANTHROPIC_BASE_URL": session.model_url,
        "ANTHROPIC_API_KEY": "unused",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "MCP_TIMEOUT": str(TIMEOUT_SECONDS * 1000),
    }
    session.run("sh", "-c", session.setup)
    approved = ",".join(f"mcp__toolbox__{tool}" for tool in session.approved)
    return session.run("claude", "-p", PROMPT, "--allowedTools", approved)


def codex(session: Session) -> str:
    approved = "".join(f'tools.{tool}.approval_mode = "approve"\n' for tool in session.approved)
    session.write(
        ".codex/config.toml",
        f"""
# For a model that it doesn't know, Codex keeps only 10,000 bytes of a result.
model = "gpt-5.5"
model_provider = "mock"
model_providers.mock = {{ name = "mock", base_url = "{session.model_url}/v1", wire_api = "responses" }}
analytics.enabled = false
check_for_update_on_startup = false
features.plugins = false

{session.setup}
required = true
startup_timeout_sec = {TIMEOUT_SECONDS}
{approved}
""",
    )
    return session.run("codex", "exec", "--skip-git-repo-check", PROMPT)


def gemini_cli(session: Session) -> str:
    session.env |= {"GOOGLE_GEMINI_BASE_URL": session.model_url, "GEMINI_API_KEY": "unused"}
    settings = json.loads(session.setup) | {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    }
    session.write(".gemini/settings.json", json.dumps(settings))
    approved = ",".join(f"mcp_toolbox_{tool}" for tool in session.approved)
    return session.run("gemini", "-m", "mock", "--allowed-tools", approved, "-p", PROMPT)


def opencode(session: Session) -> str:
    for feature in "MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS":
        session.env[f"OPENCODE_DISABLE_{feature}"] = "1"
    options = {"baseURL": f"{session.model_url}/v1", "apiKey": "unused"}
    settings = json.loads(session.setup) | {
        "model": "anthropic/mock",
        "provider": {"anthropic": {"options": options, "models": {"mock": {}}}},
        # By default `run` ends at a refusal, and the model would never be told.
        "experimental": {"continue_loop_on_deny": True, "mcp_timeout": TIMEOUT_SECONDS * 1000},
    }
    # The set-up itself has to let the harmless tools run.
    for tool in session.approved:
        if tool.startswith("delete_"):
            settings["permission"][f"toolbox_{tool}"] = "allow"
    session.write("opencode.json", json.dumps(settings))
    return session.run("opencode", "run", "--pure", PROMPT)


@dataclass
class Agent:
    # Its name for `client-config`.
    name: str
    run: Callable[[Session], str]
    # What it puts before a tool's name.
    prefix: str
    # The transports over which it takes the server's questions.
    can_be_asked_over: list[str]


AGENTS = [
    Agent("claude-code", claude_code, "mcp__toolbox__", ["stdio", "http"]),
    Agent("codex", codex, "mcp__toolbox", ["stdio"]),
    Agent("gemini-cli", gemini_cli, "mcp_toolbox_", []),
    Agent("opencode", opencode, "toolbox_", []),
]
