import pytest

from support.reviews import APP


@pytest.fixture
def app(project):
    """The scratch project, with app.py in it."""
    project.write("app.py", APP)
    return project
