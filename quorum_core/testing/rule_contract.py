"""What every pre-screen rule must do. Subclass `RuleContract` and give it a `rule`."""

from pathlib import Path

import pytest

from quorum_core.artifact import Artifact
from quorum_core.checks import Hit, Skip
from quorum_core.hookspecs import Rule

_PRIVATE = "Wq4zPrivateToThisFile"
_NAMES = ("a.py", "a.json", "a.yaml", "a.md", "a.sh", "dir/ü n.TXT", "Dockerfile")
_CONTENTS = {
    "empty": b"",
    "mark alone": b"\xef\xbb\xbf",
    "no last line end": b"one\ntwo",
    "line ends": "a \r\nb\rc\n\fd\u2028e\x85TODO: f".encode(),
    "utf-16": "naïve: [😀\n".encode("utf-16"),
    "cp1252": "café = 'é\n".encode("cp1252"),
    "cut off": b'{"a": [1, "two\n',
    "deep": b"[" * 3000,
    "long line": b"aB3_-" * 20_000,
    "private words": (
        f'{_PRIVATE}: *{_PRIVATE}\n{_PRIVATE}: [a]({_PRIVATE}.md) \npassword = "{_PRIVATE}9!"\n'
        f"# TODO: {_PRIVATE} /home/{_PRIVATE}/x {_PRIVATE}@gmail.com\n"
    ).encode(),
}


class RuleContract:
    """Tests for a rule on awkward files. A subclass defines the fixture `rule`.

    A rule that looks only at other files than these overrides the fixture `file_name` too.
    """

    @pytest.fixture
    def rule(self) -> Rule:
        raise NotImplementedError("Define a fixture called `rule` that gives your rule.")

    @pytest.fixture
    def file_name(self) -> str | None:
        return None

    @pytest.fixture(params=_CONTENTS)
    def artifacts(
        self, request: pytest.FixtureRequest, file_name: str | None, tmp_path: Path
    ) -> list[Artifact]:
        """One content under several names. None is on the disk, as when it comes from Git."""
        names = [file_name] if file_name else _NAMES
        return [Artifact.from_bytes(name, _CONTENTS[request.param], tmp_path) for name in names]

    def test_gives_hits_inside_the_file_or_a_reason(
        self, rule: Rule, artifacts: list[Artifact]
    ) -> None:
        for artifact in artifacts:
            outcome = rule.check(artifact)
            if isinstance(outcome, Skip):
                assert outcome.reason.strip(), "a Skip says why"
                continue
            for hit in outcome:
                assert isinstance(hit, Hit)
                assert 1 <= hit.line <= max(1, len(artifact.lines))
                assert hit.message.strip(), "a Hit says what is wrong"
                if hit.secret:
                    start, end = hit.secret
                    assert 0 <= start < end <= len(artifact.text)
                    assert hit.line == artifact.text.count("\n", 0, start) + 1

    def test_repeats_itself_and_never_the_source(
        self, rule: Rule, artifacts: list[Artifact], capfd: pytest.CaptureFixture[str]
    ) -> None:
        first = [rule.check(artifact) for artifact in artifacts]
        again = [rule.check(artifact) for artifact in reversed(artifacts)]
        assert first == again[::-1], "the outcome depends on the artifact alone"
        assert _PRIVATE not in repr(first), "a message must not quote the file"
        assert tuple(capfd.readouterr()) == ("", ""), "a rule prints nothing"
        assert not list(artifacts[0].root.iterdir()), "a rule writes nothing"
