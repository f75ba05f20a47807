"""People, the ways in which they prove who they are, and the workspaces that they belong to."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from flows.workspaces.roles import Role, Scope


class User(AbstractBaseUser):
    """Never deleted nor renamed, so a name in a flow or in the audit log always means the same account."""

    username = models.CharField(max_length=150, unique=True)
    # In lowercase. Empty unless it has been verified.
    email = models.CharField(max_length=254, default="")
    is_active = models.BooleanField(default=True)
    # For programs: it has no password, belongs to one workspace, and cannot approve.
    is_service = models.BooleanField(default=False)
    # An owner of the server, who may create workspaces.
    is_owner = models.BooleanField(default=False)
    times_disabled = models.PositiveIntegerField(default=0)

    objects = BaseUserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = (models.UniqueConstraint(fields=["email"], condition=~models.Q(email=""), name="one_email_each"),)

    def get_session_auth_hash(self) -> str:
        """A sign-in lasts while this stays the same, so enabling an account again revives none."""
        return salted_hmac("sayso.sign-in", f"{self.times_disabled}:{self.password}", algorithm="sha256").hexdigest()


class Workspace(models.Model):
    name = models.CharField(max_length=63, unique=True)


class Member(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16)
    # When the account was last removed from this workspace. Its tokens from before then stay shut out.
    removed_at = models.DateTimeField(null=True)
    # Who covers for this member, and until when. The delegate stays after that time, so that their votes stand.
    delegate = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    away_until = models.DateTimeField(null=True)
    # No column: the token with which the member is acting, unless they have signed in.
    token: "Token | None" = None

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "user"], name="one_role_a_workspace"),)

    def has_role(self, role: Role) -> bool:
        return role in Role(self.role).included()


class Group(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="groups", db_index=False)
    name = models.CharField(max_length=63)
    # The group of the single sign-on provider that this one follows, if any.
    sso_group = models.CharField(max_length=255, default="")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "name"], name="one_group_a_name"),)


class GroupMember(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, related_name="places", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="places")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["group", "member"], name="once_in_a_group"),)


class Credential(models.Model):
    """A random text that lets its holder do something until it expires. Only its digest is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True


class Token(Credential):
    """An API token. It acts as its user."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=16, default=Scope.ALL.value)
    # The only approvers that its requests can name. Empty for any.
    approvers = models.JSONField(default=list)
    last_used_at = models.DateTimeField(null=True)
    # None if it was made on the server's command line.
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)


class Invitation(Credential):
    """An invitation to the inviter's workspace."""

    inviter = models.ForeignKey(Member, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16)
    # The only account that may accept it, or empty for any.
    username = models.CharField(max_length=150)


class PasswordLink(Credential):
    user = models.ForeignKey(User, models.CASCADE, related_name="password_links")
    # None if it was made on the server's command line.
    issuer = models.ForeignKey(Member, models.CASCADE, null=True, related_name="issued_links")


class Identity(models.Model):
    """Who an account is at a single sign-on provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity"),)


class Contact(models.Model):
    """One way in which messages reach a person, in all their workspaces, with what they chose to hear there."""

    user = models.ForeignKey(User, models.CASCADE, related_name="contacts", db_index=False)
    medium = models.CharField(max_length=16)
    # Who they are in Slack. Mail goes to the account's email.
    slack_id = models.CharField(max_length=64, null=True, unique=True)
    topics = models.JSONField()
    last_sent_at = models.DateTimeField(null=True)
    # Empty once a later message got through.
    last_error = models.TextField(blank=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["user", "medium"], name="one_contact_a_medium"),)


class VerifiedEmail(models.Model):
    """An address that an account has or once had. A request that excludes the address excludes the account."""

    user = models.ForeignKey(User, models.CASCADE, related_name="verified_emails")
    email = models.CharField(max_length=254, db_index=True)


class ContactCode(Credential):
    """A code that shows that a mailbox or a Slack account is this person's."""

    user = models.ForeignKey(User, models.CASCADE, related_name="contact_codes")
    medium = models.CharField(max_length=16)
    # The address to which it was mailed.
    email = models.CharField(max_length=254, blank=True)


class Guess(models.Model):
    """A try that counts against a rate limit."""

    bucket = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)


class Secret(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="secrets")
    # An environment's secret has a qualified name, such as `production/KEY`, and a copy of its protection.
    name = models.CharField(max_length=128)
    encrypted = models.TextField()
    # Its protection: `role:admin` or `group:sre`, say, and the only flows that get it. Null for none, and for any.
    requires_approval_by = models.CharField(max_length=80, null=True)
    flows = models.JSONField(null=True)
    updated_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    updated_at = models.DateTimeField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "name"], name="one_secret_a_name"),)


class PastSecret(models.Model):
    """A value that was replaced or deleted. The files of an execution that was given it may still hold it."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="past_secrets")
    name = models.CharField(max_length=128)
    # Empty if it is not known: 0.1.0 kept none, and one is erased with the last execution that could have had it.
    encrypted = models.TextField(blank=True)
    requires_approval_by = models.CharField(max_length=80, null=True)
    flows = models.JSONField(null=True)
    retired_at = models.DateTimeField()


class Variable(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="variables", db_index=False)
    name = models.CharField(max_length=64)
    value = models.TextField(blank=True)
    updated_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    updated_at = models.DateTimeField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "name"], name="one_variable_a_name"),)


class Environment(models.Model):
    """Variables and secrets that a step reads before the workspace's. It is protected as a secret is."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="environments", db_index=False)
    name = models.CharField(max_length=63)
    variables = models.JSONField(default=dict)
    # The label of the runners on which its steps run. Null for the server.
    runner = models.CharField(max_length=63, null=True)
    requires_approval_by = models.CharField(max_length=80, null=True)
    flows = models.JSONField(null=True)
    updated_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    updated_at = models.DateTimeField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "name"], name="one_environment_a_name"),)


class Runner(models.Model):
    """A machine that takes the workspace's steps which name one of its labels. It is protected as a secret is."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="runners", db_index=False)
    name = models.CharField(max_length=63)
    labels = models.JSONField()
    # Of its token.
    digest = models.CharField(max_length=64, unique=True)
    requires_approval_by = models.CharField(max_length=80, null=True)
    flows = models.JSONField(null=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)

    seen_at = models.DateTimeField(null=True)
    online_until = models.DateTimeField(null=True)
    # The last of its processes to leave. Calls that were on their way by then can still arrive.
    departed_process = models.CharField(max_length=32, blank=True)
    # What it last said of itself. It has no slots until it has asked for work.
    version = models.CharField(max_length=40, blank=True)
    slots = models.PositiveIntegerField(default=0)
    secrets = models.JSONField(default=list)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "name"], name="one_runner_a_name"),)

    @property
    def is_online(self) -> bool:
        return bool(self.online_until and self.online_until > timezone.now())


SHARED_CHAIN = "*"


class AuditEntry(models.Model):
    """One entry of the audit log. It holds names, not keys, so that its digest covers all that it says."""

    number = models.BigIntegerField(primary_key=True)
    at = models.DateTimeField()
    # Empty for what concerns no workspace, and for what no account did.
    workspace = models.CharField(max_length=63)
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=64)
    subject = models.TextField()
    # JSON, as text: a JSON column may not give back the bytes that were digested.
    detail = models.TextField()
    digest = models.CharField(max_length=64)
    # The number of the entry before it in its workspace's chain, or 0. Null in the one chain that 0.1.0 kept for all.
    previous = models.BigIntegerField(null=True)

    class Meta:
        indexes = (
            models.Index(fields=["workspace", "number"], name="audit_of_a_workspace"),
            models.Index(fields=["workspace", "actor", "number"], name="audit_of_an_actor"),
        )


class AuditHead(models.Model):
    """The last entry of a chain. Its writers queue on this row's lock."""

    # A workspace's name, empty for what concerns none, or `SHARED_CHAIN`.
    chain = models.CharField(max_length=63, unique=True, default=SHARED_CHAIN)
    number = models.BigIntegerField(default=0)
    digest = models.CharField(max_length=64, default="")
