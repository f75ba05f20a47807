"""Mail to one person, through Django's SMTP backend and the server of SAYSO_EMAIL_URL."""

from dataclasses import asdict

from django.conf import settings

from executions.notifications.services import SendingError, cause_in_words
from flows.base.write import release_connection
from flows.language.wording import printable

_TIMEOUT_SECONDS = 10


def check_mail_is_set_up() -> None:
    if not settings.MAIL_SERVER:
        raise SendingError("This server sends no mail. Whoever runs it can set SAYSO_EMAIL_URL.")


def send_mail(address: str, subject: str, body: str) -> None:
    # Imported here, since many servers send no mail.
    from django.core.mail import EmailMessage, get_connection

    check_mail_is_set_up()
    assert settings.MAIL_SERVER
    options = asdict(settings.MAIL_SERVER)
    sender = f"Sayso <{options.pop('sender')}>"
    connection = get_connection("django.core.mail.backends.smtp.EmailBackend", timeout=_TIMEOUT_SECONDS, **options)
    # The header keeps out-of-office replies away.
    headers = {"Auto-Submitted": "auto-generated"}
    release_connection()
    try:
        EmailMessage(printable(subject), body, sender, [address], connection=connection, headers=headers).send()
    except OSError as error:
        raise SendingError(str(cause_in_words(error))) from None
    except UnicodeError:
        raise SendingError("The username and the password of SAYSO_EMAIL_URL must be in ASCII.") from None
