"""People, and the workspaces that they belong to."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from flows.workspaces.roles import Role


class User(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager()

    USERNAME_FIELD = "username"


class Workspace(models.Model):
    name = models.CharField(max_length=63, unique=True)


class Member(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "user"], name="one_role_a_workspace"),)

    def has_role(self, role: Role) -> bool:
        return role in Role(self.role).included()


class Token(models.Model):
    """An API token. It acts as its user, and only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
