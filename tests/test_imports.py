"""The shape of the imports, beyond the layers that import-linter holds."""

import ast
import graphlib

from support import REPOSITORY

SOURCES = {
    ".".join(("evolvelint", *path.relative_to(REPOSITORY).with_suffix("").parts[top == "evolvelint" :])): path
    for top in ("evolvelint", "rules", "fixers")
    for path in (REPOSITORY / top).rglob("*.py")
}


def own_imports(node):
    """Our modules that are imported below a node when the program runs, deferred ones included."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom):
        yield from {node.module, *(f"{node.module}.{name.name}" for name in node.names)} & SOURCES.keys()
    for child in ast.iter_child_nodes(node):
        yield from own_imports(child)


def test_no_import_leads_back_to_its_own_module():
    graph = {name: set(own_imports(ast.parse(path.read_bytes()))) for name, path in SOURCES.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("evolvelint.model") < order.index("evolvelint.runner")


def test_no_function_imports_a_module_of_ours():
    functions = (
        (name, node)
        for name, path in SOURCES.items()
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.FunctionDef)
    )
    assert [f"{name}.{node.name}" for name, node in functions if any(own_imports(node))] == []
