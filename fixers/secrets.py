"""Moving a credential out of what the agent reads."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.core.credential_moves import CredentialMoves


@fixer("secret-exposed", level=2)
def move_out(finding: Finding, credential_moves: CredentialMoves) -> Iterator[Operation]:
    """Move it to a private file, and leave a note of where it is kept."""
    if value := credential_moves.values.get(finding.span):
        yield from credential_moves.operations(finding.path, value)
        seen = "; git has seen it, so rotate it" if credential_moves.git_has_seen(finding.path, value) else ""
        yield Summary(f"move it to {credential_moves.paths[value]}, leaving a note{seen}")
