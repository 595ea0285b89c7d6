"""One config file as a host reads it, and the faults and repairs that are found in it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from evolvelint.formats import data_repair
from evolvelint.formats.data_file import DataFile, KeyPath
from evolvelint.formats.document import Document
from evolvelint.formats.english import counted
from evolvelint.formats.json_file import JsonFile
from evolvelint.formats.near_miss import meant_key
from evolvelint.hosts.answers import Fault, Load, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.configs.shapes import Misfit, members, named, value_at
from evolvelint.hosts.surroundings import shortened, view_of
from evolvelint.model import Edit, Move, Span

NEWER = "correct it, unless it is meant for a newer version"


class ConfigFile:
    """A subclass says what goes with the file in `holdings`, and whether its loading needs approval in `acts`."""

    kind = "settings"
    refusal = "ignore this file"  # what the host does when it cannot accept the file
    reader: Callable[[Document], DataFile] = JsonFile
    encodings: Sequence[str] = ("utf-8", "utf-8-sig")
    takes_any_bytes = True  # a byte that is not UTF-8 becomes a replacement character

    def __init__(self, host: Host, path: str) -> None:
        self.host, self.path = host, path
        self.document = document = view_of(host.workspace, path).read(path)
        if document.readable and document.problem and self.takes_any_bytes:
            document = Document(path, document.text.encode())
        self.data = document.parsed(type(self).reader)
        self.value: dict[str, Any] = self.data.value if isinstance(self.data.value, dict) else {}
        self.faults: list[Fault] = []
        self.refused: str | None = None  # why the host takes nothing from it
        self._parts: list[Load] = []

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        """How many of each thing the file holds, as in (3, "deny rule")."""
        return ()

    def acts(self, value: Mapping[str, Any]) -> bool:
        """Whether, once the file loads, a command starts to run or the agent may do more."""
        return True

    @property
    def loads(self) -> list[Load]:
        path = shortened(self.host, self.path)
        whole = Load(self.kind, path, "dropped" if self.refused else "loaded", self.refused)
        parts = [it._replace(path=path) for it in self._parts]
        if self.refused:
            return [whole]
        return parts if any(it.kind == self.kind for it in parts) else [whole, *parts]

    @cached_property
    def lost(self) -> tuple[str, ...]:
        return tuple(counted(number, noun) for number, noun in self.holdings(self._meant) if number)

    @cached_property
    def _meant(self) -> Mapping[str, Any]:
        return dict(members(self._mended.value)) if self.data.error else self.value

    @cached_property
    def _mended(self) -> data_repair.Mended:
        return data_repair.mended(self.document, type(self).reader)

    def parses(self, *, may_be_empty: bool = False) -> bool:
        """Whether the host can read keys from it. If it cannot, that is the file's one fault."""
        document, error = self.document, self.data.error
        if error and error.cause == "empty" and may_be_empty:
            return False
        if error and (error.cause == "limit" or not document.readable):
            self.refused = error.message
            self.add(
                (),
                "may be unable to read this file",
                f"it was not checked: {error.message}",
                "limit",
                severity="warning",
            )
        elif document.encoding not in self.encodings:
            what = "starts with a byte order mark" if document.encoding == "utf-8-sig" else "is saved as UTF-16"
            self.refuse((), f"it {what}", "encoding", self.revival("save it as plain UTF-8", [document.save_as_utf8()]))
        elif error:
            advice = "take the comments out; JSON has none" if error.message.endswith("allowed here") else None
            repair = self.revival(self._mended.summary, self._mended.edits) if not document.problem else None
            self.refuse(error.span, error.message, error.cause, repair, proposal=advice)
        elif not isinstance(self.data.value, dict):
            self.refuse((), "it must hold keys with values", "type")
        else:
            return True
        return False

    def add(self, where: KeyPath | Span, effect: str, reason: str, cause: str, **more: Any) -> None:
        span = where if isinstance(where, Span) else self.data.span(*where, key=True)
        kind = more.pop("kind", self.kind)
        self.faults.append(Fault(kind, span, effect, reason, cause, **more))

    def part(self, kind: str, name: str, reason: str | None = None) -> None:
        """Note a thing in the file, with the reason why it does not load if there is one."""
        self._parts.append(Load(kind, self.path, "dropped" if reason else "loaded", reason, name=name))

    def refuse(self, where: KeyPath | Span, reason: str, cause: str, repair: Repair | None = None, **more: Any) -> None:
        """Note a fault for which the host takes nothing from the file."""
        self.refused = self.refused or reason
        self.add(where, more.pop("effect", self.refusal), reason, cause, lost=self.lost, repair=repair, **more)

    def misfit(self, misfit: Misfit, effect: str | None = None, **more: Any) -> None:
        """Note a value of the wrong shape. With no `effect` of its own, the host refuses the file for it."""
        if misfit.cause == "unknown":
            more = {"proposal": NEWER, **more, "severity": "warning"}
        written = json.dumps(misfit.meant)
        edits = () if misfit.meant is None else self.setting(misfit.keys, misfit.meant)
        # A value of the wrong type is the user's own, and may be private.
        is_private = misfit.cause == "type" and not isinstance(misfit.meant, bool)
        key = named(misfit.keys[-1:]) if misfit.keys and isinstance(misfit.keys[-1], str) else "it"
        summary = "correct its type" if is_private else f"set {key} to {written}"
        if effect:
            self.add(misfit.keys, effect, misfit.reason, misfit.cause, repair=approved(summary, edits), **more)
        else:
            self.refuse(misfit.keys, misfit.reason, misfit.cause, self.revival(summary, edits), **more)

    def revival(self, summary: str, edits: Sequence[Edit]) -> Repair | None:
        """A repair of certain meaning, after which the host takes the file."""
        return Repair(2 if self.acts(self._meant) else 0, summary, tuple(edits)) if edits else None

    def note_duplicates(self) -> None:
        """Of two equal keys the last wins. A repeated plain value is passed over, since little goes with it."""
        holds_entries = re.compile(r'"(?:[^"\\]|\\.)*+"\s*+:\s*+[\[{]\s*+[^\]}]')
        for error in self.data.duplicates:
            if holds_entries.match(self.document.text, error.offset):
                reason, advice = "a later key of the same name replaces it", "merge the two"
                self.add(error.span, "ignore this key", reason, error.cause, severity="warning", proposal=advice)

    def note_near_misses(self, keys: KeyPath, known: Iterable[str], homes: Mapping[str, str] = {}) -> None:
        """Note each key that was meant as one of `known`, or as the dotted path from the top that `homes` gives."""
        words, offered = tuple(known), set()
        for key, value in members(value_at(self.value, *keys)):
            near = None if key in words or str(key).startswith("_") else meant_key(str(key), words)
            meant = tuple(homes[key].split(".")) if key in homes else (*keys, near) if near else None
            if not meant or value in ([], {}, None) or value_at(self.value, *meant) is not None:
                continue
            # Two keys that both need a new section take turns, so that it is made once.
            edits = () if meant[:-1] in offered else self.moving((*keys, key), meant)
            offered.add(meant[:-1])
            repair, advice = approved(f"make it {named(meant)}", edits), f"make it {named(meant)}"
            effect, reason = f"ignore {named((*keys, key))}", f"the key is {named(meant)}"
            self.add((*keys, key), effect, reason, "near-miss", severity="warning", repair=repair, proposal=advice)

    def setting(self, keys: KeyPath, value: Any) -> tuple[Edit, ...]:
        """The edits that give a key this value, adding the key if its object is written between braces."""
        written = json.dumps(value, ensure_ascii=False)
        if "\\ud" in json.dumps(value) and not written.isprintable():
            return ()
        if place := self.data.offsets(*keys):
            return (Edit(self.path, *place, written),)
        return self._inserting(keys[:-1], f"{json.dumps(keys[-1])}: {written}")

    def wrapping(self, keys: KeyPath, before: str, after: str) -> tuple[Edit, ...]:
        place = self.data.offsets(*keys)
        if not place or not isinstance(self.data, JsonFile):
            return ()
        return Edit(self.path, place[0], place[0], before), Edit(self.path, place[1], place[1], after)

    def moving(self, keys: KeyPath, to: KeyPath) -> tuple[Edit, ...]:
        """The edits that rename a key, or move it from the top into a section. Its value keeps every byte."""
        key, value, text = self.data.offsets(*keys, key=True), self.data.offsets(*keys), self.document.text
        if not key or not value or value_at(self.value, *to) is not None:
            return ()
        if keys[:-1] == to[:-1]:
            quote = '"' * (text[key[0]] == '"')
            # A TOML table is named again in the header of each table below it.
            headers = re.finditer(
                rf"(?m)^[ \t]*\[\[?{re.escape(''.join(f'{it}.' for it in keys[:-1]))}({re.escape(str(keys[-1]))})[.\]]",
                text,
            )
            places = {key, *(it.span(1) for it in headers if self.path.endswith(".toml"))}
            return tuple(Edit(self.path, *place, f"{quote}{to[-1]}{quote}") for place in sorted(places))
        if len(keys) != 1 or len(to) != 2 or not isinstance(self.data, JsonFile):
            return ()
        entry = f'"{to[1]}"{text[key[1] : value[1]]}'
        if to[0] not in self.value:
            return (Edit(self.path, key[0], value[1], f'"{to[0]}": {{{entry}}}'),)
        after, before = re.compile(r"\s*+,\s*+").match(text, value[1]), text[: key[0]].rstrip()
        cut = (key[0], after.end()) if after else (len(before) - 1, value[1]) if before.endswith(",") else None
        added = self._inserting(to[:1], entry)
        return (Edit(self.path, *cut, ""), *added) if cut and added else ()

    def _inserting(self, keys: KeyPath, entry: str) -> tuple[Edit, ...]:
        place, holder = self.data.offsets(*keys), value_at(self.value, *keys)
        if not place or not isinstance(holder, dict) or not isinstance(self.data, JsonFile):
            return ()
        start = place[0] + 1
        gap = re.compile(r"\s*+").match(self.document.text, start)
        indent = gap[0] if gap else ""
        return (Edit(self.path, start, start, f"{indent}{entry},{' ' * (not indent)}" if holder else entry),)

    def misplace(self, proper: str) -> None:
        """Note that the host never reads this file, and would read it at `proper`."""
        self.refused = f"it reads {shortened(self.host, proper)}"
        can_move = not view_of(self.host.workspace, proper).exists(proper)
        repair = Repair(2 if self.acts(self.value) else 1, f"move it to {proper}", (Move(self.path, proper),))
        more = {"repair": repair} if can_move else {"proposal": f"merge it into {proper}"}
        self.add((), "ignore this file", self.refused, "misplaced", severity="warning", lost=self.lost, **more)


def approved(summary: str, edits: Sequence[Edit]) -> Repair | None:
    """A repair after which a command starts to run, or the agent may do more or less."""
    return Repair(2, summary, tuple(edits)) if edits else None
