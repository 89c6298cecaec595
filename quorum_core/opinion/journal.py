"""Loading and saving the ledger, whichever store keeps it."""

import functools
import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import attrs
import cattrs
from cattrs.gen import make_dict_unstructure_fn, override
from cattrs.preconf.json import make_converter

from quorum_core.errors import QuorumError, StaleStateError
from quorum_core.hookspecs import StateStore
from quorum_core.opinion import transitions
from quorum_core.opinion.fingerprint import TreeSnapshot, take_snapshot
from quorum_core.opinion.markers import Markers
from quorum_core.opinion.records import EMPTY, Identity, Ledger, State, Subject
from quorum_core.registry import Registry

_TRIES = 10


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Journal:
    """One session's access to the state of one working tree."""

    def __init__(self, registry: Registry, root: Path, store: str, session: str) -> None:
        markers = Markers.near(root)
        if markers is None:
            raise QuorumError(f"Cannot find the Git folder of {root}.")
        self.root, self.session = root, session
        self._name, self._markers = store, markers
        self._store: StateStore = registry.build("state_stores", store, root)
        markers.check_store(store)

    def read(self) -> Ledger:
        return self._load()[0]

    def identity(self, snapshot: TreeSnapshot, ledger: Ledger) -> Identity:
        fingerprint = snapshot.fingerprint(ledger.outputs)
        return Identity(session=self.session, branch=snapshot.branch, fingerprint=fingerprint)

    def update(self, change: Callable[[Ledger], Ledger]) -> Ledger:
        """Load, change and save under one lock. `change` runs again if the save was stale."""
        for _ in range(_TRIES):
            with self._store.lock():
                before, version = self._load()
                after = change(before)
                try:
                    if after != before:
                        self._save(before, after, version)
                except StaleStateError:
                    continue
            return after
        raise QuorumError(f"Another process keeps changing {self._store}. Try again.")

    def update_at(
        self, change: Callable[[Ledger, Identity], Ledger], snapshot: TreeSnapshot | None = None
    ) -> tuple[Ledger, Identity]:
        """Update with the tree's identity at hand, once any drift has taken its effect."""
        # Not under the lock: in a large tree this is the slow part.
        seen = snapshot or take_snapshot(self.root)
        ledger = self.update(lambda old: change(*self._observed(old, seen)))
        return ledger, self.identity(seen, ledger)

    def look(self, ledger: Ledger) -> tuple[Ledger, Identity]:
        """Let drift take its effect. Without any, this writes nothing and takes no lock."""
        seen = take_snapshot(self.root)
        observed, identity = self._observed(ledger, seen)
        if observed == ledger:
            return ledger, identity
        return self.update_at(lambda ledger, _: ledger, seen)

    def check_writable(self) -> None:
        self._markers.check_writable()

    def _observed(self, ledger: Ledger, seen: TreeSnapshot) -> tuple[Ledger, Identity]:
        outputs = seen.outputs.union(filter(os.path.lexists, ledger.outputs))
        ledger = attrs.evolve(ledger, outputs=tuple(sorted(outputs)))
        identity = self.identity(seen, ledger)
        return transitions.observe(ledger, identity, now()), identity

    def _load(self) -> tuple[Ledger, int]:
        state, version = self._store.load()
        return EMPTY if state is None else self._structure(state), version

    def _structure(self, state: dict[str, Any]) -> Ledger:
        try:
            if state["format"] > EMPTY.format:
                raise QuorumError(
                    f"{self._store} was written by a newer Quorum. Upgrade to use it."
                )
            # An older format only lacks fields. It is written anew with the next change.
            return attrs.evolve(_converter().structure(state, Ledger), format=EMPTY.format)
        except (cattrs.BaseValidationError, KeyError, TypeError):
            raise QuorumError(
                f"{self._store} is damaged: it does not hold what Quorum saved. Restore it; "
                "deleting it would reopen every attempt."
            ) from None

    def _save(self, before: Ledger, after: Ledger, version: int) -> None:
        """A crash may leave a marker with no candidate, but never a candidate with no marker."""
        self._markers.claim_store(self._name)
        candidate = after.candidate(self.session)
        if candidate and candidate != before.candidate(self.session):
            self._markers.await_turn(self.session, self.root)
        self._store.save(_converter().unstructure(after), version)
        for session in _awaited(before) - _awaited(after):
            self._markers.stop_awaiting(session, self.root)


def _awaited(ledger: Ledger) -> set[str]:
    return {a.identity.session for a in ledger.attempts if a.state is State.DISMISS_CANDIDATE}


@functools.cache
def _converter() -> cattrs.Converter:
    converter = make_converter(forbid_extra_keys=True)

    def as_list(value: object, kind: Any) -> tuple[Any, ...]:
        # cattrs would take an empty string or mapping for an empty list.
        if not isinstance(value, list | tuple):
            raise TypeError("expected a list")
        return tuple(converter.structure(item, kind.__args__[0]) for item in value)

    converter.register_structure_hook_func(
        lambda kind: getattr(kind, "__origin__", None) is tuple, as_list
    )
    # Without this key the state stays readable for every Quorum that knows format 2.
    subject_as_dict = make_dict_unstructure_fn(
        Subject, converter, copied_from=override(omit_if_default=True)
    )
    converter.register_unstructure_hook(Subject, subject_as_dict)
    return converter
