"""Reading a folder of labelled artifacts."""

import difflib
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import attrs

from quorum_core import Document, QuorumError, Severity, Verdict, read_document
from quorum_eval.matching import Remark
from quorum_eval.names import file_type, neutral_name
from quorum_eval.places import read_places
from quorum_eval.scoring import Expected

MANIFEST = "quorum-relationships.yaml"

_PATH_KEYS = ("spec", "impl", "source", "target", "docs", "from", "to", "producer", "consumer")
_MAX_LABELS = 200
_MAX_LOCATION = 500


@attrs.frozen(kw_only=True)
class _Label:
    id: str | None = None
    description: str
    location: tuple[str, ...] = ()
    severity: Severity | None = None
    critic: str | None = None


@attrs.frozen(kw_only=True)
class _Metadata:
    rubric: str | None = None


@attrs.frozen(kw_only=True)
class _Annotations:
    artifact: str
    artifact_sha256: str | None = None
    expected_verdict: Verdict | None = None
    findings: tuple[_Label, ...] = ()
    false_positive_traps: tuple[_Label, ...] = ()
    metadata: _Metadata | None = None


@attrs.frozen(kw_only=True)
class Case:
    """One labelled artifact: a file, or the files of a manifest."""

    expected: Expected
    files: dict[str, str]
    """The neutral name of each file, to its path in the labelled folder."""
    rubric: str | None
    relationships: tuple[dict[str, Any], ...]
    """The manifest's entries, with neutral names."""


def read_corpus(folder: Path, warn: Callable[[str], None]) -> list[Case]:
    sources = [
        path
        for path in sorted((folder / "annotations").rglob("*"))
        if re.fullmatch(r"[^.].*\.annotations\.ya?ml", path.name, re.IGNORECASE)
    ]
    if not sources:
        raise QuorumError(f"No labels in {folder}. Add annotations/NAME.annotations.yaml there.")
    cases: dict[str, Case] = {}
    for source in sources:
        document = read_document(source, source.relative_to(folder).as_posix())
        case = _read_case(document, folder.resolve(), warn)
        if cases.setdefault(case.expected.artifact, case) is not case:
            raise document.error(["artifact"], "another file labels this too. Merge the two.")
    return list(cases.values())


def _read_case(document: Document, folder: Path, warn: Callable[[str], None]) -> Case:
    given = _annotations(document)
    _warn_of_slips(document, warn)
    artifact = _locate(document, ["artifact"], folder, folder / given.artifact.replace("\\", "/"))
    if PurePosixPath(artifact).name == MANIFEST:
        artifact = PurePosixPath(artifact).parent.as_posix()
    is_pair = (folder / artifact).is_dir()
    if is_pair:
        files, relationships = _read_manifest(folder, artifact)
    else:
        files, relationships = {neutral_name(artifact, artifact): artifact}, ()
        claimed = (given.artifact_sha256 or "").strip().lower()
        if claimed and claimed != sha256(folder / artifact):
            warn(f"{artifact} does not have the SHA-256 in {document.name}; lines may have moved.")

    def remark(label: _Label, number: int) -> Remark:
        places = read_places("; ".join(label.location)[:_MAX_LOCATION], list(files.values()))
        return Remark(
            id=label.id or f"#{number}",
            description=label.description,
            severity=label.severity or Severity.MEDIUM,
            critic=re.sub(r"[ -]", "_", (label.critic or "").strip().lower()),
            places=places,
        )

    expected = Expected(
        artifact=artifact,
        file_type="pair" if is_pair else file_type(artifact),
        labels=tuple(remark(label, n) for n, label in enumerate(given.findings, 1)),
        traps=tuple(remark(trap, n) for n, trap in enumerate(given.false_positive_traps, 1)),
        verdict=given.expected_verdict,
    )
    rubric = given.metadata.rubric if given.metadata else None
    return Case(expected=expected, files=files, rubric=rubric, relationships=relationships)


def _annotations(document: Document) -> _Annotations:
    # Public sets add keys of their own, so a misspelt `findings` must be caught another way.
    given = document.structure(_tidy(document.mapping()), _Annotations, extra_keys=True)
    passes = given.expected_verdict is Verdict.PASS
    if not passes and "findings" not in _tidy(document.mapping()):
        raise document.error(["findings"], "this key is required. Write [] for a clean artifact.")
    if len(given.findings) > _MAX_LABELS:
        raise document.error(["findings"], f"over the limit of {_MAX_LABELS} labels.")
    return given


def _warn_of_slips(document: Document, warn: Callable[[str], None]) -> None:
    """Unknown keys are ignored, but one that was meant as a known key would change the scores."""
    top = _tidy(document.mapping())
    parts: list[tuple[list[str | int], dict[str, Any], type[Any]]] = [([], top, _Annotations)]
    for name in ("findings", "false_positive_traps"):
        parts += [([name, index], label, _Label) for index, label in enumerate(top.get(name) or ())]
    for path, mapping, kind in parts:
        known = attrs.fields_dict(kind)
        absent = [name for name in known if name not in mapping]
        for key in (key for key in mapping if key not in known):
            word = "location" if key in ("line", "lines") else key
            for meant in difflib.get_close_matches(word, absent, n=1, cutoff=0.85):
                warn(str(document.error([*path, key], f"this is ignored. Did you mean '{meant}'?")))


def _tidy(value: Any, key: str = "") -> Any:
    """Read keys in any letter case, and `location: 12` as text."""
    if isinstance(value, dict):
        names = {key: str(key).strip().lower() for key in value}
        return {names[key]: _tidy(inner, names[key]) for key, inner in value.items()}
    if isinstance(value, list):
        return [_tidy(inner, key) for inner in value]
    if key == "location" and isinstance(value, int | float):
        return f"line {value}" if isinstance(value, int) else str(value)
    return value.strip() if isinstance(value, str) else value


def _locate(document: Document, field: list[str | int], folder: Path, path: Path) -> str:
    if not Path(os.path.realpath(path)).is_relative_to(folder):
        raise document.error(field, "the path leaves the labelled folder.")
    name = Path(os.path.relpath(path, folder)).as_posix()
    if not (path.is_file() or (path / MANIFEST).is_file()):
        raise document.error(field, f"{name} is neither a file nor a folder with a {MANIFEST}.")
    return name


def _read_manifest(
    folder: Path, artifact: str
) -> tuple[dict[str, str], tuple[dict[str, Any], ...]]:
    name = f"{artifact}/{MANIFEST}"
    document = read_document(folder / name, name)
    entries = _tidy(document.mapping()).get("relationships")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise document.error(["relationships"], "expected a list of relationships.")
    files: dict[str, str] = {}
    renamed: dict[str, str] = {}
    for index, entry in enumerate(entries):
        for key in entry.keys() & _PATH_KEYS:
            field: list[str | int] = ["relationships", index, key]
            if not isinstance(entry[key], str):
                raise document.error(field, "expected the path of a file.")
            source = folder / artifact / entry[key].replace("\\", "/")
            path = _locate(document, field, folder, source)
            if source.is_dir():
                raise document.error(field, "expected a file, not a folder.")
            neutral = neutral_name(artifact, path)
            files[neutral] = path
            renamed[entry[key]] = neutral
    if not files:
        raise document.error(["relationships"], "no file is named. Add a relationship.")
    renamed = {PurePosixPath(path).name: neutral for neutral, path in files.items()} | renamed
    return dict(sorted(files.items())), tuple(_rename(entry, renamed) for entry in entries)


def _rename(value: Any, renamed: dict[str, str]) -> Any:
    """Replace the files' names wherever they stand: a description may repeat them."""
    if isinstance(value, dict):
        return {k: v if k == "type" else _rename(v, renamed) for k, v in value.items()}
    if isinstance(value, list):
        return [_rename(inner, renamed) for inner in value]
    if not isinstance(value, str):
        return value
    names = "|".join(map(re.escape, sorted(renamed, key=len, reverse=True)))
    return re.sub(rf"(?<![\w-])(?:{names})(?![\w-])", lambda found: renamed[found[0]], value)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
