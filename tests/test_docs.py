"""The commands and code in the manual are run as they are written."""

import os
import re
import runpy
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, REPOSITORY, WORKSPACE, run, snapshot, write

from evolvelint.engine.registry import Registry

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def blocks(page, language):
    text = (REPOSITORY / page).read_text()
    return [match[3] for match in re.finditer(r"(?ms)^(`{3,})(\w*)\n(.*?)^\1$", text) if match[2] == language]


def shell(script, cwd, programs=Path(COMMAND).parent):
    environment = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}
    return subprocess.run(["sh", "-ec", script], cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(REPOSITORY / "examples/workspace", tmp_path / "workspace", copy_function=shutil.copy)


def test_the_readme_shows_real_output_and_its_commands_work(example):
    (session,) = blocks("README.md", "console")
    command, _, output = session.partition("\n")
    assert shell(command.removeprefix("$ "), example).stdout == output
    before = snapshot(example)
    install, first_fix, _ = (block.splitlines() for block in blocks("README.md", "sh"))
    for line in first_fix:
        done = shell(line, example)
        assert (done.returncode in (0, 1), done.stderr, bool(done.stdout)) == (True, "", True), line
    assert (example / ".evolvelint").exists()
    assert snapshot(example) == before
    assert shell(install[1], REPOSITORY).stdout.endswith("Every byte is back.\n")


def test_the_readme_sets_up_the_guard_and_a_nightly_pass(example, home, tmp_path):
    project = write(tmp_path / "project", {"CLAUDE.md": "Use tabs.\n"})
    assert "Nothing needed doing" in shell(blocks("README.md", "sh")[2], project).stdout
    assert "evolvelint hook" in (project / ".claude/settings.json").read_text()
    shutil.copytree(example, home / ".openclaw/workspace")
    nightly = blocks("README.md", "crontab")[0].splitlines()[1].removeprefix("30 4 * * * ")
    first, second = shell(nightly, home), shell(nightly, home)
    assert (first.returncode, "archive 17 old entries" in first.stdout, second.stdout) == (0, True, "")


def test_the_readme_leads_to_every_page():
    readme = (REPOSITORY / "README.md").read_text().partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []


def test_the_readme_has_no_figure_that_the_measurements_lack():
    headline = (REPOSITORY / "README.md").read_text().partition("## Figures")[2].partition("\n## ")[0]
    pages = (headline, (REPOSITORY / "docs/measurements.md").read_text())
    quoted, measured = (set(re.findall(r"\d+(?:[.,]\d+)*%?", page)) for page in pages)
    assert quoted and quoted <= measured


def test_every_command_kind_and_package_is_listed():
    manual, plan = ((REPOSITORY / f"docs/{name}.md").read_text() for name in ("configuration", "architecture"))
    registry = Registry(autoload=False)
    names = [*registry.kinds, *(name.split()[-1] for name in registry.commands)]
    assert [name for name in names if not re.search(rf"(?m)^\| [^|]*[` \[]{name}\b", manual)] == []
    packages = [it.parent.name for it in REPOSITORY.glob("evolvelint/*/__init__.py")]
    assert [name for name in packages if f"`{name}/`" not in plan] == []


def test_the_plugin_page_takes_a_new_user_to_an_installed_plugin(tmp_path):
    page = "docs/plugins.md"
    module, hook, one_off = blocks(page, "python")
    files = {"evolvelint_acme.py": module, "pyproject.toml": blocks(page, "toml")[0]}
    project = write(tmp_path / "project", files | {"tests/missing-owner.case.md": blocks(page, "markdown")[0]})
    # An environment of its own, which sees the installed evolvelint and pytest.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    write(packages, {"outer.pth": f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n"})
    programs = tmp_path / "env/bin"
    for name in ("pip", "pytest", "evolvelint"):
        write(programs, {name: f'#!/bin/sh\nexec {programs}/python -P -m {name} "$@"\n'})
        (programs / name).chmod(0o755)
    done = shell(blocks(page, "sh")[0], project, programs)
    assert (done.returncode, "1 passed" in done.stdout, "from evolvelint-acme" in done.stdout) == (0, True, True), done

    write(project, {"one_off.py": one_off, "deploy_lock.py": hook})
    assert shell("python one_off.py", project, programs).returncode == 0
    write(
        tmp_path / "w", WORKSPACE | {"skills/a/SKILL.md": "---\nname: a\ndescription: Demo\n---\n", "deploy.lock": ""}
    )
    command = "PYTHONPATH=. evolvelint -p deploy_lock --fix --level 1 ../w"
    assert "because a deployment is running" in shell(command, project, programs).stdout
    assert shell(f"rm ../w/deploy.lock; {command}; cat ../w/changes.log", project, programs).stdout.endswith(
        "acme-owner\n"
    )


def test_the_api_page(example, monkeypatch, capsys):
    monkeypatch.chdir(example.parent)
    before = snapshot(example)
    for example_code in blocks("docs/api.md", "python"):
        exec(example_code, {})
    assert "SKILL.md" in capsys.readouterr().out
    assert snapshot(example) == before


def test_the_config_and_baseline_examples(example):
    assert shell(blocks("docs/ci.md", "sh")[1], example).returncode == 0
    write(example, {".evolvelint.yaml": blocks("docs/configuration.md", "yaml")[0]})
    assert "(L2)" in run("--select", "memory-size", cwd=example).stdout


def test_the_examples_for_a_shared_repository_and_several_reports(example):
    write(example.parent, {".evolvelint.yaml": blocks("docs/configuration.md", "yaml")[1]})
    shutil.copytree(example, example.parent / "agents/ada")
    done = shell(blocks("docs/formats.md", "sh")[1], example.parent)
    assert (done.returncode, done.stderr, "agents/ada/MEMORY.md" in done.stdout) == (1, "", True)
    assert all("agents/ada/MEMORY.md" in (example.parent / it).read_text() for it in ("report.sarif", "junit.xml"))


def test_the_rules_page_is_fresh():
    generated = "\n".join(runpy.run_path(REPOSITORY / "tools/rules_page.py")["page"]()) + "\n"
    assert (REPOSITORY / "docs/rules.md").read_text() == generated, "run `make generated`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"(?ms)^(`{3,}|~{3,}).*?^\1$|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
