"""The layout that packaging, lazy loading and the public API rely on."""

import ast
import importlib

from support import REPOSITORY

from evolvelint.builtin import CATALOGUE
from evolvelint.engine.registry import Registry
from evolvelint.testing import load_case

BUILT_INS = sorted([*REPOSITORY.glob("rules/*.py"), *REPOSITORY.glob("fixers/*.py")])


def test_the_example_plugin_uses_only_public_names():
    file = REPOSITORY / "examples/plugin/evolvelint_owners.py"
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("evolvelint")):
            assert node.module == "evolvelint" or node.module.startswith("evolvelint.subjects.")
            assert {alias.name for alias in node.names} <= set(importlib.import_module(node.module).__all__)
        elif isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            assert (
                node.attr in ("_asdict", "_replace", "_fields") or node.attr.endswith("__") or node.value.id == "self"
            )


def test_every_module_is_a_listed_family_that_declares_its_rules():
    registry = Registry(autoload=False)
    modules = {family.module for family in CATALOGUE.rules} | set(CATALOGUE.fixers)
    assert {f"evolvelint.{it.parent.name}.{it.stem}" for it in BUILT_INS if it.stem != "__init__"} == modules
    for id in registry.families:
        registry.options(id)
        assert registry.rule(id).function.__module__ == registry.families[id].module
    assert registry.plugins.crashes == []
    assert set(registry.rule_ids) == set(registry.families)


def test_every_rule_has_a_clean_and_a_failing_case():
    cases = [load_case(path) for path in REPOSITORY.glob("tests/cases/*/*.case.md")]
    failing = {finding.rule for case in cases for finding in case.findings}
    clean = {rule for case in cases if not case.findings for rule in case.rules}
    rules = set(Registry(autoload=False).rule_ids)
    # A case holds no host's state, so tests/hosts/openclaw/test_trust.py has the failing ones of this rule.
    assert (rules - failing, rules - clean) == ({"memory-untrusted"}, set())
