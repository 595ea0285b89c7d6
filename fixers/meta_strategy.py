"""Bringing a strategy's weight back within its bounds."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.growth.strategy import Strategies


@fixer("meta-strategy", level=2, serial=True)
def clamp_weight(finding: Finding, strategies: Strategies) -> Iterator[Operation]:
    """Clamp the weight, and log the change."""
    data = finding.data
    if data.get("verdict") == "out_of_bounds":
        value = min(max(data["value"], data["min"]), data["max"])
        yield Summary(f"clamp it to {value:g} and log the change")
        yield from strategies.change(data["strategy_file"], data["field"].split(".", 1), value, finding.message)
