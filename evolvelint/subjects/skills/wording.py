"""A description in the author's own words, taken from a skill's body."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, takewhile

from evolvelint.formats.document import Document
from evolvelint.formats.markdown import Block, Markdown
from evolvelint.formats.secrets import mask
from evolvelint.formats.vocabulary import CJK_LETTERS
from evolvelint.formats.yaml_edit import quoted, render, without_fence
from evolvelint.formats.yaml_tree import CONTROL_CHARACTER
from evolvelint.model import Edit
from evolvelint.subjects.skills.skill import Skill

__all__ = ["describe", "first_paragraph", "labelled_description", "name_after_folder"]

# The labels that say "this is what the skill does", the most direct first.
_LABELS = (
    "description|desc|short description|skill description|描述|技能描述|功能描述|一句话描述"
    "|описание|説明|설명|descripción|descrição|beschreibung",
    "overview|skill overview|summary|purpose|about|about this skill|what it does|what this skill does|introduction"
    "|概述|skill 概述|技能概述|功能概述|简介|簡介|技能简介|功能简介|介绍|概要|说明|技能说明|功能说明|用途|功能"
    "|功能定位|定位|what it is|what this is|一句话介绍|обзор|назначение|개요",
)
_ABOUT_THE_SKILL = "metadata|skill metadata|info|skill info|basic info|基本信息|元数据|元信息|技能信息"
_ABILITIES = "purpose|what it does|what this skill does|capabilities|features|功能|核心功能|主要功能|功能特性"
_OFF_TOPIC = (
    "install|setup|set up|prereq|requirement|depend|config|licen[sc]e|changelog|author|credit|troubleshoot|example"
    "|auth|key|note|安装|依赖|配置|许可|作者|更新|示例|注意|认证|触发|输出|trigger|установка|настройка|ключ"
)
_OF_ANY_SKILL = (
    r"usage|overview|quick|reference|\bsteps?\b|how to|workflow|instruction|rules?\b|tips|faq|error|limit|status|todo"
    r"|version|links|files|\burl|prompt|input|output|parameter|option|command|feature|resource|structure|test"
    "|使用|用法|步骤|流程|文件|版本|状态|参考|内容|命令|参数|问题|информац|аутентиф|пример|ссылк|ошиб|лимит|файл"
    "|быстрый|ограничен|истори|формат|history|security|support"
)
_TOPICS_LISTED = 6
_WHEN = r"(?i)(use (this( skill)? )?(when|for)|when to use|适用场景|使用场景)$"
_WHEN_OR_TRIGGER = f"{_WHEN}|triggers?$"
_PLACEHOLDER = (
    r"(?i)\W*(todo|tbd|fixme|wip|n/?a|none|lorem ipsum|coming soon|placeholder)\b|\W*(待补充|待完善|暂无|占位)"
)
_NOTICE = (
    r"(?i)\W*(copyright (\(c\)|©|\d)|©|licensed under|版权所有|(first time|new here)\W*\?"
    r"|(sources?|authors?|credits?|created|updated|来源|來源|出处|作者|\w{2}时间)\W*[:：])"
)
_SHOUTED = r"\W*(ALWAYS|NEVER|DO NOT|IMPORTANT|WARNING|CRITICAL)\b"  # a warning, where a description should be
_ORDER = r"\b(MUST|NEVER|ALWAYS)\b|\bthese rules\b"
_ENDPOINT = r"\W*(GET|POST|PUT|PATCH|DELETE) /"
_LABEL_LINE = r"[^\w\n]*+([^:：\n]{1,30}+)[:：][*_]*+\s*+(.*)"
# A label and its text in markup: a row below the head of a table of two columns, a line of YAML, or an element.
_FIELDS = {
    "table": r"(?m)(?<=\n)\|([^|\n]++)\|([^|\n]++)\|[ \t\r]*+$",
    "code": r"(?m)^(description):[^\S\n]*+[\"']?([^|>\s].*?)[\"']?[ \t\r]*+$",
    "html": r"<(description)>([^<]++)</\1>",
}
_WIDE = f"[{CJK_LETTERS}]"
_SENTENCE_END = r"[。！？]+[”」）)]?|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]{1,20}+[\"”)]?(?=\s|$)"
_LONGEST = 1024  # the lowest cap of any host
_COMFORTABLE = 300  # every skill's description spends the catalogue's budget
_LEAD_IN = 4  # fewer words before a list, as in "Features:", only label it
_SEARCHED = 5000
_TOPICS_SEARCHED = 3  # further down, a paragraph is about some detail


def labelled_description(skill: Skill) -> str | None:
    """What the author labels a description: a key such as `summary`, a `Description:` line, an Overview section."""
    text, blocks = _body(skill.document)
    for labels in _LABELS:
        in_body = (*_label_lines(text, blocks, labels), *_sections(text, blocks, labels))
        for candidate, length in (*_other_keys(skill, labels), *in_body):
            if found := _finished(candidate, length, least=1):
                return found
    return None


def first_paragraph(skill: Skill) -> str | None:
    """The start of the first paragraph that is prose about the skill."""
    text, blocks = _body(skill.document)
    heading, topics = None, 0
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            heading, topics = block, topics + (block.level > 1)
            if topics > _TOPICS_SEARCHED:
                break
        elif block.kind in ("paragraph", "quote"):
            title = heading.title if heading and heading.level > 1 else ""
            aside = re.search(_OFF_TOPIC, title.lower()) or re.match(_ENDPOINT, title)
            found = None if aside else _finished(_opening(text, blocks, index), _COMFORTABLE, least=3)
            if found and not re.match(_SHOUTED, found):
                return _with_subject(blocks[0], found) if re.search(_ORDER, found) else found
    return None


def _with_subject(title: Block, order: str) -> str:
    """An order alone does not say what the skill is about, so a title of several words goes in front."""
    subject = _bare(re.sub(r"^\S+\.md\b", "", title.title)) if title.kind == "heading" else ""
    return (_words(subject) > 1 and _finished(f"{subject}: {order}", _LONGEST, least=3)) or order


def outline(skill: Skill) -> str | None:
    """For a body with no prose about itself: the skill that it quotes whole, its abilities, or its title and topics."""
    text, blocks = _body(skill.document)
    for heading, block in pairwise(blocks):
        if block.kind == "code" and block.title in ("markdown", "md") and "SKILL.md" in heading.title:
            inner = text[block.start : block.end].partition("\n")[2].rstrip("`\r\n")
            labelled = (it for labels in _LABELS for it, _ in _label_lines(inner, Markdown(inner).blocks, labels))
            if found := _finished(next(labelled, ""), _COMFORTABLE, least=3):
                return found
    for index, (heading, block) in enumerate(pairwise(blocks), 1):
        if heading.kind == "heading" and block.kind == "item" and _is(heading.title, _ABILITIES):
            return _finished(_with_items("", text, blocks[index:]), _COMFORTABLE, least=3)
    sections = skill.document.sections
    titles = (_bare(it.title) for it in sections[:2] if it.level == 1 and "SKILL.md" not in it.title)
    title = re.sub(r"(?i)^skill\W+|\W+skill$", "", next(titles, ""))
    named = (_bare(it.title) for it in sections if it.level == 2)
    topics = [it for it in dict.fromkeys(named) if it and not re.search(f"{_OFF_TOPIC}|{_OF_ANY_SKILL}", it.lower())]
    is_telling = _words(title) >= 2 and (len(topics) >= 2 or _words(title) >= 4)
    if not is_telling or re.match(_PLACEHOLDER, title):
        return None
    listed = "; ".join(topics[:_TOPICS_LISTED])
    return _finished(f"{title}: {listed}" if len(topics) >= 2 else title, _COMFORTABLE, least=4)


def _bare(title: str) -> str:
    """Without its emoji, numbering, endpoint and remarks."""
    title = re.sub(rf"^{_ENDPOINT}\S*+ [-—–:] ", "", title)
    return re.sub(r"^[\W\d_]+|\s*[(（].*|[^\w)]+$", "", title[:_LONGEST])


def sentences(text: str) -> list[str]:
    """Each with the space before it, so that they join into the text again."""
    ends = sorted({0, len(text), *(match.end() for match in re.finditer(_SENTENCE_END, text))})
    return [text[start:end] for start, end in pairwise(ends)]


def describe(skill: Skill, description: str, *, name: str = "") -> Edit:
    """The operation that gives the skill this description, with frontmatter of its own if it has none."""
    frontmatter, newline = skill.frontmatter, skill.document.newline
    value = without_fence(quoted(description)) if "---" in description else render(description)
    if frontmatter.state == "ok":
        edit = frontmatter.set("description", description)
        if value == description and re.compile(r"[ \t]*#").match(skill.document.text, edit.end):
            value = quoted(description)  # or the comment after it would look like a part that is cut off
        return edit._replace(text=edit.text.replace(render(description), value))
    lines = ("---", f"name: {render(name or skill.folder_name)}", f"description: {value}", "---", "", "")
    return Edit(skill.path, 0, 0, newline.join(lines))


def name_after_folder(skill: Skill) -> Edit:
    """The operation that names the skill, in the first line of its frontmatter where it can."""
    frontmatter, root = skill.frontmatter, skill.frontmatter.tree.root
    if "name" in frontmatter or (root and (root.style or root.start != frontmatter.start)):
        return frontmatter.set("name", skill.folder_name)
    line = f"name: {render(skill.folder_name)}{skill.document.newline}"
    return Edit(skill.path, frontmatter.start, frontmatter.start, line)


def _body(document: Document) -> tuple[str, Sequence[Block]]:
    frontmatter = document.frontmatter
    start = frontmatter.body_start if frontmatter.state == "ok" else 0
    text = re.sub(r"\r(?!\n)", "\n", document.text[start : start + _SEARCHED])
    blocks = _blocks(text)
    # The last block of a longer body may be cut short.
    return text, blocks if len(text) < _SEARCHED or len(blocks) < 3 else blocks[:-1]


@lru_cache(maxsize=1)
def _blocks(text: str) -> Sequence[Block]:
    return Markdown(text).blocks


def _other_keys(skill: Skill, labels: str) -> Iterator[tuple[str, int]]:
    for key, value in skill.frontmatter.items() if skill.frontmatter.state == "ok" else ():
        if isinstance(value, str) and _is(key, labels):
            yield value, _LONGEST


def _label_lines(text: str, blocks: Sequence[Block], labels: str) -> Iterator[tuple[str, int]]:
    """Only near the top: further down, `Description:` belongs to a parameter or a template."""
    for index, block in enumerate(blocks):
        # A line above a rule is a heading too, but no new topic.
        is_topic = index and block.level > 1 and block.kind == "heading" and text[block.start] == "#"
        is_subtitle = index == 1 and blocks[0].level == 1 and text.count("\n", blocks[0].start, block.start) == 1
        if (
            is_topic
            and not is_subtitle
            and not _is(re.split("[:：]", block.title)[0], "|".join((*_LABELS, _ABOUT_THE_SKILL)))
        ):
            return
        is_sample = block.kind == "code" and not (index and _is(blocks[index - 1].title, _ABOUT_THE_SKILL))
        if block.kind in _FIELDS and not is_sample:
            fields = re.finditer(_FIELDS[block.kind], text[block.start : block.end])
            yield from ((field[2], _LONGEST) for field in fields if _is(field[1], labels))
        if block.kind in ("code", "html", "table", "rule"):
            continue
        lines = _lines(text, block)
        for number, line in enumerate(lines):
            is_bare = block.kind == "paragraph" and len(lines) == 1 and _is(line, labels)
            line = line.rstrip("*_:：") if is_bare else line
            if (match := re.match(_LABEL_LINE, f"{line}:" if is_bare else line)) and _is(match[1], labels):
                rest = takewhile(lambda it: not (_is_field(it) or re.match(r"[-*=]+(\s|$)", it)), lines[number + 1 :])
                value = " ".join([match[2], *rest]).strip()
                if not value and (following := blocks[index + 1 : index + 2]) and following[0].kind == "paragraph":
                    value = _opening(text, blocks, index + 1)
                yield re.sub(r"""^(["'])(.*)\1$""", r"\2", value), _COMFORTABLE if is_bare else _LONGEST


def _sections(text: str, blocks: Sequence[Block], labels: str) -> Iterator[tuple[str, int]]:
    """A label under another topic, such as one command's own Description, says nothing of the skill."""
    topic = None
    for index, (block, following) in enumerate(pairwise(blocks), 1):
        if block.kind != "heading":
            continue
        if block.level <= 2:
            topic = block.title if block.level == 2 else None
        in_place = block.level <= 2 or topic is None or _is(topic, "|".join((*_LABELS, _ABOUT_THE_SKILL)))
        if in_place and _is(block.title, labels) and following.kind in ("paragraph", "quote"):
            # Under such a label, a short sentence with a colon is no datum.
            sentence = next((line for line in _lines(text, following)[:1] if re.fullmatch(r"\w.*[.。]", line)), "")
            opening = _opening(text, blocks, index) or sentence
            yield (_with_lead(text, blocks[: index - 1], opening) if opening else ""), _COMFORTABLE
        elif in_place and following.kind == "item" and _is(block.title, _LABELS[0]):
            yield _with_items("", text, blocks[index:]), _COMFORTABLE


def _with_lead(text: str, before: Sequence[Block], overview: str) -> str:
    """An overview that follows a line on when to use the skill, or other sections, may give only background."""
    lines = (line for block in before if block.kind in ("paragraph", "quote", "item") for line in _lines(text, block))
    for field in filter(None, (re.match(_LABEL_LINE, line) for line in lines)):
        if re.match(_WHEN_OR_TRIGGER, label := field[1].strip("*_ ")) and _words(field[2]) >= 3:
            return f"{label}: {field[2].rstrip('.')}. {overview}"
    if [it.kind for it in before[:2]] != ["heading", "paragraph"] or all(it.kind != "heading" for it in before[2:]):
        return overview
    lead = _lines(text, before[1])[0]
    is_sentence = not _is_field(lead) and lead.endswith((".", "。")) and _finished(lead, _COMFORTABLE, least=3)
    return f"{lead} {overview}" if is_sentence and before[0].level == 1 else overview


def _is(title: str, labels: str) -> bool:
    """Whether a title is one of these labels, whatever emoji, numbering or translation stands beside it."""
    return any(f"|{it}|" in f"|{labels}|" for it in _wordings(title))


@lru_cache(maxsize=64)
def _wordings(title: str) -> list[str]:
    parts = re.split(r"[/(（|]", re.sub(r"^\W*(\d+|[一二三四五六七八九])[.、)]", "", title.lower()))
    return [" ".join(re.findall(r"[^\W_]+", part)) for part in parts[:2]]


def _lines(text: str, block: Block) -> list[str]:
    return [line.strip().lstrip("> ") for line in text[block.start : block.end].splitlines()]


def _is_field(line: str) -> bool:
    """Whether a line is a datum such as "**Version**: 1.0", not a sentence that happens to hold a colon."""
    match = re.match(_LABEL_LINE, line)
    label = match[1].strip("*_ ") if match else ""
    if not match or not match[2] or match[2].startswith("//") or re.match(_WHEN, label):
        return False
    return _words(label) <= 3 and not re.search(r"[.。,，—]", label) and (_words(match[2]) < 6 or "*" in line[:2])


def _opening(text: str, blocks: Sequence[Block], index: int) -> str:
    """A block's prose. Half a sentence that leads into a list is completed with the list's first items."""
    prose = _prose(text, blocks[index])
    if not prose.rstrip("*").endswith((":", "：")) or re.search(_SENTENCE_END, prose) or _words(prose) < _LEAD_IN:
        return prose
    return _with_items(prose, text, blocks[index + 1 :])


def _with_items(prose: str, text: str, blocks: Sequence[Block]) -> str:
    listed = takewhile(lambda block: block.kind == "item", blocks)
    items = [re.sub(r"^\S+\s+(\[.\] )?", "", _lines(text, item)[0]).rstrip(".:;,。：；，") for item in listed]
    fitting = sum(len(prose) + size <= _COMFORTABLE for size in accumulate(len(item) + 2 for item in items))
    space, separator = ("", "；") if "：" in prose or (not prose and re.search(_WIDE, items[0])) else (" ", "; ")
    return f"{prose}{space}{separator.join(items[: fitting or 1])}".strip()


def _prose(text: str, block: Block) -> str:
    """A block's first run of lines that are neither data nor part of a list, a table or an alert."""
    kept: list[str] = []
    for line in _lines(text, block):
        if not line or _is_field(line) or re.match(r"[-*+] |\d+\. |[|#<]|```|\"\"\"|\[?!\[|\[!|\+\+\+|[\w-]+ = ", line):
            if kept:
                break
        else:
            kept.append(line)
    return " ".join(kept)


def _finished(text: str, length: int, least: int) -> str | None:
    """Plain text that ends with a sentence; None for a placeholder, a fragment or anything with a credential."""
    text = re.sub(r"!?\[([^\[\]]*+)\]\([^()]*+\)", r"\1", re.sub(r"<!--.*?(-->|$)", "", text[: 4 * _LONGEST]))
    text = re.sub(r"\*\*(?=\S)((?:[^*`]|`[^*`]*+`)++)\*\*", r"\1", " ".join(text.split()))
    text = re.sub(r"^([*_])([^*_]++)\1$", r"\2", text)
    if re.match(_PLACEHOLDER, text) or re.match(_NOTICE, text):
        return None
    if re.fullmatch(r"\[.*\]|<.*>|\{.*\}|\S+://\S+|`[^`]*`", text):
        return None
    ends = [match.end() for match in re.finditer(_SENTENCE_END, text)]
    if text.endswith((":", "：")):
        text = text[: ends[-1]] if ends else ""  # the rest of the last sentence stays behind
    if len(text) > length:
        fitting = [end for end in ends if end <= length] or [end for end in ends[:1] if end <= _LONGEST]
        text = text[: fitting[-1]] if fitting else text if len(text) <= _LONGEST else ""
    is_safe = not re.search(CONTROL_CHARACTER, text) and mask(text) == text
    return text if is_safe and _words(text) >= least else None


def _words(text: str) -> int:
    """Two Chinese, Japanese or Korean characters count as a word."""
    narrow, wide = (text, 0) if text.isascii() else re.subn(_WIDE, " ", text)
    return sum(any(map(str.isalpha, word)) for word in narrow.split()) + wide // 2
