"""What `quorum init` will write and say. Making the plan changes nothing."""

import textwrap
from pathlib import Path

import attrs

from quorum_core.config.layers import PROJECT_FILE
from quorum_core.config.workspace import Workspace
from quorum_core.setup.ci import cost, files, workflows
from quorum_core.setup.ci.choice import CiModel, choose_model
from quorum_core.setup.ci.hosts import CI_PATHS
from quorum_core.setup.ci.policy import find_house_rules, policy_text
from quorum_core.setup.ci.source import given_source, installed_source

_REQUIRE_THE_CHECK = {
    "github": 'Make the check "Quorum review" required, in a ruleset for your default branch.',
    "gitlab": 'Turn on "Pipelines must succeed", under Settings > Merge requests.',
    "gitea": 'Make the status check "Quorum / *" required, under Settings > Branches.',
}
_PLACE_OF_SECRETS = {
    "github": "Settings > Secrets and variables > Actions",
    "gitea": "Settings > Actions > Secrets",
}


@attrs.define
class InitPlan:
    root: Path
    new_files: dict[str, str] = attrs.field(factory=dict)
    left_alone: dict[str, str] = attrs.field(factory=dict)
    """Each path with the reason."""
    notes: list[str] = attrs.field(factory=list)
    warnings: list[str] = attrs.field(factory=list)
    cost: list[str] = attrs.field(factory=list)
    next_steps: list[str] = attrs.field(factory=list)

    def may_write(self, path: str) -> bool:
        """Tell whether a path is free, and record the reason if it is not."""
        if reason := files.obstacle(self.root, path):
            self.left_alone[path] = reason
        return path not in self.left_alone


def plan_init(
    workspace: Workspace, host: str | None, model_name: str | None, source: str | None
) -> InitPlan:
    plan = InitPlan(workspace.tree.root)
    model, about_the_model = choose_model(workspace, model_name)
    guidelines = _add_policy(plan, workspace)

    if host is None:
        plan.notes.append("No workflow was written. For one, give --ci github, gitlab or gitea.")
    elif _add_workflows(plan, workspace, host, model, source):
        plan.notes += about_the_model
        plan.next_steps += _steps_on_the_host(host, model)
    if host == "gitlab":
        _include_in_pipeline(plan)

    if plan.new_files:
        plan.next_steps.insert(0, f"Commit {', '.join(plan.new_files)}.")
    plan.cost = cost.recent_cost(workspace, model, guidelines)
    return plan


def _add_policy(plan: InitPlan, workspace: Workspace) -> tuple[str, ...]:
    """Return the guidelines that the new file names."""
    if not plan.may_write(PROJECT_FILE):
        if PROJECT_FILE not in workspace.sources.get("fail_on", ""):
            plan.notes.append(
                f"Add `fail_on: HIGH` to {PROJECT_FILE}, so that one such finding blocks."
            )
        return ()
    rules = find_house_rules(plan.root)
    plan.new_files[PROJECT_FILE] = policy_text(rules)
    if rules.sent:
        plan.notes.append(f"The critics will get the house rules in {', '.join(rules.sent)}.")
    plan.notes += rules.notes
    return rules.sent


def _add_workflows(
    plan: InitPlan, workspace: Workspace, host: str, model: CiModel | None, given: str | None
) -> bool:
    """Tell whether the workflow that reviews is among the new files."""
    templates = workflows.workflow_templates(plan.root, host)
    review = next(iter(templates))
    free = [path for path in templates if plan.may_write(path)]
    if review not in free:
        if plan.left_alone[review] == files.EXISTS:
            paths = " and ".join(templates)
            plan.notes.append(f"For another model or version, delete {paths} and run this again.")
        # The second file on GitHub would report a failure for a workflow that saves no result.
        if "quorum pr review" not in files.existing_text(plan.root, review):
            plan.warnings.append(f"No workflow was written, and {review} does not post reviews.")
            return False
    if not free:
        return False

    source = installed_source() if given is None else given_source(given)
    budget = cost.budget_for(workspace, model) if model else None
    for path in free:
        text = workflows.workflow_text(plan.root, templates[path], source, model, budget)
        plan.new_files[path] = text
    plan.notes.append(f"CI installs Quorum from {source.url}")
    plan.warnings += source.warnings
    if review not in free:
        return False

    if model is None:
        plan.notes.append(
            "CI reviews offline, with the pre-screen and the linters. For a review by a model, "
            f"delete {review} and run `quorum init --model anthropic`, or `--model openai`."
        )
    elif budget is None:
        plan.warnings.append(
            f"The price of {model.name} is unknown, so the workflow has no --max-cost. "
            "Check the model's id, and set a limit with its provider."
        )
    else:
        plan.notes.append(f"CI reviews with {model.name}, for at most ${budget} a run.")
    return True


def _steps_on_the_host(host: str, model: CiModel | None) -> list[str]:
    steps = []
    if host == "gitlab":
        variables = "GITLAB_TOKEN (an access token with the api scope)"
        if model:
            variables += f" and {model.key_variable}"
        steps.append(f"Under Settings > CI/CD > Variables, add {variables}: masked, not protected.")
    elif model:
        steps.append(f"Add the secret {model.key_variable}, under {_PLACE_OF_SECRETS[host]}.")
    return [*steps, _REQUIRE_THE_CHECK[host]]


def _include_in_pipeline(plan: InitPlan) -> None:
    pipeline, job = CI_PATHS["gitlab"], workflows.GITLAB_JOB
    if job not in plan.new_files and plan.left_alone[job] != files.EXISTS:
        return
    if plan.may_write(pipeline):
        plan.new_files[pipeline] = workflows.GITLAB_INCLUDE
        return
    text = files.existing_text(plan.root, pipeline)
    if job in text:
        return
    lines = textwrap.indent(workflows.GITLAB_INCLUDE.rstrip(), " " * 7)
    plan.next_steps.insert(
        0, f"Add this to {pipeline}, or to its `include` if it has one:\n{lines}"
    )
    if "merge_request" not in text.lower():
        plan.warnings.append(
            "Quorum runs in merge request pipelines, and GitLab then gates a merge on those alone. "
            "Check that your other jobs run there too: see `workflow:rules` in GitLab's manual."
        )
