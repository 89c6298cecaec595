"""What a stage says, and a guessed encoding's name, stay text in every format."""

import attrs
import pytest

from quorum_core import Annotation
from quorum_core.registry import Registry
from quorum_core.testing import RendererContract, renderer_contract

REGISTRY = Registry()
PLAIN_SAMPLE = renderer_contract.sample_result


def annotated(text=renderer_contract.HOSTILE):
    result = PLAIN_SAMPLE(text)
    artifact, *others = result.artifacts
    annotations = {text: Annotation(summary=text, data={text: text}, blocks=True)}
    findings = tuple(attrs.evolve(f, annotations=annotations) for f in artifact.findings)
    artifact = attrs.evolve(artifact, findings=findings, guessed_encoding=text)
    return attrs.evolve(result, artifacts=(artifact, *others))


class TestWithAnnotations(RendererContract):
    @pytest.fixture(
        params=["text", "markdown", "json", "html", "sarif", "junit", "github", "rdjson"]
    )
    def renderer(self, request, monkeypatch):
        monkeypatch.setattr(renderer_contract, "sample_result", annotated)
        return REGISTRY.build("report_formats", request.param)


@pytest.mark.parametrize("name", ["markdown", "html"])
def test_markup_is_escaped(name):
    report = REGISTRY.build("report_formats", name).render(annotated("<img src=x>"))
    lines = [line for line in report.splitlines() if "Stage " in line]
    assert lines
    assert not any("<img src=x>" in line for line in lines)
