"""What the hosts lose of a skill, worded as a finding."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evolvelint.formats.document import Document
from evolvelint.formats.english import clause
from evolvelint.hosts.answers import SkillLoss
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_models import default_host, names_of, reading_of
from evolvelint.model import Finding, Severity, Span
from evolvelint.subjects.kinds import COLLECTION_HOSTS, STRICTEST_HOSTS
from evolvelint.subjects.skills.skill import Skill

__all__ = ["harm_from", "say", "would_harm"]

Losses = Sequence[tuple[Host, SkillLoss]]


class Harm(NamedTuple):
    """What one fault costs. Unless `targeted`, only hosts that the user did not ask about would suffer."""

    losses: Losses
    targeted: bool = True

    @property
    def reason(self) -> str:
        return self.losses[0][1].reason

    @property
    def cause(self) -> str:
        return self.losses[0][1].cause

    @property
    def key(self) -> str | None:
        """The frontmatter key at fault, if it is one."""
        return self.losses[0][1].key

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(host.name for host, _ in self.losses))

    @property
    def drops(self) -> bool:
        """Whether a targeted host loses the whole skill."""
        return self.targeted and any(loss.fatal for _, loss in self.losses)

    def finding(
        self, skill: Skill, where: Span, reason: str = "", *, severity: Severity | None = None, **more: Any
    ) -> Finding:
        """An error if a targeted host suffers, and a proposal if only another would. `more` goes to `Finding`."""
        by_effect: dict[str, list[Host]] = {}
        apart: dict[Host, str] = {}
        named = _named([host for host, _ in self.losses])
        for host, loss in sorted(self.losses, key=lambda pair: not pair[1].fatal):
            if host not in named:
                apart.setdefault(host, f"{say([host], loss.effect, would=not self.targeted)} too")
            elif not any(host in hosts for hosts in by_effect.values()):
                by_effect.setdefault(loss.effect, []).append(host)
        consequence = ", and ".join(say(hosts, effect, would=not self.targeted) for effect, hosts in by_effect.items())
        # Only skills that are to be handed out will meet a host that is not in use.
        minor = {} if self.targeted or "collection" in skill._workspace.kinds else {"minor": True}
        return Finding(
            where,
            f"{consequence.replace(', and The ', ', and the ')}: {reason or self.reason}",
            severity=(severity or "error") if self.targeted else "info",
            subject=skill.name,
            hosts=self.hosts,
            data={"cause": self.cause, **minor, **more.pop("data", {})},
            details=[*more.pop("details", ()), *apart.values()],
            **more,
        )


def say(hosts: Sequence[Host], effect: str, *, would: bool = False) -> str:
    """A clause such as "OpenClaw and Codex drop this skill", from the effect "drop this skill"."""
    return clause([host.title for host in _named(hosts)], effect, would=would)


def _named(hosts: Sequence[Host]) -> Sequence[Host]:
    return [host for host in hosts if host.shares_messages] or hosts


def harm_from(skill: Skill, *causes: str) -> Harm | None:
    """What the targeted hosts lose for these causes, once the file's encoding is set right."""
    if skill._losses is None:
        skill._losses = _losses_in(in_utf8(skill.document), skill.hosts)
    found = [pair for pair in skill._losses if pair[1].cause in causes] if skill._losses else None
    return Harm(found) if found else None


def would_harm(skill: Skill, *causes: str) -> Harm | None:
    """As `harm_from` but, where no targeted host suffers, what the other hosts would lose."""
    return harm_from(skill, *causes) or harm_in(skill, in_utf8(skill.document), causes)


def harm_in(skill: Skill, document: Document, causes: Sequence[str]) -> Harm | None:
    """What this content would cost in the skill's place: to the targeted hosts, or else the others, or the spec."""
    if found := [pair for pair in _losses_in(document, skill.hosts) if pair[1].cause in causes]:
        return Harm(found)
    for names in (COLLECTION_HOSTS, STRICTEST_HOSTS):
        if found := [pair for pair in _losses_in(document, other_hosts(skill, names)) if pair[1].cause in causes]:
            return Harm(found, targeted=False)
    return None


def other_hosts(skill: Skill, names: Iterable[str]) -> list[Host]:
    """Those of these hosts that the skill is not judged for."""
    judged = {name for host in skill.hosts for name in names_of(host)}
    return [host for name in names if name not in judged and (host := default_host(skill._workspace, name))]


def _losses_in(document: Document, hosts: Iterable[Host]) -> Losses:
    return tuple((host, loss) for host in hosts for loss in reading_of(host, document).losses)


def in_utf8(document: Document) -> Document:
    """The same text as plain UTF-8, so that a fault of encoding hides no other."""
    if not document.readable or (document.encoding == "utf-8" and not document.problem):
        return document
    return Document(document.path, document.text.encode("utf-8", "replace"))
