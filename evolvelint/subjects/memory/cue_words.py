"""The words by which a standing rule or an open task shows itself, in the languages that memory files use."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache, cached_property, lru_cache

from evolvelint.formats.markdown import Markdown

_ORDERS = (
    "always|never|must|do not|don['’]t|from now on|going forward"
    "|siempre|nunca|sempre|toujours|jamais|immer|niemals|всегда|никогда"
)
_ORDERS_CJK = (
    "必须|必須|务必|務必|禁止|严禁|嚴禁|不要|不得|切勿|永远|永遠|绝不|絕不|一律"
    "|今后|以后都|以後都|必ず|항상|반드시|절대"
)
_RULES = (
    "rules?|permanent(?:ly)?|forever|polic(?:y|ies)|principles?|prefer(?:s|ences?)?|lessons? learn(?:ed|t)|mandatory"
    "|important|remember|birthdays?|anniversary|reglas?|regras?|règles?|regeln?|правил[оа]|нельзя|важно"
)
_RULES_CJK = "规则|規則|原则|原則|铁律|鐵律|红线|紅線|永久|偏好|教训|教訓|记住|記住|生日|ルール|규칙"
# In a heading, these say that what follows holds for good.
_STANDING = (
    "lessons?|decisions?|conventions?|guidelines?|guidance|constraints?|boundaries|instructions?|habits?|critical|safety"
    "|identity|about me|who i|owner|user|profile|deadlines?|key dates"
    r"|важн\w+|урок\w*|решени[ея]|lecci[oó]n\w*|liç[ãõ]\w+|leçons?|d[eé]cis(?:ion|[ãõ])\w+|pr[eé]f[eé]r[eê]nc\w+"
)
_STANDING_CJK = "重要|规范|規範|约定|約定|准则|準則|决策|決策|决定|決定|习惯|習慣|身份|用户|用戶|关于我|關於我"
# A whole heading, so that "User profile" counts and "User import script" does not.
_PEOPLE = (
    r"(?:(?:the|my|core) )?(?:identity|owner|user|human|people|profile|family)(?: (?:profile|info\w*|details|context))?"
    r"|(?:about|sobre|über|об?) \w+(?: \w+)?|who(?: \w+){2,3}|identidade?|quem sou|пользователь"
    r"|(?:basic|personal) (?:info\w*|details)|(?:the )?basics|da[dt]os (?:básicos|pessoais|personales)"
    r"|(?:我的|核心)?(?:身份|用户|用戶|使用者|主人|老板|老闆|个人|個人)(?:信息|資訊|资料|資料|档案|檔案|画像)?"
    r"|(?:关于|關於)\w{1,4}|基本(?:信息|資訊|资料)"
)
# In a heading of an instruction file, these say how the agent is to behave in every turn.
_CONDUCT = (
    r"com+unica\w+|kommunikation|tone|style|estilo|how to (?:help|work|talk|respond|behave)|do this|dos and|expect\w+"
    r"|pet peeves|what works|learnings|mistakes|instru(?:ction|cci|ç)\w*"
    r"|permissions?|autonomy|mandate|goals?|objectives?|objetivos?|priorit\w+|prioridades?|общени[ея]|стиль|цел[ьи]"
)
_CONDUCT_CJK = "沟通|溝通|风格|風格|语气|語氣|权限|權限|期望|目标|目標"
_PAST, _PAST_CJK = "history|archived?|changelog|história|истори[яи]|архив", "历史|歷史|存档|归档"
_TASKS, _TASKS_CJK = "to-?dos?|open tasks|next actions|pending", "待办|待辦"
_LINE_START = r"(?m)^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?"
_OPEN_TASK = _LINE_START + r"(?:\[ \]|\**TODO\b|[☐⬜])"


@cache
def _words(spaced: str, unspaced: str) -> str:
    # `\b` would miss a word that touches a CJK letter, and would find one inside a path or an id.
    initials = "".join(sorted(set(re.findall(r"(?:^|\|)(\w)", f"{spaced}|{unspaced}"))))
    # Looking at the first letter alone passes over most places in a long text.
    return rf"(?=[{initials}])(?:(?<![a-zа-я])(?<!\w[-/_])(?:{spaced})(?![a-zа-я]|[-/_.][a-z0-9])|{unspaced})"


@lru_cache(maxsize=1024)
def is_standing(heading: str) -> bool:
    """Whether a heading or a list's introduction announces rules, preferences or facts that last."""
    pattern = _words(f"{_ORDERS}|{_RULES}|{_STANDING}", f"{_ORDERS_CJK}|{_RULES_CJK}|{_STANDING_CJK}")
    return bool(re.search(pattern, heading.lower()))


@lru_cache(maxsize=1024)
def is_about_rules(heading: str) -> bool:
    return bool(re.search(_words(f"{_ORDERS}|{_RULES}", f"{_ORDERS_CJK}|{_RULES_CJK}"), heading.lower()))


@lru_cache(maxsize=1024)
def is_about_conduct(heading: str) -> bool:
    return bool(re.search(_words(_CONDUCT, _CONDUCT_CJK), heading.lower()))


def is_about_the_past(heading: str) -> bool:
    return bool(re.search(_words(_PAST, _PAST_CJK), heading.lower()))


def is_about_people(heading: str) -> bool:
    """Whether a heading announces who the agent or its owner is."""
    return bool(re.fullmatch(_PEOPLE, " ".join(re.findall(r"\w+", re.split("[(（:：]", heading.lower())[0]))))


@lru_cache(maxsize=1024)
def is_about_tasks(heading: str) -> bool:
    return bool(re.search(_words(_TASKS, _TASKS_CJK), heading.lower()))


class Cues:
    """Where in one text the cues stand, outside code and comments."""

    def __init__(self, markdown: Markdown) -> None:
        self._markdown = markdown
        # The one letter that is longer in lower case would shift every offset after it.
        self._lower = markdown.text.replace("İ", "i").lower()

    def rule_words(self, start: int, end: int) -> int:
        return _count(self._rule_words, start, end)

    def orders(self, start: int, end: int) -> int:
        """Lines that open with a word such as "never"."""
        return _count(self._orders, start, end)

    def order_words(self, start: int, end: int) -> int:
        """The same words anywhere in a line."""
        return _count(self._order_words, start, end) + self.orders(start, end)

    def open_tasks(self, start: int, end: int) -> int:
        return _count(self._open_tasks, start, end)

    @cached_property
    def _rule_words(self) -> list[int]:
        return self._offsets(_words(f"{_ORDERS}|{_RULES}", f"{_ORDERS_CJK}|{_RULES_CJK}"), self._lower)

    @cached_property
    def _order_words(self) -> list[int]:
        return self._offsets(_words(_ORDERS, _ORDERS_CJK), self._lower)

    @cached_property
    def _orders(self) -> list[int]:
        words = _words(f"{_ORDERS}|rule\\W*:", _ORDERS_CJK)
        return self._offsets(rf"{_LINE_START}[^\w\n]{{0,8}}(?:{words})", self._lower)

    @cached_property
    def _open_tasks(self) -> list[int]:
        return self._offsets(_OPEN_TASK, self._markdown.text)

    def _offsets(self, pattern: str, text: str) -> list[int]:
        found = (match.end() - 1 for match in re.finditer(pattern, text))
        return [at for at in found if self._markdown.is_prose(at)]


def _count(offsets: list[int], start: int, end: int) -> int:
    return bisect_left(offsets, end) - bisect_left(offsets, start)
