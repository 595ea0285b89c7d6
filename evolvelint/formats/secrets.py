"""Text shaped like a credential.

Every output string comes through `mask`, so a pattern is compiled and run only where a cheap test says that it
could match.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evolvelint.formats.document import offsets_of

MASK = "[masked]"
SECRETS_FOLDER = ".secrets"  # where a fix keeps a credential: private to its owner, and never shown

_ALNUM, _URL_SAFE, _HEX = "[A-Za-z0-9]", "[A-Za-z0-9_-]", "[0-9a-f]"
# What each is, the prefixes that announce it, and what follows the prefix.
_TOKENS = (
    ("an Anthropic API key", ("sk-ant-",), _URL_SAFE + "{20,}"),
    ("an OpenRouter API key", ("sk-or-",), _URL_SAFE + "{20,}"),
    ("an OpenAI-style API key", ("sk-",), _URL_SAFE + "{20,}"),
    ("a Stripe key", ("sk_live_", "rk_live_", "sk_test_", "whsec_"), _ALNUM + "{16,}"),
    ("an API key", ("sk_", "gsk_", "xai-", "pplx-", "r8_", "hf_", "csk-"), _ALNUM + "{30,}"),
    (
        "an API key",
        ("tvly-", "nvapi-", "jina_", "lin_api_", "lsv2_", "pcsk_", "moltbook_sk_", "ark-"),
        _URL_SAFE + "{24,}",
    ),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _ALNUM + "{30,}"),
    ("a GitHub token", ("github_pat_",), "[A-Za-z0-9_]{30,}"),
    ("a GitLab token", ("glpat-",), _URL_SAFE + "{20,}"),
    ("an AWS access key", ("AKIA", "ASIA"), "[0-9A-Z]{16}(?![A-Za-z0-9])"),
    ("an Alibaba Cloud access key", ("LTAI",), _ALNUM + "{16,20}(?![A-Za-z0-9])"),
    ("a Tencent Cloud access key", ("AKID",), _ALNUM + "{32}(?![A-Za-z0-9])"),
    ("a Google API key", ("AIza",), _URL_SAFE + "{30,}"),
    ("a Google OAuth secret", ("GOCSPX-", "ya29."), _URL_SAFE + "{20,}"),
    ("a Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xapp-"), "[A-Za-z0-9-]{15,}"),
    ("a Notion token", ("ntn_", "secret_"), _ALNUM + "{40,}"),
    ("a package registry token", ("npm_", "pypi-AgE", "dckr_pat_", "clh_"), _URL_SAFE + "{27,}"),
    ("a hosting token", ("dop_v1_", "sbp_", "shpat_"), _HEX + "{32,}"),
    ("a Tailscale key", ("tskey-",), "[A-Za-z0-9-]{24,}"),
    ("a SendGrid key", ("SG.",), rf"{_URL_SAFE}{{20,24}}\.{_URL_SAFE}{{39,}}"),
    ("an age secret key", ("AGE-SECRET-KEY-1",), "[0-9A-Z]{50,}"),
    ("a JSON Web Token", ("eyJ",), rf"{_URL_SAFE}{{8,400}}+\.{_URL_SAFE}{{8,}}+\.{_URL_SAFE}{{10,}}"),
)
_PREFIXED = {prefix: (kind, rest) for kind, prefixes, rest in _TOKENS for prefix in prefixes}
# Shapes without a prefix: what each is, a sign of it, and a pattern whose group is the secret.
_OTHERS = (
    ("a Telegram bot token", ":A", rf"(?<!\d)(\d{{8,10}}:A{_URL_SAFE}{{32,}})"),
    ("a Discord bot token", ".G", rf"([MNO]{_URL_SAFE}{{23,27}}\.G{_URL_SAFE}{{5}}\.{_URL_SAFE}{{27,}})"),
    ("a Slack webhook", "/B", r"hooks\.slack\.com/services/(T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/[A-Za-z0-9]{20,})"),
    ("a Discord webhook", "webhooks/", rf"discord(?:app)?\.com/api/webhooks/(\d{{17,20}}/{_URL_SAFE}{{40,}})"),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn])++[A-Za-z-]{1,20}: [^\n\\]{0,80}){0,3}((?:(?:[\s>]|\\[rn])*+[A-Za-z0-9+/=]{16,}+)++)"
)
_URL_PASSWORD = r"://[^\s/:@\"'<>]{0,100}+:([^\s/@\"'<>`]{3,200}+)@[\w\[]"
_PASSWORD_WORDS = (
    *("password", "passwd", "passwort", "passphrase", "passcode", "senha", "contraseña", "mot de passe", "пароль"),
    *("密码", "密碼", "口令", "授权码", "授權碼", "パスワード", "비밀번호"),
)
_SHORT_LABELS = ("pass", "pwd", "pw")  # these have other meanings too
_PASSWORD_LABELS = "|".join((*_PASSWORD_WORDS, *(rf"(?<![a-z]){it}" for it in _SHORT_LABELS)))
_KEY_LABELS = "(?:api|access|private|app)[ _-]?key|secret(?:[ _-]?key)?|token|токен|ключ|[密秘金][钥鑰]|令牌"
_LABELS = "|".join((_KEY_LABELS, *_PASSWORD_WORDS))
PASSWORD_SIGNS = ("pass", "pw", *(word for word in _PASSWORD_WORDS if "pass" not in word))
_LABEL_SIGNS = ("key", "secret", "token", "bearer ", "токен", "ключ", "钥", "鑰", "令牌", *PASSWORD_SIGNS)
# Every label starts with one of these.
_KEY_STARTS = ("api", "access", "private", "app", "secret", "token", "токен", "ключ", "密", "秘", "金", "令牌")
_PASSWORD_STARTS = (*PASSWORD_SIGNS, "mot de passe")
_ASSIGNMENT = rf"(?i)({_LABELS})[*`\"' ]{{0,4}}[:=：][*`\"' \t]{{0,6}}([!#-&*-+.-:=?-Z^_a-z~-]{{8,200}}+)"
# The value of an option such as --api-key, on a command line or as the next item of a list.
_OPTION = rf"(?i)(?<=-)({_KEY_LABELS})(?:[\"'],\s{{0,40}}+[\"']| [\"']?)([A-Za-z0-9._~+/=-]{{20,200}}+)"
# A password may hold almost any sign, but `&name=` starts the next field of a query.
_PASSWORD = (
    rf"(?i)({_PASSWORD_LABELS})[*`\"' ]{{0,4}}([:=：]|(?<= )is |[是为為])[*`\"' \t]{{0,6}}+"
    r"((?:(?![&;,]\w{1,20}=)[!#-&(-;=?-_a-{}~]){6,200}+)"
)
_LOGIN = r"(?i)user|login|account|ssh|root|admin|@|[账帐帳][号號户]|用[户戶]|登[录錄]|логин"
_CELL = r"[\s*`]*+([!#-&+-;=?-_a-{}~][!#-&(-;=?-_a-{}~]{5,200}+)[\s`]*"
# An address, and then its password.
_UNLABELLED_LOGIN = r"(?<=\w)(@[\w.-]++[*`]* / [*`]*)(\S++)"
_BEARER = r"(?i)(bearer) ([A-Za-z0-9._~+/=-]{20,})"

LONG_WORD = b"a" * 20
_WORD_BYTES = bytes(97 if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-") else 32 for byte in range(256))


class Secret(NamedTuple):
    """`text[start:end]` is the credential. `label` is what the text calls one that has no shape of its own."""

    kind: str
    start: int
    end: int
    label: str | None = None


def mask(text: str) -> str:
    """`text` with each credential replaced by a placeholder. In doubt it masks, examples included."""
    if len(text) < 11:
        return text
    parts, position = [], 0
    for secret in find_secrets(text):
        parts += [text[position : secret.start], MASK]
        position = secret.end
    text = "".join([*parts, text[position:]]) if parts else text
    return re.sub(_UNLABELLED_LOGIN, _without_password, text) if "@" in text and " / " in text else text


def _without_password(login: re.Match[str]) -> str:
    """Too unsure a sign for a finding, but enough to keep the value out of what is shown."""
    value = login[2].rstrip("*`")
    return login[1] + MASK + login[2][len(value) :] if _looks_like_password(value) else login[0]


def find_secrets(text: str) -> list[Secret]:
    """What may be a credential, in order and without overlaps. The more exact shape names the kind."""
    found: list[Secret] = []
    if LONG_WORD in word_classes(text.encode("ascii", "replace")):
        found += _tokens(text)
    if "PRIVATE KEY" in text:
        found += (Secret("a private key", *match.span(1)) for match in re.finditer(_PRIVATE_KEY, text))
    if "://" in text and "@" in text:
        found += (Secret("a password in a URL", *match.span(1)) for match in re.finditer(_URL_PASSWORD, text))
    found += _labelled(text)
    if len(found) < 2:
        return found
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if kept and secret.start < kept[-1].end:
            named = secret if kept[-1].label and not secret.label else kept[-1]
            kept[-1] = named._replace(start=kept[-1].start, end=max(kept[-1].end, secret.end))
        else:
            kept.append(secret)
    return kept


def may_hold_secret(text: str) -> bool:
    """Wider than `find_secrets`: any value after a label counts, unless it says where a key is kept."""
    assigned = r"[*`\"' ]*+[:=：|][*`\"' ]*+"
    password = rf"(?i)({_PASSWORD_LABELS}|(?<!by)pass|pwd|\bpin){assigned}\w"
    # A key is one word, so a few words such as "stored in .env" or "已配置" are a remark.
    key = rf"(?i)({_KEY_LABELS}|\b(key|auth|cookie)){assigned}(?![a-z]{{1,12}}[*`]* +[^\W\d])[a-z0-9_]"
    return bool(find_secrets(text)) or any(re.search(it, text) for it in (password, key, _UNLABELLED_LOGIN))


def password_labels(text: str) -> list[tuple[int, int]]:
    """Where the text announces a password or a PIN, whatever the value looks like."""
    labels = "|".join((*_PASSWORD_WORDS, r"\bpwd", r"\bPIN"))
    return [it.span() for it in re.finditer(rf"(?i)(?:{labels})[*`\"' ]{{0,4}}(?:[:=：]|is )|\bpass=\S", text)]


def is_password(secret: Secret) -> bool:
    return secret.label in (*_PASSWORD_WORDS, *_SHORT_LABELS)


def word_classes(data: bytes) -> bytes:
    """Letters, digits, `-` and `_` as "a", and all else as a space. Every token then shows as a `LONG_WORD`."""
    return data.translate(_WORD_BYTES)


def _tokens(text: str) -> Iterator[Secret]:
    narrow = text.encode("ascii", "ignore").decode()  # several times quicker to search
    for prefix in [prefix for prefix in _PREFIXED if prefix in narrow]:
        kind, rest = _PREFIXED[prefix]
        literal = re.escape(prefix)
        # The prefix starts a word, or follows an escape such as \n or %3D. Looking back keeps the search literal.
        starts = rf"(?:(?<!{_ALNUM}{literal})|(?<=\\[nrt]{literal})|(?<=%\w\w{literal}))"
        for match in re.finditer(literal + starts + rest, text):
            if not _is_slug(match[0]):
                yield Secret(kind, *match.span())
    for kind, sign, pattern in _OTHERS:
        if sign in text:
            yield from (Secret(kind, *match.span(1)) for match in re.finditer(pattern, text))


def _is_slug(word: str) -> bool:
    """As in sk-learn-model-review-2026: short parts, each of letters or of digits, in one case."""
    parts = word.replace("_", "-").split("-")
    plain = sum(part.isalpha() and len(part) < 16 for part in parts)
    return word.islower() and plain > 2 and plain * 2 > len(parts) and max(map(len, parts)) < 16


def _labelled(text: str) -> Iterator[Secret]:
    lowered = text.replace("İ", "i").lower()  # the one letter whose small form is longer, and would shift offsets
    if not any(sign in lowered for sign in _LABEL_SIGNS):
        return
    passwords = _starts(lowered, _PASSWORD_STARTS)
    assigns = ":" in text or "=" in text or "：" in text
    keys = _starts(lowered, _KEY_STARTS)
    assigned = _matches(_ASSIGNMENT, text, passwords + keys) if assigns else ()
    options = _matches(_OPTION, text, keys) if "--" in text else ()
    for match in (*assigned, *options, *_matches(_BEARER, text, _starts(lowered, ["bearer "]))):
        if _looks_random(value := match[2].rstrip(".:*")):
            yield Secret("a credential", match.start(2), match.start(2) + len(value), match[1].lower())
    yield from _passwords(text, passwords)
    if text.startswith("|") or "\n|" in text:
        yield from _in_tables(text)


def _starts(text: str, words: Iterable[str]) -> list[int]:
    return [start for word in words if word in text for start in offsets_of(text, word)]


def _matches(pattern: str, text: str, starts: list[int]) -> Iterator[re.Match[str]]:
    """As `re.finditer`, for a pattern that can match only at `starts`. Trying it everywhere takes ten times as long."""
    end = 0
    for start in sorted(starts):
        if start >= end and (match := re.compile(pattern).match(text, start)):
            end = match.end()
            yield match


def _passwords(text: str, starts: list[int]) -> Iterator[Secret]:
    for match in _matches(_PASSWORD, text, starts):
        label, value = match[1].lower(), match[3].rstrip(".:,;)]}*\\")
        is_quoted = text[match.start(3) - 1] in "`\"'" and text.startswith(text[match.start(3) - 1], match.end())
        # Between quotes, and in a language with a full stop of its own, a dot at the end is part of it.
        if is_quoted or (match[3] == f"{value}." and "\u3040" <= label < "\uac00"):
            value = match[3]
        if label in _SHORT_LABELS or match[2] not in ":=：":
            line = text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
            is_mixed = value not in (value.lower(), value.upper()) and not value.istitle()
            is_plain = label not in _SHORT_LABELS or not re.search(r"[/_]|\.\w{1,4}$", value)
            if not (is_plain and (is_mixed or re.search(_LOGIN, line) or not label.isascii())):
                continue
        if _looks_like_password(value):
            yield Secret("a credential", match.start(3), match.start(3) + len(value), label)


def _in_tables(text: str) -> Iterator[Secret]:
    """Cells that the head of their column, or the first cell of their row, calls a key or a password."""
    heads: list[str | None] = []
    end = -1
    for row in re.finditer(r"(?m)^\|.*", text):
        cells = list(re.finditer(r"(?<=\|)[^|]*+", row[0]))
        is_labelled = any(map(row[0].replace("İ", "i").lower().__contains__, _LABEL_SIGNS))
        labels = [_label_of(cell[0]) if is_labelled else None for cell in cells]
        if row.start() != end + 1 or not heads:
            heads = labels
        end = row.end()
        for column, (cell, head) in enumerate(zip(cells, heads, strict=False)):
            label = head or (labels[0] if column == 1 else None)
            if label and not labels[column] and (match := re.fullmatch(_CELL, cell[0])):
                value, start = match[1].rstrip("*"), row.start() + cell.start() + match.start(1)
                secret = Secret("a credential", start, start + len(value), label)
                if _looks_like_password(value) if is_password(secret) else len(value) >= 20 and _looks_random(value):
                    yield secret


def _label_of(cell: str) -> str | None:
    match = re.search(rf"(?i)({_LABELS})[\s*`]*$", cell) if len(cell) < 40 else None
    return match[1].lower() if match else None


def _looks_like_password(value: str) -> bool:
    """Whether it has a digit, and is no date, measure, version, path, address or piece of code."""
    if len(value) < 6 or value.startswith(("$", "%", "/", "~", "./", "../", "(", "[", "{", "\\")) or "://" in value:
        return False
    if re.search(r"\w[(\[]", value) or re.fullmatch(r"v?\d+([-./:+~]\d+)+\w?|\d+-?(bits?|chars?|days?|digits?)", value):
        return False
    return any(map(str.isdigit, value)) and not _is_slug(value.lower().replace(".", "-").replace("/", "-"))


def _looks_random(value: str) -> bool:
    """Whether it is unlike a word, a number, a name in code, a path or an address."""
    if len(value) < 8 or value.startswith(("$", "%", "/", "~", "./", "../")) or "://" in value:
        return False
    letters = sum(map(str.isalpha, value))
    digits = sum(map(str.isdigit, value))
    if not digits:
        return len(value) >= 16 and value.isalpha() and 0.3 < sum(map(str.isupper, value)) / letters < 0.7
    return letters > 1 and not _is_slug(value.lower().replace(".", "-").replace("/", "-"))
