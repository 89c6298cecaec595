"""What every code critic must do. Subclass `CodeCriticContract` and give it three fixtures."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest

from quorum_core.artifact import Artifact
from quorum_core.checks import Claim, Skip
from quorum_core.hookspecs import CodeCritic
from quorum_core.repo.quotes import QuoteIndex, Span
from quorum_core.rubric import Rubric


class CodeCriticContract:
    """The subclass defines the fixtures `critic`, `faulty` and `clean`.

    `faulty` is an `Artifact` in which the critic finds something, `clean` one of the same kind in
    which it finds nothing. It may override the fixture `rubric`.
    """

    @pytest.fixture
    def rubric(self) -> Rubric:
        return Rubric(name="contract", criteria=())

    @pytest.fixture
    def claims(self, critic: CodeCritic, faulty: Artifact, rubric: Rubric) -> Sequence[Claim]:
        found = critic.review(faulty, rubric)
        assert not isinstance(found, Skip), found
        assert found, "the critic finds nothing in `faulty`"
        return list(found)

    def test_a_clean_file_is_reviewed_and_has_no_claims(
        self, critic: CodeCritic, clean: Artifact, rubric: Rubric
    ) -> None:
        found = critic.review(clean, rubric)
        assert not isinstance(found, Skip), found
        assert list(found) == []

    def test_every_claim_passes_the_quote_check_at_its_line(
        self, claims: Sequence[Claim], faulty: Artifact
    ) -> None:
        index = QuoteIndex(faulty.lines)
        for claim in claims:
            span = index.locate(claim.quote, claim.line)
            assert isinstance(span, Span), (claim, span)
            assert claim.line is None or span.line <= claim.line <= span.end_line, claim
            assert claim.description.strip(), claim

    def test_the_artifact_is_reviewed_and_not_the_file_on_disk(
        self,
        critic: CodeCritic,
        claims: Sequence[Claim],
        faulty: Artifact,
        clean: Artifact,
        rubric: Rubric,
        tmp_path: Path,
    ) -> None:
        root = tmp_path / "tree"
        file = root / faulty.path
        file.parent.mkdir(parents=True)
        file.write_bytes(clean.data)
        assert _listed(critic.review(attrs.evolve(faulty, root=root), rubric)) == claims
        assert {p: p.read_bytes() for p in root.rglob("*") if p.is_file()} == {file: clean.data}

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_encoding_and_line_ends_change_nothing(
        self,
        critic: CodeCritic,
        claims: Sequence[Claim],
        faulty: Artifact,
        rubric: Rubric,
        encoding: str,
    ) -> None:
        data = faulty.text.replace("\n", "\r\n").encode(encoding)
        variant = Artifact.from_bytes(faulty.path, data, faulty.root)
        assert _listed(critic.review(variant, rubric)) == claims

    def test_overlapping_reviews_agree(
        self, critic: CodeCritic, claims: Sequence[Claim], faulty: Artifact, rubric: Rubric
    ) -> None:
        with ThreadPoolExecutor(3) as pool:
            found = pool.map(lambda _: _listed(critic.review(faulty, rubric)), range(3))
            assert list(found) == [claims] * 3

    def test_an_empty_file_is_no_failure(
        self, critic: CodeCritic, faulty: Artifact, rubric: Rubric
    ) -> None:
        found = critic.review(Artifact.from_bytes(faulty.path, b"", faulty.root), rubric)
        assert isinstance(found, Skip) or list(found) == []


def _listed(found: Sequence[Claim] | Skip) -> list[Claim] | Skip:
    return found if isinstance(found, Skip) else list(found)
