"""What the name of a file or a tool alone tells the guard. Every hook call imports this, so it imports little."""

import os

CONFIG_NAME = ".evolvelint.yaml"
DATA_ENDINGS = (".jsonl", ".yaml", ".yml", ".json")

_READING = {"get", "list", "search", "read", "fetch", "find", "retrieve", "query", "check", "view", "show", "preview"}
_SENDING = {"send", "sendmail", "sendemail", "sendmessage", "resend", "reply", "tweet", "broadcast"}
_SENDING_VERBS = {"post", "publish", "forward", "create", "add", "schedule"}
_MESSAGES = {"message", "messages", "email", "mail", "sms", "dm"}
_PAYING = {"pay", "payout", "charge", "refund", "purchase", "buy", "withdraw"}
_PAYING_VERBS = {"create", "execute", "make", "send", "submit", "confirm", "capture", "process", "place", "transfer"}
_MONEY = {"payment", "payments", "money", "funds", "order", "checkout"}


def may_be_linted(path: str) -> bool:
    """A test on the name alone, so that most writes are answered without starting the engine."""
    if os.path.basename(path) == CONFIG_NAME:
        return False
    return path.lower().endswith((".md", *DATA_ENDINGS)) or "/skills/" in path or "/memory/" in path


def tool_action(tool: str) -> str | None:
    """The action that a tool's name announces: "message_send", "payment_execute" or none."""
    words = _words(tool.rpartition("__")[2])
    # The first verb decides: `get_payment` only reads, and `gmail_send_search_results` sends.
    verb = next((word for word in words if word in _READING | _SENDING | _PAYING | _PAYING_VERBS), None)
    if verb in _READING or "keys" in words or ("draft" in words and "send" not in words):
        return None
    named_for_it = words[-1:] in (["payment"], ["transfer"]) and "file" not in words
    if _PAYING.intersection(words) or named_for_it or (verb in _PAYING_VERBS and _MONEY.intersection(words)):
        return "payment_execute"
    if _SENDING.intersection(words) or (_SENDING_VERBS.intersection(words) and _MESSAGES.intersection(words)):
        return "message_send"
    return None


def _words(name: str) -> list[str]:
    """`chat_postMessage` has three."""
    spaced = (
        f" {sign}" if before.islower() and sign.isupper() else sign if sign.isalpha() else " "
        for before, sign in zip(f" {name}", name, strict=False)
    )
    return "".join(spaced).lower().split()
