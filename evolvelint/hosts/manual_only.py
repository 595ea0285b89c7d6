"""The two ways to say that only the user may start a skill. Each host reads one of them at most."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import yaml_tree
from evolvelint.hosts import entries
from evolvelint.hosts.answers import Fault, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_models import places_of
from evolvelint.hosts.skill_reading import folder_name, is_true
from evolvelint.hosts.surroundings import view_of
from evolvelint.model import Append, Create

KEY = "disable-model-invocation"
POLICY_FILE = "agents/openai.yaml"
EFFECT = "let the agent start this skill by itself"
_POLICY = "policy:\n  allow_implicit_invocation: false\n"


def policy_of(workspace: Workspace, skill: str) -> object:
    """What the policy file beside a SKILL.md says of `allow_implicit_invocation`; None if it says nothing."""
    view, folder = view_of(workspace, skill), posixpath.dirname(skill)
    if "agents" not in view.entries(folder):
        return None
    tree = yaml_tree.parse_block(view.read(posixpath.join(folder, POLICY_FILE)).text)
    policy = tree.value.get("policy") if not tree.error and isinstance(tree.value, dict) else None
    return policy.get("allow_implicit_invocation") if isinstance(policy, dict) else None


def ignored_keys(host: Host, *, reads_policy: bool) -> Iterator[Fault]:
    """For a host that ignores the frontmatter key: each installed skill that relies on it."""
    workspace = host.workspace
    for path in (path for path, fate in places_of(host).items() if not fate and workspace.in_scope(path)):
        document = workspace.read(path)
        if KEY.encode() not in document.data or not is_true(host.examine_skill(document).fields.get(KEY)):
            continue
        if reads_policy and policy_of(workspace, path) is not None:
            continue
        span, name = entries.key_span(document, KEY), folder_name(workspace, path)
        fault = Fault("skill", span, EFFECT, f"it ignores `{KEY}`", "manual-only", "warning", name)
        if reads_policy:
            advice = f"set `policy.allow_implicit_invocation` to false in {POLICY_FILE}"
            yield fault._replace(repair=_policy_repair(workspace, path, advice), proposal=advice)
        else:
            yield fault._replace(proposal="make it a command, which only the user can start")


def _policy_repair(workspace: Workspace, skill: str, summary: str) -> Repair | None:
    policy = workspace.read(posixpath.join(posixpath.dirname(skill), POLICY_FILE))
    if not policy.exists:
        return Repair(2, summary, (Create(policy.path, _POLICY, source=skill),))
    extended = yaml_tree.parse_block(f"{policy.text}\n{_POLICY}")
    if policy.problem or extended.error or extended.duplicates:
        return None
    return Repair(2, summary, (Append(policy.path, _POLICY.replace("\n", policy.newline)),))
