"""A list of accepted findings. It holds no line numbers, so it survives moved lines."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from evolvelint import portable
from evolvelint.engine.config import CONFIG_NAME
from evolvelint.engine.disk import read_file
from evolvelint.formats.jsonl import parse_json
from evolvelint.formats.secrets import mask
from evolvelint.model import SEVERITIES, Finding, UsageError

BASELINE_VERSION = 1
_FIELDS = ("rule", "path", "fingerprint", "workspace")
# An accepted oversized file stays accepted after small edits, and is reported again if it loses much more.
_GROWTH_ACCEPTED = 1.25

Entry = tuple[str, ...]


class Accepted(NamedTuple):
    """How many findings of one entry there were and, if they measure something against a limit, its size."""

    findings: int
    size: int


def accepting(findings: Iterable[Finding], names: Mapping[str, str]) -> dict[Entry, Accepted]:
    """`names` has the stored name of each workspace, and is empty for a file that serves only one."""
    groups: dict[Entry, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((*entry_of(finding), names.get(finding.workspace, "")), []).append(finding)
    return {entry: Accepted(len(group), max(map(_size, group))) for entry, group in groups.items()}


def name_in(baseline: str | os.PathLike[str], workspace: str | os.PathLike[str]) -> str:
    """A workspace's path in the baseline's repository, which is the same in every clone; or else its folder's name."""
    top, root = _top_of(baseline), Path(portable.abspath(workspace))
    return root.relative_to(top).as_posix() if root.is_relative_to(top) else root.name


def _top_of(baseline: str | os.PathLike[str]) -> Path:
    folders = Path(portable.abspath(baseline)).parents
    marked = (it for it in folders if any(os.path.lexists(it / name) for name in (CONFIG_NAME, ".git")))
    return next(marked, folders[0])


def baseline_text(accepted: Mapping[Entry, Accepted]) -> str:
    entries = []
    for entry, (count, size) in sorted(accepted.items()):
        fields = dict(zip(_FIELDS, entry, strict=True)) | {"count": count, "size": size}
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


def filter_of(path: str | os.PathLike[str]) -> Callable[[list[Finding]], list[Finding]]:
    """A function that leaves out the findings which this baseline accepts."""
    accepted = read_baseline(path)

    @cache
    def places(workspace: str) -> list[tuple[str, str]]:
        """Each name that entries may have for a workspace, and what their paths then begin with."""
        name, folder = name_in(path, workspace), os.path.basename(portable.abspath(workspace))
        # Older files have only the folder's name, unless that is the path of another workspace.
        older = [] if os.path.isdir(_top_of(path) / folder) else [(folder, "")]
        # A folder that is judged by itself, as by the guard, may have been accepted as a part of one above.
        parts = name.split("/")
        above = [("/".join(parts[:at]) or ".", "/".join([*parts[at:], ""])) for at in range(len(parts))]
        return [(name, ""), *older, *above, ("", f"{name}/"), ("", "")]

    def beyond(findings: list[Finding]) -> list[Finding]:
        seen, new = Counter[Entry](), []
        for finding in findings:
            entries = (
                (rule, prefix + file, fingerprint, name)
                for rule, file, fingerprint in map(entry_of, _at_least_as_grave(finding))
                for name, prefix in places(finding.workspace)
            )
            entry = next((it for it in entries if it in accepted), ())
            count, size = accepted.get(entry, (0, 0))
            seen[entry] += 1
            if seen[entry] > count or (size and _size(finding) > size * _GROWTH_ACCEPTED):
                new.append(finding)
        return new

    return beyond


def _at_least_as_grave(finding: Finding) -> Iterator[Finding]:
    """What was accepted as an error stays accepted when a config or a release makes it a warning."""
    yield finding
    for severity in takewhile(lambda it: it != finding.severity, SEVERITIES):
        yield finding.replace(severity=severity)


def _size(finding: Finding) -> int:
    size = finding.data.get("size")
    return size if type(size) is int and "limit" in finding.data else 0


def entry_of(finding: Finding) -> Entry:
    """A finding's lasting identity. Stored baselines and SARIF fingerprints depend on it staying the same."""
    # Lines, sizes and ages drift while the fault stays the same. Digits inside a quoted name do not.
    message = re.sub(r'("[^"]*"|`[^`]*`)|\d(?:[\d,.-]*\d)?', lambda match: match[1] or "0", finding.message)
    identity = f"{finding.severity}\n{finding.subject}\n{message}".encode(errors="replace")
    return finding.rule, mask(finding.path), hashlib.sha256(identity).hexdigest()[:16]
