"""A list of accepted findings. It holds no line numbers, so it survives moved lines."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable

from evolvelint.engine.disk import read_file
from evolvelint.formats.jsonl import parse_json
from evolvelint.formats.secrets import mask
from evolvelint.model import Finding, UsageError

BASELINE_VERSION = 1
_FIELDS = ("rule", "path", "fingerprint", "workspace")

Entry = tuple[str, ...]


def baseline_text(findings: Iterable[Finding], *, several_workspaces: bool = False) -> str:
    counts = Counter((*entry_of(it), _folder_name(it) if several_workspaces else "") for it in findings)
    entries = [
        {**{key: value for key, value in zip(_FIELDS, entry, strict=True) if value or key == "path"}, "count": count}
        for entry, count in sorted(counts.items())
    ]
    return json.dumps({"version": BASELINE_VERSION, "findings": entries}, indent=2) + "\n"


def read_baseline(path: str | os.PathLike[str]) -> Counter[Entry]:
    document = read_file(path)
    if document.problem:
        raise UsageError(f"the baseline {path} {document.problem}; make one with --write-baseline")
    line, stored, problem = parse_json(document.text)
    if problem:
        raise UsageError(f"{path}:{line}: {problem}")
    try:
        if str(stored["version"]) != str(BASELINE_VERSION):
            raise UsageError(f"{path}: this evolvelint reads baseline version {BASELINE_VERSION}; upgrade it")
        return Counter(
            {tuple(entry.get(key, "") for key in _FIELDS): int(entry["count"]) for entry in stored["findings"]}
        )
    except (AttributeError, TypeError, KeyError, ValueError, OverflowError):
        raise UsageError(f"{path} is not a baseline; make one with --write-baseline") from None


def beyond_baseline(findings: Iterable[Finding], accepted: Counter[Entry]) -> list[Finding]:
    left, new = accepted.copy(), []
    for finding in findings:
        own = (*entry_of(finding), _folder_name(finding))
        entry = own if own in accepted else (*own[:-1], "")
        left[entry] -= 1
        if left[entry] < 0:
            new.append(finding)
    return new


def _folder_name(finding: Finding) -> str:
    return os.path.basename(os.path.abspath(finding.workspace))


def entry_of(finding: Finding) -> Entry:
    """A finding's lasting identity. Stored baselines and SARIF fingerprints depend on it staying the same."""
    # Lines, sizes and ages drift while the fault stays the same. Digits inside a quoted name do not.
    message = re.sub(r'("[^"]*"|`[^`]*`)|\d(?:[\d,.-]*\d)?', lambda match: match[1] or "0", finding.message)
    identity = f"{finding.severity}\n{finding.subject}\n{message}".encode(errors="replace")
    return finding.rule, mask(finding.path), hashlib.sha256(identity).hexdigest()[:16]
