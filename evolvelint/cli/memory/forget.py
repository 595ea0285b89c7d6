"""`evolvelint memory forget`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from evolvelint.cli.arguments import as_typed
from evolvelint.cli.console import Terminal
from evolvelint.cli.memory import owner
from evolvelint.fixing import system
from evolvelint.fixing.guard import Guard
from evolvelint.formats.english import counted
from evolvelint.rights.forget import ForgetSurvey
from evolvelint.rights.forgetting import SEALED, Outcome, Place
from evolvelint.rights.items import MARK
from evolvelint.subjects.memory.wording import shortened

_LONGEST_LINE = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", type=as_typed, help="the words to forget, in any case")
    owner.add_path(parser)
    owner.add_consent(parser)


def execute(arguments: argparse.Namespace) -> int:
    system.require_unix()
    session = owner.only_session(arguments)
    trust = Guard(session.workspace.root).trust
    with Terminal("Searching memory"):
        with trust.watch(session):
            survey = ForgetSurvey(session, arguments.text, arguments.permanent, trust.is_trusted_text)
        survey.refuse_if_broad()
        left = list(_left(survey))
    if not survey.is_empty:
        owner.show(
            [*(line for place in survey.places for line in _shown(place)), *owner.runs_line(survey), ""], arguments
        )
    if survey.is_empty and not arguments.permanent:
        outcome = Outcome(None, [], survey.stuck, [])
    elif arguments.yes or owner.answer_to(_question(survey)) in ("y", "yes"):
        with Terminal("Forgetting"):
            outcome = survey.carry_out()
    else:
        owner.report(arguments, ["Nothing was changed."], {"run_id": None, "changed": []})
        return 1
    return owner.report_removal(arguments, survey, outcome, _done(survey, outcome), left)


def _question(survey: ForgetSurvey) -> str:
    if survey.is_empty:
        return "No file holds that text now. Keep it from ever being restored? [y/N] "
    return "Remove this for good? It cannot be undone. [y/N] " if survey.permanent else "Remove this? [y/N] "


def _shown(place: Place) -> Iterator[str]:
    change = place.change
    fate = "is deleted" if change.new is None else change.new_path and f"becomes {change.new_path}"
    yield change.path + (f" ({fate}{', as nothing else is in it' * (change.new is None)})" if fate else "")
    before = {it.line: it.old for it in reversed(place.lines)}
    for number, new in {it.line: it.new for it in place.lines}.items():
        for lead, line in ((f"{number:7}", before[number]), ("becomes", new)):
            if text := line.rstrip().expandtabs(4):
                yield f"  {lead} | {shortened(text, _LONGEST_LINE)}"


def _done(survey: ForgetSurvey, outcome: Outcome) -> str:
    lines = sum(len({it.line for it in place.lines if it.old.strip()}) for place in outcome.changed)
    parts = [f"{counted(lines, 'line')} in {counted(len(outcome.changed), 'file')}"] * bool(outcome.changed)
    parts += [counted(len(survey.runs), "recorded run")] * bool(survey.permanent and survey.runs)
    if not parts:
        return "Nothing was removed." if outcome.failed else "No memory file holds that text."
    return f"Forgotten{' for good' * (survey.permanent and not outcome.failed)}: {', and '.join(parts)}."


def _left(survey: ForgetSurvey) -> Iterator[str]:
    if others := survey.other_files():
        yield f"files that hold the text and are not this workspace's memory: {owner.some(others)}"
    live = (place for place in survey.places if place.change.new and not place.is_copy)
    if titled := [it.change.new_path or it.change.path for it in live if any(line.new[:1] == "#" for line in it.lines)]:
        yield f"the lines under a heading that now says {MARK}, in {owner.some(titled)}"
    if longer := survey.inside_longer_words():
        yield f"lines that have it only inside a longer word or number: {owner.some(longer)}"
    if survey.session.workspace.exists(SEALED):
        yield f"the encrypted copy in {SEALED}: unsealing leaves the text out, and sealing again drops it"
