import pytest

KEY = {"ACME_KEY": "acme-0123456789"}


def doctor(project, env=None):
    done = project.quorum("doctor", "--format", "json", env=env)
    assert done.exit_code == (0 if done.json["ok"] else 1)
    assert not (project.home / "paid").exists()
    return done.json


def test_a_bare_machine_gets_a_remedy_for_each_gap(machine, project):
    done = project.quorum("doctor")
    assert done.exit_code == 0
    for remedy in ("quorum auth set acme", "Install helper", "quorum config init", "Set up two"):
        assert remedy in done.stdout


def test_two_families_make_a_pair(machine, project):
    machine.add_program("helper")
    project.configure(model="helper", verifiers={"claude": ["acme"]})
    found = doctor(project, KEY)
    assert (found["opposite_pair"], found["gaps"]) == (["helper", "acme"], [])


def test_a_route_that_keeps_the_families_apart_is_a_gap(machine, project):
    machine.add_program("helper")
    project.configure(model="helper", verifiers={"claude": ["helper"], "qwen": []})
    found = doctor(project, KEY)
    assert found["opposite_pair"] is None
    assert "verifiers.claude" in found["gaps"][0]


@pytest.mark.parametrize(
    ("entry", "remedy"),
    [
        ({"tier2": "gateway/claude-opus", "family": "openai"}, "family is not claude"),
        ({"tier2": "mystery-1"}, "family of acme is not known"),
    ],
)
def test_two_adapters_alone_make_no_pair(machine, project, entry, remedy):
    machine.add_program("helper")
    project.configure(model="host", host_family="openai", models={"acme": entry})
    found = doctor(project, KEY)
    assert found["opposite_pair"] is None
    assert [remedy in gap for gap in found["gaps"]] == [True]


@pytest.mark.parametrize(
    ("settings", "env", "problem"),
    [
        ({"model": "helper"}, {}, "Install helper."),
        ({"critic_models": {"security": "nope"}}, {}, "not found: nope"),
        ({"model": "acme"}, {"ACME_KEY": "revoked-key-1234"}, "__REDACTED__ is revoked"),
    ],
)
def test_an_unusable_model_that_reviews_need_fails(machine, project, settings, env, problem):
    project.configure(**settings)
    found = doctor(project, env)
    assert not found["ok"]
    assert problem in found["gaps"][0]


def test_a_broken_plugin_fails_and_the_rest_is_still_checked(machine, project):
    machine.add_plugin("faulty", "import missing_module")
    found = doctor(project, KEY)
    assert not found["ok"]
    assert [plugin["name"] for plugin in found["broken_plugins"]] == ["faulty"]
    assert "missing_module" in found["broken_plugins"][0]["error"]
    assert [model["name"] for model in found["models"] if model["usable"]] == ["acme"]


def test_a_hook_that_names_another_python_is_a_gap(machine, project):
    project.quorum("skills", "install", "--agent", "codex")
    hooks = project.home / ".codex" / "hooks.json"
    assert not any("skills" in gap for gap in doctor(project)["gaps"])
    hooks.write_text(hooks.read_text().replace('"command": "', '"command": "/gone'))
    found = doctor(project)
    assert found["agents"] == ["codex"]
    assert "quorum skills install --agent codex" in found["gaps"][-1]
