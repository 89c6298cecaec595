"""A kit for plugin authors: a scripted model, a scratch project and the contract suites."""

from quorum_core.testing.project import Project
from quorum_core.testing.scripted import ScriptedModel, finding

__all__ = ["Project", "ScriptedModel", "finding"]
