"""Quorum's cost and speed, side by side with quorum-validator and detect-secrets. Linux only.

    python tests/benchmarks/peers.py [--environments FOLDER]

Each tool is installed into an environment of its own. The measuring then goes on in a network
namespace that has loopback alone, because quorum-validator calls hosted services by default.
Needs `unshare` and `ip`, and an idle machine. Exits with 1 if a target is missed.
"""

import argparse
import itertools
import json
import os
import py_compile
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import prescreen_speed
from benchmarks.measuring import Row, at_most, cost, medians, show

from quorum_core.testing import Project
from support.openai_server import OpenAIServer

ROOT = Path(__file__).parents[2]
REQUIREMENTS = {
    "quorum": ["--constraint", str(ROOT / "constraints.txt"), f"{ROOT}[all]"],
    "peer": ["quorum-validator==0.7.3"],
    "detect-secrets": ["detect-secrets==1.5.0"],
}
# A real module of about 200 lines.
SOURCE = Path(py_compile.__file__)
PEER_SETTINGS = {
    "critics": ["correctness", "completeness", "security", "code_hygiene"],
    "model_tier1": "openai/gpt-4o",
    "model_tier2": "openai/gpt-4o",
    "max_fix_loops": 0,
    "depth_profile": "standard",
}
TIERS = {"lightweight": 8, "standard": 4, "performance": 2}


def install(folder):
    for name, requirements in REQUIREMENTS.items():
        python = folder / name / "bin" / "python"
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)


def tokens(requests):
    """Return the prompt tokens sent, and those left when a shared prefix counts once."""
    texts = [
        json.dumps(request.body.get("response_format", "")) + request.text for request in requests
    ]
    sent = sum(map(len, texts))
    return sent / 4, (sent - (len(texts) - 1) * len(os.path.commonprefix(texts))) / 4  # noqa: RUF071


def review_rows(project, server, environments):
    quorum = [environments / "quorum/bin/quorum", "run", "module.py"]
    peer = [environments / "peer/bin/quorum", "run", "-t", "module.py", "-c", "peer.yaml"]
    peer_env = {
        "OPENAI_API_BASE": server.url,
        "OPENAI_API_KEY": "dummy",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    }
    project.write("peer.yaml", json.dumps(PEER_SETTINGS))
    reviews = (
        lambda: cost(project, *quorum, "--no-cache"),
        lambda: cost(project, *peer, env=peer_env),
    )
    counts = []
    for review in reviews:
        server.requests.clear()
        review()
        if len(server.requests) != 4:
            sys.exit(f"Expected a call for each of four critics, not {len(server.requests)}.")
        counts.append(tokens(server.requests))
    text = SOURCE.read_text()
    size = f"{text.count(os.linesep)} lines, {len(text) / 4:.0f} tokens"
    yield at_most("Tokens sent", counts[0][0], 16_000, f"peer {counts[1][0]:.0f}; {size}")
    yield at_most("Tokens, shared prefix once", counts[0][1], 7000, f"peer {counts[1][1]:.0f}")

    ours, peers = medians(5, *reviews)
    detail = f"{ours.elapsed:.2f} s against {peers.elapsed:.2f} s"
    yield at_most("Review, time over peer", ours.elapsed / peers.elapsed, 0.2, detail)
    detail = f"{ours.megabytes:.0f} MB against {peers.megabytes:.0f} MB"
    yield at_most("Review, memory over peer", ours.megabytes / peers.megabytes, 0.5, detail)

    cost(project, *quorum)
    server.requests.clear()
    click, helping, rerun = medians(
        31,
        lambda: cost(project, environments / "quorum/bin/python", "-c", "import click"),
        lambda: cost(project, quorum[0], "--help"),
        lambda: cost(project, *quorum),
    )
    yield at_most("Rerun, calls", len(server.requests), 0, "the peer makes four each time")
    for name, taken, limit in (("Rerun", rerun, 8), ("--help", helping, 4)):
        detail = f"{1000 * taken.elapsed:.0f} ms against {1000 * click.elapsed:.0f} ms"
        yield at_most(f"{name}, over import click", taken.elapsed / click.elapsed, limit, detail)


def tier_rows(project, server, environments):
    """Time eight calls at the server, from the first request to the last answer."""
    project.write("second.py", SOURCE.read_bytes() + b"\n")
    moments = []

    def slowly(request):
        moments.append(time.perf_counter())
        time.sleep(1)
        moments.append(time.perf_counter())
        return []

    server.script = slowly
    for tier, ideal in TIERS.items():
        moments.clear()
        options = ["module.py", "second.py", "--no-cache", "--dispatch", tier]
        cost(project, environments / "quorum/bin/quorum", "run", *options)
        taken = max(moments) - min(moments)
        met = len(moments) == 16 and abs(taken / ideal - 1) <= 0.15
        yield Row(f"Eight calls, {tier}", taken, f"{ideal} ± 15%", met, "seconds")


def measure(environments):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("The network is not cut off, so the peer is not run.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with tempfile.TemporaryDirectory() as scratch, OpenAIServer() as server:
        project = Project(Path(scratch))
        project.env["PATH"] = os.defpath
        project.write("module.py", SOURCE.read_bytes())
        project.configure(model="mock", models={"mock": server.entry(tier2="gpt-4o")})
        detect_secrets = str(environments / "detect-secrets/bin/detect-secrets")
        return show(
            itertools.chain(
                review_rows(project, server, environments),
                tier_rows(project, server, environments),
                prescreen_speed.measure(detect_secrets, ("python", "folder", "credentials")),
            )
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--environments", type=Path, metavar="FOLDER", help="keep them here")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.isolated:
        return measure(arguments.environments)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.environments or Path(scratch)).resolve()
        install(folder)
        again = [sys.executable, __file__, "--isolated", "--environments", folder]
        env = {"PATH": f"{os.defpath}:/usr/sbin:/sbin", "HOME": scratch}
        return subprocess.run(["unshare", "--map-root-user", "--net", *again], env=env).returncode


if __name__ == "__main__":
    sys.exit(main())
