import base64
import hashlib
import re
import types
from html import unescape

import pytest
from support import WORKSPACE, run, write

import evolvelint
from evolvelint import Finding, Host, hookimpl, rule
from evolvelint.reports import html

SOUND = "---\nname: wool\ndescription: Grades raw wool\n---\n"
UNQUOTED = "---\nname: kiln\ndescription: Fires\nauthor: Team: North\n---\n"


def section(page, name):
    return unescape(re.search(rf'(?s)<section id="{name}">.*?</section>', page)[0])


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    memory = "".join(f"## Topic {n}\n" + "A private line of memory.\n" * 40 for n in range(40))
    files = {**WORKSPACE, "MEMORY.md": memory, "skills/wool/SKILL.md": SOUND, "skills/kiln/SKILL.md": UNQUOTED}
    done = run(write(tmp_path_factory.mktemp("page"), files), "--format", "html")
    assert (done.returncode, done.stderr) == (1, "")
    return done.stdout


def test_the_page_loads_nothing_and_its_policy_admits_only_its_own_style(page):
    digest = base64.b64encode(hashlib.sha256(re.search("(?s)<style>(.*)</style>", page)[1].encode()).digest())
    assert page.startswith("<!DOCTYPE html>")
    assert f"default-src 'none'; style-src 'sha256-{digest.decode()}';" in page
    assert not re.search(r'<script|<link|<img| style=|src=|href="[^#]|url\([^#]|@import', page)
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))


def test_a_bar_marks_the_limit_and_the_middle_that_is_cut(page):
    bar = re.search(r"(?s)>MEMORY\.md<.*?</svg>", section(page, "budgets"))[0]
    size = int(re.search(r"([\d,]+) of 20,000 characters", bar)[1].replace(",", ""))
    start, width = map(float, re.search(r'class="cut" y="4" x="(.*?)%" width="(.*?)%"', bar).groups())
    assert float(re.search('x1="(.*?)%"', bar)[1]) == pytest.approx(100 * 20_000 / size, abs=0.01)
    assert width == pytest.approx(100 - 100 * 20_000 / size, abs=2)
    assert 30 < start < start + width < 90


def test_lost_skills_come_first_with_their_fate(page):
    rows = re.findall(r'<th scope="row">(\w+).*?class="pill \w+">(\w+)', section(page, "skills"))
    assert rows == [("kiln", "dropped"), ("wool", "loaded")]


def test_diffs_show_frontmatter_and_no_memory(page):
    findings = section(page, "findings")
    assert '<span class="added">+author: "Team: North"' in findings
    assert "# changes MEMORY.md" in findings
    assert "private line" not in page


def test_a_collection_has_a_column_for_each_host(tmp_path):
    page = html.render(evolvelint.check(write(tmp_path, {"kiln/SKILL.md": UNQUOTED})))
    cells = re.findall(r'data-label="(\w+).*?class="pill \w+">(\w+)', section(page, "skills"))
    assert cells == [("OpenClaw", "dropped"), ("Claude", "loaded"), ("Codex", "loaded")]


def test_a_skill_that_loads_with_a_cut_description_is_not_shown_as_sound(tmp_path):
    write(tmp_path, {**WORKSPACE, "skills/wool/SKILL.md": SOUND.replace("raw", "#12")})
    page = html.render(evolvelint.check(tmp_path, select=["skill-*"]))
    assert '<span class="pill warning">loaded</span><small>OpenClaw cuts' in section(page, "skills")
    assert "evolvelint --fix --select 'skill-*' " in unescape(page)


def test_after_a_fix_the_page_shows_what_was_done(tmp_path):
    result = evolvelint.fix(write(tmp_path, {**WORKSPACE, "skills/kiln/SKILL.md": UNQUOTED}))
    page = html.render(result)
    assert "-author: Team: North" in section(page, "fixes")
    assert f"evolvelint undo --run {result.run_id}" in page


def test_verdicts_are_listed_and_a_crashing_host_is_named(tmp_path):
    class Broken(Host):
        name = "broken"

        def files(self):
            raise ValueError("no model")

    @rule("acme-gate")
    def gate():
        yield Finding("AGENTS.md", "It never blocks", subject="gate-7", data={"verdict": "retire", "firings": 1200})

    plugin = types.ModuleType("acme_gate")
    vars(plugin).update(gate=gate, evolvelint_hosts=hookimpl(lambda: [Broken]))
    result = evolvelint.check(write(tmp_path, WORKSPACE), hosts=["broken"], select=["acme-gate"], plugins=[plugin])
    page = html.render(result)
    assert re.search("(?s)gate-7.*>retire<.*firings <b>1,200</b>", section(page, "verdicts"))
    assert "the model of broken crashed: ValueError: no model" in page


def test_the_page_shows_a_diff_without_asking_the_fixer_again(tmp_path):
    calls = []

    @evolvelint.rule("acme-owner")
    def find(skill):
        yield evolvelint.Finding(skill, "No owner")

    @evolvelint.fixer("acme-owner", level=1)
    def add(skill):
        calls.append(skill.name)
        yield skill.frontmatter.set("owner", "north")

    write(tmp_path, {"skills/wool/SKILL.md": "---\nname: wool\ndescription: Grades raw wool\n---\n"})
    page = html.render(evolvelint.check(tmp_path, plugins=[types.SimpleNamespace(find=find, add=add)]))
    assert ("+owner: north" in page, calls) == (True, ["wool"])


def test_added_frontmatter_is_shown_whole(tmp_path):
    write(tmp_path, {"skills/wool/SKILL.md": "# Wool\n\nDescription: Grades raw wool by its staple length.\n"})
    page = html.render(evolvelint.check(tmp_path))
    assert ("+name: wool" in page, "private text" in page) == (True, False)
