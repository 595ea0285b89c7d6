"""All that is built in. A plugin lists its own contents in the same way."""

import os
from collections.abc import Sequence

from evolvelint.engine.catalogue import Catalogue, Command, Family
from evolvelint.subjects import applies

# In this order a folder is tried for each kind, and its hosts are named.
_HOSTS_AND_KINDS = (
    "evolvelint.hosts.openclaw.catalogue",
    "evolvelint.subjects.kinds",
    "evolvelint.hosts.claude_code.catalogue",
    "evolvelint.hosts.codex.catalogue",
    "evolvelint.hosts.gemini_cli.catalogue",
    "evolvelint.hosts.agentskills.catalogue",
)

# Each module of rules/, where it applies, whether fixers/ has a module of its name, and its rules.
_FAMILIES = (
    (
        "core_files",
        applies.core_files,
        True,
        ("core-file-missing", "core-file-unreadable", "core-file-truncated", "core-file-unread"),
    ),
    ("temp_files", applies.temp_files, True, ("temp-stale",)),
    ("secrets", applies.has_hosts, True, ("secret-exposed",)),
    (
        "agent_loads",
        applies.host_faults,
        True,
        ("agent-settings", "agent-hook", "agent-mcp", "agent-plugin", "agent-entry"),
    ),
    ("skill_frontmatter", applies.skills, True, ("skill-frontmatter", "skill-description", "skill-name")),
    ("skill_discovery", applies.skills, True, ("skill-undiscovered", "skill-duplicate", "skill-catalog-budget")),
    ("skill_retired", applies.skills, True, ("skill-retired",)),
    ("skill_keys", applies.skills, True, ("skill-metadata", "skill-key-typo")),
    ("skill_links", applies.skills, True, ("skill-link",)),
    ("memory_size", applies.memory_size, True, ("memory-size",)),
    ("memory_backups", applies.memory, True, ("memory-backups",)),
    ("memory_trust", applies.memory_trust, False, ("memory-untrusted",)),
    ("memory_loss", applies.memory_loss, True, ("memory-loss",)),
    ("memory_damage", applies.memory_or_instructions, True, ("memory-damage",)),
    ("memory_index", applies.memory, True, ("memory-index",)),
    ("memory_frontmatter", applies.memory, True, ("memory-frontmatter",)),
    ("memory_ageing", applies.memory, True, ("memory-daily-archive", "memory-expired", "memory-capacity")),
    ("memory_drift", applies.memory, True, ("memory-drift",)),
    ("memory_placement", applies.memory, True, ("memory-sublimate", "memory-misplaced")),
    ("memory_beliefs", applies.memory_or_profile, False, ("memory-conflict", "memory-unsupported")),
    ("memory_palace", applies.memory, True, ("memory-palace",)),
    ("pattern_signatures", applies.ledgers, True, ("pattern-calibration",)),
    ("gates", applies.ledgers, True, ("gate-retirement",)),
    ("conventions", applies.ledgers, True, ("convention-health",)),
    # After the gates, so that it finds their firings already read.
    ("ledger_schema", applies.ledgers, True, ("ledger-schema",)),
    ("aspiration_portfolio", applies.ledgers, True, ("aspiration-portfolio",)),
    ("aspiration_plateau", applies.ledgers, True, ("aspiration-plateau",)),
    ("forge_ready", applies.ledgers, True, ("forge-ready",)),
    ("skill_quality", applies.ledgers, True, ("skill-quality",)),
    ("forged_skill_use", applies.ledgers, True, ("skill-discovery",)),
    ("config_bounds", applies.ledgers, True, ("config-bounds",)),
    ("meta_strategy", applies.ledgers, True, ("meta-strategy",)),
    ("knowledge_tree", applies.ledgers, False, ("developmental-stage", "knowledge-retention")),
    ("curriculum", applies.ledgers, False, ("curriculum",)),
    ("learned", applies.learned_rules, True, ("learned-rules", "learned-distill")),
    ("governance", applies.skills, True, ("skill-governance",)),
    # The engine reports this one; the rule holds only its manual page.
    ("suppressions", applies.never, False, ("unused-suppression",)),
)

_LEARNING_RULES = ("pattern-calibration", "convention-health", "ledger-schema")

# Each module of subjects/, and its fixtures.
_FIXTURES = {
    "core.files": ("core_file",),
    "core.temp": ("temp_folder",),
    "core.credentials": ("credentials",),
    "core.credential_moves": ("credential_moves",),
    "core.faults": ("host_faults",),
    "skills.skill": ("skill",),
    "memory.files": ("memory", "memory_file"),
    "memory.palace": ("memory_palace",),
    "memory.size": ("memory_sizes",),
    "memory.upkeep.archive": ("memory_archiver",),
    "memory.upkeep.facts": ("memory_facts",),
    "ledgers.tree": ("ledgers",),
    "ledgers.goals": ("goals",),
    "ledgers.questions": ("questions",),
    "ledgers.signatures": ("signatures",),
    "ledgers.gates": ("gates",),
    "ledgers.conventions": ("conventions",),
    "learnings.folder": ("learnings",),
    "growth.portfolio": ("portfolio",),
    "growth.trajectory": ("trajectories",),
    "growth.forge": ("forge",),
    "growth.quality": ("skill_scores",),
    "growth.usage": ("skill_usage",),
    "growth.parameters": ("parameters",),
    "growth.strategy": ("strategies",),
    "growth.knowledge": ("knowledge",),
    "autopilot.learned": ("learned", "learned_limits"),
    "autopilot.events": ("pending_events",),
    "autopilot.faults": ("learned_faults",),
    "autopilot.distill": ("distillation",),
    "autopilot.governance": ("governance",),
}

# What may follow `evolvelint memory`. Each is a module of cli/memory/. Any other word there is a path to check.
_MEMORY_COMMANDS = {
    "changes": "tell what the agent learned, changed and lost in a period",
    "recall": "find the passages of memory that answer a question",
    "profile": "show what the agent holds about its owner",
    "forget": "remove every item that holds some text",
    "purge": "remove all memory",
    "seal": "keep an encrypted copy of memory, and encrypt the backups and the journal",
    "unseal": "bring back what was sealed",
    "fetch": "download the model that lets recall search by meaning",
}


def _asks_for_a_trial(words: Sequence[str]) -> bool:
    """Where a folder is named `trial`, the word still checks that folder, unless a skill to try follows it."""
    names_a_skill = any(os.path.isfile(os.path.join(word.removesuffix("SKILL.md"), "SKILL.md")) for word in words)
    return not os.path.lexists("trial") or "--reset" in words or names_a_skill


CATALOGUE = Catalogue(
    include=_HOSTS_AND_KINDS,
    rules=[Family(f"evolvelint.rules.{module}", ids, where) for module, where, _, ids in _FAMILIES],
    fixers={f"evolvelint.fixers.{module}": ids for module, _, has_fixers, ids in _FAMILIES if has_fixers},
    fixtures={f"evolvelint.subjects.{module}": names for module, names in _FIXTURES.items()},
    sources=[
        Family("evolvelint.subjects.evidence.ledgers", (*_LEARNING_RULES, "gate-retirement", "skill-discovery")),
        Family("evolvelint.subjects.learnings.sources", _LEARNING_RULES, applies.learnings),
        Family("evolvelint.subjects.evidence.logs", ("gate-retirement", "skill-discovery"), applies.logs),
    ],
    write_hooks=["evolvelint.subjects.ledgers.protocol"],
    formats={
        "text": "evolvelint.reports.text:render",
        "json": "evolvelint.reports.json_report:render",
        "markdown": "evolvelint.reports.markdown:render",
        "sarif": "evolvelint.reports.sarif:render",
        "github": "evolvelint.reports.github:render",
        "junit": "evolvelint.reports.junit:render",
        "html": "evolvelint.reports.html:render",
    },
    commands={
        "check": Command(
            "evolvelint.cli.check", "say what the agent has lost, and with --fix repair it (the default command)"
        ),
        "context": Command("evolvelint.cli.context", "show what the host will really load, and what it will not"),
        "evolve": Command("evolvelint.cli.evolve", "run the unattended maintenance pass"),
        "trial": Command("evolvelint.cli.trial", "run a draft skill's own checks in a sandbox", _asks_for_a_trial),
        "undo": Command("evolvelint.cli.undo", "take back the latest run"),
        "history": Command("evolvelint.cli.history", "list the recorded runs"),
        "rules": Command("evolvelint.cli.rules", "list the rules and where each comes from"),
        "explain": Command("evolvelint.cli.explain", "show a rule's manual page"),
        "init": Command("evolvelint.cli.init", "write a config file, or install the agent skill or the write guard"),
        "hook": Command("evolvelint.cli.hook", "answer a host's hook call on standard input"),
        **{f"memory {it}": Command(f"evolvelint.cli.memory.{it}", summary) for it, summary in _MEMORY_COMMANDS.items()},
    },
)
