"""`evolvelint memory purge`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from evolvelint.cli.console import Terminal
from evolvelint.cli.memory import owner
from evolvelint.fixing import system
from evolvelint.formats.english import counted
from evolvelint.rights.forgetting import SEALED, Outcome
from evolvelint.rights.purge import PurgeSurvey

_CONFIRMATION = "purge"


def configure(parser: argparse.ArgumentParser) -> None:
    owner.add_path(parser)
    owner.add_consent(parser)


def execute(arguments: argparse.Namespace) -> int:
    system.require_unix()
    with Terminal("Reading memory"):
        survey = PurgeSurvey(owner.only_session(arguments), arguments.permanent)
        left = list(_left(survey))
    outcome = Outcome(None, [], survey.stuck, [])
    if not survey.is_empty or arguments.permanent:
        owner.show(_shown(survey), arguments)
        warning = "for good; it cannot be undone" if arguments.permanent else "until you undo it"
        question = f'All memory in {survey.session.workspace.root} goes, {warning}. Type "{_CONFIRMATION}" to go on: '
        if not arguments.yes and owner.answer_to(question) != _CONFIRMATION:
            owner.report(arguments, ["Nothing was changed."], {"run_id": None, "changed": []})
            return 1
        with Terminal("Purging"):
            outcome = survey.carry_out()
    done = f"Purged{' for good' * (survey.permanent and not outcome.failed)}: {counted(len(outcome.changed), 'file')}."
    return owner.report_removal(
        arguments, survey, outcome, "There is no memory here." if survey.is_empty else done, left
    )


def _shown(survey: PurgeSurvey) -> Iterator[str]:
    deleted: dict[str, list[str]] = {}
    for change in (place.change for place in survey.places):
        if change.new is None:
            folder, _, name = change.path.rpartition("/")
            deleted.setdefault(folder or ".", []).append(name)
        else:
            yield f"{change.path} is emptied"
    yield from (
        f"{folder}/ loses {counted(len(names), 'file')}: {owner.some(names)}" for folder, names in deleted.items()
    )
    yield from owner.runs_line(survey)
    if survey.permanent and survey.session.workspace.exists(SEALED):
        yield f"{SEALED} is deleted"
    yield ""


def _left(survey: PurgeSurvey) -> Iterator[str]:
    if kept := survey.holdings.paths("instructions"):
        yield f"instructions, which `evolvelint memory forget` can edit: {owner.some(kept)}"
    if others := survey.other_files():
        yield f"files that are not notes: {owner.some(others)}"
