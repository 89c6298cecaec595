import pytest

from quorum_core import review
from quorum_core.testing import ScriptedModel, finding

SOURCE = "def pay(card, log):\n    log.info(card.number)\n"


@pytest.mark.parametrize(
    ("path", "rubric"), [("services/shop/pay.py", "house-service"), ("tools/pay.py", "python-code")]
)
def test_only_services_get_the_house_rubric(project, path, rubric):
    project.write(path, SOURCE)
    (artifact,) = review(path, offline=True).artifacts
    assert artifact.rubric.name == rubric


def test_one_high_finding_of_the_house_critic_blocks(project):
    project.write("services/pay.py", SOURCE)
    found = [finding("log.info(card.number)", "HIGH", rubric_criterion="HS-001")]
    model = ScriptedModel(lambda task: found if task.critic == "house-logging" else [])

    result = review("services", model="scripted", plugins=[model])

    assert [(each.critic, each.severity) for each in result.findings] == [("house-logging", "HIGH")]
    assert (result.verdict, result.status) == ("REVISE", "COMPLETE")
    assert result.plugins["quorum-house"] == "1.2.0"
    prompts = {task.critic: task.prompt for task in model.tasks}
    assert "HS-001" in prompts["house-logging"]
    assert "PC-001" in prompts["correctness"]
    assert "HS-002" in prompts["correctness"]
