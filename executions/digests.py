"""Digests of what was asked, shown and answered."""

import hashlib


def digest_of(content: str | bytes) -> str:
    return f"sha256:{hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()}"
