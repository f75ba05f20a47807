"""A person's verified email and linked Slack account, and what they choose to hear at each."""

import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from flows.base.errors import ConflictError, InvalidError, NotFoundError
from flows.base.write import write
from flows.workspaces import audit, credentials
from flows.workspaces.lifetimes import CONTACT_CODE_MINUTES
from flows.workspaces.models import Contact, ContactCode, User
from flows.workspaces.topics import Medium, PersonalTopic

_ADDRESS = re.compile(r"[\w!#$%&'*+/=?^`{|}~.-]{1,64}@[a-z0-9-]+(\.[a-z0-9-]+)+", re.ASCII)
# None can be taken for another. Twelve of them are 60 bits, which nobody guesses within a code's life.
_CODE_CHARACTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


def checked_email(text: str) -> str:
    email = text.strip().lower()
    if not (text.isascii() and len(email) <= 254 and _ADDRESS.fullmatch(email)):
        raise InvalidError("That is not an email address. Give one like name@example.com, in ASCII.")
    return email


def set_email(user: User, email: str, *, by: User | None) -> None:
    """Store an address that has been verified. Flows can name an approver by it, so it belongs to one account."""
    email = checked_email(email)
    _check_is_person(user)
    with write():
        if User.objects.filter(email=email).exclude(pk=user.pk).exists():
            raise ConflictError(
                "Another account has that address. Its owner can remove it, and so can `sayso admin email`."
            )
        _set_contact(user, Medium.EMAIL)
        if User.objects.filter(pk=user.pk).exclude(email=email).update(email=email):
            user.email = email
            user.verified_emails.get_or_create(email=email)
            audit.record_for_account(user, by, "account.set_email", {"email": email})


def adopt_email(user: User, email: str) -> None:
    """Take the address that a single sign-on provider has verified. One that cannot be taken locks nobody out."""
    if email != user.email:
        with suppress(ConflictError, InvalidError):
            set_email(user, email, by=user)


def issue_code(user: User, medium: Medium, email: str = "") -> str:
    """Make a code that works once, in place of the last."""
    _check_is_person(user)
    groups = ["".join(secrets.choice(_CODE_CHARACTERS) for _ in range(4)) for _ in range(3)]
    digest, lifetime = credentials.digest_of("".join(groups)), timedelta(minutes=CONTACT_CODE_MINUTES)
    with write():
        user.contact_codes.filter(medium=medium).delete()
        user.contact_codes.create(medium=medium, email=email, digest=digest, expires_at=timezone.now() + lifetime)
    return "-".join(groups)


def verify_email(user: User, code: str) -> None:
    with write():
        set_email(user, _use_code(code, Medium.EMAIL, user=user).email, by=user)


def link_slack(slack_id: str, code: str) -> User:
    """Link a Slack account to whoever was shown this code.

    The code goes from the console to Slack. Were it a link that went the other way, whoever got a person to open
    theirs could decide in that person's name.
    """
    with write():
        user = _use_code(code, Medium.SLACK).user
        if other := Contact.objects.filter(slack_id=slack_id).exclude(user=user).first():
            raise ConflictError(f"This Slack account is linked to {other.user.username}. Unlink it there first.")
        _set_contact(user, Medium.SLACK, slack_id=slack_id)
        audit.record_for_account(user, user, "account.link_slack", {"slack_id": slack_id})
    return user


def access_contact(user: User, medium: Medium) -> Contact:
    contact = user.contacts.filter(medium=medium).first()
    if contact is None:
        missing = "verified email" if medium == Medium.EMAIL else "linked Slack account"
        raise NotFoundError(f"You have no {missing}. Add one under Settings, Messages.")
    return contact


def choose_topics(user: User, medium: Medium, topics: Collection[PersonalTopic]) -> None:
    with write():
        contact = access_contact(user, medium)
        contact.topics = [topic.value for topic in PersonalTopic if topic in topics]
        contact.save(update_fields=["topics"])
        audit.record_for_account(user, user, "account.choose_messages", {"medium": medium, "topics": contact.topics})


def remove_contact(user: User, medium: Medium, *, by: User | None) -> None:
    """Forget the address or the Slack account, with any code for a new one. Doing so twice is harmless."""
    with write():
        user.contact_codes.filter(medium=medium).delete()
        if medium == Medium.EMAIL:
            user.email = ""
            user.save(update_fields=["email"])
        if user.contacts.filter(medium=medium).delete()[0]:
            action = "account.remove_email" if medium == Medium.EMAIL else "account.unlink_slack"
            audit.record_for_account(user, by, action)


def _set_contact(user: User, medium: Medium, **values: str) -> None:
    """A new address keeps the choices of the old."""
    changed = {**values, "last_error": ""}
    user.contacts.update_or_create(
        medium=medium, defaults=changed, create_defaults={**changed, "topics": list(PersonalTopic)}
    )


def _use_code(text: str, medium: Medium, **only: User) -> ContactCode:
    codes = ContactCode.objects.filter(medium=medium, **only)
    code = credentials.find(codes, re.sub("[^0-9A-Z]", "", text.upper()))
    if code is None:
        raise InvalidError("That code is wrong, used or expired. Get a new one under Settings, Messages.")
    code.delete()
    return code


def _check_is_person(user: User) -> None:
    if user.is_service:
        raise InvalidError("A service account is sent no messages.")
