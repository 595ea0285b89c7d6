"""Making a skill discoverable."""

from collections.abc import Iterator

from evolvelint import Finding, Move, Operation, Skip, Workspace, fixer


@fixer("skill-undiscovered", level=1)
def rename_file(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Rename it to SKILL.md."""
    if finding.data["cause"] != "file-name":
        return
    folder, slash, _ = finding.path.rpartition("/")
    if sum(name.lower() == "skill.md" for name in workspace.entries(folder)) > 1:
        raise Skip("the folder holds more than one spelling of SKILL.md")
    if any(path.endswith("/SKILL.md") for path in workspace.walk(folder)):
        raise Skip("a SKILL.md here would hide the skills below it")
    yield Move(finding.path, f"{folder}{slash}SKILL.md")
