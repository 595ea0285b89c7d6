"""The index pages in `memory/palace/`: what each should link, and which of those links it lacks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from evolvelint.engine.declarations import fixture
from evolvelint.engine.git import Git
from evolvelint.formats import phrases
from evolvelint.formats.dates import find_dates
from evolvelint.formats.document import Document
from evolvelint.formats.markdown import Section, parse_markdown
from evolvelint.formats.secrets import mask
from evolvelint.hosts.base import Host
from evolvelint.hosts.trust import DISTRUSTED
from evolvelint.subjects.memory.digest import plain
from evolvelint.subjects.memory.files import Memory, MemoryFile, is_regular
from evolvelint.subjects.memory.references import anchor_for, anchors_of, link_target

START = "<!-- palace: links are added below, and a bare link that leads nowhere is dropped. Other lines stay. -->"
END = "<!-- palace: end -->"
_BUILT_IN = {
    "projects": "project milestone roadmap launch release deadline client sprint 项目 項目 專案 里程碑 上线 客户",
    "technology": (
        "technology tech api database server deploy deployment docker kubernetes git github python javascript "
        "typescript rust sql postgres sqlite redis nginx linux cron script config bug "
        "技术 技術 数据库 服务器 部署 脚本 配置 代码 接口"
    ),
}
_LINK = re.compile(r"\]\(<?([^()<>\s]{1,999})")
_BARE_LINK = re.compile(r"- \[[^\[\]\n]*\]\(([^()\s]+)\)\s*")
_LABEL_CHARS = 60
_SHORT_TEXT = 300  # characters in which one keyword is enough
_READ_BY_OTHERS = 0o044


class Link(NamedTuple):
    label: str
    path: str
    anchor: str = ""


class Page(NamedTuple):
    """`dead` holds the offsets of the lines to drop. A new page takes the permissions of `like`."""

    path: str
    title: str
    missing: list[Link]
    dead: list[tuple[int, int]]
    like: str

    def line_for(self, link: Link) -> str:
        return f"- [{link.label}]({link_target(self.path, link.path)}{f'#{link.anchor}' * bool(link.anchor)})\n"


class Palace:
    def __init__(self, memory: Memory, hosts: Sequence[Host], git: Git, topics: Mapping[str, Sequence[str]]) -> None:
        self.memory, self.workspace = memory, memory.workspace
        self.folder = memory.path("palace")
        self._git, self._topics = git, topics
        self._records = [records for host in hosts if (records := host.trust_records())]

    @cached_property
    def pages(self) -> dict[str, Page]:
        """Those that are missing or out of date, by path."""
        pages = [self._page(f"{self.folder}/timeline.md", "Timeline", list(self._timeline()))]
        pages += (self._page(path, title, list(self._about(title, words))) for path, title, words in self._rooms())
        return {page.path: page for page in pages if page.missing or page.dead}

    def block(self, path: str) -> tuple[int, int] | None:
        """What lies between the two comments of a page."""
        text = self.workspace.read(path).text
        found = re.search(rf"(?s){re.escape(START[:13])}links[^\n]*\n(.*?)(?m:^){re.escape(END)}", text)
        return found.span(1) if found else None

    @cached_property
    def _sources(self) -> list[MemoryFile]:
        """A distrusted note is left out, since the host would trust its headings on a page of ours."""
        files = (it for it in self.memory.files if it.kind != "data" and it.folder != self.folder)
        files = (it for it in files if is_regular(self.workspace, it.path) and it.document.text.strip())
        doubted = (*DISTRUSTED, "unknown")
        return [it for it in files if all(records.trust(it.path) not in doubted for records in self._records)]

    @cached_property
    def _ignored(self) -> set[str]:
        return self._git.ignored(file.path for file in self.memory.files)

    def _rooms(self) -> Iterator[tuple[str, str, Sequence[str]]]:
        """The built-in pages, those of the config, and any other that the owner has put in the folder."""
        rooms = {name: (name.capitalize(), words.split()) for name, words in _BUILT_IN.items()}
        for name, kind in self.workspace.entries(self.folder).items():
            page = MemoryFile(self.memory, f"{self.folder}/{name}", "note")
            if kind == "file" and name.endswith(".md") and not page.is_about_folder:
                stem, stated = name.removesuffix(".md"), page.field("keywords") or []
                title, words = rooms.get(stem, (stem, [stem.replace("-", " ")]))
                rooms[stem] = title, [*words, *map(str, stated if isinstance(stated, list) else str(stated).split(","))]
        for title, keywords in self._topics.items():
            stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:60]
            rooms[stem] = plain(title), [title, *rooms.get(stem, ("", []))[1], *keywords]
        return ((f"{self.folder}/{stem}.md", *room) for stem, room in rooms.items() if stem not in ("", "timeline"))

    def _timeline(self) -> Iterator[Link]:
        for file in self._sources:
            if file.day:
                titles = (title for it in file.markdown.sections[:6] if it.level > 1 and (title := plain(it.title, 30)))
                yield Link(_dated(str(file.day), "; ".join(list(dict.fromkeys(titles))[:2])), file.path)
            elif "20" in file.document.text and file.kind != "note":
                dated = ((it, next(find_dates(it.title), None)) for it in file.markdown.sections)
                for section, found in dated:
                    if found:
                        label = _dated(str(found.first), plain(section.title, _LABEL_CHARS))
                        yield Link(label, file.path, _anchor(section))

    def _about(self, title: str, keywords: Sequence[str]) -> Iterator[Link]:
        """One link for a note, and one for each section of the files that gather many subjects."""
        pattern = _any_of(keywords)
        for file in self._sources:
            day, text = str(file.day or ""), file.document.text
            name = plain(str(file.field("name") or file.name.removesuffix(".md")), _LABEL_CHARS)
            about = " ".join(str(file.field(key) or "") for key in ("description", "tags", "type"))
            if pattern.search(phrases.folded(f"{name} {about} {file.folder_type or ''}")):
                yield Link(_dated(day, name), file.path)
            elif not file.is_index and pattern.search(phrases.folded(text)):
                sections = file.markdown.sections
                ends = [*(it.start for it in sections), len(text)]
                found = [it for it, end in zip(sections, ends[1:], strict=True) if _bears_on(pattern, text, it, end)]
                if not found and _bears_on(pattern, text, Section("", 0, 0, file.markdown.start, 0), ends[0]):
                    yield Link(_dated(day, name), file.path)
                for section in found if file.kind in ("main", "archive") and not day else found[:1]:
                    label = _dated(day, plain(section.title, _LABEL_CHARS)) or name or title
                    yield Link(label, file.path, _anchor(section) if section.level > 1 else "")

    def _page(self, path: str, title: str, links: list[Link]) -> Page:
        document = self.workspace.read(path)
        like = path if document.exists or not links else max((it.path for it in links), key=self._privacy)
        present = {self._place(path, target) for target in _LINK.findall(document.text)}
        missing = {it[1:]: it for it in links if it[1:] not in present and self._may_be_named_in(it.path, like)}
        start, end = self.block(path) or (0, 0)
        lines = re.compile(r"[^\n]*\n").finditer(document.text, start, end)
        dead = [it.span() for it in lines if (bare := _BARE_LINK.fullmatch(it[0])) and self._is_dead(path, bare[1])]
        return Page(path, title, sorted(missing.values()), dead, like)

    def _privacy(self, path: str) -> tuple[bool, int]:
        """Greater for a file that fewer may read."""
        status = self.workspace._disk.stat(path, True)
        return path in self._ignored, -(status.st_mode & _READ_BY_OTHERS) if status else -_READ_BY_OTHERS

    def _may_be_named_in(self, source: str, page: str) -> bool:
        return all(theirs <= ours for theirs, ours in zip(self._privacy(source), self._privacy(page), strict=True))

    def _place(self, page: str, target: str) -> tuple[str, str]:
        name, _, anchor = map(unquote, target.partition("#"))
        return posixpath.normpath(posixpath.join(posixpath.dirname(page), name)), anchor

    def _is_dead(self, page: str, target: str) -> bool:
        path, anchor = self._place(page, target)
        if "://" in target or not (file := self.memory.file(path)):
            return False
        return not self.workspace.exists(path) or (bool(anchor) and anchor not in file.document.parsed(_anchors_in))


def _dated(day: str, label: str) -> str:
    label = re.sub(r"^(?:\d\d?\. |[一二三四五六七八九十]、)", "", label)
    return f"{day}: {label}" if day and label else day or label


def _anchors_in(document: Document) -> dict[str, int]:
    return anchors_of(document.parsed(parse_markdown))


def _anchor(section: Section) -> str:
    """Empty where the heading is long, or could hold a credential, since an anchor repeats it whole."""
    anchor = anchor_for(section.title)
    return anchor if len(anchor) <= 2 * _LABEL_CHARS and mask(section.title) == section.title else ""


def _any_of(keywords: Sequence[str]) -> re.Pattern[str]:
    words = {folded for it in keywords if (folded := phrases.folded(it).strip())}
    choice = "|".join(map(re.escape, sorted(words))) or "(?!)"
    return re.compile(rf"(?:(?<![a-z0-9])|(?![a-z0-9]))({choice})(?:(?<![a-z0-9])|s?(?![a-z0-9]))")


def _bears_on(pattern: re.Pattern[str], text: str, section: Section, end: int) -> bool:
    """By its heading, or by more than a passing mention."""
    body = text[section.body_start : end]
    mentions = len(pattern.findall(phrases.folded(body)))
    return bool(pattern.search(phrases.folded(section.title))) or mentions > len(body) // _SHORT_TEXT


@fixture
def memory_palace(
    memory: Memory, hosts: Sequence[Host], git: Git, *, topics: Mapping[str, Sequence[str]] | Sequence[str] = ()
) -> Palace:
    """The index pages of memory. `topics` names more of them, each with the words that belong to it."""
    return Palace(memory, hosts, git, topics if isinstance(topics, Mapping) else dict.fromkeys(topics, ()))
