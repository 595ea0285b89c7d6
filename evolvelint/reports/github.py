"""`--format github`: workflow commands that annotate a pull request. A clean run prints nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from evolvelint.formats.secrets import mask
from evolvelint.reports.ci import Repository, advice, mishaps
from evolvelint.reports.wording import inert, notices

if TYPE_CHECKING:
    from evolvelint.reports.result import Result

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def render(result: Result) -> str:
    return "".join(f"{line}\n" for line in _lines(result))


def _lines(result: Result) -> Iterator[str]:
    repository = Repository(result)
    for finding in result.findings:
        path, span = repository.path(finding), finding.span
        # GitHub takes a column only for an annotation on one line.
        extent = {"endLine": span.end_line} if (span.end_line or 0) > span.line else {"col": span.column}
        if span.end_column and "col" in extent:
            extent["endColumn"] = span.end_column
        properties = {"file": path, "line": span.line, **extent, "title": finding.rule}
        # The log shows only the message, so it names the place again.
        lines = [f"{path}:{span.line}: {finding.rule} {finding.message}", *advice(finding)]
        yield _command(_COMMANDS[str(finding.severity)], properties, lines)
    yield from (_command("error", {"title": "evolvelint"}, [mishap]) for mishap in mishaps(result))
    yield from (_command("notice", {"title": "evolvelint"}, [notice]) for notice in notices(result))


def _command(name: str, properties: Mapping[str, object], lines: Sequence[str]) -> str:
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{name} {listed}::" + "%0A".join(inert(line).replace("%", "%25") for line in lines)


def _property(value: str) -> str:
    """A value that the runner decodes to the file's real name, even one with a line break."""
    shown = re.sub(r"[^\r\n:]+", lambda match: inert(match[0]), mask(value))
    return re.sub(r"[%\r\n:,]", lambda match: f"%{ord(match[0]):02X}", shown)
