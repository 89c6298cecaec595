"""A real, very small model under llama.cpp's server. It proves the wire, and it cannot review.

The first use installs conda-forge's llama.cpp with micromamba and downloads 270 MB from Hugging
Face. Both stay in QUORUM_TEST_TOOLS (default `.tox/tools`).
"""

import contextlib
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from support.tools import DOWNLOAD_ENV, TOOLS, conda_program, kept, scratch_folder

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT_TOKENS = 8192
_BUILD = "9222"


class Llama(NamedTuple):
    url: str
    key: str


@contextlib.contextmanager
def llama_server() -> Iterator[Llama]:
    """Serve the model on loopback, behind a key, in a process of its own."""
    key = secrets.token_hex(16)
    program = conda_program("llama-server", f"llama.cpp={_BUILD}=cpu*")
    command = kept(program, "--offline", "--no-ui")
    command += ["--host", "127.0.0.1", "--port", "0", "--model", _model(), "--alias", MODEL]
    # Threads spin while they wait for each other, so more than the free cores is far slower.
    command += ["--ctx-size", str(CONTEXT_TOKENS), "--seed", "1", "--threads", "1"]
    # With these, conda-forge's build writes its answers over twice as fast.
    command += ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]
    with tempfile.TemporaryDirectory() as home:
        log = Path(home) / "log"
        env = {"HOME": home, "LLAMA_API_KEY": key}
        with (
            log.open("wb") as out,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=out, stderr=out, env=env
            ) as keeper,
        ):
            yield Llama(f"{_address(keeper, log)}/v1", key)


def _address(keeper: subprocess.Popen, log: Path) -> str:
    deadline = time.monotonic() + 120
    while True:
        said = log.read_text(errors="replace")
        if ready := re.search(r"server is listening on (http://\S+)\n", said):
            return ready[1]
        waiting = keeper.poll() is None and time.monotonic() < deadline
        assert waiting, f"llama.cpp's server did not start:\n{said}"
        time.sleep(0.1)


def _model() -> Path:
    file = TOOLS / "smollm2-135m-instruct-q8_0.gguf"
    if not file.exists():
        command = [sys.executable, "-P", Path(__file__).with_name("llama_model.py"), MODEL]
        with scratch_folder() as home:
            converted = Path(home) / file.name
            env = DOWNLOAD_ENV | {"HOME": home, "HF_HUB_DISABLE_TELEMETRY": "1"}
            subprocess.run([*command, converted], env=env, check=True, timeout=900)
            converted.replace(file)
    return file
