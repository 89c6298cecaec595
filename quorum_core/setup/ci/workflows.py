"""The workflow files of each host, filled in from `templates/`."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from quorum_core.setup.ci.choice import API_PLUGINS, CiModel
from quorum_core.setup.ci.files import existing_text
from quorum_core.setup.ci.hosts import CI_PATHS
from quorum_core.setup.ci.source import InstallSource

GITLAB_JOB = ".gitlab/ci/quorum.yml"
GITLAB_INCLUDE = f"include:\n  - local: {GITLAB_JOB}\n"

_TEMPLATES = Path(__file__).with_name("templates")
_WHOLE_LINE = re.compile(r"^( *)@([a-z_]+)@\n", re.MULTILINE)


def workflow_templates(root: Path, host: str) -> dict[str, str]:
    """Map the path of each file to its template. The review comes first."""
    if host == "gitlab":
        return {GITLAB_JOB: "gitlab.yml.tmpl"}
    github, gitea = CI_PATHS["github"], CI_PATHS["gitea"]
    if host == "github":
        return {
            f"{github}/quorum.yml": "github.yml.tmpl",
            f"{github}/quorum-post.yml": "github-post.yml.tmpl",
        }
    # Gitea runs the workflows in GitHub's folder only while it has no folder of its own.
    if (root / github).is_dir() and not (root / gitea).exists():
        return {f"{github}/quorum.yml": "gitea.yml.tmpl"}
    return {f"{gitea}/quorum.yml": "gitea.yml.tmpl"}


def workflow_text(
    root: Path, template: str, source: InstallSource, model: CiModel | None, budget: int | None
) -> str:
    plugins = ["forges", "linters", "reports"]
    secret = []
    if model:
        plugins.append(API_PLUGINS[model.adapter])
        secret.append(f"{model.key_variable}: ${{{{ secrets.{model.key_variable} }}}}")
    parts = {
        "source": [f"QUORUM_SOURCE: {source.url}"],
        "install": _install_command(plugins),
        "install_to_post": _install_command(["forges"]),
        "secret": secret,
        "model_flags": _model_flags(model, budget),
        "stage": [f"stage: {json.dumps(_gitlab_stage(root))}"],
    }

    def filled_in(found: re.Match[str]) -> str:
        indent, name = found.groups()
        return "".join(f"{indent}{line}\n" for line in parts[name])

    return _WHOLE_LINE.sub(filled_in, (_TEMPLATES / template).read_text(encoding="utf-8"))


def _install_command(plugins: Sequence[str]) -> list[str]:
    """It is one command, or pip would ask an index for the core that the plugins depend on."""
    lines = ['pip install "quorum-core @ $QUORUM_SOURCE"']
    for name in plugins:
        lines.append(f'"quorum-{name} @ $QUORUM_SOURCE#subdirectory=plugins/{name}"')
    return lines


def _model_flags(model: CiModel | None, budget: int | None) -> list[str]:
    if model is None:
        return [
            "# For a review by a model, delete this file and run `quorum init --model anthropic`.",
            "flags+=(--offline)",
        ]
    limit = f" --max-cost {budget}" if budget else ""
    return [
        "# A fork has no key. Only the pre-screen and the linters run then, and the job fails, so",
        "# that nothing passes without a model. To let it pass, add `else flags+=(--offline)`.",
        f'if [ -n "${model.key_variable}" ]; then',
        f"  flags+=(--model {model.name}{limit})",
        "fi",
    ]


def _gitlab_stage(root: Path) -> str:
    """Return a stage that the pipeline has. GitLab refuses a job in any other."""
    try:
        # This loader passes over GitLab's own tags, such as `!reference`.
        documents = list(yaml.load_all(existing_text(root, CI_PATHS["gitlab"]), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return "test"
    settings = documents[-1] if documents else None
    stages = settings.get("stages") if isinstance(settings, dict) else None
    if not isinstance(stages, list) or "test" in stages:
        return "test"
    # A pipeline with jobs in these two stages alone does not run.
    usable = [
        stage for stage in stages if isinstance(stage, str) and stage not in (".pre", ".post")
    ]
    return usable[0] if usable else "test"
