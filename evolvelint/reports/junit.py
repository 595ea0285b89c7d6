"""`--format junit`: a suite for each workspace, and a case for each finding and each rule that found nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evolvelint.reports.ci import Repository, advice, mishaps
from evolvelint.reports.wording import inert, not_recognised, recognised

if TYPE_CHECKING:
    from evolvelint.engine.lint import Pass
    from evolvelint.model import Finding
    from evolvelint.reports.result import Result

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error"}


def render(result: Result) -> str:
    root, repository = Element("testsuites", name="evolvelint"), Repository(result)
    for lint in result._passes:
        label = lint.session.label
        name = "evolvelint" if len(result._passes) == 1 else f"evolvelint {inert(label)}"
        suite = SubElement(root, "testsuite", name=name, timestamp=f"{result.now:%Y-%m-%dT%H:%M:%S}")
        findings = [finding for finding in result.findings if finding.workspace == label]
        suite.extend([_about(finding, repository.path(finding)) for finding in findings])
        suite.extend(list(_quiet_rules(lint, {it.rule for it in findings} | {it.rule for it in result.errors})))
    for mishap in map(inert, mishaps(result)):
        SubElement(SubElement(root[0], "testcase", classname="evolvelint", name=mishap), "error", message=mishap)
    if not recognised(result):
        case = SubElement(root[0], "testcase", classname="evolvelint", name="workspace")
        SubElement(case, "skipped", message=not_recognised(result))
    if result.notices:
        SubElement(root[0], "system-err").text = "\n".join(map(inert, result.notices))
    for element in (root, *root):
        counted = _COUNTED if element is root else {**_COUNTED, "skipped": "skipped"}
        element.attrib |= {key: str(len(element.findall(f".//{tag}"))) for key, tag in counted.items()}
    indent(root)
    # ASCII, so that the file is what it declares wherever it is redirected.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _about(finding: Finding, path: str) -> Element:
    place, message = inert(f"{path}:{finding.line}"), inert(finding.message)
    name = f"{place} ({inert(finding.subject)})" if finding.subject else place
    case = Element("testcase", classname=inert(finding.rule), name=name, file=inert(path), line=str(finding.line))
    # A proposal is no failure.
    if finding.severity == "info":
        body = SubElement(case, "system-out")
    else:
        body = SubElement(case, "failure", message=message, type=str(finding.severity))
    body.text = "\n".join(
        [f"{place}: {finding.severity} {inert(finding.rule)} {message}", *map(inert, advice(finding))]
    )
    return case


def _quiet_rules(lint: Pass, reported: set[str]) -> Iterator[Element]:
    not_run = {skip.rule: skip.reason for skip in lint.skipped if not skip.path or skip in lint.unchecked}
    for rule in lint.rules:
        if rule.id not in reported:
            case = Element("testcase", classname=rule.id, name=rule.id)
            if rule.id in not_run:
                SubElement(case, "skipped", message=inert(not_run[rule.id]))
            yield case
