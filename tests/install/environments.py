"""Clean environments outside the checkout."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs
from uv import find_uv_bin

from quorum_core.testing import Project
from quorum_core.testing.project import Completed

# How this machine reaches the third-party dependencies.
_INDEX_SETTING = re.compile(
    r"PIP_.*|UV_.*(INDEX|TLS|CERT|LINKS|CONSTRAINT).*|SSL_.*|.*_PROXY|.*CA_BUNDLE", re.I
)

_MODEL = """
import json, sys
quote = "urlopen(url, timeout=None)"
finding = dict(
    severity="HIGH", description="No time limit.", evidence_tool="read", evidence_result=quote
)
prompt = json.load(sys.stdin)["prompt"]
print(json.dumps({"findings": [finding] if quote in prompt and "no time limit" in prompt else []}))
"""


class Machine(Project):
    """A user who has Python, Git and uv, and the programs in `programs`, but not this checkout."""

    def __init__(self, folder: Path, programs: Path | None = None) -> None:
        super().__init__(folder)
        tools = self.home / "bin"
        tools.mkdir()
        (tools / "python3").symlink_to(Path(sys.executable).resolve())
        (tools / "uv").symlink_to(find_uv_bin())
        self.programs = programs or tools
        _, *system = self.env["PATH"].split(os.pathsep)
        self.env.pop("PYTHONPATH", None)
        self.env |= _installer_settings() | {
            "PATH": os.pathsep.join([str(self.programs), str(tools), *system]),
            "PIP_LOG": str(self.home / "pip.log"),
            "UV_PYTHON": str(tools / "python3"),
            "UV_TOOL_BIN_DIR": str(tools),
        }

    def run(self, *command: object) -> Completed:
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        return Completed(done.returncode, done.stdout, done.stderr)

    def must(self, *command: object) -> Completed:
        done = self.run(*command)
        assert done.exit_code == 0, done.stdout + done.stderr
        return done

    def choose_a_scripted_model(self) -> None:
        """It reports the tutorial's planted fault to the tutorial's prompt, and nothing else."""
        script = {"adapter": "command", "command": ["python3", "-S", "-c", _MODEL]}
        self.configure(model="script", models={"script": script})

    def plugins(self) -> dict[str, dict]:
        listed = self.must("quorum", "plugins", "list", "--format", "json").json["plugins"]
        assert [plugin["error"] for plugin in listed] == [None] * len(listed)
        return {plugin["distribution"]: plugin for plugin in listed}

    def asked_by_pip(self) -> set[str]:
        """Name the packages that pip looked for on an index."""
        log = Path(self.env["PIP_LOG"]).read_text(encoding="utf-8")
        return set(re.findall(r"to search for versions of ([\w.-]+):", log))


def ours(names: set[str]) -> set[str]:
    return {name for name in names if name.lower().startswith("quorum")}


def origins(environment: Path) -> dict[str, str | None]:
    """Return the URL that each of our packages was installed from. One from an index has none."""
    found = {}
    for folder in environment.glob("lib/*/site-packages/quorum*.dist-info"):
        record = folder / "direct_url.json"
        name = folder.name.partition("-")[0].replace("_", "-")
        found[name] = json.loads(record.read_bytes())["url"] if record.exists() else None
    return found


@cache
def _installer_settings() -> dict[str, str]:
    """Keep the real user's index settings and download caches, and nothing else of theirs."""
    settings = {
        "PIP_CACHE_DIR": platformdirs.user_cache_dir("pip"),
        "PIP_COMPILE": "0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "UV_CACHE_DIR": os.environ.get("UV_CACHE_DIR") or platformdirs.user_cache_dir("uv"),
    }
    for name, file in (("PIP_CONFIG_FILE", "pip/pip.conf"), ("UV_CONFIG_FILE", "uv/uv.toml")):
        if (path := platformdirs.user_config_path() / file).is_file():
            settings[name] = str(path)
    return settings | {k: v for k, v in os.environ.items() if _INDEX_SETTING.fullmatch(k)}
