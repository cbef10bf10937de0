"""Whether the errors in a log from elsewhere happened here too."""

from collections.abc import Sequence

from msgspec import structs

from air_lsp.contracts.diagnostics import Diagnostic
from air_lsp.contracts.reports import FixReport

_ADVICE = "If that build uses another compiler or preset, name it with --also."


def compare_with_log(report: FixReport, logged: Sequence[Diagnostic]) -> FixReport:
    if not logged or any(_same(theirs, ours) for theirs in logged for ours in report.diagnostics):
        return report
    missing = f"cannot reproduce the log's error ({str(logged[0]).splitlines()[0]})"
    if report.status != "clean":
        return structs.replace(report, notes=(f"Air {missing}. {_ADVICE}", *report.notes))
    summary = f"{missing}; here it {report.summary}"
    return structs.replace(report, status="unfixed", summary=summary, notes=(_ADVICE, *report.notes))


def _same(theirs: Diagnostic, ours: Diagnostic) -> bool:
    """Compilers word an error differently, and the lines may have moved since. One of the two agrees."""
    if theirs.symbol or ours.symbol:
        return theirs.symbol == ours.symbol
    return theirs.file == ours.file and (theirs.line == ours.line or theirs.message == ours.message)
