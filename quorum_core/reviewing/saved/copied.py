"""A result that was made elsewhere, such as in CI, and copied here without its run folder."""

from pathlib import Path

from quorum_core.errors import QuorumError
from quorum_core.result import RunResult
from quorum_core.system.documents import parse_document, read_bytes
from quorum_core.system.stored import restore


def read_copied_result(file: Path) -> RunResult:
    # The name tells the parser that it is JSON, whatever the download was called.
    name = str(file) if file.suffix.lower() == ".json" else f"{file} as verdict.json"
    document = parse_document(read_bytes(file), name)
    document.check_format()
    if "run_dir" not in document.mapping():
        raise QuorumError(f"{file} is not the result of a review. Name a run's verdict.json.")
    return restore(document.value, RunResult, file)
