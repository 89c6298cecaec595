"""The files of saved evaluations."""

import os
import time
from pathlib import Path

from quorum_core import QuorumError, read_document
from quorum_eval.evaluation import Evaluation
from quorum_eval.history.scores import HistoryEvaluation
from quorum_eval.workfolder import ignored_folder


def new_file(output_dir: Path, work_id: str) -> Path:
    name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{work_id[:4]}.json"
    return ignored_folder(output_dir) / name


def load(path: Path) -> Evaluation | HistoryEvaluation:
    document = read_document(path)
    document.check_format()
    if "work_dir" in document.mapping():
        return document.structure(document.value, Evaluation, extra_keys=True)
    if "work_id" in document.mapping():
        return document.structure(document.value, HistoryEvaluation, extra_keys=True)
    raise QuorumError(f"{path} is not an evaluation. Name a file that `quorum eval` saved.")


def latest(output_dir: Path, folder: Path | None, *, history: bool = False) -> Path:
    """Find the evaluation that was saved last: of `folder`, of a history, or else of anything."""
    for file in sorted(output_dir.glob("*.json"), key=os.path.getmtime, reverse=True):
        if folder is None and not history:
            return file
        saved = load(file)
        if isinstance(saved, HistoryEvaluation):
            if history:
                return file
        elif folder and (output_dir / saved.folder).resolve() == folder.resolve():
            return file
    raise QuorumError(f"No evaluation to resume in {output_dir}. Give its file, or the same -o.")


def relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:  # another drive on Windows
        return path.resolve().as_posix()
