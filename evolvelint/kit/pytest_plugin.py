"""Makes pytest collect each `*.case.md` file as a test."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from evolvelint.kit import checks
from evolvelint.model import UsageError

CASE_SUFFIX = ".case.md"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("evolvelint_plugins", "modules to load for every case, beside the installed plugins", type="args")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    return CaseFile.from_parent(parent, path=file_path) if file_path.name.endswith(CASE_SUFFIX) else None


class CaseFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        yield CaseItem.from_parent(self, name=self.path.name.removesuffix(CASE_SUFFIX))


class CaseItem(pytest.Item):
    def runtest(self) -> None:
        checks.check_case(self.path, plugins=self.config.getini("evolvelint_plugins"))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, AssertionError | UsageError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"case {self.name}"
