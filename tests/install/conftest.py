import shutil
from pathlib import Path

import pytest
from install.environments import Machine

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """Return a Git repository with this tree's packages, uncommitted changes included."""
    source = Machine(tmp_path_factory.mktemp("clone"))
    for pattern in ("pyproject.toml", "README.md", "LICENSE*", ".gitignore"):
        for file in ROOT.glob(pattern):
            shutil.copy(file, source.root)
    litter = shutil.ignore_patterns("__pycache__", ".*_cache", ".quorum")
    for name in ("quorum_core", "critics", "rubrics", "plugins"):
        shutil.copytree(ROOT / name, source.root / name, ignore=litter)
    source.commit()
    return source.root


@pytest.fixture(scope="session")
def wheels(clone, tmp_path_factory):
    """Return wheels by distribution name. Each is built from its source archive."""
    builder = Machine(tmp_path_factory.mktemp("wheels"))
    for folder in (clone, clone / "plugins" / "reports", clone / "plugins" / "git-notes"):
        builder.must("uv", "build", folder, "--out-dir", builder.root)
    return {w.name.partition("-")[0].replace("_", "-"): w for w in builder.root.glob("*.whl")}


@pytest.fixture(scope="session")
def author_environment(wheels, tmp_path_factory):
    """Return the `bin` of an environment with the core, pip and pytest."""
    owner = Machine(tmp_path_factory.mktemp("author"))
    programs = owner.home / "venv" / "bin"
    owner.must("uv", "venv", programs.parent)
    packages = [wheels["quorum-core"], "pip", "pytest", "hatchling", "editables"]
    owner.must("uv", "pip", "install", "--python", programs / "python", *packages)
    return programs
