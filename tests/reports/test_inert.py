"""Whatever a workspace holds stays text in every format, and no credential gets through."""

import json
import os
import re
import types
from functools import cache
from html.parser import HTMLParser
from xml.etree import ElementTree

import pyromark
import pytest
from support import WORKSPACE, write

import evolvelint
from evolvelint import Finding, Span, Summary, fixer, rule
from evolvelint.engine.registry import Registry
from evolvelint.reports.formats import renderer

CREDENTIAL = "ghp_" + "Zq7x" * 9
TEXTS = {
    "markup": '"><marquee onstart=x>]]><!-- & `[a](b) ![c](d)',
    "newline": "a\n::error file=x::made up\r\n# Heading\u2028b",
    "escapes": "\x1b[2J\x1b]0;title\x07\x08\x9b\u202e\ufffe",
    "command": "::stop-commands::x ##[error]y %0A::warning::z",
    "undecodable": os.fsdecode(b"caf\xe9\xff"),
    "credential": CREDENTIAL,
}
FORMATS = ("text", "json", "markdown", "sarif", "github", "junit", "html")


def plugin_saying(text):
    @rule("acme-echo", severity="error")
    def echo(skill):
        """Repeats the workspace."""
        data = {"verdict": text, text: 1}
        yield Finding(Span(skill.path, 3), text, subject=text, details=[text], data=data, hosts=[text])
        yield Finding(skill, f"Also {text}", severity="info", proposal=text)

    @fixer("acme-echo", level=1)
    def mend(finding, skill):
        if finding.severity == "error":
            yield skill.frontmatter.set("description", "Mended")
            yield Summary(text)

    @rule("acme-crash")
    def crash(skill):
        """Fails with the workspace's words."""
        raise ValueError(text)

    module = types.ModuleType("acme_echo")
    vars(module).update(echo=echo, mend=mend, crash=crash)
    return module


def dry_run(root, text):
    """A dry run on a workspace with `text` in its own name, a skill's, a heading and every finding."""
    # The escapes keep the frontmatter valid, and hand the hosts the very same characters.
    spelt = json.dumps(text.encode(errors="replace").decode())
    heading = os.fsencode(text).replace(b"\n", b" ").replace(b"\r", b" ")
    files = {
        **WORKSPACE,
        "SOUL.md": b"filler\n" * 2500 + b"\n# x " + heading + b"\n" + b"filler\n" * 2500,
        f"skills/x-{text}/SKILL.md": f"---\nname: {spelt}\ndescription: {spelt}\n---\n",
    }
    workspace = write(root / f"w-{text}", files)
    result = evolvelint.fix(workspace, level=1, dry_run=True, select=["acme-*"], plugins=[plugin_saying(text)])
    assert (len(result.findings), len(result.fixes), len(result.errors)) == (2, 1, 1)
    return result


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    root = tmp_path_factory.mktemp("inert")
    result = cache(lambda text: dry_run(root, text))
    return cache(lambda text, name: renderer(name, Registry(autoload=False))(result(text)))


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, [name for name, _ in attrs]))


def keys_of(value):
    if isinstance(value, dict):
        return [len(value), *map(keys_of, value.values())]
    return [keys_of(item) for item in value] if isinstance(value, list) else None


def annotations(report):
    commands = [re.fullmatch(r"::(\w+) ([^:]*)::.*", line) for line in report.splitlines()]
    return [(it[1], [pair.partition("=")[0] for pair in it[2].split(",")]) for it in commands]


# What a reader of each format takes for structure. It must be the same as for a harmless word.
STRUCTURES = {
    "text": lambda report: len(report.splitlines()),
    "json": lambda report: keys_of(json.loads(report)),
    "markdown": lambda report: [tag for tag in Tags(pyromark.html(report)).found if tag[0] != "code"],
    "sarif": lambda report: keys_of(json.loads(report)),
    "github": annotations,
    "junit": lambda report: [(it.tag, it.keys()) for it in ElementTree.fromstring(report.encode()).iter()],
    "html": lambda report: Tags(report).found,
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kind", TEXTS)
def test_workspace_text_stays_text(reports, name, kind):
    report = reports(TEXTS[kind], name)
    assert STRUCTURES[name](report) == STRUCTURES[name](reports("harmless", name))
    assert report.replace("\n", "").isprintable()
    assert CREDENTIAL[4:] not in report
    # A CI runner reads whatever is printed, in any format.
    assert "##[" not in report
    assert name == "github" or not re.search(r"(?m)^\s*::", report)
