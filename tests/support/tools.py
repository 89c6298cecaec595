"""The programs and models that tests download, and where they are kept."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Read at import, before the `project` fixture empties the environment.
TOOLS = Path(
    os.environ.get("QUORUM_TEST_TOOLS") or Path(__file__).parents[2] / ".tox" / "tools"
).resolve()
DOWNLOAD_ENV = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "SSL_CERT_"))
    or name.upper().endswith(("_PROXY", "_CA_BUNDLE"))
    or name in ("HF_ENDPOINT", "SYSTEMROOT")
}
_MICROMAMBA = shutil.which("micromamba")

# Stops the server when its input closes, so that it ends with the test, even one that was killed.
_KEEPER = """
import os, subprocess, sys, threading
user = int(sys.argv[1]) if sys.argv[1] else None
server = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL, user=user, group=user)
threading.Thread(target=lambda: (os.read(0, 1), server.kill()), daemon=True).start()
server.wait()
"""


def kept(*command, user: int | None = None) -> list:
    """Return a server's command, made to end when the pipe on its input closes."""
    return [sys.executable, "-I", "-c", _KEEPER, str(user or ""), *command]


def conda_program(name: str, package: str | None = None) -> Path:
    """Return a program from conda-forge, which is installed on its first use."""
    package = package or name
    folder = TOOLS / "-".join(re.findall(r"[\w.]+", package))
    if not (folder / "complete").exists():
        assert _MICROMAMBA, f"{name} is installed with micromamba, which is not on PATH"
        shutil.rmtree(folder, ignore_errors=True)
        command = [_MICROMAMBA, "create", "--quiet", "--yes", "--prefix", folder]
        command += ["--override-channels", "--channel", "conda-forge", package]
        with scratch_folder() as home:
            env = DOWNLOAD_ENV | {"HOME": home, "PATH": os.defpath}
            subprocess.run(command, env=env, check=True, timeout=900)
        (folder / "complete").touch()
    return folder / "bin" / name


def scratch_folder() -> tempfile.TemporaryDirectory:
    TOOLS.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=TOOLS)
