"""A plugin whose fixes are given by the test."""

from types import SimpleNamespace

import evolvelint
from evolvelint import Append, Create, Edit, Finding, Move, fixer, rule


def scripted(*fixes, level=0, **more):
    """Each fix is a function of the workspace that returns its operations, or nothing once there is none to make."""

    @rule("scripted")
    def find(workspace):
        for number, operations in enumerate(fixes):
            if planned := operations(workspace):
                yield Finding(planned[0].path, f"fix {number}", subject=str(number))

    @fixer("scripted", level=level)
    def repair(finding, workspace):
        """Do as the test says."""
        yield from fixes[int(finding.subject)](workspace)

    return SimpleNamespace(find=find, repair=repair, **more)


def replace(path, old, new):
    def operations(workspace):
        at = workspace.read(path).text.find(old)
        return [Edit(path, at, at + len(old), new)] if at >= 0 else []

    return operations


def create(path, text, source=None):
    return lambda workspace: [] if workspace.exists(path) else [Create(path, text, source)]


def move(path, destination):
    return lambda workspace: [Move(path, destination)] if workspace.exists(path) else []


def archive(path, line, destination):
    """Move one line to the end of another file."""

    def operations(workspace):
        edits = replace(path, line, "")(workspace)
        return edits and [*edits, Append(destination, line, path)]

    return operations


def fix(root, *fixes, plugin=None, **arguments):
    return evolvelint.fix(root, plugins=[plugin or scripted(*fixes)], **{"select": ["scripted"], **arguments})


def statuses(result):
    return {fix.finding.subject: (fix.status, fix.reason) for fix in result.fixes}
