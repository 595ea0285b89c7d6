"""Creating a core file that is missing."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Create, Finding, Operation, Summary, fixer
from evolvelint.subjects.core.files import template


@fixer("core-file-missing", level=1)
def create_from_template(finding: Finding) -> Iterator[Operation]:
    """Create the file from a short template."""
    if finding.path == finding.subject:  # otherwise it is there under another spelling
        yield Create(finding.path, template(finding.path))
        yield Summary(f"create {finding.path} from a short template")
