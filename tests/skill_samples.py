"""Helpers for the tests of skills."""

from pathlib import Path

import evolvelint
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session
from evolvelint.engine.workspace import Workspace, with_contents
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.planner import Planner, Policy
from evolvelint.formats.document import Document
from evolvelint.testing import lint

HOSTS = ("openclaw", "claude-code", "codex")
REGISTRY = Registry(autoload=False)
MODULES = ("skill_frontmatter", "skill_discovery", "skill_keys", "skill_links")
RULES = [id for id, family in REGISTRY.families.items() if family.module.rpartition(".")[2] in MODULES]
PATH = "skills/kiln/SKILL.md"
BODY = "\n# Notes\n\nWork through the steps in order.\n\n---\n\nname: not a key\n"
NOWHERE = Path(__file__).parent / "nowhere" / "workspace"


def skill_text(*lines, name="kiln", description="Plans kiln firings", body=BODY):
    keys = [f"name: {name}"] * bool(name) + [f"description: {description}"] * (description is not None)
    return "\n".join(["---", *keys, *lines, "---", body])


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def read_as(host, content):
    return REGISTRY.host(host)(Workspace(NOWHERE), {}, {}).read_skill(Document(PATH, encoded(content)))


def findings(content, *hosts):
    """The findings for one skill in a collection."""
    return lint({PATH: content}, select=RULES, hosts=hosts)


def fixed(content, level=0, hosts=()):
    """The bytes of one skill after a fix that is planned in memory."""
    workspace = with_contents(Workspace(NOWHERE), {PATH: encoded(content)})
    session = Session(workspace, Request(hosts, RULES, environ={}), REGISTRY)
    plan = Planner(session, Policy(level, lambda fix: True), Guard(NOWHERE)).plan()
    assert not plan.crashes, plan.crashes[0].traceback
    assert not plan.first.lint.crashes, plan.first.lint.crashes[0].traceback
    assert not [fix.reason for fix in plan.left_out if fix.status == "failed"]
    return plan.last.lint.workspace.read(PATH).data


def host_in(root, name):
    session = Session(Workspace(root), Request([name], environ={}), REGISTRY)
    return session.workspace._targeted_hosts()[0]


def fates_in(root, name):
    return {fate.path: fate.cause or fate.status for fate in host_in(root, name).skills()}


def check(*paths, **more):
    result = evolvelint.check(*paths, select=RULES, **more)
    assert not result.errors, result.errors[0].traceback
    return [(finding.path, finding.rule, finding.severity) for finding in result.findings]
