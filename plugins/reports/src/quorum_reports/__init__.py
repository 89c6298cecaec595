"""SARIF, GitHub, GitLab, reviewdog, JUnit, HTML and audit reports for Quorum."""

from quorum_core import FormatSpec, hookimpl, lazy


@hookimpl
def quorum_report_formats() -> list[FormatSpec]:
    return [
        FormatSpec("sarif", lazy(f"{__name__}.sarif:SarifReport")),
        FormatSpec("github", lazy(f"{__name__}.github:GithubReport")),
        FormatSpec("codequality", lazy(f"{__name__}.codequality:CodeQualityReport")),
        FormatSpec("rdjson", lazy(f"{__name__}.rdjson:RdjsonReport")),
        FormatSpec("junit", lazy(f"{__name__}.junit:JunitReport")),
        FormatSpec("html", lazy(f"{__name__}.html:HtmlReport")),
        FormatSpec("audit-detail", lazy(f"{__name__}.audit:AuditDetail")),
        FormatSpec("audit-summary", lazy(f"{__name__}.audit:AuditSummary")),
    ]
