import pytest

from quorum_core.testing.renderer_contract import RendererContract
from quorum_reports import quorum_report_formats


class TestContract(RendererContract):
    @pytest.fixture(params=quorum_report_formats(), ids=lambda spec: spec.name)
    def renderer(self, request):
        return request.param.factory()
