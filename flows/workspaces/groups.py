"""Groups of a workspace's people, which approvals and protections can name."""

from collections.abc import Collection

from flows.base.errors import ConflictError, InvalidError, NotFoundError, check_resource_name
from flows.base.write import write
from flows.language.names import Approver
from flows.workspaces import audit
from flows.workspaces.members import approvers_changed
from flows.workspaces.models import Group, GroupMember, Member, User

MOST_GROUPS, MOST_IN_A_GROUP = 500, 5000


def access_group(member: Member, name: str) -> Group:
    group = member.workspace.groups.filter(name=name).first()
    if group is None:
        raise NotFoundError(f"There is no group '{name}' in this workspace.")
    return group


def group_names(workspace_id: int) -> list[str]:
    return list(Group.objects.filter(workspace_id=workspace_id).order_by("name").values_list("name", flat=True))


def set_group(admin: Member, name: str, usernames: Collection[str] | None, sso_group: str | None = None) -> Group:
    """Make a group, or change it. What is None stays as it is."""
    check_resource_name("group", name)
    stated = {} if sso_group is None else {"sso_group": sso_group}
    with write():
        group, is_new = admin.workspace.groups.update_or_create(name=name, defaults=stated)
        if is_new and admin.workspace.groups.count() > MOST_GROUPS:
            raise InvalidError(f"A workspace has at most {MOST_GROUPS} groups. Delete one first.")
        present = _members_of(group)
        wanted = present if usernames is None else _people_called(admin, usernames)
        change = _move(group, added=wanted - present, removed=present - wanted)
        audit.record(admin.workspace, admin.user, "group.set", name, {**change, **stated})
    return group


def delete_group(admin: Member, name: str) -> None:
    """A group that a protection names stays, so that no later group of that name inherits what it guarded."""
    with write():
        group, workspace = access_group(admin, name), admin.workspace
        for noun in ("environment", "secret", "runner"):
            rows = getattr(workspace, f"{noun}s")
            if held := rows.filter(requires_approval_by=Approver.for_group(name)).order_by("name").first():
                raise ConflictError(f"The {noun} '{held.name}' takes this group's approval. Change that first.")
        change = _move(group, added=set(), removed=_members_of(group))
        group.delete()
        audit.record(workspace, admin.user, "group.delete", name, change)


def check_group_of_protection(admin: Member, required: object) -> None:
    """Call it in the `write()` that stores a `requires_approval_by`."""
    name = Approver(required).group
    if name and not admin.workspace.groups.filter(name=name).exists():
        raise InvalidError(f"There is no group '{name}' in this workspace. Make it under Settings, Groups.")


def follow_provider(user: User, sso_groups: Collection[str]) -> None:
    """Put someone who signs in into those groups that follow one of theirs at the provider, and out of the others."""
    with write():
        for member in user.memberships.select_related("workspace", "user"):
            present = set(member.places.values_list("group", flat=True))
            for group in member.workspace.groups.exclude(sso_group=""):
                belongs = group.sso_group in sso_groups
                if belongs != (group.pk in present):
                    change = _move(group, added={member} if belongs else set(), removed=set() if belongs else {member})
                    audit.record(member.workspace, None, "group.follow_sso", group.name, change)


def _members_of(group: Group) -> set[Member]:
    return set(Member.objects.filter(places__group=group).select_related("user"))


def _people_called(admin: Member, usernames: Collection[str]) -> set[Member]:
    people = admin.workspace.members.filter(user__is_service=False).select_related("user")
    by_name = {member.user.username: member for member in people}
    if unknown := [name for name in usernames if name not in by_name]:
        raise InvalidError(f"{unknown[0][:150]!r} is not a person in this workspace. People join by invitation.")
    return {by_name[name] for name in usernames}


def _move(group: Group, added: set[Member], removed: set[Member]) -> dict[str, list[str]]:
    """Returns the change, for the audit log."""
    group.places.filter(member__in=removed).delete()
    GroupMember.objects.bulk_create(GroupMember(group=group, member=member) for member in added)
    # Joining can end a vote too, where a request excludes the group.
    approvers_changed.send(Member, user_ids=[each.user_id for each in added | removed], workspace=group.workspace)
    moved = {"added": added, "removed": removed}
    return {word: sorted(each.user.username for each in members) for word, members in moved.items() if members}
