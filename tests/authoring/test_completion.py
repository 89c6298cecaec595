"""The manual's line for ~/.bashrc, with real Tab keys in an interactive bash."""

import os
import re
import shutil
import subprocess

import pytest
from authoring.generators.files import ROOT

pty = pytest.importorskip("pty")

TYPED = {
    "plug\t": "plugins",
    "plugins new disp\t": "plugins new dispatcher",
    "run --no-ca\t": "run --no-cache",
    "run --depth th\t": "run --depth thorough",
    "report --format mark\t": "report --format markdown",
    "run orde\t": "run orders.py",
    "rubrics show python-\t": "rubrics show python-code",
    "critics check secu\t": "critics check security",
    "critics check orde\t": "critics check orders.py",
    "nonsense --he\t": "nonsense --help",
}


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_tab_completes_commands_options_choices_names_and_files(project):
    project.write("orders.py", "")
    page = (ROOT / "docs" / "configuration.md").read_text("utf-8")
    (line,) = re.findall(r"^```bash\n(.*)\n```", page, re.M)
    startup = project.home / ".bashrc"
    # The completion runs the program through `env`, so this function gets the finished lines only.
    startup.write_text(f'{line}\nquorum() {{ echo "$*" >> ~/entered; }}\n')
    keyboard, terminal = pty.openpty()
    try:
        keys = "".join(f"quorum {typed}\n" for typed in TYPED) + "exit\n"
        os.write(keyboard, keys.encode())
        command = ["bash", "--rcfile", startup, "-i"]
        options = {"env": project.env, "start_new_session": True, "timeout": 180}
        done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, **options)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert (project.home / "entered").read_text().splitlines() == list(TYPED.values()), done.stderr
    assert "Traceback" not in done.stderr
