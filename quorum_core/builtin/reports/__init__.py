"""The text, Markdown and JSON reports."""

from quorum_core.builtin.reports.wording import log_safe
from quorum_core.result import RunResult


class JsonReport:
    """The result for programs. `status`, and each artifact's `critics` and `gaps`, say what was
    missed.
    """

    def render(self, result: RunResult) -> str:
        return log_safe(result.to_json(), hash_sign=r"\u0023")
