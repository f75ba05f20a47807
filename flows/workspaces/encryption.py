"""Encrypting what must not be readable from the database alone."""

from base64 import urlsafe_b64encode
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.crypto import salted_hmac

from flows.base.errors import ConflictError

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(stored: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        raise ConflictError(
            "A stored value cannot be decrypted: the data folder's `secret-key` is not the one that it was saved with. "
            "Restore that file, or set the value again."
        ) from None


def _cipher() -> "Fernet":
    # Imported here, since it takes 6 MB and many servers keep no secret.
    from cryptography.fernet import Fernet

    # Derived, so that it is not the key that signs cookies.
    key = salted_hmac("sayso.encryption", "", settings.SECRET_KEY, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
