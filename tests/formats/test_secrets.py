"""Credentials are built here from seeded noise, so that the repository holds nothing that looks like one."""

import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.formats.document import Document
from evolvelint.formats.secrets import find_secrets, mask, may_hold_secret
from evolvelint.subjects.core.credentials import credentials_in


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


HEX = "0123456789abcdef"
# What leads in, the secret, what follows, and a word of its kind.
SHAPES = [
    ("", "sk-ant-api03-" + noise(90), "", "Anthropic"),
    ("", "sk-proj-" + noise(20) + "_" + noise(31), "", "OpenAI"),
    ("", "sk-" + noise(32, HEX), "", "OpenAI"),
    ("", "sk-or-v1-" + noise(64, HEX), "", "OpenRouter"),
    ("", "sk_live_" + noise(24), "", "Stripe"),
    ("", "ghp_" + noise(36), "", "GitHub"),
    ("", "github_pat_" + noise(22) + "_" + noise(59), "", "GitHub"),
    ("", "glpat-" + noise(20), "", "GitLab"),
    ("", "AKIA" + noise(16, string.ascii_uppercase), "", "AWS"),
    ("", "AIza" + noise(35), "", "Google"),
    ("", "hf_" + noise(34, string.ascii_letters), "", "API key"),
    ("", "npm_" + noise(36), "", "registry"),
    ("", f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}", "", "Slack"),
    ("", f"SG.{noise(22)}.{noise(43)}", "", "SendGrid"),
    ("", f"eyJ{noise(17)}.eyJ{noise(60)}.{noise(43)}", "", "JSON Web Token"),
    ("https://chat.invalid/bot", f"{noise(10, string.digits)}:AA{noise(33)}", "/send", "Telegram"),
    ("", f"M{noise(25)}.G{noise(5)}.{noise(38)}", "", "Discord"),
    ("https://hooks.slack.com/services/", f"T04QZ7K2M/B05XW9R3P/{noise(24)}", "", "webhook"),
    ("https://discord.com/api/webhooks/", f"{noise(19, string.digits)}/{noise(68)}", "", "webhook"),
    ("-----BEGIN RSA PRIVATE" + " KEY-----", f"\n{noise(64)}\n{noise(62)}", "\n-----END", "private key"),
    ("-----BEGIN PRIVATE" + " KEY-----", f"\\n{noise(64)}\\n{noise(62)}", "\\n-----END", "private key"),
    ("postgres://app:", noise(12), "@db.wool.invalid/app", "URL"),
    ("**Password**: `", "Tr0ub4dor!3", "`", "credential"),
    ("密码：", noise(10) + "7", "，", "credential"),
    ('"client_secret": "', noise(32), '"', "credential"),
    ("AWS_SECRET_ACCESS_KEY=", noise(21) + "/" + noise(18), "", "credential"),
    ('"args": ["--api-key", "', noise(24) + "7", '"]', "credential"),
    ("mill --access-token ", noise(30) + "7", " --fast", "credential"),
    ("Authorization: Bearer ", noise(40), "", "credential"),
]


def reported(text, encoding="utf-8"):
    return credentials_in(Document("MEMORY.md", text.encode(encoding)))


@pytest.mark.parametrize(("lead", "secret", "rest", "kind"), SHAPES, ids=[shape[3] for shape in SHAPES])
@pytest.mark.parametrize("before", ["Use ", "是", "a\\n"])
def test_each_shape_is_masked_and_reported(lead, secret, rest, kind, before):
    assert mask(f"{before}{lead}{secret}{rest} now") == f"{before}{lead}[masked]{rest} now"
    for encoding in ("utf-8", "utf-16"):
        (credential,) = reported(f"# Notes\n{before}{lead}{secret}{rest} now\n", encoding)
        assert kind in credential.kind
        assert credential.span.line == 2 + secret.startswith("\n")


@pytest.mark.parametrize(
    "text",
    [
        "skills/task-management-for-small-teams-2026/SKILL.md",
        "skills/sk-learn-model-review-2026/SKILL.md",
        "commit " + noise(40, HEX),
        "token: required-for-uploads",
        "max_token: 4096000000",
        "api_key: os.environ.get",
        "secret: ~/.config/wool2/key.json",
        "password: ${DB_PASSWORD_2}",
        "https://wool.invalid:8080/a@b",
        "git@wool.invalid:team/repo.git",
        "Bearer authentication-is-required",
        "data:image/png;base64,iVBOR" + "AKIA" + noise(16, string.ascii_uppercase),
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert (mask(text), reported(text)) == (text, ())


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-" + "0" * 48,
        "sk-ant-api03-YOUR_KEY_GOES_HERE_0001",
        "sk_test_" + noise(24),
        "123456789:AA" + string.ascii_lowercase + "QWERTYU",
        f"eyJ{noise(33)}.eyJzdWIiOiIxMjM0NTY3ODkwIn0.{noise(43)}",
        "mysql://root:hunter@db.wool.invalid/app",
        "postgres://app:" + noise(12) + "@localhost:5432/app",
        "folder_token: " + noise(27),
        "password: SecurePassword1!",
        "https://bot:GH_TOKEN@git.wool.invalid/team",
        "Authorization: Bearer " + noise(36) + "...",
        "api_key: sb_publishable_" + noise(30),
    ],
)
def test_examples_are_masked_but_not_reported(text):
    assert "[masked]" in mask(text)
    assert reported(text) == ()


@pytest.mark.parametrize(("path", "count"), [("skills/mail/SKILL.md", 0), ("MEMORY.md", 1)])
def test_a_weak_password_is_a_sample_only_in_a_skill(path, count):
    assert len(credentials_in(Document(path, b'"password": "S3cure!Pass9"'))) == count


def test_a_private_key_header_alone_is_no_key():
    assert reported("-----BEGIN PRIVATE" + " KEY-----\nMIIE...\n-----END PRIVATE KEY-----\n") == ()


def test_a_credential_is_reported_once_in_a_file_and_masked_each_time():
    token = "ghp_" + noise(36)
    text = f"token: {token}\nhttps://x:{token}@git.wool.invalid\n"
    assert [(it.span.line, it.kind) for it in reported(text)] == [(1, "a GitHub token")]
    assert mask(text) == "token: [masked]\nhttps://x:[masked]@git.wool.invalid\n"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([part for shape in SHAPES for part in shape[:3]]) | st.text(max_size=4), max_size=8))
def test_any_text_gives_spans_in_order_and_in_range(parts):
    text = "".join(parts)
    edges = [edge for secret in find_secrets(text) for edge in (secret.start, secret.end)]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)
    assert all(1 <= it.span.line <= text.count("\n") + 1 for it in reported(text))


@pytest.mark.parametrize("line", ["ada@example.org / {}", "- `ada@example.org` / `{}` (shop)", "root@nas / **{}**"])
def test_a_password_after_an_address_is_masked_without_a_label(line):
    assert mask(line.format(f"Kiln{7}wool!")) == line.format("[masked]")


@pytest.mark.parametrize("other", ["Telegram", "bo@example.org", "2026-03-01", "https://example.org/a1"])
def test_what_else_follows_an_address_is_shown(other):
    assert mask(f"ada@example.org / {other}") == f"ada@example.org / {other}"


@pytest.mark.parametrize("value", ["wool", "` wool`", "***"])
def test_any_value_after_an_address_may_be_a_secret(value):
    assert may_hold_secret(f"ada@example.org / {value}")
