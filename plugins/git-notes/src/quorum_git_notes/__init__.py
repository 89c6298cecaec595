"""Keeps Quorum's second opinions in Git notes."""

from quorum_core import StoreSpec, hookimpl, lazy


@hookimpl
def quorum_state_stores() -> list[StoreSpec]:
    return [StoreSpec("git-notes", lazy("quorum_git_notes.store:GitNotesStore"))]
