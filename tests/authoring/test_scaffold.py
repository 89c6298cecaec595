"""`quorum plugins new`. The tests in tests/install put each kind through pip as well."""

import subprocess
import sys
import tomllib

import pytest

from quorum_core.scaffold import KINDS


def link(folder, site):
    """Do what an editable install does, from the package's own pyproject.toml."""
    declared = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))
    metadata = declared["project"]
    (package,) = declared["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    ((name, module),) = metadata["entry-points"]["quorum"].items()
    record = site / f"{module}-{metadata['version']}.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {metadata['name']}\nVersion: {metadata['version']}\n")
    (record / "entry_points.txt").write_text(f"[quorum]\n{name} = {module}\n")
    (site / module).symlink_to(folder / package)
    return metadata


def test_every_kind_passes_its_own_tests_beside_the_others(project, quorum):
    site = project.home / "site"
    for kind in KINDS:
        assert quorum("plugins", "new", kind, f"our-{kind}").exit_code == 0
        # Whatever is listed there, an installer asks an index for.
        assert link(project.root / f"our-{kind}", site)["dependencies"] == []

    command = [sys.executable, "-m", "pytest", "-v", "-p", "quorum_core.testing.fixtures"]
    environment = project.env | {"PYTHONPATH": str(site), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    passed = {line.partition("/")[0] for line in done.stdout.splitlines() if " PASSED " in line}
    assert passed == {f"our-{kind}" for kind in KINDS}


@pytest.mark.parametrize("given", ["House Style", "house_style", "quorum-house-style"])
def test_a_name_is_brought_to_one_spelling(project, quorum, given):
    done = quorum("plugins", "new", "CRITIC", given)
    assert (project.root / "house-style/src/quorum_house_style/critics/house-style.yaml").is_file()
    assert " -e ./house-style pytest\n" in done.stdout


@pytest.mark.parametrize("name", ["null", "true", "class"])
def test_a_name_may_be_a_word_of_yaml_or_python(project, quorum, name):
    quorum("plugins", "new", "rubric", name)
    (file,) = project.root.glob(f"{name}/src/*/rubrics/*.yaml")
    assert quorum("rubrics", "show", file, "--format", "json").json["name"] == name


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [
        ("critic", "../up", "cannot name a package"),
        ("critic", "7up", "cannot name a package"),
        ("critic", "café", "cannot name a package"),
        ("critic", "", "cannot name a package"),
        ("critic", "x" * 41, "cannot name a package"),
        ("critic", "security", "is taken"),
        ("critic", "code-hygiene", "is taken"),
        ("critic", "prescreen", "is taken"),
        ("rule", "PS-001", "is taken"),
        ("store", "core", "is taken"),
        ("judge", "mine", "code-critic"),
    ],
)
def test_a_bad_request_writes_nothing(project, quorum, kind, name, cause):
    done = quorum("plugins", "new", kind, name)
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert cause in done.stderr
    assert not list(project.root.iterdir())


def test_an_existing_folder_is_left_alone(project, quorum):
    kept = project.write("mine/README.md", "Mine.\n")
    done = quorum("plugins", "new", "rule", "mine")
    assert (done.exit_code, "already exists" in done.stderr) == (1, True)
    assert (list(kept.parent.iterdir()), kept.read_text()) == ([kept], "Mine.\n")
