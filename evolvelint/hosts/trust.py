"""What a host answers if it records which of the agent's files it trusts."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Literal, Protocol

# "changed" is a trusted file whose bytes are no longer the recorded ones: the host distrusts it at its next write.
# "unknown" is a file that may have a record which cannot be read.
Trust = Literal["unrecorded", "trusted", "changed", "untrusted", "unknown"]
DISTRUSTED = ("changed", "untrusted")


class TrustRecords(Protocol):
    """One host's records of one workspace. Paths are relative to it, and a missing file counts as empty."""

    enforced: bool  # whether the host now leaves an untrusted file out of the prompt

    def trust(self, path: str, content: bytes | None = None) -> Trust:
        """The host's trust in the file on disk, or in `content` at that path."""

    def refresh(self) -> None:
        """Forget the records that were read."""

    def obstacle(self, path: str) -> str | None:
        """Why the record of a trusted or unknown file cannot follow a change, and what the owner can do."""

    def start(self) -> None:
        """Do whatever is slow about `recording` now. Raises `Skip`."""

    def recording(self, path: str, before: bytes, after: bytes) -> AbstractContextManager[None]:
        """Have the host record the change that the block makes, if it makes it. Raises `Skip` before the block."""

    def close(self) -> None:
        """End what `start` began."""
