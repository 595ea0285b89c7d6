"""The specification has no workspaces of its own, and judges one only when the user names it."""

from evolvelint.engine.catalogue import Catalogue

CATALOGUE = Catalogue(hosts={"agentskills": "evolvelint.hosts.agentskills.host:AgentSkills"})
