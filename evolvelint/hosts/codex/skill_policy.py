"""A skill's agents/openai.yaml, of which Codex takes all or nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from evolvelint.formats.data_file import DataError, DataFile, KeyPath, Place
from evolvelint.formats.yaml_tree import parse_block
from evolvelint.hosts.configs.files import ConfigFile
from evolvelint.hosts.configs.shapes import NULL, each, misfits

_KEY = "allow_implicit_invocation"
_TEXT = (str, float, bool, NULL)
_SHAPE = {
    "interface": (each("display_name short_description default_prompt icon_small icon_large brand_color", _TEXT), NULL),
    "dependencies": ({"tools": ([{}], NULL)}, NULL),
    "policy": ({_KEY: (bool, NULL)}, NULL),
}


class _YamlFile(DataFile):
    def _read(self) -> DataError | None:
        self._tree = tree = parse_block(self._document.text)
        if tree.error:
            return self._fault("syntax", tree.error.offset, "it is not valid YAML")
        if tree.duplicates:
            return self._fault("duplicate-key", tree.duplicates[0].start)
        self.value = {} if tree.value is None else tree.value
        return None

    def _place(self, path: KeyPath) -> Place | None:
        holder = self._tree.root.find(*path[:-1]) if self._tree.root and path else None
        pair = holder.pair(str(path[-1])) if holder and holder.kind == "map" else None
        return pair and Place((pair[0].start, pair[0].end), (pair[1].start, pair[1].end))


class PolicyFile(ConfigFile):
    reader = _YamlFile
    takes_any_bytes = False

    @property
    def _asks_to_hide(self) -> bool:
        return bool(re.search(rf"(?im)^[ \t]*{_KEY}: *+['\"]?(?:false|no)", self.document.text))

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield int(self._asks_to_hide), "rule that only the user may start the skill"

    def acts(self, value: Mapping[str, Any]) -> bool:
        return self._asks_to_hide or "dependencies" in value

    def judge(self) -> PolicyFile:
        if self.parses():
            for misfit in misfits(self.value, _SHAPE):
                self.misfit(misfit)
            self.note_near_misses((), ("policy",), {_KEY: f"policy.{_KEY}"})
            self.note_near_misses(("policy",), (_KEY,))
        # Without a policy, the skill loses only how it is shown.
        if not self._asks_to_hide:
            self.faults = [fault._replace(severity="warning") for fault in self.faults]
        return self
