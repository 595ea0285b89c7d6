"""Comments that switch rules off."""

from evolvelint import rule


@rule("unused-suppression", severity="warning")
def unused_suppression() -> None:
    """A comment disables a rule that finds nothing there, or that does not exist.

    Such a comment would hide the next real fault. The engine reports it once every other rule has run, and only
    for rules that did run, so `--select` raises no false alarm.
    """
