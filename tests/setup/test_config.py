import json

import pytest

KEY = {"ACME_KEY": "acme-0123456789"}


def init(project, *arguments, env=None):
    return project.quorum("config", "init", "--format", "json", *arguments, env=env).json


def test_with_nothing_installed_no_model_is_chosen_until_one_is(machine, project):
    assert init(project)["model"] is None
    template = machine.settings.read_text()
    machine.add_program("helper")
    assert init(project)["model"] == "helper"
    assert machine.settings.read_text() == f"{template}model: helper\n"
    assert not init(project)["changed"]


@pytest.mark.parametrize(("logged_in", "chosen"), [(True, "helper"), (False, "acme")])
def test_a_working_cli_comes_before_a_key(machine, project, logged_in, chosen):
    machine.add_program("helper")
    if not logged_in:
        (project.home / "logged-out").touch()
    done = init(project, env=KEY)
    assert done["model"] == chosen
    assert [model["sign"] for model in done["found"]] == ["helper is on PATH", "ACME_KEY is set"]
    assert KEY["ACME_KEY"] not in machine.settings.read_text()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            b"# mine\r\nexclude:\r\n- 'a'   # why",
            b"# mine\r\nexclude:\r\n- 'a'   # why\r\nmodel: acme\r\n",
        ),
        ("# é\ndepth: quick\n".encode("utf-16"), "# é\ndepth: quick\nmodel: acme\n".encode()),
        (b"# mine\nmodel:\ndepth: quick # why\n", b"# mine\nmodel: acme\ndepth: quick # why\n"),
        (b'{"depth": "quick"}', b'{"depth": "quick", model: acme}\n'),
        (b"Model: helper  # mine\n", b"Model: helper  # mine\n"),
    ],
)
def test_init_keeps_comments_and_values(machine, project, before, after):
    machine.settings.write_bytes(before)
    init(project, env=KEY)
    assert machine.settings.read_bytes() == after


def test_a_named_model_replaces_the_old_one_through_a_link(machine, project):
    real = project.home / "dotfiles.yaml"
    real.write_text("# mine\nModel: acme\n")
    machine.settings.symlink_to(real)
    assert "Install helper" in project.quorum("config", "init", "--model", "helper").stdout
    assert real.read_text() == "# mine\nModel: helper\n"


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [("depth: [", [], "Cannot parse"), ("depth: quick", ["--model", "nope"], "not found: nope")],
)
def test_init_changes_nothing_on_an_error(machine, project, text, arguments, message):
    machine.settings.write_text(text)
    done = project.quorum("config", "init", *arguments, env=KEY)
    assert done.exit_code == 1
    assert message in done.stderr
    assert machine.settings.read_text() == text


def test_show_names_each_source(machine, project):
    project.configure(model="acme", depth="quick", exclude=["a"])
    project.write("quorum.yaml", "depth: thorough\nexclude: [b]\n")
    project.write("own.yaml", "timeout: 5\n")
    arguments = ("config", "show", "-c", "own.yaml", "--format", "json")
    shown = project.quorum(*arguments, env={"QUORUM_CACHE": "no"}).json["settings"]
    assert {name: tuple(shown[name].values()) for name in shown}.items() >= {
        "model": ("acme", str(machine.settings)),
        "depth": ("thorough", "quorum.yaml"),
        "exclude": (["a", "b"], f"{machine.settings}, quorum.yaml"),
        "timeout": (5, "own.yaml"),
        "cache": (False, "QUORUM_CACHE"),
        "dispatch": ("lightweight", "default"),
    }.items()


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_show_holds_no_secret(machine, project, output_format):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    project.configure(
        models={
            "work": {
                "adapter": "acme",
                "base_url": "https://me:hush1@gate.example/v1?sig=hush2",
                "api_key_env": "WORK_KEY",
                "context_tokens": 4321,
                "headers": {"X-Team": "hush3"},
            },
            "list": {"adapter": "command", "command": ["ask", "--api-key", "hush4", token]},
            "line": {"adapter": "command", "command": "env TOKEN=hush5 ask --password hush6 -v"},
        },
        dispatchers={"far": {"address": "tls://hush7@far.example", "nested": {"secret": "hush8"}}},
    )
    shown = project.quorum("config", "show", "--format", output_format).stdout
    assert "hush" not in shown
    assert token not in shown
    for harmless in ("gate.example/v1", "WORK_KEY", "4321", "--api-key", " -v", "far.example"):
        assert harmless in shown
    if output_format == "json":
        assert json.loads(shown)["settings"]["models"]["value"]["work"]["adapter"] == "acme"
