"""Whose saves count as an admin's: an admin's own, and a service account's for the names that an admin gave it."""

from collections.abc import Collection, Mapping

from flows.base.errors import check_resource_name
from flows.base.write import write
from flows.models import VouchingRight
from flows.workspaces import audit
from flows.workspaces.accounts import access_service_account
from flows.workspaces.members import access_colleague
from flows.workspaces.models import Member
from flows.workspaces.roles import Role


def may_vouch(member: Member, kind: str, name: str) -> bool:
    if member.has_role(Role.ADMIN):
        return True
    return member.user.is_service and member.vouching_rights.filter(kind=kind, name=name).exists()


def service_member(member: Member, account: str) -> Member:
    return access_colleague(member, access_service_account(member, account).username)


def let_vouch(admin: Member, account: str, names: Mapping[str, Collection[str]]) -> None:
    """Replace the account's rights. `names` is by kind, and none of them need exist yet."""
    for kind, of_kind in names.items():
        for name in of_kind:
            check_resource_name(kind.lower(), name)
    with write():
        member = service_member(admin, account)
        member.vouching_rights.all().delete()
        VouchingRight.objects.bulk_create(
            VouchingRight(member=member, kind=kind, name=name) for kind in names for name in set(names[kind])
        )
        detail = {f"{kind.lower()}s": sorted(set(of_kind)) for kind, of_kind in names.items()}
        audit.record(admin.workspace, admin.user, "member.let_vouch", account, detail)
