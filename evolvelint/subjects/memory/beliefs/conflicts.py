"""One thing with two values, and a rule with its opposite. Only the same words count, never similar ones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from evolvelint.formats import phrases
from evolvelint.formats.dates import find_dates
from evolvelint.subjects.agent_files import paths_of
from evolvelint.subjects.memory.beliefs import values
from evolvelint.subjects.memory.beliefs.owner import Owner
from evolvelint.subjects.memory.beliefs.statements import Statement, is_unspaced
from evolvelint.subjects.memory.files import Memory, is_regular
from evolvelint.subjects.memory.upkeep.typed import type_of

# What a person has only one of, and the labels that it goes by.
OF_OWNER = {
    "time zone": "time ?zone|tz|时区|時區",
    "name": "(?:full )?name|姓名|名字",
    "birthday": "birthday|date of birth|born|生日|出生日期",
    "home": "location|city|home ?town|home|lives in|based in|居住地|所在地|住在|城市",
    "language": "(?:preferred )?language|语言|語言",
    "pronouns": "pronouns",
}
# Under a heading made of these words, a statement is about the owner or holds everywhere.
_GENERAL = (
    r"memory|md|long|term|notes?|facts?|key|core|general|basics?|info|information|details|context|important|misc|other"
    r"|preferences?|profile|personal|about|rules?|lessons?|learn(?:ed|t|ings)|conventions?|guidelines?|standing|hard"
    r"|feedback|decisions?|workflow|habits|style|coding|communication|working|agents|claude|soul|instructions|safety"
    r"|and|the|my|your|our|s|of|to|things|remember|who|is|workspace|index|contact|location|schedule"
    r"|(?:长期|長期|记忆|記憶|基本|信息|資訊|资料|資料|档案|檔案|重要|核心|偏好|规则|規則|原则|原則|教训|教訓|经验|經驗|关于|關於"
    r"|个人|個人|习惯|習慣|工作|沟通|溝通|约定|事项|备忘|作息|联系|方式|的|与|和)+"
)
# Below such a heading or item, a line does not mean what it says.
_NOT_MEANT = (
    r"\b(?:don'?t|do not|never|avoid|bad|wrong|anti|examples?|old|previous|before|history"
    r"|superseded|deprecated|mistakes?)\b|❌|禁止|不要|错误|錯誤|示例|反例|历史|歷史|旧|舊"
)
_REVISED = (
    r"\b(?:was|were|previously|formerly|used to|no longer|now|since|until|as of|updated?|changed|moved|supersede[ds]"
    r"|currently|temporar\w+)\b|~~|→|->|❌|以前|之前|原来|原來|曾经|曾經|改为|改為|改成|现在|現在|目前|已|暂时|\d月"
)
# Labels that a file uses many times over, each time for something else.
_REUSED = (
    r"(?:note|status|why|how to apply|date|time|todo|example|source|result|reason|tip|fix|problem|issue|lesson"
    r"|rule|goal|step|next|task|link|url|see|warning|important|decision|project|tool|fact|idea|friend|client|like"
    r"|dislike|hobby|[qa])s?|.*\bupdated?"
    r"|备注|備註|注意|状态|狀態|原因|结果|結果|问题|問題|教训|教訓|规则|規則|示例|来源|來源|时间|時間|日期|项目|喜欢|.*更新.*"
)
_UNKNOWN = r"[-_(?]|(?:unknown|none|n/a|tbd|not)\b|未|待|无"
_SAYS = re.compile(r"(?P<label>[^:,;]{1,40}?)(?:: ?(?!//)| (?:is|=) |(?<=[^ -~])[是为為])(?P<value>.{1,80})")
_FORBIDS = (
    r"\b(?:never|not|avoid|don'?t|doesn'?t|mustn'?t|shouldn'?t)\b"
    r"|不要|不得|不能|不可以?|不准|不许|禁止|严禁|嚴禁|切勿|[绝絕从從]不|别|不"
)
_EMPHASIS = (
    r"\b(?:always|ever|must|should|do|does|please|the|an?|you|i|we|rule|important)\b"
    r"|必须|必須|务必|務必|一定要?|总是|總是|始终|始終|永远|永遠|一律|请|請|应该|應該|可以|要"
)
_LONGEST_RULE, _LONGEST_VALUE = 200, 4  # characters, and words
_MOST_COMPARED = 30


class Conflict(NamedTuple):
    """`thing` is a key of `OF_OWNER`, or empty."""

    kind: Literal["value", "rule"]
    thing: str
    first: Statement
    second: Statement


class _Claim(NamedTuple):
    statement: Statement
    scope: tuple[str, ...]  # what it is about, if not the owner or everything
    value: str


def conflicts(memory: Memory) -> Iterator[Conflict]:
    """One for each thing. The second statement is in memory, where the first may be an instruction."""
    owner = Owner(memory)
    claims: dict[tuple[Literal["value", "rule"], str], list[_Claim]] = {}
    instructions = _instruction_files(memory, owner)
    for path, subject in (*((it, ()) for it in instructions), *_subjects(memory, owner)):
        for statement, scope in _standing(owner, path):
            text = phrases.folded(statement.text).rstrip(".!; ")
            for thing, value in () if path in instructions else _values(text, statement, owner):
                claims.setdefault(("value", thing), []).append(_Claim(statement, subject + scope, value))
            for order, polarity in _orders(text, statement):
                claims.setdefault(("rule", order), []).append(_Claim(statement, subject + scope, polarity))
    told: set[tuple[Statement, Statement]] = set()
    for (kind, thing), alike in claims.items():
        alike = alike[:_MOST_COMPARED]
        pairs = ((one, other) for at, other in enumerate(alike) for one in alike[:at] if one.value != other.value)
        for one, other in pairs:
            clashes = _rules_clash(one, other) if kind == "rule" else _values_clash(thing, one, other)
            if clashes and other.statement.path not in instructions:
                if (pair := (one.statement, other.statement)) not in told:
                    told.add(pair)
                    yield Conflict(kind, thing if kind == "value" and thing in OF_OWNER else "", *pair)
                break


def _instruction_files(memory: Memory, owner: Owner) -> list[str]:
    workspace = memory.workspace
    kinds = [kind for kind in workspace._registered_kinds if kind.name in workspace.kinds]
    return [it for it in paths_of(kinds, "instructions") if is_regular(workspace, it) and it not in owner.files]


def _subjects(memory: Memory, owner: Owner) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each file of long-term memory, and what all of it is about."""
    yield from ((path, (path,) * path.startswith("users/")) for path in owner.files)
    for file in memory.files:
        if file.path not in owner.files and is_regular(memory.workspace, file.path):
            if file.kind == "main" or (file.folder == memory.topics and "> Moved from " in file.document.text[:1000]):
                yield file.path, ()
            elif file.kind == "typed" and (type := type_of(file)):
                yield file.path, (file.path,) * (type != "feedback")


def _standing(owner: Owner, path: str) -> Iterator[tuple[Statement, tuple[str, ...]]]:
    """The statements that are meant to hold now, each with the titles that narrow it."""
    identity = "|identity|身份" * (path in owner.files)  # elsewhere it is the agent's own
    general = re.compile(rf"(?:(?:{owner.called}|{_GENERAL}{identity})(?: |$|(?<=[^ -~])|(?=[^ -~])))*+")
    scopes: dict[tuple[str, ...], tuple[str, ...] | None] = {}
    statements = owner.statements(path)
    # A title that stands over the whole file only names the file.
    has_title = len({it.headings[0] for it in statements if it.headings}) == 1 and bool(
        re.search(r"(?m)^# ", _text(owner, path))
    )
    for statement in statements:
        if (titles := statement.headings[has_title:] + statement.parents) not in scopes:
            folded = [phrases.folded(title) for title in titles]
            is_past = any(re.search(_NOT_MEANT, it) or any(find_dates(it)) for it in folded)
            bare = (" ".join(re.findall(r"[^\W_]+", it)) for it in folded)
            scopes[titles] = None if is_past else tuple(it for it in bare if not general.fullmatch(it))
        if (scope := scopes[titles]) is not None and "superseded" not in statement.notes:
            yield statement, scope


def _text(owner: Owner, path: str) -> str:
    return owner.memory.workspace.read(path).text


def _is_revision(text: str) -> bool:
    return bool(re.search(_REVISED, text)) or any(find_dates(text))


def _values(text: str, statement: Statement, owner: Owner) -> Iterator[tuple[str, str]]:
    for part in text.split(" | ")[:6]:
        part = re.sub(r"^\W+|^the ", "", part)
        own, is_named = re.subn(rf"^(?:{owner.called}|my)(?:'s | |的|(?=[^ -~]))", "", part)
        own = re.sub(r"^(?:is )?(lives in|based in|住在) ?", r"\1: ", own)
        own = re.sub(r"^is in (?:the )?(.+) time ?zone$", r"timezone: \1", own)
        if not (found := _SAYS.fullmatch(own)):
            continue
        label, value = found["label"].strip(), found["value"].strip()
        thing = next((name for name, labels in OF_OWNER.items() if re.fullmatch(labels, label)), None)
        if re.match(_UNKNOWN, value) or _is_revision(label) or (_is_revision(value) and thing != "birthday"):
            continue
        # Elsewhere, a bare "Name" is as likely the agent's.
        titles = phrases.folded(" ".join(statement.headings[-1:] + statement.parents))
        is_owners = is_named or statement.path in owner.files or re.search(owner.called, titles)
        if thing and (is_owners or thing != "name"):
            yield thing, value
        elif not thing and _is_single(label, value, is_labelled=":" in own):
            yield f"{' '.join(phrases.words(label))}:", value


def _is_single(label: str, value: str, *, is_labelled: bool) -> bool:
    """Whether a thing could have only one such value. "The kiln is old" and "The kiln is blue" can both be true."""
    is_short = len(value.split()) <= _LONGEST_VALUE and len(phrases.words(value)) <= 2 * _LONGEST_VALUE
    is_measure = re.search(r"\d|(?:mon|tues|wednes|thurs|fri|satur|sun)day|[周週期][一二三四五六日]", value)
    is_choice = re.match("(?:favou?rite|preferred|default|primary|main) |默认|預設|首选|最喜欢", label)
    is_plain = not re.fullmatch(_REUSED, label) and not re.search(r"[\[\]]|^\d|^(?:it|this|that|there)$", label)
    return is_short and is_plain and bool(is_labelled or is_measure or is_choice)


def _values_clash(thing: str, one: _Claim, other: _Claim) -> bool:
    first, second = one.statement, other.statement
    # Within one list, a label that comes again usually starts the next record.
    in_one_list = first.path == second.path and first.headings is second.headings and first.parents == second.parents
    is_specific = thing in OF_OWNER or len(thing.split()) > (3 if is_unspaced(thing) else 1)
    if one.scope != other.scope or (
        in_one_list and (thing == "name" or not is_specific or "(" in one.value + other.value)
    ):
        return False
    return values.differ(thing, one.value, other.value)


def _orders(text: str, statement: Statement) -> Iterator[tuple[str, str]]:
    """Each sentence without its "always" or "never", and which of the two it had."""
    for sentence in re.split(r"[.!;] |(?<=[^ -~])[.!;]", text) if len(text) <= _LONGEST_RULE else ():
        sentence = re.sub(r"\bdislikes\b|\bhates\b", "not likes", sentence)
        rest, denials = re.subn(_FORBIDS, " ", sentence)
        words = [it.removesuffix("s") for it in phrases.words(re.sub(_EMPHASIS, " ", rest))]
        is_order = denials < 2 and len(words) >= (3 if is_unspaced(rest) else 2) and not sentence.endswith(("?", ":"))
        if is_order and not statement.text.startswith("[") and "not always" not in sentence and not _is_revision(text):
            yield " ".join(words), "never" if denials else "always"


def _rules_clash(one: _Claim, other: _Claim) -> bool:
    """Under two headings of their own, they are rules for two cases."""
    is_same_case = one.scope == other.scope or not (one.scope and other.scope)
    return is_same_case and one.statement != other.statement
