"""Everything that differs between POSIX and Windows."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import Any


def own_process_group() -> dict[str, Any]:
    """Return the `Popen` arguments that put a child in a process group of its own."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def kill_process_group(pid: int) -> None:
    """End a child that was started with `own_process_group`, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def termination_signals() -> list[signal.Signals]:
    """Return the signals, besides Ctrl-C, that ask a program to stop."""
    if sys.platform == "win32":
        return [signal.SIGTERM, signal.SIGBREAK]
    return [signal.SIGTERM, signal.SIGHUP]


def terminal_session() -> str:
    """Name this terminal by its session leader. The start time tells a reused process id apart."""
    if sys.platform == "win32":
        return f"terminal-{os.environ.get('WT_SESSION') or os.environ.get('SESSIONNAME', '')}"
    # In a container the leader may be outside the namespace, and has no id there.
    leader = os.getsid(0) or 1
    started = b""
    with contextlib.suppress(OSError):
        if sys.platform == "linux":
            with open(f"/proc/{leader}/stat", "rb") as status:
                started = status.read().rpartition(b")")[2].split()[19]
        else:
            command = ["/bin/ps", "-o", "lstart=", "-p", str(leader)]
            started = subprocess.run(command, capture_output=True, check=False, env={}).stdout
    return "-".join(["terminal", str(leader), *started.decode().split()])
