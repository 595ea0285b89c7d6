"""Rules, reports and the guard ask hosts and kinds, and so serve one that they have never heard of."""

import ast
import re
from types import SimpleNamespace

import pytest
from hook_calls import call, decision, in_process
from support import REPOSITORY, WORKSPACE, write

from evolvelint import Catalogue, FileFate, Host, Kind
from evolvelint.engine.registry import Registry
from evolvelint.subjects.agent_files import paths_of, projects
from evolvelint.testing import lint

REGISTRY = Registry(autoload=False)
HOST_PACKAGES = [file.parent for file in REPOSITORY.glob("evolvelint/hosts/*/catalogue.py")]
RELEASED_PATHS = ["evolvelint/subjects/core/config.py", "evolvelint/subjects/memory/dreaming.py"]
CONFLICT = "# Rules\n\n<<<<<<< HEAD\nUse tabs.\n=======\nUse spaces.\n>>>>>>> main\n"
DAMAGED = CONFLICT + "\nKey: " + "ghp_" + "u7Kq2ZrT9wLm4XcV8bNd3HsJ6fGy1PaE5oRi\n"
LONG = "".join(f"- Supplier {n} ships crate {n} from the northern dock on a weekday.\n" for n in range(700))


def shared_sources():
    for top in ("evolvelint", "rules", "fixers"):
        for file in (REPOSITORY / top).rglob("*.py"):
            if file.parent not in HOST_PACKAGES:
                yield file.relative_to(REPOSITORY).as_posix(), file.read_text()


def test_only_a_hosts_package_spells_its_name_or_that_of_its_kinds():
    names = {*REGISTRY.host_names, *(name for name, kind in REGISTRY.kinds.items() if len(kind.hosts) == 1)}
    spelling = {
        path
        for path, text in shared_sources()
        if any(f'"{name}"' in text for name in names)
        and any(isinstance(it, ast.Constant) and it.value in names for it in ast.walk(ast.parse(text)))
    }
    assert spelling <= {
        "evolvelint/cli/hook_shortcut.py",  # the host whose released hook command does not name it
        "evolvelint/subjects/kinds.py",  # the hosts that a skill collection is judged for
        "evolvelint/hosts/layouts.py",  # folder names that are spelt like a host
        "evolvelint/formats/frontmatter_values.py",  # a key that is spelt like a host
        "evolvelint/formats/dreaming_marks.py",  # a comment that is spelt like a host
    }


def test_only_the_catalogue_and_released_paths_lead_to_a_hosts_package():
    packages = "|".join(package.name for package in HOST_PACKAGES)
    pattern = rf"evolvelint\.hosts(\.| import .*\b)({packages})\b"
    leading = {path for path, text in shared_sources() if re.search(pattern, text)}
    assert leading == {"evolvelint/builtin.py", *RELEASED_PATHS}


@pytest.mark.parametrize(
    ("name", "files", "rules"),
    [
        (
            "openclaw",
            {
                "SOUL.md": LONG,
                "MEMORY.md": LONG[:12_000],
                "DREAMS.md": CONFLICT,
                "openclaw.json": "{",
                "memory/backups/MEMORY_2026-01-01_0900.md": "- Old.\n",
            },
            {"core-file-missing", "core-file-truncated", "memory-size", "host-config", "memory-backups"},
        ),
        ("openclaw", {"openclaw.json": "{", "skills/a/SKILL.md": "Text\n"}, {"host-config"}),
        ("claude-code", {"MEMORY.md": LONG, "topic.md": DAMAGED}, {"memory-size", "secret-exposed", "memory-damage"}),
        ("codex", {"AGENTS.md": LONG + CONFLICT}, {"core-file-truncated", "memory-damage"}),
    ],
)
def test_a_host_under_another_name_gives_the_same_findings(name, files, rules):
    original = REGISTRY.host(name)
    plugin = SimpleNamespace(it=Catalogue(hosts={"twin": type("Twin", (original,), {"name": "twin", "title": "Twin"})}))
    expected = [
        (it.rule, it.path, it.line, it.severity, it.message.replace(original.title, "Twin"), ["twin"] * len(it.hosts))
        for it in lint(files, hosts=[name])
        if not it.rule.startswith("skill")
    ]
    found = [it for it in lint(files, hosts=["twin"], plugins=[plugin]) if not it.rule.startswith("skill")]
    assert rules <= {it.rule for it in found}
    assert [(it.rule, it.path, it.line, it.severity, it.message, list(it.hosts)) for it in found] == expected


class Loom(Host):
    name = "loom"
    title = "Loom"

    def files(self):
        paths = ("LOOM.md", "AGENTS.md", "MEMORY.md")
        return [FileFate(path, "whole" if self.workspace.exists(path) else "missing") for path in paths]


def test_a_plugins_kind_gets_the_rules_of_its_traits():
    kind = Kind(
        "shed", "a shed", marks=["LOOM.md"], hosts=["loom"], traits=["agent-home"], files={"a/": "instructions"}
    )
    files = {
        "LOOM.md": DAMAGED,
        "MEMORY.md": "# Memory\n",
        "a/warp.md": CONFLICT,
        "memory/backups/MEMORY_2026-01-01_0900.md": "- Old.\n",
    }
    found = lint(files, plugins=[SimpleNamespace(it=Catalogue(hosts={"loom": Loom}, kinds=[kind]))])
    assert sorted((it.rule, it.path, *it.hosts) for it in found) == [
        ("core-file-missing", "AGENTS.md", "loom"),
        ("memory-backups", "memory/backups/MEMORY_2026-01-01_0900.md"),
        ("memory-damage", "LOOM.md"),
        ("memory-damage", "a/warp.md"),
        ("secret-exposed", "LOOM.md"),
    ]
    assert any("Loom's search" in it.message for it in found)


def test_a_file_that_instructions_import_is_checked_for_damage():
    found = lint({"CLAUDE.md": "@docs/style.md\n", "docs/style.md": CONFLICT, "docs/other.md": CONFLICT})
    assert [(it.rule, it.path) for it in found] == [("memory-damage", "docs/style.md")]


@pytest.mark.parametrize(
    "path", [it for it in paths_of(projects(REGISTRY.kinds.values()), "instructions") if "/" not in it]
)
def test_each_projects_instructions_are_checked_and_guarded(tmp_path, path):
    assert {"memory-damage", "secret-exposed"} <= {it.rule for it in lint({path: DAMAGED})}
    root = write(tmp_path, WORKSPACE | {path: "Use tabs.\n"})
    assert decision(in_process(call(root, "Bash", command=f"rm {path}"))) == "ask"


def test_the_guard_protects_the_instructions_of_a_plugins_kind(tmp_path, monkeypatch):
    plugin = (
        'from evolvelint import Catalogue, Kind\nIT = Catalogue(kinds=[Kind("shed", "a shed", marks=["LOOM.md"])])\n'
    )
    monkeypatch.syspath_prepend(write(tmp_path / "plugins", {"shed_plugin.py": plugin}))
    deletion = call(write(tmp_path / "shed", {"LOOM.md": "Use wool.\n"}), "Bash", command="rm LOOM.md")
    assert not in_process(deletion)
    assert decision(in_process(deletion, "-p", "shed_plugin")) == "ask"
