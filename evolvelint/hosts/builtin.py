"""What the built-in hosts share."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

from evolvelint.formats.document import Document
from evolvelint.hosts.base import Catalog, Host, SkillFate


class BuiltinHost(Host):
    """Answers for skills from the module `skills` beside the class, which is imported only when asked."""

    def skills(self) -> Sequence[SkillFate]:
        return self._skills

    def read_skill(self, document: Document) -> SkillFate:
        fate: SkillFate = self._skill_model.read_skill(self, document)
        return fate

    def catalog(self) -> Catalog | None:
        catalog: Catalog | None = self._skill_model.catalog(self)
        return catalog

    @cached_property
    def _skills(self) -> Sequence[SkillFate]:
        return tuple(self._skill_model.skills(self))

    @cached_property
    def _skill_model(self) -> Any:
        builtin = next(cls for cls in type(self).__mro__ if BuiltinHost in cls.__bases__)
        return import_module(f"{builtin.__module__.rpartition('.')[0]}.skills")
