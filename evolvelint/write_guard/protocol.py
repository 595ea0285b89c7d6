"""Claude Code's hook protocol: one JSON object in, at most one out."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

BEFORE, AFTER = "PreToolUse", "PostToolUse"
WRITING_TOOLS = ("Write", "Edit", "MultiEdit")

Answer = dict[str, Any]


class Call(NamedTuple):
    """One use of a tool. `response` is empty before the tool has run."""

    event: str
    tool: str
    input: Mapping[str, Any]
    response: Mapping[str, Any]
    cwd: str

    @property
    def written_path(self) -> str | None:
        """The absolute path of the file that a writing tool names."""
        path = self.input.get("file_path")
        if self.tool not in WRITING_TOOLS or not isinstance(path, str) or not path:
            return None
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(path)))

    def text_after(self, before: str | None) -> str | None:
        """What the file will hold; None where the tool itself will refuse the call."""
        if self.tool == "Write":
            content = self.input.get("content")
            return content if isinstance(content, str) else None
        text = before or ""
        for old, new, everywhere in self._edits():
            if "\r\n" in text and "\r" not in old + new and (old not in text or "\n" not in old):
                # The tool matches as if lines ended in LF, and keeps the file's own line ends.
                old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
            matches = text.count(old) if old else int(not text)
            if not matches or (matches > 1 and not everywhere):
                return None
            text = text.replace(old, new)
        return text if self._edits() else None

    def text_before(self, after: str) -> str | None:
        """What the file held before the tool ran; None if it is new, or if the call does not tell."""
        original = self.response.get("originalFile", self.response.get("originalFileContents"))
        if isinstance(original, str) or self.tool == "Write":
            return original if isinstance(original, str) else None
        text = after
        for old, new, everywhere in reversed(self._edits()):
            if not old or not new or new not in text:
                return None
            text = text.replace(new, old) if everywhere else old.join(text.rsplit(new, 1))
        return text

    def _edits(self) -> list[tuple[str, str, bool]]:
        """None at all if one is malformed."""
        listed = self.input.get("edits") if self.tool == "MultiEdit" else [self.input]
        if not isinstance(listed, list) or not all(isinstance(edit, dict) for edit in listed):
            return []
        edits = [(it.get("old_string"), it.get("new_string"), it.get("replace_all") in (True, "true")) for it in listed]
        return edits if all(isinstance(text, str) for edit in edits for text in edit[:2]) else []


def read_call(data: bytes) -> Call | None:
    """None for anything but a tool call."""
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or fields.get("hook_event_name") not in (BEFORE, AFTER):
        return None
    tool, given, response, cwd = map(fields.get, ("tool_name", "tool_input", "tool_response", "cwd"))
    if not isinstance(tool, str) or not isinstance(given, dict | None):
        return None
    folder = os.path.abspath(cwd if isinstance(cwd, str) else "")
    return Call(fields["hook_event_name"], tool, given or {}, response if isinstance(response, dict) else {}, folder)


def deny(reason: str) -> Answer:
    return _answer(BEFORE, permissionDecision="deny", permissionDecisionReason=reason)


def ask(reason: str) -> Answer:
    return _answer(BEFORE, permissionDecision="ask", permissionDecisionReason=reason)


def remark(text: str) -> Answer:
    """Tell the user and the agent, and decide nothing."""
    return {"systemMessage": text, **_answer(BEFORE, additionalContext=text)}


def context(text: str) -> Answer:
    return _answer(AFTER, additionalContext=text)


def _answer(event: str, **fields: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}
