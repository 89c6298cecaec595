"""The critics' look-ups: what a critic is told about them, and their record in the run folder."""

import copy
import shlex
from functools import cached_property
from pathlib import Path

import attrs

from quorum_core.model.conversation import LOOKUP_INSTRUCTIONS
from quorum_core.repo.lookups import Lookup, Served, serve
from quorum_core.repo.view import RepoView
from quorum_core.screen.gate import MaskingGate
from quorum_core.system.files import make_folder, write_json
from quorum_core.system.process import own_command
from quorum_core.system.stored import read_stored, restore
from quorum_core.task import digest

FOLDER = "lookups"
ROUND_TOKENS = 8_000
"""Tokens that one round of a critic's look-ups may show."""

_ROUNDS = {"quick": 1, "standard": 3, "thorough": 6}
_HOST_LOOKUPS_A_ROUND = 4
_HOST_LOOKUP_TOKENS = 4_000
"""Tokens that one `quorum look` may show."""
_WHEN = (
    "If a suspicion, or how severe it is, rests on code that you were not shown, look that code "
    "up. Do not guess, and do not keep quiet about it. Otherwise look nothing up."
)
_HOST_INSTRUCTIONS = """\
To look something up, run one of these commands{where}, at most {most} times in all:
  {look} read src/db.py:40-120
  {look} search build_query
Read the repository in no other way. If you cannot run commands, put the requests in `lookups`, \
as in {{"kind": "read", "argument": "src/db.py:40-120"}}, and you will be asked again. Otherwise \
leave `lookups` empty."""


@attrs.frozen(kw_only=True)
class LookupRecord:
    format: int = 1
    lookup: Lookup
    tokens: int
    served: Served


class LookupLog:
    """Serves a review's look-ups from its masked view, and keeps each one in the run folder."""

    def __init__(self, view: RepoView, gate: MaskingGate, root: Path, depth: str) -> None:
        self.rounds = _ROUNDS[depth]
        self._view, self._gate, self._root = view, gate, root
        self._run: Path | None = None
        self._replay = False
        self._proposal = ""
        self._served: dict[tuple[Lookup, int], Served] = {}

    def attach(self, run: Path, *, replay: bool = False) -> None:
        """Name the run's folder. A replay serves what is saved there, and writes nothing."""
        self._run, self._replay = run, replay

    def of_proposal(self, view: RepoView, name: str) -> "LookupLog":
        """Return the log for a view with a proposed fix in it, which `quorum look` cannot show."""
        log = copy.copy(self)
        log._view, log._proposal, log._served = view, name, {}
        log.outdated = []
        return log

    def instructions(self, *, for_host: bool, portable: bool = False) -> str:
        """`portable` leaves out this machine's paths, which are no part of a task's identity."""
        if not for_host or self._proposal:
            return f"{_WHEN}\n{LOOKUP_INSTRUCTIONS}"
        where, look = "", "quorum look RUN"
        if self._run and not portable:
            where = f" in {shlex.quote(str(self._root))}"
            look = f"{own_command()} look {shlex.quote(str(self._run))}"
        most = self.rounds * _HOST_LOOKUPS_A_ROUND
        return f"{_WHEN}\n{_HOST_INSTRUCTIONS.format(where=where, look=look, most=most)}"

    def serve(self, lookup: Lookup, tokens: int) -> Served:
        if (lookup, tokens) not in self._served:
            path = self._path(digest(attrs.asdict(lookup), tokens, self._proposal)[:32])
            if self._replay and path.is_file():
                served = restore(read_stored(path), LookupRecord, path).served
            else:
                served = self._read(lookup, tokens)
                self._save(path, LookupRecord(lookup=lookup, tokens=tokens, served=served))
            self._served[lookup, tokens] = served
        return self._served[lookup, tokens]

    def serve_host(self, lookup: Lookup) -> Served:
        """Serve `quorum look`. Each different result gets a record of its own."""
        served = self._read(lookup, _HOST_LOOKUP_TOKENS)
        record = LookupRecord(lookup=lookup, tokens=_HOST_LOOKUP_TOKENS, served=served)
        self._save(self._path(f"host-{digest(attrs.asdict(record))[:32]}"), record)
        return served

    @cached_property
    def outdated(self) -> list[str]:
        """What the host's look-ups would show now, where that is no longer what they showed.

        It is part of the key of the host's tasks, so no answer that may rest on old text is used.
        """
        then_and_now = []
        for path in (self._run / FOLDER).glob("host-*.json") if self._run else ():
            record = restore(read_stored(path), LookupRecord, path)
            now = serve(self._view, record.lookup, record.tokens)
            then_and_now.append((record.served.text, now.text))
        # One look-up may give away a secret that stands in another, so the masking comes last.
        scrub = self._gate.scrub
        changed = {scrub(now) for then, now in then_and_now if scrub(then) != scrub(now)}
        return sorted(map(digest, changed))

    def _read(self, lookup: Lookup, tokens: int) -> Served:
        served = serve(self._view, lookup, tokens)
        refusal = served.refusal and self._gate.scrub(served.refusal)
        return attrs.evolve(served, text=self._gate.scrub(served.text), refusal=refusal)

    def _path(self, name: str) -> Path:
        assert self._run is not None
        return self._run / FOLDER / f"{name}.json"

    def _save(self, path: Path, record: LookupRecord) -> None:
        if not self._replay:
            make_folder(path.parent)
            write_json(path, attrs.asdict(record))
