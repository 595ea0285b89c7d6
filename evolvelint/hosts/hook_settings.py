"""Our hooks in a JSON file of the shape that several hosts share: `hooks`, then an event, then groups of commands."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from evolvelint.formats import json_splice
from evolvelint.formats.document import Document
from evolvelint.formats.english import listed
from evolvelint.formats.json_file import JsoncFile, JsonFile
from evolvelint.hosts.hook_groups import listed_hooks
from evolvelint.hosts.hooks import Call, Hook, HookCommand, HookProtocol, Moment, Step, Verdict
from evolvelint.model import Create, Edit, UsageError

if TYPE_CHECKING:
    from evolvelint.hosts.base import Host

_OUR_COMMAND = r"""evolvelint['"]?\s(.*\s)?hook(\s|$)"""


class _Entry(NamedTuple):
    """One of our commands. `keys` lead to its object."""

    event: str
    matcher: str
    command: str
    keys: tuple[str | int, ...]


class SettingsProtocol(HookProtocol):
    """Every byte of the file that is not ours stays as it is."""

    events: ClassVar[Mapping[Moment, str]] = {
        "before": "PreToolUse",
        "after": "PostToolUse",
        "prompt": "UserPromptSubmit",
    }
    path: ClassVar[str]
    allows_comments: ClassVar[bool] = False
    matchers: ClassVar[Mapping[Moment, str]] = {}  # the tools to be called for
    command_fields: ClassVar[Mapping[str, object]] = {}  # beside `type` and `command`
    first_use: ClassVar[str] = ""  # what the owner must still do

    def reply(self, call: Call, verdict: Verdict) -> object:
        specific = {"hookEventName": self.events[call.moment]}
        if verdict.kind in ("deny", "ask"):
            specific |= {"permissionDecision": verdict.kind, "permissionDecisionReason": verdict.text}
        else:
            specific["additionalContext"] = verdict.text
        return {**({"systemMessage": verdict.text} if verdict.kind == "remark" else {}), "hookSpecificOutput": specific}

    def set_up(self, host: Host, commands: Sequence[HookCommand]) -> Step:
        document, what = host.workspace.read(self.path), listed(it.hook.title for it in commands)
        text = self._usable_text(document)
        for command in commands:
            for moment in command.hook.moments:
                text = self._with_command(text, command, moment)
        switch = self.off_switch(self._parsed(text).value)
        warning = f" It will not run while {switch} is set there." if switch else ""
        if text == document.text:
            return Step(what, self.path, None, f"already has {what}.{warning}")
        lines = listed(f"`{shlex.join(it.argv)}`" for it in commands)
        operation = Edit(self.path, 0, len(document.text), text) if document.exists else Create(self.path, text)
        return Step(what, self.path, operation, f"New {host.title} sessions run {lines}.{self.first_use}{warning}")

    def take_off(self, host: Host, hooks: Sequence[Hook]) -> Step:
        document, what = host.workspace.read(self.path), listed(it.title for it in hooks)
        text = original = self._usable_text(document)
        for hook in hooks:
            while entries := [it for moment in hook.moments for it in self._entries_of(text, hook, moment)]:
                text = self._without(text, entries[-1])
        if text == original:
            return Step(what, self.path, None, f"does not have {what}.")
        note = f"New {host.title} sessions run without {what}."
        return Step(what, self.path, Edit(self.path, 0, len(document.text), text), note)

    def off_switch(self, settings: Mapping[str, Any]) -> str | None:
        """The setting that keeps our hooks from running, if one does."""
        return None

    def is_settings_file(self, path: str) -> bool:
        return path.endswith(f"/{self.path}")

    def weakens_hooks(self, path: str, before: str, after: str) -> bool:
        was, now = (it if isinstance(it := self._parsed(text).value, dict) else {} for text in (before, after))
        is_changed = not {it[:3] for it in _entries(was)} <= {it[:3] for it in _entries(now)}
        return is_changed or bool(self.off_switch(now) and not self.off_switch(was))

    def _parsed(self, text: str) -> JsonFile:
        document = Document(self.path, text.encode(errors="replace"))
        return JsoncFile(document) if self.allows_comments else JsonFile(document)

    def _usable_text(self, document: Document) -> str:
        if document.exists and document.problem:
            raise UsageError(f"{self.path} {document.problem}, so nothing was written")
        text = document.text if document.text.strip() else document.text + "{}\n"
        if error := self._parsed(text).error:
            raise self._unusable(f"line {error.span.line}: not valid JSON ({error.message})")
        return text

    def _unusable(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}: {cause}; nothing was written, so mend it and run this again")

    def _entries_of(self, text: str, hook: Hook, moment: Moment) -> list[_Entry]:
        entries = (it for it in _entries(self._parsed(text).value) if it.event == self.events[moment])
        return [it for it in entries if not hook.flag or hook.flag in re.split(r"[\s=]", it.command)]

    def _with_command(self, text: str, command: HookCommand, moment: Moment) -> str:
        """A command that is there stays as its owner left it, and gains the options that it lacks."""
        file, event = self._parsed(text), self.events[moment]
        for entry in self._entries_of(text, command.hook, moment)[:1]:
            missing = [it for it in map(shlex.join, command.options) if f" {it} " not in f"{entry.command} "]
            line = " ".join([entry.command, *missing])
            return json_splice.with_value(file, (*entry.keys, "command"), line) if missing else text
        group: dict[str, object] = {"matcher": self.matchers[moment]} if moment in self.matchers else {}
        group["hooks"] = [{"type": "command", "command": shlex.join(command.argv), **self.command_fields}]
        if not isinstance(file.value, dict):
            raise self._unusable("the top level is not an object")
        if "hooks" not in file.value:
            return json_splice.with_member(file, (), "hooks", {event: [group]})
        if not isinstance(events := file.value["hooks"], dict):
            raise self._unusable('"hooks" is not an object')
        if event not in events:
            return json_splice.with_member(file, ("hooks",), event, [group])
        if not isinstance(events[event], list):
            raise self._unusable(f'"{event}" is not a list')
        return json_splice.with_member(file, ("hooks", event), None, group)

    def _without(self, text: str, entry: _Entry) -> str:
        """A group, an event and `hooks` itself go with the last command that they hold."""
        file = self._parsed(text)
        events = file.value["hooks"]
        groups = events[entry.event]
        holders = ((groups[entry.keys[2]]["hooks"], 5), (groups, 3), (events, 2))
        depth = next((depth for holder, depth in holders if len(holder) > 1), 1)
        return json_splice.without_member(file, entry.keys[:depth])


def _entries(settings: object) -> Iterator[_Entry]:
    for event, keys, group, fields in listed_hooks(settings):
        if re.search(_OUR_COMMAND, command := str(fields.get("command"))):
            yield _Entry(event, str(group.get("matcher")), command, keys)
