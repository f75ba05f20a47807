"""Digests of what was asked and answered."""

import hashlib


def digest_of(text: str) -> str:
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
