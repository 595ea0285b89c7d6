"""Bringing an override back within its bounds."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.growth.parameters import Parameters
from evolvelint.subjects.ledgers.tree import Ledgers


@fixer("config-bounds", level=2, serial=True)
def clamp_override(finding: Finding, parameters: Parameters, ledgers: Ledgers) -> Iterator[Operation]:
    """Clamp the override, and log the change."""
    if finding.data.get("verdict") != "out_of_bounds" or not parameters.store:
        return
    it = next((it for it in parameters.overrides if it.key == finding.subject), None)
    if not it or not it.parameter or (value := it.parameter.nearest(it.value)) is None:
        return
    today = ledgers.now.date().isoformat()
    yield Summary(f"set it to {value} and log the change")
    if isinstance(it.entry.value, dict):
        yield it.entry.set("value", value)
        stamps = {"previous": it.value, "changed_date": today}
        yield from (it.entry.set(key, stamp) for key, stamp in stamps.items() if key in it.entry)
    else:
        yield parameters.store.root.at("overrides").set(it.key, value)
    yield parameters.log_change(
        {
            "param": it.key,
            "config_file": f"{it.parameter.file}.yaml",
            "old_value": it.value,
            "new_value": value,
            "reason": f"Must be {it.parameter.described}",
            "date": today,
            "triggered_by": "evolvelint config-bounds",
        }
    )
