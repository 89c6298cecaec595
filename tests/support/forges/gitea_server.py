"""A real Gitea from conda-forge, on loopback, with SQLite and scratch users."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import httpx2

from support.tools import conda_program, kept

_NOBODY = 65534
_SETTINGS = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[queue]
TYPE = channel
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[log]
LEVEL = Warn
"""
_GIT_FOLDER = os.path.dirname(shutil.which("git"))


class GiteaServer(NamedTuple):
    url: str
    admin: str
    password: str
    """Of every user."""


@contextlib.contextmanager
def gitea_server():
    # Gitea does not run as root, and another user cannot enter the folders of root's tests.
    user = _NOBODY if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        program = shutil.copy(conda_program("gitea", "gitea=1.25"), home / "gitea")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (home / "app.ini").write_text(_SETTINGS.format(port=port))
        if user:
            for path in (home, home / "app.ini"):
                os.chown(path, user, user)
        command = [program, "--work-path", home, "--config", home / "app.ini"]
        env = {"HOME": scratch, "PATH": os.pathsep.join([_GIT_FOLDER, os.defpath])}
        server = GiteaServer(f"http://127.0.0.1:{port}", "site-admin", secrets.token_hex(12))
        with (
            (home / "log.txt").open("wb") as log,
            subprocess.Popen(
                kept(*command, "web", user=user),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=env,
                cwd=home,
            ) as keeper,
        ):
            _wait_for(server.url, keeper, home / "log.txt")
            create = ["admin", "user", "create", "--admin", "--username", server.admin]
            create += ["--password", server.password, "--email", "admin@example.com"]
            subprocess.run(
                [*command, *create], env=env, cwd=home, user=user, group=user, check=True
            )
            yield server


def _wait_for(url, keeper, log):
    deadline = time.monotonic() + 120
    while True:
        with contextlib.suppress(httpx2.TransportError):
            if httpx2.get(f"{url}/api/v1/version", trust_env=False).is_success:
                return
        is_starting = keeper.poll() is None and time.monotonic() < deadline
        assert is_starting, f"Gitea did not start:\n{log.read_text(errors='replace')}"
        time.sleep(0.2)
