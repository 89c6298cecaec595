import pytest

from quorum_core import review
from quorum_core.testing import ScriptedModel, finding


@pytest.mark.parametrize(
    ("harm", "verdict"), [("data loss", "REVISE"), ("none", "PASS_WITH_NOTES")]
)
def test_the_harm_decides(project, harm, verdict):
    def script(task):
        return {"harm": harm} if task.critic == "triage" else [finding("shutil.rmtree(home)")]

    project.write("clean.py", "shutil.rmtree(home)\n")
    result = review(
        "clean.py",
        model="scripted",
        plugins=[ScriptedModel(script)],
        plugin_settings={"triage": {"enabled": True}},
    )
    assert result.verdict == verdict
    assert result.findings[0].annotations["triage"].data == {"harm": harm}
