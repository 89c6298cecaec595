import pytest
from opinion.helpers import Bench


@pytest.fixture
def bench(project):
    return Bench(project)
