"""The faults that the targeted hosts find in what they load, worded as findings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.english import clause
from evolvelint.hosts import surroundings
from evolvelint.hosts.base import Fault, Host
from evolvelint.model import Finding, Span


class HostFault(NamedTuple):
    fault: Fault
    hosts: Sequence[Host]  # all that have it

    @property
    def span(self) -> Span:
        return self.fault.span

    def finding(self) -> Finding:
        fault = self.fault
        return Finding(
            self,
            f"{clause([host.title for host in self.hosts], fault.effect)}: {fault.reason}",
            severity=fault.severity,
            subject=fault.name,
            hosts=[host.name for host in self.hosts],
            data={"kind": fault.kind, "cause": fault.cause, "lost": list(fault.lost)},
            details=[f"lost: {', '.join(fault.lost)}"] if fault.lost else (),
            proposal=fault.proposal or (fault.repair.summary if fault.repair else None),
        )


@fixture
def host_faults(workspace: Workspace, hosts: Sequence[Host]) -> list[HostFault]:
    """What each targeted host finds wrong with the things that it loads. Hosts that agree share one entry."""
    found: dict[object, HostFault] = {}
    for host in hosts:
        for fault in host.faults():
            if surroundings.is_outside(fault.span.path):
                if workspace.scope is not None:
                    continue
                fault = _of_the_installation(workspace, fault)
            if workspace.in_scope(fault.span.path):
                key = (fault.kind, fault.span, fault.effect, fault.reason)
                first = found.get(key, HostFault(fault, ()))
                found[key] = first if host in first.hosts else HostFault(first.fault, (*first.hosts, host))
    return list(found.values())


def _of_the_installation(workspace: Workspace, fault: Fault) -> Fault:
    """A file that the user did not name fails no check and is not changed."""
    return fault._replace(
        span=fault.span._replace(path=workspace.relative(fault.span.path)),
        severity="warning" if fault.severity == "error" else fault.severity,
        repair=None,
        proposal="name this file to evolvelint to have it repaired" if fault.repair else fault.proposal,
    )
