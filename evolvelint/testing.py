"""The rule test kit. With evolvelint installed, pytest runs every `*.case.md` file through `check_case`."""

from evolvelint.kit.case import Case, load_case
from evolvelint.kit.checks import check_case
from evolvelint.kit.host_checks import check_host
from evolvelint.kit.in_memory import lint

__all__ = ["Case", "check_case", "check_host", "lint", "load_case"]
