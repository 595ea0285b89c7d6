"""A list of accepted findings. It holds no line numbers, so it survives moved lines."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from evolvelint.engine.disk import read_file
from evolvelint.formats.jsonl import parse_json
from evolvelint.formats.secrets import mask
from evolvelint.model import Finding, UsageError

BASELINE_VERSION = 1
_FIELDS = ("rule", "path", "fingerprint", "workspace")
# An accepted oversized file stays accepted after small edits, and is reported again if it loses much more.
_GROWTH_ACCEPTED = 1.25

Entry = tuple[str, ...]


class Accepted(NamedTuple):
    """How many findings of one entry there were and, if they measure something against a limit, its size."""

    findings: int
    size: int


def baseline_text(findings: Iterable[Finding], *, several_workspaces: bool = False) -> str:
    groups: dict[Entry, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((*entry_of(finding), _folder_name(finding) if several_workspaces else ""), []).append(finding)
    entries = []
    for entry, group in sorted(groups.items()):
        fields = dict(zip(_FIELDS, entry, strict=True)) | {"count": len(group), "size": max(map(_size, group))}
        entries.append({key: value for key, value in fields.items() if value or key == "path"})
    return json.dumps({"version": BASELINE_VERSION, "findings": entries}, indent=2) + "\n"


def read_baseline(path: str | os.PathLike[str]) -> dict[Entry, Accepted]:
    document = read_file(path)
    if document.problem:
        raise UsageError(f"the baseline {path} {document.problem}; make one with --write-baseline")
    line, stored, problem = parse_json(document.text)
    if problem:
        raise UsageError(f"{path}:{line}: {problem}")
    try:
        if str(stored["version"]) != str(BASELINE_VERSION):
            raise UsageError(f"{path}: this evolvelint reads baseline version {BASELINE_VERSION}; upgrade it")
        return {
            tuple(entry.get(key, "") for key in _FIELDS): Accepted(int(entry["count"]), int(entry.get("size", 0)))
            for entry in stored["findings"]
        }
    except (AttributeError, TypeError, KeyError, ValueError, OverflowError):
        raise UsageError(f"{path} is not a baseline; make one with --write-baseline") from None


def beyond_baseline(findings: Iterable[Finding], accepted: Mapping[Entry, Accepted]) -> list[Finding]:
    seen, new = Counter[Entry](), []
    for finding in findings:
        own = (*entry_of(finding), _folder_name(finding))
        entry = own if own in accepted else (*own[:-1], "")
        count, size = accepted.get(entry, (0, 0))
        seen[entry] += 1
        if seen[entry] > count or (size and _size(finding) > size * _GROWTH_ACCEPTED):
            new.append(finding)
    return new


def _size(finding: Finding) -> int:
    size = finding.data.get("size")
    return size if type(size) is int and "limit" in finding.data else 0


def _folder_name(finding: Finding) -> str:
    return os.path.basename(os.path.abspath(finding.workspace))


def entry_of(finding: Finding) -> Entry:
    """A finding's lasting identity. Stored baselines and SARIF fingerprints depend on it staying the same."""
    # Lines, sizes and ages drift while the fault stays the same. Digits inside a quoted name do not.
    message = re.sub(r'("[^"]*"|`[^`]*`)|\d(?:[\d,.-]*\d)?', lambda match: match[1] or "0", finding.message)
    identity = f"{finding.severity}\n{finding.subject}\n{message}".encode(errors="replace")
    return finding.rule, mask(finding.path), hashlib.sha256(identity).hexdigest()[:16]
