"""The steps that `quorum init` writes, run as they stand with what each host gives a job."""

import base64
import json
import re
import shutil
import subprocess

import pytest
import yaml

from support.forges.shop import BASE

SOURCE = f"git+https://example.com/quorum.git@{'0' * 40}"
BROKEN = {"orders.py": f"{BASE}\n\ndef find_orders(:\n"}


def set_up(shop, *options):
    """Commit what `quorum init` writes and nothing else, on a machine with no settings."""
    shop.project.configure()
    shop.project.git("init", "-q", "-b", "main")
    done = shop.quorum("init", "--ci", shop.kind, "--source", SOURCE, *options)
    assert done.exit_code == 0, done.stderr
    return {"quorum.yaml": (shop.project.root / "quorum.yaml").read_text()}


def run_step(shop, workflow, name, context, variables, event, cwd=None):
    """Run a step of GitHub's or Gitea's syntax. `context` has the value of each expression."""
    temp = shop.project.home / "runner"
    temp.mkdir(exist_ok=True)
    (temp / "event.json").write_text(json.dumps(event))
    (job,) = yaml.safe_load(workflow)["jobs"].values()
    (step,) = (each for each in job["steps"] if each.get("name") == name)
    context = context | {"runner.temp": str(temp)}

    def value_of(found):
        return next(filter(None, (context[each] for each in found[1].split(" || "))), "")

    env = {key: re.sub(r"\$\{\{ (.*?) \}\}", value_of, text) for key, text in step["env"].items()}
    env |= {"CI": "true", "RUNNER_TEMP": str(temp), "GITHUB_EVENT_PATH": str(temp / "event.json")}
    return bash(step["run"], shop.project.env | variables | env, cwd or shop.project.root)


def bash(script, env, cwd):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8")


def github_step(shop, file, name, event, token, head_repository="team/shop", cwd=None):
    context = {
        "secrets.GITHUB_TOKEN": shop.host.token(token),
        "secrets.ANTHROPIC_API_KEY": "",
        "github.event.pull_request.head.repo.full_name": head_repository,
    }
    variables = {"GITHUB_REPOSITORY": "team/shop", "GITHUB_ACTOR": "author"}
    variables |= {"GITHUB_SERVER_URL": shop.host.url, "GITHUB_API_URL": f"{shop.host.url}/api/v3"}
    workflow = (shop.project.root / ".github/workflows" / file).read_text()
    return run_step(shop, workflow, name, context, variables, event, cwd)


def pull_request_event(shop):
    head = shop.project.git("rev-parse", "HEAD")
    return {"pull_request": {"number": shop.pull.number, "head": {"sha": head}}}


def test_github_reviews_and_posts_and_a_rerun_of_an_old_commit_does_not_pass(github):
    pull = github.open(BROKEN, set_up(github))
    event = pull_request_event(github)
    done = github_step(github, "quorum.yml", "Review", event, "write")
    assert done.returncode == 2, done.stderr
    assert "::error file=orders.py,line=10" in done.stdout
    assert {thread.line for thread in pull.threads()} == {10}
    assert (github.project.home / "runner/quorum/verdict.json").exists()
    assert github.project.git("status", "--porcelain") == ""

    github.push({"orders.py": f"{BASE}\n\nLIMIT = 10\n"})
    assert github_step(github, "quorum.yml", "Review", event, "write").returncode == 3


def test_a_fork_on_github_is_posted_by_the_second_workflow_and_cannot_pass_without_a_model(github):
    harmless = {"orders.py": f"{BASE}\n\nLIMIT = 10\n"}
    pull = github.open(harmless, set_up(github, "--model", "anthropic"), fork=True)
    event, fork = pull_request_event(github), "author/shop"
    done = github_step(github, "quorum.yml", "Review", event, "read", fork)
    assert done.returncode == 3, done.stderr
    assert pull.comments() == []

    first_run = {"head_repository": {"full_name": fork}, "head_branch": "feature"}
    first_run["head_sha"] = event["pull_request"]["head"]["sha"]
    second = ("quorum-post.yml", "Post", {"workflow_run": first_run}, "write")
    done = github_step(github, *second, cwd=github.project.home)
    assert done.returncode == 0, done.stderr
    assert "not fully reviewed" in github.summary()
    assert "no model was used" in github.summary()

    shutil.rmtree(github.project.home / "runner/quorum")
    assert github_step(github, *second, cwd=github.project.home).returncode == 1
    assert "the review failed" in github.summary()


@pytest.mark.parametrize("has_a_token", [True, False])
def test_gitlab_reviews_with_a_token_and_in_a_fork(gitlab, has_a_token):
    pull, project = gitlab.open(BROKEN, set_up(gitlab)), gitlab.project
    folder = project.home / "build"
    project.git("init", "-q", str(folder))
    project.git("-C", str(folder), "fetch", "-q", str(gitlab.host.remote), "feature")
    variables = {
        "CI": "true",
        "CI_SERVER_URL": gitlab.host.url,
        "CI_PROJECT_DIR": str(folder),
        "CI_COMMIT_SHA": project.git("rev-parse", "HEAD"),
        "CI_MERGE_REQUEST_IID": str(pull.number),
        "CI_MERGE_REQUEST_PROJECT_URL": f"{gitlab.host.url}/{gitlab.host.project}",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": project.git("rev-parse", "main"),
        "TMPDIR": str(project.home),
    }
    if has_a_token:
        variables["GITLAB_TOKEN"] = gitlab.host.token()
    job = yaml.safe_load((project.root / ".gitlab/ci/quorum.yml").read_text())["quorum"]
    _install, script = job["script"]

    done = bash(script, project.env | variables, folder)

    assert done.returncode == 2, done.stderr
    assert json.loads((folder / "verdict.json").read_text())["verdict"] == "REVISE"
    entries = json.loads((folder / job["artifacts"]["reports"]["codequality"]).read_text())
    assert {"path": "orders.py", "lines": {"begin": 10}} in [entry["location"] for entry in entries]
    assert bool(pull.threads()) == has_a_token


@pytest.mark.forges
def test_gitea_starts_the_job_and_its_own_token_posts_and_reads_a_waiver(shop_on):
    shop = shop_on("gitea")
    pull = shop.open(BROKEN, set_up(shop))
    job = shop.host.take_job()
    given, event = job["context"], job["context"]["event"]
    context = {
        "secrets.QUORUM_TOKEN": "",
        "secrets.GITEA_TOKEN": job["secrets"]["GITEA_TOKEN"],
        "github.event.pull_request.head.repo.full_name": event["pull_request"]["head"]["repo"][
            "full_name"
        ],
    }
    variables = {"GITHUB_SERVER_URL": given["server_url"], "GITHUB_REPOSITORY": given["repository"]}
    step = (base64.b64decode(job["workflowPayload"]), "Review", context)

    done = run_step(shop, *step, variables | {"GITEA_ACTIONS": "true"}, event)
    assert done.returncode == 2, done.stderr
    (thread,) = pull.threads()
    assert (thread.line, thread.comments[0].author) == (10, "gitea-actions")

    pull.reply(thread, "maintainer", "/quorum accept It is a template.")
    done = run_step(shop, *step, variables | {"GITEA_ACTIONS": "true"}, event)
    assert done.returncode == 0, done.stdout + done.stderr
