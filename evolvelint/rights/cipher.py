"""The sealed format: a header, AES-256-GCM under a key from scrypt, and a checksum. docs/owning-memory.md has it."""

from __future__ import annotations

import hashlib
import secrets
from unicodedata import normalize

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from evolvelint.model import UsageError

SEAL_VERSION = 1
_MAGIC = b"evolvelint sealed\n"
_SALT_BYTES, _NONCE_BYTES, _CHECKSUM_BYTES = 16, 12, 32
_HEADER_BYTES = len(_MAGIC) + 1 + _SALT_BYTES + _NONCE_BYTES


def encrypted(data: bytes, passphrase: str) -> bytes:
    salt, nonce = secrets.token_bytes(_SALT_BYTES), secrets.token_bytes(_NONCE_BYTES)
    header = _MAGIC + bytes([SEAL_VERSION]) + salt + nonce
    body = header + _cipher(passphrase, salt).encrypt(nonce, data, header)
    return body + hashlib.sha256(body).digest()


def decrypted(sealed: bytes, passphrase: str, name: str) -> bytes:
    """Raises `UsageError`. The checksum only tells damage from a wrong passphrase; the cipher catches forgery."""
    body, checksum = sealed[:-_CHECKSUM_BYTES], sealed[-_CHECKSUM_BYTES:]
    if hashlib.sha256(body).digest() != checksum or not body.startswith(_MAGIC) or len(body) < _HEADER_BYTES:
        what = "is damaged" if sealed.startswith(_MAGIC) else "is damaged, or is no sealed copy"
        raise UsageError(f"{name} {what}; nothing was changed")
    if body[len(_MAGIC)] != SEAL_VERSION:
        raise UsageError(f"{name} was sealed by a newer evolvelint; upgrade to open it")
    header = body[:_HEADER_BYTES]
    salt, nonce = header[len(_MAGIC) + 1 : -_NONCE_BYTES], header[-_NONCE_BYTES:]
    try:
        return _cipher(passphrase, salt).decrypt(nonce, body[_HEADER_BYTES:], header)
    except InvalidTag:
        raise UsageError(f"wrong passphrase for {name}; nothing was changed") from None


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    # The version fixes the cost, so that no file can ask for more memory than these 128 MiB.
    secret = normalize("NFKC", passphrase).encode(errors="surrogateescape")
    return AESGCM(Scrypt(salt=salt, length=32, n=1 << 17, r=8, p=1).derive(secret))
