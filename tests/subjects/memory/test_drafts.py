from memory_support import NOW, read
from support import write

import evolvelint

STEPS = {
    "load": "1. Load the kiln.\n2. Close the flue.\n",
    "cool": "Run `kiln cool`, as [logged](log.md).\n",
    "log": "Note it.\n",
}


def test_memories_with_steps_become_a_hidden_draft_skill(tmp_path):
    head = "---\nname: {0}\ndescription: How to {0}\ntype: feedback\ntags: [firing]\n---\n"
    files = {f"{name}.md": head.format(name) + text for name, text in STEPS.items()}
    root = write(tmp_path, files | {"MEMORY.md": "".join(f"- [{name}]({name})\n" for name in files)})
    result = evolvelint.fix(root, level=2, approve=lambda fix: True, select=["memory-sublimate"], now=NOW)
    assert [fix.status for fix in result.fixes] == ["applied"]
    draft = read(root, "knowledge/firing/SKILL.md")
    assert "description: 'Use when working on firing. Covers: How to cool; How to load; How to log'\n" in draft
    assert "disable-model-invocation: true\n" in draft
    assert f"## How to load\n\n{STEPS['load']}\nFrom [load.md](../../load.md).\n" in draft
    assert "[logged](../../log.md)" in draft
    assert [(it.rule, it.severity) for it in evolvelint.check(root, now=NOW).findings if it.severity != "info"] == []
