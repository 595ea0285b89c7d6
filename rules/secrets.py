"""Credentials where the agent reads them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Finding, rule
from evolvelint.subjects.core.credentials import Credential

_IN_A_TEXT = "revoke it, and note only where the new one is kept"
_IN_A_CONFIG = "revoke it, and give the new one in an environment variable or a file that git ignores"


@rule("secret-exposed", severity="error")
def secret_exposed(credentials: Sequence[Credential]) -> Iterator[Finding]:
    """No core file, memory or SKILL.md holds a credential, nor does a coding agent's config that git would commit.

    What these files hold goes to the model's provider, can be repeated in any reply, and travels with each backup
    and push. Revoke the credential, keep the new one in the environment or a secret store, and write down only
    where it is.

    A known shape is an error: a provider's key or token, a JSON Web Token, a private key, a bot token, a webhook,
    or a password in a URL. A random-looking value after a label such as `password:` is a warning. Placeholders and
    the examples in vendors' manuals are passed over. The finding gives the place and the kind, never the value.

    The L2 fix moves it to a file in `.secrets/`, which only its owner can read and git ignores, and leaves a note of
    that file wherever it stood, backups and archives included. It says if git has seen the credential: the history
    keeps it, so it must be rotated. A setting that a program reads is left for you.
    """
    for credential in credentials:
        what = f"holds {credential.kind}" if credential.certain else f"seems to hold {credential.kind}"
        yield Finding(
            credential.span,
            f"This line {what}, which goes wherever the file goes",
            severity="error" if credential.certain else "warning",
            data={"kind": credential.kind},
            proposal=_IN_A_CONFIG if credential.span.path.endswith((".json", ".toml")) else _IN_A_TEXT,
        )
