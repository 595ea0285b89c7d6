"""Whether a host keeps the contract of `Host`, tried on sample files and on damaged copies of them."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from evolvelint.api import as_tuple
from evolvelint.engine.catalogue import Catalogue
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session
from evolvelint.engine.workspace import empty_workspace, with_unsaved
from evolvelint.hosts.base import Host, Limit, Load
from evolvelint.hosts.checked import mismatch
from evolvelint.hosts.skill_models import places_of, reading_of
from evolvelint.kit.case import DEFAULT_NOW

_DAMAGED = {"is empty": b"", "is not UTF-8": b"---\nname: caf\xe9\n\xff", "has broken YAML": b"---\na: [\n---\n{"}


def check_host(host: type[Host], files: Mapping[str, str | bytes], *, plugins: Sequence[object] = ()) -> None:
    """Fail with each way in which the host breaks its contract. `files` are a workspace that it loads things from.

    Name its plugin in `plugins` if that is not installed and declares a kind that the host relies on.
    """
    if slips := list(_slips_in_class(host)):
        raise AssertionError("\n".join([f"{host.__name__} breaks the host contract:", *slips]))
    registry = Registry(as_tuple(plugins))
    if host.name not in registry.host_names:
        registry = Registry([*as_tuple(plugins), Catalogue(hosts={host.name: host})])
    sample = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    trials = {"with the files as given": sample, "in an empty folder": {}}
    trials |= {f"when {path} {how}": {**sample, path: data} for path in sample for how, data in _DAMAGED.items()}
    found: dict[str, str] = {}
    for trial, contents in trials.items():
        request = Request([host.name], now=DEFAULT_NOW, environ={})
        workspace = Session(with_unsaved(empty_workspace(), contents), request, registry).workspace
        one, other = host(workspace, {}, {}), host(workspace, {}, {})
        for slip in _slips_in_answers(one, other, must_load=contents is sample):
            found.setdefault(slip, trial)
    if found:
        lines = (f"{slip} ({trial})" for slip, trial in found.items())
        raise AssertionError("\n".join([f"{host.__name__} breaks the host contract:", *lines]))


def _slips_in_class(host: type[Host]) -> Iterator[str]:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]*", str(getattr(host, "name", ""))):
        yield "`name` is not a lower-case word that --host can take"
    declared = {"limits": Mapping[str, Limit], "skill_roots": Sequence[str], "skill_keys": Sequence[str]}
    if wrong := [f"`{name}` is {slip}" for name, it in declared.items() if (slip := mismatch(getattr(host, name), it))]:
        yield from wrong
        return
    yield from (f'the skill root "{root}" is not a plain relative path' for root in host.skill_roots if _is_odd(root))
    if host.catalog_severity not in ("error", "warning", "info"):
        yield "`catalog_severity` is not a severity"
    model = host(empty_workspace(), dict.fromkeys(host.limits, 7), {})
    yield from (f'limit("{name}") ignores the user\'s value' for name in host.limits if model.limit(name) != 7)


def _slips_in_answers(host: Host, twin: Host, *, must_load: bool) -> list[str]:
    errors: list[BaseException] = []
    host._guard(errors.append)
    slips = []
    try:
        loads = host.loads()
        for ask in (host.configs, host.faults, host.budgets, host.lost_instructions, host.trust_records):
            ask()
        slips += [f"{load.kind} {load.path}: {slip}" for load in loads for slip in _slips_in_load(host, load)]
        slips += [*_disagreements(host, loads), *_slips_in_skills(host)]
        if not errors and (list(host.loads()) != list(loads) or list(twin.loads()) != list(loads)):
            slips.append("loads() gives another answer when it is asked again")
        if must_load and not any(load.arrives for load in loads):
            slips.append("it loads nothing; read only through self.workspace, since these files are not on disk")
    except Exception as error:
        errors.append(error)
    # What follows from an answer that failed says nothing more.
    return [f"{type(error).__name__}: {error}" for error in errors] or slips


def _slips_in_load(host: Host, load: Load) -> Iterator[str]:
    if _is_odd(load.path):
        yield "its path is not relative to the workspace, with / and nothing to spare"
        return
    document = host.workspace.read(load.path)
    if load.arrives and not document.exists:
        yield "it is said to load, and there is no such file"
    if load.kind == "file" and load.fate == "missing" and document.exists:
        yield "it is said to be missing, and it is there"
    if load.fate in ("dropped", "shadowed", "ignored", "unreadable") and not load.reason:
        yield f"it is {load.fate} with no reason"
    if load.fate == "truncated" and not (load.lost_lines or load.reason):
        yield "it is truncated with no lost lines and no reason"
    if load.fate == "loaded" and load.lost_lines:
        yield "it is said to load whole, and to lose lines"
    bounds = [1, *(line for lost in load.lost_lines for line in lost), document.text.count("\n") + 1]
    if bounds != sorted(bounds):
        yield "its lost lines are not ranges in the file, in order and counted from 1"


def _disagreements(host: Host, loads: Sequence[Load]) -> Iterator[str]:
    told = Counter((load.kind, load.path) for load in loads if load.kind in ("file", "skill"))
    yield from (f"{kind} {path}: it is listed twice" for (kind, path), count in told.items() if count > 1)
    narrower = {("file", it.path) for it in host.files()} | {("file", path) for path in host.unread_files()}
    narrower |= {("skill", it.path) for it in host.skills()}
    for kind, path in sorted(narrower ^ told.keys()):
        yield f"{kind} {path}: only one of loads() and {kind}s() tells of it; start from super().loads()"
    if (memory := host.memory_limit()) and ("file", memory.path) not in told:
        yield f"memory_limit() is about {memory.path}, which is not among its files"


def _slips_in_skills(host: Host) -> Iterator[str]:
    fates = {fate.path: fate for fate in host.skills()}
    for path, place in places_of(host).items():
        document = host.workspace.read(path)
        if path not in fates:
            yield f"skill {path}: skill_places() has it, and skills() does not"
        elif not place and fates[path].status == "loaded" and not reading_of(host, document).loads:
            yield f"skill {path}: skills() loads it, and its content is refused"
        if host.read_skill(document).path != path:
            yield f"skill {path}: read_skill() answers for another path"
        if document.frontmatter.state == "ok":
            host.metadata_faults(document)
    if catalog := host.catalog():
        named = (*catalog.shortened, *catalog.undescribed, *catalog.omitted, *dict(catalog.entries))
        strays = (it for it in named if not it.startswith("/") and (it not in fates or fates[it].status != "loaded"))
        yield from (f'catalog() names "{path}", which is not the path of a loaded skill' for path in strays)


def _is_odd(path: str) -> bool:
    return path.startswith("/") or "\\" in path or posixpath.normpath(path) != path
