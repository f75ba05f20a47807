"""What an account does outside any one workspace."""

from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from ninja import Router

from console.api.auth import ACCOUNTS, SIGNED_IN_ACCOUNTS, AccountRequest
from console.schemas.contacts import CodeBody, Contact, Contacts, EmailBody, LinkSlackBody, SlackCode, TopicsBody
from console.schemas.session import ChangePasswordBody, ConnectSsoBody, Membership, Redirect, WorkspaceBody
from console.sign_in import sessions, sso
from console.sign_in.guessing import confirm_password
from executions.actions.contacts import mail_code, try_contact
from executions.notifications.outbox import media_in_use
from executions.notifications.slack import check_slack_is_set_up
from flows.workspaces import accounts, contacts, models
from flows.workspaces.credentials import unexpired
from flows.workspaces.passwords import hash_password, store_password
from flows.workspaces.topics import Medium

router = Router(tags=["Account"])


@router.post("/account/password", response={204: None}, auth=SIGNED_IN_ACCOUNTS)
def change_password(request: AccountRequest, response: HttpResponse, body: ChangePasswordBody) -> None:
    """Your other sign-ins end, and your tokens stay. Needs a sign-in."""
    confirm_password(request, request.auth, body.current_password)
    store_password(request.auth, hash_password(body.password), by=request.auth)
    update_session_auth_hash(request, request.auth)
    sessions.remember_browser(response, request.auth)


@router.post("/account/sso", response=Redirect, auth=SIGNED_IN_ACCOUNTS)
def connect_sso(request: AccountRequest, body: ConnectSsoBody) -> Redirect:
    """Begin connecting your identity at the provider to this account. Needs a sign-in."""
    confirm_password(request, request.auth, body.password)
    return Redirect(url=sso.start(request, sso.Intent(body.next, connect_to=request.auth.pk)))


@router.post("/workspaces", response=Membership, auth=ACCOUNTS)
def create_workspace(request: AccountRequest, body: WorkspaceBody) -> Membership:
    """For an owner of the server, who becomes its admin."""
    member = accounts.create_workspace(request.auth, body.name)
    return Membership(name=member.workspace.name, role=member.role)


@router.get("/account/messages", response=Contacts, auth=ACCOUNTS)
def get_contacts(request: AccountRequest) -> Contacts:
    """Your email and your Slack account, and what you are sent at each."""
    user = request.auth
    stored = {contact.medium: contact for contact in user.contacts.all()}
    awaited = dict(unexpired(user.contact_codes.all()).values_list("medium", "email"))

    def present(medium: Medium) -> Contact:
        contact = stored.get(medium) or models.Contact(topics=[])
        return Contact(
            medium=medium,
            available=medium in media_in_use(),
            address=(user.email or None) if medium == Medium.EMAIL else contact.slack_id,
            awaits_code=awaited.get(medium) or None,
            topics=contact.topics,
            last_sent_at=contact.last_sent_at,
            last_error=contact.last_error,
        )

    return Contacts(items=list(map(present, Medium)))


@router.post("/account/email", response={204: None}, auth=SIGNED_IN_ACCOUNTS)
def mail_email_code(request: AccountRequest, body: EmailBody) -> None:
    """Mail a code to this address. Your email stays as it is until you send the code back. Needs a sign-in."""
    mail_code(request.auth, body.address)


@router.post("/account/email/verify", response=Contacts, auth=SIGNED_IN_ACCOUNTS)
def verify_email(request: AccountRequest, body: CodeBody) -> Contacts:
    """Needs a sign-in."""
    contacts.verify_email(request.auth, body.code)
    return get_contacts(request)


@router.post("/account/slack", response=SlackCode, auth=SIGNED_IN_ACCOUNTS)
def begin_slack_link(request: AccountRequest, body: LinkSlackBody) -> SlackCode:
    """The Slack account that sends the command decides as you from then on. Needs a sign-in."""
    check_slack_is_set_up()
    if request.auth.has_usable_password():
        confirm_password(request, request.auth, body.password)
    return SlackCode(command=f"/sayso link {contacts.issue_code(request.auth, Medium.SLACK)}")


@router.put("/account/messages/{medium}", response=Contacts, auth=ACCOUNTS)
def choose_topics(request: AccountRequest, medium: Medium, body: TopicsBody) -> Contacts:
    contacts.choose_topics(request.auth, medium, body.topics)
    return get_contacts(request)


@router.delete("/account/messages/{medium}", response={204: None}, auth=SIGNED_IN_ACCOUNTS)
def remove_contact(request: AccountRequest, medium: Medium) -> None:
    """Remove your email, or unlink your Slack account. Needs a sign-in."""
    contacts.remove_contact(request.auth, medium, by=request.auth)


@router.post("/account/messages/{medium}/test", response={204: None}, auth=ACCOUNTS)
def send_test_message(request: AccountRequest, medium: Medium) -> None:
    """Send yourself a message now. 409 says why it did not get through."""
    try_contact(request.auth, medium)
