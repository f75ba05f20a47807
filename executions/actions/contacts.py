"""What a person has sent to themselves: a code that verifies their email, and a test."""

from executions.notifications import slack
from executions.notifications.mail import check_mail_is_set_up, send_mail
from executions.notifications.outbox import base_url
from executions.notifications.sending import noting_result
from flows.workspaces.contacts import access_contact, checked_email, issue_code
from flows.workspaces.lifetimes import CONTACT_CODE_MINUTES
from flows.workspaces.models import User
from flows.workspaces.rate_limits import Limit, count_try
from flows.workspaces.topics import Medium

# In a quarter of an hour, for one account. Anyone with an account could otherwise flood a stranger's mailbox.
MOST_SENT = 10


def mail_code(user: User, address: str) -> None:
    email = checked_email(address)
    check_mail_is_set_up()
    _count(user)
    body = (
        f"{issue_code(user, Medium.EMAIL, email)}\n\n"
        f"Type this code into Sayso at {base_url()} within {CONTACT_CODE_MINUTES} minutes. "
        f"It makes this the address of the account {user.username}.\n\n"
        "If you did not ask for it, do nothing, and give the code to nobody."
    )
    send_mail(email, "Your code for Sayso", body)


def try_contact(user: User, medium: Medium) -> None:
    contact = access_contact(user, medium)
    _count(user)
    title, body = "A test from Sayso", f"Messages for {user.username} arrive here."
    with noting_result(contact):
        if contact.slack_id:
            slack.post_text(contact.slack_id, title, body)
        else:
            send_mail(user.email, title, body)


def _count(user: User) -> None:
    count_try("codes and tests", Limit(("messages", user.username), MOST_SENT))
