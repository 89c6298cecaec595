import pytest

from support.reviews import APP


@pytest.fixture
def app(project):
    """The scratch project, with app.py in it."""
    project.write("app.py", APP)
    return project


@pytest.fixture
def batch(project):
    for number in range(12):
        project.write(f"src/m{number:02}.py", f"{APP}number = {number}\n")
    return project
