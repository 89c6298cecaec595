"""The real vendor CLIs, installed from npm and pointed at a scripted service.

    @pytest.mark.vendor
    def test_review(project):
        with MockService(lambda request: {"findings": []}) as mock:
            codex = VendorCli("codex", project, mock)
            project.configure(models={"codex": codex.entry})
            project.quorum("run", "a.py", "--model", "codex", env=codex.env)
            codex.ask("Hello")  # the CLI as a user runs it, with its tools and skills

No test uses a CLI, login or key that is already on the machine.
"""

import functools
import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

import pytest

from quorum_core import Finished, file_lock, run_program
from quorum_core.testing import Project
from support.tools import TOOLS
from support.vendor_mock import CallTool, Hang, HttpError, MockService, Request, Say

__all__ = [
    "KEY",
    "PACKAGES",
    "VENDORS",
    "CallTool",
    "Hang",
    "HttpError",
    "MockService",
    "Request",
    "Say",
    "VendorCli",
    "install",
]

PACKAGES = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.3"),
    "copilot": ("@github/copilot", "1.0.102"),
}
VENDORS = tuple(PACKAGES)
KEY = "dummy-key-for-the-mock"

# Read at import, because the `project` fixture empties the environment and npm needs its settings.
_OUTER_ENV = dict(os.environ)
_QUIET_COPILOT = {
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    # Copilot unpacks 235 MB on its first start, so all tests share the place.
    "COPILOT_CACHE_HOME": str(TOOLS / "copilot-cache"),
}


def _missing(reason: str) -> NoReturn:
    if _OUTER_ENV.get("QUORUM_REQUIRE_VENDORS") == "1":
        pytest.fail(f"{reason}, and QUORUM_REQUIRE_VENDORS=1", pytrace=False)
    pytest.skip(reason)


@functools.cache
def install(name: str) -> Path:
    """Return the full path of `claude`, `codex` or `copilot`, installing it on first use."""
    node, npm = (shutil.which(tool, path=_OUTER_ENV.get("PATH")) for tool in ("node", "npm"))
    if not (node and npm):
        _missing("the vendor CLIs need Node and npm, which are not installed")
    package, version = PACKAGES[name]
    folder = TOOLS / f"{name}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "node_modules" / ".bin" / name
    with file_lock(folder / "lock", timeout=900):
        # Node gets a folder of its own, since its real one may hold the user's own agents.
        link = folder / "path" / "node"
        if not link.exists():
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(node)
        if not (folder / "complete").exists():
            # npm would trust what an interrupted install left behind.
            shutil.rmtree(folder / "node_modules", ignore_errors=True)
            flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
            wanted = f"{package}@{version}"
            _set_up([npm, "install", "--prefix", str(folder), *flags, wanted], _OUTER_ENV)
            if name == "claude":
                script = folder / "node_modules" / package / "install.cjs"
                _set_up([node, str(script)], {"HOME": str(folder), "PATH": os.defpath})
            if name == "copilot":
                # Its first start unpacks it, which two workers must not do at once.
                env = _QUIET_COPILOT | {"HOME": str(folder), "PATH": str(link.parent)}
                _set_up([str(program), "--no-auto-update", "help", "config"], env)
            (folder / "complete").touch()
    return program


def _set_up(command: list[str], env: Mapping[str, str]) -> None:
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=800)
    assert done.returncode == 0, f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}"


class VendorCli:
    """One CLI with the project's home, a dummy key and `mock` as the only service."""

    def __init__(self, name: str, project: Project, mock: MockService) -> None:
        self.name, self.project, self.mock = name, project, mock
        self.program = install(name)
        self.base_url = mock.url if name == "claude" else f"{mock.url}/v1"

    @property
    def entry(self) -> dict[str, object]:
        """The value for a key under `models:`."""
        return {
            "adapter": self.name,
            "command": str(self.program),
            "base_url": self.base_url,
            "api_key_env": "MOCK_KEY",
        }

    @property
    def env(self) -> dict[str, str]:
        """What `quorum` needs on top of `project.env`. Any vendor's serves for all three."""
        node = self.program.parents[2] / "path"
        return {
            "PATH": f"{self.project.env['PATH']}{os.pathsep}{node}",
            "MOCK_KEY": KEY,
            # Whatever is aimed at another host ends at the mock, which refuses it.
            "HTTPS_PROXY": self.mock.url,
            "HTTP_PROXY": self.mock.url,
            "NO_PROXY": "127.0.0.1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            **_QUIET_COPILOT,
        }

    def run(
        self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None
    ) -> Finished:
        """Run the CLI itself in the project, as in `run("mcp", "list")`."""
        direct = {
            "ANTHROPIC_BASE_URL": self.mock.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "COPILOT_PROVIDER_BASE_URL": f"{self.mock.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
        }
        done = run_program(
            [str(self.program), *arguments],
            stdin=stdin,
            cwd=self.project.root,
            env=self.project.env | self.env | direct | dict(env or {}),
            deadline=time.monotonic() + 150,
        )
        assert isinstance(done, Finished), done
        return done

    def ask(self, prompt: str, *flags: str, env: Mapping[str, str] | None = None) -> Finished:
        """Run one turn without any isolation: instructions, skills, hooks and tools all load."""
        provider = f"base_url={json.dumps(self.base_url)},env_key='MOCK_KEY',wire_api='responses'"
        arguments = {
            "claude": ["-p"],
            "codex": [
                *("exec", "--skip-git-repo-check", "--model", "gpt-6.2-sol"),
                *("--disable", "plugins", "--disable", "apps"),
                *("-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"),
                *("-c", "model_provider='mock'"),
                *("-c", f"model_providers.mock={{name='mock',{provider}}}"),
            ],
            "copilot": ["--model", "gpt-5.4", "--no-auto-update", "--disable-client-telemetry"],
        }
        return self.run(*arguments[self.name], *flags, stdin=prompt, env=env)
